//! The decoded tiles that queries used last.

use std::num::NonZeroUsize;
use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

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
        let key = (address, source.revision_of(address));
        if let Some(tile) = self.held(&key) {
            return Ok(tile);
        }
        let tile = Arc::new(source.tile(address)?);
        self.0.lock().put(key, Arc::clone(&tile));
        Ok(tile)
    }

    pub fn held(&self, key: &(Address, u64)) -> Option<Arc<Tile>> {
        self.0.lock().get(key).cloned()
    }
}
