//! Pictures that are read whole: textures, splat maps and small drapes.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::decoder::{MAX_BLOCK_BYTES, Seekable};
use super::fault::{Decoded, Fault};
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::plain::PlainRows;
use super::raster::{Meaning, Raster};
use super::whole::Limit;
use crate::Result;
use crate::terrain::picture::Picture;

const PICTURE: Limit = Limit { mib: 1024, kind: "a picture" };

/// Reads a PNG, a JPEG or a WebP, and says how many channels the file has.
pub fn read_picture(path: &Path) -> Result<(Picture, usize)> {
    let read = || decode_picture(&PICTURE.read(path)?);
    read().map_err(|fault| fault.in_file(path))
}

impl From<ImageError> for Fault {
    fn from(error: ImageError) -> Self {
        match error {
            ImageError::IoError(error) => error.into(),
            ImageError::Unsupported(cause) => Self::new(format_args!(
                "is not a PNG or a JPEG image of a kind that Orogen reads ({cause}); save it as one"
            )),
            _ => Self::damaged(error),
        }
    }
}

pub(super) fn decode_picture(bytes: &[u8]) -> Decoded<(Picture, usize)> {
    let mut reader = ImageReader::new(Cursor::new(bytes)).with_guessed_format()?;
    // The decoder paints the rest of a cut JPEG grey. A whole one has an end after its last scan.
    let last_marker = || bytes.windows(2).rfind(|it| matches!(it, [0xff, 0xd9 | 0xda]));
    if reader.format() == Some(ImageFormat::Jpeg) && last_marker() != Some(&[0xff, 0xd9]) {
        return Err(Fault::truncated("its last scan has no end"));
    }
    let mut limits = image::Limits::default();
    limits.max_alloc = Some(2 * MAX_BLOCK_BYTES);
    reader.limits(limits);
    let decoder = reader.into_decoder()?;
    let size @ [width, height]: [u32; 2] = decoder.dimensions().into();
    if !(1..=MAX_BLOCK_BYTES / 4).contains(&(u64::from(width) * u64::from(height))) {
        let remedy = "shrink it, or for a drape, save it as a tiled TIFF";
        let cause = format!("claims {width} × {height} pixels, too many to hold; {remedy}");
        return Err(Fault::new(cause).with_limit((MAX_BLOCK_BYTES / 4) as f64));
    }
    let channels = decoder.color_type().channel_count().into();
    let values = DynamicImage::from_decoder(decoder)?.into_rgba8().into_raw();
    Ok((Picture { size, pixels: values.as_chunks().0.to_vec() }, channels))
}

/// A picture as a raster of colours, which is decoded when its rows are asked for.
pub(super) fn open_raster(path: &Path) -> Decoded<Raster> {
    let size: [u32; 2] = ImageReader::open(path)?.with_guessed_format()?.into_dimensions()?.into();
    let own_path = path.to_owned();
    let decode = move || -> Decoded<Box<dyn Seekable>> {
        let (picture, _) = decode_picture(&PICTURE.read(&own_path)?)?;
        Ok(Box::new(Cursor::new(picture.pixels.into_flattened())))
    };
    let pixels =
        Pixels { channels: 4, alpha: Some(3), ..Pixels::single(Sample::U8, ByteOrder::Little) };
    let mut raster = Raster::new(path, size, pixels, PlainRows::new(size[0], Box::new(decode)));
    raster.meaning = Meaning::Colour;
    Ok(raster)
}
