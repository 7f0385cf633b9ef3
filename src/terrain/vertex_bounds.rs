//! What the adaptive mesher knows of each vertex. docs/lod.md defines it.
//!
//! A tile's *squares* are two cells wide. Each has a centre, at an odd column and row, and four
//! midpoints, with one odd and one even. The even points are vertices of coarser tiles.

use super::tile::{MASK_HOLE, NodeRecord, Samples, greater};
use crate::geom::Array2;

/// Bounds on the source under a vertex and all its descendants. Heights are not exaggerated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VertexBound {
    /// The vertical distance to the triangles that they would split.
    pub error_m: f32,
    pub top_m: f32,
    /// Of a centre alone: whether its square has a sample that is a hole.
    pub has_hole: bool,
}

impl VertexBound {
    pub const NONE: Self = Self { error_m: 0.0, top_m: f32::MIN, has_hole: false };

    #[inline]
    pub fn raised_over(self, child: Self) -> Self {
        let error_m = greater(self.error_m, child.error_m);
        Self { error_m, top_m: greater(self.top_m, child.top_m), ..self }
    }
}

/// How far a height lies over the mean of two others. It loses nothing to their size.
#[inline]
pub fn detail_m(own_m: f32, ends_m: [f32; 2]) -> f32 {
    0.5 * ((own_m - ends_m[0]) + (own_m - ends_m[1]))
}

/// The bounds of a tile of level 0, or of a [part](super::Part), from its samples and their rim.
pub fn leaf_bounds(samples: &Samples) -> Array2<VertexBound> {
    let heights_m = &samples.heights_m;
    let size @ [width, height] = [heights_m.width - 2, heights_m.height() - 2];
    // For each cell, how far its centre lies over the diagonal that the source does not have.
    let twists_m = Array2::from_fn([width + 1, height + 1], |x, y| {
        let [north, south] = [heights_m.row(y), heights_m.row(y + 1)];
        0.5 * ((north[x] - north[x + 1]) + (south[x + 1] - south[x]))
    });
    let mut bounds = Array2::filled(size, VertexBound::NONE);
    for y in 0..height {
        let rows @ [north, row, south] = [y, y + 1, y + 2].map(|y| heights_m.row(y));
        let highest_m = |x: usize| rows.iter().fold(f32::MIN, |top, row| greater(top, row[x]));
        for x in (1 - y % 2..width).step_by(2) {
            let ends_m =
                if y % 2 == 0 { [row[x], row[x + 2]] } else { [north[x + 1], south[x + 1]] };
            // Of the four cells around a midpoint, these two have the other diagonal.
            let twist_m = greater(twists_m[[x, y]].abs(), twists_m[[x + 1, y + 1]].abs());
            bounds[[x, y]] = VertexBound {
                error_m: greater(detail_m(row[x + 1], ends_m).abs(), twist_m),
                top_m: greater(greater(highest_m(x), highest_m(x + 1)), highest_m(x + 2)),
                has_hole: false,
            };
        }
    }
    for y in (1..height).step_by(2) {
        for x in (1..width).step_by(2) {
            let holed = |mask: &Array2<f32>| {
                mask.window([x, y], [x + 2, y + 2]).any(|value| value == MASK_HOLE)
            };
            let own = VertexBound {
                error_m: leaf_centre_error_m(heights_m, &twists_m, [x, y]),
                has_hole: samples.mask.as_ref().is_some_and(holed),
                ..VertexBound::NONE
            };
            let midpoints = [[x - 1, y], [x + 1, y], [x, y - 1], [x, y + 1]].map(|at| bounds[at]);
            bounds[[x, y]] = midpoints.into_iter().fold(own, VertexBound::raised_over);
        }
    }
    bounds
}

/// At the points of a square that its midpoints do not answer for.
#[inline]
fn leaf_centre_error_m(heights_m: &Array2<f32>, twists_m: &Array2<f32>, [x, y]: [usize; 2]) -> f32 {
    let over =
        |ends: [[usize; 2]; 2]| detail_m(heights_m[[x + 1, y + 1]], ends.map(|at| heights_m[at]));
    if (x / 2 + y / 2) % 2 == 0 {
        return over([[x, y], [x + 2, y + 2]]).abs();
    }
    let own_m = over([[x + 2, y], [x, y + 2]]);
    let cells_m = [[x + 1, y], [x, y + 1]].map(|cell| (twists_m[cell] + 0.5 * own_m).abs());
    cells_m.into_iter().fold(own_m.abs(), greater)
}

/// Packs a bound in the 32 bits that meshers read: the upper half of the error's bits, with the hole
/// for its sign, and the top in steps of the terrain's range. Both are rounded up, so parents stay
/// over their children. See `VertexBound` in shaders/include/bisection.glsl.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoundPacking {
    pub base_m: f32,
    pub step_m: f32,
}

impl BoundPacking {
    /// Round numbers, which few edits change: the step is a power of two, and the base an odd
    /// multiple of 2^14 steps.
    pub fn new(root: &NodeRecord, spacing_m: [f64; 2]) -> Self {
        let [low_m, high_m] = root.heights_m(1.0);
        let least_m = ((high_m - low_m) / 32760.0).max(spacing_m[0].min(spacing_m[1]) / 256.0);
        let step_m = least_m.log2().ceil().exp2();
        let half_m = 32768.0 * step_m;
        let base_m = ((low_m / half_m + 0.5).floor() - 0.5) * half_m;
        Self { base_m: base_m as f32, step_m: step_m as f32 }
    }

    #[inline]
    pub fn pack(self, bound: &VertexBound) -> u32 {
        let steps = ((bound.top_m - self.base_m) / self.step_m + 1.01) as u16;
        let error = (bound.error_m.to_bits() + 0xffff) & 0x7fff_0000;
        u32::from(bound.has_hole) << 31 | error | u32::from(steps)
    }

    #[inline]
    pub fn error_m(packed: u32) -> f32 {
        f32::from_bits(packed & 0x7fff_0000)
    }

    #[inline]
    pub fn top_m(self, packed: u32) -> f32 {
        f32::from(packed as u16) * self.step_m + self.base_m
    }

    #[inline]
    pub fn has_hole(packed: u32) -> bool {
        packed >> 31 == 1
    }
}
