//! Procedural terrain that looks eroded, because it is built from its rivers up.
//!
//! `network` grows a branching drainage network and `surface` raises slopes from its beds; ridges
//! are where two slopes meet. Both are local and use only exactly rounded arithmetic, so a sample
//! depends on its position alone: not on the size, the tiling, the threads or the machine.
//! Lengths and heights are in samples until they are quantised.

mod network;
mod noise;
mod recipe;
mod surface;
mod world;

use std::ops::Range;

use rayon::prelude::*;

pub use self::recipe::{Preset, Recipe};
use self::world::{Area, TILE, World};
use crate::terrain::grid::{Grid, MAX_SIDE, Quantisation, RowSource};
use crate::{Error, Result};

/// A generated terrain with 16-bit heights.
pub struct Generator {
    grid: Grid,
    quantisation: Quantisation,
    world: World,
    band_rows: Range<usize>,
    band_m: Vec<f32>,
}

impl Generator {
    pub fn new(recipe: &Recipe, size: [u32; 2], seed: u64) -> Result<Self> {
        recipe.check()?;
        let [width, height] = size;
        if !size.iter().all(|side| (2..=MAX_SIDE).contains(side)) {
            return Err(Error::setting(format_args!(
                "cannot generate {width} × {height} samples; each side must be 2 to {MAX_SIDE}"
            )));
        }
        let [low_m, high_m] = recipe.full_range_m();
        let quantisation = Quantisation { step_m: (high_m - low_m) / 65535.0, offset_m: low_m };
        let grid = Grid {
            width,
            height,
            spacing_m: recipe.spacing_m,
            quantisation: Some(quantisation),
            georeference: None,
            assumptions: Vec::new(),
        };
        let world = World { recipe: recipe.clone(), seed };
        Ok(Self { grid, quantisation, world, band_rows: 0..0, band_m: Vec::new() })
    }

    fn make_band(&mut self, first_row: usize) {
        let width = self.grid.width as usize;
        self.band_rows = first_row..(first_row + TILE[1]).min(self.grid.height as usize);
        self.band_m.resize(self.band_rows.len() * width, 0.0);
        let mut tiles: Vec<Vec<&mut [f32]>> = Vec::new();
        tiles.resize_with(width.div_ceil(TILE[0]), Vec::new);
        for row in self.band_m.chunks_mut(width) {
            tiles.iter_mut().zip(row.chunks_mut(TILE[0])).for_each(|(tile, row)| tile.push(row));
        }
        let Self { world, quantisation, .. } = self;
        tiles.into_par_iter().enumerate().for_each(|(index, rows)| {
            let min = [(index * TILE[0]) as i32, first_row as i32];
            let area = Area { min, size: [rows[0].len(), rows.len()] };
            let shares = surface::make(world, area);
            for (heights_m, shares) in rows.into_iter().zip(shares.chunks(area.size[0])) {
                for (height_m, share) in heights_m.iter_mut().zip(shares) {
                    *height_m = quantisation.height_m(f64::from((share * 65535.0 + 0.5) as u16));
                }
            }
        });
    }
}

impl RowSource for Generator {
    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let width = self.grid.width as usize;
        for (row, heights_m) in (first_row as usize..).zip(heights_m.chunks_mut(width)) {
            if !self.band_rows.contains(&row) {
                self.make_band(row - row % TILE[1]);
            }
            let start = (row - self.band_rows.start) * width;
            heights_m.copy_from_slice(&self.band_m[start..start + width]);
        }
        Ok(())
    }
}
