//! The `orogen` program: commands, scenes, the viewer and the benchmark.

mod cache;
mod camera_path;
mod cli;
mod commands;
mod console;
mod coordinate;
mod device;
mod earth_args;
mod film;
mod flags;
mod frame_files;
mod framing;
mod input;
mod interrupt;
mod keyframes;
mod lighting;
mod load;
mod maps;
mod marks;
mod nodata;
mod objects;
mod pose;
mod scene;
mod setting_out;
mod shell;
mod site;
mod stills;
mod studio;
mod surface_args;
mod timings;
mod view_args;
mod viewer;
mod viewshed;
mod wording;

use std::process::ExitCode;

pub use self::studio::{Still, Studio};
use crate::ErrorKind;

/// Runs the `orogen` program. `arguments` start with its name, as those of a process do. Wrong usage
/// and `--help` end the process.
pub fn run_program(arguments: impl IntoIterator<Item = std::ffi::OsString>) -> ExitCode {
    let arguments: Vec<_> = arguments.into_iter().collect();
    interrupt::listen();
    let mut outcome = cli::run(arguments.clone());
    if outcome.as_ref().is_err_and(cache::discard_damaged) {
        console::note("note: the input's copy in the cache is damaged; making it again");
        outcome = cli::run(arguments);
    }
    let Err(error) = outcome.and_then(|()| console::check_printed()) else {
        return ExitCode::SUCCESS;
    };
    console::note(format_args!("error: {}", wording::explain(&error)));
    ExitCode::from(1 + u8::from(error.kind() == ErrorKind::Setting))
}
