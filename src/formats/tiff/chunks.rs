//! Decodes a TIFF's strips or tiles, several at a time.

use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use tiff::decoder::ChunkType;
use tiff::tags::Tag;

use super::{CONVERT, Tiff, short, start, unsupported};
use crate::formats::options::ByteOrder;
use crate::formats::pixels::{Pixels, Sample};
use crate::formats::png::DEFLATE_RATIO;
use crate::formats::raster::{Decoded, Decoder, Fault, MAX_BLOCK_BYTES, split_into_pieces};

const UNCOMPRESSED: u16 = 1;
const WHITE_IS_ZERO: u16 = 0;

pub struct Chunks {
    path: PathBuf,
    width: usize,
    /// Columns and rows of a chunk.
    shape: [usize; 2],
    offsets: Vec<u64>,
    lengths: Vec<u64>,
    /// Set for uncompressed strips. These are read row by row, as one may hold the whole image.
    plain_order: Option<ByteOrder>,
    /// The `tiff` crate turns a white-is-zero image into its negative, but heights are as stored.
    is_negative: bool,
    /// Open files and their scratch space, one for each thread at work.
    workers: Mutex<Vec<(Tiff, Vec<u8>)>>,
}

/// The most that a compression method can expand its data.
fn largest_ratio(compression: u16) -> Decoded<u64> {
    let name = match compression {
        UNCOMPRESSED => return Ok(1),
        5 => return Ok(4096),
        8 | 32946 => return Ok(DEFLATE_RATIO),
        32773 => return Ok(128),
        50000 => return Ok(1 << 16),
        34887 => "LERC".into(),
        6 | 7 => "JPEG".into(),
        34925 => "LZMA".into(),
        50001 => "WebP".into(),
        50002 | 52546 => "JPEG XL".into(),
        other => format!("method {other}"),
    };
    Err(Fault(format!("is compressed with {name}, which Orogen does not decode; {CONVERT}")))
}

impl Chunks {
    pub fn new(path: &Path, tiff: &mut Tiff, size: [u32; 2], pixels: &Pixels) -> Decoded<Self> {
        let compression = short(tiff, Tag::Compression, UNCOMPRESSED)?;
        let ratio = largest_ratio(compression)?;
        let is_tiled = tiff.get_chunk_type() == ChunkType::Tile;
        let (offsets, lengths) = match is_tiled {
            true => (Tag::TileOffsets, Tag::TileByteCounts),
            false => (Tag::StripOffsets, Tag::StripByteCounts),
        };
        let is_plain =
            !is_tiled && compression == UNCOMPRESSED && short(tiff, Tag::Predictor, 1)? == 1;
        let order = match tiff.byte_order() {
            tiff::tags::ByteOrder::BigEndian => ByteOrder::Big,
            tiff::tags::ByteOrder::LittleEndian => ByteOrder::Little,
        };
        let is_interleaved = short(tiff, Tag::PlanarConfiguration, 1)? == 1;
        if is_interleaved && usize::from(short(tiff, Tag::SamplesPerPixel, 1)?) != pixels.channels {
            return Err(unsupported("colours with further bands"));
        }
        let is_negative =
            !is_plain && short(tiff, Tag::PhotometricInterpretation, 1)? == WHITE_IS_ZERO;
        if is_negative && !matches!(pixels.sample, Sample::U8 | Sample::U16 | Sample::U32) {
            return Err(unsupported("signed samples marked as white-is-zero"));
        }
        let (columns, rows) = tiff.chunk_dimensions();
        let chunks = Self {
            path: path.to_owned(),
            width: size[0] as usize,
            shape: [columns as usize, rows.min(size[1]) as usize],
            offsets: tiff.get_tag_u64_vec(offsets)?,
            lengths: tiff.get_tag_u64_vec(lengths)?,
            plain_order: is_plain.then_some(order),
            is_negative,
            workers: Mutex::default(),
        };
        chunks.check(size[1] as usize, pixels, ratio)?;
        Ok(chunks)
    }

    /// Holds the header's claims against the file's length, before anything is allocated for them.
    fn check(&self, height: usize, pixels: &Pixels, ratio: u64) -> Decoded<()> {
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
            let chunk_rows = rows.min(height - index / across * rows) as u64;
            if row_bytes.saturating_mul(chunk_rows) > length.saturating_mul(ratio) {
                return Err(Fault::damaged(
                    "its header claims more samples than its data can hold",
                ));
            }
        }
        if pixels.nodata.is_some() && self.lengths.iter().all(|&length| length == 0) {
            return Err(Fault("every sample is no-data; check the export".into()));
        }
        let block_row_bytes = row_bytes.max(4 * self.width as u64);
        if block_row_bytes.saturating_mul(self.block_rows().into()) > MAX_BLOCK_BYTES {
            return Err(Fault(format!(
                "has strips or rows of tiles that expand past 1 GiB; {CONVERT}"
            )));
        }
        Ok(())
    }

    /// Decodes the chunk, or the row of a plain strip, that starts at `row`.
    fn decode_piece(
        &self,
        worker: &mut (Tiff, Vec<u8>),
        index: usize,
        row: usize,
        pixels: &Pixels,
        piece: &mut [&mut [f32]],
    ) -> Decoded<()> {
        if self.lengths[index] == 0 {
            // A sparse file leaves out chunks that are all no-data, or all zero if it has none.
            let value = if pixels.nodata.is_some() { f32::NAN } else { 0.0 };
            piece.iter_mut().for_each(|values| values.fill(value));
            return Ok(());
        }
        let (tiff, bytes) = worker;
        let row_bytes = piece[0].len() * pixels.bytes();
        if bytes.len() < row_bytes * piece.len() {
            *bytes = vec![0; row_bytes * piece.len()];
        }
        let bytes = &mut bytes[..row_bytes * piece.len()];
        if self.plain_order.is_some() {
            let within = (row % self.shape[1]) as u64 * row_bytes as u64;
            tiff.inner().seek(SeekFrom::Start(self.offsets[index] + within))?;
            tiff.inner().get_mut().read_exact(bytes)?;
        } else {
            tiff.read_chunk_bytes(index as u32, bytes)?;
        }
        if self.is_negative {
            bytes.iter_mut().for_each(|byte| *byte = !*byte);
        }
        let pixels = Pixels { order: self.plain_order.unwrap_or(pixels.order), ..*pixels };
        bytes
            .chunks(row_bytes)
            .zip(piece)
            .for_each(|(bytes, values)| pixels.convert(bytes, values));
        Ok(())
    }
}

impl Decoder for Chunks {
    fn block_rows(&self) -> u32 {
        if self.plain_order.is_some() { 1 } else { self.shape[1] as u32 }
    }

    fn decode(&mut self, first_row: u32, pixels: &Pixels, values: &mut [f32]) -> Decoded<()> {
        let (across, piece_rows) = (self.width.div_ceil(self.shape[0]), self.block_rows() as usize);
        let pieces = split_into_pieces(values, self.width, [self.shape[0], piece_rows]);
        let workers = || self.workers.lock().unwrap_or_else(PoisonError::into_inner);
        pieces.into_par_iter().enumerate().try_for_each(|(number, mut piece)| {
            let row = first_row as usize + number / across * piece_rows;
            let index = row / self.shape[1] * across + number % across;
            let idle = workers().pop();
            let mut worker = match idle {
                Some(worker) => worker,
                None => (start(&self.path)?, Vec::new()),
            };
            self.decode_piece(&mut worker, index, row, pixels, &mut piece)?;
            workers().push(worker);
            Ok(())
        })
    }

    fn rest(&mut self) {
        self.workers = Mutex::default();
    }
}
