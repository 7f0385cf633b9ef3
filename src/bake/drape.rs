//! An image's rows in, the tiles of its pyramid out, holding a strip of each level.

use std::io::{self, Seek, Write};

use rayon::prelude::*;

use crate::Result;
use crate::geom::{Address, Layout};
use crate::store::container::{Chunk, ContainerWriter};
use crate::store::fields::to_bytes;
use crate::terrain::color::Encoding;
use crate::terrain::drape::{DrapeShape, DrapeSource, Pixel};
use crate::terrain::format::drape_codec;

const TILE: usize = DrapeShape::TILE_PX;

/// Writes the drape's shape and tiles, and returns its index. The outer result is that of
/// reading, the inner one that of writing.
pub fn write_drape(
    source: &mut DrapeSource,
    file: &mut ContainerWriter<impl Write + Seek>,
) -> Result<io::Result<Vec<Chunk>>> {
    let layout = source.shape.layout()?;
    let mut levels: Vec<_> = (0..=layout.root_level).map(|l| Level::new(layout, l)).collect();
    let mut index = vec![Chunk::default(); layout.tile_count() as usize];
    let [width, height] = source.shape.size_px.map(|side| side as usize);
    for first_row in (0..height).step_by(TILE) {
        let mut rows = vec![[0; 4]; width * TILE.min(height - first_row)];
        (source.read_rows)(first_row as u32, &mut rows)?;
        for level in &mut levels {
            rows = level.add(&rows);
            for (tile, bytes) in std::iter::from_fn(|| level.next_tiles()).flatten() {
                match file.chunk(&bytes) {
                    Ok(chunk) => index[layout.tile_number(tile) as usize] = chunk,
                    Err(error) => return Ok(Err(error)),
                }
            }
        }
    }
    Ok(file.section(drape_codec::SHAPE, &to_bytes(&source.shape)).map(|()| index))
}

struct Level {
    level: u32,
    size: [usize; 2],
    first_row: usize,
    pixels: Vec<Pixel>,
    next_tile_row: usize,
    next_coarse_row: usize,
}

impl Level {
    fn new(layout: Layout, level: u32) -> Self {
        let size = layout.cells(level).map(|side| side as usize);
        Self { level, size, first_row: 0, pixels: Vec::new(), next_tile_row: 0, next_coarse_row: 0 }
    }

    fn end_row(&self) -> usize {
        self.first_row + self.pixels.len() / self.size[0]
    }

    /// Past the image, its last pixel repeats.
    fn pixel(&self, x: usize, y: usize) -> Pixel {
        let [width, height] = self.size;
        self.pixels[(y.min(height - 1) - self.first_row) * width + x.min(width - 1)]
    }

    /// Takes rows, and returns those of the next level that they complete.
    fn add(&mut self, rows: &[Pixel]) -> Vec<Pixel> {
        self.pixels.extend_from_slice(rows);
        let (arrived, width) = (self.end_row(), self.size[0].div_ceil(2));
        let end = if arrived == self.size[1] { arrived.div_ceil(2) } else { arrived / 2 };
        let start = std::mem::replace(&mut self.next_coarse_row, end);
        let halved = |at: usize| {
            let [x, y] = [at % width * 2, at / width * 2];
            Encoding::PremultipliedSrgb
                .mean([0, 1, 2, 3].map(|corner| self.pixel(x + corner % 2, y + corner / 2)))
        };
        (start * width..end * width).into_par_iter().map(halved).collect()
    }

    /// The next row of tiles, encoded, if its rows have arrived.
    fn next_tiles(&mut self) -> Option<Vec<(Address, Vec<u8>)>> {
        let ([width, height], north) = (self.size, self.next_tile_row * TILE);
        if north >= height || self.end_row() < height.min(north + TILE + 1) {
            return None;
        }
        let encoded = |column: usize| {
            let side = DrapeShape::SLOT_PX;
            let pixel = |at: usize| {
                let [x, y] = [column * TILE + at % side, north + at / side];
                self.pixel(x.saturating_sub(1), y.saturating_sub(1))
            };
            let tile = Address::new(self.level, column as u32, self.next_tile_row as u32);
            (tile, drape_codec::encode(&(0..side * side).map(pixel).collect::<Vec<_>>()))
        };
        let tiles = (0..width.div_ceil(TILE)).into_par_iter().map(encoded).collect();
        let kept_from = (north + TILE - 1).min(height - 1);
        self.pixels.drain(..(kept_from - self.first_row) * width);
        (self.first_row, self.next_tile_row) = (kept_from, self.next_tile_row + 1);
        Some(tiles)
    }
}
