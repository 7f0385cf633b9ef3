//! Lays tiles out by names such as `island_x0_y1.png`.
//!
//! Exporters differ on whether neighbours repeat their common edge and on which way y counts, so
//! the edges themselves decide.

use std::collections::BTreeMap;

use super::misfit::misfit;
use super::seams;
use crate::formats::options::ReadOptions;
use crate::formats::raster::Raster;
use crate::{Error, Result};

/// The x and y in a tile's name, in either order.
pub fn index(raster: &Raster) -> Option<[u32; 2]> {
    let name = raster.path.file_stem()?.to_string_lossy().to_lowercase();
    let numbers = |first: char, second: char| {
        name.rmatch_indices(first).find_map(|(at, _)| {
            let (one, rest) = name[at + 1..].split_once(second)?;
            let other = rest.split(|c: char| !c.is_ascii_digit()).next()?;
            Some([one.trim_end_matches(['_', '-', ' ']).parse().ok()?, other.parse().ok()?])
        })
    };
    numbers('x', 'y').or_else(|| numbers('y', 'x').map(|[y, x]| [x, y]))
}

pub fn corners(
    rasters: &mut [Raster],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<[i64; 2]>> {
    let mut tiles = BTreeMap::new();
    for (number, raster) in rasters.iter().enumerate() {
        let Some(index) = index(raster) else {
            let lost =
                rasters.iter().find(|raster| raster.placement.is_none() && index(raster).is_none());
            return Err(Error::file(
                &lost.unwrap_or(raster).path,
                "has no place among the other files; tiles must all have a georeference, or all \
                 have names such as tile_x0_y0. Open it alone, or rename the tiles",
            ));
        };
        if let Some(twin) = tiles.insert(index, number) {
            return Err(misfit(
                &rasters[twin],
                raster,
                "they have the same x and y; open one set of tiles",
            ));
        }
    }
    let sizes = [sizes_along(0, &tiles, rasters)?, sizes_along(1, &tiles, rasters)?];
    let [east_west, _] = seams::compare(0, &tiles, rasters)?;
    let [southwards, northwards] = seams::compare(1, &tiles, rasters)?;
    let counts_north = match options.flip_y {
        false => northwards.mismatch * 4.0 < southwards.mismatch,
        true => southwards.mismatch * 4.0 >= northwards.mismatch,
    };
    let north_south = if counts_north { northwards } else { southwards };
    let is_shared = if east_west.has_relief || north_south.has_relief {
        east_west.mismatch + north_south.mismatch == 0.0
    } else {
        // Flat edges tell nothing, but sizes such as 513 and 1009 are odd to allow for sharing.
        rasters[0].size[0] % 2 == 1 && east_west.mismatch + north_south.mismatch == 0.0
    };
    notes.push(format!(
        "Tiles are placed by name, with y counting {}; their edges {}.",
        if counts_north { "northwards" } else { "southwards" },
        if is_shared { "repeat and are merged" } else { "do not repeat, so none is merged" },
    ));
    let start = |axis: usize, index: u32| {
        let (known, usual) = (&sizes[axis], i64::from(rasters[0].size[axis]));
        let excess: i64 = known.range(..index).map(|(_, &size)| i64::from(size) - usual).sum();
        i64::from(index) * (usual - i64::from(is_shared)) + excess
    };
    let corner = |raster: &Raster| {
        let [x, y] = index(raster).unwrap_or_default();
        let row = if counts_north { -start(1, y) - i64::from(raster.size[1]) } else { start(1, y) };
        [start(0, x), row]
    };
    Ok(rasters.iter().map(corner).collect())
}

/// The width of each column of tiles, or the height of each row.
fn sizes_along(
    axis: usize,
    tiles: &BTreeMap<[u32; 2], usize>,
    rasters: &[Raster],
) -> Result<BTreeMap<u32, u32>> {
    let mut firsts = BTreeMap::new();
    for (index, &number) in tiles {
        let (first, raster) =
            (*firsts.entry(index[axis]).or_insert(&rasters[number]), &rasters[number]);
        if first.size[axis] != raster.size[axis] || first.pixels.sample != raster.pixels.sample {
            let describe = |r: &Raster| {
                format!("{} × {} samples of {:?}", r.size[0], r.size[1], r.pixels.sample)
            };
            let cause = format!(
                "they hold {} and {}; export the tiles alike",
                describe(first),
                describe(raster)
            );
            return Err(misfit(first, raster, &cause));
        }
    }
    Ok(firsts.into_iter().map(|(index, raster)| (index, raster.size[axis])).collect())
}
