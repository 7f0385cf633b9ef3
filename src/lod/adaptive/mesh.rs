//! The adaptive mesh, as the draw reads it. See shaders/include/mesh_vertex.glsl.

use crate::geom::Bend;
use crate::lod::Bulge;
use crate::terrain::page_table::FULL;

pub const TAG_WEIGHT: u32 = 0x7ff;
pub const TAG_LEVEL_SHIFT: u32 = 11;
pub const TAG_SPLIT_SHIFT: u32 = 16;
pub const TAG_BEYOND_SHIFT: u32 = 20;
pub const TAG_HOLE: u32 = 1 << 22;
pub const TAG_CELL: u32 = 1 << 23;
/// A triangle that the terrain's edge cuts may become this many vertices, and fewer triangles.
pub const CUT_CORNERS: u32 = 5;

/// The same with a globe's seam.
pub fn cut_cost(bulge: &Bulge) -> u32 {
    CUT_CORNERS + if bulge.shape == Bend::GLOBE { 2 } else { 0 }
}

shared_struct! {
    pub struct MeshVertex {
        /// In half cells.
        place: [i32; 2],
        /// At a weight of 1, and what it lacks of that at a weight of 0.
        heights_m: [f32; 2],
        tag: u32,
        /// Shaders write whole pairs sooner than single words, and those must be aligned.
        unused: u32,
    }
}

impl MeshVertex {
    #[inline]
    pub fn new(place: [i32; 2], height_m: f32, detail_m: f32, tag: u32) -> Self {
        Self { place, heights_m: [height_m, detail_m], tag, unused: 0 }
    }

    pub fn fixed(place: [i32; 2], height_m: f32) -> Self {
        Self::new(place, height_m, 0.0, FULL)
    }

    pub fn morphed_m(&self) -> f32 {
        let [height_m, detail_m] = self.heights_m;
        height_m - detail_m * ((FULL - (self.tag & TAG_WEIGHT)) as f32 / FULL as f32)
    }
}

#[derive(Default)]
pub struct AdaptiveMesh {
    /// Some may be in no triangle.
    pub vertices: Vec<MeshVertex>,
    pub triangles: Vec<[u32; 3]>,
}
