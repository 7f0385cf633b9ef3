//! Any input to a terrain: picks the reader, and bakes what needs it.

use std::fs::File;
use std::io::{Cursor, Write};
use std::path::Path;
use std::sync::Arc;

use crate::bake::{BakeOptions, import, write_drape};
use crate::output::{cannot_write, write_whole};
use crate::terrain::drape::DrapeSource;
use crate::terrain::format::container::{Container, ContainerWriter};
use crate::terrain::format::{TERRAIN_FILE, drape_codec};
use crate::terrain::source::{MemorySource, RowSource};
use crate::terrain::{Drape, Terrain};
use crate::{Error, ErrorKind, Result};

impl Terrain {
    /// Opens an `.orogen` file, which takes the same short time at any size. With the feature
    /// `codecs`, any other elevation file or a folder of tiles is read and baked in memory.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let name = path.display().to_string();
        #[cfg(feature = "codecs")]
        if !is_terrain_file(path) {
            let mut source = crate::formats::open(&[path.to_owned()], &Default::default())?;
            return bake_in_memory(&mut *source, &BakeOptions::default(), &name, &|_| {});
        }
        let file = File::open(path)
            .map_err(|cause| Error::file(path, format_args!("cannot open: {cause}")))?;
        Self::from_source(file, &name)
    }

    /// Bakes `size[0] * size[1]` heights, given row by row from the north. NaN is no data:
    /// enclosed voids are filled, and those that reach the edge become holes.
    pub fn from_heights(size: [u32; 2], spacing_m: [f64; 2], heights_m: Vec<f32>) -> Result<Self> {
        if heights_m.len() as u64 != u64::from(size[0]) * u64::from(size[1]) {
            let ([width, height], count) = (size, heights_m.len());
            return Err(Error::setting(format!("{count} heights do not fill {width} x {height}")));
        }
        let mut source = MemorySource::new(size, spacing_m, heights_m);
        bake_in_memory(&mut source, &BakeOptions::default(), "heights", &|_| {})
    }
}

/// Whether a path names an `.orogen` file.
pub fn is_terrain_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("orogen"))
}

/// Bakes to the bytes of an `.orogen` file, so that small terrains stream just as large ones do.
/// `progress` hears how many rows are done.
pub fn bake_in_memory(
    source: &mut dyn RowSource,
    options: &BakeOptions,
    name: &str,
    progress: &(dyn Fn(u32) + Sync),
) -> Result<Terrain> {
    let mut bytes = Cursor::new(Vec::new());
    let written = import((source, None), options, &mut bytes, progress)
        .map_err(|error| naming(name, error))?;
    written.map_err(|cause| Error::data(format!("{name}: cannot bake: {cause}")))?;
    Terrain::from_source(bytes.into_inner(), name)
}

/// Bakes to a file that appears whole or not at all. Returns its length.
pub fn import_to_file(
    sources: (&mut dyn RowSource, Option<DrapeSource>),
    options: &BakeOptions,
    (name, target): (&str, &Path),
    progress: &(dyn Fn(u32) + Sync),
) -> Result<u64> {
    write_whole(target, |file| {
        let written =
            import(sources, options, file, progress).map_err(|error| naming(name, error))?;
        let trimmed = written.and_then(|length| {
            file.flush()?;
            file.get_ref().set_len(length).map(|()| length)
        });
        trimmed.map_err(|cause| cannot_write(target, cause))
    })
}

/// Bakes an image on its own, to a file of the system's that goes when the drape does.
pub fn bake_drape(mut source: DrapeSource, name: &str) -> Result<Drape> {
    let failed = |cause| cannot_write(&std::env::temp_dir(), cause);
    let scratch = tempfile::tempfile().map_err(failed)?;
    let mut file = ContainerWriter::new(&scratch).map_err(failed)?;
    let index = write_drape(&mut source, &mut file)?.map_err(failed)?;
    file.indexes(&[(drape_codec::INDEX, &index)]).map_err(failed)?;
    file.finish(&TERRAIN_FILE).map_err(failed)?;
    let file = Arc::new(Container::open(Box::new(scratch), name, &TERRAIN_FILE)?);
    Drape::of(&file)?.ok_or_else(|| file.damaged("the drape", "it is missing"))
}

/// Readers name their files themselves; the baker does not know the name.
fn naming(name: &str, error: Error) -> Error {
    if error.kind() == ErrorKind::Data && !error.names_a_file() {
        return Error::data(format!("{name}: {error}"));
    }
    error
}
