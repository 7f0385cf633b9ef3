//! Ctrl-C ends a benchmark between two frames, so that the finished runs can be saved.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::{Error, Result};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// A second Ctrl-C ends the program at once, as the first does if no handler can be set.
pub fn listen() {
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    });
}

/// Fails once Ctrl-C has been pressed.
pub fn carry_on() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) {
        return Err(Error::data("the benchmark was interrupted; any finished runs were kept"));
    }
    Ok(())
}
