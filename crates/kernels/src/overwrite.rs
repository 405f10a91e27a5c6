//! Overwriting memory that another core has read.
//!
//! An ordinary store must first fetch its cache line from the other core. x86's string instructions write whole lines
//! without that, which between the dies of an AMD EPYC is five times faster.

use crate::Real;

/// Zeroes `values`, and so makes their lines this core's own before it writes them piecemeal.
pub fn reclaim<T: Real>(values: &mut [T]) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it writes the slice's bytes, and zero bits are a valid float.
    unsafe {
        let (to, bytes) = (values.as_mut_ptr(), size_of_val(values));
        std::arch::asm!("rep stosb", inout("rdi") to => _, inout("rcx") bytes => _, in("al") 0u8, options(nostack, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    values.fill(T::zero());
}

/// `to.copy_from_slice(from)`
pub fn publish<T: Real>(to: &mut [T], from: &[T]) {
    assert_eq!(to.len(), from.len());
    #[cfg(target_arch = "x86_64")]
    // SAFETY: the slices are equally long and cannot overlap.
    unsafe {
        let (bytes, to, from) = (size_of_val(to), to.as_mut_ptr(), from.as_ptr());
        std::arch::asm!("rep movsb", inout("rdi") to => _, inout("rsi") from => _, inout("rcx") bytes => _, options(nostack, preserves_flags));
    }
    #[cfg(not(target_arch = "x86_64"))]
    to.copy_from_slice(from);
}
