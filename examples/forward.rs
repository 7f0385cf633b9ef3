//! A forward renderer with its own device and geometry: two views side by side, multisampled, with a red
//! tower that the terrain's depth hides in part.
//!
//! `cargo run --release --example forward -- OUT.png [ordinary]`

mod vulkan;

use ash::vk::{self, Handle};
use orogen::{Camera, Frame, Renderer, RendererOptions, Target, Terrain};
use vulkan::{COLOR, DEPTH, Host, Result, pipeline::Pass};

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
        let (mut host, size) = (Host::new()?, [2 * VIEW_PX[0], VIEW_PX[1]]);
        let (color, depth) = (host.image(COLOR, size, SAMPLES)?, host.image(DEPTH, size, SAMPLES)?);
        let picture = host.image(COLOR, size, 1)?;
        let mut renderer = Renderer::new(&host.lend()?, &terrain, &RendererOptions::default())?;
        let mut target = Target::new(COLOR.as_raw(), DEPTH.as_raw());
        target.samples = SAMPLES;
        let mut views = Vec::new();
        for eye in [[2000.0, 300.0, 3100.0], [3200.0, 500.0, 700.0]] {
            let camera = Camera::look_at(eye, TOWER_CENTRE_M, 50.0)?;
            let camera = if reversed { camera } else { camera.with_ordinary_depth(1.0, 1e4)? };
            views.push_mut(renderer.create_view(target, None)?).set_camera(camera, VIEW_PX);
        }
        let (pipeline, layout) = host.pipeline(&Pass {
            spirv: [
                include_bytes!("../shaders/spirv/example_box.vert.spv"),
                include_bytes!("../shaders/spirv/example_box.frag.spv"),
            ],
            set_layouts: &[],
            nearer: Some(if reversed { vk::CompareOp::GREATER } else { vk::CompareOp::LESS }),
            samples: SAMPLES,
        })?;

        let mut number = 0;
        while !renderer.stats().idle {
            host.submit(|commands| {
                let raw = commands.as_raw();
                renderer.update(raw, Frame::new(number, number, 1.0), &[&views[0], &views[1]])?;
                views.iter_mut().try_for_each(|view| renderer.select(raw, view))?;
                host.begin_rendering(
                    commands,
                    &[color],
                    Some((depth, f32::from(!reversed))),
                    Some(picture),
                );
                for (index, view) in (0..).zip(&views) {
                    host.set_viewport(commands, index, VIEW_PX);
                    renderer.draw(raw, view);
                    draw_tower(&host.device, commands, (pipeline, layout), view.camera());
                    renderer.draw_sky(raw, view);
                }
                host.device.cmd_end_rendering(commands);
                Ok(())
            })?;
            number += 1;
        }
        host.save_png(&picture, &output)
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
