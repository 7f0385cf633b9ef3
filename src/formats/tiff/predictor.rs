//! Restores the samples of a row that is stored as differences, or in an odd number of bits.

use crate::formats::options::ByteOrder;
use crate::formats::pixels::Pixels;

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

/// Running sums of the `N`-byte integers of each channel that is used.
fn accumulate<const N: usize>(row: &mut [u8], pixels: &Pixels) {
    let little_first = |mut bytes: [u8; N]| {
        if pixels.order == ByteOrder::Big {
            bytes.reverse();
        }
        bytes
    };
    let samples = row.as_chunks_mut::<N>().0;
    for channel in pixels.used_channels() {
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

/// Spreads samples of `bits` each, the most significant first, to those of `pixels`.
pub fn widen(packed: &[u8], bits: u32, pixels: &Pixels, row: &mut [u8]) {
    let size = pixels.sample.bytes();
    let mut bytes = packed.iter();
    let mut held = 0_u64;
    let mut held_bits = 0;
    for sample in row.chunks_exact_mut(size) {
        while held_bits < bits {
            held = held << 8 | bytes.next().map_or(0, |&byte| u64::from(byte));
            held_bits += 8;
        }
        held_bits -= bits;
        sample.copy_from_slice(&(held >> held_bits & ((1 << bits) - 1)).to_le_bytes()[..size]);
        if pixels.order == ByteOrder::Big {
            sample.reverse();
        }
    }
}
