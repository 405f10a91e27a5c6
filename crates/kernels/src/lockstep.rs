//! Lanes of work that keep in step by swapping mailboxes, as often as every microsecond.
//!
//! A lane answers a message in the box that it came in. Reading has brought those lines to its core, and writing any that
//! another core holds is, between the dies of an AMD EPYC, ten times slower.
//!
//! A lane is a future that waits only for its [`Link`]. Each thread runs its own lanes, and takes over any that another
//! thread leaves lying. So all lanes end on any number of threads, even if no worker ever runs.

use std::{
    future::poll_fn,
    pin::{Pin, pin},
    slice,
    sync::{
        Mutex, TryLockError,
        atomic::{AtomicUsize, Ordering},
    },
    task::{Context, Poll, Waker},
};

use crate::{
    Aligned, FlushSubnormals, Real, Team,
    aligned::GAP_BYTES,
    team::{Parts, pause},
};

/// After so many tries in vain, a thread sees whether the lanes that it waits for are being run at all.
const PATIENCE: u32 = 256;

/// Threads, and two mailboxes for each pair of lanes.
pub struct Lockstep<T> {
    team: Team,
    mail: Aligned<T>,
    /// The mail is a square of boxes. This is where each starts in its row, and where the row ends.
    bounds: Vec<usize>,
    counts: Vec<Count>,
}

/// On a page of its own, since a core fetches the neighbours of the lines that it reads.
#[derive(Default)]
#[repr(align(4096))]
struct OwnPage<T>(T);

/// How often a lane has sent its boxes.
#[derive(Default)]
struct Count {
    public: OwnPage<AtomicUsize>,
    /// For the thread that runs the lane: a line that others watch is slow to read.
    private: OwnPage<AtomicUsize>,
}

/// One lane's end of the exchange. All lanes must send equally often.
pub struct Link<'a, T> {
    mail: Parts<T>,
    bounds: &'a [usize],
    counts: &'a [Count],
    lane: usize,
    sent: usize,
    has_boxes: bool,
}

impl<T> Link<'_, T> {
    /// The other lanes.
    pub fn others(&self) -> impl Iterator<Item = usize> + use<T> {
        (0..self.lane).chain(self.lane + 1..self.counts.len())
    }

    /// Hands each box to the lane that it is for. It does not wait.
    pub fn send(&mut self) {
        (self.sent, self.has_boxes) = (self.sent + 1, false);
        self.counts[self.lane].public.0.store(self.sent, Ordering::Release);
        self.counts[self.lane].private.0.store(self.sent, Ordering::Relaxed);
    }

    /// Waits until every other lane has handed over its box.
    pub fn receive(&mut self) -> impl Future<Output = ()> {
        poll_fn(|_| {
            let has_sent = |lane: usize| self.counts[lane].public.0.load(Ordering::Acquire) >= self.sent;
            self.has_boxes = self.has_boxes || self.others().all(has_sent);
            if self.has_boxes { Poll::Ready(()) } else { Poll::Pending }
        })
    }

    /// The box that came from `lane`, and will go back to it. Panics between sending and receiving.
    pub fn mailbox(&mut self, lane: usize) -> &mut [T] {
        let [mailbox] = self.mailboxes([lane]);
        mailbox
    }

    /// The [boxes](Self::mailbox) of several different lanes.
    pub fn mailboxes<const N: usize>(&mut self, lanes: [usize; N]) -> [&mut [T]; N] {
        assert!(self.has_boxes && (0..N).all(|at| lanes[at] < self.counts.len() && !lanes[..at].contains(&lanes[at])));
        lanes.map(|lane| {
            let (row, column) = if self.sent.is_multiple_of(2) { (self.lane, lane) } else { (lane, self.lane) };
            let start = row * self.bounds[self.counts.len()] + self.bounds[column];
            // SAFETY: a lane has boxes only while none has sent less often than it has. So all lanes that have any have
            // sent equally often, and of each pair's two boxes they take different ones.
            unsafe { slice::from_raw_parts_mut(self.mail.at(start), self.bounds[column + 1] - self.bounds[column]) }
        })
    }
}

impl<T> Drop for Link<'_, T> {
    /// No lane waits for one that has ended or panicked.
    fn drop(&mut self) {
        self.counts[self.lane].public.0.store(usize::MAX, Ordering::Release);
    }
}

impl<T: Real> Lockstep<T> {
    /// A lane for each of `lens`: the least length of the boxes that first go to it. All boxes start as zeros.
    pub fn new(lens: &[usize], threads: usize) -> Self {
        let (lanes, mut bounds) = (lens.len(), vec![0usize]);
        // The boxes are [kept apart](crate::keep_apart), by less where there are many.
        let gap = if threads.min(lanes) > 1 { GAP_BYTES / size_of::<T>() / lanes } else { 0 };
        for (lane, len) in lens.iter().enumerate() {
            bounds.push(bounds[lane].strict_add(len.strict_add(gap).div_ceil(T::LINE).strict_mul(T::LINE)));
        }
        let (mail, counts) =
            (Aligned::zeros(lanes.strict_mul(bounds[lanes])), lens.iter().map(|_| Count::default()).collect());
        Self { team: Team::new(threads.min(lanes)), mail, bounds, counts }
    }

    /// Makes each lane in turn with `start`, and runs them all to their end with [subnormals flushed](FlushSubnormals).
    pub fn run<'a, F: Future<Output = ()> + Send>(&'a mut self, start: impl FnMut(Link<'a, T>) -> F) {
        let Self { team, mail, bounds, counts } = self;
        for Count { public, private } in counts.iter_mut() {
            (*public.0.get_mut(), *private.0.get_mut()) = (0, 0);
        }
        let (counts, mail, bounds) = (&counts[..], mail.as_mut_ptr(), &bounds[..]);
        let link = |lane| Link { mail: Parts(mail), bounds, counts, lane, sent: 0, has_boxes: true };
        let mut lanes = (0..counts.len()).map(link).map(start);
        if counts.len() == 1 {
            let _flush = FlushSubnormals::start();
            return assert!(lanes.all(|lane| poll(pin!(lane))), "a lane waits for nothing but other lanes");
        }
        let (lanes, threads): (Vec<_>, _) =
            (lanes.map(|lane| OwnPage(Mutex::new(Some(lane)))).collect(), team.threads());
        let lanes = &lanes[..];
        team.for_each(&mut vec![(); threads], move |thread, ()| {
            let _flush = FlushSubnormals::start();
            drive(lanes, counts, lanes.len() * thread / threads..lanes.len() * (thread + 1) / threads);
        });
    }
}

/// Runs the lanes in `own` to their end, and with them any others that hold them up.
fn drive<F: Future>(lanes: &[OwnPage<Mutex<Option<F>>>], counts: &[Count], own: std::ops::Range<usize>) {
    let (mut tries, mut is_helping, mut is_open) = (0u32, false, true);
    while std::mem::take(&mut is_open) {
        for lane in if is_helping { 0..lanes.len() } else { own.clone() } {
            let mut slot = match lanes[lane].0.try_lock() {
                Ok(slot) => slot,
                Err(TryLockError::Poisoned(_)) => continue,
                Err(TryLockError::WouldBlock) => {
                    (is_helping, is_open) = (false, true);
                    continue;
                }
            };
            let Some(future) = &mut *slot else { continue };
            let sent = || counts[lane].private.0.load(Ordering::Relaxed);
            let before = sent();
            // SAFETY: a lane never leaves its slot, and the slots stay in place until they are dropped.
            match poll(unsafe { Pin::new_unchecked(future) }) {
                true => *slot = None,
                false => is_open = true,
            }
            tries = if sent() == before { tries } else { 0 };
        }
        if tries > 0 {
            // A thread that slept would lose its lanes to a helper at every turn.
            pause(tries, std::thread::yield_now);
        }
        tries = tries.wrapping_add(1);
        is_helping |= tries % PATIENCE == 0;
    }
}

/// Runs a lane until it has to wait, and returns whether it has ended.
fn poll(lane: Pin<&mut impl Future>) -> bool {
    lane.poll(&mut Context::from_waker(Waker::noop())).is_ready()
}
