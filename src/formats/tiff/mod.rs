//! TIFF, BigTIFF and COG: the first image, which is the full-resolution one, and its mask.
//!
//! The `tiff` crate reads the tags. Chunks go straight to the compression crates, because its own
//! reader fails on some valid LZW edge tiles, and negates white-is-zero heights.

mod chunks;
mod codec;
mod directory;
mod file;
mod image_codec;
mod predictor;
mod tags;

use std::io::BufReader;
use std::path::Path;

use tiff::tags::Tag;

use self::chunks::Chunks;
pub use self::directory::Purpose;
use self::directory::{Tiff, short, shorts, unsupported};
use self::file::TiffFile;
pub use self::tags::GDAL_METADATA;
use super::fault::{Decoded, Fault};
use super::gdal_xml::Metadata;
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::raster::{Meaning, Raster, checked_size};
use crate::store::Mirror;

const WHITE_IS_ZERO: u16 = 0;
const RGB: u16 = 2;
const PALETTE: u16 = 3;
const MASK: u16 = 4;
const YCBCR: u16 = 6;
const JPEG: u16 = 7;
/// A mask follows its image, or at the latest that image's overviews.
const MAX_IMAGES: usize = 64;

fn start(file: &TiffFile) -> Decoded<Tiff> {
    Ok(Tiff::new(BufReader::new(file.open()?))?)
}

pub fn open(path: &Path, purpose: Purpose) -> Decoded<Raster> {
    open_file(path, &TiffFile::Local(path.to_owned()), purpose)
}

pub fn open_remote(name: &Path, mirror: Mirror) -> Decoded<Raster> {
    open_file(name, &TiffFile::Remote(mirror), Purpose::Heights)
}

fn open_file(path: &Path, file: &TiffFile, purpose: Purpose) -> Decoded<Raster> {
    let mut tiff = start(file)?;
    let mut raster = image(path, file, &mut tiff, purpose)?;
    let metadata = tags::describe(&mut tiff, &mut raster)?;
    interpret_bands(&mut tiff, &mut raster, &metadata, purpose)?;
    raster.mask = internal_mask(file, &mut tiff, &mut raster)?.map(Box::new);
    file.check_requests()?;
    Ok(raster)
}

/// Opens a `.msk` file for a raster of `size`.
pub fn open_mask(path: &Path, size: [u32; 2]) -> Decoded<Raster> {
    let file = TiffFile::Local(path.to_owned());
    let mask = image(path, &file, &mut start(&file)?, Purpose::Heights)?;
    let misfit = || Fault::new("is the mask of a raster of another size; remove it");
    (mask.size == size).then_some(mask).ok_or_else(misfit)
}

/// The stored values of the current image.
fn image(path: &Path, file: &TiffFile, tiff: &mut Tiff, purpose: Purpose) -> Decoded<Raster> {
    let (width, height) = tiff.dimensions()?;
    let size = checked_size(width.into(), height.into())?;
    let order = match tiff.byte_order() {
        tiff::tags::ByteOrder::BigEndian => ByteOrder::Big,
        tiff::tags::ByteOrder::LittleEndian => ByteOrder::Little,
    };
    let bits = short(tiff, Tag::BitsPerSample, 1)?;
    let sample = sample_type(short(tiff, Tag::SampleFormat, 1)?, bits)?;
    let channels = short(tiff, Tag::SamplesPerPixel, 1)?.into();
    let pixels = Pixels { bits: bits.into(), channels, ..Pixels::single(sample, order) };
    Ok(Raster::new(path, size, pixels, Chunks::new(file, tiff, &pixels, purpose)?))
}

fn sample_type(format: u16, bits: u16) -> Decoded<Sample> {
    Ok(match (format, bits) {
        // Programs disagree on the order of three bytes.
        (1..=3, 24) => {
            return Err(Fault::new(
                "has 24-bit samples; convert it with `gdal_translate -ot Float32 FILE out.tif`",
            ));
        }
        (1 | 4, 1..=8) => Sample::U8,
        (1 | 4, 9..=16) => Sample::U16,
        (1 | 4, 17..=32) => Sample::U32,
        (1 | 4, 64) => Sample::U64,
        (2, 8) => Sample::I8,
        (2, 16) => Sample::I16,
        (2, 32) => Sample::I32,
        (2, 64) => Sample::I64,
        (3, 16) => Sample::F16,
        (3, 32) => Sample::F32,
        (3, 64) => Sample::F64,
        (5 | 6, _) => return Err(unsupported("complex numbers")),
        _ => return Err(unsupported(format_args!("{bits}-bit samples of format {format}"))),
    })
}

/// Tells colours, alpha and a palette from bands of numbers.
fn interpret_bands(
    tiff: &mut Tiff,
    raster: &mut Raster,
    metadata: &Metadata,
    purpose: Purpose,
) -> Decoded<()> {
    let photometric = short(tiff, Tag::PhotometricInterpretation, 1)?;
    let is_jpeg = short(tiff, Tag::Compression, 1)? == JPEG;
    if photometric > MASK && !(photometric == YCBCR && is_jpeg) {
        return Err(unsupported("a colour space for print or video"));
    }
    let Pixels { channels, bits, .. } = raster.pixels;
    // An extra sample of no stated kind is a further band, such as near infrared.
    let extras = shorts(tiff, Tag::ExtraSamples)?;
    let alpha = extras.iter().position(|kind| matches!(kind, 1 | 2));
    let alpha = alpha.and_then(|extra| (channels + extra).checked_sub(extras.len()));
    raster.pixels.alpha = raster.pixels.alpha.or(alpha.filter(|&band| band > 0));
    let bands = channels - usize::from(raster.pixels.alpha.is_some());

    let named =
        ["red", "green", "blue"].map(|colour| metadata.band_of(colour).filter(|&it| it < channels));
    let is_named = named.iter().all(Option::is_some);
    let is_colour = matches!(photometric, RGB | YCBCR) || is_named || purpose == Purpose::Colours;
    if is_colour && bands >= 3 && bits == 8 && raster.pixels.sample == Sample::U8 {
        raster.meaning = Meaning::Colour;
        raster.pixels.rgb = if is_named { named.map(Option::unwrap_or_default) } else { [0, 1, 2] };
    } else if photometric == PALETTE {
        apply_palette(&shorts(tiff, Tag::ColorMap)?, raster, purpose);
    } else if photometric == WHITE_IS_ZERO && purpose == Purpose::Colours && bits <= 8 {
        let last = (1 << bits) - 1;
        raster.palette =
            (0..=last).map(|grey| ((last - grey) * 255 / last * 0x01_0101) as f32).collect();
    } else if bands > 1 {
        raster.notes.push(format!("Heights are taken from the first of {bands} bands; `gdal_translate -b N` picks another."));
    }
    Ok(())
}

/// A map's palette only tints its heights. A picture's palette of greys holds them.
fn apply_palette(map: &[u16], raster: &mut Raster, purpose: Purpose) {
    let count = map.len() / 3;
    let colours =
        (0..count).map(|index| [0, 1, 2].map(|plane| (map[plane * count + index] >> 8) as u8));
    let is_grey = colours.clone().all(|[red, green, blue]| red == green && red == blue);
    if purpose == Purpose::Colours {
        raster.palette = colours
            .map(|[red, green, blue]| u32::from_be_bytes([0, red, green, blue]) as f32)
            .collect();
    } else if is_grey && raster.to_map.is_none() && raster.pixels.bits <= 8 {
        raster.palette = colours.map(|[grey, ..]| grey.into()).collect();
        raster.pixels.bits = 8;
    } else {
        raster.notes.push(
            "The palette is ignored, and the numbers that index it are taken as heights.".into(),
        );
    }
}

fn internal_mask(file: &TiffFile, tiff: &mut Tiff, raster: &mut Raster) -> Decoded<Option<Raster>> {
    const IS_MASK: u32 = 4;
    for _ in 0..MAX_IMAGES {
        if !tiff.more_images() {
            break;
        }
        if let Err(cause) = tiff.next_image() {
            raster.notes.push(format!(
                "A further image in the file cannot be read ({cause}), so any mask is ignored."
            ));
            break;
        }
        let kind = tiff.find_tag_unsigned::<u32>(Tag::NewSubfileType)?;
        if kind == Some(IS_MASK) && <[u32; 2]>::from(tiff.dimensions()?) == raster.size {
            return image(&raster.path, file, tiff, Purpose::Heights).map(Some);
        }
    }
    Ok(None)
}
