//! Reads rasters that have been laid out as one grid of metres.

use rayon::prelude::*;

use crate::formats::raster::{IDENTITY, Meaning, Raster};
use crate::geom::Rect;
use crate::terrain::grid::{Grid, Quantisation, RowSource, UNCOVERED, nodata_mark};
use crate::{Error, Result};

struct Tile {
    raster: Raster,
    corner: [u32; 2],
    scale: Quantisation,
    suspected_nodata: Option<f32>,
}

impl Tile {
    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        self.raster.read_rows(first_row, heights_m)?;
        if self.suspected_nodata.is_none()
            && self.raster.meaning != Meaning::Relative
            && self.raster.pixels.packing.is_none()
        {
            let lesser = |a: f32, b: f32| if b < a { b } else { a };
            let greater = |a: f32, b: f32| if b > a { b } else { a };
            let lowest = heights_m.iter().copied().fold(f32::MAX, lesser);
            // Scaled integers use their whole range, so the top of it is no sign.
            let is_plain = self.raster.meaning == Meaning::Plain;
            let highest =
                if is_plain { heights_m.iter().copied().fold(f32::MIN, greater) } else { 0.0 };
            self.suspected_nodata = nodata_mark([lowest, highest]);
        }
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
        let tiles = parts
            .map(|((raster, corner), scale)| Tile { raster, corner, scale, suspected_nodata: None })
            .collect();
        Self { grid, tiles }
    }

    fn read_strip(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let width = self.grid.width as usize;
        let end_row = first_row + (heights_m.len() / width) as u32;
        let read = |tile: &mut Tile| {
            let [_, top] = tile.corner;
            let wanted = tile.raster.wanted_rows();
            let rows = first_row.max(top + wanted.start)..end_row.min(top + wanted.end);
            let mut part = vec![0.0; rows.len() * tile.raster.size[0] as usize];
            if !rows.is_empty() {
                tile.read_rows(rows.start - top, &mut part)?;
            }
            if rows.is_empty() || rows.end == top + wanted.end {
                tile.raster.rest();
            }
            Ok((rows.start, part))
        };
        let parts: Vec<Result<_>> = self.tiles.par_iter_mut().map(read).collect();
        heights_m.fill(UNCOVERED);
        for (tile, part) in self.tiles.iter().zip(parts) {
            let (top, part) = part?;
            let rows = heights_m.chunks_mut(width).skip((top - first_row) as usize);
            for (row, part) in rows.zip(part.chunks(tile.raster.size[0] as usize)) {
                for (height_m, &own_m) in row[tile.corner[0] as usize..].iter_mut().zip(part) {
                    *height_m = if height_m.is_nan() { own_m } else { *height_m };
                }
            }
        }
        Ok(())
    }
}

impl RowSource for Mosaic {
    fn suspected_nodata(&self) -> Option<f32> {
        self.tiles.iter().find_map(|tile| tile.suspected_nodata)
    }

    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn restrict(&mut self, windows: &[Rect]) {
        for Tile { raster, corner, .. } in &mut self.tiles {
            let own = windows.iter().map(|window| window.from(corner.map(|line| line as i32)));
            raster.restrict(&own.collect::<Vec<_>>());
        }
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
