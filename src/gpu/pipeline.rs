//! Compute and graphics pipelines, each with the descriptor sets that it binds.

use std::sync::Arc;

use ash::vk;

use super::{Bindings, Gpu, Owned, VkResultExt};
use crate::Result;

/// Every pipeline offers this many bytes of push constants to every stage.
const PUSH_BYTES: u32 = 64;
pub const PUSH_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

/// The bytes of a SPIR-V module.
#[derive(Clone, Copy)]
pub struct Shader(pub &'static [u8]);

/// The attachments of the rendering scope that a view draws in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Target {
    /// The `VkFormat` of the one colour attachment. Floating-point formats receive linear light;
    /// all others receive tone-mapped sRGB.
    pub color_format: i32,
    /// The `VkFormat` of the depth attachment.
    pub depth_format: i32,
    /// The `VkFormat` of the stencil attachment, or 0 for none. It is left untouched.
    pub stencil_format: i32,
    /// Samples per pixel.
    pub samples: u32,
}

impl Target {
    /// Attachments of these `VkFormat`s, without stencil or multisampling.
    pub fn new(color_format: i32, depth_format: i32) -> Self {
        Self { color_format, depth_format, stencil_format: 0, samples: 1 }
    }
}

#[derive(Clone, Copy)]
pub enum Depth {
    Ignore,
    Test { reversed: bool, write: bool },
}

/// The fixed state of a pipeline that draws triangle lists.
#[derive(Clone, Copy)]
pub struct Graphics<'a> {
    pub vertex: Shader,
    pub fragment: Shader,
    pub target: Target,
    pub depth: Depth,
    pub cull_back_faces: bool,
    /// Blends premultiplied colour over the target.
    pub blend: bool,
    pub buffers: &'a [vk::VertexInputBindingDescription],
    pub attributes: &'a [vk::VertexInputAttributeDescription],
}

pub struct Pipeline {
    pub(super) handle: Owned<vk::Pipeline>,
    pub(super) layout: Owned<vk::PipelineLayout>,
    pub(super) point: vk::PipelineBindPoint,
    pub(super) sets: Vec<vk::DescriptorSet>,
}

impl Pipeline {
    /// `constants` are the specialisation constants, numbered from 0.
    pub fn compute(
        gpu: &Arc<Gpu>,
        shader: Shader,
        sets: &[&Bindings],
        constants: &[u32],
    ) -> Result<Self> {
        let module = shader.module(gpu)?;
        Self::new(gpu, vk::PipelineBindPoint::COMPUTE, sets, constants, |layout, constants| {
            let stage = stage(vk::ShaderStageFlags::COMPUTE, *module, constants);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            // SAFETY: all that `info` points to outlives the call.
            unsafe { gpu.device.create_compute_pipelines(gpu.pipeline_cache, &[info], None) }
        })
    }

    pub fn graphics(
        gpu: &Arc<Gpu>,
        state: &Graphics<'_>,
        sets: &[&Bindings],
        constants: &[u32],
    ) -> Result<Self> {
        let (vertex, fragment) = (state.vertex.module(gpu)?, state.fragment.module(gpu)?);
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(state.buffers)
            .vertex_attribute_descriptions(state.attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let cull = if state.cull_back_faces { vk::CullModeFlags::BACK } else { Default::default() };
        let raster =
            vk::PipelineRasterizationStateCreateInfo::default().cull_mode(cull).line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(state.target.samples));
        let (depth, attachments) = (state.depth.state(), [blending(state.blend)]);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let color_formats = [vk::Format::from_raw(state.target.color_format)];
        let mut rendering = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&color_formats)
            .depth_attachment_format(vk::Format::from_raw(state.target.depth_format))
            .stencil_attachment_format(vk::Format::from_raw(state.target.stencil_format));
        Self::new(gpu, vk::PipelineBindPoint::GRAPHICS, sets, constants, |layout, constants| {
            let stages = [
                stage(vk::ShaderStageFlags::VERTEX, *vertex, constants),
                stage(vk::ShaderStageFlags::FRAGMENT, *fragment, constants),
            ];
            let info = vk::GraphicsPipelineCreateInfo::default()
                .stages(&stages)
                .vertex_input_state(&input)
                .input_assembly_state(&assembly)
                .viewport_state(&viewport)
                .rasterization_state(&raster)
                .multisample_state(&multisample)
                .depth_stencil_state(&depth)
                .color_blend_state(&blend)
                .dynamic_state(&dynamic)
                .layout(layout)
                .push_next(&mut rendering);
            // SAFETY: all that `info` points to outlives the call.
            unsafe { gpu.device.create_graphics_pipelines(gpu.pipeline_cache, &[info], None) }
        })
    }

    fn new(
        gpu: &Arc<Gpu>,
        point: vk::PipelineBindPoint,
        sets: &[&Bindings],
        constants: &[u32],
        create: impl FnOnce(vk::PipelineLayout, &vk::SpecializationInfo<'_>) -> Created,
    ) -> Result<Self> {
        let layouts: Vec<_> = sets.iter().map(|set| set.layout()).collect();
        let push =
            [vk::PushConstantRange { stage_flags: PUSH_STAGES, offset: 0, size: PUSH_BYTES }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&layouts)
            .push_constant_ranges(&push);
        // SAFETY: the set layouts are alive, and 64 bytes are within the guaranteed 128.
        let layout = Owned::new(gpu, unsafe { gpu.device.create_pipeline_layout(&info, None) })?;
        let entries: Vec<_> = (0..constants.len() as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let data = bytemuck::cast_slice(constants);
        let created =
            create(*layout, &vk::SpecializationInfo::default().map_entries(&entries).data(data));
        let handle = Owned::new(gpu, created.map(|all| all[0]).map_err(|(_, error)| error))?;
        Ok(Self { handle, layout, point, sets: sets.iter().map(|set| set.set).collect() })
    }
}

type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Shader {
    fn module(self, gpu: &Arc<Gpu>) -> Result<Owned<vk::ShaderModule>> {
        let words =
            ash::util::read_spv(&mut std::io::Cursor::new(self.0)).or_fail("read SPIR-V")?;
        let info = vk::ShaderModuleCreateInfo::default().code(&words);
        // SAFETY: the code is the project's own, which its tests validate.
        Owned::new(gpu, unsafe { gpu.device.create_shader_module(&info, None) })
    }
}

impl Depth {
    fn state(self) -> vk::PipelineDepthStencilStateCreateInfo<'static> {
        let Self::Test { reversed, write } = self else {
            return Default::default();
        };
        let nearer =
            if reversed { vk::CompareOp::GREATER_OR_EQUAL } else { vk::CompareOp::LESS_OR_EQUAL };
        vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(write)
            .depth_compare_op(nearer)
    }
}

fn stage<'a>(
    stage: vk::ShaderStageFlags,
    module: vk::ShaderModule,
    constants: &'a vk::SpecializationInfo<'a>,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    let info = vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module);
    info.name(c"main").specialization_info(constants)
}

fn blending(enabled: bool) -> vk::PipelineColorBlendAttachmentState {
    vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)
        .blend_enable(enabled)
        .src_color_blend_factor(vk::BlendFactor::ONE)
        .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
        .src_alpha_blend_factor(vk::BlendFactor::ONE)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
}
