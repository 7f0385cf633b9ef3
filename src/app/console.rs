//! Text for the user. A closed stream is no failure: the reader has seen enough.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Mutex, OnceLock, PoisonError};

use indicatif::{ProgressBar, ProgressStyle};

use crate::{Error, Result};

static PRINT_FAILURE: OnceLock<io::Error> = OnceLock::new();

/// A line of the result, on standard output.
pub fn print(line: impl Display) {
    if let Err(cause) = writeln!(io::stdout(), "{line}")
        && cause.kind() != io::ErrorKind::BrokenPipe
    {
        PRINT_FAILURE.get_or_init(|| cause);
    }
}

/// Fails if a line of the result was lost, as on a full disk.
pub fn check_printed() -> Result<()> {
    let failed = |cause| Error::data(format_args!("cannot write to standard output: {cause}"));
    PRINT_FAILURE.get().map(failed).map_or(Ok(()), Err)
}

pub fn warn_once(sentence: &str) {
    note_once(format!("warning: {sentence}"));
}

/// A note that several steps of a command may come upon.
pub fn note_once(line: String) {
    static GIVEN: Mutex<Vec<String>> = Mutex::new(Vec::new());
    let mut given = GIVEN.lock().unwrap_or_else(PoisonError::into_inner);
    if !given.contains(&line) {
        note(&line);
        given.push(line);
    }
}

/// A line of progress, warning or assumption, on standard error.
pub fn note(line: impl Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

/// A bar with an ETA, drawn only when standard error is a terminal.
pub fn progress_bar(label: &str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}% ETA {eta} {msg}");
    ProgressBar::new(length)
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_prefix(label.to_owned())
        .with_finish(indicatif::ProgressFinish::AndClear)
}
