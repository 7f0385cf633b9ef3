//! The part of a terrain that is loaded: a page table, and the node records that it points to.
//! The GPU holds a copy of both, in the same layout.

use super::Terrain;
use super::page_table::{Page, PageTable};
use super::tile::{NodeRecord, Tile};
use super::vertex_bounds::BoundPacking;
use crate::Result;
use crate::geom::{Address, Layout};

/// What the adaptive mesher reads of a tile: its samples, without the rim.
#[derive(Clone, Default)]
pub struct MeshTile {
    pub heights_m: Vec<f32>,
    /// Packed, and empty if the terrain has none.
    pub bounds: Vec<u32>,
}

impl MeshTile {
    pub fn new(terrain: &Terrain, tile: &Tile) -> Result<Self> {
        let mut bounds = Vec::new();
        if terrain.description().has_vertex_bounds {
            let packing = BoundPacking::new(&terrain.description().root);
            bounds.extend(
                terrain.source().vertex_bounds(tile)?.values.iter().map(|it| packing.pack(it)),
            );
        }
        Ok(Self { heights_m: tile.samples.heights_m.without_rim(), bounds })
    }
}

pub struct Resident {
    pub layout: Layout,
    pub table: PageTable,
    nodes: Vec<NodeRecord>,
    /// By slot, and only once the CPU has been asked for an adaptive mesh.
    host_tiles: Vec<MeshTile>,
}

impl Resident {
    pub fn new(layout: Layout, slots: usize) -> Self {
        Self {
            layout,
            table: PageTable::new(&layout, slots),
            nodes: Vec::new(),
            host_tiles: Vec::new(),
        }
    }

    /// Every tile of a terrain, fully faded in, for selecting without a GPU.
    #[cfg(any(test, fuzzing))]
    pub fn whole(terrain: &Terrain) -> Result<Self> {
        let mut resident = Self::new(*terrain.layout(), terrain.layout().tile_count() as usize);
        for (slot, tile) in (0..).zip(terrain.layout().all_tiles()) {
            resident.table.set(tile, Page::new(slot, super::page_table::FULL));
            let tile = terrain.source().tile(tile)?;
            resident.set_records(slot, &tile.nodes.values);
            resident.set_host_tile(slot, MeshTile::new(terrain, &tile)?);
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

    pub fn has_host_tiles(&self) -> bool {
        !self.host_tiles.is_empty()
    }

    #[inline]
    pub fn host_tile(&self, slot: u16) -> &MeshTile {
        &self.host_tiles[usize::from(slot)]
    }

    pub fn set_host_tile(&mut self, slot: u32, tile: MeshTile) {
        self.host_tiles.resize(self.host_tiles.len().max(slot as usize + 1), MeshTile::default());
        self.host_tiles[slot as usize] = tile;
    }

    pub fn set_records(&mut self, slot: u32, records: &[NodeRecord]) {
        let start = slot as usize * records.len();
        self.nodes.resize(self.nodes.len().max(start + records.len()), NodeRecord::EMPTY);
        self.nodes[start..][..records.len()].copy_from_slice(records);
    }
}
