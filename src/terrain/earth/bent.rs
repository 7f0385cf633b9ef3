//! What bending the Earth about an eye gives, and takes.

use glam::{DVec2, DVec3};

use crate::geom::Bend;

#[derive(Clone, Copy, Debug)]
pub struct Bending {
    pub bend: Bend,
    /// No distance from the eye is seen shorter than this times itself, unless it is a globe's.
    pub least_scale: f64,
    /// No straight line of world space is seen to curve more than this.
    pub curvature_per_m: f64,
}

/// All that a bending depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Terms {
    pub eye: DVec3,
    pub heights_m: [f64; 2],
    pub cell_m: DVec2,
    pub refraction: f64,
}
