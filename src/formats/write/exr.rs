//! OpenEXR of 32-bit float metres, in one channel of compressed scan lines.

use std::io::{Seek, Write};
use std::path::Path;

use exr::block::writer::ChunksWriter;
use exr::block::{BlockIndex, UncompressedBlock};
use exr::math::Vec2;
use exr::meta::BlockDescription;
use exr::meta::attribute::{AttributeValue, ChannelDescription, LineOrder, SampleType};
use exr::meta::header::Header;
use exr::prelude::Compression;
use rayon::prelude::*;

use crate::Result;
use crate::formats::exr::SPACING_ATTRIBUTE;
use crate::store::cannot_write;
use crate::terrain::grid::{Grid, RowSource};

const COMPRESSION: Compression = Compression::ZIP16;
/// Blocks that are compressed at once.
const BATCH: usize = 8;

pub fn write(
    source: &mut dyn RowSource,
    file: impl Write + Seek,
    channel: &str,
    target: &Path,
    rows_done: &dyn Fn(u32),
) -> Result<()> {
    let Grid { width, height, spacing_m: [x_m, z_m], .. } = *source.grid();
    let [width, height] = [width, height].map(|side| side as usize);
    let channels = vec![ChannelDescription::new(channel, SampleType::F32, true)];
    let mut header = Header::new("heights".into(), (width, height), channels.into()).with_encoding(
        COMPRESSION,
        BlockDescription::ScanLines,
        LineOrder::Increasing,
    );
    // Some readers take a named layer for one part of several.
    header.own_attributes.layer_name = None;
    let spacing = AttributeValue::Text(format!("{x_m},{z_m}").as_str().into());
    header.own_attributes.other.insert(SPACING_ATTRIBUTE.into(), spacing);

    let block_rows = COMPRESSION.scan_lines_per_block();
    let mut read = Ok(());
    let written = exr::block::write(file, vec![header].into(), true, |meta, writer| {
        let mut strip = Vec::new();
        for first_row in (0..height).step_by(BATCH * block_rows) {
            rows_done(first_row as u32);
            strip.resize((BATCH * block_rows).min(height - first_row) * width, 0.0);
            read = source.read_rows(first_row as u32, &mut strip);
            if read.is_err() {
                return Err(exr::error::Error::Aborted);
            }
            let compress = |(number, heights_m): (usize, &[f32])| {
                let index = BlockIndex {
                    layer: 0,
                    pixel_position: Vec2(0, first_row + number * block_rows),
                    pixel_size: Vec2(width, heights_m.len() / width),
                    level: Vec2(0, 0),
                };
                let data = bytemuck::cast_slice(heights_m).to_vec();
                UncompressedBlock { index, data }.compress_to_chunk(&meta.headers)
            };
            let chunks: Vec<_> =
                strip.par_chunks(block_rows * width).enumerate().map(compress).collect();
            for (number, chunk) in (first_row / block_rows..).zip(chunks) {
                writer.write_chunk(number, chunk?)?;
            }
        }
        Ok(())
    });
    read.and(written.map_err(|cause| cannot_write(target, cause)))
}
