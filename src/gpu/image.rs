//! A two-dimensional image with its memory and view.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::device::Memory;
use super::target::depth_pass;
use super::{Gpu, Owned, VkResultExt};
use crate::{Error, Result};

pub struct Image {
    /// Only a depth map has these.
    pub(super) scope: Option<(Owned<vk::Framebuffer>, Owned<vk::RenderPass>)>,
    view: Owned<vk::ImageView>,
    handle: Owned<vk::Image>,
    _memory: Memory,
    pub format: vk::Format,
    pub size: [u32; 2],
    pub(super) id: u64,
    /// Whether it has yet to be given a layout.
    pub(super) is_new: AtomicBool,
}

/// An image that may be a swapchain's.
#[derive(Clone, Copy, PartialEq)]
pub struct RawImage {
    pub handle: vk::Image,
    pub format: vk::Format,
}

/// Everything about an image but its size and format.
#[derive(Clone, Copy)]
struct Shape {
    usage: vk::ImageUsageFlags,
    samples: u32,
    layers: Option<u32>,
    mips: u32,
}

impl Image {
    /// An image that copies fill and shaders sample, and may also write if `storage` is set.
    pub fn texture(
        gpu: &Arc<Gpu>,
        name: &str,
        size: [u32; 2],
        format: vk::Format,
        storage: bool,
    ) -> Result<Self> {
        let written = if storage { vk::ImageUsageFlags::STORAGE } else { Default::default() };
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST | written;
        Self::new(gpu, name, size, format, Shape { usage, samples: 1, layers: None, mips: 1 })
    }

    /// An array of textures with mips.
    pub fn layered(
        gpu: &Arc<Gpu>,
        name: &str,
        size: [u32; 2],
        format: vk::Format,
        [layers, mips]: [u32; 2],
    ) -> Result<Self> {
        let usage = vk::ImageUsageFlags::SAMPLED | vk::ImageUsageFlags::TRANSFER_DST;
        Self::new(gpu, name, size, format, Shape { usage, samples: 1, layers: Some(layers), mips })
    }

    /// A colour or depth attachment that can be copied from, and sampled if it is a plain colour one.
    pub fn attachment(
        gpu: &Arc<Gpu>,
        name: &str,
        size: [u32; 2],
        format: vk::Format,
        samples: u32,
    ) -> Result<Self> {
        let usage = vk::ImageUsageFlags::TRANSFER_SRC
            | match aspect(format) {
                vk::ImageAspectFlags::DEPTH => vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT,
                _ if samples == 1 => {
                    vk::ImageUsageFlags::COLOR_ATTACHMENT | vk::ImageUsageFlags::SAMPLED
                }
                _ => vk::ImageUsageFlags::COLOR_ATTACHMENT,
            };
        Self::new(gpu, name, size, format, Shape { usage, samples, layers: None, mips: 1 })
    }

    /// A depth attachment that shaders sample.
    pub fn depth_map(gpu: &Arc<Gpu>, size: [u32; 2], format: vk::Format) -> Result<Self> {
        let usage = vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT | vk::ImageUsageFlags::SAMPLED;
        let shape = Shape { usage, samples: 1, layers: None, mips: 1 };
        let mut image = Self::new(gpu, "depth map", size, format, shape)?;
        let (pass, views) = (depth_pass(gpu, format)?, [image.view()]);
        let info = vk::FramebufferCreateInfo::default().render_pass(*pass).attachments(&views);
        let info = info.width(size[0]).height(size[1]).layers(1);
        // SAFETY: the pass was made for this very image.
        let framebuffer = Owned::new(gpu, unsafe { gpu.device.create_framebuffer(&info, None) })?;
        image.scope = Some((framebuffer, pass));
        Ok(image)
    }

    fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        size: [u32; 2],
        format: vk::Format,
        shape: Shape,
    ) -> Result<Self> {
        let ([width, height], most) = (size, gpu.limits.max_image_dimension2_d);
        if width.max(height) > most {
            return Err(Error::device(format!(
                "the {name} would be {width} x {height}, and this device's images end at {most}"
            ))
            .with_limit(most));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(shape.mips)
            .array_layers(shape.layers.unwrap_or(1))
            .samples(vk::SampleCountFlags::from_raw(shape.samples))
            .usage(shape.usage);
        let kind =
            shape.layers.map_or(vk::ImageViewType::TYPE_2D, |_| vk::ImageViewType::TYPE_2D_ARRAY);
        // SAFETY: the image is new, and its memory is chosen by its own requirements.
        unsafe {
            let handle = Owned::new(gpu, gpu.device.create_image(&info, None))?;
            let requirements = gpu.device.get_image_memory_requirements(*handle);
            let memory = gpu.allocate(name, requirements, MemoryLocation::GpuOnly, false)?;
            let (block, offset) = (memory.allocation.memory(), memory.allocation.offset());
            gpu.device.bind_image_memory(*handle, block, offset).or_fail("bind an image")?;
            let view = image_view(gpu, *handle, format, kind)?;
            Ok(Self {
                scope: None,
                view,
                handle,
                _memory: memory,
                format,
                size,
                id: Gpu::new_id(),
                is_new: true.into(),
            })
        }
    }

    pub fn handle(&self) -> vk::Image {
        *self.handle
    }

    pub fn raw(&self) -> RawImage {
        RawImage { handle: self.handle(), format: self.format }
    }

    pub fn view(&self) -> vk::ImageView {
        *self.view
    }
}

pub fn aspect(format: vk::Format) -> vk::ImageAspectFlags {
    match format {
        vk::Format::D16_UNORM | vk::Format::D32_SFLOAT => vk::ImageAspectFlags::DEPTH,
        _ => vk::ImageAspectFlags::COLOR,
    }
}

pub fn whole(format: vk::Format) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default()
        .aspect_mask(aspect(format))
        .level_count(vk::REMAINING_MIP_LEVELS)
        .layer_count(vk::REMAINING_ARRAY_LAYERS)
}

/// A view of all of an image of `gpu`.
pub fn image_view(
    gpu: &Arc<Gpu>,
    image: vk::Image,
    format: vk::Format,
    kind: vk::ImageViewType,
) -> Result<Owned<vk::ImageView>> {
    let info = vk::ImageViewCreateInfo::default().image(image).view_type(kind).format(format);
    // SAFETY: the image belongs to this device.
    let view =
        unsafe { gpu.device.create_image_view(&info.subresource_range(whole(format)), None) };
    Owned::new(gpu, view)
}

/// A sampler that filters between mips only if `max_lod` is above 0.
pub fn sampler(
    gpu: &Arc<Gpu>,
    filter: vk::Filter,
    address: vk::SamplerAddressMode,
    max_lod: f32,
) -> Result<Owned<vk::Sampler>> {
    let mips = if max_lod > 0.0 { vk::SamplerMipmapMode::LINEAR } else { Default::default() };
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(filter)
        .min_filter(filter)
        .mipmap_mode(mips)
        .max_lod(max_lod)
        .address_mode_u(address)
        .address_mode_v(address)
        .address_mode_w(address);
    // SAFETY: the description is complete and needs no feature.
    Owned::new(gpu, unsafe { gpu.device.create_sampler(&info, None) })
}

/// A sampler that filters, and takes places in texels.
pub fn texel_sampler(gpu: &Arc<Gpu>) -> Result<Owned<vk::Sampler>> {
    let info = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::LINEAR)
        .min_filter(vk::Filter::LINEAR)
        .address_mode_u(vk::SamplerAddressMode::CLAMP_TO_EDGE)
        .address_mode_v(vk::SamplerAddressMode::CLAMP_TO_EDGE)
        .unnormalized_coordinates(true);
    // SAFETY: the description is complete and needs no feature.
    Owned::new(gpu, unsafe { gpu.device.create_sampler(&info, None) })
}
