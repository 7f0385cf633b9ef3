//! One file's grid of stored values, whatever its format.

use std::io::{Read, Seek};
use std::ops::{ControlFlow, Range};
use std::path::{Path, PathBuf};

use super::fault::{Decoded, Fault};
use super::geo::Placement;
use super::pixels::Pixels;
use crate::Result;
use crate::terrain::grid::{MAX_SIDE, Quantisation};

/// The most bytes that one indivisible piece of a file may expand to.
pub const MAX_BLOCK_BYTES: u64 = 1 << 30;

pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

/// The part of a reader that knows the format.
pub trait Decoder: Send {
    /// Rows that can only be decoded together.
    fn block_rows(&self) -> u32 {
        1
    }

    /// Decodes whole blocks, in stored order. The image's last block may be short.
    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()>;

    /// Frees files and buffers until the next `decode`, since a mosaic may have thousands.
    fn rest(&mut self) {}
}

/// What the stored values say about heights.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// Shares of full scale, as in a game's heightmap.
    Relative,
    /// Lengths, or, if they are floats that all lie within 0 to 1, shares.
    Plain,
    /// This map gives lengths.
    Scaled(Quantisation),
    /// Red, green and blue, which may be grey or packed heights.
    Colour,
}

pub struct Raster {
    pub path: PathBuf,
    pub size: [u32; 2],
    pub pixels: Pixels,
    pub meaning: Meaning,
    pub holds_integers: bool,
    /// Metres in the unit of the heights, if the file states it.
    pub z_unit_m: Option<f64>,
    pub placement: Option<Placement>,
    /// The first stored row is the southern one.
    pub south_first: bool,
    pub notes: Vec<String>,
    decoder: Box<dyn Decoder>,
    /// The last block that was wanted only in part.
    block: Vec<f32>,
    block_rows: Range<u32>,
}

/// The size as the rest of the program needs it, or the reason why it will not do.
pub fn checked_size(width: u64, height: u64) -> Decoded<[u32; 2]> {
    if [width, height].iter().all(|side| (2..=u64::from(MAX_SIDE)).contains(side)) {
        return Ok([width as u32, height as u32]);
    }
    Err(Fault::new(format!(
        "claims {width} × {height} samples, and each side must be 2 to {MAX_SIDE}; \
         if the header is right, crop or resample the file"
    ))
    .with_limit(MAX_SIDE))
}

impl Raster {
    pub fn new(
        path: &Path,
        size: [u32; 2],
        pixels: Pixels,
        decoder: impl Decoder + 'static,
    ) -> Self {
        Self {
            path: path.to_owned(),
            size,
            pixels,
            meaning: Meaning::Plain,
            holds_integers: !pixels.sample.is_float(),
            z_unit_m: None,
            placement: None,
            south_first: false,
            notes: Vec::new(),
            decoder: Box::new(decoder),
            block: Vec::new(),
            block_rows: 0..0,
        }
    }

    /// Reads whole rows of values, counted from the north.
    pub fn read_rows(&mut self, first_row: u32, values: &mut [f32]) -> Result<()> {
        if !self.south_first {
            return self.read_stored(first_row, values);
        }
        let width = self.size[0] as usize;
        self.read_stored(self.size[1] - first_row - (values.len() / width) as u32, values)?;
        values.reverse();
        values.chunks_mut(width).for_each(<[f32]>::reverse);
        Ok(())
    }

    /// Shows `visit` the values in stored order until it has seen enough.
    pub fn scan(
        &mut self,
        mut visit: impl FnMut(&[f32]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let [width, height] = self.size;
        let strip_rows = ((1 << 19) / width).clamp(1, 64);
        let mut strip = Vec::new();
        let mut flow = ControlFlow::Continue(());
        for first_row in (0..height).step_by(strip_rows as usize) {
            strip.resize(strip_rows.min(height - first_row) as usize * width as usize, 0.0);
            self.read_stored(first_row, &mut strip)?;
            flow = visit(&strip);
            if flow.is_break() {
                break;
            }
        }
        self.rest();
        Ok(flow)
    }

    pub fn rest(&mut self) {
        self.decoder.rest();
        (self.block, self.block_rows) = (Vec::new(), 0..0);
    }

    fn read_stored(&mut self, mut row: u32, mut values: &mut [f32]) -> Result<()> {
        let (width, height) = (self.size[0] as usize, self.size[1]);
        let block_rows = self.decoder.block_rows();
        // Bounds what a decoder holds besides the caller's own buffer.
        let most_rows = ((1 << 23) / self.size[0]).max(block_rows);
        while !values.is_empty() {
            let wanted = ((values.len() / width) as u32).min(most_rows);
            let rows;
            if self.block_rows.contains(&row) {
                rows = wanted.min(self.block_rows.end - row);
                let held = &self.block[(row - self.block_rows.start) as usize * width..];
                values[..rows as usize * width].copy_from_slice(&held[..rows as usize * width]);
            } else if row.is_multiple_of(block_rows) && wanted >= block_rows {
                rows = wanted - wanted % block_rows;
                let decoded =
                    self.decoder.decode(row, &self.pixels, &mut values[..rows as usize * width]);
                decoded.map_err(|fault| fault.in_file(&self.path))?;
            } else {
                let start = row - row % block_rows;
                self.load_block(start..height.min(start + block_rows))?;
                continue;
            }
            row += rows;
            values = &mut values[rows as usize * width..];
        }
        Ok(())
    }

    fn load_block(&mut self, rows: Range<u32>) -> Result<()> {
        let length = rows.len() * self.size[0] as usize;
        if self.block.len() != length {
            // Fresh zeroed pages cost nothing until a decoder really has data for them.
            self.block = vec![0.0; length];
        }
        self.block_rows = 0..0;
        let decoded = self.decoder.decode(rows.start, &self.pixels, &mut self.block);
        decoded.map_err(|fault| fault.in_file(&self.path))?;
        self.block_rows = rows;
        Ok(())
    }
}

/// Splits rows of `width` values into rectangles of at most `piece` columns and rows, in reading
/// order, so that each can go to another thread.
pub fn split_into_pieces(
    values: &mut [f32],
    width: usize,
    piece: [usize; 2],
) -> Vec<Vec<&mut [f32]>> {
    let across = width.div_ceil(piece[0]);
    let mut pieces = Vec::new();
    pieces.resize_with(across * (values.len() / width).div_ceil(piece[1]), Vec::new);
    for (row, values) in values.chunks_mut(width).enumerate() {
        let pieces = pieces[row / piece[1] * across..].iter_mut();
        pieces.zip(values.chunks_mut(piece[0])).for_each(|(piece, row)| piece.push(row));
    }
    pieces
}
