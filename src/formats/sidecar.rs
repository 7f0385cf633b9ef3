//! The files that may lie beside a raster, and say what it leaves out.

use std::path::{Path, PathBuf};

use glam::DAffine2;

use super::fault::{Decoded, Fault};
use super::gdal_xml::Metadata;
use super::geo::{MapUnit, wkt};
use super::names::{beside, extension};
use super::raster::Raster;
use super::whole::Limit;
use super::{text, tiff};

/// It can hold histograms and tables.
const AUXILIARY: Limit = Limit { mib: 16, kind: "an .aux.xml file" };

/// `.tfw` or `.tifw` for `.tif`, and so on.
fn world_file(path: &Path) -> Option<PathBuf> {
    let ending = extension(path);
    let short: String = ending.chars().take(1).chain(ending.chars().last()).collect();
    let usual: String = ending.replace("tiff", "tif").replace("jpeg", "jpg");
    beside(path, &[&format!("{short}w"), &format!("{ending}w"), &format!("{usual}w"), "wld"])
}

/// The file whose name is that of `path` and then `ending`.
fn appended(path: &Path, ending: &str) -> Option<PathBuf> {
    beside(&path.with_added_extension("_"), &[ending])
}

/// The files beside `path` that reading it may use.
pub fn files(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let found = [world_file(path), beside(path, &["prj"]), beside(path, &["hdr"])];
    found.into_iter().flatten().chain(overriding(path))
}

/// Those of them that count before the file's own word.
pub fn overriding(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    ["aux.xml", "msk"].map(|ending| appended(path, ending)).into_iter().flatten()
}

/// Names a sidecar as the part of its raster that failed.
pub fn failed(path: &Path) -> impl Fn(Fault) -> Fault {
    move |fault| fault.within(format_args!("{} beside it", path.display()))
}

/// As in GDAL, an `.aux.xml` file overrides the raster's own word, and the others fill its gaps.
pub fn apply(raster: &mut Raster) -> Decoded<()> {
    if let Some(path) = appended(&raster.path, "aux.xml") {
        match text::read(&path, AUXILIARY).and_then(|xml| Metadata::parse(&xml)) {
            Ok(metadata) => raster.describe(&metadata).map_err(failed(&path))?,
            Err(fault) => raster.notes.push(format!("{}. It is ignored.", fault.in_file(&path))),
        }
    }
    if raster.to_map.is_none()
        && let Some(path) = world_file(&raster.path)
    {
        let text = text::read(&path, text::SETTINGS).map_err(failed(&path))?;
        let numbers: Option<Vec<_>> = text.split_whitespace().map(text::number).collect();
        let numbers = numbers.and_then(|numbers| numbers.try_into().ok());
        let numbers = numbers
            .ok_or_else(|| failed(&path)(Fault::new("is not six numbers; mend or remove it")))?;
        raster.to_map = Some(DAffine2::from_cols_array(&numbers));
    }
    if raster.to_map.is_some()
        && raster.crs.unit == MapUnit::Unknown
        && let Some(path) = beside(&raster.path, &["prj"])
    {
        let (crs, vertical) =
            wkt::parse(&text::read(&path, text::SETTINGS).map_err(failed(&path))?);
        raster.crs = crs;
        raster.vertical = raster.vertical.or(vertical);
    }
    if raster.mask.is_none()
        && let Some(path) = appended(&raster.path, "msk")
    {
        raster.mask = Some(tiff::open_mask(&path, raster.size).map_err(failed(&path))?.into());
    }
    Ok(())
}
