//! Colour images: textures and splat maps, which are read whole, and drapes.

use std::io::Cursor;
use std::path::Path;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::fault::{Decoded, Fault};
use super::geo::{Placement, sidecar};
use super::names::extension;
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::raster::{MAX_BLOCK_BYTES, Meaning, Raster};
use super::raw::PlainRows;
use super::whole::Limit;
use crate::terrain::drape::{DrapeShape, DrapeSource, Pixel, ReadPixels};
use crate::terrain::grid::Grid;
use crate::terrain::picture::Picture;
use crate::{Error, Result};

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

/// Opens an image to lay over `grid`. Returns it, and what was assumed.
pub fn open_drape(path: &Path, grid: &Grid) -> Result<(DrapeSource, Option<String>)> {
    let is_tiff = matches!(extension(path).as_str(), "tif" | "tiff");
    let (size_px, placement, read_rows) =
        if is_tiff { tiff_rows(path)? } else { whole_rows(path)? };
    let last = [grid.width, grid.height].map(|side| f64::from(side - 1));
    let mut shape = DrapeShape { size_px, corners: [[0.0; 2], last] };
    let located = placement.and_then(|placement| Some((placement.origin?, placement.step)));
    let mut note = None;
    if let (Some((origin, step)), Some(ground)) = (located, &grid.georeference) {
        let sample = |axis: usize, pixel: f64| {
            (origin[axis] + (pixel - 0.5) * step[axis] - ground.origin[axis]) / ground.step[axis]
        };
        let corners = [[0; 2], size_px].map(|at| [0, 1].map(|axis| sample(axis, at[axis].into())));
        if (0..2).any(|axis| corners[0][axis] >= last[axis] || corners[1][axis] <= 0.0) {
            let remedy = "if its coordinate system differs, convert it with `gdalwarp -t_srs`";
            return Err(Error::file(path, format_args!("does not overlap the terrain; {remedy}")));
        }
        shape.corners = corners;
    } else {
        let [across, down] = shape.pixel_span();
        let stretch = across * grid.spacing_m[0] / (down * grid.spacing_m[1]);
        note = (stretch.ln().abs() > 0.02).then(|| {
            let name = path.display();
            format!("{name} has no place on the map and is stretched {stretch:.2}:1 to fit.")
        });
    }
    shape.layout().map_err(|cause| Error::file(path, cause))?;
    Ok((DrapeSource { shape, read_rows }, note))
}

type Rows = ([u32; 2], Option<Placement>, Box<ReadPixels>);

fn whole_rows(path: &Path) -> Result<Rows> {
    let Picture { size, pixels } = read_picture(path)?.0;
    // This raster is never read: it only carries the path to the world file, and its answer back.
    let unread = Pixels::single(Sample::U8, ByteOrder::Little);
    let mut raster = Raster::new(path, size, unread, PlainRows::of_file(path, size[0]));
    sidecar::apply(&mut raster).map_err(|fault| fault.in_file(path))?;
    let read_rows = move |first_row: u32, out: &mut [Pixel]| {
        for (row, out) in (first_row..).zip(out.chunks_mut(size[0] as usize)) {
            let row = if raster.south_first { size[1] - 1 - row } else { row };
            for (out, &pixel) in out.iter_mut().zip(&pixels[row as usize * size[0] as usize..]) {
                let alpha = u16::from(pixel[3]);
                *out = pixel.map(|value| ((u16::from(value) * alpha + 127) / 255) as u8);
                out[3] = pixel[3];
            }
        }
        Ok(())
    };
    Ok((size, raster.placement, Box::new(read_rows)))
}

fn tiff_rows(path: &Path) -> Result<Rows> {
    let in_file = |fault: Fault| fault.in_file(path);
    let mut raster = super::tiff::open(path).map_err(in_file)?;
    sidecar::apply(&mut raster).map_err(in_file)?;
    if raster.pixels.sample != Sample::U8 {
        let remedy = "convert it with `gdal_translate -ot Byte -scale FILE out.tif`";
        return Err(Error::file(path, format_args!("does not hold 8-bit colours; {remedy}")));
    }
    raster.pixels.packed = raster.meaning == Meaning::Colour;
    let grey_to_packed = if raster.pixels.packed { 1 } else { 0x01_0101 };
    if raster.pixels.packed {
        raster.pixels.nodata = raster.pixels.nodata.map(|value| value * f64::from(0x01_0101));
    }
    let (size, placement) = (raster.size, raster.placement.clone());
    let read_rows = move |first_row: u32, out: &mut [Pixel]| {
        let mut values = vec![0.0; out.len()];
        raster.read_rows(first_row, &mut values)?;
        for (out, value) in out.iter_mut().zip(values) {
            let packed = (value as u32 * grey_to_packed) << 8 | 0xff;
            *out = if value.is_nan() { [0; 4] } else { packed.to_be_bytes() };
        }
        Ok(())
    };
    Ok((size, placement, Box::new(read_rows)))
}
