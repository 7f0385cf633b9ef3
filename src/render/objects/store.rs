//! The GPU's copy of the tree and of the resident parts.
//!
//! Pages lie in an image, not a buffer: a storage buffer is only sure to reach 128 MiB.

use std::sync::Arc;

use ash::vk;

use super::ObjectOptions;
use crate::advice::Setting;
use crate::gpu::{Buffer, Gpu, Image, Inputs, Owned, PagedAtlas, Recorder, Region, Slots, sampler};
use crate::objects::pages::{PAGE_BYTES, PAGE_TEXELS, Payload};
use crate::objects::{Capacity, NONE, Node, Objects, Upload};
use crate::render::shaders::slot;
use crate::{Error, Result};

const DEFAULT_BUDGET_BYTES: u64 = 512 << 20;
/// A page's place and an image's layer are passed on in 16 bits each.
const MAX_EXTENT: u32 = 1 << 14;
/// Some drivers make no image of 2 GiB.
const MAX_IMAGE_BYTES: u64 = 2000 << 20;

shared_struct! {
    pub struct ObjectNode {
        min: [f32; 3],
        /// Negative if the node has no proxy.
        error_m: f32,
        max: [f32; 3],
        level: u32,
        first_child: u32,
        child_count: u32,
        first_proxy_slot: u32,
        proxy_pages: u32,
        first_originals_slot: u32,
        originals: u32,
        unused: [u32; 2],
    }
}

pub struct Store {
    pub pages: PagedAtlas,
    images: Image,
    /// The nodes, then their states, then the page or layer of each slot.
    pub tables: Buffer,
    pub nearest: Owned<vk::Sampler>,
    linear: Owned<vk::Sampler>,
    pub objects: Objects,
    pub capacity: Capacity,
}

/// As much as the objects need, within the budget and the device's limits.
fn capacity(gpu: &Gpu, objects: &Objects, options: &ObjectOptions) -> Result<Capacity> {
    let directory = objects.directory();
    let all = Capacity::of(directory, 0..directory.parts.len() as u32);
    let root = Capacity::of(directory, directory.with_needs(directory.nodes[0].proxy));
    let budget = match options.memory_budget_mib {
        _ if options.resident => u64::MAX,
        Some(mib) => u64::from(mib) << 20,
        None => DEFAULT_BUDGET_BYTES.min(gpu.local_bytes / 4),
    };
    let layer_bytes = Capacity { pages: 0, layers: 1 }.bytes(directory);
    // Images get half of the budget, or more if the pages do not need theirs.
    let for_images = (budget / 2).max(budget.saturating_sub(u64::from(all.pages) * PAGE_BYTES));
    let most_layers = gpu.limits.max_image_array_layers.min(MAX_EXTENT).min(all.layers);
    let layers = (for_images.min(MAX_IMAGE_BYTES) / layer_bytes).max(root.layers.into());
    let layers = layers.min(most_layers.into());
    let extent = gpu.limits.max_image_dimension2_d.min(MAX_EXTENT);
    let most_pages = (extent << (extent / PAGE_TEXELS as u32).ilog2()).min(all.pages);
    let pages = budget.saturating_sub(layers * layer_bytes).min(MAX_IMAGE_BYTES) / PAGE_BYTES;
    let capacity = Capacity { pages: pages.min(most_pages.into()) as u32, layers: layers as u32 };

    let least = if options.resident { all } else { root };
    if !capacity.holds(least) || least.bytes(directory) > budget {
        let mib = least.bytes(directory).div_ceil(1 << 20);
        let need = |what| Error::device(format!("the objects need {mib} MiB {what}"));
        let error = match options.resident {
            true => need("to be resident")
                .advising("stream them, without {}", [Setting::ObjectsResident]),
            false => need("at their coarsest").advising("raise {}", [Setting::ObjectBudget]),
        };
        return Err(error.in_file(objects.name()).with_limit(mib as f64));
    }
    Ok(capacity)
}

impl Store {
    pub fn new(gpu: &Arc<Gpu>, objects: &Objects, options: &ObjectOptions) -> Result<Self> {
        let (directory, capacity) = (objects.directory(), capacity(gpu, objects, options)?);
        let page = [PAGE_TEXELS as u32, 1];
        let slots = Slots::new(gpu, page, capacity.pages, u32::MAX);
        let pages = PagedAtlas::new(
            gpu,
            "object meshes",
            slots,
            page,
            vk::Format::R32G32B32A32_UINT,
            false,
        )?;
        let side = if capacity.layers == 0 { 1 } else { directory.texture_side };
        let (shape, format) =
            ([capacity.layers.max(1), side.ilog2() + 1], vk::Format::R8G8B8A8_SRGB);
        let images = Image::layered(gpu, "object textures", [side; 2], format, shape)?;
        let bytes = slots_offset(objects) + 4 * u64::from(objects.first_slot(NONE));
        if bytes > gpu.limits.max_storage_buffer_range.into() {
            let error = Error::device("has too many nodes for this device").in_file(objects.name());
            return Err(error.advising("bake it with a larger {}", [Setting::ChunkSize]));
        }
        let tables =
            Buffer::local(gpu, "object tree", bytes, vk::BufferUsageFlags::STORAGE_BUFFER)?;
        let nearest =
            sampler(gpu, vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0)?;
        let linear = sampler(gpu, vk::Filter::LINEAR, vk::SamplerAddressMode::REPEAT, 16.0)?;
        Ok(Self { pages, images, tables, nearest, linear, objects: objects.clone(), capacity })
    }

    pub fn offer(&self, inputs: &mut Inputs) {
        inputs
            .sampled(slot::OBJECT_PAGES, &self.pages.image, *self.nearest)
            .sampled(slot::OBJECT_IMAGES, &self.images, *self.linear)
            .storage(slot::OBJECT_NODES, &self.tables)
            .storage(slot::OBJECT_TABLES, &self.tables);
    }

    /// Records what must come before any other use.
    pub fn initialise(&self, recorder: &mut Recorder<'_>) -> Result<()> {
        recorder.open(&self.pages.image);
        recorder.open(&self.images);
        let nodes: Vec<_> = self.objects.directory().nodes.iter().map(|it| self.node(it)).collect();
        recorder.write_buffer(&self.tables, 0, &nodes)
    }

    /// The copies of one update never overlap: what it places, it does not evict again.
    pub fn follow(&self, recorder: &mut Recorder<'_>, upload: Upload<'_>) -> Result<()> {
        match upload {
            Upload::States { first_node, states } => {
                let offset =
                    self.objects.directory().nodes.len() * size_of::<ObjectNode>() + 4 * first_node;
                recorder.write_buffer(&self.tables, offset as u64, states)
            }
            Upload::Part { first_slot, slots, payload, .. } => {
                match payload {
                    Payload::Pages(pages) => self.pages.upload(recorder, slots, pages)?,
                    Payload::Mips(mips) => (0..).zip(mips).try_for_each(|(mip, it)| {
                        recorder.write_texels(
                            &self.images,
                            Region { corner: [0; 2], size: it.size, layer: slots[0], mip },
                            &it.pixels,
                        )
                    })?,
                }
                recorder.write_buffer(
                    &self.tables,
                    slots_offset(&self.objects) + 4 * u64::from(first_slot),
                    slots,
                )
            }
        }
    }

    fn node(&self, node: &Node) -> ObjectNode {
        let (objects, directory) = (&self.objects, self.objects.directory());
        ObjectNode {
            min: node.min,
            error_m: if node.has_proxy() { node.error_m } else { -1.0 },
            max: node.max,
            level: node.level,
            first_child: node.first_child,
            child_count: node.child_count,
            first_proxy_slot: objects.first_slot(node.proxy),
            proxy_pages: directory.part(node.proxy).map_or(0, |part| part.slots),
            first_originals_slot: objects.first_slot(node.originals),
            originals: directory.part(node.originals).map_or(0, |part| part.count),
            unused: [0; 2],
        }
    }
}

fn slots_offset(objects: &Objects) -> u64 {
    (objects.directory().nodes.len() * (size_of::<ObjectNode>() + 4)) as u64
}
