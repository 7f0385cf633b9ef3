//! The terrain's draw: shaders/terrain*.vert and shaders/terrain_*.frag.

use ash::vk::Format;

use crate::gpu::{Depth, Graphics, Shader, Target};
use crate::render::{Mesher, Shading, shaders};

pub fn fragment(shading: Shading) -> Shader {
    match shading {
        Shading::Lit => shaders::TERRAIN_LIT_FRAG,
        Shading::Plain => shaders::TERRAIN_PLAIN_FRAG,
        _ => shaders::TERRAIN_ANALYSIS_FRAG,
    }
}

pub fn state(target: Target, reversed: bool, mesher: Mesher, fragment: Shader) -> Graphics {
    let depth = Depth::Test { reversed, write: true };
    let state = |vertex| Graphics {
        cull_back_faces: true,
        ..Graphics::new([vertex, fragment], target, depth)
    };
    match mesher {
        Mesher::Adaptive => Graphics {
            attributes: &[
                (Format::R32G32_SINT, 8),
                (Format::R32G32_SFLOAT, 8),
                (Format::R32_UINT, 8),
            ],
            ..state(shaders::TERRAIN_ADAPTIVE_VERT)
        },
        Mesher::Grid => Graphics {
            attributes: &[(Format::R32G32_UINT, 8), (Format::R32G32B32_UINT, 12)],
            per_instance: true,
            ..state(shaders::TERRAIN_VERT)
        },
    }
}
