//! The decoded tiles that queries used last.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::tile::Tile;
use crate::Result;
use crate::geom::Address;

const CAPACITY: usize = 256;

#[derive(Default)]
pub struct TileCache(Mutex<Entries>);

#[derive(Default)]
struct Entries {
    tiles: HashMap<Address, (Arc<Tile>, u64)>,
    clock: u64,
}

impl TileCache {
    /// The lock is not held while `read` runs, so a slow read stalls no other thread.
    pub fn get(&self, address: Address, read: impl FnOnce() -> Result<Tile>) -> Result<Arc<Tile>> {
        let mut entries = self.lock();
        entries.clock += 1;
        let now = entries.clock;
        if let Some((tile, last_use)) = entries.tiles.get_mut(&address) {
            *last_use = now;
            return Ok(Arc::clone(tile));
        }
        drop(entries);
        let tile = Arc::new(read()?);
        let tiles = &mut self.lock().tiles;
        if tiles.len() >= CAPACITY
            && let Some((&oldest, _)) = tiles.iter().min_by_key(|(_, (_, last_use))| *last_use)
        {
            tiles.remove(&oldest);
        }
        tiles.insert(address, (Arc::clone(&tile), now));
        Ok(tile)
    }

    fn lock(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
