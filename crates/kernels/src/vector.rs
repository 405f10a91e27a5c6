//! What the kernels add to `fearless_simd`'s native vectors.

use fearless_simd::prelude::*;

use crate::Real;

/// The native vector of `T` on the instruction set `S`.
pub type Native<S, T> = <T as SimdFloatElement>::Native<S>;

/// Compiles a block for the token's instruction set. Whatever the block calls must be `#[inline(always)]`.
macro_rules! vectorised {
    ($simd:expr, $body:expr) => {
        $simd.vectorize(
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use vectorised;

pub trait Vector<S: Simd>: SimdFloat<S, Element: Real> {
    #[inline(always)]
    fn all(simd: S, value: f64) -> Self {
        Self::splat(simd, Real::of(value))
    }

    /// `value` in every lane of a vector of this type.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::all(self.token(), value)
    }

    #[inline(always)]
    fn load(simd: S, values: &[Self::Element], at: usize) -> Self {
        Self::from_slice(simd, &values[at..at + Self::LEN])
    }

    #[inline(always)]
    fn store(self, values: &mut [Self::Element], at: usize) {
        self.store_slice(&mut values[at..at + Self::LEN]);
    }

    /// # Safety
    /// `from` points to `LEN` readable values.
    #[inline(always)]
    unsafe fn read(simd: S, from: *const Self::Element) -> Self {
        Self::load_array(simd, unsafe { from.cast::<Self::Array>().read() })
    }

    /// # Safety
    /// `to` points to `LEN` writable values.
    #[inline(always)]
    unsafe fn write(self, to: *mut Self::Element) {
        unsafe { to.cast::<Self::Array>().write(self.to_array()) };
    }

    /// True in the first `count` lanes.
    #[inline(always)]
    fn first(simd: S, count: usize) -> Self::Mask {
        Self::Mask::from_bitmask(simd, (1 << count.min(Self::LEN)) - 1)
    }

    #[inline(always)]
    fn or_zero(self, keep: Self::Mask) -> Self {
        keep.select(self, self.constant(0.0))
    }

    /// Unlike `max`, it keeps a NaN everywhere. x86's instruction does so for its second operand.
    #[inline(always)]
    fn at_least(self, bound: f64) -> Self {
        let bound = self.constant(bound);
        if cfg!(target_arch = "x86_64") { bound.max(self) } else { self.simd_lt(bound).select(bound, self) }
    }

    /// Keeps a NaN, as [`at_least`](Self::at_least) does.
    #[inline(always)]
    fn at_most(self, bound: f64) -> Self {
        let bound = self.constant(bound);
        if cfg!(target_arch = "x86_64") { bound.min(self) } else { self.simd_gt(bound).select(bound, self) }
    }
}

impl<S: Simd, V: SimdFloat<S, Element: Real>> Vector<S> for V {}
