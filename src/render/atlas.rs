//! The GPU's copy of the resident tiles. See shaders/include/atlas.glsl.

use std::sync::Arc;

use ash::vk::{
    Format, {self},
};
use bytemuck::Pod;

use super::GroundColors;
use super::atmosphere::SKY_SIZE;
use super::colors::ColorTextures;
use super::drape::DrapeAtlas;
use super::passes::light::UNLIT;
use crate::geom::{Address, Layout};
use crate::gpu::{Binding, Bindings, Buffer, Commands, Gpu, Image, Owned, Staging, Usage, sampler};
use crate::stream::{BLOCK_CELLS, Event, Payload};
use crate::terrain::Description;
use crate::terrain::resident::{PageGrid, Resident};
use crate::terrain::tile::NodeRecord;
use crate::{Error, Result};

/// Slots are numbered in 16 bits, and their records must fit the guaranteed 128 MiB of a buffer.
const MAX_SLOTS: u64 = 1 << 15;

/// How slots are arranged in an atlas.
#[derive(Clone, Copy, Debug)]
pub struct Slots {
    pub count: u32,
    pub columns_log2: u32,
    pub bytes_each: u64,
}

impl Slots {
    /// As many slots of `side` texels as the budget holds, and no more than there are tiles.
    pub fn new(
        gpu: &Gpu,
        tiles: u64,
        side: u32,
        bytes_each: u64,
        budget_bytes: u64,
    ) -> Result<Self> {
        let affordable = (budget_bytes / bytes_each).min(MAX_SLOTS) as u32;
        if affordable == 0 {
            let mib = bytes_each.div_ceil(1 << 20);
            return Err(Error::setting(format!("the memory budget must be at least {mib} MiB")));
        }
        let most = gpu.limits.max_image_dimension2_d / side;
        let wanted = u64::from(affordable).min(tiles) as u32;
        let columns_log2 =
            wanted.div_ceil(most).next_power_of_two().ilog2().max(wanted.ilog2() / 2);
        let columns_log2 = columns_log2.min(most.ilog2());
        let rows = wanted.div_ceil(1 << columns_log2).min(affordable >> columns_log2).min(most);
        Ok(Self { count: rows << columns_log2, columns_log2, bytes_each })
    }

    pub fn image_size(&self, side: u32) -> [u32; 2] {
        [side << self.columns_log2, side * (self.count >> self.columns_log2)]
    }

    /// A slot's corner and size in an atlas that holds `side` texels a slot.
    pub fn rectangle(&self, slot: u32, side: u32) -> [[u32; 2]; 2] {
        let place = [slot % (1 << self.columns_log2), slot >> self.columns_log2];
        [place.map(|line| line * side), [side; 2]]
    }
}

pub struct Atlas {
    pub bindings: Bindings,
    pub slots: Slots,
    /// The specialisation constants that every terrain shader starts with.
    pub constants: [u32; 6],
    /// Those that say what the surface has.
    pub surface_constants: [u32; 3],
    pub sky: Image,
    pub drape: DrapeAtlas,
    pub surface: ColorTextures,
    grid: PageGrid,
    /// Samples along a tile's side.
    pub side: u32,
    pages: Image,
    nodes: Buffer,
    heights: Image,
    slopes: Image,
    mask: Image,
    blocks: Image,
    light: Image,
    unlit: Vec<[u8; 4]>,
    _samplers: [Owned<vk::Sampler>; 2],
}

impl Atlas {
    pub fn new(
        gpu: &Arc<Gpu>,
        terrain: &Description,
        surface: &GroundColors,
        budget_bytes: u64,
    ) -> Result<Self> {
        let drape = DrapeAtlas::new(gpu, surface.drape.as_ref(), budget_bytes / 2)?;
        let budget_bytes = budget_bytes - u64::from(drape.slots.count) * drape.slots.bytes_each;
        let textures = ColorTextures::new(gpu, surface)?;
        let (layout, has_holes) = (&terrain.layout, terrain.hole_count > 0);
        let (side, grid) = (layout.tile_cells() + 1, PageGrid::new(layout));
        let slots = Slots::new(
            gpu,
            layout.tile_count(),
            side,
            slot_bytes(layout, has_holes),
            budget_bytes,
        )?;
        let (size, blocks_size) =
            (slots.image_size(side), slots.image_size(side / BLOCK_CELLS as u32));
        let texture = |name, size, format| Image::texture(gpu, name, size, format, false);
        let pages = texture("page table", grid.size, Format::R32_UINT)?;
        let node_bytes = u64::from(slots.count) * record_bytes(layout);
        let nodes =
            Buffer::local(gpu, "node records", node_bytes, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        let heights = texture("height atlas", size, Format::R32_SFLOAT)?;
        let slopes = texture("slope atlas", size, Format::R16G16_SFLOAT)?;
        let mask = texture("hole atlas", if has_holes { size } else { [1; 2] }, Format::R8_UNORM)?;
        let blocks = texture("block atlas", blocks_size, Format::R32G32_SFLOAT)?;
        let light = Image::texture(gpu, "light atlas", size, Format::R8G8B8A8_UNORM, true)?;
        let sky = texture("sky table", [SKY_SIZE as u32; 2], Format::R16G16B16A16_SFLOAT)?;
        let clamped = |filter| sampler(gpu, filter, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0);
        let (nearest, linear) = (clamped(vk::Filter::NEAREST)?, clamped(vk::Filter::LINEAR)?);
        let bindings = [
            Binding::Sampled(&pages, *nearest),
            Binding::Storage(&nodes),
            Binding::Sampled(&heights, *nearest),
            Binding::Sampled(&slopes, *linear),
            Binding::Sampled(&mask, *linear),
            Binding::Sampled(&blocks, *nearest),
            Binding::Sampled(&light, *linear),
            Binding::Written(&light),
            Binding::Sampled(&sky, *linear),
            textures.bindings()[0],
            textures.bindings()[1],
            Binding::Sampled(&drape.pages, *nearest),
            Binding::Sampled(&drape.pixels, *linear),
        ];
        let Layout { patch_log2, tile_log2, root_level, .. } = *layout;
        Ok(Self {
            bindings: Bindings::new(gpu, &bindings)?,
            constants: [
                patch_log2,
                tile_log2,
                slots.columns_log2,
                grid.span,
                root_level,
                has_holes.into(),
            ],
            surface_constants: [
                u32::from(!surface.bands.is_empty()),
                surface.layers.len() as u32,
                surface.drape.is_some().into(),
            ],
            surface: textures,
            drape,
            unlit: vec![UNLIT; (side * side) as usize],
            _samplers: [nearest, linear],
            slots,
            sky,
            grid,
            side,
            pages,
            nodes,
            heights,
            slopes,
            mask,
            blocks,
            light,
        })
    }

    /// Records what must come before any other use.
    pub fn initialise(&self, commands: Commands<'_>) {
        let images =
            self.images().into_iter().chain([&self.sky, &self.drape.pages, &self.drape.pixels]);
        images.clone().for_each(|image| commands.open_texture(image, true));
        commands.clear_image(&self.pages);
        commands.clear_image(&self.drape.pages);
        // A filtered read at a tile's edge gives the next slot a weight of 0, which a NaN left in
        // fresh memory would survive. The other filtered atlases cannot hold one.
        commands.clear_image(&self.slopes);
        images.for_each(|image| commands.close_texture(image));
    }

    /// Comes before a frame's changes. It waits for frames in flight, which may still read the
    /// slot that a new tile takes.
    pub fn open(&self, commands: Commands<'_>) {
        commands.barrier(Usage::TRANSFER | Usage::COMPUTE | Usage::DRAW, Usage::TRANSFER);
        self.images().into_iter().for_each(|image| commands.open_texture(image, false));
    }

    /// Comes after a frame's changes.
    pub fn close(&self, commands: Commands<'_>) {
        self.images().into_iter().for_each(|image| commands.close_texture(image));
    }

    fn images(&self) -> [&Image; 6] {
        [&self.pages, &self.heights, &self.slopes, &self.mask, &self.blocks, &self.light]
    }

    /// Records the transfers for one change.
    pub fn follow(
        &self,
        commands: Commands<'_>,
        staging: &mut Staging,
        event: &Event<'_>,
    ) -> Result<()> {
        match *event {
            Event::Page { tile, page } => {
                let texel = [self.grid.texel(tile), [1; 2]];
                commands.copy_to_image(staging.put(&[page.0])?, &self.pages, texel, [0; 2]);
                Ok(())
            }
            Event::Tile { slot, payload, .. } => self.upload(commands, staging, slot, payload),
        }
    }

    /// Writes the pages of some tiles as `resident` has them, outside a frame's other changes.
    pub fn restore_pages(
        &self,
        commands: Commands<'_>,
        staging: &mut Staging,
        resident: &Resident,
        tiles: &[Address],
    ) -> Result<()> {
        commands.open_texture(&self.pages, false);
        let outcome = tiles.iter().try_for_each(|&tile| {
            self.follow(commands, staging, &Event::Page { tile, page: resident.page(tile) })
        });
        commands.close_texture(&self.pages);
        outcome
    }

    fn upload(
        &self,
        commands: Commands<'_>,
        staging: &mut Staging,
        slot: u32,
        tile: &Payload,
    ) -> Result<()> {
        fn bytes<T: Pod>(values: &[T]) -> &[u8] {
            bytemuck::cast_slice(values)
        }
        let size = size_of_val(&tile.nodes[..]) as u64;
        commands.copy(staging.put(&tile.nodes)?, (&self.nodes, u64::from(slot) * size), size);
        let planes = [
            (&self.heights, self.side, bytes(&tile.heights_m)),
            (&self.slopes, self.side, bytes(&tile.slopes)),
            (&self.light, self.side, bytes(&self.unlit)),
            (&self.blocks, self.side / BLOCK_CELLS as u32, bytes(&tile.blocks_m)),
        ];
        let mask = tile.mask.as_deref().map(|mask| (&self.mask, self.side, mask));
        for (image, side, bytes) in planes.into_iter().chain(mask) {
            commands.copy_to_image(
                staging.put(bytes)?,
                image,
                self.slots.rectangle(slot, side),
                [0; 2],
            );
        }
        Ok(())
    }
}

fn record_bytes(layout: &Layout) -> u64 {
    (layout.nodes_per_tile() * size_of::<NodeRecord>()) as u64
}

/// Heights, slopes and light take four bytes a sample each, and a block takes eight.
pub fn slot_bytes(layout: &Layout, has_holes: bool) -> u64 {
    let cells = u64::from(layout.tile_cells());
    let blocks = (cells / BLOCK_CELLS as u64).pow(2);
    (cells + 1).pow(2) * (12 + u64::from(has_holes)) + 8 * blocks + record_bytes(layout)
}
