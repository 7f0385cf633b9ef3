//! Bare samples with no header. What the options leave out is guessed from the name and contents.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use super::fault::{Decoded, Fault};
use super::names::extension;
use super::options::{ByteOrder, RawType, ReadOptions};
use super::pixels::{Pixels, Sample};
use super::plain::PlainRows;
use super::raster::{Meaning, Raster, checked_size};
use crate::advice::Setting;

impl RawType {
    fn sample_and_name(self) -> (Sample, &'static str) {
        match self {
            Self::U8 => (Sample::U8, "u8"),
            Self::U16 => (Sample::U16, "u16"),
            Self::I16 => (Sample::I16, "i16"),
            Self::F32 => (Sample::F32, "f32"),
        }
    }
}

/// Tiles of a mosaic are not `alone`, and must not each guess a byte order of their own.
pub fn open(path: &Path, options: &ReadOptions, alone: bool) -> Decoded<Raster> {
    let length = path.metadata()?.len();
    let excerpt = middle_of(path, length)?;
    let named_type = match extension(path).as_str() {
        "r8" => Some(RawType::U8),
        "r16" => Some(RawType::U16),
        "r32" | "f32" => Some(RawType::F32),
        _ => None,
    };
    let known_type = options.raw_type.or(named_type);
    let (raw_type, size) = find_layout(path, length, known_type, options.raw_size, &excerpt)?;
    let size = checked_size(size[0], size[1])?;
    let (sample, type_name) = raw_type.sample_and_name();

    let mut notes = Vec::new();
    if known_type.is_none() {
        notes
            .push(format!("RAW samples are taken as {type_name}; {} overrides.", Setting::RawType));
    }
    if options.raw_size.is_none() {
        notes.push(format!(
            "RAW size is taken as {}x{}; {} overrides.",
            size[0],
            size[1],
            Setting::RawSize
        ));
    }
    let mut order = options.byte_order.unwrap_or(ByteOrder::Little);
    if options.byte_order.is_none() && sample.bytes() > 1 {
        let looks_big = looks_big_endian(&excerpt, sample);
        let setting = Setting::ByteOrder;
        notes.push(if looks_big && alone && named_type.is_none() {
            order = ByteOrder::Big;
            format!(
                "RAW samples are taken as big-endian, which is far smoother; {setting} overrides."
            )
        } else if looks_big {
            format!(
                "RAW samples are taken as little-endian, but look like noise; try {setting} = big."
            )
        } else {
            format!("RAW samples are taken as little-endian; {setting} overrides.")
        });
    }
    let rows = PlainRows::of_file(path, size[0]);
    let mut raster = Raster::new(path, size, Pixels::single(sample, order), rows);
    raster.notes = notes;
    if matches!(raw_type, RawType::U8 | RawType::U16) {
        raster.meaning = Meaning::Relative;
    }
    Ok(raster)
}

fn find_layout(
    path: &Path,
    length: u64,
    known_type: Option<RawType>,
    known_size: Option<[u32; 2]>,
    excerpt: &[u8],
) -> Decoded<(RawType, [u64; 2])> {
    let types = match known_type {
        Some(known) => vec![known],
        // A square of f32 has the length of a square of u8, so only the contents can decide.
        None if looks_like_floats(excerpt) => vec![RawType::U16, RawType::F32, RawType::U8],
        None => vec![RawType::U16, RawType::U8, RawType::F32],
    };
    let bytes = |raw_type: RawType| raw_type.sample_and_name().0.bytes() as u64;
    let stated = known_size.or_else(|| size_in_name(path)).map(|size| size.map(u64::from));
    let as_stated = types.iter().filter_map(|&raw_type| Some((raw_type, stated?)));
    let squares = types.iter().map(|&raw_type| (raw_type, [(length / bytes(raw_type)).isqrt(); 2]));
    let mut layouts = as_stated.chain(squares.filter(|_| known_size.is_none()));
    let fits = |&(raw_type, [w, h]): &(RawType, [u64; 2])| {
        (w * h).checked_mul(bytes(raw_type)) == Some(length)
    };
    layouts.find(fits).ok_or_else(|| {
        let shape = known_size.map_or("a square".into(), |[w, h]| format!("{w}x{h}"));
        let kind = known_type.map_or("u8, u16 or f32", |known| known.sample_and_name().1);
        Fault::new(format!("its length, {length} bytes, does not fit {shape} of {kind} samples"))
            .advising(
                "unless it is truncated, give the right {} and {}",
                [Setting::RawSize.to("WxH"), Setting::RawType.into()],
            )
    })
}

/// The size in a name such as `island_1024x512.r16`.
fn size_in_name(path: &Path) -> Option<[u32; 2]> {
    let name = path.file_stem()?.to_string_lossy().to_lowercase();
    name.split(|c: char| !c.is_ascii_digit() && c != 'x').find_map(|word| {
        let (width, height) = word.split_once('x')?;
        Some([width.parse().ok()?, height.parse().ok()?])
    })
}

/// Borders are often flat, so guesses look at the middle of the file.
pub fn middle_of(path: &Path, length: u64) -> Decoded<Vec<u8>> {
    const EXCERPT_BYTES: u64 = 1 << 18;
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(length.saturating_sub(EXCERPT_BYTES) / 8 * 4))?;
    let mut excerpt = Vec::new();
    file.take(EXCERPT_BYTES).read_to_end(&mut excerpt)?;
    Ok(excerpt)
}

/// The share of the floats that could be heights.
fn plausible_share(excerpt: &[u8], read: fn([u8; 4]) -> f32) -> f64 {
    let words = excerpt.as_chunks::<4>().0.iter().filter(|&&word| word != [0; 4]);
    // Four equal bytes are flat 8-bit ground, even where they make a likely float.
    let is_plausible = |word: [u8; 4]| {
        let value = read(word).abs();
        word != [word[0]; 4] && (value.is_nan() || (1e-7..1e5).contains(&value))
    };
    words.clone().filter(|&&word| is_plausible(word)).count() as f64 / words.count().max(1) as f64
}

fn looks_like_floats(excerpt: &[u8]) -> bool {
    plausible_share(excerpt, f32::from_le_bytes).max(plausible_share(excerpt, f32::from_be_bytes))
        > 0.95
}

pub fn looks_big_endian(excerpt: &[u8], sample: Sample) -> bool {
    if sample.is_float() {
        return plausible_share(excerpt, f32::from_be_bytes) > 0.95
            && plausible_share(excerpt, f32::from_le_bytes) < 0.5;
    }
    let words = excerpt.as_chunks::<2>().0;
    let roughness = |read: fn([u8; 2]) -> u16| -> u64 {
        let step = |pair: &[[u8; 2]]| read(pair[0]).wrapping_sub(read(pair[1])) as i16;
        words.windows(2).map(|pair| u64::from(step(pair).unsigned_abs())).sum()
    };
    // 8-bit heights shifted into the high byte are smoother when swapped, yet are not swapped.
    let first_byte_varies = words.iter().any(|word| word[0] != words[0][0]);
    first_byte_varies && roughness(u16::from_be_bytes) * 8 < roughness(u16::from_le_bytes)
}
