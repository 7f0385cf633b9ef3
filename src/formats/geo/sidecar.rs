//! The world file and the `.prj` that may lie beside a raster.

use std::path::{Path, PathBuf};

use super::{Crs, MapUnit, place, wkt};
use crate::formats::detect::extension;
use crate::formats::raster::{Decoded, Fault, Raster};
use crate::formats::text;

fn beside(path: &Path, endings: &[&str]) -> Option<PathBuf> {
    let spellings = endings.iter().flat_map(|ending| [ending.to_string(), ending.to_uppercase()]);
    spellings.map(|ending| path.with_extension(ending)).find(|path| path.is_file())
}

fn world_file(path: &Path) -> Option<PathBuf> {
    match extension(path).as_str() {
        "tif" | "tiff" => beside(path, &["tfw", "tifw", "wld"]),
        "png" => beside(path, &["pgw", "pngw", "wld"]),
        "jpg" | "jpeg" => beside(path, &["jgw", "jpgw", "wld"]),
        _ => None,
    }
}

/// The files beside `path` that reading it may use.
pub fn files(path: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    world_file(path).into_iter().chain(beside(path, &["prj"]))
}

fn read(path: &Path) -> Decoded<String> {
    text::read(path).map_err(|Fault(cause)| Fault(format!("{} beside it {cause}", path.display())))
}

/// Fills in what the raster's own file does not say about its place.
pub fn apply(raster: &mut Raster) -> Decoded<()> {
    if raster.placement.is_none()
        && let Some(path) = world_file(&raster.path)
    {
        let numbers: Option<Vec<_>> = read(&path)?.split_whitespace().map(text::number).collect();
        let Some(&[a, d, b, e, x, y]) = numbers.as_deref() else {
            return Err(Fault(format!(
                "{} beside it is not six numbers; mend or remove it",
                path.display()
            )));
        };
        place(raster, [x, y], [a, d], [b, e], Crs::default())?;
    }
    if let Some(placement) = &mut raster.placement
        && placement.crs.unit == MapUnit::Unknown
        && let Some(path) = beside(&raster.path, &["prj"])
    {
        let (crs, z_unit_m) = wkt::parse(&read(&path)?);
        placement.crs = crs;
        raster.z_unit_m = raster.z_unit_m.or(z_unit_m);
    }
    Ok(())
}
