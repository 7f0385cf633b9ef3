//! An engine with its own device and geometry: two views side by side, multisampled, with a red
//! tower that the terrain's depth hides in part.
//!
//! `cargo run --release --example engine -- OUT.png [ordinary]`

mod vulkan;

use ash::vk::{
    Handle, {self},
};
use orogen::{Camera, Frame, Renderer, RendererOptions, Target, Terrain};
use vulkan::{COLOR, DEPTH, Host, Result};

const VIEW_PX: [u32; 2] = [400, 300];
const SAMPLES: u32 = 4;
/// It stands behind a hill for the first view.
const TOWER_CENTRE_M: [f64; 3] = [2000.0, 200.0, 1500.0];
const TOWER_HALF_SIZE_M: [f32; 4] = [40.0, 450.0, 40.0, 0.0];

fn main() -> Result<()> {
    let output = std::env::args().nth(1).ok_or("give a PNG to write")?;
    let reversed = std::env::args().nth(2).is_none_or(|depth| depth != "ordinary");
    let hill_m = |at: u32| {
        let [x, z] = [at % 401, at / 401].map(|line| line as f32 - 200.0);
        400.0 * (-(x * x + z * z) / 1500.0).exp() + 25.0 * (x / 9.0).sin() * (z / 13.0).cos()
    };
    let terrain = Terrain::from_heights([401; 2], [10.0; 2], (0..401 * 401).map(hill_m).collect())?;

    // SAFETY: the host outlives all else, and each frame is finished before the next begins.
    unsafe {
        let mut host = Host::new([2 * VIEW_PX[0], VIEW_PX[1]], SAMPLES)?;
        let mut renderer = Renderer::new(&host.lend()?, &terrain, &RendererOptions::default())?;
        let mut target = Target::new(COLOR.as_raw(), DEPTH.as_raw());
        target.samples = SAMPLES;
        let mut views = Vec::new();
        for eye in [[2000.0, 300.0, 3100.0], [3200.0, 500.0, 700.0]] {
            let camera = Camera::look_at(eye, TOWER_CENTRE_M, 50.0)?;
            let camera = if reversed { camera } else { camera.with_ordinary_depth(1.0, 1e4)? };
            views.push_mut(renderer.create_view(target, None)?).set_camera(camera, VIEW_PX);
        }
        let (pipeline, layout) = tower_pipeline(&host.device, reversed)?;

        let mut number = 0;
        while !renderer.stats().idle {
            host.submit(|commands| {
                let raw = commands.as_raw();
                renderer.update(raw, Frame::new(number, number, 1.0), &[&views[0], &views[1]])?;
                views.iter_mut().try_for_each(|view| renderer.select(raw, view))?;
                host.begin_rendering(commands, if reversed { 0.0 } else { 1.0 });
                for (index, view) in (0..).zip(&views) {
                    host.set_viewport(commands, index * VIEW_PX[0], VIEW_PX[0]);
                    renderer.draw(raw, view);
                    draw_tower(&host.device, commands, (pipeline, layout), view.camera());
                    renderer.draw_sky(raw, view);
                }
                host.device.cmd_end_rendering(commands);
                Ok(())
            })?;
            number += 1;
        }
        host.device.destroy_pipeline(pipeline, None);
        host.device.destroy_pipeline_layout(layout, None);
        host.save_png(&output)
    }
}

/// Positions are made relative to the eye while they are still `f64`.
unsafe fn draw_tower(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    (pipeline, layout): (vk::Pipeline, vk::PipelineLayout),
    camera: &Camera,
) {
    let [x, y, z] = [0, 1, 2].map(|axis| (TOWER_CENTRE_M[axis] - camera.eye()[axis]) as f32);
    let values = [&camera.clip_matrix(VIEW_PX)[..], &[[x, y, z, 0.0], TOWER_HALF_SIZE_M]].concat();
    // SAFETY: the caller has a rendering scope open that suits the pipeline.
    unsafe {
        device.cmd_bind_pipeline(commands, vk::PipelineBindPoint::GRAPHICS, pipeline);
        device.cmd_push_constants(
            commands,
            layout,
            vk::ShaderStageFlags::VERTEX,
            0,
            bytemuck::cast_slice(&values),
        );
        device.cmd_draw(commands, 36, 1, 0, 0);
    }
}

#[allow(unsafe_op_in_unsafe_fn, reason = "Vulkan calls run all through it")]
unsafe fn tower_pipeline(
    device: &ash::Device,
    reversed: bool,
) -> Result<(vk::Pipeline, vk::PipelineLayout)> {
    let stage = |stage, spirv: &[u8]| -> Result<_> {
        let code = ash::util::read_spv(&mut std::io::Cursor::new(spirv))?;
        let module = device
            .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)?;
        Ok(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"))
    };
    let stages = [
        stage(
            vk::ShaderStageFlags::VERTEX,
            include_bytes!("../shaders/spirv/example_box.vert.spv"),
        )?,
        stage(
            vk::ShaderStageFlags::FRAGMENT,
            include_bytes!("../shaders/spirv/example_box.frag.spv"),
        )?,
    ];
    let push =
        [vk::PushConstantRange { stage_flags: vk::ShaderStageFlags::VERTEX, offset: 0, size: 96 }];
    let layout = device.create_pipeline_layout(
        &vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&push),
        None,
    )?;
    let input = vk::PipelineVertexInputStateCreateInfo::default();
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
        .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
    let viewport =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
    let samples = vk::PipelineMultisampleStateCreateInfo::default()
        .rasterization_samples(vk::SampleCountFlags::from_raw(SAMPLES));
    let nearer = if reversed { vk::CompareOp::GREATER } else { vk::CompareOp::LESS };
    let depth = vk::PipelineDepthStencilStateCreateInfo::default()
        .depth_test_enable(true)
        .depth_write_enable(true)
        .depth_compare_op(nearer);
    let opaque = [vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA)];
    let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&opaque);
    let dynamic = vk::PipelineDynamicStateCreateInfo::default()
        .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
    let mut formats = vk::PipelineRenderingCreateInfo::default()
        .color_attachment_formats(&[COLOR])
        .depth_attachment_format(DEPTH);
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
    Ok((pipelines.map_err(|(_, error)| error)?[0], layout))
}
