//! The objects' pipelines: shaders/object.{vert,frag} and shaders/object_shadow.{vert,frag}.

use super::lists::SHADOW_DRAW;
use crate::gpu::{Depth, Graphics, Inputs};
use crate::objects::{Directory, NONE};
use crate::render::draw_pass::DrawPass;
use crate::render::shaders::{self, constant};
use crate::render::shadow_map::ShadowMap;

const CUT_OUT_DRAW: usize = 2;

/// The state of one draw. It sets the constants that go with it.
pub fn state(directory: &Directory, pass: &DrawPass, draw: usize, inputs: &mut Inputs) -> Graphics {
    let mut materials = directory.materials.iter().filter(|it| it.draw() == draw.min(CUT_OUT_DRAW));
    inputs
        .constant(constant::CUT_OUT, draw >= CUT_OUT_DRAW && materials.clone().next().is_some())
        .constant(constant::TEXTURED, materials.any(|it| it.image != NONE))
        // An object over a hole is not cut away with the ground.
        .constant(constant::HAS_HOLES, false);
    let depth = |reversed| Depth::Test { reversed, write: true };
    if draw == SHADOW_DRAW {
        let shaders = [shaders::OBJECT_SHADOW_VERT, shaders::OBJECT_SHADOW_FRAG];
        return Graphics::new(shaders, ShadowMap::target(), depth(false));
    }
    let shaders = [shaders::OBJECT_VERT, shaders::OBJECT_FRAG];
    Graphics {
        cull_back_faces: draw == 0,
        ..Graphics::new(shaders, pass.target, depth(pass.camera.reversed_depth()))
    }
}
