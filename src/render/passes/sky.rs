//! The sky, drawn where nothing else was: shaders/sky.vert and shaders/sky.frag.

use std::sync::Arc;

use ash::vk::Format;

use crate::Result;
use crate::gpu::{Depth, Gpu, Graphics, Image, Recorder, Region, Target};
use crate::render::atmosphere::{Daylight, SKY_SIZE};
use crate::render::shaders;

pub fn state(target: Target, reversed: bool) -> Graphics {
    Graphics::new(
        [shaders::SKY_VERT, shaders::SKY_FRAG],
        target,
        Depth::Test { reversed, write: false },
    )
}

/// The sides of the block are drawn over the sky, and like it write no depth.
pub fn edge_state(target: Target, reversed: bool) -> Graphics {
    let (vertex, fragment) = (shaders::EDGE_VERT, shaders::EDGE_FRAG);
    Graphics { vertex, fragment, cull_back_faces: true, ..state(target, reversed) }
}

/// On the Earth, each side is a row of panels.
pub fn edge_vertices(is_bent: bool) -> u32 {
    4 * 6 * if is_bent { 64 } else { 1 }
}

/// The table of the sky's light, for one elevation of the sun.
pub struct SkyTable {
    pub image: Image,
    held: Option<(f64, Daylight)>,
}

impl SkyTable {
    pub fn new(gpu: &Arc<Gpu>) -> Result<Self> {
        let image = Image::texture(
            gpu,
            "sky table",
            [SKY_SIZE as u32; 2],
            Format::R16G16B16A16_SFLOAT,
            false,
        )?;
        Ok(Self { image, held: None })
    }

    /// Uploads the table if the sun has moved.
    pub fn daylight(
        &mut self,
        recorder: &mut Recorder<'_>,
        elevation_degrees: f64,
    ) -> Result<&Daylight> {
        let daylight = match self.held.take() {
            Some((held, daylight)) if held == elevation_degrees => daylight,
            _ => {
                let daylight = Daylight::new(elevation_degrees.to_radians() as f32);
                recorder.write_texels(
                    &self.image,
                    Region::new([0; 2], self.image.size),
                    &daylight.sky,
                )?;
                daylight
            }
        };
        Ok(&self.held.insert((elevation_degrees, daylight)).1)
    }
}
