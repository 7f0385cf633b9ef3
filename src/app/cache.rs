//! Imported copies of large inputs, in the user's cache folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::store::cannot_write;
use crate::{Result, Terrain};

/// A copy's name has two parts: what was asked for, and the state of the files at the time.
pub struct Entry {
    folder: PathBuf,
    request: String,
    state: String,
}

impl Entry {
    /// `None` if the user has no cache folder.
    pub fn of(request: &str, files: &[PathBuf]) -> Option<Self> {
        let stamps: Vec<_> = files.iter().map(|path| (path.file_name(), stamp(path))).collect();
        Some(Self {
            folder: folder()?.join("orogen"),
            request: digest(request),
            state: digest((stamps, env!("CARGO_PKG_VERSION"))),
        })
    }

    /// The copy, if there is one that opens.
    pub fn open(&self) -> Option<Terrain> {
        Terrain::open(self.path()).ok()
    }

    /// Removes copies of older states of the same input, and returns where this one goes.
    pub fn make_room(&self) -> Result<PathBuf> {
        std::fs::create_dir_all(&self.folder).map_err(|cause| cannot_write(&self.folder, cause))?;
        for file in self.folder.read_dir().into_iter().flatten().flatten() {
            if file.file_name().to_string_lossy().starts_with(&self.request) {
                // One that stays only takes room.
                let _ = std::fs::remove_file(file.path());
            }
        }
        Ok(self.path())
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{}-{}.orogen", self.request, self.state))
    }
}

/// What changes when a file does: its length and its time.
pub fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let metadata = path.metadata().ok()?;
    Some((metadata.len(), metadata.modified().ok()?))
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn folder() -> Option<PathBuf> {
    let named =
        |variable| std::env::var_os(variable).map(PathBuf::from).filter(|path| path.is_absolute());
    let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
    named("XDG_CACHE_HOME")
        .or_else(|| named("LOCALAPPDATA"))
        .or_else(|| Some(std::env::home_dir()?.join(in_home)))
}
