//! The sky, drawn where nothing else was: shaders/sky.vert and shaders/sky.frag.

use std::sync::Arc;

use crate::Result;
use crate::gpu::{Bindings, Commands, Depth, Gpu, Graphics, Pipeline, Target};
use crate::render::shaders;

/// The number of `HAS_WATER` in shaders/include/water.glsl.
const WATER_CONSTANT: usize = 14;

/// A pipeline for each kind of depth, with and without water, each made on first use.
#[derive(Default)]
pub struct SkyPass {
    pipelines: [Option<Pipeline>; 4],
    current: usize,
}

impl SkyPass {
    pub fn prepare(
        &mut self,
        gpu: &Arc<Gpu>,
        (sets, constants): (&[&Bindings], &[u32]),
        target: Target,
        [reversed, water]: [bool; 2],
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
        self.current = 2 * usize::from(water) + usize::from(reversed);
        if let none @ None = &mut self.pipelines[self.current] {
            let mut constants = constants.to_vec();
            constants.resize(WATER_CONSTANT, 0);
            constants.push(water.into());
            *none = Some(Pipeline::graphics(gpu, &state, sets, &constants)?);
        }
        Ok(())
    }

    pub fn draw(&self, commands: Commands<'_>) {
        if let Some(pipeline) = &self.pipelines[self.current] {
            commands.bind(pipeline);
            commands.draw(3);
        }
    }
}
