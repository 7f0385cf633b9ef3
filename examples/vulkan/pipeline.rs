//! The host's own pipelines and descriptor sets.

use ash::vk::{self, DescriptorType as Kind};

use super::{COLOR, DEPTH, Host, Image, Result};

/// A pipeline with no vertex buffer that draws into one colour.
pub struct Pass<'a> {
    /// The vertex and the fragment shader.
    pub spirv: [&'a [u8]; 2],
    pub set_layouts: &'a [vk::DescriptorSetLayout],
    /// `None` has no depth attachment.
    pub nearer: Option<vk::CompareOp>,
    pub samples: u32,
}

impl Host {
    /// Its vertex shader takes 96 bytes of push constants.
    pub unsafe fn pipeline(
        &mut self,
        pass: &Pass<'_>,
    ) -> Result<(vk::Pipeline, vk::PipelineLayout)> {
        let device = &self.device;
        let stage = |stage, spirv: &[u8]| -> Result<_> {
            let code = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
            Ok(vk::PipelineShaderStageCreateInfo::default()
                .stage(stage)
                .module(module)
                .name(c"main"))
        };
        let stages = [
            stage(vk::ShaderStageFlags::VERTEX, pass.spirv[0])?,
            stage(vk::ShaderStageFlags::FRAGMENT, pass.spirv[1])?,
        ];
        let push = [vk::PushConstantRange {
            stage_flags: vk::ShaderStageFlags::VERTEX,
            offset: 0,
            size: 96,
        }];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(pass.set_layouts)
            .push_constant_ranges(&push);
        let layout = device.create_pipeline_layout(&info, None)?;
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(pass.samples));
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(pass.nearer.is_some())
            .depth_write_enable(true)
            .depth_compare_op(pass.nearer.unwrap_or_default());
        let opaque = [vk::PipelineColorBlendAttachmentState::default()
            .color_write_mask(vk::ColorComponentFlags::RGBA)];
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(&[COLOR])
            .depth_attachment_format(pass.nearer.map_or(vk::Format::UNDEFINED, |_| DEPTH));
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout)
            .push_next(&mut formats);
        let pipelines = device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        stages.iter().for_each(|stage| device.destroy_shader_module(stage.module, None));
        let pipeline = pipelines.map_err(|(_, error)| error)?[0];
        self.undoings.push(Box::new(move |device| {
            device.destroy_pipeline(pipeline, None);
            device.destroy_pipeline_layout(layout, None);
        }));
        Ok((pipeline, layout))
    }

    /// A set for a fragment shader: these uniforms at binding 0, and then the images.
    pub unsafe fn set(
        &mut self,
        uniforms: &[[f32; 4]],
        images: &[Image],
    ) -> Result<(vk::DescriptorSet, vk::DescriptorSetLayout)> {
        let (buffer, memory) = self.buffer(size_of_val(uniforms))?;
        memory.copy_from(uniforms.as_ptr().cast(), size_of_val(uniforms));
        let kind = |binding| {
            if binding == 0 { Kind::UNIFORM_BUFFER } else { Kind::COMBINED_IMAGE_SAMPLER }
        };
        let (device, numbers) = (&self.device, 0..=images.len() as u32);
        let binding = |number| {
            let binding =
                vk::DescriptorSetLayoutBinding::default().binding(number).descriptor_count(1);
            binding.descriptor_type(kind(number)).stage_flags(vk::ShaderStageFlags::FRAGMENT)
        };
        let bindings: Vec<_> = numbers.clone().map(binding).collect();
        let layout = device.create_descriptor_set_layout(
            &vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings),
            None,
        )?;
        let sizes: Vec<_> = numbers
            .map(|it| vk::DescriptorPoolSize { ty: kind(it), descriptor_count: 1 })
            .collect();
        let pool = device.create_descriptor_pool(
            &vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes),
            None,
        )?;
        let layouts = [layout];
        let set = device.allocate_descriptor_sets(
            &vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts),
        )?[0];
        let sampler = device.create_sampler(&Default::default(), None)?;
        let write = |number| {
            vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(number)
                .descriptor_type(kind(number))
        };
        let whole = [vk::DescriptorBufferInfo { buffer, offset: 0, range: vk::WHOLE_SIZE }];
        device.update_descriptor_sets(&[write(0).buffer_info(&whole)], &[]);
        for (number, image) in (1..).zip(images) {
            let image = [vk::DescriptorImageInfo {
                sampler,
                image_view: image.view,
                image_layout: vk::ImageLayout::GENERAL,
            }];
            device.update_descriptor_sets(&[write(number).image_info(&image)], &[]);
        }
        self.undoings.push(Box::new(move |device| {
            device.destroy_sampler(sampler, None);
            device.destroy_descriptor_pool(pool, None);
            device.destroy_descriptor_set_layout(layout, None);
        }));
        Ok((set, layout))
    }
}
