//! What makes a node split.

use crate::advice::Setting;
use crate::{Error, Result};

/// How the level of detail is chosen. The mesh is closed and free of pops under every rule.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum LodRule {
    /// Keep the drawn surface within this many pixels of the source.
    Error(f64),
    /// Split a node whose box is within this many of its sides, as CDLOD does.
    Distance(f64),
    /// Split a node whose centre is within this many of its sides, seen from above. The range
    /// must be at least 0.8, or 0.85 with patches of 8 cells.
    Radial(f64),
    /// Always draw the source.
    Full,
}

impl LodRule {
    /// Below this range, a patch's neighbour could be coarser than its edge can follow.
    pub(crate) fn min_radial_range(patch_size: u32) -> f64 {
        if patch_size == 8 { 0.85 } else { 0.8 }
    }

    pub(crate) fn check(self, patch_size: u32) -> Result<()> {
        let least = Self::min_radial_range(patch_size);
        match self {
            Self::Error(value) | Self::Distance(value) | Self::Radial(value)
                if !(value > 0.0 && value.is_finite()) =>
            {
                Err(Error::setting("the error bound and the LOD range must be above 0"))
            }
            Self::Radial(range) if range < least => {
                let cause = format!(
                    "a radial range of {range} would open cracks between patches of {patch_size} cells"
                );
                Err(Error::setting(cause)
                    .with_limit(least)
                    .advising("use {} or more", [Setting::LodRange.to(least)]))
            }
            _ => Ok(()),
        }
    }
}
