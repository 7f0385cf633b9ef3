//! A baked terrain read back as the rows that it was made from.

use rayon::prelude::*;

use super::Terrain;
use super::grid::{Grid, Mask, RowSource, UNCOVERED};
use super::tile::{MASK_DATA, MASK_HOLE, Tile};
use crate::Result;
use crate::geom::{Address, Rect};

/// Stored heights, not exaggerated, with NaN where the source had no data.
pub struct TerrainRows {
    terrain: Terrain,
    /// The row of tiles that was read last.
    strip: Vec<Tile>,
    has_mask: bool,
    windows: Vec<Rect>,
}

impl TerrainRows {
    pub fn new(terrain: Terrain) -> Self {
        let windows = vec![terrain.layout().lines(0)];
        Self { terrain, strip: Vec::new(), has_mask: false, windows }
    }

    /// A bake of these keeps every hole and every filled height as it is.
    pub fn with_mask(terrain: Terrain) -> Self {
        let has_mask = terrain.outline().has_holes || terrain.description().nodata_count > 0;
        Self { has_mask, ..Self::new(terrain) }
    }

    fn read_strip(&self, tile_y: u32) -> Result<Vec<Tile>> {
        let (layout, source) = (self.terrain.layout(), self.terrain.source());
        let is_wanted = |tile: &Address| {
            let lines = Rect::point(tile.point()).finer(layout.tile_log2).corners();
            self.windows.iter().any(|window| !window.within(lines).is_empty())
        };
        let row = (0..layout.tiles(0)[0]).map(|x| Address::new(0, x, tile_y));
        let tiles: Vec<_> = row.filter(is_wanted).collect();
        source.expect(&tiles)?;
        tiles.into_par_iter().map(|tile| source.tile(tile)).collect()
    }
}

impl RowSource for TerrainRows {
    fn grid(&self) -> &Grid {
        &self.terrain.description().grid
    }

    fn restrict(&mut self, windows: &[Rect]) {
        self.windows = windows.to_vec();
        self.strip.clear();
    }

    fn has_mask(&self) -> bool {
        self.has_mask
    }

    fn read_rows(&mut self, first_row: u32, heights_m: &mut [f32]) -> Result<()> {
        self.read_masked_rows(first_row, heights_m, &mut [])
    }

    fn read_masked_rows(
        &mut self,
        first_row: u32,
        heights_m: &mut [f32],
        masks: &mut [Mask],
    ) -> Result<()> {
        masks.fill(Mask::Data);
        let layout = *self.terrain.layout();
        let (cells, width) = (layout.tile_cells() as usize, layout.last[0] as usize + 1);
        for (row, out) in (first_row..).zip(heights_m.chunks_mut(width)) {
            let tile_y = row.min(layout.last[1] - 1) >> layout.tile_log2;
            if self.strip.first().is_none_or(|tile| tile.address.y != tile_y) {
                self.strip = self.read_strip(tile_y)?;
            }
            let y = row as usize - tile_y as usize * cells + 1;
            for Tile { address, samples, .. } in &self.strip {
                let out = &mut out[address.x as usize * cells..];
                let count = out.len().min(cells + 1);
                out[..count].copy_from_slice(&samples.heights_m.row(y)[1..=count]);
                let mask = samples.mask.iter().flat_map(|mask| &mask.row(y)[1..=count]);
                let first = (row - first_row) as usize * width + address.x as usize * cells;
                for (x, &value) in mask.enumerate().filter(|(_, value)| **value != MASK_DATA) {
                    match masks.get_mut(first + x) {
                        Some(mask) if value == MASK_HOLE => *mask = Mask::Hole,
                        Some(mask) => *mask = Mask::Filled,
                        None if value == MASK_HOLE => out[x] = UNCOVERED,
                        None => out[x] = f32::NAN,
                    }
                }
            }
        }
        Ok(())
    }
}
