//! Decodes a TIFF's strips or tiles, several at a time.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tiff::decoder::ChunkType;
use tiff::tags::Tag;

use super::codec::{Compression, Predictor};
use super::{CONVERT, Tiff, short, unsupported};
use crate::formats::fault::{Decoded, Fault};
use crate::formats::pixels::Pixels;
use crate::formats::raster::{Decoder, MAX_BLOCK_BYTES, split_into_pieces};

pub struct Chunks {
    path: PathBuf,
    width: usize,
    /// Columns and rows of a chunk.
    shape: [usize; 2],
    offsets: Vec<u64>,
    lengths: Vec<u64>,
    compression: Compression,
    predictor: Predictor,
}

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
struct Worker {
    file: Option<File>,
    packed: Vec<u8>,
    bytes: Vec<u8>,
    scratch: Vec<u8>,
}

impl Chunks {
    pub fn new(path: &Path, tiff: &mut Tiff, size: [u32; 2], pixels: &Pixels) -> Decoded<Self> {
        let compression = Compression::from_code(short(tiff, Tag::Compression, 1)?)?;
        let predictor = match short(tiff, Tag::Predictor, 1)? {
            // These methods ignore the tag.
            _ if matches!(compression, Compression::None | Compression::PackBits) => {
                Predictor::None
            }
            1 => Predictor::None,
            2 => Predictor::Horizontal,
            3 if pixels.sample.is_float() => Predictor::FloatingPoint,
            other => return Err(unsupported(format_args!("predictor {other} on these samples"))),
        };
        let (offsets, lengths) = match tiff.get_chunk_type() {
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        };
        let (columns, rows) = tiff.chunk_dimensions();
        let chunks = Self {
            path: path.to_owned(),
            width: size[0] as usize,
            shape: [columns as usize, rows.min(size[1]) as usize],
            offsets: tiff.get_tag_u64_vec(offsets)?,
            lengths: tiff.get_tag_u64_vec(lengths)?,
            compression,
            predictor,
        };
        chunks.check(size[1] as usize, pixels)?;
        Ok(chunks)
    }

    /// Holds the header's claims against the file's length, before anything is allocated for them.
    fn check(&self, height: usize, pixels: &Pixels) -> Decoded<()> {
        let file_bytes = self.path.metadata()?.len();
        let [columns, rows] = self.shape;
        let across = self.width.div_ceil(columns);
        let row_bytes = columns as u64 * pixels.bytes() as u64;
        let first_band =
            self.offsets.iter().zip(&self.lengths).take(across * height.div_ceil(rows));
        for (index, (&offset, &length)) in
            first_band.enumerate().filter(|(_, (_, length))| **length > 0)
        {
            let end = offset.saturating_add(length);
            if end > file_bytes {
                return Err(Fault::truncated(format_args!(
                    "its data runs to byte {end}, but it has {file_bytes}"
                )));
            }
            let chunk_bytes =
                row_bytes.saturating_mul(rows.min(height - index / across * rows) as u64);
            if chunk_bytes > length.saturating_mul(self.compression.largest_ratio()) {
                return Err(Fault::damaged(
                    "its header claims more samples than its data can hold",
                ));
            }
        }
        if self.lengths.iter().all(|&length| length == 0) {
            return Err(Fault::new(
                "every sample is no-data, as all its tiles are empty; check the export",
            ));
        }
        let block_row_bytes = row_bytes.max(4 * self.width as u64);
        if block_row_bytes.saturating_mul(self.block_rows().into()) > MAX_BLOCK_BYTES {
            return Err(Fault::new(format!(
                "has strips or rows of tiles that expand past 1 GiB; {CONVERT}"
            )));
        }
        Ok(())
    }

    /// Decodes the rows of chunk `index` that start at the image's `row`.
    fn decode_piece(
        &self,
        worker: &mut Worker,
        index: usize,
        row: usize,
        pixels: &Pixels,
        piece: Vec<&mut [f32]>,
    ) -> Decoded<()> {
        if self.lengths[index] == 0 {
            // A sparse file leaves out chunks that are all no-data, or all zero if it has none.
            let value = if pixels.nodata.is_some() { f32::NAN } else { 0.0 };
            piece.into_iter().for_each(|values| values.fill(value));
            return Ok(());
        }
        let file = match &mut worker.file {
            Some(file) => file,
            closed => closed.insert(File::open(&self.path)?),
        };
        let row_bytes = self.shape[0] * pixels.bytes();
        if worker.bytes.len() < row_bytes * piece.len() {
            worker.bytes = vec![0; row_bytes * piece.len()];
        }
        let bytes = &mut worker.bytes[..row_bytes * piece.len()];
        file.seek(SeekFrom::Start(self.offsets[index] + (row % self.shape[1] * row_bytes) as u64))?;
        if self.compression == Compression::None {
            file.read_exact(bytes)?;
        } else {
            // No method swells its data by as much, whatever length the header gives.
            worker
                .packed
                .resize(self.lengths[index].min(2 * bytes.len() as u64 + (1 << 20)) as usize, 0);
            file.read_exact(&mut worker.packed)?;
            self.compression.expand(&worker.packed, bytes)?;
        }
        for (bytes, values) in bytes.chunks_mut(row_bytes).zip(piece) {
            self.predictor.undo(bytes, pixels, &mut worker.scratch);
            pixels.convert(bytes, values);
        }
        Ok(())
    }
}

impl Decoder for Chunks {
    /// Uncompressed strips are read row by row, as one may hold the whole image.
    fn block_rows(&self) -> u32 {
        let is_plain = self.compression == Compression::None && self.shape[0] == self.width;
        if is_plain { 1 } else { self.shape[1] as u32 }
    }

    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()> {
        let (across, piece_rows) = (self.width.div_ceil(self.shape[0]), self.block_rows() as usize);
        let pieces = split_into_pieces(values, self.width, [self.shape[0], piece_rows]);
        pieces.into_par_iter().enumerate().try_for_each_init(
            Worker::default,
            |worker, (number, piece)| {
                let row = first_row as usize + number / across * piece_rows;
                let index = row / self.shape[1] * across + number % across;
                self.decode_piece(worker, index, row, pixels, piece)
            },
        )
    }
}
