//! What any Vulkan engine already has: a device, attachments and a way to submit commands.
//! Only [`Host::lend`] knows of Orogen.

use std::error::Error;

use ash::vk::{
    Handle, {self},
};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub const COLOR: vk::Format = vk::Format::R8G8B8A8_SRGB;
pub const DEPTH: vk::Format = vk::Format::D32_SFLOAT;

/// Its methods are unsafe in the way that Vulkan is. Drop it after all that was made from it.
pub struct Host {
    pub device: ash::Device,
    size: vk::Extent2D,
    pool: vk::CommandPool,
    /// The picture, the depth, and the multisampled colour if there is any.
    images: Vec<(vk::Image, vk::ImageView)>,
    memories: Vec<vk::DeviceMemory>,
    physical: vk::PhysicalDevice,
    family: u32,
    instance: ash::Instance,
    entry: ash::Entry,
}

#[allow(unsafe_op_in_unsafe_fn, reason = "nearly every line is a Vulkan call")]
impl Host {
    /// Opens the first device, with attachments of this size. With `VALIDATE` set in the
    /// environment, the validation layer prints what it finds.
    pub unsafe fn new([width, height]: [u32; 2], samples: u32) -> Result<Self> {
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
        let (size, images, memories) = (vk::Extent2D { width, height }, Vec::new(), Vec::new());
        let mut host =
            Self { device, size, pool, images, memories, physical, family, instance, entry };
        host.add_image(COLOR, 1)?;
        host.add_image(DEPTH, samples)?;
        if samples > 1 {
            host.add_image(COLOR, samples)?;
        }
        Ok(host)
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

    /// Opens a rendering scope, with the depth cleared to `far_depth`.
    pub unsafe fn begin_rendering(&self, commands: vk::CommandBuffer, far_depth: f32) {
        use vk::ImageLayout as Layout;
        let attachment = |index: usize, layout| {
            self.transition(commands, index, [Layout::UNDEFINED, layout]);
            let info = vk::RenderingAttachmentInfo::default().image_view(self.images[index].1);
            info.image_layout(layout).load_op(vk::AttachmentLoadOp::CLEAR)
        };
        let depth_stencil = vk::ClearDepthStencilValue { depth: far_depth, stencil: 0 };
        let depth = attachment(1, Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL)
            .clear_value(vk::ClearValue { depth_stencil });
        let mut color = attachment(0, Layout::COLOR_ATTACHMENT_OPTIMAL);
        if self.images.len() > 2 {
            color = attachment(2, color.image_layout)
                .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                .resolve_image_view(color.image_view)
                .resolve_image_layout(color.image_layout);
        }
        let (colors, info) =
            ([color], vk::RenderingInfo::default().render_area(self.size.into()).layer_count(1));
        self.device.cmd_begin_rendering(
            commands,
            &info.color_attachments(&colors).depth_attachment(&depth),
        );
    }

    /// Draws into a strip of the picture's whole height.
    pub unsafe fn set_viewport(&self, commands: vk::CommandBuffer, left: u32, width: u32) {
        let (x, width, height) = (left as f32, width as f32, self.size.height as f32);
        let viewport = vk::Viewport { x, y: 0.0, width, height, min_depth: 0.0, max_depth: 1.0 };
        self.device.cmd_set_viewport(commands, 0, &[viewport]);
        self.device.cmd_set_scissor(commands, 0, &[self.size.into()]);
    }

    pub unsafe fn save_png(&mut self, path: &str) -> Result<()> {
        let length = 4 * u64::from(self.size.width * self.size.height);
        let info =
            vk::BufferCreateInfo::default().size(length).usage(vk::BufferUsageFlags::TRANSFER_DST);
        let buffer = self.device.create_buffer(&info, None)?;
        let visible =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory = self.allocate(self.device.get_buffer_memory_requirements(buffer), visible)?;
        self.device.bind_buffer_memory(buffer, memory, 0)?;
        self.submit(|commands| {
            let layouts =
                [vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL, vk::ImageLayout::TRANSFER_SRC_OPTIMAL];
            self.transition(commands, 0, layouts);
            let layers =
                vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR);
            let region = vk::BufferImageCopy::default().image_subresource(layers.layer_count(1));
            let regions = [region.image_extent(self.size.into())];
            self.device.cmd_copy_image_to_buffer(
                commands,
                self.images[0].0,
                layouts[1],
                buffer,
                &regions,
            );
            Ok(())
        })?;
        let pixels = self.device.map_memory(memory, 0, length, Default::default())?;
        let mut encoder =
            png::Encoder::new(std::fs::File::create(path)?, self.size.width, self.size.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder
            .write_header()?
            .write_image_data(std::slice::from_raw_parts(pixels.cast(), length as usize))?;
        self.device.destroy_buffer(buffer, None);
        Ok(())
    }

    unsafe fn add_image(&mut self, format: vk::Format, samples: u32) -> Result<()> {
        use vk::ImageUsageFlags as Usage;
        let usage =
            if format == DEPTH { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(self.size.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(samples))
            .usage(usage | Usage::TRANSFER_SRC);
        let image = self.device.create_image(&info, None)?;
        let memory =
            self.allocate(self.device.get_image_memory_requirements(image), Default::default())?;
        self.device.bind_image_memory(image, memory, 0)?;
        let info =
            vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
        let info = info.format(format).subresource_range(whole(format == DEPTH));
        self.images.push((image, self.device.create_image_view(&info, None)?));
        Ok(())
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
        Ok(*self.memories.push_mut(self.device.allocate_memory(&info, None)?))
    }

    unsafe fn transition(
        &self,
        commands: vk::CommandBuffer,
        index: usize,
        [old, new]: [vk::ImageLayout; 2],
    ) {
        let (all, access) = (
            vk::PipelineStageFlags::ALL_COMMANDS,
            vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE,
        );
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.images[index].0)
            .subresource_range(whole(index == 1));
        let barrier =
            barrier.old_layout(old).new_layout(new).src_access_mask(access).dst_access_mask(access);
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

fn whole(is_depth: bool) -> vk::ImageSubresourceRange {
    let aspect = if is_depth { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
    vk::ImageSubresourceRange::default().aspect_mask(aspect).level_count(1).layer_count(1)
}

impl Drop for Host {
    fn drop(&mut self) {
        // SAFETY: every submission was waited for.
        unsafe {
            for &(image, view) in &self.images {
                self.device.destroy_image_view(view, None);
                self.device.destroy_image(image, None);
            }
            self.memories.iter().for_each(|&memory| self.device.free_memory(memory, None));
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
