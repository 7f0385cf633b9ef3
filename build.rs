//! Tells the program which commit and compiler built it, for the record of a benchmark.

use std::env;
use std::process::Command;

fn output_of(program: &str, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let variable = |name| env::var(name).unwrap_or_default();
    let compiler = output_of(&variable("RUSTC"), &["--version"]).unwrap_or_default();
    println!("cargo::rustc-env=OROGEN_COMPILER={compiler}");
    println!("cargo::rustc-env=OROGEN_TARGET={}", variable("TARGET"));
    println!("cargo::rustc-env=OROGEN_PROFILE={}", variable("PROFILE"));

    // Only a release of the program follows the commit, since each new one builds all again. A
    // packaged crate has no repository, though it may lie inside someone else's.
    let is_released_program =
        variable("PROFILE") == "release" && env::var_os("CARGO_FEATURE_CLI").is_some();
    if is_released_program && std::path::Path::new(".git").exists() {
        let log = output_of("git", &["rev-parse", "--git-path", "logs/HEAD"]);
        for path in log.iter().map(String::as_str).chain(["src", "shaders/spirv"]) {
            println!("cargo::rerun-if-changed={path}");
        }
        if let Some(commit) = output_of("git", &["describe", "--always", "--dirty"]) {
            println!("cargo::rustc-env=OROGEN_COMMIT={commit}");
        }
    }
}
