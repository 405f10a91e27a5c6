//! Worker threads for jobs as short as a few microseconds.
//!
//! Each thread has its own run of the items, the same from job to job, so that their data stays in its cache. A thread
//! that is done takes items from the others, and the caller is one of the threads. A job therefore ends even if no
//! worker ever runs: when other processes hold the cores, or after `fork`.

use std::{
    any::Any,
    cell::UnsafeCell,
    hint,
    panic::{self, AssertUnwindSafe},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering},
    },
    thread::{self, Thread},
    time::Duration,
};

/// A job's work on one item, given the thread's number and the item's.
type Work<'a> = dyn Fn(usize, usize) + Sync + 'a;

/// A private set of threads. They start with the first job that can use them and end when the team is dropped.
pub struct Team {
    shared: Arc<Shared>,
    workers: Vec<Thread>,
    /// Items in all jobs so far.
    offered: usize,
}

struct Shared {
    queues: Vec<Apart<Queue>>,
    /// How many items each thread has finished, in all jobs so far.
    finished: Vec<Apart<AtomicUsize>>,
    panic: Apart<Mutex<Option<Box<dyn Any + Send>>>>,
    closed: Apart<AtomicBool>,
}

/// Keeps what different threads write on different cache lines.
#[derive(Default)]
#[repr(align(128))]
struct Apart<T>(T);

#[derive(Default)]
struct Queue {
    /// The first unclaimed item in the low half, and the end of the run in the high half.
    items: AtomicU64,
    work: UnsafeCell<Option<&'static Work<'static>>>,
}

// SAFETY: `work` is written only while no item is claimed or on offer, and read only by the holder of a claim.
unsafe impl Sync for Queue {}

impl Queue {
    fn is_empty(&self) -> bool {
        let items = self.items.load(Ordering::Relaxed);
        items as u32 == (items >> 32) as u32
    }

    /// The owner takes from the front and others from the back, so that most items stay with their owner.
    fn claim(&self, own: bool) -> Option<usize> {
        let take = |items: u64| {
            (items as u32 != (items >> 32) as u32).then(|| if own { items + 1 } else { items - (1 << 32) })
        };
        let items = self.items.fetch_update(Ordering::Acquire, Ordering::Relaxed, take).ok()?;
        Some(if own { items as u32 as usize } else { (items >> 32) as usize - 1 })
    }
}

impl Shared {
    /// Does this thread's items, and then any that others have not begun.
    fn drain(&self, thread: usize) {
        let finished = &self.finished[thread].0;
        for owner in (thread..self.queues.len()).chain(0..thread) {
            let (queue, mut done) = (&self.queues[owner].0, 0);
            while let Some(item) = queue.claim(owner == thread) {
                // SAFETY: the job cannot end, nor the next begin, before this item is counted below.
                let work = unsafe { *queue.work.get() }.expect("items are offered after their work");
                if let Err(cause) = panic::catch_unwind(AssertUnwindSafe(|| work(thread, item))) {
                    self.panic.0.lock().expect("nothing panics under this lock").get_or_insert(cause);
                }
                done += 1;
            }
            if done > 0 {
                finished.store(finished.load(Ordering::Relaxed).wrapping_add(done), Ordering::Release);
            }
        }
    }

    fn total_finished(&self) -> usize {
        self.finished.iter().fold(0, |total, count| total.wrapping_add(count.0.load(Ordering::Acquire)))
    }

    fn serve(&self, thread: usize) {
        loop {
            wait_until(|| !self.queues[thread].0.is_empty() || self.closed.0.load(Ordering::Relaxed), thread::park);
            if self.closed.0.load(Ordering::Relaxed) {
                return;
            }
            self.drain(thread);
        }
    }
}

fn wait_until(ready: impl Fn() -> bool, rest: fn()) {
    let mut tries = 0u32;
    while !ready() {
        pause(tries, rest);
        tries = tries.saturating_add(1);
    }
}

/// Spins for the first microseconds of a wait, then offers the core to others for a while, and then rests.
pub(crate) fn pause(tries: u32, rest: fn()) {
    match tries {
        0..1000 => hint::spin_loop(),
        1000..3000 => thread::yield_now(),
        _ => rest(),
    }
}

/// The start of a slice whose parts go to different threads.
pub(crate) struct Parts<T>(pub *mut T);

// SAFETY: each part is handed to one thread only.
unsafe impl<T: Send> Sync for Parts<T> {}
unsafe impl<T: Send> Send for Parts<T> {}

impl<T> Parts<T> {
    pub fn at(&self, index: usize) -> *mut T {
        self.0.wrapping_add(index)
    }
}

impl Team {
    /// The most threads in a team.
    pub const MOST: usize = 256;

    /// A team of `threads`, the caller included.
    pub fn new(threads: usize) -> Self {
        let threads = 0..threads.clamp(1, Self::MOST);
        let (queues, finished) = threads.map(|_| Default::default()).unzip();
        let shared = Shared { queues, finished, panic: Apart::default(), closed: Apart::default() };
        Self { shared: Arc::new(shared), workers: Vec::new(), offered: 0 }
    }

    pub fn threads(&self) -> usize {
        self.shared.queues.len()
    }

    /// Calls `work(index, item)` once for each item, and returns when all are done. A panic is passed on.
    pub fn for_each<I: Send>(&mut self, items: &mut [I], work: impl Fn(usize, &mut I) + Sync) {
        self.for_each_with(&mut vec![(); self.threads()], items, move |(), index, item| work(index, item));
    }

    /// Calls `work(the thread's scratch, index, item)`. Each of the team's threads needs a scratch.
    pub fn for_each_with<W: Send, I: Send>(
        &mut self,
        scratch: &mut [W],
        items: &mut [I],
        work: impl Fn(&mut W, usize, &mut I) + Sync,
    ) {
        assert!(scratch.len() >= self.threads());
        let (scratch, parts) = (Parts(scratch.as_mut_ptr()), Parts(items.as_mut_ptr()));
        // SAFETY: each index is claimed once, and a thread does one item at a time.
        self.run(items.len(), &move |thread, index| unsafe {
            work(&mut *scratch.at(thread), index, &mut *parts.at(index))
        });
    }

    fn run(&mut self, count: usize, work: &Work) {
        let threads = self.threads().min(count);
        if threads <= 1 {
            return (0..count).for_each(|item| work(0, item));
        }
        assert!(u32::try_from(count).is_ok(), "too many items for one job");
        while self.workers.len() + 1 < threads {
            let (shared, thread) = (Arc::clone(&self.shared), self.workers.len() + 1);
            // Where no thread can be started, the caller does that one's share.
            let Ok(worker) = thread::Builder::new().name("lightmlp".into()).spawn(move || shared.serve(thread)) else {
                break;
            };
            self.workers.push(worker.thread().clone());
        }
        let shared = &*self.shared;
        // SAFETY: this function waits below until no thread can use `work` again.
        let work = unsafe { std::mem::transmute::<&Work, &'static Work<'static>>(work) };
        self.offered = self.offered.wrapping_add(count);
        for (thread, Apart(queue)) in shared.queues[..threads].iter().enumerate() {
            let (first, end) = (count * thread / threads, count * (thread + 1) / threads);
            // SAFETY: the queue is empty, and the last job's items are all counted.
            unsafe { *queue.work.get() = Some(work) };
            queue.items.store((end as u64) << 32 | first as u64, Ordering::Release);
        }
        self.workers.iter().take(threads - 1).for_each(Thread::unpark);
        shared.drain(0);
        wait_until(|| shared.total_finished() == self.offered, || thread::sleep(Duration::from_micros(100)));
        let cause = shared.panic.0.lock().expect("nothing panics under this lock").take();
        if let Some(cause) = cause {
            panic::resume_unwind(cause);
        }
    }
}

impl Drop for Team {
    /// The workers are not joined: after `fork` they do not exist.
    fn drop(&mut self) {
        self.shared.closed.0.store(true, Ordering::Relaxed);
        self.workers.iter().for_each(Thread::unpark);
    }
}

impl std::fmt::Debug for Team {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Team").field("threads", &self.threads()).finish()
    }
}
