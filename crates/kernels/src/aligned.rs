//! Buffers that start on a cache line.

use std::{
    cell::RefCell,
    ops::{Deref, DerefMut},
    ptr::NonNull,
    sync::Arc,
};

use memmap2::{MmapOptions, MmapRaw};

use crate::{Real, pages};

/// Two buffers share no pair of cache lines, which the processor fetches together.
const APART_BYTES: usize = 128;
/// A pool that has given out less than this is not worth clearing a huge page for.
const SMALL_POOL_BYTES: usize = 512 << 10;
/// Within a huge page, a core fetches ahead by more than 8 kB.
pub(crate) const GAP_BYTES: usize = 256 << 10;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// Only the pages in use take up memory.
const MAP_BYTES: usize = 2 * HUGE_PAGE_BYTES;

/// A buffer that starts on a cache line.
#[derive(Debug)]
pub struct Aligned<T> {
    values: NonNull<[T]>,
    _home: Home<T>,
}

#[derive(Debug)]
#[expect(dead_code, reason = "it only keeps the memory alive")]
enum Home<T> {
    Heap(Vec<T>),
    Pool(Arc<MmapRaw>),
}

// SAFETY: no other buffer overlaps `values`.
unsafe impl<T: Send> Send for Aligned<T> {}
unsafe impl<T: Sync> Sync for Aligned<T> {}

#[derive(Default)]
struct Pool {
    given: usize,
    /// The current map, and how much of it is taken.
    map: Option<(Arc<MmapRaw>, usize)>,
}

thread_local! {
    static POOL: RefCell<Option<Pool>> = const { RefCell::new(None) };
}

/// Puts the buffers that `make` creates side by side on huge pages, which are freed with the last of them.
///
/// A short fit otherwise spends as long on page faults as on training, above all when two threads take them at once.
pub fn pooled<R>(make: impl FnOnce() -> R) -> R {
    struct Restore(Option<Pool>);
    impl Drop for Restore {
        fn drop(&mut self) {
            POOL.set(self.0.take());
        }
    }
    let _outer = Restore(POOL.replace(Some(Pool::default())));
    make()
}

/// Within [`pooled`], keeps the next buffers far from the last, for another thread to write.
///
/// A core fetches ahead of what it reads, and so takes lines away from a core that works on neighbouring memory.
pub fn keep_apart() {
    POOL.with_borrow_mut(|pool| {
        let Some(pool) = pool else { return };
        pool.given = pool.given.max(SMALL_POOL_BYTES);
        pool.take::<u8>(GAP_BYTES);
    });
}

impl Pool {
    fn take<T>(&mut self, len: usize) -> Option<Aligned<T>> {
        let bytes = len.checked_mul(size_of::<T>())?.checked_next_multiple_of(APART_BYTES)?;
        self.given = self.given.saturating_add(bytes);
        if self.given < SMALL_POOL_BYTES {
            return None;
        }
        if self.map.as_ref().is_none_or(|(map, taken)| map.len() - taken < bytes) {
            let map =
                MmapRaw::from(MmapOptions::new().len(bytes.checked_next_multiple_of(MAP_BYTES)?).map_anon().ok()?);
            pages::advise(map.as_ptr(), map.len());
            self.map = Some((Arc::new(map), 0));
        }
        let (map, taken) = self.map.as_mut()?;
        let start = NonNull::new(map.as_mut_ptr().wrapping_add(*taken).cast())?;
        *taken += bytes;
        // The system has warm pages for the core that frees them, so that core should take them too.
        for at in (0..bytes.min(MAP_BYTES)).step_by(HUGE_PAGE_BYTES) {
            // SAFETY: the byte is within this buffer, and zero already.
            unsafe { start.cast::<u8>().add(at).write_volatile(0) };
        }
        Some(Aligned { values: NonNull::slice_from_raw_parts(start, len), _home: Home::Pool(map.clone()) })
    }
}

impl<T: Real> Aligned<T> {
    pub fn zeros(len: usize) -> Self {
        if len == 0 {
            return Self::default();
        }
        POOL.with_borrow_mut(|pool| pool.as_mut()?.take(len)).unwrap_or_else(|| {
            let mut storage = vec![T::zero(); len.strict_add(2 * T::LINE)];
            let first = storage.as_ptr().addr().wrapping_neg() % 64 / size_of::<T>();
            Self { values: NonNull::from(&mut storage[first..first + len]), _home: Home::Heap(storage) }
        })
    }

    pub fn from_slice(values: &[T]) -> Self {
        let mut copy = Self::zeros(values.len());
        copy.copy_from_slice(values);
        copy
    }
}

impl<T> Default for Aligned<T> {
    fn default() -> Self {
        Self { values: NonNull::from(&mut []), _home: Home::Heap(Vec::new()) }
    }
}

impl<T: Real> Clone for Aligned<T> {
    fn clone(&self) -> Self {
        Self::from_slice(self)
    }
}

impl<T> Deref for Aligned<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        // SAFETY: the values lie in their home, and began as zero bits, which are a valid float.
        unsafe { self.values.as_ref() }
    }
}

impl<T> DerefMut for Aligned<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as above.
        unsafe { self.values.as_mut() }
    }
}
