//! The rule for every output: it appears whole or not at all, and replaces nothing that is read.

use std::fs::{File, Metadata};
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::{Error, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// The names of the scratch files that are being written.
fn unfinished() -> MutexGuard<'static, Vec<PathBuf>> {
    static PATHS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    PATHS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes all scratch files, and lets no other appear before `exit` ends the process.
pub fn abandon_outputs(exit: impl FnOnce()) {
    let paths = unfinished();
    paths.iter().for_each(|path| drop(std::fs::remove_file(path)));
    exit();
}

/// Where a name leads through symbolic links, whether or not a file is there.
fn destination(target: &Path) -> PathBuf {
    let follow = |path: &PathBuf| Some(folder_of(path).join(path.read_link().ok()?));
    let chain = std::iter::successors(Some(target.to_owned()), follow);
    chain.take(MAX_LINKS).last().unwrap_or_default()
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A rename would put a plain file in the place of a pipe, a device or one of a file's names.
fn must_stay_in_place(old: &Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::nlink(old) > 1 {
        return true;
    }
    !old.is_file()
}

/// A file with no name, on the disk that `target` is on.
pub fn scratch_for(target: &Path) -> io::Result<File> {
    match target.metadata() {
        Ok(old) if !old.is_file() => tempfile::tempfile(),
        _ => tempfile::tempfile_in(folder_of(&destination(target))),
    }
}

/// Finds what would keep `target` from being written, so that no work is done in vain.
pub fn check_output(target: &Path) -> Result<()> {
    match target.metadata() {
        Ok(old) if old.is_dir() => Err(Error::file(target, "is a folder; name a file to write")),
        Ok(old) if old.permissions().readonly() => {
            Err(Error::file(target, "is read-only; choose another name, or make it writable"))
        }
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cannot_write(target, cause)),
        Err(_) if !folder_of(target).exists() => {
            let folder = folder_of(target).display();
            Err(Error::file(target, format_args!("cannot write: there is no folder {folder}")))
        }
        _ => scratch_for(target).map(drop).map_err(|cause| cannot_write(target, bare(&cause))),
    }
}

/// Without the scratch file's name, which means nothing to the user.
fn bare(cause: &io::Error) -> io::Error {
    cause.kind().into()
}

/// Runs `fill` on a scratch file, which then takes the place of `target`. A failure leaves any
/// older file whole.
pub fn write_whole<T>(
    target: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<T>,
) -> Result<T> {
    let failed = |cause| cannot_write(target, cause);
    let filled = |file: &File| {
        let mut writer = BufWriter::with_capacity(1 << 20, file);
        let value = fill(&mut writer)?;
        writer.flush().map(|()| value).map_err(failed)
    };
    check_output(target)?;
    let old = target.metadata().ok();
    if old.as_ref().is_some_and(must_stay_in_place) {
        let scratch = scratch_for(target).map_err(failed)?;
        let value = filled(&scratch)?;
        let copy = |()| io::copy(&mut &scratch, &mut File::create(target)?);
        (&scratch).rewind().and_then(copy).map_err(failed)?;
        return Ok(value);
    }
    let destination = destination(target);
    let create = |path: &Path| {
        let mut paths = unfinished();
        File::create_new(path).inspect(|_| paths.push(path.to_owned()))
    };
    let mut names = tempfile::Builder::new();
    let scratch = names
        .prefix(".orogen-")
        .suffix(".partial")
        .make_in(folder_of(&destination), create)
        .map_err(failed)?;
    let name = scratch.path().to_owned();
    let outcome = filled(scratch.as_file()).and_then(|value| {
        // Some file systems keep no permissions.
        old.inspect(|old| drop(scratch.as_file().set_permissions(old.permissions())));
        scratch.as_file().sync_data().map_err(failed)?;
        scratch.persist(&destination).map(|_| value).map_err(|error| failed(error.error))
    });
    unfinished().retain(|path| *path != name);
    outcome
}

/// [`write_whole`] for bytes that are at hand.
pub fn write_bytes(target: &Path, bytes: &[u8]) -> Result<()> {
    write_whole(target, |file| file.write_all(bytes).map_err(|cause| cannot_write(target, cause)))
}

/// The error for an output that cannot be written.
pub fn cannot_write(target: &Path, cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    let remedy = "check that the folder exists, is writable and has room";
    Error::file(target, format_args!("cannot write: {cause}; {remedy}")).caused_by(cause)
}

/// Refuses an output that is one of the inputs by any name, or that cannot be written.
pub fn refuse_overwriting(target: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let own = identity(target);
    if own.is_some() && inputs.iter().any(|input| identity(input.as_ref()) == own) {
        return Err(Error::file(target, "is an input; choose another output name"));
    }
    check_output(target)
}

/// What all names of a file share. Opening it to compare handles would block on a pipe.
fn identity(path: &Path) -> Option<impl PartialEq + use<>> {
    #[cfg(unix)]
    return {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|it| [it.dev(), it.ino()])
    };
    #[cfg(not(unix))]
    path.canonicalize().ok()
}
