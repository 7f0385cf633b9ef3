//! How the quadtree is made.

use crate::advice::Setting;
use crate::bake::voids::Voids;
use crate::terrain::grid::Grid;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub struct HlodOptions {
    /// Samples along the side of a leaf, 3 to 255. Every node starts from a grid of that size.
    pub chunk_size: u32,
    /// Vertices along each side of a node, corners included.
    pub border_vertices: u32,
    /// The share of a grid's triangles that is kept.
    pub kept_share: f64,
    pub texture_side: u32,
    pub voids: Voids,
    pub exaggeration: f64,
}

impl HlodOptions {
    pub fn check(&self, grid: &Grid) -> Result<()> {
        if !(3..=255).contains(&self.chunk_size) {
            let error = Error::setting("a leaf has 3 to 255 samples a side, for 16-bit indices");
            return Err(error.with_limit(255).advising("change {}", [Setting::ChunkSize]));
        }
        let cells = f64::from(self.chunk_size - 1);
        let leaves = (f64::from(grid.width - 1) / cells).ceil()
            * (f64::from(grid.height - 1) / cells).ceil();
        let vertices =
            self.kept_share * cells * cells + 4.0 * cells.min(self.border_vertices.into());
        let bytes = 4.0 / 3.0
            * leaves
            * (44.0 * vertices + 2.0 * f64::from(self.texture_side).powi(2) + 1500.0);
        let samples = f64::from(grid.width) * f64::from(grid.height);
        if bytes > 4.2e9 || samples > 1.1e9 {
            let error = Error::setting(format_args!(
                "this tree needs about {:.1} GB, and {:.1} GB of memory, and a .glb file holds 4",
                bytes / 1e9,
                5.0 * samples / 1e9
            ));
            let settings = [Setting::KeptShare, Setting::TextureSize];
            return Err(error.with_limit(4).advising("use a smaller {}, {} or terrain", settings));
        }
        Ok(())
    }
}
