//! A decoded tile, and the node records that it carries.

use bytemuck::{Pod, Zeroable};

use crate::geom::{Address, Array2, Layout, Rect};

/// The share of a node's split distance over which its children morph in.
pub const MORPH_BAND: f32 = 0.25;

/// Values of a tile's mask plane at level 0. Coarser levels hold their average.
pub const MASK_DATA: f32 = 255.0;
pub const MASK_FILLED: f32 = 254.0;
pub const MASK_HOLE: f32 = 0.0;

/// What selection knows of a node. Heights are not exaggerated.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct NodeRecord {
    pub min_m: f32,
    pub max_m: f32,
    /// A bound on the vertical distance between this node's grid and the source.
    pub error_m: f32,
    /// 0 for a node that lies wholly in a hole, else 1.
    pub drawn: u32,
}

impl NodeRecord {
    pub const EMPTY: Self = Self { min_m: f32::MAX, max_m: f32::MIN, error_m: 0.0, drawn: 0 };

    /// The record of some drawn heights, with no error.
    pub fn of_heights(heights_m: impl Iterator<Item = f32>) -> Self {
        let point = |height_m| Self { min_m: height_m, max_m: height_m, error_m: 0.0, drawn: 1 };
        heights_m.map(point).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min_m: lesser(self.min_m, other.min_m),
            max_m: greater(self.max_m, other.max_m),
            error_m: greater(self.error_m, other.error_m),
            drawn: self.drawn | other.drawn,
        }
    }

    pub fn heights_m(&self, exaggeration: f64) -> [f64; 2] {
        [self.min_m, self.max_m].map(|height_m| f64::from(height_m) * exaggeration)
    }
}

/// `f32::min` without its NaN handling: one instruction, and it vectorises.
#[inline]
pub fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// `f32::max` without its NaN handling.
#[inline]
pub fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// The filter between levels, along one axis. Equal values come out exactly.
#[inline]
pub fn tent(before: f32, own: f32, after: f32) -> f32 {
    own + ((before - own) + (after - own)) / 4.0
}

/// The planes of one tile. Each has the tile's samples, edges included, and a rim of one more,
/// so the tile's own first sample is at `[1, 1]`. Past the terrain, the last sample repeats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    /// Decimated heights: a sample has the same height at every level.
    pub heights_m: Array2<f32>,
    /// Filtered heights, for shading. Level 0 has none.
    pub smooth_m: Option<Array2<f32>>,
    /// Absent where every sample has data.
    pub mask: Option<Array2<f32>>,
}

impl Samples {
    pub fn side(layout: &Layout) -> usize {
        layout.tile_cells() as usize + 3
    }

    /// A copy of a part of each plane, whose edges repeat as far as it reaches.
    pub fn cut(&self, part: Rect) -> Self {
        let cut = |plane: &Array2<f32>| plane.cut_repeating(part);
        let (smooth_m, mask) = (self.smooth_m.as_ref().map(cut), self.mask.as_ref().map(cut));
        Self { heights_m: cut(&self.heights_m), smooth_m, mask }
    }

    /// The record of the square of `cells` cells whose first sample is `first` in the tile.
    pub fn extent(&self, first: [usize; 2], cells: usize) -> NodeRecord {
        let (first, last) = (first.map(|line| line + 1), first.map(|line| line + 1 + cells));
        let drawn = |mask: &Array2<f32>| mask.window(first, last).any(|value| value > MASK_HOLE);
        NodeRecord {
            drawn: self.mask.as_ref().is_none_or(drawn).into(),
            ..NodeRecord::of_heights(self.heights_m.window(first, last))
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub address: Address,
    pub samples: Samples,
    /// The records of this tile's nodes; those off the terrain are empty.
    pub nodes: Array2<NodeRecord>,
}

impl Tile {
    /// A tile of level 0. Its nodes never split, so their records follow from its own heights.
    pub fn leaf(layout: &Layout, address: Address, samples: Samples) -> Self {
        let cells = layout.patch_cells() as usize;
        let size = [1 << layout.tile_nodes_log2(); 2];
        let nodes = Array2::from_fn(size, |x, y| samples.extent([x * cells, y * cells], cells));
        Self { address, samples, nodes }
    }

    /// The union of the records in each quadrant, which is what lies over one child tile.
    pub fn quadrants(&self) -> [NodeRecord; 4] {
        let half = self.nodes.width / 2;
        [[0, 0], [half, 0], [0, half], [half, half]].map(|first| {
            let records = self.nodes.window(first, first.map(|line| line + half - 1));
            records.fold(NodeRecord::EMPTY, NodeRecord::union)
        })
    }
}
