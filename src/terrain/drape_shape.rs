//! The size and place of a drape, and its pixels.

use crate::Result;
use crate::geom::Layout;

/// sRGB, already multiplied by the alpha.
pub type Pixel = [u8; 4];
/// Fills whole rows, from the given one on.
pub type ReadPixels = dyn FnMut(u32, &mut [Pixel]) -> Result<()> + Send;

/// An image's size, and where it lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrapeShape {
    pub size_px: [u32; 2],
    /// Its north-west and south-east corner, in the terrain's columns and rows.
    pub corners: [[f64; 2]; 2],
}

impl DrapeShape {
    pub const TILE_PX: usize = 128;
    /// A tile has a rim of one pixel, so that filtering needs no neighbour.
    pub const SLOT_PX: usize = Self::TILE_PX + 2;

    pub fn layout(&self) -> Result<Layout> {
        Layout::of_stored(self.size_px.map(|side| side.saturating_add(1)), Self::TILE_PX as u32 / 2)
    }

    /// The terrain's columns and rows that one pixel spans.
    pub fn pixel_span(&self) -> [f64; 2] {
        let [first, last] = self.corners;
        [0, 1].map(|axis| (last[axis] - first[axis]) / f64::from(self.size_px[axis]))
    }
}
