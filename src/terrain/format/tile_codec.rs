//! A tile's planes and node records as bytes.

use super::plane_codec;
use crate::geom::{Array2, Layout};
use crate::store::Flaw;
use crate::store::fields::{Field, struct_field};
use crate::terrain::grid::Quantisation;
use crate::terrain::tile::{NodeRecord, Samples};

const WHOLE_NUMBERS: Quantisation = Quantisation { step_m: 1.0, offset_m: 0.0 };
const RECORD_BYTES: usize = 13;

/// How a plane's values became integers.
const ABSENT: u8 = 0;
const CODES: u8 = 1;
const FLOAT_BITS: u8 = 2;

struct_field!(Quantisation { step_m, offset_m });

impl Field for NodeRecord {
    fn put(&self, bytes: &mut Vec<u8>) {
        [self.min_m, self.max_m, self.error_m].put(bytes);
        (self.drawn as u8).put(bytes);
    }

    fn take(bytes: &mut &[u8]) -> Result<Self, Flaw> {
        let numbers @ [min_m, max_m, error_m] = <[f32; 3]>::take(bytes)?;
        let drawn = u8::take(bytes)?.into();
        let sound = numbers.iter().all(|number| number.is_finite()) && error_m >= 0.0;
        sound.then_some(Self { min_m, max_m, error_m, drawn }).ok_or("a node record is impossible")
    }
}

pub fn max_sample_bytes(layout: &Layout) -> usize {
    3 * (plane_codec::max_bytes(Samples::side(layout).pow(2)) + 5)
}

pub fn node_bytes(layout: &Layout) -> usize {
    layout.nodes_per_tile() * RECORD_BYTES
}

/// Filtered heights only shade, so they are rounded, more finely than the source is.
fn smooth_quantisation(heights: Quantisation) -> Quantisation {
    Quantisation { step_m: heights.step_m / 4.0, ..heights }
}

/// Heights are exact. Filtered heights of an integer source, and mask, are rounded.
pub fn encode_samples(samples: &Samples, quantisation: Option<Quantisation>) -> Vec<u8> {
    let heights = quantisation.unwrap_or(WHOLE_NUMBERS);
    let smooth_slack_m = quantisation.map_or(0.0, |quantisation| quantisation.step_m as f32 / 4.0);
    let mut bytes = Vec::new();
    put_plane(Some(&samples.heights_m), heights, 0.0, &mut bytes);
    put_plane(samples.smooth_m.as_ref(), smooth_quantisation(heights), smooth_slack_m, &mut bytes);
    put_plane(samples.mask.as_ref(), WHOLE_NUMBERS, 1.0, &mut bytes);
    bytes
}

pub fn decode_samples(
    mut bytes: &[u8],
    layout: &Layout,
    quantisation: Option<Quantisation>,
) -> Result<Samples, Flaw> {
    let (heights, side) = (quantisation.unwrap_or(WHOLE_NUMBERS), Samples::side(layout));
    Ok(Samples {
        heights_m: take_plane(&mut bytes, side, heights)?.ok_or("it has no heights")?,
        smooth_m: take_plane(&mut bytes, side, smooth_quantisation(heights))?,
        mask: take_plane(&mut bytes, side, WHOLE_NUMBERS)?,
    })
}

pub fn decode_nodes(mut bytes: &[u8], layout: &Layout) -> Result<Array2<NodeRecord>, Flaw> {
    let records = (0..layout.nodes_per_tile()).map(|_| NodeRecord::take(&mut bytes));
    Ok(Array2 { width: 1 << layout.tile_nodes_log2(), values: records.collect::<Result<_, _>>()? })
}

/// Stores integer codes if they restore every value to within `slack`, else the floats' bits.
fn put_plane(
    plane: Option<&Array2<f32>>,
    quantisation: Quantisation,
    slack: f32,
    bytes: &mut Vec<u8>,
) {
    // Adding this leaves the nearest integer in the low bits, with no call into libm.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    let Some(Array2 { width, values }) = plane else {
        return ABSENT.put(bytes);
    };
    let per_metre = quantisation.step_m.recip();
    let code =
        |&value| ((f64::from(value) - quantisation.offset_m) * per_metre + ROUNDER).to_bits();
    let mut codes: Vec<u32> = values.iter().map(|value| code(value) as u32).collect();
    let fit = codes.iter().zip(values).fold(true, |fit, (&code, value)| {
        fit & ((quantisation.height_m(f64::from(code as i32)) - value).abs() <= slack)
    });
    if !fit {
        codes = values.iter().map(|value| order_bits(value.to_bits())).collect();
    }
    let coded = plane_codec::encode(&codes, *width);
    (if fit { CODES } else { FLOAT_BITS }).put(bytes);
    (coded.len() as u32).put(bytes);
    bytes.extend_from_slice(&coded);
}

fn take_plane(
    bytes: &mut &[u8],
    side: usize,
    quantisation: Quantisation,
) -> Result<Option<Array2<f32>>, Flaw> {
    let mode = u8::take(bytes)?;
    if mode == ABSENT {
        return Ok(None);
    }
    let length = u32::take(bytes)? as usize;
    let coded = bytes.split_off(..length).ok_or("a plane is cut short")?;
    let codes = plane_codec::decode(coded, side)?.into_iter();
    let values: Vec<f32> = match mode {
        CODES => codes.map(|code| quantisation.height_m(f64::from(code as i32))).collect(),
        FLOAT_BITS => codes.map(|code| f32::from_bits(order_bits(code))).collect(),
        _ => return Err("a plane has an unknown coding"),
    };
    let finite = values.iter().fold(true, |finite, value| finite & value.is_finite());
    finite.then_some(Some(Array2 { width: side, values })).ok_or("a height is not finite")
}

/// Makes the order of floats that of signed integers. It is its own inverse.
fn order_bits(bits: u32) -> u32 {
    bits ^ (((bits as i32) >> 31) as u32 >> 1)
}
