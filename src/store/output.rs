//! Files that appear whole or not at all.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use crate::{Error, Result};

/// Runs `fill` on a scratch file beside `target`, then renames it into place. A failure leaves
/// any older file whole.
pub fn write_whole<T>(
    target: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> Result<T>,
) -> Result<T> {
    let failed = |cause| cannot_write(target, cause);
    if target.is_dir() {
        return Err(Error::file(target, "is a folder; name a file to write"));
    }
    let folder = target.parent().filter(|path| !path.as_os_str().is_empty());
    let scratch = tempfile::Builder::new()
        .prefix(".orogen-")
        .suffix(".partial")
        .make_in(folder.unwrap_or(Path::new(".")), |path| File::create_new(path))
        .map_err(failed)?;
    let mut writer = BufWriter::with_capacity(1 << 20, scratch.as_file());
    let value = fill(&mut writer)?;
    writer.flush().map_err(failed)?;
    drop(writer);
    scratch.as_file().sync_data().map_err(failed)?;
    scratch.persist(target).map_err(|error| failed(error.error))?;
    Ok(value)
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

/// Refuses an output that is one of the inputs.
pub fn refuse_overwriting(target: &Path, inputs: &[impl AsRef<Path>]) -> Result<()> {
    let Ok(real) = target.canonicalize() else {
        return Ok(());
    };
    let is_target = |input: &Path| input.canonicalize().is_ok_and(|path| path == real);
    if inputs.iter().any(|input| is_target(input.as_ref())) {
        return Err(Error::file(target, "is an input; choose another output name"));
    }
    Ok(())
}
