//! TIFF, BigTIFF and COG: the first band of the first image, which is the full-resolution one.
//!
//! The `tiff` crate reads the tags. Chunks go straight to the compression crates, because its own
//! reader fails on some valid LZW edge tiles, and negates white-is-zero heights.

mod chunks;
mod codec;
mod tags;

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use tiff::TiffError;
use tiff::tags::Tag;

use self::chunks::Chunks;
pub use self::tags::GDAL_METADATA;
use super::fault::{Decoded, Fault};
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::raster::{Meaning, Raster, checked_size};

type Tiff = tiff::decoder::Decoder<BufReader<File>>;

const CONVERT: &str =
    "convert it with `gdal_translate -b 1 -co COMPRESS=DEFLATE -co TILED=YES FILE out.tif`";
const PHOTOMETRIC_RGB: u16 = 2;

impl From<TiffError> for Fault {
    fn from(error: TiffError) -> Self {
        match error {
            TiffError::IoError(error) => error.into(),
            TiffError::UnsupportedError(cause) => unsupported(cause),
            TiffError::LimitsExceeded => {
                Self::damaged("its header claims more than the file holds")
            }
            _ => Self::damaged(error),
        }
    }
}

fn unsupported(cause: impl std::fmt::Display) -> Fault {
    Fault::new(format!("is a kind of TIFF that Orogen does not read ({cause}); {CONVERT}"))
}

fn short(tiff: &mut Tiff, tag: Tag, default: u16) -> Decoded<u16> {
    let values = tiff.find_tag_unsigned_vec::<u16>(tag)?;
    Ok(values.and_then(|values| values.first().copied()).unwrap_or(default))
}

fn sample_type(tiff: &mut Tiff) -> Decoded<Sample> {
    Ok(match (short(tiff, Tag::SampleFormat, 1)?, short(tiff, Tag::BitsPerSample, 1)?) {
        (1, 8) => Sample::U8,
        (1, 16) => Sample::U16,
        (1, 32) => Sample::U32,
        (1, 64) => Sample::U64,
        (2, 8) => Sample::I8,
        (2, 16) => Sample::I16,
        (2, 32) => Sample::I32,
        (2, 64) => Sample::I64,
        (3, 16) => Sample::F16,
        (3, 32) => Sample::F32,
        (3, 64) => Sample::F64,
        (format, bits) => {
            return Err(unsupported(format_args!("{bits}-bit samples of format {format}")));
        }
    })
}

pub fn open(path: &Path) -> Decoded<Raster> {
    let mut tiff = Tiff::new(BufReader::new(File::open(path)?))?;
    let (width, height) = tiff.dimensions()?;
    let size = checked_size(width.into(), height.into())?;
    let sample = sample_type(&mut tiff)?;
    let bands = short(&mut tiff, Tag::SamplesPerPixel, 1)?;
    let is_planar = short(&mut tiff, Tag::PlanarConfiguration, 1)? == 2;
    let photometric = short(&mut tiff, Tag::PhotometricInterpretation, 1)?;
    if photometric > PHOTOMETRIC_RGB {
        return Err(unsupported("a palette or a print colour space"));
    }
    let is_colour = photometric == PHOTOMETRIC_RGB && bands >= 3 && sample == Sample::U8;
    if is_colour && is_planar {
        return Err(Fault::new(
            "keeps its colours in separate planes; convert it with `gdal_translate -co INTERLEAVE=PIXEL FILE out.tif`",
        ));
    }
    let channels = if is_planar { 1 } else { bands.into() };
    let order = match tiff.byte_order() {
        tiff::tags::ByteOrder::BigEndian => ByteOrder::Big,
        tiff::tags::ByteOrder::LittleEndian => ByteOrder::Little,
    };
    let pixels =
        Pixels { channels, nodata: tags::nodata(&mut tiff), ..Pixels::single(sample, order) };
    let chunks = Chunks::new(path, &mut tiff, size, &pixels)?;
    let mut raster = Raster::new(path, size, pixels, chunks);
    tags::describe(&mut tiff, &mut raster)?;
    if is_colour {
        raster.meaning = Meaning::Colour;
    } else if bands > 1 {
        raster.notes.push(format!("Heights are taken from the first of {bands} bands; `gdal_translate -b N` picks another."));
    }
    Ok(raster)
}
