//! The part of a terrain that is loaded: a page table, and the node records that it points to.
//! The GPU holds a copy of both, in the same layout.

use super::Part;
use super::page_table::{Page, PageTable};
use super::tile::NodeRecord;
use super::vertex_bounds::BoundPacking;
use crate::geom::{Address, Layout, Rect};

/// What the adaptive mesher reads of a tile: its samples, without the rim.
#[derive(Clone, Default)]
pub struct MeshTile {
    pub heights_m: Vec<f32>,
    /// Packed, and empty if the terrain has none.
    pub bounds: Vec<u32>,
}

impl MeshTile {
    pub fn new(part: &Part, packing: BoundPacking) -> Self {
        let bounds = part.bounds.as_ref().map_or(&[][..], |bounds| &bounds.values);
        let bounds = bounds.iter().map(|bound| packing.pack(bound)).collect();
        Self { heights_m: part.tile.samples.heights_m.without_rim(), bounds }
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
    pub fn whole(terrain: &super::Terrain) -> crate::Result<Self> {
        let mut resident = Self::new(*terrain.layout(), terrain.layout().tile_count() as usize);
        for (slot, tile) in (0..).zip(terrain.layout().all_tiles()) {
            resident.table.set(tile, Page::new(slot, super::page_table::FULL));
            let part = terrain.source().whole(tile)?;
            resident.set_records(slot, &part.tile.nodes.values);
            resident.set_host_tile(slot, part.lines, MeshTile::new(&part, terrain.packing()));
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

    /// `lines` are the samples that `part` holds.
    pub fn set_host_tile(&mut self, slot: u32, lines: Rect, part: MeshTile) {
        self.host_tiles.resize(self.host_tiles.len().max(slot as usize + 1), MeshTile::default());
        let (tile, side) =
            (&mut self.host_tiles[slot as usize], self.layout.tile_cells() as usize + 1);
        if lines.size() == [side; 2] {
            *tile = part;
            return;
        }
        let ([width, _], [west, north]) = (lines.size(), lines.first.map(|line| line as usize));
        for (y, row) in (north..).zip(part.heights_m.chunks(width)) {
            tile.heights_m[y * side + west..][..width].copy_from_slice(row);
        }
        for (y, row) in (north..).zip(part.bounds.chunks(width)) {
            tile.bounds[y * side + west..][..width].copy_from_slice(row);
        }
    }

    pub fn set_records(&mut self, slot: u32, records: &[NodeRecord]) {
        let start = slot as usize * records.len();
        self.nodes.resize(self.nodes.len().max(start + records.len()), NodeRecord::EMPTY);
        self.nodes[start..][..records.len()].copy_from_slice(records);
    }
}
