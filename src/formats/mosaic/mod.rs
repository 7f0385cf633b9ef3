//! One or more rasters as one terrain in metres.

mod by_name;
mod by_place;

use rayon::prelude::*;

use super::geo::Placement;
use super::options::ReadOptions;
use super::raster::Raster;
use super::scale::IDENTITY;
use crate::terrain::grid::{Grid, MAX_SIDE, Quantisation, RowSource, UNCOVERED};
use crate::{Error, Result};

/// Where the rasters lie in the terrain.
pub struct Layout {
    pub size: [u32; 2],
    /// The column and row of each raster's north-west sample.
    pub corners: Vec<[u32; 2]>,
    pub placement: Option<Placement>,
}

pub fn arrange(
    rasters: &mut [Raster],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Layout> {
    let mut placement = rasters[0].placement.clone();
    let corners = if rasters.len() == 1 {
        vec![[0, 0]]
    } else if let Some(corners) = by_place::corners(rasters)? {
        corners
    } else {
        placement = placement.map(|placement| Placement { origin: None, ..placement });
        by_name::corners(rasters, options, notes)?
    };
    let (mut start, mut size) = ([0; 2], [0; 2]);
    for axis in 0..2 {
        let end = |index: &usize| corners[*index][axis] + i64::from(rasters[*index].size[axis]);
        let first = (0..rasters.len()).min_by_key(|&index| corners[index][axis]).unwrap_or(0);
        let last = (0..rasters.len()).max_by_key(end).unwrap_or(0);
        start[axis] = corners[first][axis];
        let span = end(&last) - start[axis];
        if span > i64::from(MAX_SIDE) {
            let cause = format!(
                "together they span {span} samples, and the limit is {MAX_SIDE}; open fewer tiles"
            );
            return Err(misfit(&rasters[first], &rasters[last], &cause));
        }
        size[axis] = span as u32;
    }
    if let Some(Placement { origin: Some(origin), step, .. }) = &mut placement {
        *origin = [0, 1].map(|axis| origin[axis] + step[axis] * start[axis] as f64);
    }
    let corners =
        corners.iter().map(|corner| [0, 1].map(|axis| (corner[axis] - start[axis]) as u32));
    Ok(Layout { size, corners: corners.collect(), placement })
}

fn misfit(one: &Raster, other: &Raster, cause: &str) -> Error {
    let (one, other) = (one.path.display(), other.path.display());
    Error::data(format_args!("{one} and {other} do not fit together: {cause}"))
}

struct Tile {
    raster: Raster,
    corner: [u32; 2],
    scale: Quantisation,
}

impl Tile {
    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        self.raster.read_rows(first_row, heights_m)?;
        let scale = self.scale;
        if scale != IDENTITY {
            heights_m.par_chunks_mut(1 << 15).for_each(|batch| {
                for value in batch {
                    let height_m = scale.height_m(f64::from(*value));
                    *value = if height_m.is_finite() { height_m } else { f32::NAN };
                }
            });
        }
        Ok(())
    }
}

/// Where tiles overlap, the first that has data wins.
pub struct Mosaic {
    grid: Grid,
    tiles: Vec<Tile>,
}

impl Mosaic {
    pub fn new(
        grid: Grid,
        rasters: Vec<Raster>,
        corners: Vec<[u32; 2]>,
        scales: Vec<Quantisation>,
    ) -> Self {
        let parts = rasters.into_iter().zip(corners).zip(scales);
        let tiles = parts.map(|((raster, corner), scale)| Tile { raster, corner, scale }).collect();
        Self { grid, tiles }
    }

    fn read_strip(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let width = self.grid.width as usize;
        let end_row = first_row + (heights_m.len() / width) as u32;
        let read = |tile: &mut Tile| {
            let ([_, top], [tile_width, tile_height]) = (tile.corner, tile.raster.size);
            let rows = first_row.max(top)..end_row.min(top + tile_height);
            let mut part = vec![0.0; rows.len() * tile_width as usize];
            if !rows.is_empty() {
                tile.read_rows(rows.start - top, &mut part)?;
            }
            if rows.is_empty() || rows.end == top + tile_height {
                tile.raster.rest();
            }
            Ok(part)
        };
        let parts: Vec<Result<_>> = self.tiles.par_iter_mut().map(read).collect();
        heights_m.fill(UNCOVERED);
        for (tile, part) in self.tiles.iter().zip(parts) {
            let rows =
                heights_m.chunks_mut(width).skip(tile.corner[1].saturating_sub(first_row) as usize);
            for (row, part) in rows.zip(part?.chunks(tile.raster.size[0] as usize)) {
                for (height_m, &own_m) in row[tile.corner[0] as usize..].iter_mut().zip(part) {
                    *height_m = if height_m.is_nan() { own_m } else { *height_m };
                }
            }
        }
        Ok(())
    }
}

impl RowSource for Mosaic {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        const STRIP_ROWS: usize = 128;
        let Grid { width, height, .. } = self.grid;
        let rows = heights_m.len() / width as usize;
        if rows * width as usize != heights_m.len() || first_row as usize + rows > height as usize {
            return Err(Error::setting("the rows asked for are not whole rows of the terrain"));
        }
        if let [only] = &mut self.tiles[..] {
            return only.read_rows(first_row, heights_m);
        }
        let mut strips = (first_row..)
            .step_by(STRIP_ROWS)
            .zip(heights_m.chunks_mut(STRIP_ROWS * width as usize));
        strips.try_for_each(|(first_row, strip)| self.read_strip(first_row, strip))
    }
}
