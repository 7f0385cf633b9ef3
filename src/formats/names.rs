//! File names, and the files that lie beside one.

use std::path::{Path, PathBuf};

/// The extension in lower case, or nothing.
pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The first file that is named as `path` is, with one of `endings` in place of its extension.
pub fn beside(path: &Path, endings: &[&str]) -> Option<PathBuf> {
    let spellings = endings.iter().flat_map(|ending| [ending.to_string(), ending.to_uppercase()]);
    spellings.map(|ending| path.with_extension(ending)).find(|path| path.is_file())
}
