//! Ctrl-C ends the process at once, except where work asks for time to stop cleanly.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use signal_hook::consts::SIGINT;
use signal_hook::flag;

/// 128 + SIGINT, as shells report it.
pub const STATUS: u8 = 130;

/// The command stopped on Ctrl-C, and has this to say.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Interrupted(pub String);

/// While this lives, a first Ctrl-C is only noted. A second still ends the process.
pub struct Grace {
    /// Whether Ctrl-C ends the process. Ctrl-C sets it.
    is_over: Arc<AtomicBool>,
}

impl Grace {
    pub fn begin() -> io::Result<Self> {
        static REGISTERED: Mutex<Option<Arc<AtomicBool>>> = Mutex::new(None);
        let mut registered = REGISTERED.lock().expect("nothing panics under this lock");
        if registered.is_none() {
            let is_over = Arc::new(AtomicBool::new(true));
            flag::register_conditional_shutdown(SIGINT, STATUS.into(), Arc::clone(&is_over))?;
            flag::register(SIGINT, Arc::clone(&is_over))?;
            *registered = Some(is_over);
        }
        let is_over = registered.clone().unwrap_or_default();
        is_over.store(false, SeqCst);
        Ok(Self { is_over })
    }

    pub fn was_pressed(&self) -> bool {
        self.is_over.load(SeqCst)
    }
}

impl Drop for Grace {
    fn drop(&mut self) {
        self.is_over.store(true, SeqCst);
    }
}
