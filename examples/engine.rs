//! A deferred engine: the terrain fills its three shadow cascades, and its G-buffer through a material
//! of its own. The engine then lights that.
//!
//! `cargo run --release --example engine -- OUT.png [SUN-DEGREES [shadows]]`

mod vulkan;

use ash::vk::{self, Format, Handle, ImageLayout, PipelineBindPoint};
use glam::DVec3;
use orogen::{Camera, Frame, Renderer, RendererOptions, Target, Terrain};
use vulkan::{COLOR, DEPTH, Host, Result, pipeline::Pass};

const SIZE_PX: [u32; 2] = [800, 450];
const CASCADE_PX: [u32; 2] = [1024; 2];
/// Each cascade covers a ball of this radius, which lies ahead of the eye.
const RADII_M: [f64; 3] = [150.0, 700.0, 3200.0];
/// Ground this far toward the sun still casts its shadow.
const CASTER_RANGE_M: f64 = 4000.0;
const G_BUFFER: [Format; 3] = [COLOR, Format::R16G16B16A16_SFLOAT, Format::R16G16_SFLOAT];
/// The material's linear colours for level and for steep ground.
const MATERIAL: [[f32; 4]; 2] = [[0.16, 0.24, 0.07, 0.0], [0.42, 0.27, 0.17, 0.0]];

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().collect();
    let output = arguments.get(1).ok_or("give a PNG to write")?;
    let elevation = arguments.get(2).map_or(Ok(16.0), |it| it.parse::<f64>())?.to_radians();
    let to_sun = DVec3::new(-0.96 * elevation.cos(), elevation.sin(), -0.28 * elevation.cos());
    let terrain = hills()?;
    let eye = [2300.0, terrain.height_at(2300.0, 3300.0)?.unwrap_or(0.0) + 60.0, 3300.0];
    let camera = Camera::look_at(eye, [2000.0, 60.0, 2000.0], 50.0)?.with_reversed_depth(1.0)?;
    let lights = RADII_M
        .iter()
        .map(|&it| cascade_camera(&camera, to_sun, it))
        .collect::<Result<Vec<_>>>()?;

    // SAFETY: the host outlives all else, and each frame is finished before the next begins.
    unsafe {
        let mut host = Host::new()?;
        let shadows = host.image(DEPTH, [3 * CASCADE_PX[0], CASCADE_PX[1]], 1)?;
        let surface =
            G_BUFFER.iter().map(|&it| host.image(it, SIZE_PX, 1)).collect::<Result<Vec<_>>>()?;
        let (depth, picture) = (host.image(DEPTH, SIZE_PX, 1)?, host.image(COLOR, SIZE_PX, 1)?);
        let read = [surface[0], surface[1], depth, shadows];
        let light_set =
            host.set(&light_uniforms(&camera, &lights, to_sun, arguments.len() > 3), &read)?;
        let material_set = host.set(&MATERIAL, &[])?;
        let lighting = host.pipeline(&Pass {
            spirv: [
                include_bytes!("../shaders/spirv/example_light.vert.spv"),
                include_bytes!("../shaders/spirv/example_light.frag.spv"),
            ],
            set_layouts: &[light_set.1],
            nearer: None,
            samples: 1,
        })?;

        let mut renderer = Renderer::new(&host.lend()?, &terrain, &RendererOptions::default())?;
        let mut main = renderer
            .create_view(Target::g_buffer(G_BUFFER.map(Format::as_raw), DEPTH.as_raw()), None)?;
        let spirv = include_bytes!("../shaders/spirv/example_material.frag.spv");
        main.set_fragment_shader(
            &ash::util::read_spv(&mut std::io::Cursor::new(spirv))?,
            &[material_set.1.as_raw()],
        )?;
        main.set_camera(camera, SIZE_PX);
        renderer.prepare(&mut main)?;
        let mut cascades = Vec::new();
        for light in lights {
            let cascade =
                cascades.push_mut(renderer.create_view(Target::new(0, DEPTH.as_raw()), None)?);
            // An engine does this in each frame in which its camera moves.
            cascade.follow(&main, light, CASCADE_PX)?;
            renderer.prepare(cascade)?;
        }

        let (device, mut number) = (&host.device, 0);
        while !renderer.stats().idle {
            host.submit(|commands| {
                let raw = commands.as_raw();
                let bind = |layout, first, set| {
                    device.cmd_bind_descriptor_sets(
                        commands,
                        PipelineBindPoint::GRAPHICS,
                        layout,
                        first,
                        &[set],
                        &[],
                    )
                };
                renderer.update(raw, Frame::new(number, number, 1.0), &[&main])?;
                cascades
                    .iter_mut()
                    .chain([&mut main])
                    .try_for_each(|it| renderer.select(raw, it))?;

                host.begin_rendering(commands, &[], Some((shadows, 1.0)), None);
                for (index, cascade) in (0..).zip(&cascades) {
                    host.set_viewport(commands, index, CASCADE_PX);
                    renderer.try_draw(raw, cascade)?;
                }
                device.cmd_end_rendering(commands);

                host.begin_rendering(commands, &surface, Some((depth, 0.0)), None);
                host.set_viewport(commands, 0, SIZE_PX);
                bind(vk::PipelineLayout::from_raw(main.pipeline_layout()?), 1, material_set.0);
                renderer.try_draw(raw, &main)?;
                device.cmd_end_rendering(commands);

                read.iter().for_each(|it| host.transition(commands, it, ImageLayout::GENERAL));
                host.begin_rendering(commands, &[picture], None, None);
                device.cmd_bind_pipeline(commands, PipelineBindPoint::GRAPHICS, lighting.0);
                bind(lighting.1, 0, light_set.0);
                device.cmd_draw(commands, 3, 1, 0, 0);
                device.cmd_end_rendering(commands);
                Ok(())
            })?;
            number += 1;
        }
        host.save_png(&picture, output)
    }
}

fn hills() -> orogen::Result<Terrain> {
    let height_m = |at: u32| {
        let [x, z] = [at % 801, at / 801].map(|line| line as f32 / 2.0 - 200.0);
        let waves =
            |length: f32| (x / length + (z / length).cos()).sin() * (0.7 * z / length).cos();
        400.0 * (-(x * x + z * z) / 2500.0).exp()
            + 45.0 * waves(17.0)
            + 7.0 * waves(4.3)
            + 1.2 * waves(1.1)
    };
    Terrain::from_heights([801; 2], [5.0; 2], (0..801 * 801).map(height_m).collect())
}

/// It shares the main camera's eye, so that the same positions serve both matrices.
fn cascade_camera(main: &Camera, to_sun: DVec3, radius_m: f64) -> Result<Camera> {
    let (eye, centre_m) = (DVec3::from(main.eye()), DVec3::from(main.forward()) * 0.7 * radius_m);
    let right = DVec3::Y.cross(to_sun).normalize();
    let [x, y, z] = [right, to_sun.cross(right), -to_sun].map(|axis| axis.dot(centre_m));
    let window_m = [x - radius_m, x + radius_m, y - radius_m, y + radius_m];
    let light = Camera::look_at(eye.into(), (eye - to_sun).into(), 60.0)?;
    Ok(light.with_orthographic(window_m, z - radius_m - CASTER_RANGE_M, z + radius_m)?)
}

/// As in shaders/example_light.frag.
fn light_uniforms(
    camera: &Camera,
    lights: &[Camera],
    to_sun: DVec3,
    shows_shadows: bool,
) -> Vec<[f32; 4]> {
    let vector = |it: DVec3, w: f32| it.as_vec3().extend(w).to_array();
    let [corner, across, down] =
        [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]].map(|px| DVec3::from(camera.ray(SIZE_PX, px)));
    let rays = [across - corner, down - corner, corner].map(|it| vector(it, 0.0));
    let texels_m = DVec3::from(RADII_M) * 2.0 / f64::from(CASCADE_PX[0]);
    let matrices = lights.iter().flat_map(|it| it.clip_matrix(CASCADE_PX));
    matrices
        .chain(rays)
        .chain([vector(texels_m, 0.0), vector(to_sun, shows_shadows.into())])
        .collect()
}
