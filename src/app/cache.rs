//! Imported copies of large inputs and downloaded tiles, in the user's cache folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::SystemTime;

use crate::store::net::Remote;
use crate::store::{cannot_write, url_of};
use crate::terrain::format::TERRAIN_FILE;
use crate::{Error, Result, Terrain};

/// Copies that were found in place. One that the user named is an input, and is never removed.
static OPENED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// A copy's name has two parts: what was asked for, and the state of the files at the time.
/// A URL's query counts as state, so that a new signature replaces the copy.
pub struct Entry {
    folder: PathBuf,
    request: String,
    state: String,
}

impl Entry {
    /// `None` if the user has no cache folder.
    pub fn of(request: &str, files: &[PathBuf], sources: &[PathBuf]) -> Result<Option<Self>> {
        let stamps: Vec<_> = files.iter().map(|path| (path.file_name(), stamp(path))).collect();
        let urls = sources.iter().filter_map(|it| url_of(it));
        let versions = urls.map(|url| Ok((url, version(url)?))).collect::<Result<Vec<_>>>()?;
        Ok(folder().map(|folder| Self {
            folder,
            request: digest(request),
            state: digest((stamps, versions, env!("CARGO_PKG_VERSION"), TERRAIN_FILE.version)),
        }))
    }

    /// The copy, if there is one that opens.
    pub fn open(&self) -> Option<Terrain> {
        let terrain = Terrain::open(self.path()).ok()?;
        OPENED.lock().ok()?.push(self.path());
        Some(terrain)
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

/// The same for a file on a server. One that does not tell is never the same twice.
fn version(url: &str) -> Result<String> {
    Ok(Remote::open(url)?.stamp().unwrap_or_else(|| fastrand::u128(..).to_string()))
}

/// Where the tiles of a service are kept.
pub fn tile_folder(service: impl Hash) -> Result<PathBuf> {
    let no_home =
        || Error::setting("there is no cache folder to keep tiles in; set XDG_CACHE_HOME");
    Ok(folder().ok_or_else(no_home)?.join("tiles").join(digest(service)))
}

fn digest(value: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// `XDG_CACHE_HOME` counts on every system.
fn folder() -> Option<PathBuf> {
    let named = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    Some(named.or_else(dirs::cache_dir)?.join("orogen"))
}

/// Removes the copy that `error` comes from, if it comes from one, so that it is made again.
pub fn discard_damaged(error: &Error) -> bool {
    let copy =
        error.path().filter(|&path| OPENED.lock().is_ok_and(|it| it.iter().any(|it| it == path)));
    copy.is_some_and(|path| std::fs::remove_file(path).is_ok())
}
