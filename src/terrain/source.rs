//! Where a terrain's tiles come from. Streaming, queries and saving know only this trait.

use std::any::Any;

use super::tile::{NodeRecord, Samples, Tile};
use super::vertex_bounds::VertexBound;
use super::{Description, Drape};
use crate::Result;
use crate::geom::{Address, Array2, Rect};

/// What edits can change of a [`Description`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outline {
    /// The root's record, which bounds the whole surface.
    pub root: NodeRecord,
    pub has_holes: bool,
}

/// A rectangle of a tile.
pub struct Part {
    /// Its samples among the tile's. It starts and ends on multiples of four.
    pub lines: Rect,
    /// Those samples with their rim, and all of the tile's nodes.
    pub tile: Tile,
    /// Of those samples, if the terrain has them.
    pub bounds: Option<Array2<VertexBound>>,
}

impl Part {
    pub const STEP_LOG2: u32 = 2;

    /// All of a tile.
    pub fn of(tile: Tile, bounds: Option<Array2<VertexBound>>) -> Self {
        Self { lines: tile.samples.heights_m.rect().grown(-1).from([1; 2]), tile, bounds }
    }
}

pub trait TileSource: Any + Send + Sync {
    /// What errors call it.
    fn name(&self) -> &str;

    /// As it was opened.
    fn description(&self) -> &Description;

    /// As it is now.
    fn outline(&self) -> Outline {
        let Description { root, hole_count, .. } = *self.description();
        Outline { root, has_holes: hole_count > 0 }
    }

    /// It may block, and is called from several threads at once.
    fn tile(&self, address: Address) -> Result<Tile>;

    /// The same, with its bounds if the description says that it has them.
    fn whole(&self, address: Address) -> Result<Part>;

    /// Rises whenever any tile changes, once all tiles of that change can be read.
    fn revision(&self) -> u64 {
        0
    }

    /// The [`Self::revision`] at which a tile last changed. A tile that has changed is read again
    /// within a frame, so it should be at hand.
    fn revision_of(&self, _tile: Address) -> u64 {
        0
    }

    /// The revision at which any of some samples of level 0, or their bounds, last changed.
    fn revision_in(&self, _lines: Rect) -> u64 {
        0
    }

    /// At least what has changed of a tile since a revision.
    fn changed_part(&self, tile: Address, _since: u64) -> Result<Part> {
        self.whole(tile)
    }

    /// Rectangles of level 0 that hold every sample that has changed since a revision.
    fn changes_since(&self, _revision: u64) -> Vec<Rect> {
        Vec::new()
    }

    /// The same without any edit, now or later, if it can have some.
    fn unedited(&self) -> Option<Box<dyn TileSource>> {
        None
    }

    /// Runs `work` while no tile can change.
    fn while_still(&self, work: &mut dyn FnMut()) {
        work();
    }

    /// Some heights and their mask, if they are cheaper to make than their tile of level 0 is.
    fn few_samples(&self, _lines: Rect) -> Option<Result<Samples>> {
        None
    }

    /// Whether a read waits for a network.
    fn is_remote(&self) -> bool {
        false
    }

    /// Says that these tiles are about to be read, so that distant ones can come together.
    fn expect(&self, _tiles: &[Address]) -> Result<()> {
        Ok(())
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
