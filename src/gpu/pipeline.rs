//! Compute and graphics pipelines, each with a layout of just what its shaders use.

use std::sync::Arc;

use ash::vk::{self, Handle};

use super::inputs::{HostShader, MAX_CONSTANTS, Resource};
use super::target::depth_pass;
use super::{Gpu, Inputs, Owned, Target, VkResultExt};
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
    /// Each with its `VkDescriptorType`.
    pub bindings: &'static [(u32, i32)],
    pub constants: &'static [u32],
}

impl PartialEq for Shader {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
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
    /// Whether the inputs' host shader, if they have one, takes the place of `fragment`.
    pub is_hosted: bool,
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
            is_hosted: false,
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
    is_mirrored: bool,
    /// The id of the host's fragment shader.
    pub(super) host_shader: Option<u64>,
}

impl Recipe {
    pub fn new(program: Program, inputs: &Inputs) -> Result<Self> {
        let is_hosted = matches!(program, Program::Graphics(it) if it.is_hosted);
        let mut recipe = Self {
            program,
            constants: [0; MAX_CONSTANTS],
            is_mirrored: inputs.is_mirrored && matches!(program, Program::Graphics(_)),
            host_shader: inputs.host_shader.as_ref().filter(|_| is_hosted).map(|it| it.id),
        };
        for shader in recipe.shaders() {
            for id in shader.constants.iter().map(|&id| id as usize) {
                recipe.constants[id] =
                    inputs.constants[id].ok_or_else(|| shader.lacks("constant", id))?;
            }
        }
        Ok(recipe)
    }

    pub(super) fn check_bindings(&self, inputs: &Inputs) -> Result<()> {
        let lacking = self.bindings().find(|it| inputs.resources[it.0 as usize].is_none());
        lacking.map_or(Ok(()), |it| Err(self.shaders()[1].lacks("binding", it.0 as usize)))
    }

    /// Whether it names something of the host's, which may not live as long as the device.
    pub(super) fn is_borrowing(&self) -> bool {
        let has_pass = |it: Target| it.render_pass != 0 && !it.is_depth_map();
        self.host_shader.is_some()
            || matches!(self.program, Program::Graphics(it) if has_pass(it.target))
    }

    fn bindings(&self) -> impl Iterator<Item = &'static (u32, i32)> + use<> {
        let [first, second] = self.shaders().map(|shader| shader.bindings);
        first.iter().chain(second.iter().filter(|it| !first.contains(it)))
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
        self.bindings()
            .filter_map(|&(number, _)| Some((number, inputs.resources[number as usize]?)))
    }
}

/// A pipeline and a descriptor set for it, ready to bind.
#[derive(Clone, Copy)]
pub struct Bound {
    pub(super) pipeline: vk::Pipeline,
    pub layout: vk::PipelineLayout,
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
        let slot = |&(number, kind): &(u32, i32)| {
            let slot =
                vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_count(1);
            slot.descriptor_type(vk::DescriptorType::from_raw(kind)).stage_flags(PUSH_STAGES)
        };
        let slots: Vec<_> = recipe.bindings().map(slot).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
        // SAFETY: the bindings have numbers of their own.
        let set_layout =
            Owned::new(gpu, unsafe { gpu.device.create_descriptor_set_layout(&info, None) })?;
        let push =
            [vk::PushConstantRange { stage_flags: PUSH_STAGES, offset: 0, size: PUSH_BYTES }];
        let host = inputs.host_shader.as_deref().filter(|_| recipe.host_shader.is_some());
        let set_layouts = [&[*set_layout][..], host.map_or(&[][..], |it| &it.set_layouts)].concat();
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(&push);
        // SAFETY: the set layouts are alive, and 64 bytes are within the guaranteed 128.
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
            Program::Graphics(state) => {
                Self::graphics(gpu, state, host, recipe.is_mirrored, *layout, &constants)?
            }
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
        host: Option<&HostShader>,
        is_mirrored: bool,
        layout: vk::PipelineLayout,
        constants: &vk::SpecializationInfo<'_>,
    ) -> Result<Created> {
        let vertex = state.vertex.module(gpu)?;
        let fragment =
            host.map_or_else(|| state.fragment.module(gpu), |it| module(gpu, &it.code))?;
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
        let front =
            if is_mirrored { vk::FrontFace::CLOCKWISE } else { vk::FrontFace::COUNTER_CLOCKWISE };
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(cull)
            .front_face(front)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(state.target.samples));
        let color_formats: Vec<_> = state.target.colors().collect();
        let (depth, attachments) =
            (state.depth.state(), vec![blending(state.blend); color_formats.len()]);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&attachments);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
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
            .subpass(state.target.subpass);
        let own_pass = (state.target.is_depth_map())
            .then(|| depth_pass(gpu, vk::Format::from_raw(state.target.depth_format)))
            .transpose()?;
        let info = match (&own_pass, state.target.render_pass) {
            (Some(pass), _) => info.render_pass(**pass),
            (None, 0) => info.push_next(&mut rendering),
            (None, pass) => info.render_pass(vk::RenderPass::from_raw(pass)),
        };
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
        module(gpu, &words)
    }
}

fn module(gpu: &Arc<Gpu>, code: &[u32]) -> Result<Owned<vk::ShaderModule>> {
    let info = vk::ShaderModuleCreateInfo::default().code(code);
    // SAFETY: the code is the project's own, which its tests validate, or the host vouches for it.
    Owned::new(gpu, unsafe { gpu.device.create_shader_module(&info, None) })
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
