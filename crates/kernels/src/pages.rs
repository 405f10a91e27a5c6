//! Huge pages for large buffers. Filling ordinary ones takes a page fault every 4 kB, which can outlast the work.

/// Asks the system to back the memory of a large `buffer` with huge pages as it is first written. It is only a hint.
pub fn prefer_huge_pages<T>(buffer: &Vec<T>) {
    const LEAST_BYTES: usize = 4 << 20;
    let bytes = buffer.capacity() * size_of::<T>();
    if bytes >= LEAST_BYTES {
        advise(buffer.as_ptr().cast(), bytes);
    }
}

#[cfg(target_os = "linux")]
pub(crate) fn advise(start: *const u8, bytes: usize) {
    // SAFETY: this advice changes neither the contents of memory nor who may use it.
    unsafe {
        let before = start.addr() % libc::sysconf(libc::_SC_PAGESIZE) as usize;
        libc::madvise(start.wrapping_sub(before).cast_mut().cast(), before + bytes, libc::MADV_HUGEPAGE);
    }
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn advise(_: *const u8, _: usize) {}
