//! Names for the files that the viewer writes.

use std::path::{Path, PathBuf};

/// The first `STEM-001.ENDING` that is free with each of the endings, with the first of them.
pub fn free_name(stem: &Path, endings: &[&str]) -> PathBuf {
    let name = |number: u64, ending: &str| {
        let mut name = stem.as_os_str().to_owned();
        name.push(format!("-{number:03}.{ending}"));
        PathBuf::from(name)
    };
    let is_free = |&number: &u64| endings.iter().all(|ending| !name(number, ending).exists());
    name((1..u64::MAX).find(is_free).unwrap_or_default(), endings[0])
}
