//! Noticing Ctrl-C while the GIL is released.

use std::{
    ops::ControlFlow,
    panic,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
        mpsc::{self, RecvTimeoutError},
    },
    thread,
    time::{Duration, Instant},
};

use pyo3::prelude::*;

/// Taking the GIL can mean waiting 5 ms for another thread, so it is done by the clock, not by the step.
const INTERVAL: Duration = Duration::from_millis(50);

/// For a loop of our own, on data that is borrowed from Python.
pub struct Signals {
    last: Instant,
}

impl Signals {
    pub fn new() -> Self {
        Self { last: Instant::now() }
    }

    /// Runs Python's signal handlers if that is due, and passes on what they raise.
    pub fn check(&mut self) -> PyResult<()> {
        if self.last.elapsed() >= INTERVAL {
            Python::attach(|py| py.check_signals())?;
            self.last = Instant::now();
        }
        Ok(())
    }
}

/// Tells work on another thread whether anybody still waits for it.
#[derive(Clone, Default)]
pub struct Wanted(Arc<AtomicBool>);

impl Wanted {
    pub fn go_on(&self) -> ControlFlow<()> {
        if self.0.load(Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    }
}

/// Runs `work` on a thread of its own, so that Ctrl-C returns at once, whatever the work is in the middle of.
/// Work that is given up ends when it next asks [`Wanted`], or when it is done.
pub fn in_background<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Wanted) -> T + Send + 'static,
) -> PyResult<T> {
    in_background_with(py, work, |_| Ok(()))
}

/// [`in_background`], calling `meanwhile` at intervals.
pub fn in_background_with<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(Wanted) -> T + Send + 'static,
    meanwhile: impl Fn(Python<'_>) -> PyResult<()> + Sync,
) -> PyResult<T> {
    let (wanted, (running, ended)) = (Wanted::default(), mpsc::channel::<()>());
    let (theirs, meanwhile) = (wanted.clone(), &meanwhile);
    let worker = thread::Builder::new().name("lightmlp".into()).spawn(move || {
        let _running = running;
        work(theirs)
    })?;
    py.detach(move || {
        while ended.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
            Python::attach(|py| py.check_signals().and_then(|()| meanwhile(py)))
                .inspect_err(|_| wanted.0.store(true, Relaxed))?;
        }
        Ok(worker.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
    })
}
