//! Readers and writers of outside formats.
//!
//! Each reader turns a file into a `Raster` of stored values. `mosaic` lays the rasters out, `geo`
//! finds the ground spacing, and `scale` turns values into metres, once for all files.

mod ascii;
mod detect;
mod exr;
mod fault;
mod geo;
mod hgt;
mod mosaic;
mod names;
pub mod objects;
mod options;
mod picture;
mod pixels;
mod png;
mod raster;
mod raw;
mod scale;
mod summary;
mod text;
mod tiff;
mod whole;
pub mod write;

use std::collections::HashSet;
use std::path::PathBuf;

pub use self::detect::{files_read, list_files, with_sidecars};
use self::mosaic::Mosaic;
pub use self::options::{ByteOrder, Encoding, RawType, ReadOptions, ZUnit};
pub use self::picture::{open_drape, read_picture};
pub use self::summary::{MAX_LEVELS, Summary};
pub use self::text::{SETTINGS, read_text};
pub use self::whole::Limit;
use crate::Result;
use crate::terrain::grid::{Grid, RowSource};

/// Opens files and folders of files as one terrain.
pub fn open(inputs: &[PathBuf], options: &ReadOptions) -> Result<Box<dyn RowSource>> {
    let files = list_files(inputs)?;
    let open_one = |path: &PathBuf| detect::open_raster(path, options, files.len() == 1);
    let mut rasters = files.iter().map(open_one).collect::<Result<Vec<_>>>()?;
    let mut assumptions: Vec<_> = rasters.iter().flat_map(|raster| raster.notes.clone()).collect();

    scale::unpack_colours(&mut rasters, options, &mut assumptions)?;
    let layout = mosaic::arrange(&mut rasters, options, &mut assumptions)?;
    let (placement, size) = (layout.placement.as_ref(), layout.size);
    let (spacing_m, georeference) = geo::ground(placement, size, options, &mut assumptions);
    let extent_m = (f64::from(size[0]) * spacing_m[0]).max(f64::from(size[1]) * spacing_m[1]);
    let scales = scale::choose(&mut rasters, extent_m, options, &mut assumptions)?;

    let is_quantised = rasters.iter().all(|raster| raster.holds_integers)
        && scales.iter().all(|scale| *scale == scales[0]);
    let mut seen = HashSet::new();
    assumptions.retain(|sentence| seen.insert(sentence.clone()));
    let quantisation = is_quantised.then(|| scales[0]);
    let grid = Grid {
        width: size[0],
        height: size[1],
        spacing_m,
        quantisation,
        georeference,
        assumptions,
    };
    Ok(Box::new(Mosaic::new(grid, rasters, layout.corners, scales)))
}
