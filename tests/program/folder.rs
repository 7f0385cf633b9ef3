//! A scratch folder to run the program in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use serde_json::Value;

/// Cargo tells only integration tests where the program is, and builds it only when they are asked
/// for too. The library's own tests must not run a stale one.
fn program() -> PathBuf {
    option_env!("CARGO_BIN_EXE_orogen").map(PathBuf::from).unwrap_or_else(|| {
        let name = format!("../orogen{}", std::env::consts::EXE_SUFFIX);
        let program = std::env::current_exe().unwrap().with_file_name(name);
        let built = program.metadata().and_then(|it| it.modified()).ok();
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let is_fresh = built
            >= ["src", "shaders/spirv"]
                .map(|it| newest(&root.join(it)))
                .into_iter()
                .max()
                .flatten();
        assert!(is_fresh, "the program is stale; run `cargo test` without --lib");
        program
    })
}

fn newest(path: &Path) -> Option<SystemTime> {
    match path.read_dir() {
        _ if path.ends_with("tests") => None,
        Ok(entries) => entries.filter_map(|entry| newest(&entry.ok()?.path())).max(),
        Err(_) => path.metadata().ok()?.modified().ok(),
    }
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(program());
        command.current_dir(self.0.path()).args(line.split_whitespace());
        command.env("OROGEN_DEVICE", std::env::var("OROGEN_DEVICE").unwrap_or("llvmpipe".into()));
        command.env("XDG_DATA_HOME", self.path("data"));
        command.env("XDG_CACHE_HOME", self.path("cache"));
        command
    }

    /// Runs the program here, and gives the JSON that it prints.
    pub fn json(&self, line: &str) -> Value {
        let output = self.command(line).arg("--json").output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Runs the program here, and checks that it exits with `code` and says all of `words`.
    #[track_caller]
    pub fn fails(&self, line: &str, code: i32, words: &[&str]) {
        let output = self.command(line).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{line}: {message}");
        assert!(words.iter().all(|word| message.contains(word)), "{line}: {message}");
    }
}
