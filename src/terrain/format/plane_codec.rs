//! Lossless coding of a square of 32-bit integers: a planar predictor, then Rice codes.
//!
//! Heights are smooth in two dimensions, which byte-oriented compressors cannot see. This is
//! smaller and several times faster on them, and keeps codec crates out of an embedder's build.

use crate::store::Flaw;

const BLOCK: usize = 32;
const PARAMETER_BITS: u32 = 6;
/// A quotient this large is replaced by the whole 32-bit value.
const ESCAPE: u32 = 24;

/// The most bytes that `count` values can take.
pub const fn max_bytes(count: usize) -> usize {
    count * 7 + count.div_ceil(BLOCK) + 8
}

pub fn encode(codes: &[u32], side: usize) -> Vec<u8> {
    encode_as_they_are(&residuals(codes, side))
}

/// For small values that their neighbours say nothing about.
pub fn encode_as_they_are(codes: &[u32]) -> Vec<u8> {
    let mut bits = BitWriter { bytes: vec![0; max_bytes(codes.len())], ..BitWriter::default() };
    for block in codes.chunks(BLOCK) {
        let sum: u64 = block.iter().copied().map(u64::from).sum();
        if sum == 0 {
            bits.put(0, PARAMETER_BITS);
            continue;
        }
        let shift = (sum / block.len() as u64).max(1).ilog2();
        bits.put(u64::from(shift) + 1, PARAMETER_BITS);
        for &value in block {
            let quotient = value >> shift;
            if quotient < ESCAPE {
                let remainder = u64::from(value - (quotient << shift));
                bits.put((remainder << 1 | 1) << quotient, quotient + 1 + shift);
            } else {
                bits.put(u64::from(value) << ESCAPE, ESCAPE + 32);
            }
        }
    }
    bits.bytes[..bits.whole_bytes + usize::from(bits.pending_count > 0)].to_vec()
}

pub fn decode(bytes: &[u8], side: usize) -> Result<Vec<u32>, Flaw> {
    let mut codes = decode_as_they_are(bytes, side)?;
    restore(&mut codes, side);
    Ok(codes)
}

pub fn decode_as_they_are(bytes: &[u8], side: usize) -> Result<Vec<u32>, Flaw> {
    let mut codes = vec![0; side * side];
    let mut position = 0;
    for block in codes.chunks_mut(BLOCK) {
        let parameter = peek(bytes, position) as u32 & ((1 << PARAMETER_BITS) - 1);
        position += PARAMETER_BITS as usize;
        let shift = match parameter {
            0 => continue,
            1..=32 => parameter - 1,
            _ => return Err("a Rice parameter is out of range"),
        };
        for value in block {
            let word = peek(bytes, position);
            let quotient = word.trailing_zeros();
            if quotient < ESCAPE {
                *value = quotient << shift | (word >> (quotient + 1)) as u32 & ((1 << shift) - 1);
                position += (quotient + 1 + shift) as usize;
            } else {
                *value = (word >> ESCAPE) as u32;
                position += ESCAPE as usize + 32;
            }
        }
    }
    if position.div_ceil(8) != bytes.len() {
        return Err("a plane has the wrong length");
    }
    Ok(codes)
}

/// Each value less `west + north - north-west`, with the sign folded into the lowest bit.
fn residuals(codes: &[u32], side: usize) -> Vec<u32> {
    let fold = |value: u32| value << 1 ^ ((value as i32) >> 31) as u32;
    let zeros = vec![0; side];
    let mut residuals = Vec::with_capacity(codes.len());
    let rows = codes.chunks_exact(side);
    for (row, north) in rows.clone().zip(std::iter::once(&zeros[..]).chain(rows)) {
        let (row, north) = (&row[..side], &north[..side]);
        let rise = |x: usize| row[x].wrapping_sub(north[x]);
        residuals.push(fold(rise(0)));
        residuals.extend((1..side).map(|x| fold(rise(x).wrapping_sub(rise(x - 1)))));
    }
    residuals
}

fn restore(values: &mut [u32], side: usize) {
    let mut north = &vec![0_u32; side][..];
    for row in values.chunks_exact_mut(side) {
        let mut rise = 0_u32;
        for (value, north) in row.iter_mut().zip(north) {
            rise = rise.wrapping_add(*value >> 1 ^ (*value & 1).wrapping_neg());
            *value = north.wrapping_add(rise);
        }
        north = row;
    }
}

/// At least 57 bits from a bit position on; zeros past the end.
#[inline]
fn peek(bytes: &[u8], position: usize) -> u64 {
    let rest = bytes.get(position / 8..).unwrap_or_default();
    let word = match rest.first_chunk() {
        Some(word) => u64::from_le_bytes(*word),
        None => rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    word >> (position % 8)
}

#[derive(Default)]
struct BitWriter {
    bytes: Vec<u8>,
    whole_bytes: usize,
    pending: u64,
    pending_count: u32,
}

impl BitWriter {
    /// Appends up to 56 bits, lowest first.
    #[inline]
    fn put(&mut self, bits: u64, count: u32) {
        self.pending |= bits << self.pending_count;
        self.pending_count += count;
        self.bytes[self.whole_bytes..][..8].copy_from_slice(&self.pending.to_le_bytes());
        self.whole_bytes += (self.pending_count / 8) as usize;
        self.pending >>= self.pending_count & !7;
        self.pending_count &= 7;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_values_round_trip() {
        let mut random = fastrand::Rng::with_seed(1);
        for bits in 0..=32 {
            let mut codes: Vec<u32> =
                (0..19 * 19).map(|_| (random.u64(..) & ((1 << bits) - 1)) as u32).collect();
            codes[random.usize(..19 * 19)] = random.u32(..);
            assert_eq!(decode(&encode(&codes, 19), 19).unwrap(), codes, "{bits} bits");
        }
    }

    #[test]
    fn a_slope_costs_almost_nothing() {
        let codes: Vec<u32> = (0..131 * 131).map(|i| 7 * (i % 131) + 3 * (i / 131)).collect();
        assert!(encode(&codes, 131).len() * 8 < codes.len());
    }

    #[test]
    fn a_cut_or_padded_plane_is_refused() {
        let mut bytes = encode(&(0..81).map(|i| i * i * i).collect::<Vec<_>>(), 9);
        assert!(decode(&bytes[..bytes.len() - 2], 9).is_err());
        bytes.push(0);
        assert!(decode(&bytes, 9).is_err());
    }
}
