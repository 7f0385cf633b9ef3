//! One view's plants: the four dispatches that place and list them, and the four draws.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Use};
use bytemuck::Zeroable;

use super::layout::{Plants, shadow_side};
use crate::Result;
use crate::gpu::{
    Bound, Buffer, Commands, Depth, Frame, Gpu, Graphics, Image, Inputs, Owned, Pipelines, Program,
    Recorder, Target, Usage, sampler,
};
use crate::render::Quality;
use crate::render::shaders::{self, slot};
use crate::render::shadow_map::ShadowMap;
use crate::render::stats::CounterRing;

// As in shaders/include/plants.glsl.
const BATCH_QUADS: u16 = 1024;
const PLOT_BYTES: u64 = 44;
const PLANT_BYTES: u64 = 48;
/// The lists have this many entries for each plant that there is room for.
const ENTRIES: u64 = 3;

shared_struct! {
    pub struct PlantDraw {
        index_count: u32,
        batches: u32,
        first_index: u32,
        vertex_offset: u32,
        first_instance: u32,
        first_entry: u32,
        quads: u32,
        unused: u32,
    }
}

shared_struct! {
    pub struct PlantCounters {
        /// Shadows, meshes, tufts and sprites.
        draws: [PlantDraw; 4],
        /// Both are the groups of a dispatch.
        kept_plots: [u32; 3],
        plants: u32,
        plant_groups: [u32; 3],
        unused: u32,
    }
}

pub struct PlantPass {
    work: Buffer,
    records: Buffer,
    lists: Buffer,
    indices: Buffer,
    shadows: Image,
    sampler: Owned<vk::Sampler>,
    counter_ring: CounterRing<PlantCounters>,
    /// The plots and the plants that it has room for.
    room: [u32; 2],
    draws: Vec<Bound>,
}

impl PlantPass {
    pub fn new(
        gpu: &Arc<Gpu>,
        recorder: &mut Recorder<'_>,
        plants: &Plants,
        quality: Quality,
    ) -> Result<Self> {
        let room = [plants.plot_count.next_power_of_two(), plants.capacity];
        let ([plots, capacity], side) = (room.map(u64::from), shadow_side(quality));
        let buffer =
            |bytes, usage| Buffer::local(gpu, "plants", bytes, Use::STORAGE_BUFFER | usage);
        let quad = |quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner);
        let indices: Vec<u16> = (0..BATCH_QUADS).flat_map(quad).collect();
        let it = Self {
            work: buffer(
                size_of::<PlantCounters>() as u64 + plots * PLOT_BYTES,
                Use::INDIRECT_BUFFER,
            )?,
            records: buffer(capacity * PLANT_BYTES, Use::empty())?,
            lists: buffer(capacity * ENTRIES * 4, Use::empty())?,
            indices: buffer(2 * indices.len() as u64, Use::INDEX_BUFFER)?,
            shadows: Image::depth_map(gpu, [3 * side, side], vk::Format::D16_UNORM)?,
            sampler: sampler(gpu, vk::Filter::NEAREST, vk::SamplerAddressMode::CLAMP_TO_EDGE, 0.0)?,
            counter_ring: CounterRing::new(gpu)?,
            room,
            draws: Vec::new(),
        };
        recorder.write_buffer(&it.indices, 0, &indices).map(|()| it)
    }

    pub fn suits(&self, plants: &Plants, quality: Quality) -> bool {
        plants.plot_count <= self.room[0]
            && plants.capacity <= self.room[1]
            && self.shadows.size[1] == shadow_side(quality)
    }

    pub fn offer(&self, inputs: &mut Inputs) {
        inputs
            .storage(slot::PLANT_WORK, &self.work)
            .storage(slot::PLANT_RECORDS, &self.records)
            .storage(slot::PLANT_LISTS, &self.lists)
            .sampled(slot::PLANT_SHADOW_MAP, &self.shadows, *self.sampler);
    }

    pub fn place(
        &mut self,
        recorder: &mut Recorder<'_>,
        pipelines: &mut Pipelines,
        inputs: &Inputs,
        plots: u32,
        frame: &Frame,
    ) -> Result<()> {
        let commands = recorder.commands;
        let wait = || commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
        commands.barrier(
            Usage::TRANSFER | Usage::COMPUTE | Usage::DRAW,
            Usage::TRANSFER | Usage::COMPUTE,
        );
        commands
            .update(&self.work, &[PlantCounters { kept_plots: [0, 1, 1], ..Zeroable::zeroed() }]);
        commands.barrier(Usage::TRANSFER, Usage::COMPUTE);
        pipelines.compute(recorder, shaders::PLANT_PLOTS_COMP, inputs)?;
        commands.dispatch([plots.div_ceil(64), 1]);
        wait();
        pipelines.compute(recorder, shaders::PLANT_PLACE_COMP, inputs)?;
        commands.dispatch_indirect(&self.work, std::mem::offset_of!(PlantCounters, kept_plots));
        wait();
        pipelines.compute(recorder, shaders::PLANT_COUNT_COMP, inputs)?;
        commands.dispatch([1, 1]);
        wait();
        pipelines.compute(recorder, shaders::PLANT_LIST_COMP, inputs)?;
        commands.dispatch_indirect(&self.work, std::mem::offset_of!(PlantCounters, plant_groups));
        commands.barrier(Usage::COMPUTE, Usage::DRAW | Usage::TRANSFER);
        self.counter_ring.record(commands, &self.work, frame);
        commands.barrier(Usage::TRANSFER, Usage::HOST);
        Ok(())
    }

    fn states(target: Target, reversed: bool) -> [Graphics; 4] {
        let [nearest, depth] =
            [false, reversed].map(|reversed| Depth::Test { reversed, write: true });
        let casting = [shaders::PLANT_SHADOW_VERT, shaders::PLANT_SHADOW_FRAG];
        [
            Graphics::new(casting, ShadowMap::target(), nearest),
            Graphics::new([shaders::PLANT_MESH_VERT, shaders::PLANT_CARD_FRAG], target, depth),
            Graphics::new([shaders::PLANT_TUFT_VERT, shaders::PLANT_CARD_FRAG], target, depth),
            Graphics::new([shaders::PLANT_SPRITE_VERT, shaders::PLANT_SPRITE_FRAG], target, depth),
        ]
    }

    pub fn programs(target: Target, reversed: bool) -> impl Iterator<Item = Program> {
        let placing = [
            shaders::PLANT_PLOTS_COMP,
            shaders::PLANT_PLACE_COMP,
            shaders::PLANT_COUNT_COMP,
            shaders::PLANT_LIST_COMP,
        ];
        placing
            .map(Program::Compute)
            .into_iter()
            .chain(Self::states(target, reversed).map(Program::Graphics))
    }

    pub fn choose_pipelines(
        &mut self,
        recorder: &mut Recorder<'_>,
        pipelines: &mut Pipelines,
        inputs: &Inputs,
        target: Target,
        reversed: bool,
    ) -> Result<()> {
        self.draws.clear();
        for state in Self::states(target, reversed) {
            self.draws.push(pipelines.graphics(recorder, state, inputs)?);
        }
        Ok(())
    }

    pub fn draw_shadows(&self, commands: Commands<'_>) {
        commands.draw_depth(&self.shadows, 1.0, || self.draw_lists(commands, 0..1));
    }

    pub fn draw(&self, commands: Commands<'_>) {
        self.draw_lists(commands, 1..4);
    }

    fn draw_lists(&self, commands: Commands<'_>, lists: std::ops::Range<usize>) {
        commands.bind_indices(self.indices.at(0), vk::IndexType::UINT16);
        for (list, pipeline) in self.draws.iter().enumerate().filter(|it| lists.contains(&it.0)) {
            commands.bind(pipeline);
            commands.draw_indexed_indirect(&self.work, list * size_of::<PlantDraw>());
        }
    }

    /// The triangles of all draws, in the newest frame that has finished.
    pub fn triangles(&self, first_unfinished: u64) -> u64 {
        let draws = self.counter_ring.latest(first_unfinished).map(|it| it.draws);
        draws.iter().flatten().map(|it| 2 * u64::from(it.quads)).sum()
    }
}
