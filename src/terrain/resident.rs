//! The part of a terrain that is loaded: a page table, and the node records that it points to.
//! The GPU holds a copy of both, in the same layout.

use super::page_table::{Page, PageTable};
use super::tile::NodeRecord;
use crate::geom::{Address, Layout};

pub struct Resident {
    pub layout: Layout,
    pub table: PageTable,
    nodes: Vec<NodeRecord>,
}

impl Resident {
    pub fn new(layout: Layout, slots: usize) -> Self {
        Self { layout, table: PageTable::new(&layout, slots), nodes: Vec::new() }
    }

    /// Every tile of a terrain, fully faded in, for selecting without a GPU.
    #[cfg(any(test, fuzzing))]
    pub fn whole(terrain: &super::Terrain) -> crate::Result<Self> {
        let mut resident = Self::new(*terrain.layout(), terrain.layout().tile_count() as usize);
        for (slot, tile) in (0..).zip(terrain.layout().all_tiles()) {
            resident.table.set(tile, Page::new(slot, super::page_table::FULL));
            resident.set_records(slot, &terrain.source().tile(tile)?.nodes.values);
        }
        Ok(resident)
    }

    #[inline]
    pub fn page(&self, tile: Address) -> Page {
        self.table.get(tile)
    }

    /// The record of a node, given the slot of its tile.
    #[inline]
    pub fn record(&self, slot: u32, node: Address) -> &NodeRecord {
        &self.nodes[slot as usize * self.layout.nodes_per_tile() + self.layout.tile_of(node).1]
    }

    pub fn set_records(&mut self, slot: u32, records: &[NodeRecord]) {
        let start = slot as usize * records.len();
        self.nodes.resize(self.nodes.len().max(start + records.len()), NodeRecord::EMPTY);
        self.nodes[start..][..records.len()].copy_from_slice(records);
    }
}
