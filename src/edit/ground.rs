//! What an edit writes, and what that changes on each level.

use super::overlay::{HEIGHTS, MASK, Overlay};
use crate::Result;
use crate::geom::{Array2, Rect};

/// What changed on one level.
#[derive(Clone, Copy, Default)]
pub struct Changes {
    pub heights: Rect,
    pub smooth: Rect,
    pub mask: Rect,
    /// The squares whose centre's bound did.
    pub centres: Rect,
    pub nodes: Rect,
}

/// A rectangle of level 0.
#[derive(Clone, PartialEq)]
pub struct Ground {
    pub heights_m: Array2<f32>,
    pub mask: Array2<f32>,
}

impl Ground {
    pub fn read(overlay: &mut Overlay, rect: Rect) -> Result<Self> {
        Ok(Self {
            heights_m: overlay.read(&HEIGHTS, 0, rect)?,
            mask: overlay.read(&MASK, 0, rect)?,
        })
    }
}
