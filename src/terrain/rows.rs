//! A baked terrain read back as the rows that it was made from.

use rayon::prelude::*;

use super::Terrain;
use super::grid::{Grid, RowSource};
use super::tile::{MASK_DATA, Tile};
use crate::Result;
use crate::geom::Address;

/// Stored heights, not exaggerated, with NaN where the source had no data.
pub struct TerrainRows {
    terrain: Terrain,
    /// The row of tiles that was read last.
    strip: Vec<Tile>,
}

impl TerrainRows {
    pub fn new(terrain: Terrain) -> Self {
        Self { terrain, strip: Vec::new() }
    }
}

impl RowSource for TerrainRows {
    fn grid(&self) -> &Grid {
        &self.terrain.description().grid
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        let layout = *self.terrain.layout();
        let cells = layout.tile_cells() as usize;
        for (row, out) in (first_row..).zip(heights_m.chunks_mut(layout.last[0] as usize + 1)) {
            let tile_y = row.min(layout.last[1] - 1) >> layout.tile_log2;
            if self.strip.first().is_none_or(|tile| tile.address.y != tile_y) {
                let read = |x| self.terrain.source().tile(Address::new(0, x, tile_y));
                self.strip =
                    (0..layout.tiles(0)[0]).into_par_iter().map(read).collect::<Result<_>>()?;
            }
            let y = row as usize - tile_y as usize * cells + 1;
            for Tile { address, samples, .. } in &self.strip {
                let out = &mut out[address.x as usize * cells..];
                let count = out.len().min(cells + 1);
                out[..count].copy_from_slice(&samples.heights_m.row(y)[1..=count]);
                let mask = samples.mask.iter().flat_map(|mask| &mask.row(y)[1..=count]);
                for (height_m, _) in out.iter_mut().zip(mask).filter(|(_, c)| **c != MASK_DATA) {
                    *height_m = f32::NAN;
                }
            }
        }
        Ok(())
    }
}
