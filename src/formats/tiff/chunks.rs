//! Decodes a TIFF's strips or tiles, several at a time.

use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;

use rayon::prelude::*;
use tiff::decoder::ChunkType;
use tiff::tags::Tag;

use super::codec::Compression;
use super::directory::{Purpose, Tiff, short, unsupported};
use super::file::TiffFile;
use super::image_codec::Canvas;
use super::predictor::{Predictor, widen};
use crate::formats::decoder::{Decoder, MAX_BLOCK_BYTES, Seekable, split_into_pieces};
use crate::formats::fault::{Decoded, Fault};
use crate::formats::pixels::Pixels;

pub struct Chunks {
    file: TiffFile,
    size: [usize; 2],
    /// Columns and rows of a chunk.
    shape: [usize; 2],
    /// The bits of a sample as it is stored.
    bits: u32,
    /// Whether each band has chunks of its own.
    is_planar: bool,
    offsets: Vec<u64>,
    lengths: Vec<u64>,
    compression: Compression,
    predictor: Predictor,
    /// Whether each column of chunks is to be read. Empty means all.
    is_wanted: Vec<bool>,
    has_decoded: bool,
}

/// What one thread reuses from chunk to chunk.
#[derive(Default)]
struct Worker {
    file: Option<Box<dyn Seekable>>,
    packed: Vec<u8>,
    bytes: Vec<u8>,
    scratch: Vec<u8>,
}

/// Some rows of one chunk of each band.
#[derive(Clone, Copy)]
struct Piece {
    chunk: usize,
    first_row: usize,
    rows: usize,
}

impl Chunks {
    pub fn new(
        file: &TiffFile,
        tiff: &mut Tiff,
        pixels: &Pixels,
        purpose: Purpose,
    ) -> Decoded<Self> {
        let compression = Compression::of(tiff, purpose)?;
        let predictor = match short(tiff, Tag::Predictor, 1)? {
            _ if !compression.has_predictor() => Predictor::None,
            1 => Predictor::None,
            2 if pixels.bits.is_multiple_of(8) => Predictor::Horizontal,
            3 if pixels.sample.is_float() => Predictor::FloatingPoint,
            other => return Err(unsupported(format_args!("predictor {other} on these samples"))),
        };
        if short(tiff, Tag::FillOrder, 1)? == 2 {
            return Err(purpose.refusal("has the bits of its bytes reversed"));
        }
        let (offsets, lengths) = match tiff.get_chunk_type() {
            ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
            ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        };
        let (width, height) = tiff.dimensions()?;
        let (columns, rows) = tiff.chunk_dimensions();
        let rows = if offsets == Tag::TileOffsets { rows } else { rows.min(height) };
        let chunks = Self {
            file: file.clone(),
            size: [width as usize, height as usize],
            shape: [columns as usize, rows as usize],
            bits: pixels.bits,
            is_planar: pixels.channels > 1 && short(tiff, Tag::PlanarConfiguration, 1)? == 2,
            offsets: tiff.get_tag_u64_vec(offsets)?,
            lengths: tiff.get_tag_u64_vec(lengths)?,
            compression,
            predictor,
            is_wanted: Vec::new(),
            has_decoded: false,
        };
        chunks.check(pixels, purpose).map(|()| chunks)
    }

    fn counts(&self) -> [usize; 2] {
        [0, 1].map(|axis| self.size[axis].div_ceil(self.shape[axis]))
    }

    /// The pixels as one chunk holds them.
    fn stored(&self, pixels: &Pixels) -> Pixels {
        if self.is_planar { Pixels::single(pixels.sample, pixels.order) } else { *pixels }
    }

    fn row_bytes(&self, stored: &Pixels) -> u64 {
        (self.shape[0] as u64 * stored.channels as u64 * u64::from(self.bits)).div_ceil(8)
    }

    /// Holds the header's claims against the file's length, before anything is allocated for them.
    fn check(&self, pixels: &Pixels, purpose: Purpose) -> Decoded<()> {
        let file_bytes = self.file.length()?;
        let stored = self.stored(pixels);
        let [across, down] = self.counts();
        let count = across * down * if self.is_planar { pixels.channels } else { 1 };
        if self.offsets.len().min(self.lengths.len()) < count {
            return Err(Fault::damaged("its header claims more strips or tiles than it lists"));
        }
        for index in (0..count).filter(|&index| self.lengths[index] > 0) {
            let end = self.offsets[index].saturating_add(self.lengths[index]);
            if end > file_bytes {
                return Err(Fault::truncated(format_args!(
                    "its data runs to byte {end}, but it has {file_bytes}"
                )));
            }
            let rows = self.shape[1].min(self.size[1] - index / across % down * self.shape[1]);
            let most_bytes = self.lengths[index].saturating_mul(self.compression.largest_ratio());
            if self.row_bytes(&stored).saturating_mul(rows as u64) > most_bytes {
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
        let row_bytes = (self.shape[0] as u64 * stored.bytes() as u64).max(4 * self.size[0] as u64);
        let rows = if self.is_plain() { 1 } else { self.shape[1] as u64 };
        if row_bytes.saturating_mul(rows) > MAX_BLOCK_BYTES {
            return Err(purpose
                .refusal("has strips or rows of tiles that expand past 1 GiB")
                .with_limit(1));
        }
        Ok(())
    }

    /// Uncompressed strips are read row by row, as one may hold the whole image.
    fn is_plain(&self) -> bool {
        self.compression == Compression::None && self.shape[0] == self.size[0]
    }

    /// Where the bands that are used of a piece lie in the file.
    fn bytes_of(&self, piece: Piece, pixels: &Pixels) -> impl Iterator<Item = Range<u64>> {
        let row_bytes = self.row_bytes(&self.stored(pixels));
        let bands = if self.is_planar { pixels.used_channels() } else { vec![0] };
        bands.into_iter().map(move |band| {
            let chunk = piece.chunk + band * self.counts().iter().product::<usize>();
            let skipped = (piece.first_row % self.shape[1]) as u64 * row_bytes;
            let start = self.offsets[chunk].saturating_add(skipped);
            // No codec doubles its input, so a longer chunk is not read to its end.
            let most = piece.rows as u64
                * row_bytes
                * if self.compression == Compression::None { 1 } else { 2 };
            start..start.saturating_add(self.lengths[chunk].min(most))
        })
    }

    /// Leaves whole samples in the worker's bytes.
    fn load(&self, worker: &mut Worker, piece: Piece, stored: &Pixels) -> Decoded<()> {
        let row_bytes = self.row_bytes(stored) as usize;
        let Worker { file, packed, bytes, scratch } = worker;
        let file = match file {
            Some(file) => file,
            closed => closed.insert(self.file.open()?),
        };
        if bytes.len() != row_bytes * piece.rows {
            // Fresh zeroed pages cost nothing until there really is data for them.
            *bytes = vec![0; row_bytes * piece.rows];
        }
        let skipped = (piece.first_row % self.shape[1] * row_bytes) as u64;
        file.seek(SeekFrom::Start(self.offsets[piece.chunk].saturating_add(skipped)))?;
        if self.lengths[piece.chunk] == 0 {
            bytes.fill(0);
        } else if self.compression == Compression::None {
            file.read_exact(bytes)?;
        } else {
            let canvas = Canvas {
                bytes,
                shape: self.shape,
                channels: stored.channels,
                sample_bytes: stored.sample.bytes(),
            };
            packed.resize(self.lengths[piece.chunk].min(canvas.most_packed_bytes()) as usize, 0);
            file.read_exact(packed)?;
            self.compression.expand(packed, canvas)?;
        }
        bytes.chunks_mut(row_bytes).for_each(|row| self.predictor.undo(row, stored, scratch));
        if !self.bits.is_multiple_of(8) {
            let wide_bytes = self.shape[0] * stored.bytes();
            scratch.resize(wide_bytes * piece.rows, 0);
            let rows = bytes.chunks(row_bytes).zip(scratch.chunks_mut(wide_bytes));
            rows.for_each(|(packed, row)| widen(packed, self.bits, stored, row));
            std::mem::swap(bytes, scratch);
        }
        Ok(())
    }

    fn decode_piece(
        &self,
        worker: &mut Worker,
        piece: Piece,
        pixels: &Pixels,
        rows: Vec<&mut [f32]>,
    ) -> Decoded<()> {
        if self.lengths[piece.chunk] == 0 && pixels.nodata.is_some() {
            // A sparse file leaves out chunks that are all no-data, or all zero if it has none.
            rows.into_iter().for_each(|values| values.fill(f32::NAN));
            return Ok(());
        }
        let mut pixels = *pixels;
        if self.is_planar {
            worker.bytes = self.interleaved(worker, piece, &pixels)?;
            pixels = pixels.narrowed();
        } else {
            self.load(worker, piece, &pixels)?;
        }
        let stored = worker.bytes.chunks(self.shape[0] * pixels.bytes());
        stored.zip(rows).for_each(|(bytes, values)| pixels.convert(bytes, values));
        Ok(())
    }

    /// The bands that are used, pixel by pixel.
    fn interleaved(&self, worker: &mut Worker, piece: Piece, pixels: &Pixels) -> Decoded<Vec<u8>> {
        let bands = pixels.used_channels();
        let size = pixels.sample.bytes();
        let mut joined = vec![0; self.shape[0] * piece.rows * bands.len() * size];
        for (place, band) in bands.iter().enumerate() {
            let chunk = piece.chunk + band * self.counts().iter().product::<usize>();
            self.load(worker, Piece { chunk, ..piece }, &self.stored(pixels))?;
            let places = joined.chunks_mut(size).skip(place).step_by(bands.len());
            places
                .zip(worker.bytes.chunks(size))
                .for_each(|(place, sample)| place.copy_from_slice(sample));
        }
        Ok(joined)
    }
}

impl Decoder for Chunks {
    fn block_rows(&self) -> u32 {
        if self.is_plain() { 1 } else { self.shape[1].min(self.size[1]) as u32 }
    }

    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()> {
        let [across, _] = self.counts();
        let piece_rows = self.block_rows() as usize;
        let pieces = split_into_pieces(values, self.size[0], [self.shape[0], piece_rows]);
        let mut wanted = Vec::new();
        self.has_decoded = true;
        for (number, rows) in pieces.into_iter().enumerate() {
            let first_row = first_row as usize + number / across * piece_rows;
            let chunk = first_row / self.shape[1] * across + number % across;
            match self.is_wanted.get(number % across) {
                Some(false) => rows.into_iter().for_each(|values| values.fill(f32::NAN)),
                _ => wanted.push((Piece { chunk, first_row, rows: rows.len() }, rows)),
            }
        }
        self.file.expect(wanted.iter().flat_map(|(piece, _)| self.bytes_of(*piece, pixels)))?;
        wanted.into_par_iter().try_for_each_init(Worker::default, |worker, (piece, rows)| {
            self.decode_piece(worker, piece, pixels, rows)
        })
    }

    /// What came with the header stays until it has been used.
    fn rest(&mut self) {
        if std::mem::take(&mut self.has_decoded) {
            self.file.forget();
        }
    }

    fn restrict(&mut self, columns: &[Range<u32>]) {
        let is_wanted = |start: usize| {
            columns
                .iter()
                .any(|it| start < it.end as usize && start + self.shape[0] > it.start as usize)
        };
        self.is_wanted = (0..self.size[0]).step_by(self.shape[0]).map(is_wanted).collect();
    }
}
