//! The methods that store a TIFF chunk as an image with a size of its own: JPEG, WebP and LERC.

use std::io::Cursor;

use image::{DynamicImage, ImageDecoder};
use lerc::SampleData;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::formats::fault::{Decoded, Fault};

/// Where the top rows of a chunk go.
pub struct Canvas<'a> {
    pub bytes: &'a mut [u8],
    /// Columns and rows of a whole chunk.
    pub shape: [usize; 2],
    pub channels: usize,
    pub sample_bytes: usize,
}

fn misfit() -> Fault {
    Fault::damaged("a strip or tile is not of the size that the header claims")
}

impl Canvas<'_> {
    /// No method swells its data by as much, whatever length the header gives.
    pub fn most_packed_bytes(&self) -> u64 {
        2 * (self.shape[0] * self.shape[1] * self.channels * self.sample_bytes) as u64 + (1 << 20)
    }

    /// This comes before decoding, so that a chunk's own header cannot claim more memory.
    fn check(&self, [width, height]: [u32; 2]) -> Decoded<()> {
        let fits = width as usize == self.shape[0]
            && height as usize <= self.shape[1].next_multiple_of(16);
        fits.then_some(()).ok_or_else(misfit)
    }

    fn fill(self, decoded: &[u8]) -> Decoded<()> {
        self.bytes.copy_from_slice(decoded.get(..self.bytes.len()).ok_or_else(misfit)?);
        Ok(())
    }
}

/// `image` takes any three channels for luma and chroma, where only the TIFF knows what they are.
pub fn jpeg(tables: &[u8], packed: &[u8], is_ycbcr: bool, canvas: Canvas<'_>) -> Decoded<()> {
    let whole = match tables {
        [start @ .., 0xff, 0xd9] => [start, packed.get(2..).unwrap_or_default()].concat(),
        _ => packed.to_vec(),
    };
    let options = DecoderOptions::default().set_max_width(65_535).set_max_height(65_535);
    let mut header = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(&whole), options);
    header.decode_headers().map_err(Fault::damaged)?;
    let (info, stored) = header.info().zip(header.input_colorspace()).ok_or_else(misfit)?;
    canvas.check([info.width.into(), info.height.into()])?;
    if usize::from(info.components) != canvas.channels {
        return Err(misfit());
    }
    let options = options.jpeg_set_out_colorspace(if is_ycbcr { ColorSpace::RGB } else { stored });
    let mut decoder = zune_jpeg::JpegDecoder::new_with_options(ZCursor::new(&whole), options);
    canvas.fill(&decoder.decode().map_err(Fault::damaged)?)
}

pub fn webp(packed: &[u8], canvas: Canvas<'_>) -> Decoded<()> {
    let decoder =
        image::codecs::webp::WebPDecoder::new(Cursor::new(packed)).map_err(Fault::damaged)?;
    canvas.check(decoder.dimensions().into())?;
    let image = DynamicImage::from_decoder(decoder).map_err(Fault::damaged)?;
    match canvas.channels {
        3 => canvas.fill(&image.into_rgb8()),
        4 => canvas.fill(&image.into_rgba8()),
        _ => Err(misfit()),
    }
}

/// The blob's own mask stands for NaN among floats, and for an alpha channel that it leaves out.
pub fn lerc(blob: &[u8], canvas: Canvas<'_>) -> Decoded<()> {
    let info = lerc::decode_info(blob).map_err(Fault::damaged)?;
    canvas.check([info.width, info.height])?;
    let depth = info.depth as usize;
    if depth == 0 || info.bands != 1 || !(depth..=depth + 1).contains(&canvas.channels) {
        return Err(misfit());
    }
    let image = lerc::decode(blob).map_err(Fault::damaged)?;
    let (values, void): (&[u8], &[u8]) = match &image.data {
        SampleData::I8(values) => (bytemuck::cast_slice(values), &[0]),
        SampleData::U8(values) => (values, &[0]),
        SampleData::I16(values) => (bytemuck::cast_slice(values), &[0; 2]),
        SampleData::U16(values) => (bytemuck::cast_slice(values), &[0; 2]),
        SampleData::I32(values) => (bytemuck::cast_slice(values), &[0; 4]),
        SampleData::U32(values) => (bytemuck::cast_slice(values), &[0; 4]),
        // These are NaN in either byte order.
        SampleData::F32(values) => (bytemuck::cast_slice(values), &[0xff; 4]),
        SampleData::F64(values) => (bytemuck::cast_slice(values), &[0xff; 8]),
    };
    let pixels = canvas.bytes.chunks_exact_mut(canvas.channels * void.len());
    let stored = values.chunks_exact(depth * void.len());
    if void.len() != canvas.sample_bytes || stored.len() < pixels.len() {
        return Err(misfit());
    }
    let mask = image.valid_masks.first().ok_or_else(misfit)?;
    for (index, (pixel, stored)) in pixels.zip(stored).enumerate() {
        if mask.is_valid(index) {
            let (samples, alpha) = pixel.split_at_mut(stored.len());
            samples.copy_from_slice(stored);
            alpha.fill(u8::MAX);
        } else {
            pixel.fill(void[0]);
        }
    }
    Ok(())
}
