//! The sky, drawn where nothing else was: shaders/sky.vert and shaders/sky.frag.

use std::sync::Arc;

use crate::Result;
use crate::gpu::{Bindings, Commands, Depth, Gpu, Graphics, Pipeline, Target};
use crate::render::shaders;

/// A pipeline for ordinary and one for reversed depth, each made on first use.
#[derive(Default)]
pub struct SkyPass([Option<Pipeline>; 2]);

impl SkyPass {
    pub fn prepare(
        &mut self,
        gpu: &Arc<Gpu>,
        (sets, constants): (&[&Bindings], &[u32]),
        target: Target,
        reversed: bool,
    ) -> Result<()> {
        let state = Graphics {
            vertex: shaders::SKY_VERTEX,
            fragment: shaders::SKY_FRAGMENT,
            target,
            depth: Depth::Test { reversed, write: false },
            cull_back_faces: false,
            blend: false,
            buffers: &[],
            attributes: &[],
        };
        if let none @ None = &mut self.0[usize::from(reversed)] {
            *none = Some(Pipeline::graphics(gpu, &state, sets, constants)?);
        }
        Ok(())
    }

    pub fn draw(&self, commands: Commands<'_>, reversed: bool) {
        if let Some(pipeline) = &self.0[usize::from(reversed)] {
            commands.bind(pipeline);
            commands.draw(3);
        }
    }
}
