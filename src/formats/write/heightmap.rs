//! 16-bit PNG, R16, R32, EXR and GeoTIFF heightmaps.

use std::io::{Seek, SeekFrom, Write};
use std::path::Path;

use super::{exr, geotiff};
use crate::Result;
use crate::formats::names::extension;
use crate::formats::png::{RANGE_KEYWORD, SPACING_KEYWORD};
use crate::formats::summary::for_each_strip;
use crate::store::{cannot_write, write_whole};
use crate::terrain::grid::{Grid, Quantisation, RowSource};

const FULL_SCALE: f64 = 65535.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Png16,
    R16,
    R32,
    Exr,
    GeoTiff,
}

impl Format {
    /// The format that a file's extension asks for.
    pub fn of(path: &Path) -> Option<Self> {
        match extension(path).as_str() {
            "png" => Some(Self::Png16),
            "r16" | "raw" => Some(Self::R16),
            "r32" => Some(Self::R32),
            "exr" => Some(Self::Exr),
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
    // Edited heights lie between the codes.
    let code = |height_m: f64| (height_m - offset_m) / rising.step_m;
    let [low, high] = [(code(low_m) + 0.1).floor(), (code(high_m) - 0.1).ceil()];
    if high - low > FULL_SCALE || high == low {
        return plain_m;
    }
    // A power of two divides the step without rounding.
    let codes_per_step = (FULL_SCALE / (high - low)).log2().floor().exp2();
    let first = if codes_per_step == 1.0 && low >= 0.0 && high <= FULL_SCALE { 0.0 } else { low };
    [first, first + FULL_SCALE / codes_per_step].map(|code| code * rising.step_m + offset_m)
}

/// How heights are kept in a file.
#[derive(Clone, Copy)]
pub struct Storage {
    pub format: Format,
    /// What the 16-bit formats span.
    pub range_m: [f64; 2],
    /// For the formats of bare samples.
    pub south_first: bool,
    pub exr_channel: &'static str,
}

impl Storage {
    fn bytes(self, heights_m: &[f32]) -> Vec<u8> {
        let [low_m, high_m] = self.range_m;
        let codes_per_m = FULL_SCALE / (high_m - low_m);
        let codes =
            heights_m.iter().map(|&it| ((f64::from(it) - low_m) * codes_per_m + 0.5) as u16);
        match self.format {
            Format::Png16 => codes.map(u16::to_be_bytes).collect::<Vec<_>>().into_flattened(),
            Format::R16 => codes.map(u16::to_le_bytes).collect::<Vec<_>>().into_flattened(),
            _ => heights_m.iter().map(|it| it.to_le_bytes()).collect::<Vec<_>>().into_flattened(),
        }
    }
}

/// Writes `source`, which only for a GeoTIFF may have no-data.
pub fn write_heightmap(
    source: &mut dyn RowSource,
    target: &Path,
    storage: Storage,
    rows_done: &dyn Fn(u32),
) -> Result<()> {
    write_whole(target, |file| match storage.format {
        Format::R16 | Format::R32 => write_bare(source, file, storage, target, rows_done),
        Format::Png16 => write_png(source, file, storage, target, rows_done),
        Format::Exr => exr::write(source, file, storage.exr_channel, target, rows_done),
        Format::GeoTiff => geotiff::write(source, file, target, rows_done),
    })
}

fn write_bare(
    source: &mut dyn RowSource,
    mut file: impl Write + Seek,
    storage: Storage,
    target: &Path,
    rows_done: &dyn Fn(u32),
) -> Result<()> {
    let Grid { width, height, .. } = *source.grid();
    for_each_strip(source, |first_row, heights_m| {
        rows_done(first_row);
        let bytes = storage.bytes(heights_m);
        let written = if storage.south_first {
            let rows = heights_m.len() / width as usize;
            let row_bytes = bytes.len() / rows;
            let start = (u64::from(height - first_row) - rows as u64) * row_bytes as u64;
            file.seek(SeekFrom::Start(start))
                .and_then(|_| bytes.rchunks(row_bytes).try_for_each(|row| file.write_all(row)))
        } else {
            file.write_all(&bytes)
        };
        written.map_err(|cause| cannot_write(target, cause))
    })
}

fn write_png(
    source: &mut dyn RowSource,
    file: impl Write,
    storage: Storage,
    target: &Path,
    rows_done: &dyn Fn(u32),
) -> Result<()> {
    let failed = |cause| cannot_write(target, cause);
    let Grid { width, height, spacing_m, .. } = *source.grid();
    let mut encoder = png::Encoder::new(file, width, height);
    encoder.set_color(png::ColorType::Grayscale);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_deflate_compression(png::DeflateCompression::Level(2));
    for (keyword, [first, second]) in
        [(RANGE_KEYWORD, storage.range_m), (SPACING_KEYWORD, spacing_m)]
    {
        encoder.add_text_chunk(keyword.into(), format!("{first},{second}")).map_err(failed)?;
    }
    let mut writer = encoder.write_header().map_err(failed)?;
    let mut rows = writer.stream_writer_with_size(1 << 18).map_err(failed)?;
    for_each_strip(source, |first_row, heights_m| {
        rows_done(first_row);
        rows.write_all(&storage.bytes(heights_m)).map_err(|cause| cannot_write(target, cause))
    })?;
    rows.finish().map_err(failed)?;
    writer.finish().map_err(failed)
}
