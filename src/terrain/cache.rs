//! The decoded tiles that queries used last.

use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;

use super::TileSource;
use super::tile::Tile;
use crate::Result;
use crate::geom::Address;

const DEFAULT_BYTES: u64 = 32 << 20;
/// A ray needs a tile of each level at once.
const LEAST_TILES: usize = 32;

pub struct TileCache(Mutex<Held>);

struct Held {
    /// By address and revision.
    tiles: LruCache<(Address, u64), Arc<Tile>, FxBuildHasher>,
    bytes: u64,
    most_bytes: u64,
}

impl Default for TileCache {
    fn default() -> Self {
        let tiles = LruCache::unbounded_with_hasher(FxBuildHasher);
        Self(Mutex::new(Held { tiles, bytes: 0, most_bytes: DEFAULT_BYTES }))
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
        let mut held = self.0.lock();
        held.bytes += bytes_of(&tile);
        held.bytes -= held.tiles.put(key, Arc::clone(&tile)).map_or(0, |twin| bytes_of(&twin));
        held.trim();
        Ok(tile)
    }

    pub fn held(&self, key: &(Address, u64)) -> Option<Arc<Tile>> {
        self.0.lock().tiles.get(key).cloned()
    }

    pub fn resize(&self, most_bytes: u64) {
        let mut held = self.0.lock();
        held.most_bytes = most_bytes;
        held.trim();
    }
}

impl Held {
    fn trim(&mut self) {
        while self.bytes > self.most_bytes && self.tiles.len() > LEAST_TILES {
            self.bytes -= self.tiles.pop_lru().map_or(0, |(_, tile)| bytes_of(&tile));
        }
    }
}

fn bytes_of(Tile { samples, nodes, .. }: &Tile) -> u64 {
    let planes = 1 + samples.smooth_m.iter().chain(&samples.mask).count();
    (planes * size_of_val(&samples.heights_m.values[..]) + size_of_val(&nodes.values[..])) as u64
}
