//! The vertex bounds of a tile above level 0, as bytes.
//!
//! A midpoint lies under both centres beside it, so its error is coded as the steps below the lesser
//! of theirs, and its top is taken to be the lower of theirs.

use super::plane_codec;
use crate::geom::{Array2, Layout};
use crate::store::Flaw;
use crate::store::fields::Field;
use crate::terrain::tile::{greater, lesser};
use crate::terrain::vertex_bounds::VertexBound;

/// An error keeps three bits of its mantissa.
const DROPPED_BITS: u32 = 20;
/// The code of 2^-17 m. Errors that are not 0 are at least that, so 0 is near them.
const LEAST_ERROR_CODE: u32 = (127 - 17) << 3;
/// No error between heights within their limit comes near this.
const MOST_ERROR_STEPS: u32 = (17 + 50) << 3;
/// A top this many steps of level 0 up, or more, is endless.
const MOST_TOP_STEPS: f64 = (1 << 30) as f64;

/// What is stored for one square.
#[derive(Clone, Copy)]
pub struct StoredSquare {
    pub centre: VertexBound,
    /// The errors of its west and its north midpoint.
    pub midpoints_m: [f32; 2],
}

/// Tops are whole multiples of a step that doubles with each level, so that rounding keeps parents
/// over their children.
#[derive(Clone, Copy)]
pub struct TopSteps {
    finest_m: f64,
    step_m: f64,
}

impl TopSteps {
    pub fn new(spacing_m: [f64; 2], level: u32) -> Self {
        let finest_m = spacing_m[0].min(spacing_m[1]) / 4.0;
        Self { finest_m, step_m: finest_m * f64::from(1 << level) }
    }

    /// A height, rounded up as a stored top is.
    pub fn stored_m(self, top_m: f32) -> f32 {
        self.top_m(self.code(top_m))
    }

    /// The least stored top that is no lower than one of a finer level.
    pub fn over_m(self, finer_m: f32) -> f32 {
        let code = self.code(finer_m);
        let lower_m = self.top_m(code.wrapping_sub(1));
        if lower_m >= finer_m { lower_m } else { self.top_m(code) }
    }

    fn code(self, top_m: f32) -> u32 {
        let (top_m, most_m) = (f64::from(top_m), MOST_TOP_STEPS * self.finest_m);
        let steps = top_m.max(-most_m) / self.step_m;
        let ceiling = steps as i32 + i32::from(f64::from(steps as i32) < steps && top_m < most_m);
        (if top_m < most_m { ceiling } else { i32::MAX }) as u32
    }

    fn top_m(self, code: u32) -> f32 {
        match code as i32 {
            i32::MAX => f32::MAX,
            steps => ((f64::from(steps) * self.step_m) as f32).next_up(),
        }
    }
}

/// A tile's squares along one side, with a rim of one.
pub fn side(layout: &Layout) -> usize {
    layout.tile_cells() as usize / 2 + 2
}

pub fn max_bytes(layout: &Layout) -> usize {
    5 * (plane_codec::max_bytes(side(layout).pow(2)) + 4)
}

pub fn encode(squares: &Array2<StoredSquare>, tops: TopSteps) -> Vec<u8> {
    let side = squares.width;
    let plane = |code: &dyn Fn(&StoredSquare) -> u32| squares.values.iter().map(code).collect();
    let errors = Array2 { width: side, values: plane(&|it| error_code(it.centre.error_m)) };
    let midpoints = [0, 1].map(|axis| {
        let below = Array2::from_fn([side; 2], |x, y| {
            let least = errors[[x, y]].min(errors[before([x, y], axis)]);
            least.saturating_sub(error_code(squares[[x, y]].midpoints_m[axis]))
        });
        plane_codec::encode_as_they_are(&below.values)
    });
    let centres: [Vec<u32>; 3] = [
        errors.values,
        plane(&|it| tops.code(it.centre.top_m)),
        plane(&|it| it.centre.has_hole.into()),
    ];
    let mut bytes = Vec::new();
    for coded in centres.map(|codes| plane_codec::encode(&codes, side)).iter().chain(&midpoints) {
        (coded.len() as u32).put(&mut bytes);
        bytes.extend_from_slice(coded);
    }
    bytes
}

pub fn decode(
    mut bytes: &[u8],
    layout: &Layout,
    tops: TopSteps,
) -> Result<Array2<VertexBound>, Flaw> {
    let side = side(layout);
    let mut take = |decode: fn(&[u8], usize) -> Result<Vec<u32>, Flaw>| {
        let length = u32::take(&mut bytes)? as usize;
        let coded = bytes.split_off(..length).ok_or("a plane is cut short")?;
        Ok::<_, Flaw>(Array2 { width: side, values: decode(coded, side)? })
    };
    let errors = take(plane_codec::decode)?;
    let top_codes = take(plane_codec::decode)?;
    let holes = take(plane_codec::decode)?;
    let below = [take(plane_codec::decode_as_they_are)?, take(plane_codec::decode_as_they_are)?];
    if errors.values.iter().any(|&code| code > MOST_ERROR_STEPS) {
        return Err("a vertex's error is impossible");
    }
    let tops_m = Array2::from_fn([side; 2], |x, y| tops.top_m(top_codes[[x, y]]));
    Ok(Array2::from_fn([layout.tile_cells() as usize + 1; 2], |x, y| {
        let square = [x / 2 + 1, y / 2 + 1];
        let (error, top_m) = (errors[square], tops_m[square]);
        match [x % 2, y % 2] {
            [0, 0] => VertexBound::NONE,
            [1, 1] => VertexBound { error_m: error_m(error), top_m, has_hole: holes[square] != 0 },
            [axis, _] => {
                let other = before(square, axis);
                let error_m = error_m(error.min(errors[other]).saturating_sub(below[axis][square]));
                VertexBound { error_m, top_m: lesser(top_m, tops_m[other]), has_hole: false }
            }
        }
    }))
}

/// The square to the west (axis 0) or to the north, or at the plane's edge the same one.
fn before(mut square: [usize; 2], axis: usize) -> [usize; 2] {
    square[axis] = square[axis].saturating_sub(1);
    square
}

/// An error, rounded up as a stored one is.
pub fn stored_error_m(exact_m: f32) -> f32 {
    error_m(error_code(exact_m))
}

fn error_code(error_m: f32) -> u32 {
    let code = greater(error_m, 0.0).to_bits().div_ceil(1 << DROPPED_BITS);
    if error_m > 0.0 { code.saturating_sub(LEAST_ERROR_CODE) + 1 } else { 0 }
}

fn error_m(code: u32) -> f32 {
    if code == 0 { 0.0 } else { f32::from_bits((code - 1 + LEAST_ERROR_CODE) << DROPPED_BITS) }
}
