//! Where a terrain's tiles come from. Streaming, queries and saving know only this trait.

use super::tile::Tile;
use super::vertex_bounds::VertexBound;
use super::{Description, Drape};
use crate::Result;
use crate::geom::{Address, Array2};

pub trait TileSource: Send + Sync + 'static {
    /// What errors call it.
    fn name(&self) -> &str;

    fn description(&self) -> &Description;

    /// It may block, and is called from several threads at once.
    fn tile(&self, address: Address) -> Result<Tile>;

    /// One for each of a tile's samples, without the rim, if the description says that it has them.
    fn vertex_bounds(&self, tile: &Tile) -> Result<Array2<VertexBound>>;

    /// Rises whenever any tile changes, once all tiles of that change can be read.
    fn revision(&self) -> u64 {
        0
    }

    /// The [`Self::revision`] at which a tile last changed. A tile that has changed is read again
    /// within a frame, so it should be at hand.
    fn revision_of(&self, _tile: Address) -> u64 {
        0
    }

    /// The colour image that comes with the heights.
    fn drape(&self) -> Option<&Drape> {
        None
    }

    /// Bytes of tiles read so far.
    fn bytes_read(&self) -> u64 {
        0
    }
}
