//! The adaptive mesher's dispatches: shaders/mesh_*.comp.

use std::mem::offset_of;

use crate::Result;
use crate::geom::Layout;
use crate::gpu::{Bound, Buffer, Commands, Inputs, Pipelines, Recorder, Usage};
use crate::lod::Seeds;
use crate::render::shaders::{self, constant};
use crate::render::work::{Counters, GROUP};

pub struct Dispatches<'a> {
    pub pipelines: &'a mut Pipelines,
    pub inputs: &'a mut Inputs,
    pub counters: &'a Buffer,
    pub layout: &'a Layout,
    /// One workgroup walks the levels that have no more squares than this.
    pub solo_squares: u32,
}

impl Dispatches<'_> {
    pub fn seed(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        self.pipelines.compute(recorder, shaders::MESH_SEED_COMP, self.inputs)?;
        recorder.commands.dispatch([Seeds::count(self.layout).div_ceil(GROUP), 1]);
        Ok(())
    }

    /// Lists the squares that no limit can take away.
    pub fn list_kept(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        let pipeline = self.pipelines.compute(recorder, shaders::MESH_KEPT_COMP, self.inputs)?;
        self.walk(recorder.commands, &pipeline, Counters::level_groups);
        Ok(())
    }

    pub fn raise_horizon(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        self.pipelines.compute(recorder, shaders::MESH_HORIZON_COMP, self.inputs)?;
        recorder.commands.dispatch_indirect(self.counters, offset_of!(Counters, kept_groups));
        Ok(())
    }

    pub fn refine(&mut self, recorder: &mut Recorder<'_>, uses_horizon: bool) -> Result<()> {
        let commands = recorder.commands;
        self.inputs
            .constant(constant::USES_HORIZON, uses_horizon)
            .constant(constant::IS_FINEST, false);
        let pipeline = self.pipelines.compute(recorder, shaders::MESH_REFINE_COMP, self.inputs)?;
        self.walk(commands, &pipeline, Counters::mesh_level_groups);
        commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
        self.inputs.constant(constant::IS_FINEST, true);
        let pipeline = self.pipelines.compute(recorder, shaders::MESH_REFINE_COMP, self.inputs)?;
        commands.push(&pipeline, &[0_u32; 2]);
        commands.dispatch_indirect(self.counters, Counters::mesh_level_groups(0));
        Ok(())
    }

    /// Cuts the triangles at the terrain's edge, and completes the draw's arguments.
    pub fn cut(&mut self, recorder: &mut Recorder<'_>) -> Result<()> {
        self.pipelines.compute(recorder, shaders::MESH_CUT_COMP, self.inputs)?;
        recorder.commands.dispatch_indirect(self.counters, offset_of!(Counters, cut_groups));
        Ok(())
    }

    /// From the root's level down to level 1.
    fn walk(&self, commands: Commands<'_>, pipeline: &Bound, groups: fn(u32) -> usize) {
        let root_level = self.layout.root_level;
        let solo_depth = (self.solo_squares / Seeds::count(self.layout)).max(1).ilog(4);
        let solo_bottom = root_level.saturating_sub(solo_depth).max(1);
        commands.push(pipeline, &[root_level, solo_bottom]);
        commands.dispatch([1, 1]);
        for level in (1..solo_bottom).rev() {
            commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
            commands.push(pipeline, &[level, level]);
            commands.dispatch_indirect(self.counters, groups(level));
        }
    }
}
