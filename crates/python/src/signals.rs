//! Noticing Ctrl-C while the GIL is released.

use std::time::{Duration, Instant};

use pyo3::prelude::*;

/// Taking the GIL can mean waiting 5 ms for another thread, so it is done by the clock, not by the step.
const INTERVAL: Duration = Duration::from_millis(50);

pub struct Signals {
    last: Instant,
}

impl Signals {
    pub fn new() -> Self {
        Self { last: Instant::now() }
    }

    /// Runs Python's signal handlers if that is due, and passes on what they raise.
    pub fn check(&mut self) -> PyResult<()> {
        self.check_and(|_| Ok(()))
    }

    /// [`check`](Self::check), with more to do while the GIL is held.
    pub fn check_and(&mut self, also: impl FnOnce(Python<'_>) -> PyResult<()>) -> PyResult<()> {
        if self.last.elapsed() >= INTERVAL {
            Python::attach(|py| py.check_signals().and_then(|()| also(py)))?;
            self.last = Instant::now();
        }
        Ok(())
    }
}
