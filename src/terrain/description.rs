//! What is known of a terrain without reading a tile.

use super::grid::Grid;
use super::tile::NodeRecord;
use crate::geom::Layout;

#[derive(Clone, Debug, PartialEq)]
pub struct Description {
    /// The source's, whatever detail lies under it.
    pub grid: Grid,
    pub layout: Layout,
    /// The column and row that lie at x = 0, z = 0. Only an endless world has any before them.
    pub origin: [i32; 2],
    /// The levels that are invented below the source's samples.
    pub detail: u32,
    /// Lowest and highest sample that has data, not exaggerated. An endless world's are typical.
    pub range_m: [f32; 2],
    /// Samples that the source had no data for, and those of them that are not drawn.
    pub nodata_count: u64,
    pub hole_count: u64,
    /// The height curve that shaped the stored heights, as its flag spells it, or nothing.
    pub height_curve: String,
    /// The root's record, which bounds the whole surface.
    pub root: NodeRecord,
    /// Whether it has what the adaptive mesher needs.
    pub has_vertex_bounds: bool,
}

impl Description {
    pub fn is_endless(&self) -> bool {
        self.origin != [0; 2]
    }

    /// Whether its bounds are guesses, and level 0 is too large to read.
    pub fn is_invented(&self) -> bool {
        self.is_endless() || self.detail > 0
    }
}
