//! The `orogen` program.

mod commands;
mod console;
mod input;
mod scene;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use orogen::{ErrorKind, Result};

#[derive(Parser)]
#[command(version, about)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Files(commands::files::Command),
}

fn run() -> Result<()> {
    let cli: Cli = scene::parse(std::env::args_os().collect())?;
    match cli.command {
        Command::Files(command) => command.run(),
    }
}

fn main() -> ExitCode {
    let Err(error) = run() else {
        return ExitCode::SUCCESS;
    };
    console::note(format_args!("error: {error}"));
    ExitCode::from(1 + u8::from(error.kind() == ErrorKind::Setting))
}
