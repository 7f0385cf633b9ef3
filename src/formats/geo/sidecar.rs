//! The world file and the `.prj` that may lie beside a raster.

use std::path::{Path, PathBuf};

use super::{Crs, MapUnit, place, wkt};
use crate::formats::fault::{Decoded, Fault};
use crate::formats::names::{beside, extension};
use crate::formats::raster::Raster;
use crate::formats::text;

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
    text::read(path, text::SETTINGS)
        .map_err(|fault| fault.within(format_args!("{} beside it", path.display())))
}

/// Fills in what the raster's own file does not say about its place.
pub fn apply(raster: &mut Raster) -> Decoded<()> {
    if raster.placement.is_none()
        && let Some(path) = world_file(&raster.path)
    {
        let numbers: Option<Vec<_>> = read(&path)?.split_whitespace().map(text::number).collect();
        let Some(&[a, d, b, e, x, y]) = numbers.as_deref() else {
            return Err(Fault::new(format!(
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
