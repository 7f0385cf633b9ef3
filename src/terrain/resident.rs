//! The part of a terrain that is loaded: a page table, and the node records that it points to.
//! The GPU holds a copy of both, in the same layout.

#[cfg(any(test, fuzzing))]
use super::Terrain;
use super::tile::NodeRecord;
#[cfg(any(test, fuzzing))]
use crate::Result;
use crate::geom::{Address, Layout};

/// A split weight or a fade of 1. Both are integers, so that neighbours agree exactly.
pub const FULL: u32 = 1024;

/// A tile's slot and how far it has faded in. Zero is a tile that is not resident.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Page(pub u32);

impl Page {
    const RESIDENT: u32 = 1 << 15;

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
        self.0 & (Self::RESIDENT - 1)
    }
}

/// Where each tile's entry lies in one table that holds the levels side by side.
#[derive(Clone, Copy)]
pub struct PageGrid {
    /// Twice the columns of level 0, rounded up to a power of two.
    pub span: u32,
    pub size: [u32; 2],
}

impl PageGrid {
    pub fn new(layout: &Layout) -> Self {
        let [columns, rows] = layout.tiles(0);
        let span = 2 * columns.next_power_of_two();
        Self { span, size: [span + layout.root_level + 1, rows] }
    }

    pub fn texel(&self, tile: Address) -> [u32; 2] {
        [self.span - (self.span >> tile.level) + tile.level + tile.x, tile.y]
    }

    pub fn index(&self, tile: Address) -> usize {
        let [x, y] = self.texel(tile);
        (y * self.size[0] + x) as usize
    }

    pub fn entries(&self) -> usize {
        self.size[0] as usize * self.size[1] as usize
    }
}

pub struct Resident {
    pub layout: Layout,
    pub grid: PageGrid,
    pages: Vec<u32>,
    nodes: Vec<NodeRecord>,
}

impl Resident {
    pub fn new(layout: Layout) -> Self {
        let grid = PageGrid::new(&layout);
        Self { layout, grid, pages: vec![0; grid.entries()], nodes: Vec::new() }
    }

    /// Every tile of a terrain, fully faded in, for selecting without a GPU.
    #[cfg(any(test, fuzzing))]
    pub fn whole(terrain: &Terrain) -> Result<Self> {
        let mut resident = Self::new(*terrain.layout());
        for (slot, tile) in (0..).zip(terrain.layout().all_tiles()) {
            resident.set_page(tile, Page::new(slot, FULL));
            resident.set_records(slot, &terrain.source().tile(tile)?.nodes.values);
        }
        Ok(resident)
    }

    #[inline]
    pub fn page(&self, tile: Address) -> Page {
        Page(self.pages[self.grid.index(tile)])
    }

    pub fn set_page(&mut self, tile: Address, page: Page) {
        self.pages[self.grid.index(tile)] = page.0;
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
