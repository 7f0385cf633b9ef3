//! How a terrain divides into levels, nodes and tiles.
//!
//! Level 0 is the source. Level `l` keeps every `2^l`-th sample, and the last row and column.

use std::fmt;

use super::Rect;
use crate::{Error, Result};

/// A node or a tile: its level, and its column and row among those of that level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Address {
    pub level: u32,
    pub x: u32,
    pub y: u32,
}

impl Address {
    pub fn new(level: u32, x: u32, y: u32) -> Self {
        Self { level, x, y }
    }

    pub fn at(level: u32, [x, y]: [i32; 2]) -> Self {
        Self::new(level, x as u32, y as u32)
    }

    pub fn point(self) -> [i32; 2] {
        [self.x as i32, self.y as i32]
    }

    /// The child in quadrant 0 (north-west) to 3 (south-east). It may lie off the terrain.
    pub fn child(self, quadrant: u32) -> Self {
        Self::new(self.level - 1, self.x * 2 + (quadrant & 1), self.y * 2 + (quadrant >> 1))
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{},{} of level {}", self.x, self.y, self.level)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The last column and row of samples, which is also the number of cells.
    pub last: [u32; 2],
    pub patch_log2: u32,
    /// A tile is at least two patches wide, so that a node's children share one tile.
    pub tile_log2: u32,
    pub root_level: u32,
}

impl Layout {
    /// The most samples along a side. Positions in half cells then fit an `i32`.
    pub const MAX_SIDE: u32 = (1 << 29) + 1;
    pub const MAX_STORED_SIDE: u32 = (1 << 18) + 1;

    pub fn new(size: [u32; 2], patch_size: u32) -> Result<Self> {
        Self::within(size, patch_size, Self::MAX_SIDE)
    }

    fn within(size: [u32; 2], patch_size: u32, most: u32) -> Result<Self> {
        if !patch_size.is_power_of_two() || !(8..=128).contains(&patch_size) {
            let choices = "8, 16, 32, 64 or 128";
            return Err(Error::setting(format!("patch size {patch_size} is not {choices}")));
        }
        if size.iter().any(|side| !(2..=most).contains(side)) {
            let [width, height] = size;
            let cause = format!("{width} x {height} samples; each side must have 2 to {most}");
            return Err(Error::data(cause).with_limit(most));
        }
        let last = size.map(|side| side - 1);
        let patch_log2 = patch_size.ilog2();
        let root_side = last[0].max(last[1]).next_power_of_two().max(patch_size);
        let root_level = root_side.ilog2() - patch_log2;
        Ok(Self { last, patch_log2, tile_log2: (patch_log2 + 1).max(7), root_level })
    }

    pub fn patch_cells(&self) -> u32 {
        1 << self.patch_log2
    }

    pub fn tile_cells(&self) -> u32 {
        1 << self.tile_log2
    }

    /// Nodes along a tile's side, as a power of two.
    pub fn tile_nodes_log2(&self) -> u32 {
        self.tile_log2 - self.patch_log2
    }

    pub fn nodes_per_tile(&self) -> usize {
        1 << (2 * self.tile_nodes_log2())
    }

    pub fn root(&self) -> Address {
        Address::new(self.root_level, 0, 0)
    }

    pub fn cells(&self, level: u32) -> [u32; 2] {
        self.last.map(|last| (last - 1).unbounded_shr(level) + 1)
    }

    /// The samples of a level.
    pub fn lines(&self, level: u32) -> Rect {
        Rect::of_size(self.cells(level)).corners()
    }

    pub fn nodes(&self, level: u32) -> [u32; 2] {
        self.cells(level + self.patch_log2)
    }

    pub fn tiles(&self, level: u32) -> [u32; 2] {
        self.cells(level + self.tile_log2)
    }

    pub fn node_count(&self) -> u64 {
        (0..=self.root_level).map(|level| area(self.nodes(level))).sum()
    }

    pub fn tile_count(&self) -> u64 {
        (0..=self.root_level).map(|level| area(self.tiles(level))).sum()
    }

    pub fn leaf_tile_count(&self) -> u64 {
        area(self.tiles(0))
    }

    pub fn has_node(&self, node: Address) -> bool {
        let [columns, rows] = self.nodes(node.level);
        node.x < columns && node.y < rows
    }

    pub fn has_tile(&self, tile: Address) -> bool {
        let [columns, rows] = self.tiles(tile.level);
        tile.level <= self.root_level && tile.x < columns && tile.y < rows
    }

    /// The tiles one level up that touch a tile: its parent, and three of the parent's neighbours.
    pub fn supports(self, tile: Address) -> impl Iterator<Item = Address> {
        let beside = |line: u32, step: u32| (line / 2 + step * (line % 2) * 2).wrapping_sub(step);
        (0..4)
            .map(move |i| {
                Address::new(tile.level + 1, beside(tile.x, i & 1), beside(tile.y, i >> 1))
            })
            .filter(move |&support| self.has_tile(support))
    }

    /// That of a terrain that is stored whole, whose indexes and records must fit in memory.
    pub fn of_stored(size: [u32; 2], patch_size: u32) -> Result<Self> {
        Self::within(size, patch_size, Self::MAX_STORED_SIDE)
    }

    /// Every tile, from level 0 up and row by row.
    pub fn all_tiles(&self) -> impl Iterator<Item = Address> {
        (0..=self.root_level).flat_map(|level| {
            let [columns, rows] = self.tiles(level);
            (0..rows).flat_map(move |y| (0..columns).map(move |x| Address::new(level, x, y)))
        })
    }

    /// A tile's position in [`Self::all_tiles`].
    pub fn tile_number(&self, tile: Address) -> u64 {
        let below: u64 = (0..tile.level).map(|level| area(self.tiles(level))).sum();
        below + u64::from(tile.y) * u64::from(self.tiles(tile.level)[0]) + u64::from(tile.x)
    }

    /// The tile that holds a node's heights and record, and the record's place in it.
    pub fn tile_of(&self, node: Address) -> (Address, usize) {
        let shift = self.tile_nodes_log2();
        let mask = (1 << shift) - 1;
        let tile = Address::new(node.level, node.x >> shift, node.y >> shift);
        (tile, (((node.y & mask) << shift) + (node.x & mask)) as usize)
    }

    /// The source column (axis 0) or row (axis 1) of a level's grid line.
    pub fn sample(&self, axis: usize, level: u32, line: i64) -> u32 {
        (line << level).clamp(0, self.last[axis].into()) as u32
    }

    /// First and last sample of a square of `2^cells_log2` cells, grown by `margin` samples.
    pub fn span(&self, square: Address, cells_log2: u32, margin: u32) -> [[u32; 2]; 2] {
        let shift = square.level + cells_log2;
        let first = [square.x, square.y].map(|line| (line << shift).saturating_sub(margin));
        let end = |line: u32, last: u32| (((line + 1) << shift) + margin).min(last);
        [first, [end(square.x, self.last[0]), end(square.y, self.last[1])]]
    }

    /// Samples by which a node's box outgrows the node. The box then contains the boxes of the
    /// nodes that touch it a whole patch's worth of levels further down.
    pub fn margin(&self, level: u32) -> u32 {
        (1..=level).rev().step_by(self.patch_log2 as usize).map(|level| 1 << level).sum()
    }
}

fn area([columns, rows]: [u32; 2]) -> u64 {
    u64::from(columns) * u64::from(rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_root_is_the_smallest_power_of_two_that_covers_the_terrain() {
        for (size, root_level) in [([2, 2], 0), ([17, 3], 0), ([18, 3], 1), ([9, 1201], 7)] {
            let layout = Layout::new(size, 16).unwrap();
            assert_eq!(layout.root_level, root_level, "{size:?}");
            assert_eq!(layout.nodes(root_level), [1, 1]);
        }
    }

    #[test]
    fn tile_numbers_follow_the_listing() {
        let layout = Layout::new([700, 300], 8).unwrap();
        let numbers: Vec<_> = layout.all_tiles().map(|tile| layout.tile_number(tile)).collect();
        assert_eq!(numbers, (0..layout.tile_count()).collect::<Vec<_>>());
    }

    #[test]
    fn sizes_and_patches_out_of_range_are_refused() {
        assert!(Layout::new([1, 9], 16).is_err());
        assert!(Layout::new([9, Layout::MAX_SIDE + 1], 16).is_err());
        assert!(Layout::new([9, 9], 24).is_err());
        assert!(Layout::new([9, 9], 256).is_err());
    }
}
