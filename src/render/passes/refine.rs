//! Refinement and frustum culling: shaders/refine.comp.

use std::sync::Arc;

use crate::Result;
use crate::gpu::{Bindings, Commands, Gpu, Pipeline, Usage};
use crate::render::shaders;
use crate::render::work::Work;

pub struct RefinePass {
    pipeline: Pipeline,
    /// How many levels under the root one workgroup walks, before each gets its own dispatch.
    solo_depth: u32,
}

impl RefinePass {
    pub fn new(gpu: &Arc<Gpu>, sets: &[&Bindings], constants: &[u32]) -> Result<Self> {
        // On a GPU a workgroup's 64 threads run at once, and depth 4 gives each at most four
        // nodes. In software a dispatch costs as much as a thousand nodes do.
        let solo_depth = if gpu.software { 6 } else { 4 };
        Ok(Self { pipeline: Pipeline::compute(gpu, shaders::REFINE, sets, constants)?, solo_depth })
    }

    pub fn record(&self, commands: Commands<'_>, work: &Work, root_level: u32) {
        let solo_bottom = root_level.saturating_sub(self.solo_depth);
        commands.bind(&self.pipeline);
        commands.push(&self.pipeline, &[root_level, solo_bottom]);
        commands.dispatch([1, 1]);
        for level in (0..solo_bottom).rev() {
            commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
            commands.push(&self.pipeline, &[level, level]);
            commands.dispatch_indirect(&work.state, Work::level_groups(level));
        }
    }
}
