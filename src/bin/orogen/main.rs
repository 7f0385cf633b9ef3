//! The `orogen` program.

mod cache;
mod camera_path;
mod cli;
mod commands;
mod console;
mod flags;
mod frame_files;
mod framing;
mod input;
mod load;
mod objects;
mod scene;
mod shell;
mod surface_args;
mod timings;
mod view_args;
mod viewer;

use std::process::ExitCode;

use orogen::ErrorKind;

fn main() -> ExitCode {
    let Err(error) = cli::run(std::env::args_os().collect()) else {
        return ExitCode::SUCCESS;
    };
    console::note(format_args!("error: {error}"));
    ExitCode::from(1 + u8::from(error.kind() == ErrorKind::Setting))
}
