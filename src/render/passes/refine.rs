//! Refinement and frustum culling of the grid mesher's nodes: shaders/refine.comp.

use crate::Result;
use crate::gpu::{Buffer, Inputs, Pipelines, Recorder, Usage};
use crate::render::shaders;
use crate::render::work::Counters;

/// `solo_depth` is how many levels under the root one workgroup walks, before each gets its own dispatch.
pub fn record(
    recorder: &mut Recorder<'_>,
    pipelines: &mut Pipelines,
    inputs: &Inputs,
    counters: &Buffer,
    root_level: u32,
    solo_depth: u32,
) -> Result<()> {
    let commands = recorder.commands;
    let solo_bottom = root_level.saturating_sub(solo_depth);
    let pipeline = pipelines.compute(recorder, shaders::REFINE_COMP, inputs)?;
    commands.push(&pipeline, &[root_level, solo_bottom]);
    commands.dispatch([1, 1]);
    for level in (0..solo_bottom).rev() {
        commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
        commands.push(&pipeline, &[level, level]);
        commands.dispatch_indirect(counters, Counters::level_groups(level));
    }
    Ok(())
}
