//! Procedural terrain that looks eroded, because it is built from its rivers up.
//!
//! `network` grows a branching drainage network and `surface` raises slopes from its beds; ridges
//! are where two slopes meet. Both are local and use only exactly rounded arithmetic, so a sample
//! depends on its position alone: not on the size, the tiling, the threads or the machine.
//! Lengths and heights are in samples until they are quantised.

mod endless;
pub mod gullies;
pub mod lattice;
mod network;
pub mod noise;
mod recipe;
mod surface;
mod world;

use std::ops::Range;

use rayon::prelude::*;

use self::lattice::Places;
pub use self::recipe::{Preset, Recipe};
pub use self::world::World;
use self::world::{Area, TILE};
use crate::geom::Rect;
use crate::terrain::grid::{Grid, MAX_SIDE, Quantisation, RowSource};
use crate::{Error, Result};

/// An endless world has this many columns and rows to each side of its origin.
pub const ENDLESS_REACH: i32 = 1 << 22;

/// A generated terrain with 16-bit heights.
pub struct Generator {
    grid: Grid,
    quantisation: Quantisation,
    world: World,
    /// The first sample, if this is a window of the endless world.
    origin: Option<[i32; 2]>,
    band_rows: Range<usize>,
    band: Vec<u16>,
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
        let quantisation = recipe.quantisation();
        let grid = Grid {
            width,
            height,
            spacing_m: recipe.spacing_m,
            quantisation: Some(quantisation),
            georeference: None,
            assumptions: Vec::new(),
            credit: String::new(),
        };
        let world = World { recipe: recipe.clone(), seed };
        Ok(Self { grid, quantisation, world, origin: None, band_rows: 0..0, band: Vec::new() })
    }

    /// The window of the endless world whose north-west sample is `origin`.
    pub fn at(self, origin: [i32; 2]) -> Result<Self> {
        let (size, reach) = ([self.grid.width, self.grid.height], ENDLESS_REACH);
        if (0..2).any(|i| origin[i] < -reach || origin[i] > reach + 1 - size[i] as i32) {
            let cause = format!("an endless world's columns and rows run from -{reach} to {reach}");
            return Err(Error::setting(cause).with_limit(reach));
        }
        Ok(Self { origin: Some(origin), ..self })
    }

    fn make_band(&mut self, first_row: usize) {
        let width = self.grid.width as usize;
        self.band_rows = first_row..(first_row + TILE[1]).min(self.grid.height as usize);
        self.band.resize(self.band_rows.len() * width, 0);
        let mut tiles: Vec<Vec<&mut [u16]>> = Vec::new();
        tiles.resize_with(width.div_ceil(TILE[0]), Vec::new);
        for row in self.band.chunks_mut(width) {
            tiles.iter_mut().zip(row.chunks_mut(TILE[0])).for_each(|(tile, row)| tile.push(row));
        }
        let Self { world, origin, .. } = self;
        tiles.into_par_iter().enumerate().for_each(|(index, rows)| {
            let min = [(index * TILE[0]) as i32, first_row as i32];
            let area = Area { min, size: [rows[0].len(), rows.len()] };
            let shares = match *origin {
                Some(origin) => {
                    let lines = Rect::new(min, area.size).moved(origin);
                    endless::make(world, &Places::of(lines, [1.0; 2], [0.0; 2]), None).heights
                }
                None => surface::make(world, area),
            };
            for (codes, shares) in rows.into_iter().zip(shares.chunks(area.size[0])) {
                codes.iter_mut().zip(shares).for_each(|(code, share)| *code = code_of(*share));
            }
        });
    }
}

/// Heights of the endless world, row by row. Places are in samples. With the `step` between them,
/// the second list has the error that may hide around each.
pub fn endless_heights_m(world: &World, places: &Places, step: Option<f32>) -> [Vec<f32>; 2] {
    let (quantisation, [low_m, high_m]) =
        (world.recipe.quantisation(), world.recipe.full_range_m());
    let endless::Ground { heights, hidden } = endless::make(world, places, step);
    [
        heights.into_iter().map(|share| quantisation.height_m(code_of(share).into())).collect(),
        hidden.into_iter().map(|share| share * (high_m - low_m).abs() as f32).collect(),
    ]
}

fn code_of(share: f32) -> u16 {
    (share * 65535.0 + 0.5) as u16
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
            for (height_m, &code) in heights_m.iter_mut().zip(&self.band[start..]) {
                *height_m = self.quantisation.height_m(code.into());
            }
        }
        Ok(())
    }
}
