//! The decoded tiles that queries used last.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, PoisonError};

use lru::LruCache;

use super::TileSource;
use super::tile::Tile;
use crate::Result;
use crate::geom::Address;

const CAPACITY: NonZeroUsize = NonZeroUsize::new(256).unwrap();

/// By address and revision.
pub struct TileCache(Mutex<LruCache<(Address, u64), Arc<Tile>>>);

impl Default for TileCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(CAPACITY)))
    }
}

impl TileCache {
    /// The lock is not held during a read, so a slow one stalls no other thread.
    pub fn get(&self, source: &dyn TileSource, address: Address) -> Result<Arc<Tile>> {
        let tiles = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (address, source.revision_of(address));
        if let Some(tile) = tiles().get(&key) {
            return Ok(Arc::clone(tile));
        }
        let tile = Arc::new(source.tile(address)?);
        tiles().put(key, Arc::clone(&tile));
        Ok(tile)
    }
}
