//! Taking memory: on huge pages where that pays, and not at all for a job that needs more than there is.

pub use lightmlp_kernels::pooled;

/// Whether the system would reserve `bytes` more.
///
/// Asking for the address space touches no memory, and fails past a limit on the process or the machine's size.
pub fn can_reserve(bytes: u64) -> bool {
    let mut probe = Vec::<u8>::new();
    let outcome = probe.try_reserve_exact(bytes.try_into().unwrap_or(usize::MAX));
    // The compiler may take an allocation that is never used to have succeeded.
    std::hint::black_box(probe);
    outcome.is_ok()
}
