//! Ctrl-C ends the program with no scratch file left behind.

use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::console;
use crate::Result;

/// What shells report for a program that Ctrl-C ended.
const EXIT_CODE: i32 = 130;

static IS_DEFERRED: AtomicBool = AtomicBool::new(false);
static WAS_PRESSED: AtomicBool = AtomicBool::new(false);

/// Returns what to tell the user.
type LastDeed = Box<dyn Fn() -> Result<String> + Send>;
static LAST_DEED: Mutex<Option<LastDeed>> = Mutex::new(None);

/// Has Ctrl-C do this first, in place of what it was to do before.
pub fn before_exit(deed: impl Fn() -> Result<String> + Send + 'static) {
    *LAST_DEED.lock() = Some(Box::new(deed));
}

pub fn listen() {
    // Only the first call in a process can set a handler, and one is enough.
    let _ = ctrlc::set_handler(|| {
        if WAS_PRESSED.swap(true, Ordering::Relaxed) || !IS_DEFERRED.load(Ordering::Relaxed) {
            let told =
                LAST_DEED.lock().as_ref().map(|it| it().unwrap_or_else(|error| error.to_string()));
            told.filter(|it| !it.is_empty()).inspect(|it| console::note(it));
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
