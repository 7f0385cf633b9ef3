//! The GPU's copy of the resident tiles. See shaders/include/atlas.glsl.

use std::sync::Arc;

use ash::vk::{self, Format};

use super::page_image;
use super::payload::{BLOCK_CELLS, Payload};
use super::shaders::{constant, slot};
use crate::advice::Setting;
use crate::geom::Layout;
use crate::gpu::{Buffer, Gpu, Image, Inputs, PagedAtlas, Recorder, Slots};
use crate::terrain::Description;
use crate::terrain::page_table::PageTable;
use crate::terrain::tile::NodeRecord;
use crate::{Error, Result};

/// Slots are numbered in 16 bits, and their records must fit the guaranteed 128 MiB of a buffer.
const MAX_SLOTS: u64 = 1 << 15;

pub struct Samplers {
    pub nearest: vk::Sampler,
    /// It filters, and takes places in texels.
    pub by_texel: vk::Sampler,
}

/// As many slots of `side` texels as the budget holds, and no more than there are tiles.
pub fn slots_within(
    gpu: &Gpu,
    layout: &Layout,
    side: u32,
    bytes_each: u64,
    budget_bytes: u64,
) -> Result<Slots> {
    let affordable = (budget_bytes / bytes_each).min(MAX_SLOTS);
    if affordable == 0 {
        let mib = bytes_each.div_ceil(1 << 20) as u32;
        let error = Error::setting(format!("the memory budget must be at least {mib} MiB"));
        return Err(error.with_limit(mib).advising("raise {}", [Setting::MemoryBudget]));
    }
    Ok(Slots::new(gpu, [side; 2], affordable.min(layout.tile_count()) as u32, affordable as u32))
}

pub struct Atlas {
    pub pages: Image,
    nodes: Buffer,
    heights: PagedAtlas,
    /// One texel if the terrain has none.
    bounds: PagedAtlas,
    slopes: PagedAtlas,
    /// From the terrain's first hole on.
    mask: Option<PagedAtlas>,
    blocks: PagedAtlas,
    light: PagedAtlas,
    is_software: bool,
}

impl Atlas {
    pub fn new(
        gpu: &Arc<Gpu>,
        terrain: &Description,
        slots: Slots,
        table: &PageTable,
    ) -> Result<Self> {
        let side = terrain.layout.tile_cells() + 1;
        let atlas =
            |name, side, format| PagedAtlas::new(gpu, name, slots, [side; 2], format, false);
        let node_bytes = u64::from(slots.count) * record_bytes(&terrain.layout);
        Ok(Self {
            pages: page_image::new(gpu, table)?,
            nodes: Buffer::local(
                gpu,
                "node records",
                node_bytes,
                vk::BufferUsageFlags::STORAGE_BUFFER,
            )?,
            heights: atlas("height atlas", side, Format::R32_SFLOAT)?,
            bounds: atlas(
                "vertex bounds atlas",
                if terrain.has_vertex_bounds { side } else { 1 },
                Format::R32_UINT,
            )?,
            slopes: atlas("slope atlas", side, Format::R16G16_SFLOAT)?,
            mask: None,
            blocks: atlas("block atlas", side / BLOCK_CELLS as u32, Format::R32G32_SFLOAT)?,
            light: PagedAtlas::new(
                gpu,
                "light atlas",
                slots,
                [side; 2],
                Format::R8G8B8A8_UNORM,
                true,
            )?,
            is_software: gpu.software,
        })
    }

    pub fn offer(
        &self,
        inputs: &mut Inputs,
        terrain: &Description,
        table: &PageTable,
        samplers: &Samplers,
    ) {
        inputs
            .sampled(slot::PAGE_TABLE, &self.pages, samplers.nearest)
            .storage(slot::NODES, &self.nodes)
            .sampled(slot::HEIGHT_ATLAS, &self.heights.image, samplers.nearest)
            .sampled(slot::BOUNDS_ATLAS, &self.bounds.image, samplers.nearest)
            .sampled(slot::SLOPE_ATLAS, &self.slopes.image, samplers.by_texel)
            .sampled(slot::BLOCK_ATLAS, &self.blocks.image, samplers.nearest)
            .sampled(slot::LIGHT_ATLAS, &self.light.image, samplers.by_texel)
            .written(slot::LIGHT_IMAGE, &self.light.image)
            .constant(constant::PATCH_LOG2, terrain.layout.patch_log2)
            .constant(constant::TILE_LOG2, terrain.layout.tile_log2)
            .constant(constant::ROOT_LEVEL, terrain.layout.root_level)
            .constant(constant::ATLAS_COLUMNS_LOG2, self.heights.slots.columns_log2)
            .constant(constant::PAGE_SPAN, table.span);
        self.offer_mask(inputs, samplers);
    }

    /// Records what must come before any other use.
    pub fn initialise(&self, recorder: &mut Recorder<'_>) {
        recorder.clear(&self.pages);
        for atlas in [&self.heights, &self.bounds, &self.slopes, &self.blocks, &self.light] {
            recorder.open(&atlas.image);
        }
        // A filtered read at a tile's edge gives the next slot a weight of 0, which a NaN left in
        // fresh memory would survive. In software, clearing would commit all of that memory.
        if !self.is_software {
            recorder.clear(&self.slopes.image);
        }
    }

    pub fn upload(&self, recorder: &mut Recorder<'_>, slot: u32, tile: &Payload) -> Result<()> {
        recorder.write_buffer(
            &self.nodes,
            u64::from(slot) * size_of_val(&tile.nodes[..]) as u64,
            &tile.nodes,
        )?;
        let samples =
            [tile.lines.first.map(|line| line as u32), tile.lines.size().map(|side| side as u32)];
        let blocks = samples.map(|pair| pair.map(|count| count / BLOCK_CELLS as u32));
        self.heights.upload_part(recorder, slot, samples, &tile.mesh.heights_m)?;
        if !tile.mesh.bounds.is_empty() {
            self.bounds.upload_part(recorder, slot, samples, &tile.mesh.bounds)?;
        }
        self.slopes.upload_part(recorder, slot, samples, &tile.slopes)?;
        self.blocks.upload_part(recorder, slot, blocks, &tile.blocks_m)?;
        let mut masks = self.mask.iter().zip(&tile.mask);
        masks.try_for_each(|(atlas, mask)| atlas.upload_part(recorder, slot, samples, mask))
    }

    /// Makes room for holes, if there is none. Every tile must then be uploaded again.
    pub fn add_mask(
        &mut self,
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        layout: &Layout,
    ) -> Result<()> {
        if self.mask.is_none() {
            let (slots, size) = (self.heights.slots, [layout.tile_cells() + 1; 2]);
            let mask = PagedAtlas::new(gpu, "hole atlas", slots, size, Format::R8_UNORM, false)?;
            recorder.open(&self.mask.insert(mask).image);
        }
        Ok(())
    }

    /// Without a mask, any image of the right kind stands in for it.
    pub fn offer_mask(&self, inputs: &mut Inputs, samplers: &Samplers) {
        let image = &self.mask.as_ref().unwrap_or(&self.slopes).image;
        inputs
            .sampled(slot::MASK_ATLAS, image, samplers.by_texel)
            .constant(constant::HAS_HOLES, self.mask.is_some());
    }
}

fn record_bytes(layout: &Layout) -> u64 {
    (layout.nodes_per_tile() * size_of::<NodeRecord>()) as u64
}

/// Heights, vertex bounds, slopes and light take four bytes a sample each, and a block takes eight.
pub fn slot_bytes(terrain: &Description) -> u64 {
    let cells = u64::from(terrain.layout.tile_cells());
    let blocks = (cells / BLOCK_CELLS as u64).pow(2);
    (cells + 1).pow(2)
        * (12 + 4 * u64::from(terrain.has_vertex_bounds) + u64::from(terrain.hole_count > 0))
        + 8 * blocks
        + record_bytes(&terrain.layout)
}
