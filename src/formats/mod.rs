//! Readers and writers of outside formats.
//!
//! Each reader turns a file into a `Raster` of stored values. `layers` picks the heights among a
//! folder's, `mosaic` lays them out, `geo` finds the ground spacing, and `scale` turns values into
//! metres, once for all files. `crop` and `reproject` then work on those metres.

mod ascii;
mod bil;
mod crop;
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
mod reproject;
mod resample;
mod scale;
mod sidecar;
mod summary;
mod text;
mod tiff;
pub mod tile_set;
mod web_tile;
mod whole;
pub mod write;
mod xyz;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub use self::drape::open_drape;
pub use self::folder::{files_read, with_sidecars};
#[cfg(feature = "cli")]
pub use self::gdal_xml::nests_too_deep;
use self::geo::map::Map;
use self::geo::{Crs, Ground};
use self::layers::Layer;
use self::mosaic::Mosaic;
pub use self::options::{ByteOrder, Encoding, RawType, ReadOptions, ZUnit};
pub use self::packed::EARTHLY_M;
pub use self::picture::read_picture;
use self::raster::Raster;
pub use self::reproject::Sheet;
pub use self::sidecar::overriding;
pub use self::summary::{MAX_LEVELS, Summary};
pub use self::text::{SETTINGS, read_text};
pub use self::whole::Limit;
use crate::store::url_of;
use crate::terrain::grid::{Grid, RowSource};
use crate::{Error, Result};

/// Opens files and folders of files as one terrain.
pub fn open(inputs: &[PathBuf], options: &ReadOptions) -> Result<Box<dyn RowSource>> {
    let mut assumptions = Vec::new();
    let mut rasters = open_rasters(inputs, options, &mut assumptions)?;
    assumptions.extend(rasters.iter().flat_map(|raster| raster.notes.clone()));
    packed::interpret(&mut rasters, options, &mut assumptions)?;
    let is_spacing_guessed = options.spacing_m.is_none();
    assumptions.extend(web_tile::place(&mut rasters)?.into_iter().filter(|_| is_spacing_guessed));

    options.bounds.map_or(Ok(()), |bounds| mosaic::keep_within(bounds, &mut rasters))?;

    let (mut layouts, mut all) = (Vec::new(), Vec::new());
    for mut group in mosaic::groups(rasters, options.crs.is_some())? {
        let layout = mosaic::arrange(&mut group, options, &mut assumptions)?;
        let known =
            group.iter().find(|it| it.crs.unit != geo::MapUnit::Unknown).unwrap_or(&group[0]);
        let mut ground =
            layout.placement.map_or_else(Ground::unknown, |it| it.ground(&known.crs, layout.size));
        ground.spacing_m = options.spacing_m.unwrap_or(ground.spacing_m);
        layouts.push((layout, ground));
        all.append(&mut group);
    }
    let (mosaic::Layout { size, .. }, Ground { spacing_m, reasons, .. }) = &layouts[0];
    let is_own_spacing = is_spacing_guessed && layouts.len() == 1;
    assumptions
        .extend(reasons.iter().filter(|_| is_own_spacing).map(|it| geo::map::overridable(it)));
    if let Some(bounds) = options.bounds {
        all.iter_mut().for_each(|raster| mosaic::restrict(raster, bounds));
    }
    let extent_m = (f64::from(size[0]) * spacing_m[0]).max(f64::from(size[1]) * spacing_m[1]);
    let mut scales = scale::choose(&mut all, extent_m, options, &mut assumptions)?;
    let mut seen = HashSet::new();
    assumptions.retain(|sentence| seen.insert(sentence.clone()));

    let sheet = |(layout, Ground { spacing_m, georeference, .. }): (mosaic::Layout, Ground)| {
        let rasters: Vec<_> = all.drain(..layout.corners.len()).collect();
        let scales: Vec<_> = scales.drain(..rasters.len()).collect();
        let is_quantised = rasters.iter().all(|raster| raster.holds_integers)
            && scales.iter().all(|scale| *scale == scales[0]);
        let quantisation = is_quantised.then(|| scales[0]);
        let ([width, height], assumptions) = (layout.size, assumptions.clone());
        let grid = Grid {
            width,
            height,
            spacing_m,
            quantisation,
            georeference,
            assumptions,
            credit: String::new(),
        };
        let name = rasters[0].path.clone();
        Sheet { name, source: Box::new(Mosaic::new(grid, rasters, layout.corners, scales)) }
    };
    reshape(layouts.into_iter().map(sheet).collect(), options)
}

/// One sheet or more as one terrain, within the bounds and in the system that the options ask for.
pub fn reshape(mut sheets: Vec<Sheet>, options: &ReadOptions) -> Result<Box<dyn RowSource>> {
    let unknown = |code| {
        Error::setting(format_args!("EPSG:{code} is no coordinate system that Orogen knows"))
    };
    let target =
        options.crs.map(|code| Crs::known(code).ok_or_else(|| unknown(code))).transpose()?;
    let is_in_target = |sheet: &Sheet| {
        target
            .as_ref()
            .is_none_or(|crs| Map::of_grid(sheet.source.grid()).is_some_and(|it| it.crs.is(crs)))
    };
    if !matches!(&sheets[..], [only] if is_in_target(only)) {
        return reproject::reproject(sheets, target.as_ref(), options.bounds, options.spacing_m);
    }
    let Sheet { name, source } = sheets.remove(0);
    match options.bounds {
        Some(bounds) => crop::crop(source, bounds).map_err(|error| error.in_file(name)),
        None => Ok(source),
    }
}

/// At least one raster. A file that the user named is never left out.
fn open_rasters(
    inputs: &[PathBuf],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Raster>> {
    let files = folder::list_files(inputs)?;
    let named: HashSet<_> = inputs.iter().map(PathBuf::as_path).collect();
    let was_found = |path: &Path| !named.contains(path) && url_of(path).is_none();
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
