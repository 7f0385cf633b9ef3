//! All that joins Orogen to wgpu: it borrows wgpu's Vulkan device, and records between wgpu's encoders.

use ash::vk::{self, Handle};
use orogen::{Device, Frame, HostDevice, Renderer, RendererOptions, Target, Terrain, View};
use wgpu::hal::api::Vulkan;

use crate::Result;

/// Those of wgpu's `Rgba8UnormSrgb` and `Depth32Float`, and the layouts in which its passes leave them.
const ATTACHMENTS: [(vk::Format, vk::ImageLayout); 2] = [
    (vk::Format::R8G8B8A8_SRGB, vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL),
    (vk::Format::D32_SFLOAT, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL),
];

/// Drop it once the GPU is idle, and before wgpu's device and the attachments.
pub struct TerrainPass {
    pub view: View,
    pub renderer: Renderer,
    framebuffer: vk::Framebuffer,
    pass: vk::RenderPass,
    size: vk::Extent2D,
    device: ash::Device,
}

#[allow(unsafe_op_in_unsafe_fn, reason = "nearly every line is a Vulkan call")]
impl TerrainPass {
    pub unsafe fn new(
        gpu: &wgpu::Device,
        terrain: &Terrain,
        attachments: [&wgpu::TextureView; 2],
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let hal = gpu.as_hal::<Vulkan>().ok_or("wgpu does not run on Vulkan")?;
        let (device, instance) = (hal.raw_device().clone(), hal.shared_instance());
        let loader = std::mem::transmute::<
            vk::PFN_vkGetInstanceProcAddr,
            orogen::GetInstanceProcAddr,
        >(instance.entry().static_fn().get_instance_proc_addr);
        let host = HostDevice::new(
            loader,
            instance.raw_instance().handle().as_raw(),
            hal.raw_physical_device().as_raw(),
            device.handle().as_raw(),
        );
        let renderer = Renderer::new(&Device::new(&host)?, terrain, &RendererOptions::default())?;

        // wgpu does not enable dynamic rendering.
        let pass = render_pass(&device)?;
        let views: Vec<_> =
            attachments.iter().filter_map(|it| Some(it.as_hal::<Vulkan>()?.raw_handle())).collect();
        let info = vk::FramebufferCreateInfo::default().render_pass(pass).attachments(&views);
        let framebuffer =
            device.create_framebuffer(&info.width(width).height(height).layers(1), None)?;
        let mut target = Target::new(ATTACHMENTS[0].0.as_raw(), ATTACHMENTS[1].0.as_raw());
        target.render_pass = pass.as_raw();
        let view = renderer.create_view(target, None)?;
        Ok(Self { view, renderer, framebuffer, pass, size: vk::Extent2D { width, height }, device })
    }

    /// Submit it right after a pass of wgpu's that has both attachments. An encoder takes either raw commands or wgpu's.
    pub unsafe fn record(
        &mut self,
        gpu: &wgpu::Device,
        frame: Frame,
    ) -> Result<wgpu::CommandBuffer> {
        let mut encoder = gpu.create_command_encoder(&Default::default());
        encoder.as_hal_mut::<Vulkan, _, Result<()>>(|hal| {
            let commands = hal.ok_or("wgpu does not run on Vulkan")?.raw_handle();
            let (raw, device) = (commands.as_raw(), &self.device);
            self.renderer.update(raw, frame, &[&self.view])?;
            self.renderer.select(raw, &mut self.view)?;
            let info = vk::RenderPassBeginInfo::default()
                .render_pass(self.pass)
                .framebuffer(self.framebuffer);
            device.cmd_begin_render_pass(
                commands,
                &info.render_area(self.size.into()),
                vk::SubpassContents::INLINE,
            );
            let (width, height) = (self.size.width as f32, self.size.height as f32);
            device.cmd_set_viewport(
                commands,
                0,
                &[vk::Viewport { width, height, max_depth: 1.0, ..Default::default() }],
            );
            device.cmd_set_scissor(commands, 0, &[self.size.into()]);
            self.renderer.draw(raw, &self.view);
            self.renderer.draw_sky(raw, &self.view);
            device.cmd_end_render_pass(commands);
            Ok(())
        })?;
        Ok(encoder.finish())
    }
}

/// wgpu knows nothing of this pass, so it waits for all before it, and all after it waits.
fn render_pass(device: &ash::Device) -> Result<vk::RenderPass> {
    let attachments = ATTACHMENTS.map(|(format, layout)| {
        let attachment = vk::AttachmentDescription::default()
            .format(format)
            .samples(vk::SampleCountFlags::TYPE_1);
        attachment.initial_layout(layout).final_layout(layout)
    });
    let [color, depth] = [0, 1]
        .map(|it| [vk::AttachmentReference { attachment: it, layout: ATTACHMENTS[it as usize].1 }]);
    let subpasses = [vk::SubpassDescription::default()
        .color_attachments(&color)
        .depth_stencil_attachment(&depth[0])];
    let (stages, access) = (
        vk::PipelineStageFlags::ALL_GRAPHICS,
        vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE,
    );
    let dependencies =
        [[vk::SUBPASS_EXTERNAL, 0], [0, vk::SUBPASS_EXTERNAL]].map(|[before, after]| {
            let dependency =
                vk::SubpassDependency::default().src_subpass(before).dst_subpass(after);
            dependency
                .src_stage_mask(stages)
                .dst_stage_mask(stages)
                .src_access_mask(access)
                .dst_access_mask(access)
        });
    let info = vk::RenderPassCreateInfo::default().attachments(&attachments).subpasses(&subpasses);
    // SAFETY: all that the description points to outlives the call.
    Ok(unsafe { device.create_render_pass(&info.dependencies(&dependencies), None) }?)
}

impl Drop for TerrainPass {
    fn drop(&mut self) {
        // SAFETY: the GPU is idle.
        unsafe {
            self.device.destroy_framebuffer(self.framebuffer, None);
            self.device.destroy_render_pass(self.pass, None);
        }
    }
}
