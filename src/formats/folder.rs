//! Which files an input means.

use std::path::{Path, PathBuf};

use super::detect::{KNOWN, has_elevation_name};
use super::fault::Fault;
use super::layers::Layer;
use super::sidecar;
use crate::{Error, Result};

/// The elevation files that `inputs` name, with folders expanded.
pub fn list_files(inputs: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for input in inputs {
        let found = if input.is_dir() { list_folder(input, 2)? } else { vec![input.clone()] };
        if found.is_empty() {
            return Err(Error::file(
                input,
                format_args!("holds no elevation file; Orogen reads {KNOWN}"),
            ));
        }
        files.extend(found);
    }
    if files.is_empty() {
        return Err(Error::setting("no input was given; name an elevation file or a folder"));
    }
    Ok(files)
}

/// Every file that opening `inputs` reads, those beside the elevation files included.
pub fn files_read(inputs: &[PathBuf]) -> Vec<PathBuf> {
    with_sidecars(list_files(inputs).unwrap_or_else(|_| inputs.to_vec()))
}

/// `files`, and those beside them that reading them may use.
pub fn with_sidecars(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let sidecars: Vec<_> = files.iter().flat_map(|path| sidecar::files(path)).collect();
    files.extend(sidecars);
    files
}

/// Subfolders count only where a folder has no heights of its own, as in a `zoom/x/y.png` tree.
fn list_folder(folder: &Path, depth: u32) -> Result<Vec<PathBuf>> {
    let entries = folder.read_dir().map_err(|error| Fault::from(error).in_file(folder))?;
    let visible =
        entries.flatten().filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = visible.map(|entry| entry.path()).collect();
    paths.sort();
    let (folders, mut files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.is_dir());
    files.retain(|path| has_elevation_name(path));
    if files.iter().all(|path| Layer::of_file(path) == Layer::Derived) && depth > 0 {
        for folder in folders {
            files.extend(list_folder(&folder, depth - 1)?);
        }
    }
    Ok(files)
}
