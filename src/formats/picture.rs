//! Colour images: textures and splat maps, which are read whole, and drapes.

use std::io::Cursor;
use std::path::Path;

use super::detect::extension;
use super::geo::{Placement, sidecar};
use super::options::ByteOrder;
use super::pixels::{Pixels, Sample};
use super::raster::{Decoded, Fault, MAX_BLOCK_BYTES, Meaning, Raster};
use super::raw::PlainRows;
use crate::terrain::drape::{DrapeShape, DrapeSource, Pixel, ReadPixels};
use crate::terrain::grid::Grid;
use crate::terrain::picture::Picture;
use crate::{Error, Result};

/// Reads a PNG or a JPEG, and says how many channels the file has.
pub fn read_picture(path: &Path) -> Result<(Picture, usize)> {
    let read = || decode_picture(&std::fs::read(path)?);
    read().map_err(|fault| fault.in_file(path))
}

pub(super) fn decode_picture(bytes: &[u8]) -> Decoded<(Picture, usize)> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => decode_png(bytes),
        [0xff, 0xd8, ..] => decode_jpeg(bytes),
        _ => Err(Fault("is not a PNG or a JPEG image; save it as one".into())),
    }
}

fn check_size([width, height]: [u32; 2]) -> Decoded<()> {
    if 4 * u64::from(width) * u64::from(height) > MAX_BLOCK_BYTES || width.min(height) == 0 {
        let remedy = "shrink it, or for a drape, save it as a tiled TIFF";
        return Err(Fault(format!("claims {width} × {height} pixels, too many to hold; {remedy}")));
    }
    Ok(())
}

fn decode_png(bytes: &[u8]) -> Decoded<(Picture, usize)> {
    let mut decoder = png::Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(png::Transformations::normalize_to_color8());
    let mut reader = decoder.read_info()?;
    let size = reader.info().size().into();
    check_size(size)?;
    let mut values = vec![0; reader.output_buffer_size().unwrap_or(0)];
    let channels = reader.next_frame(&mut values)?.color_type.samples();
    Ok((expand(size, &values, channels), channels))
}

fn decode_jpeg(bytes: &[u8]) -> Decoded<(Picture, usize)> {
    use zune_jpeg::zune_core::bytestream::ZCursor;
    use zune_jpeg::zune_core::options::DecoderOptions;
    let options = DecoderOptions::default().set_max_width(65_535).set_max_height(65_535);
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(
        ZCursor::new(bytes),
        options.set_strict_mode(true),
    );
    decoder.decode_headers().map_err(Fault::damaged)?;
    let size = decoder.info().map_or([0; 2], |info| [info.width.into(), info.height.into()]);
    check_size(size)?;
    let values = decoder.decode().map_err(Fault::damaged)?;
    let channels = values.len() / (size[0] as usize * size[1] as usize);
    Ok((expand(size, &values, channels), channels))
}

fn expand(size: [u32; 2], values: &[u8], channels: usize) -> Picture {
    let pixel = |pixel: &[u8]| match *pixel {
        [red, green, blue, alpha] => [red, green, blue, alpha],
        [red, green, blue] => [red, green, blue, u8::MAX],
        [grey, alpha] => [grey, grey, grey, alpha],
        _ => [pixel[0], pixel[0], pixel[0], u8::MAX],
    };
    Picture { size, pixels: values.chunks_exact(channels.max(1)).map(pixel).collect() }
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
    // The reader's advice keeps one band, as heights want.
    let in_file = |Fault(cause)| {
        let bands = if cause.contains("palette") { "-expand rgb -co" } else { "-co" };
        Error::file(path, cause.replace("-b 1 -co", bands))
    };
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
