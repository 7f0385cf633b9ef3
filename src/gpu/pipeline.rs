//! Compute and graphics pipelines, each with a layout of just what its shaders use.

use std::sync::Arc;

use ash::vk;

use super::inputs::{MAX_CONSTANTS, Resource};
use super::{Gpu, Inputs, Owned, VkResultExt};
use crate::{Error, Result};

/// Every pipeline offers this many bytes of push constants to every stage.
const PUSH_BYTES: u32 = 64;
pub const PUSH_STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::from_raw(
    vk::ShaderStageFlags::VERTEX.as_raw()
        | vk::ShaderStageFlags::FRAGMENT.as_raw()
        | vk::ShaderStageFlags::COMPUTE.as_raw(),
);

/// A SPIR-V module, and the numbers of what it takes.
#[derive(Clone, Copy)]
pub struct Shader {
    pub name: &'static str,
    pub code: &'static [u8],
    pub bindings: &'static [u32],
    pub constants: &'static [u32],
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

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

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Ignore,
    Test { reversed: bool, write: bool },
}

/// The fixed state of a pipeline that draws triangle lists.
#[derive(Clone, Copy, PartialEq)]
pub struct Graphics {
    pub vertex: Shader,
    pub fragment: Shader,
    pub target: Target,
    pub depth: Depth,
    pub cull_back_faces: bool,
    /// Blends premultiplied colour over the target.
    pub blend: bool,
    /// The format and the bytes of each location. They follow each other in one buffer.
    pub attributes: &'static [(vk::Format, u32)],
    pub per_instance: bool,
}

impl Graphics {
    /// Opaque, two-sided, and with no vertex buffer.
    pub fn new([vertex, fragment]: [Shader; 2], target: Target, depth: Depth) -> Self {
        Self {
            vertex,
            fragment,
            target,
            depth,
            cull_back_faces: false,
            blend: false,
            attributes: &[],
            per_instance: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Compute(Shader),
    Graphics(Graphics),
}

/// All that a pipeline is made from.
#[derive(Clone, Copy, PartialEq)]
pub struct Recipe {
    program: Program,
    /// 0 where the shaders have no such constant.
    constants: [u32; MAX_CONSTANTS],
}

impl Recipe {
    pub fn new(program: Program, inputs: &Inputs) -> Result<Self> {
        let mut recipe = Self { program, constants: [0; MAX_CONSTANTS] };
        for shader in recipe.shaders() {
            for id in shader.constants.iter().map(|&id| id as usize) {
                recipe.constants[id] =
                    inputs.constants[id].ok_or_else(|| shader.lacks("constant", id))?;
            }
            if let Some(&number) =
                shader.bindings.iter().find(|&&it| inputs.resources[it as usize].is_none())
            {
                return Err(shader.lacks("binding", number as usize));
            }
        }
        Ok(recipe)
    }

    fn shaders(&self) -> [Shader; 2] {
        match self.program {
            Program::Compute(shader) => [shader; 2],
            Program::Graphics(state) => [state.vertex, state.fragment],
        }
    }

    /// Those of `inputs` that the shaders use, each with its number.
    pub(super) fn resources<'a>(
        &self,
        inputs: &'a Inputs,
    ) -> impl Iterator<Item = (u32, Resource)> + use<'a> {
        let [first, second] = self.shaders().map(|shader| shader.bindings);
        let numbers = first.iter().chain(second.iter().filter(|number| !first.contains(number)));
        numbers.filter_map(|&number| Some((number, inputs.resources[number as usize]?)))
    }
}

/// A pipeline and a descriptor set for it, ready to bind.
#[derive(Clone, Copy)]
pub struct Bound {
    pub(super) pipeline: vk::Pipeline,
    pub(super) layout: vk::PipelineLayout,
    pub(super) point: vk::PipelineBindPoint,
    pub(super) set: vk::DescriptorSet,
}

pub struct Pipeline {
    pub recipe: Recipe,
    handle: Owned<vk::Pipeline>,
    layout: Owned<vk::PipelineLayout>,
    pub set_layout: Owned<vk::DescriptorSetLayout>,
}

impl Pipeline {
    pub fn new(gpu: &Arc<Gpu>, recipe: Recipe, inputs: &Inputs) -> Result<Self> {
        let slot = |(number, resource): (u32, Resource)| {
            let slot =
                vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_count(1);
            slot.descriptor_type(resource.kind).stage_flags(PUSH_STAGES)
        };
        let slots: Vec<_> = recipe.resources(inputs).map(slot).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
        // SAFETY: the bindings have numbers of their own.
        let set_layout =
            Owned::new(gpu, unsafe { gpu.device.create_descriptor_set_layout(&info, None) })?;
        let push =
            [vk::PushConstantRange { stage_flags: PUSH_STAGES, offset: 0, size: PUSH_BYTES }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(std::slice::from_ref(&set_layout))
            .push_constant_ranges(&push);
        // SAFETY: the set layout is alive, and 64 bytes are within the guaranteed 128.
        let layout = Owned::new(gpu, unsafe { gpu.device.create_pipeline_layout(&info, None) })?;
        let entries: Vec<_> = (0..MAX_CONSTANTS as u32)
            .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
            .collect();
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(&recipe.constants));
        let created = match &recipe.program {
            Program::Compute(shader) => {
                let module = shader.module(gpu)?;
                let stage = stage(vk::ShaderStageFlags::COMPUTE, *module, &constants);
                let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(*layout);
                // SAFETY: all that `info` points to outlives the call.
                unsafe { gpu.device.create_compute_pipelines(gpu.pipeline_cache, &[info], None) }
            }
            Program::Graphics(state) => Self::graphics(gpu, state, *layout, &constants)?,
        };
        let handle = Owned::new(gpu, created.map(|all| all[0]).map_err(|(_, error)| error))?;
        Ok(Self { recipe, handle, layout, set_layout })
    }

    pub fn with(&self, set: vk::DescriptorSet) -> Bound {
        let point = match self.recipe.program {
            Program::Compute(_) => vk::PipelineBindPoint::COMPUTE,
            Program::Graphics(_) => vk::PipelineBindPoint::GRAPHICS,
        };
        Bound { pipeline: *self.handle, layout: *self.layout, point, set }
    }

    fn graphics(
        gpu: &Arc<Gpu>,
        state: &Graphics,
        layout: vk::PipelineLayout,
        constants: &vk::SpecializationInfo<'_>,
    ) -> Result<Created> {
        let [vertex, fragment] = [state.vertex.module(gpu)?, state.fragment.module(gpu)?];
        let rate = if state.per_instance {
            vk::VertexInputRate::INSTANCE
        } else {
            vk::VertexInputRate::VERTEX
        };
        let mut buffer = [vk::VertexInputBindingDescription::default().input_rate(rate)];
        let mut attributes = Vec::new();
        for (location, &(format, bytes)) in (0..).zip(state.attributes) {
            let offset = buffer[0].stride;
            attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding: 0,
                format,
                offset,
            });
            buffer[0].stride += bytes;
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&buffer[..attributes.len().min(1)])
            .vertex_attribute_descriptions(&attributes);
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
        Ok(unsafe { gpu.device.create_graphics_pipelines(gpu.pipeline_cache, &[info], None) })
    }
}

type Created = Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Shader {
    fn lacks(self, what: &str, number: usize) -> Error {
        Error::device(format!("{} was not given its {what} {number}", self.name))
    }

    fn module(self, gpu: &Arc<Gpu>) -> Result<Owned<vk::ShaderModule>> {
        let words =
            ash::util::read_spv(&mut std::io::Cursor::new(self.code)).or_fail("read SPIR-V")?;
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
