//! Draws a terrain into a wgpu frame, and then a red sail of wgpu's own, which the terrain's depth hides in part.
//!
//! `cargo run --release --manifest-path bindings/wgpu/Cargo.toml -- OUT.png`

mod terrain;

use orogen::{Camera, Frame, Preset, Terrain};
use terrain::TerrainPass;
use wgpu::{LoadOp, TextureFormat, TextureUsages};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const SIZE_PX: [u32; 2] = [768, 432];
const FORMATS: [TextureFormat; 2] = [TextureFormat::Rgba8UnormSrgb, TextureFormat::Depth32Float];
/// The sail stands 3 km ahead. Depth is the near distance, 0.05 m, over the distance.
const SAIL: &str = "
    @vertex fn place(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
        return vec4f(array(vec2f(-0.3, -1.0), vec2f(0.3, -1.0), vec2f(0.0, 0.7))[index], 0.05 / 3000.0, 1.0);
    }
    @fragment fn paint() -> @location(0) vec4f { return vec4f(0.8, 0.0, 0.0, 1.0); }";

fn main() -> Result<()> {
    let output = std::env::args().nth(1).ok_or("give a PNG to write")?;
    let adapter =
        pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let (gpu, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let size = wgpu::Extent3d { width: SIZE_PX[0], height: SIZE_PX[1], depth_or_array_layers: 1 };
    let textures = FORMATS.map(|format| {
        gpu.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        })
    });
    let views = textures.each_ref().map(|it| it.create_view(&Default::default()));
    let (ground, sail) = (Terrain::endless(Preset::Hills, 1)?, sail(&gpu));
    let eye_m = ground.height_at(0.0, 0.0)?.unwrap_or(0.0) + 400.0;
    // SAFETY: it is dropped first, and each frame is waited for.
    let mut terrain = unsafe { TerrainPass::new(&gpu, &ground, views.each_ref(), SIZE_PX) }?;
    terrain
        .view
        .set_camera(Camera::look_at([0.0, eye_m, 0.0], [3e3, eye_m - 400.0, 1e3], 50.0)?, SIZE_PX);

    for number in 0.. {
        let is_last = number > 0 && terrain.renderer.stats().settled;
        let [mut before, mut after] =
            [(); 2].map(|()| gpu.create_command_encoder(&Default::default()));
        begin(&mut before, &views, LoadOp::Clear(wgpu::Color::BLACK), LoadOp::Clear(0.0));
        // SAFETY: it is submitted once, after a pass with both attachments.
        let between = unsafe { terrain.record(&gpu, Frame::new(number, number, 1.0)) }?;
        let mut pass = begin(&mut after, &views, LoadOp::Load, LoadOp::Load);
        pass.set_pipeline(&sail);
        pass.draw(0..3, 0..1);
        drop(pass);
        queue.submit([before.finish(), between, after.finish()]);
        gpu.poll(wgpu::PollType::wait_indefinitely())?;
        if is_last {
            break;
        }
    }
    save(&gpu, &queue, &textures[0], &output)
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    views: &[wgpu::TextureView; 2],
    color: LoadOp<wgpu::Color>,
    depth: LoadOp<f32>,
) -> wgpu::RenderPass<'a> {
    let store = wgpu::StoreOp::Store;
    let color = wgpu::RenderPassColorAttachment {
        view: &views[0],
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations { load: color, store },
    };
    let depth = wgpu::RenderPassDepthStencilAttachment {
        view: &views[1],
        depth_ops: Some(wgpu::Operations { load: depth, store }),
        stencil_ops: None,
    };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(color)],
        depth_stencil_attachment: Some(depth),
        ..Default::default()
    })
}

fn sail(gpu: &wgpu::Device) -> wgpu::RenderPipeline {
    let module = &gpu.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(SAIL.into()),
    });
    gpu.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(FORMATS[0].into())],
        }),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: FORMATS[1],
            depth_write_enabled: Some(true),
            depth_compare: Some(wgpu::CompareFunction::Greater),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        primitive: Default::default(),
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

fn save(
    gpu: &wgpu::Device,
    queue: &wgpu::Queue,
    texture: &wgpu::Texture,
    path: &str,
) -> Result<()> {
    let [width, height] = SIZE_PX;
    let usage = wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ;
    let buffer = &gpu.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: (4 * width * height).into(),
        usage,
        mapped_at_creation: false,
    });
    let layout =
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * width), ..Default::default() };
    let mut encoder = gpu.create_command_encoder(&Default::default());
    encoder.copy_texture_to_buffer(
        texture.as_image_copy(),
        wgpu::TexelCopyBufferInfo { buffer, layout },
        texture.size(),
    );
    queue.submit([encoder.finish()]);
    buffer.map_async(wgpu::MapMode::Read, .., drop);
    gpu.poll(wgpu::PollType::wait_indefinitely())?;
    let mut encoder = png::Encoder::new(std::fs::File::create(path)?, width, height);
    encoder.set_color(png::ColorType::Rgba);
    Ok(encoder.write_header()?.write_image_data(&buffer.get_mapped_range(..)?)?)
}
