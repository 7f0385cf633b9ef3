//! 16-bit PNG, R16, R32 and GeoTIFF heightmaps.

use std::io::Write;
use std::path::Path;

use super::geotiff;
use crate::Result;
use crate::formats::names::extension;
use crate::formats::png::{RANGE_KEYWORD, SPACING_KEYWORD};
use crate::formats::summary::for_each_strip;
use crate::store::{cannot_write, write_whole};
use crate::terrain::grid::{Quantisation, RowSource};

const FULL_SCALE: f64 = 65535.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png16,
    R16,
    R32,
    GeoTiff,
}

impl Format {
    /// The format that a file's extension asks for.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "png" => Some(Self::Png16),
            "r16" | "raw" => Some(Self::R16),
            "r32" => Some(Self::R32),
            "tif" | "tiff" => Some(Self::GeoTiff),
            _ => None,
        }
    }

    /// Whether it stores 16-bit shares of a range, and not metres.
    pub fn is_quantised(self) -> bool {
        matches!(self, Self::Png16 | Self::R16)
    }
}

/// A 16-bit range over `extremes_m`. If the heights are integers that fit, its codes land on them
/// exactly, at the price of leaving up to half of the range unused.
pub fn lossless_range_m(extremes_m: [f32; 2], quantisation: Option<Quantisation>) -> [f64; 2] {
    let [low_m, high_m] = extremes_m.map(f64::from);
    let plain_m = [low_m, if high_m > low_m { high_m } else { low_m + 1.0 }];
    let Some(Quantisation { step_m, offset_m }) = quantisation else {
        return plain_m;
    };
    let rising = Quantisation { step_m: step_m.abs(), offset_m };
    let [low, high] = extremes_m.map(|height_m| rising.code(height_m));
    if high - low > FULL_SCALE || high == low {
        return plain_m;
    }
    // A power of two divides the step without rounding.
    let codes_per_step = (FULL_SCALE / (high - low)).log2().floor().exp2();
    let first = if codes_per_step == 1.0 && low >= 0.0 && high <= FULL_SCALE { 0.0 } else { low };
    [first, first + FULL_SCALE / codes_per_step].map(|code| code * rising.step_m + offset_m)
}

/// Writes `source`, which only for a GeoTIFF may have no-data. The 16-bit formats span `range_m`.
pub fn write_heightmap(
    source: &mut dyn RowSource,
    target: &Path,
    format: Format,
    range_m: [f64; 2],
    rows_done: &dyn Fn(u32),
) -> Result<()> {
    let grid = source.grid().clone();
    let codes_per_m = FULL_SCALE / (range_m[1] - range_m[0]);
    let code = |height_m: f32| ((f64::from(height_m) - range_m[0]) * codes_per_m + 0.5) as u16;
    let mut copy_to = |sink: &mut dyn Write| {
        for_each_strip(source, |first_row, heights_m| {
            rows_done(first_row);
            let heights_m = heights_m.iter();
            let bytes = match format {
                Format::Png16 => {
                    heights_m.map(|&h| code(h).to_be_bytes()).collect::<Vec<_>>().into_flattened()
                }
                Format::R16 => {
                    heights_m.map(|&h| code(h).to_le_bytes()).collect::<Vec<_>>().into_flattened()
                }
                _ => heights_m.map(|h| h.to_le_bytes()).collect::<Vec<_>>().into_flattened(),
            };
            sink.write_all(&bytes).map_err(|cause| cannot_write(target, cause))
        })
    };
    match format {
        Format::R16 | Format::R32 => write_whole(target, |file| copy_to(file)),
        Format::GeoTiff => {
            write_whole(target, |file| geotiff::write(source, file, target, rows_done))
        }
        Format::Png16 => write_whole(target, |file| {
            let failed = |cause| cannot_write(target, cause);
            let mut encoder = png::Encoder::new(file, grid.width, grid.height);
            encoder.set_color(png::ColorType::Grayscale);
            encoder.set_depth(png::BitDepth::Sixteen);
            encoder.set_deflate_compression(png::DeflateCompression::Level(2));
            for (keyword, [first, second]) in
                [(RANGE_KEYWORD, range_m), (SPACING_KEYWORD, grid.spacing_m)]
            {
                encoder
                    .add_text_chunk(keyword.into(), format!("{first},{second}"))
                    .map_err(failed)?;
            }
            let mut writer = encoder.write_header().map_err(failed)?;
            let mut rows = writer.stream_writer_with_size(1 << 18).map_err(failed)?;
            copy_to(&mut rows)?;
            rows.finish().map_err(failed)?;
            writer.finish().map_err(failed)
        }),
    }
}
