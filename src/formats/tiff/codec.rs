//! Undoes a TIFF chunk's compression and predictor.

use std::io::Read;

use weezl::{BitOrder, LzwStatus};

use super::CONVERT;
use crate::formats::fault::{Decoded, Fault};
use crate::formats::options::ByteOrder;
use crate::formats::pixels::Pixels;
use crate::formats::png::DEFLATE_RATIO;

#[derive(Clone, Copy, PartialEq)]
pub enum Compression {
    None,
    Lzw,
    Deflate,
    PackBits,
    Zstd,
}

impl Compression {
    pub fn from_code(code: u16) -> Decoded<Self> {
        let name = match code {
            1 => return Ok(Self::None),
            5 => return Ok(Self::Lzw),
            8 | 32946 => return Ok(Self::Deflate),
            32773 => return Ok(Self::PackBits),
            50000 => return Ok(Self::Zstd),
            34887 => "LERC".into(),
            6 | 7 => "JPEG".into(),
            34925 => "LZMA".into(),
            50001 => "WebP".into(),
            50002 | 52546 => "JPEG XL".into(),
            other => format!("method {other}"),
        };
        Err(Fault::new(format!(
            "is compressed with {name}, which Orogen does not decode; {CONVERT}"
        )))
    }

    /// The most that the method can expand its data.
    pub fn largest_ratio(self) -> u64 {
        match self {
            Self::None => 1,
            Self::Lzw => 4096,
            Self::Deflate => DEFLATE_RATIO,
            Self::PackBits => 128,
            Self::Zstd => 1 << 16,
        }
    }

    /// Fills `bytes` from the start of the chunk.
    pub fn expand(self, mut packed: &[u8], bytes: &mut [u8]) -> Decoded<()> {
        match self {
            Self::None => Ok(packed.read_exact(bytes)?),
            Self::Lzw => expand_lzw(packed, bytes),
            Self::Deflate => drain(flate2::bufread::ZlibDecoder::new(packed), bytes),
            Self::PackBits => expand_packbits(packed, bytes).ok_or_else(short_chunk),
            Self::Zstd => drain(zstd::Decoder::with_buffer(packed)?.single_frame(), bytes),
        }
    }
}

fn short_chunk() -> Fault {
    Fault::damaged("a strip or tile holds fewer samples than the header claims")
}

fn drain(mut stream: impl Read, bytes: &mut [u8]) -> Decoded<()> {
    stream.read_exact(bytes).map_err(Fault::damaged)?;
    // One more read reaches the checksum.
    stream.read(&mut [0]).map(drop).map_err(Fault::damaged)
}

fn expand_lzw(mut packed: &[u8], mut bytes: &mut [u8]) -> Decoded<()> {
    let mut decoder = weezl::decode::Decoder::with_tiff_size_switch(BitOrder::Msb, 8);
    loop {
        let step = decoder.decode_bytes(packed, bytes);
        (packed, bytes) = (&packed[step.consumed_in..], &mut bytes[step.consumed_out..]);
        if bytes.is_empty() {
            return Ok(());
        }
        if !matches!(step.status.map_err(Fault::damaged)?, LzwStatus::Ok) {
            return Err(short_chunk());
        }
    }
}

fn expand_packbits(mut packed: &[u8], mut bytes: &mut [u8]) -> Option<()> {
    while !bytes.is_empty() {
        let control = *packed.split_off_first()? as i8;
        let length = (usize::from(control.unsigned_abs()) + 1).min(bytes.len());
        match control {
            0.. => bytes.split_off_mut(..length)?.copy_from_slice(packed.split_off(..length)?),
            -128 => {}
            _ => bytes.split_off_mut(..length)?.fill(*packed.split_off_first()?),
        }
    }
    Some(())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Predictor {
    None,
    /// Each sample is stored as its difference from the pixel before.
    Horizontal,
    /// The samples' bytes are sorted by significance, then stored as differences.
    FloatingPoint,
}

impl Predictor {
    /// Restores one row of a chunk, in the byte order of `pixels`.
    pub fn undo(self, row: &mut [u8], pixels: &Pixels, scratch: &mut Vec<u8>) {
        match (self, pixels.sample.bytes()) {
            (Self::None, _) => {}
            (Self::Horizontal, 1) => accumulate::<1>(row, pixels),
            (Self::Horizontal, 2) => accumulate::<2>(row, pixels),
            (Self::Horizontal, 4) => accumulate::<4>(row, pixels),
            (Self::Horizontal, _) => accumulate::<8>(row, pixels),
            (Self::FloatingPoint, size) => {
                accumulate::<1>(row, pixels);
                scratch.clear();
                scratch.extend_from_slice(row);
                match size {
                    2 => interleave::<2>(scratch, row, pixels.order),
                    4 => interleave::<4>(scratch, row, pixels.order),
                    _ => interleave::<8>(scratch, row, pixels.order),
                }
            }
        }
    }
}

/// Running sums of the first channel's `N`-byte integers; the other channels only if they are used.
fn accumulate<const N: usize>(row: &mut [u8], pixels: &Pixels) {
    let little_first = |mut bytes: [u8; N]| {
        if pixels.order == ByteOrder::Big {
            bytes.reverse();
        }
        bytes
    };
    let samples = row.as_chunks_mut::<N>().0;
    for channel in 0..if pixels.packed { pixels.channels } else { 1 } {
        let mut sum = 0_u64;
        for sample in samples[channel..].iter_mut().step_by(pixels.channels) {
            let mut wide = [0; 8];
            wide[..N].copy_from_slice(&little_first(*sample));
            sum = sum.wrapping_add(u64::from_le_bytes(wide));
            *sample = little_first(std::array::from_fn(|byte| sum.to_le_bytes()[byte]));
        }
    }
}

/// Gathers samples from planes of bytes, of which the most significant comes first.
fn interleave<const N: usize>(planes: &[u8], row: &mut [u8], order: ByteOrder) {
    let count = planes.len() / N;
    let mut planes: [&[u8]; N] = std::array::from_fn(|plane| &planes[plane * count..][..count]);
    if order == ByteOrder::Little {
        planes.reverse();
    }
    for (index, sample) in row.as_chunks_mut::<N>().0[..count].iter_mut().enumerate() {
        *sample = planes.map(|plane| plane[index]);
    }
}
