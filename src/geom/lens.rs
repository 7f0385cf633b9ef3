//! Projections other than the centred perspective.

use glam::{DMat2, DMat3, DMat4, DVec2, DVec3, DVec4};

use super::stretches;
use crate::{Error, Result};

/// Rows of a clip matrix, for points given along a camera's right, up and forward.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// Those of x and y.
    pub sides: [DVec4; 2],
    pub is_orthographic: bool,
}

/// A host's matrix, taken apart.
pub struct Parts {
    /// From the matrix's origin.
    pub eye: DVec3,
    /// Right, up and forward.
    pub axes: DMat3,
    pub lens: Lens,
    pub depth: DVec4,
}

impl Lens {
    pub fn of_window(window: [f64; 4], is_orthographic: bool) -> Result<Self> {
        let [left, right, bottom, top] = window;
        let (width, height) = (right - left, top - bottom);
        let most = if is_orthographic { 1e9 } else { 1e3 };
        if !(width.min(height) >= 1e-6 && window.iter().all(|it| it.abs() <= most)) {
            let rule = format!("a window needs left < right and bottom < top, within {most}");
            return Err(Error::setting(rule).with_limit(most));
        }
        let shift = if is_orthographic { DVec4::W } else { DVec4::Z };
        let x = (2.0 * DVec4::X - shift * (left + right)) / width;
        let y = (shift * (bottom + top) - 2.0 * DVec4::Y) / height;
        Ok(Self { sides: [x, y], is_orthographic })
    }

    /// Where a point of clip space lies to the right and up: in metres if orthographic, and else
    /// for each metre forward.
    pub fn place(&self, clip: DVec2) -> DVec2 {
        let shift = self.sides.map(|row| if self.is_orthographic { row.w } else { row.z });
        self.scale().inverse() * (clip - DVec2::from(shift))
    }

    /// The most pixels that a unit of [`Self::place`] spans, in any direction.
    pub fn px_per_unit(&self, size_px: [u32; 2]) -> f64 {
        let half_px = DMat2::from_diagonal(DVec2::from(size_px.map(f64::from)) / 2.0);
        stretches(half_px * self.scale())[1]
    }

    /// Whether it turns triangles over, as the view in a mirror does.
    pub fn is_mirrored(&self) -> bool {
        self.scale().determinant() > 0.0
    }

    fn scale(&self) -> DMat2 {
        let [x, y] = self.sides;
        DMat2::from_cols_array(&[x.x, y.x, x.y, y.y])
    }
}

impl Parts {
    pub fn of(matrix: DMat4, is_reversed: bool) -> Result<Self> {
        let unusable = |cause: &str| Error::setting(format!("the clip matrix {cause}"));
        if !(matrix.is_finite() && matrix.determinant().is_normal()) {
            return Err(unusable("must be finite and have an inverse"));
        }
        let rows @ [x, y, z, w] = [0, 1, 2, 3].map(|row| matrix.row(row));
        let is_orthographic = w.truncate() == DVec3::ZERO;
        // An orthographic eye stands in the middle of the near plane.
        let (last, forward, scale) = if is_orthographic {
            let axis = x.truncate().cross(y.truncate()).normalize();
            let sign = axis.dot(z.truncate()).signum() * if is_reversed { -1.0 } else { 1.0 };
            (if is_reversed { z - w } else { z }, axis * sign, w.w)
        } else {
            (w, w.truncate().normalize(), w.truncate().length())
        };
        let planes = DMat3::from_cols(x.truncate(), y.truncate(), last.truncate()).transpose();
        let eye = planes.inverse() * -DVec3::new(x.w, y.w, last.w);
        let up = -y.truncate().reject_from_normalized(forward).normalize();
        let axes = DMat3::from_cols(forward.cross(up), up, forward);
        if !(eye.is_finite() && axes.is_finite() && scale > 0.0) {
            return Err(unusable("has no eye; give it column by column, with w above 0 in view"));
        }
        let [x, y, depth, _] = rows.map(|row| {
            (axes.transpose() * row.truncate()).extend(row.dot(eye.extend(1.0))) / scale
        });
        if !is_orthographic && (depth.w > 0.0) != is_reversed {
            let truth = if is_reversed { "rises" } else { "falls" };
            return Err(unusable(&format!("has a depth that {truth} with distance; say so")));
        }
        let sides = [x, y].map(|row| row.with_w(0.0));
        Ok(Self { eye, axes, lens: Lens { sides, is_orthographic }, depth })
    }
}
