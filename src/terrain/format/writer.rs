//! Writes an `.orogen` file, tile by tile, in any order.

use std::io::{self, Seek, Write};

use super::{TERRAIN_FILE, drape_codec, sections};
use crate::geom::{Address, Layout};
use crate::store::container::{Chunk, ContainerWriter};
use crate::store::fields::Field;
use crate::terrain::Description;
use crate::terrain::tile::NodeRecord;

pub struct Writer<W> {
    pub file: ContainerWriter<W>,
    layout: Layout,
    samples: Vec<Chunk>,
    /// From level 1 up.
    bounds: Vec<Chunk>,
}

impl<W: Write + Seek> Writer<W> {
    pub fn new(out: W, layout: Layout) -> io::Result<Self> {
        let samples = vec![Chunk::default(); layout.tile_count() as usize];
        let bounds = samples[layout.leaf_tile_count() as usize..].to_vec();
        Ok(Self { file: ContainerWriter::new(out)?, layout, samples, bounds })
    }

    /// Stores what [`super::tile_codec::encode_samples`] made of a tile.
    pub fn samples(&mut self, tile: Address, bytes: &[u8]) -> io::Result<()> {
        self.samples[self.layout.tile_number(tile) as usize] = self.file.chunk(bytes)?;
        Ok(())
    }

    /// Stores what [`super::bounds_codec::encode`] made of a tile above level 0.
    pub fn vertex_bounds(&mut self, tile: Address, bytes: &[u8]) -> io::Result<()> {
        let number = self.layout.tile_number(tile) - self.layout.leaf_tile_count();
        self.bounds[number as usize] = self.file.chunk(bytes)?;
        Ok(())
    }

    /// Adds the records of all nodes above level 0, and the description. Returns the file's length.
    pub fn finish(
        mut self,
        description: &Description,
        drape_index: Option<&[Chunk]>,
        mut record: impl FnMut(Address) -> io::Result<NodeRecord>,
    ) -> io::Result<u64> {
        let (layout, mut nodes, mut bytes) = (self.layout, Vec::new(), Vec::new());
        let side = 1 << layout.tile_nodes_log2();
        for tile in layout.all_tiles().filter(|tile| tile.level > 0) {
            bytes.clear();
            for place in 0..side * side {
                let [x, y] = [tile.x * side + place % side, tile.y * side + place / side];
                let node = Address::new(tile.level, x, y);
                let exists = layout.has_node(node);
                (if exists { record(node)? } else { NodeRecord::EMPTY }).put(&mut bytes);
            }
            nodes.push(self.file.chunk(&bytes)?);
        }
        let mut tables = vec![
            (sections::SAMPLE_INDEX, &self.samples[..]),
            (sections::NODE_INDEX, &nodes),
            (sections::BOUNDS_INDEX, &self.bounds),
        ];
        tables.extend(drape_index.map(|index| (drape_codec::INDEX, index)));
        self.file.indexes(&tables)?;
        sections::write(&mut self.file, description)?;
        self.file.finish(&TERRAIN_FILE)
    }
}
