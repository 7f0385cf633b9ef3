//! Readers and writers of outside formats.
//!
//! Each reader turns a file into a `Raster` of stored values. `layers` picks the heights among a
//! folder's, `mosaic` lays them out, `geo` finds the ground spacing, and `scale` turns values into
//! metres, once for all files.

mod ascii;
mod bil;
mod decoder;
mod detect;
mod drape;
mod exr;
mod fault;
mod folder;
mod foreign;
mod gdal_xml;
pub mod geo;
mod hgt;
mod layers;
mod mosaic;
mod names;
pub mod objects;
mod options;
mod packed;
mod picture;
mod pixels;
mod plain;
mod png;
mod raster;
mod raw;
mod scale;
mod sidecar;
mod summary;
mod text;
mod tiff;
mod web_tile;
mod whole;
pub mod write;
mod xyz;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use self::drape::open_drape;
pub use self::folder::{files_read, with_sidecars};
use self::geo::Ground;
use self::layers::Layer;
use self::mosaic::Mosaic;
pub use self::options::{ByteOrder, Encoding, RawType, ReadOptions, ZUnit};
pub use self::picture::read_picture;
use self::raster::Raster;
pub use self::sidecar::overriding;
pub use self::summary::{MAX_LEVELS, Summary};
pub use self::text::{SETTINGS, read_text};
pub use self::whole::Limit;
use crate::Result;
use crate::advice::Setting;
use crate::terrain::grid::{Grid, RowSource};

/// Opens files and folders of files as one terrain.
pub fn open(inputs: &[PathBuf], options: &ReadOptions) -> Result<Box<dyn RowSource>> {
    let mut assumptions = Vec::new();
    let mut rasters = open_rasters(inputs, options, &mut assumptions)?;
    assumptions.extend(rasters.iter().flat_map(|raster| raster.notes.clone()));
    packed::interpret(&mut rasters, options, &mut assumptions)?;
    let is_spacing_guessed = options.spacing_m.is_none();
    assumptions.extend(web_tile::place(&mut rasters)?.into_iter().filter(|_| is_spacing_guessed));

    let mosaic::Layout { size, corners, placement } =
        mosaic::arrange(&mut rasters, options, &mut assumptions)?;
    let crs = rasters
        .iter()
        .map(|it| &it.crs)
        .find(|it| it.unit != geo::MapUnit::Unknown)
        .unwrap_or(&rasters[0].crs);
    let Ground { spacing_m, georeference, reasons } =
        placement.map_or_else(Ground::unknown, |it| it.ground(crs, size));
    let overridable =
        reasons.iter().map(|reason| format!("{reason}; {} overrides.", Setting::Spacing));
    assumptions.extend(overridable.filter(|_| is_spacing_guessed));
    let spacing_m = options.spacing_m.unwrap_or(spacing_m);
    let extent_m = (f64::from(size[0]) * spacing_m[0]).max(f64::from(size[1]) * spacing_m[1]);
    let scales = scale::choose(&mut rasters, extent_m, options, &mut assumptions)?;

    let is_quantised = rasters.iter().all(|raster| raster.holds_integers)
        && scales.iter().all(|scale| *scale == scales[0]);
    let mut seen = HashSet::new();
    assumptions.retain(|sentence| seen.insert(sentence.clone()));
    let quantisation = is_quantised.then(|| scales[0]);
    let [width, height] = size;
    let grid = Grid { width, height, spacing_m, quantisation, georeference, assumptions };
    Ok(Box::new(Mosaic::new(grid, rasters, corners, scales)))
}

/// At least one raster. A file that the user named is never left out.
fn open_rasters(
    inputs: &[PathBuf],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Raster>> {
    let files = folder::list_files(inputs)?;
    let named: HashSet<_> = inputs.iter().map(PathBuf::as_path).collect();
    let was_found = |path: &Path| !named.contains(path);
    // Beside rasters, a list of points is seldom a tile.
    let is_aside = |path: &Path| {
        was_found(path)
            && (Layer::of_file(path) == Layer::Derived || names::extension(path) == "xyz")
    };
    let has_heights = !files.iter().all(|path| is_aside(path));
    let mut rasters = Vec::new();
    for path in &files {
        match detect::open_raster(path, options, files.len() == 1) {
            Err(error) if has_heights && is_aside(path) => {
                notes.push(format!("{error}. It is left out, as no part of the terrain."));
            }
            raster => rasters.push(raster?),
        }
    }
    layers::select(rasters, was_found, notes)
}
