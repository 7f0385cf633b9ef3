//! The GPU's copy of a page table.

use std::sync::Arc;

use ash::vk::Format;

use crate::Result;
use crate::gpu::{Gpu, Image, Recorder, Region};
use crate::terrain::page_table::PageTable;

pub fn new(gpu: &Arc<Gpu>, table: &PageTable) -> Result<Image> {
    let format = if table.span > 0 { Format::R32_UINT } else { Format::R32G32B32A32_UINT };
    Image::texture(gpu, "page table", table.size, format, false)
}

pub fn upload_changes(
    recorder: &mut Recorder<'_>,
    image: &Image,
    table: &mut PageTable,
) -> Result<()> {
    table.take_changes().try_for_each(|(texel, words)| {
        recorder.write_texels(image, Region::new(texel, [1; 2]), &words)
    })
}
