//! The part of a reader that knows its format.

use std::io::{Read, Seek};
use std::ops::Range;

use super::fault::Decoded;
use super::pixels::Pixels;

/// The most bytes that one indivisible piece of a file may expand to.
pub const MAX_BLOCK_BYTES: u64 = 1 << 30;

pub trait Seekable: Read + Seek + Send {}

impl<T: Read + Seek + Send> Seekable for T {}

pub trait Decoder: Send {
    /// Rows that can only be decoded together.
    fn block_rows(&self) -> u32 {
        1
    }

    /// Decodes whole blocks, in stored order. The image's last block may be short.
    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()>;

    /// Says that only these columns matter from now on.
    fn restrict(&mut self, _columns: &[Range<u32>]) {}

    /// Frees files and buffers until the next `decode`, since a mosaic may have thousands.
    fn rest(&mut self) {}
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
