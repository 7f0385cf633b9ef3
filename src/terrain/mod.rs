//! A baked terrain: its description, tiles, file format and queries.

mod bytes;
mod cache;
mod description;
pub mod drape;
pub mod format;
pub mod picture;
mod query;
pub mod resident;
mod rows;
pub mod source;
pub mod tile;

use std::fmt;
use std::sync::Arc;

pub use bytes::ByteSource;
pub use description::Description;
pub use drape::Drape;
pub use rows::TerrainRows;

use crate::geom::{Aabb, Address, Layout};
use crate::{Error, Result};
use cache::TileCache;
use format::Reader;
use tile::Tile;

/// A heightfield, ready to draw and to query. Tiles are read when they are needed, so its size
/// does not matter. Clones are cheap and share everything; any thread may use one.
///
/// ```
/// let ramp = orogen::Terrain::from_heights([2, 2], [10.0, 10.0], vec![0.0, 4.0, 0.0, 4.0])?;
/// assert_eq!(ramp.height_at(5.0, 5.0)?, Some(2.0));
/// assert_eq!(ramp.height_at(-1.0, 5.0)?, None);
/// assert!(ramp.raycast([0.0, 1.0, 5.0], [1.0, 0.0, 0.0])?.is_some());
/// # Ok::<(), orogen::Error>(())
/// ```
#[derive(Clone)]
pub struct Terrain {
    shared: Arc<Shared>,
    exaggeration: f64,
}

struct Shared {
    reader: Reader,
    cache: TileCache,
}

impl Terrain {
    /// Opens the `.orogen` file that `source` holds. Errors call it `name`.
    pub fn from_source(source: impl ByteSource, name: &str) -> Result<Self> {
        let reader = Reader::open(Box::new(source), name)?;
        let shared = Arc::new(Shared { reader, cache: TileCache::default() });
        Ok(Self { shared, exaggeration: 1.0 })
    }

    /// The same terrain with its stored heights multiplied by `factor`.
    pub fn exaggerated(&self, factor: f64) -> Result<Self> {
        if !(1e-6..=1e6).contains(&factor) {
            return Err(Error::setting("the exaggeration must be 1e-6 to 1e6"));
        }
        Ok(Self { shared: Arc::clone(&self.shared), exaggeration: factor })
    }

    /// The factor on the stored heights.
    pub fn exaggeration(&self) -> f64 {
        self.exaggeration
    }

    /// Samples from west to east and from north to south.
    pub fn size(&self) -> [u32; 2] {
        self.layout().last.map(|last| last + 1)
    }

    /// Metres between samples along x and z.
    pub fn spacing_m(&self) -> [f64; 2] {
        self.description().grid.spacing_m
    }

    /// The lowest and highest corner of the box around the terrain, in world space.
    pub fn bounds_m(&self) -> [[f64; 3]; 2] {
        let heights_m = self.description().root.heights_m(self.exaggeration);
        let bounds = Aabb::over([[0; 2], self.layout().last], self.spacing_m(), heights_m);
        [bounds.min.into(), bounds.max.into()]
    }

    #[doc(hidden)]
    pub fn description(&self) -> &Description {
        &self.shared.reader.description
    }

    #[doc(hidden)]
    pub fn layout(&self) -> &Layout {
        &self.description().layout
    }

    /// The colour image that the file holds.
    #[doc(hidden)]
    pub fn drape(&self) -> Option<&Drape> {
        self.shared.reader.drape.as_ref()
    }

    #[doc(hidden)]
    pub fn name(&self) -> &str {
        self.shared.reader.name()
    }

    /// Bytes of tiles read so far, by all users of this terrain.
    #[doc(hidden)]
    pub fn bytes_read(&self) -> u64 {
        self.shared.reader.bytes_read()
    }

    /// Reads, checks and decodes a tile, past the cache.
    #[doc(hidden)]
    pub fn read_tile(&self, address: Address) -> Result<Tile> {
        self.shared.reader.tile(address)
    }

    /// A tile, from the small cache that queries share.
    #[doc(hidden)]
    pub fn tile(&self, address: Address) -> Result<Arc<Tile>> {
        self.shared.cache.get(address, || self.read_tile(address))
    }
}

impl fmt::Debug for Terrain {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Terrain({}, {:?})", self.name(), self.size())
    }
}
