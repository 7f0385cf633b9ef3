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

// SAFETY: this is C's own declaration, and any such function may be registered.
unsafe extern "C" {
    safe fn atexit(function: extern "C" fn()) -> std::ffi::c_int;
}

/// Has this done however the program ends, in place of what was to be done before: on Ctrl-C, on
/// a signal to stop, after a panic, or when Xlib exits over a lost display.
pub fn before_exit(deed: impl Fn() -> Result<String> + Send + 'static) {
    if LAST_DEED.lock().replace(Box::new(deed)).is_some() {
        return;
    }
    atexit(do_last_deed);
    #[cfg(unix)]
    std::thread::spawn(|| {
        use signal_hook::consts::{SIGHUP, SIGTERM};
        let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGTERM]).ok()?;
        signals.forever().next().map(|signal| stop(128 + signal))
    });
}

extern "C" fn do_last_deed() {
    // The thread that exits has lost its thread-local values.
    let _ = std::thread::spawn(|| {
        let told = LAST_DEED.lock().take().map(|it| it().unwrap_or_else(|error| error.to_string()));
        told.filter(|it| !it.is_empty()).inspect(|it| console::note(it));
    })
    .join();
}

fn stop(code: i32) {
    do_last_deed();
    // An ordinary exit would run the driver's destructors under a thread that is still drawing.
    #[cfg(unix)]
    let exit = signal_hook::low_level::exit;
    #[cfg(not(unix))]
    let exit = std::process::exit;
    crate::store::abandon_outputs(|| exit(code));
}

pub fn listen() {
    // Only the first call in a process can set a handler, and one is enough.
    let _ = ctrlc::set_handler(|| {
        if WAS_PRESSED.swap(true, Ordering::Relaxed) || !IS_DEFERRED.load(Ordering::Relaxed) {
            stop(EXIT_CODE);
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
