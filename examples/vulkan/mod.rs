//! What any Vulkan engine already has: a device, attachments and a way to submit commands.
//! Only [`Host::lend`] knows of Orogen.

#![allow(unsafe_op_in_unsafe_fn, reason = "nearly every line is a Vulkan call")]
#![allow(dead_code, reason = "each example uses a part")]

pub mod pipeline;

use std::error::Error;

use ash::vk::{self, Handle, ImageLayout as Layout};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const COLOR: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

#[derive(Clone, Copy)]
pub struct Image {
    handle: vk::Image,
    view: vk::ImageView,
    format: vk::Format,
    size: vk::Extent2D,
}

type Undoing = Box<dyn FnOnce(&ash::Device)>;

/// Its methods are unsafe in the way that Vulkan is. Drop it after all that was made from it.
pub struct Host {
    pub device: ash::Device,
    pool: vk::CommandPool,
    /// Each destroys something that was made.
    undoings: Vec<Undoing>,
    physical: vk::PhysicalDevice,
    family: u32,
    instance: ash::Instance,
    entry: ash::Entry,
}

impl Host {
    /// Opens the first device. With `VALIDATE` set in the environment, the validation layer prints what it finds.
    pub unsafe fn new() -> Result<Self> {
        let entry = ash::Entry::load()?;
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let (layers, extensions) = (
            [c"VK_LAYER_KHRONOS_validation".as_ptr()],
            [ash::ext::validation_features::NAME.as_ptr()],
        );
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&[
            vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION,
        ]);
        if std::env::var_os("VALIDATE").is_some() {
            info = info
                .enabled_layer_names(&layers)
                .enabled_extension_names(&extensions)
                .push_next(&mut checks);
        }
        let instance = entry.create_instance(&info, None)?;
        let physical = *instance.enumerate_physical_devices()?.first().ok_or("no Vulkan device")?;
        let families = instance.get_physical_device_queue_family_properties(physical);
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family =
            families.iter().position(|it| it.queue_flags.contains(needed)).ok_or("no queue")?
                as u32;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let mut features = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
        let info =
            vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut features);
        let device = instance.create_device(physical, &info, None)?;
        let pool = device.create_command_pool(
            &vk::CommandPoolCreateInfo::default().queue_family_index(family),
            None,
        )?;
        Ok(Self { device, pool, undoings: Vec::new(), physical, family, instance, entry })
    }

    /// Lends the device to Orogen.
    pub unsafe fn lend(&self) -> orogen::Result<orogen::Device> {
        let loader = std::mem::transmute::<
            vk::PFN_vkGetInstanceProcAddr,
            orogen::GetInstanceProcAddr,
        >(self.entry.static_fn().get_instance_proc_addr);
        let (instance, device) = (self.instance.handle().as_raw(), self.device.handle().as_raw());
        let mut host = orogen::HostDevice::new(loader, instance, self.physical.as_raw(), device);
        host.dynamic_rendering = true;
        orogen::Device::new(&host)
    }

    /// Records commands, submits them and waits. An engine would keep frames in flight.
    pub unsafe fn submit(
        &self,
        record: impl FnOnce(vk::CommandBuffer) -> orogen::Result<()>,
    ) -> Result<()> {
        let (device, queue) = (&self.device, self.device.get_device_queue(self.family, 0));
        let request = vk::CommandBufferAllocateInfo::default()
            .command_pool(self.pool)
            .command_buffer_count(1);
        let buffers = device.allocate_command_buffers(&request)?;
        device.begin_command_buffer(buffers[0], &Default::default())?;
        record(buffers[0])?;
        device.end_command_buffer(buffers[0])?;
        device.queue_submit(
            queue,
            &[vk::SubmitInfo::default().command_buffers(&buffers)],
            vk::Fence::null(),
        )?;
        device.queue_wait_idle(queue)?;
        device.free_command_buffers(self.pool, &buffers);
        Ok(())
    }

    /// Opens a rendering scope, with the colours cleared and the depth at its second value. A multisampled
    /// colour is resolved into `resolved`.
    pub unsafe fn begin_rendering(
        &self,
        commands: vk::CommandBuffer,
        colors: &[Image],
        depth: Option<(Image, f32)>,
        resolved: Option<Image>,
    ) {
        let attachment = |image: &Image| {
            self.transition(commands, image, Layout::UNDEFINED);
            let info = vk::RenderingAttachmentInfo::default().image_view(image.view);
            info.image_layout(Layout::GENERAL).load_op(vk::AttachmentLoadOp::CLEAR)
        };
        let size = depth.map_or_else(|| colors[0].size, |it| it.0.size);
        let mut colors: Vec<_> = colors.iter().map(attachment).collect();
        if let Some(resolved) = resolved.as_ref().map(attachment) {
            colors[0] = (colors[0].resolve_mode(vk::ResolveModeFlags::AVERAGE))
                .resolve_image_view(resolved.image_view)
                .resolve_image_layout(Layout::GENERAL);
        }
        let depth = depth.map_or(Default::default(), |(image, depth)| {
            let depth_stencil = vk::ClearDepthStencilValue { depth, stencil: 0 };
            attachment(&image).clear_value(vk::ClearValue { depth_stencil })
        });
        let info = vk::RenderingInfo::default().render_area(size.into()).layer_count(1);
        self.device.cmd_begin_rendering(
            commands,
            &info.color_attachments(&colors).depth_attachment(&depth),
        );
    }

    /// Draws into one of several pictures of this size that lie side by side.
    pub unsafe fn set_viewport(
        &self,
        commands: vk::CommandBuffer,
        index: u32,
        [width, height]: [u32; 2],
    ) {
        let offset = vk::Offset2D { x: (index * width) as i32, y: 0 };
        self.device.cmd_set_scissor(
            commands,
            0,
            &[vk::Rect2D { offset, extent: vk::Extent2D { width, height } }],
        );
        let (x, width, height) = (offset.x as f32, width as f32, height as f32);
        let viewport = vk::Viewport { x, y: 0.0, width, height, min_depth: 0.0, max_depth: 1.0 };
        self.device.cmd_set_viewport(commands, 0, &[viewport]);
    }

    pub unsafe fn save_png(&mut self, image: &Image, path: &str) -> Result<()> {
        let length = 4 * (image.size.width * image.size.height) as usize;
        let (buffer, pixels) = self.buffer(length)?;
        self.submit(|commands| {
            self.transition(commands, image, Layout::GENERAL);
            let layers =
                vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
            let region = vk::BufferImageCopy::default().image_subresource(layers.layer_count(1));
            let regions = [region.image_extent(image.size.into())];
            self.device.cmd_copy_image_to_buffer(
                commands,
                image.handle,
                Layout::GENERAL,
                buffer,
                &regions,
            );
            Ok(())
        })?;
        let mut encoder =
            png::Encoder::new(std::fs::File::create(path)?, image.size.width, image.size.height);
        encoder.set_color(png::ColorType::Rgba);
        Ok(encoder.write_header()?.write_image_data(std::slice::from_raw_parts(pixels, length))?)
    }

    /// One for uniforms or for reading back, and its memory.
    pub unsafe fn buffer(&mut self, length: usize) -> Result<(vk::Buffer, *mut u8)> {
        let usage = vk::BufferUsageFlags::TRANSFER_DST | vk::BufferUsageFlags::UNIFORM_BUFFER;
        let info = vk::BufferCreateInfo::default().size(length as u64).usage(usage);
        let buffer = self.device.create_buffer(&info, None)?;
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.allocate(self.device.get_buffer_memory_requirements(buffer), visible)?;
        self.undoings.push(Box::new(move |device| device.destroy_buffer(buffer, None)));
        self.device.bind_buffer_memory(buffer, memory, 0)?;
        Ok((buffer, self.device.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast()))
    }

    pub unsafe fn image(
        &mut self,
        format: vk::Format,
        [width, height]: [u32; 2],
        samples: u32,
    ) -> Result<Image> {
        use vk::ImageUsageFlags as Usage;
        let size = vk::Extent2D { width, height };
        let usage =
            if format == DEPTH { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(size.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage | Usage::TRANSFER_SRC | Usage::SAMPLED);
        let handle = self.device.create_image(&info, None)?;
        let memory =
            self.allocate(self.device.get_image_memory_requirements(handle), Default::default())?;
        self.device.bind_image_memory(handle, memory, 0)?;
        let info =
            vk::ImageViewCreateInfo::default().image(handle).view_type(vk::ImageViewType::TYPE_2D);
        let view = self
            .device
            .create_image_view(&info.format(format).subresource_range(whole(format)), None)?;
        self.undoings.push(Box::new(move |device| {
            device.destroy_image_view(view, None);
            device.destroy_image(handle, None);
        }));
        Ok(Image { handle, view, format, size })
    }

    unsafe fn allocate(
        &mut self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let types = self.instance.get_physical_device_memory_properties(self.physical).memory_types;
        let fits = |&index: &usize| {
            needs.memory_type_bits >> index & 1 == 1 && types[index].property_flags.contains(flags)
        };
        let index = (0..types.len()).find(fits).ok_or("no suitable memory")? as u32;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        let memory = self.device.allocate_memory(&info, None)?;
        self.undoings.push(Box::new(move |device| device.free_memory(memory, None)));
        Ok(memory)
    }

    /// Waits for all that came before, and leaves the image in the general layout.
    pub unsafe fn transition(&self, commands: vk::CommandBuffer, image: &Image, old: Layout) {
        let all = vk::PipelineStageFlags::ALL_COMMANDS;
        let access = vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE;
        let barrier = vk::ImageMemoryBarrier::default()
            .image(image.handle)
            .subresource_range(whole(image.format));
        let barrier = barrier
            .old_layout(old)
            .new_layout(Layout::GENERAL)
            .src_access_mask(access)
            .dst_access_mask(access);
        self.device.cmd_pipeline_barrier(
            commands,
            all,
            all,
            Default::default(),
            &[],
            &[],
            &[barrier],
        );
    }
}

fn whole(format: vk::Format) -> vk::ImageSubresourceRange {
    let aspect =
        if format == DEPTH { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}

impl Drop for Host {
    fn drop(&mut self) {
        self.undoings.drain(..).rev().for_each(|undo| undo(&self.device));
        // SAFETY: every submission was waited for.
        unsafe {
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
