//! Reads an `.orogen` file. Opening touches no tile and no index, so its cost is fixed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Result;
use crate::geom::{Address, Array2, Rect};
use crate::store::container::{Container, Entry};
use crate::terrain::format::bounds_codec::{self, TopSteps};
use crate::terrain::format::{sections, tile_codec};
use crate::terrain::tile::Tile;
use crate::terrain::vertex_bounds::{VertexBound, leaf_bounds};
use crate::terrain::{Description, Drape, Part, TileSource};

/// Levels of at most this many tiles a side are wanted whole by any view, and come together.
const TOP_TILES: u32 = 2;
/// In levels of at most this many, a tile brings those around it, if the level is a small part of the file.
const COARSE_TILES: u32 = 8;
const COARSE_LEVEL: u32 = 3;

pub struct FileSource {
    file: Arc<Container>,
    drape: Option<Drape>,
    description: Description,
    bytes_read: AtomicU64,
}

impl FileSource {
    pub fn open(file: Container) -> Result<Self> {
        let file = Arc::new(file);
        let (description, drape) = (sections::read(&file)?, Drape::of(&file)?);
        Ok(Self { description, drape, file, bytes_read: AtomicU64::new(0) })
    }

    /// The chunks that hold a tile.
    fn entries(&self, tile: Address) -> impl Iterator<Item = Entry> {
        let Description { layout, has_vertex_bounds, .. } = &self.description;
        let number = layout.tile_number(tile);
        let above_leaves = number.checked_sub(layout.leaf_tile_count());
        let nodes = above_leaves.map(|number| (sections::NODE_INDEX, number));
        let bounds =
            above_leaves.filter(|_| *has_vertex_bounds).map(|it| (sections::BOUNDS_INDEX, it));
        [(sections::SAMPLE_INDEX, number)].into_iter().chain(nodes).chain(bounds)
    }

    /// Makes a distant tile one round trip, and none for the coarse tiles that are asked for next.
    fn read_ahead(&self, tile: Address) -> Result<(), String> {
        let layout = &self.description.layout;
        let side = |level: u32| layout.tiles(level).into_iter().max().unwrap_or(1);
        let within = |level: u32, rect: Rect| {
            rect.within(Rect::of_size(layout.tiles(level)))
                .points()
                .map(move |at| Address::at(level, at))
        };
        let mut likely = Vec::new();
        if side(tile.level) <= TOP_TILES {
            let top = (0..=layout.root_level).filter(|&level| side(level) <= TOP_TILES);
            likely.extend(top.flat_map(|level| within(level, Rect::of_size([TOP_TILES; 2]))));
        } else if side(tile.level) <= COARSE_TILES && tile.level >= COARSE_LEVEL {
            likely.extend(within(tile.level, Rect::point(tile.point()).grown(2)));
        }
        let likely: Vec<_> = likely.into_iter().flat_map(|tile| self.entries(tile)).collect();
        self.file.read_ahead(&self.entries(tile).collect::<Vec<_>>(), &likely)
    }

    fn decode(&self, address: Address) -> Result<Tile, String> {
        if self.file.is_remote() {
            self.read_ahead(address)?;
        }
        let Description { layout, grid, .. } = &self.description;
        let number = layout.tile_number(address);
        let bytes =
            self.read(sections::SAMPLE_INDEX, number, tile_codec::max_sample_bytes(layout))?;
        let samples = tile_codec::decode_samples(&bytes, layout, grid.quantisation)?;
        if address.level == 0 {
            return Ok(Tile::leaf(layout, address, samples));
        }
        let number = number - layout.leaf_tile_count();
        let bytes = self.read(sections::NODE_INDEX, number, tile_codec::node_bytes(layout))?;
        Ok(Tile { address, samples, nodes: tile_codec::decode_nodes(&bytes, layout)? })
    }

    fn decode_bounds(&self, tile: Address) -> Result<Array2<VertexBound>, String> {
        let Description { layout, grid, .. } = &self.description;
        let number = layout.tile_number(tile) - layout.leaf_tile_count();
        let bytes = self.read(sections::BOUNDS_INDEX, number, bounds_codec::max_bytes(layout))?;
        Ok(bounds_codec::decode(&bytes, layout, TopSteps::new(grid.spacing_m, tile.level))?)
    }

    fn read(&self, index: [u8; 4], number: u64, max_bytes: usize) -> Result<Vec<u8>, String> {
        let bytes = self.file.indexed(index, number, max_bytes)?;
        self.bytes_read.fetch_add(bytes.len() as u64, Ordering::Relaxed);
        Ok(bytes)
    }
}

impl TileSource for FileSource {
    fn name(&self) -> &str {
        self.file.name()
    }

    fn description(&self) -> &Description {
        &self.description
    }

    fn tile(&self, address: Address) -> Result<Tile> {
        self.decode(address)
            .map_err(|cause| self.file.damaged(format_args!("tile {address}"), cause))
    }

    fn whole(&self, address: Address) -> Result<Part> {
        let tile = self.tile(address)?;
        let bounds = self.description.has_vertex_bounds.then(|| match address.level {
            0 => Ok(leaf_bounds(&tile.samples)),
            _ => self.decode_bounds(address),
        });
        let damaged = |cause| self.file.damaged(format_args!("tile {address}"), cause);
        Ok(Part::of(tile, bounds.transpose().map_err(damaged)?))
    }

    fn is_remote(&self) -> bool {
        self.file.is_remote()
    }

    fn expect(&self, tiles: &[Address]) -> Result<()> {
        let entries: Vec<_> = tiles.iter().flat_map(|&tile| self.entries(tile)).collect();
        self.file.read_ahead(&entries, &[]).map_err(|cause| self.file.damaged("its tiles", cause))
    }

    fn drape(&self) -> Option<&Drape> {
        self.drape.as_ref()
    }

    fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }
}
