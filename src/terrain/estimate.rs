//! Heights from whatever has been read, for a caller that cannot wait.

use glam::DVec2;

use super::Terrain;
use super::tile::Tile;
use crate::geom::Address;

/// A height that may come from coarser ground than the source.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// In world space.
    pub height_m: f64,
    /// The true height is no farther from it. On invented ground that is itself an estimate.
    pub error_m: f64,
    /// The distance between the samples that it comes from.
    pub spacing_m: f64,
}

impl Terrain {
    /// The height at `x`, `z` from the finest tile that is at hand, without waiting for any. Finer ones
    /// are then read in the background. `None` is off the terrain, or in a hole as far as is known.
    /// It waits only for an edit that another thread is making.
    pub fn height_now(&self, x: f64, z: f64) -> Option<Estimate> {
        let (layout, (cell, within)) = (self.layout(), self.cell_at(DVec2::new(x, z))?);
        let address = |level: u32| {
            let [x, y] = cell.map(|line| line >> level >> layout.tile_log2);
            Address::new(level, x, y)
        };
        let top = layout.root_level.saturating_sub(layout.tile_nodes_log2());
        let found = (0..=top).find_map(|level| self.held_tile(address(level)));
        let level = found.as_ref().map_or(top + 1, |tile| tile.address.level);
        if level > 0 {
            // The coarser tile serves the ground around this one too.
            self.read_ahead([address(level / 2), address(0)]);
        }
        let Some(tile) = found else {
            let [low_m, high_m] = self.outline().root.heights_m(self.exaggeration());
            let spacing_m = (self.cell_m() * DVec2::from(layout.last.map(f64::from))).max_element();
            return Some(Estimate {
                height_m: low_m.midpoint(high_m),
                error_m: (high_m - low_m) / 2.0,
                spacing_m,
            });
        };
        self.estimate_from(&tile, cell, within)
    }

    fn estimate_from(&self, tile: &Tile, cell: [u32; 2], within: DVec2) -> Option<Estimate> {
        let (layout, level) = (self.layout(), tile.address.level);
        let coarse = cell.map(|line| line >> level);
        // A level's last cell ends with the terrain.
        let share = |axis: usize| {
            let [first, last] =
                [0, 1].map(|it| layout.sample(axis, level, i64::from(coarse[axis] + it)));
            (f64::from(cell[axis] - first) + within[axis]) / f64::from(last - first)
        };
        let ground = self.ground_in(
            &tile.samples,
            self.place_in_tile(coarse),
            DVec2::new(share(0), share(1)),
        );
        let [x, y] = coarse.map(|line| line >> layout.patch_log2);
        let record = tile.nodes.values[layout.tile_of(Address::new(level, x, y)).1];
        (!ground.in_hole).then(|| Estimate {
            height_m: ground.height_m,
            error_m: f64::from(record.error_m) * self.exaggeration(),
            spacing_m: self.cell_m().max_element() * f64::from(1 << level),
        })
    }
}
