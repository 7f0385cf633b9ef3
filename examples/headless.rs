//! The shortest render: `cargo run --release --example headless -- INPUT OUT.png`.

mod vulkan;

use ash::vk::Handle;
use orogen::{Camera, Frame, Renderer, RendererOptions, Target, Terrain};
use vulkan::{COLOR, DEPTH, Host, Result};

const SIZE_PX: [u32; 2] = [640, 360];

fn main() -> Result<()> {
    let [_, input, output] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give an elevation file and a PNG to write".into());
    };
    let terrain = Terrain::open(input)?;
    let [east, top, south] = terrain.bounds_m()[1];
    let camera =
        Camera::look_at([east * 0.1, top + east * 0.05, south * 0.9], [east, 0.0, 0.0], 60.0)?;

    // SAFETY: the host outlives the renderer, and each frame is finished before the next begins.
    unsafe {
        let mut host = Host::new()?;
        let (color, depth) = (host.image(COLOR, SIZE_PX, 1)?, host.image(DEPTH, SIZE_PX, 1)?);
        let mut renderer = Renderer::new(&host.lend()?, &terrain, &RendererOptions::default())?;
        let mut view = renderer.create_view(Target::new(COLOR.as_raw(), DEPTH.as_raw()), None)?;
        view.set_camera(camera, SIZE_PX);

        let mut number = 0;
        while !renderer.stats().settled {
            let frame = Frame::new(number, number, 1.0);
            host.submit(|commands| renderer.update(commands.as_raw(), frame, &[&view]))?;
            renderer.take_load_error().map_or(Ok(()), Err)?;
            number += 1;
        }
        host.submit(|commands| {
            renderer.update(commands.as_raw(), Frame::new(number, number, 0.0), &[&view])?;
            renderer.select(commands.as_raw(), &mut view)?;
            host.begin_rendering(commands, &[color], Some((depth, 0.0)), None);
            host.set_viewport(commands, 0, SIZE_PX);
            renderer.draw(commands.as_raw(), &view);
            renderer.draw_sky(commands.as_raw(), &view);
            host.device.cmd_end_rendering(commands);
            Ok(())
        })?;
        host.save_png(&color, output)
    }
}
