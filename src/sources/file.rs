//! Reads an `.orogen` file. Opening touches no tile and no index, so its cost is fixed.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::Result;
use crate::geom::{Address, Array2};
use crate::store::ByteSource;
use crate::store::container::Container;
use crate::terrain::format::bounds_codec::{self, TopSteps};
use crate::terrain::format::{TERRAIN_FILE, sections, tile_codec};
use crate::terrain::tile::Tile;
use crate::terrain::vertex_bounds::{VertexBound, leaf_bounds};
use crate::terrain::{Description, Drape, Part, TileSource};

pub struct FileSource {
    file: Arc<Container>,
    drape: Option<Drape>,
    description: Description,
    bytes_read: AtomicU64,
}

impl FileSource {
    pub fn open(source: Box<dyn ByteSource>, name: &str) -> Result<Self> {
        let file = Arc::new(Container::open(source, name, &TERRAIN_FILE)?);
        let (description, drape) = (sections::read(&file)?, Drape::of(&file)?);
        Ok(Self { description, drape, file, bytes_read: AtomicU64::new(0) })
    }

    fn decode(&self, address: Address) -> Result<Tile, String> {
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

    fn drape(&self) -> Option<&Drape> {
        self.drape.as_ref()
    }

    fn bytes_read(&self) -> u64 {
        self.bytes_read.load(Ordering::Relaxed)
    }
}
