//! Treating subnormal numbers as zero. Optimiser state decays into them, and some processors then run many times slower.

use std::marker::PhantomData;

/// While this lives, the thread flushes subnormal inputs and results to zero.
///
/// The compiler assumes the default mode, so keep the guard around training arithmetic alone, where a number
/// below 1e-38 may as well be zero.
#[derive(Debug)]
pub struct FlushSubnormals {
    before: register::Bits,
    same_thread: PhantomData<*const ()>,
}

impl FlushSubnormals {
    #[inline]
    pub fn start() -> Self {
        let before = register::get();
        if before & register::FLUSH != register::FLUSH {
            register::set(before | register::FLUSH);
        }
        Self { before, same_thread: PhantomData }
    }
}

impl Drop for FlushSubnormals {
    #[inline]
    fn drop(&mut self) {
        if self.before & register::FLUSH != register::FLUSH {
            register::set(self.before);
        }
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    pub type Bits = u32;
    /// MXCSR's flush-to-zero and denormals-are-zero bits.
    pub const FLUSH: Bits = 1 << 15 | 1 << 6;

    #[inline]
    pub fn get() -> Bits {
        let mut bits = 0;
        // SAFETY: it writes four bytes to `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline]
    pub fn set(bits: Bits) {
        // SAFETY: the bits are the register's own, but for the two above.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub type Bits = u64;
    /// FPCR's flush-to-zero bit.
    pub const FLUSH: Bits = 1 << 24;

    #[inline]
    pub fn get() -> Bits {
        let bits;
        // SAFETY: it only reads the register.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nostack, preserves_flags)) };
        bits
    }

    #[inline]
    pub fn set(bits: Bits) {
        // SAFETY: the bits are the register's own, but for the one above.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack, preserves_flags)) };
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub type Bits = u32;
    pub const FLUSH: Bits = 1;

    pub fn get() -> Bits {
        FLUSH
    }

    pub fn set(_: Bits) {}
}
