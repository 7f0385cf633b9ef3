//! An image's colours row by row, and where it says that it lies.

use std::path::Path;

use crate::Result;
use crate::formats::fault::{Decoded, Fault};
use crate::formats::names::extension;
use crate::formats::pixels::{Packing, Sample};
use crate::formats::raster::{Meaning, Raster};
use crate::formats::tiff::Purpose;
use crate::formats::{picture, sidecar, tiff};
use crate::terrain::color::premultiplied;
use crate::terrain::drape::Pixel;

const GREY_TO_RGB: u32 = 0x01_0101;

pub struct Photo {
    pub raster: Raster,
    /// A PNG or a JPEG is held whole, and keeps its shades of alpha.
    whole: Option<Vec<Pixel>>,
}

impl Photo {
    pub fn open(path: &Path) -> Decoded<Self> {
        let (mut raster, whole) = if matches!(extension(path).as_str(), "tif" | "tiff") {
            (tiff::open(path, Purpose::Colours)?, None)
        } else {
            let (picture, _) = picture::read_picture(path)?;
            (picture::open_raster(path)?, Some(picture.pixels))
        };
        sidecar::apply(&mut raster)?;
        if raster.pixels.sample != Sample::U8 && raster.palette.is_empty() {
            let remedy = "convert it with `gdal_translate -ot Byte -scale FILE out.tif`";
            return Err(Fault::new(format_args!("does not hold 8-bit colours; {remedy}")));
        }
        if raster.meaning == Meaning::Colour {
            raster.pixels.packing = Some(Packing::Unsigned);
        } else if raster.palette.is_empty() {
            let last = raster.pixels.full_scale() as u32;
            raster.palette =
                (0..=last).map(|grey| (grey * 255 / last * GREY_TO_RGB) as f32).collect();
        }
        Ok(Self { raster, whole })
    }

    /// Whole rows, in the stored order unless the raster says that the southern one is first.
    pub fn read_rows(&mut self, first_row: u32, out: &mut [Pixel]) -> Result<()> {
        let [width, height] = self.raster.size.map(|side| side as usize);
        let Some(pixels) = &self.whole else {
            let mut values = vec![0.0; out.len()];
            self.raster.read_rows(first_row, &mut values)?;
            for (out, value) in out.iter_mut().zip(values) {
                *out = if value.is_nan() {
                    [0; 4]
                } else {
                    ((value as u32) << 8 | 0xff).to_be_bytes()
                };
            }
            return Ok(());
        };
        let mut marks = vec![1.0; width];
        for (row, out) in (first_row as usize..).zip(out.chunks_mut(width)) {
            let row = if self.raster.south_first { height - 1 - row } else { row };
            if let Some(mask) = &mut self.raster.mask {
                mask.read_rows(row as u32, &mut marks)?;
            }
            for ((out, &pixel), &mark) in out.iter_mut().zip(&pixels[row * width..]).zip(&marks) {
                let [rgb @ .., _] = pixel;
                let is_void = mark == 0.0 || self.raster.pixels.marks_void(rgb, 0);
                *out = if is_void { [0; 4] } else { premultiplied(pixel) };
            }
        }
        Ok(())
    }
}
