//! Ctrl-C ends the program with no scratch file left behind.

use std::sync::atomic::{AtomicBool, Ordering};

/// What shells report for a program that Ctrl-C ended.
const EXIT_CODE: i32 = 130;

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static WAS_PRESSED: AtomicBool = AtomicBool::new(false);

pub fn listen() {
    // Only the first call in a process can set a handler, and one is enough.
    let _ = ctrlc::set_handler(|| {
        if WAS_PRESSED.swap(true, Ordering::Relaxed) || !IS_DEFERRED.load(Ordering::Relaxed) {
            crate::store::abandon_outputs(|| std::process::exit(EXIT_CODE));
        }
    });
}

/// Leaves the first Ctrl-C to a command that asks [`was_pressed`], and ends in its own way.
pub fn defer() {
    IS_DEFERRED.store(true, Ordering::Relaxed);
}

pub fn was_pressed() -> bool {
    WAS_PRESSED.load(Ordering::Relaxed)
}
