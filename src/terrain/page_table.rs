//! Which slot each resident tile has. The GPU holds a copy; see `page_in` in shaders/include/atlas.glsl.
//!
//! A small terrain's table has an entry for every tile, with the levels side by side, and takes one
//! read. A large one's is a hash table with linear probing, whose size follows the slots alone.

use bytemuck::{Pod, Zeroable};

use crate::geom::{Address, Layout};

/// A split weight or a fade of 1. Both are integers, so that neighbours agree exactly.
pub const FULL: u32 = 1024;
const MAX_DENSE_ENTRIES: u64 = 1 << 18;
const SPARSE_WIDTH: u32 = 256;

/// A tile's slot and how far it has faded in. Zero is a tile that is not resident.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(transparent)]
pub struct Page(u32);

impl Page {
    pub const ABSENT: Self = Self(0);
    const RESIDENT: u32 = 1 << 15;
    const UNLIT: u32 = 1 << 14;

    pub fn new(slot: u32, fade: u32) -> Self {
        Self(slot << 16 | Self::RESIDENT | fade)
    }

    pub fn is_resident(self) -> bool {
        self.0 != 0
    }

    pub fn slot(self) -> u32 {
        self.0 >> 16
    }

    pub fn fade(self) -> u32 {
        self.0 & (Self::UNLIT - 1)
    }

    /// Shading passes over a tile that shows, but waits for its light.
    pub fn unlit(self, is_unlit: bool) -> Self {
        Self(self.0 & !Self::UNLIT | if is_unlit { Self::UNLIT } else { 0 })
    }
}

pub struct PageTable {
    /// Twice the columns of level 0, rounded up to a power of two; 0 if the table is sparse.
    pub span: u32,
    pub size: [u32; 2],
    pages: Vec<Page>,
    /// Empty unless the table is sparse.
    keys: Vec<Address>,
    /// The entries that the GPU's copy has yet to get.
    changed: Vec<usize>,
}

impl PageTable {
    pub fn new(layout: &Layout, slots: usize) -> Self {
        let [columns, rows] = layout.tiles(0);
        let mut span = 2 * columns.next_power_of_two();
        let mut size = [span + layout.root_level + 1, rows];
        // Every device has images of 4,096 texels a side.
        if u64::from(size[0]) * u64::from(rows) > MAX_DENSE_ENTRIES || size[0].max(rows) > 4096 {
            span = 0;
            size = [SPARSE_WIDTH, (4 * slots as u32).div_ceil(SPARSE_WIDTH).next_power_of_two()];
        }
        let count = (size[0] * size[1]) as usize;
        let keys = vec![Address::default(); if span == 0 { count } else { 0 }];
        Self { span, size, pages: vec![Page::default(); count], keys, changed: Vec::new() }
    }

    /// The tile must be one of the terrain's.
    #[inline]
    pub fn get(&self, tile: Address) -> Page {
        self.pages[self.index(tile)]
    }

    pub fn set(&mut self, tile: Address, page: Page) {
        let index = self.index(tile);
        self.put(index, tile, page);
        if self.span == 0 && !page.is_resident() {
            // The entries that probed past this one find their places again.
            let mut next = self.after(index);
            while self.pages[next].is_resident() {
                let moved = std::mem::take(&mut self.pages[next]);
                self.changed.push(next);
                self.put(self.index(self.keys[next]), self.keys[next], moved);
                next = self.after(next);
            }
        }
    }

    /// Each texel that has changed since the last call, and its words: the page, then any key.
    pub fn take_changes(&mut self) -> impl Iterator<Item = ([u32; 2], [u32; 4])> {
        self.changed.sort_unstable();
        self.changed.dedup();
        self.changed.drain(..).map(|index| {
            let Address { level, x, y } = self.keys.get(index).copied().unwrap_or_default();
            (
                [index as u32 % self.size[0], index as u32 / self.size[0]],
                [self.pages[index].0, x, y, level],
            )
        })
    }

    fn put(&mut self, index: usize, tile: Address, page: Page) {
        self.pages[index] = page;
        self.keys.get_mut(index).into_iter().for_each(|key| *key = tile);
        self.changed.push(index);
    }

    fn after(&self, index: usize) -> usize {
        (index + 1) & (self.pages.len() - 1)
    }

    /// Where the tile's entry is, or would go.
    #[inline]
    fn index(&self, tile @ Address { level, x, y }: Address) -> usize {
        if self.span > 0 {
            return (y * self.size[0] + self.span - (self.span >> level) + level + x) as usize;
        }
        let mixed = (x.wrapping_mul(0x9e37_79b1).wrapping_add(y.wrapping_mul(0x85eb_ca6b)))
            .wrapping_add(level.wrapping_mul(0xc2b2_ae35));
        let mut index = (mixed >> 12) as usize & (self.pages.len() - 1);
        while self.pages[index].is_resident() && self.keys[index] != tile {
            index = self.after(index);
        }
        index
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn a_sparse_table_and_its_copy_hold_what_a_map_does() {
        let mut table = PageTable::new(&Layout::new([Layout::MAX_SIDE; 2], 8).unwrap(), 64);
        let mut copy = vec![[0; 4]; 256];
        let mut truth = BTreeMap::new();
        let mut random = fastrand::Rng::with_seed(1);
        let tiles: Vec<_> = (0..200)
            .map(|_| Address::new(random.u32(..3), random.u32(..1 << 20), random.u32(..9)))
            .collect();
        for step in 0..5000 {
            let tile = tiles[random.usize(..tiles.len())];
            let page = if random.bool() { Page::new(step, 1) } else { Page::default() };
            table.set(tile, page);
            truth.insert(tile, page);
            table.take_changes().for_each(|([x, _], words)| copy[x as usize] = words);
            for (&tile, &page) in &truth {
                assert_eq!([table.get(tile).0, copy[table.index(tile)][0]], [page.0; 2]);
            }
        }
    }
}
