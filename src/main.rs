//! The `orogen` program.

fn main() -> std::process::ExitCode {
    orogen::run_program(std::env::args_os())
}
