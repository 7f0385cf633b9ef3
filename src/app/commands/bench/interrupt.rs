//! Ctrl-C ends a benchmark between two frames, so that the finished runs can be saved.

pub use crate::app::interrupt::defer as listen;
use crate::app::interrupt::was_pressed;
use crate::{Error, Result};

/// Fails once Ctrl-C has been pressed.
pub fn carry_on() -> Result<()> {
    if was_pressed() {
        return Err(Error::data("the benchmark was interrupted; any finished runs were kept"));
    }
    Ok(())
}
