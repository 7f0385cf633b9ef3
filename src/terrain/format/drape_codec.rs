//! A drape's tiles as bytes: green, red less green, blue less green and alpha, each one plane.

use super::plane_codec;
use crate::store::Flaw;
use crate::store::fields::{Field, struct_field};
use crate::terrain::drape::{DrapeShape, Pixel};

pub const SHAPE: [u8; 4] = *b"DRAP";
pub const INDEX: [u8; 4] = *b"DTIL";
const SIDE: usize = DrapeShape::SLOT_PX;
pub const MAX_BYTES: usize = 4 * (plane_codec::max_bytes(SIDE * SIDE) + 4);

struct_field!(DrapeShape { size_px, corners });

pub fn encode(pixels: &[Pixel]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for plane in 0..4 {
        let value = |pixel: &Pixel| {
            let [red, green, blue, alpha] = pixel.map(u32::from);
            [green, red.wrapping_sub(green), blue.wrapping_sub(green), alpha][plane]
        };
        let coded = plane_codec::encode(&pixels.iter().map(value).collect::<Vec<_>>(), SIDE);
        (coded.len() as u32).put(&mut bytes);
        bytes.extend_from_slice(&coded);
    }
    bytes
}

pub fn decode(mut bytes: &[u8]) -> Result<Vec<Pixel>, Flaw> {
    let mut plane = || {
        let length = u32::take(&mut bytes)? as usize;
        plane_codec::decode(bytes.split_off(..length).ok_or("a plane is cut short")?, SIDE)
    };
    let [green, red, blue, alpha] = [plane()?, plane()?, plane()?, plane()?];
    let pixel = |at: usize| {
        let green = green[at];
        [red[at].wrapping_add(green), green, blue[at].wrapping_add(green), alpha[at]]
    };
    Ok((0..SIDE * SIDE).map(|at| pixel(at).map(|value| value as u8)).collect())
}
