//! The weights of four vertices at once. The twin of `weights_of` in shaders/include/bisection.glsl.

use glam::{IVec4, Vec4};

use crate::lod::LodParams;
use crate::terrain::page_table::FULL;

/// A vertex morphs in while its need rises from this much under 1 to this much over it.
pub const MORPH_BAND: f32 = 0.125;
/// The boxes of a tile's vertices reach this many of its cells past it.
pub const REACH_CELLS: u32 = 2;
/// What each generation's need exceeds the next one's by, so that no rounding puts a child first.
const GENERATION_MARGIN: f32 = 1.0 / 262_144.0;

/// Weighs vertices of one size. Weights are whole numbers up to [`FULL`].
pub struct Scale<'a> {
    params: &'a LodParams,
    /// Half the width of a vertex's box, in half cells.
    reach: i32,
    split_per_error: f32,
    /// What the Earth's curve adds to their errors.
    pub sag_m: f32,
}

impl<'a> Scale<'a> {
    pub fn of_midpoints(params: &'a LodParams, level: u32) -> Self {
        Self::new(params, 4 << level, 2 * level + 1)
    }

    /// For the centres of the quadrants of a level's squares.
    pub fn of_children(params: &'a LodParams, level: u32) -> Self {
        Self::new(params, 3 << level, 2 * level)
    }

    fn new(params: &'a LodParams, reach: i32, generation: u32) -> Self {
        let split_per_error =
            params.split_per_error * (1.0 + GENERATION_MARGIN * generation as f32);
        // Cells stay as flat as the source has them.
        let sag_m = if generation > 0 { params.bulge.sag_m(generation) } else { 0.0 };
        Self { params, reach, split_per_error, sag_m }
    }

    #[inline]
    pub fn weights(&self, places: [IVec4; 2], errors_m: Vec4, tops_m: Vec4) -> Vec4 {
        let LodParams { lod_eye: eye, spacing_m, exaggeration, .. } = self.params;
        let [across_m, along_m] = [0, 1].map(|axis| {
            let from_anchor = places[axis] - 2 * eye.anchor[axis];
            let side_m = |half_cells: IVec4| {
                half_cells.as_vec4() * (0.5 * spacing_m[axis]) - eye.offset_m[axis]
            };
            [side_m(from_anchor - self.reach), side_m(from_anchor + self.reach)]
        });
        let down_m = (eye.height_m[0] - tops_m * exaggeration + eye.height_m[1]).max(Vec4::ZERO);
        let squared_m2 = self.params.bulge.least_distances_m2(across_m, along_m) + down_m * down_m;
        let distances_m = Vec4::from(squared_m2.max(Vec4::splat(1e-20)).to_array().map(f32::sqrt));
        let needs = (errors_m * self.split_per_error).min(Vec4::splat(1e37)) / distances_m;
        let weights =
            (needs.min(Vec4::splat(2.0)) - (1.0 - MORPH_BAND)) * (FULL as f32 / (2.0 * MORPH_BAND));
        weights.clamp(Vec4::ZERO, Vec4::splat(FULL as f32)).ceil()
    }
}
