//! The terrain's draw: shaders/terrain.vert and shaders/terrain_*.frag.

use ash::vk::Format;

use crate::gpu::{Depth, Graphics, Target};
use crate::render::{Shading, shaders};

pub fn state(target: Target, reversed: bool, shading: Shading) -> Graphics {
    let fragment = match shading {
        Shading::Lit => shaders::TERRAIN_LIT_FRAG,
        Shading::Plain => shaders::TERRAIN_PLAIN_FRAG,
        _ => shaders::TERRAIN_ANALYSIS_FRAG,
    };
    Graphics {
        cull_back_faces: true,
        attributes: &[(Format::R32G32_UINT, 8), (Format::R32G32B32_UINT, 12)],
        per_instance: true,
        ..Graphics::new(
            [shaders::TERRAIN_VERT, fragment],
            target,
            Depth::Test { reversed, write: true },
        )
    }
}
