//! A view's selection of objects: its buffers, and shaders/object_{traverse,expand,index}.comp.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk::{BufferUsageFlags as Use, IndexType};
use bytemuck::Zeroable;

use super::lists::{DRAWS, Lists};
use super::store::Store;
use crate::Result;
use crate::gpu::{Bound, Buffer, Commands, Gpu, Inputs, Pipelines, Recorder, Usage};
use crate::objects::pages::CLUSTER_CORNERS;
use crate::objects::{Batch, ObjectLodParams};
use crate::render::shaders::{self, slot};

const MAX_GROUPS: u32 = 65_535;
/// The size of a `VkDrawIndexedIndirectCommand`.
const DRAW_WORDS: usize = 5;

shared_struct! {
    pub struct ObjectFrame {
        params: ObjectLodParams,
        /// The camera's position, as a sum of two floats.
        eye: [[f32; 4]; 2],
        /// Of each draw's list, in clusters.
        list_starts: [u32; DRAWS],
        list_lengths: [u32; DRAWS],
        /// Of each draw's room in the index buffer, in clusters.
        indexed_starts: [u32; DRAWS],
        indexed_lengths: [u32; DRAWS],
        /// Rises by one with each selection.
        number: u32,
        node_count: u32,
        page_columns_log2: u32,
        use_horizon: u32,
    }
}

shared_struct! {
    pub struct ObjectDrawCounters {
        /// The arguments of the indirect draws.
        draws: [[u32; DRAW_WORDS]; DRAWS],
        clusters: [u32; DRAWS],
        /// What each draw shades if it has indices of its own.
        vertices: [u32; DRAWS],
        originals: u32,
        proxies: u32,
        batches: u32,
        limit_hit: u32,
    }
}

shared_struct! {
    pub struct ObjectCounters {
        totals: ObjectDrawCounters,
        batch_groups: [u32; 4],
        index_groups: [u32; 4],
        /// For each depth, its dispatch's arguments and then its number of nodes.
        levels: [[u32; 4]; 25],
    }
}

impl ObjectDrawCounters {
    pub fn triangles(&self, draw: usize) -> u64 {
        let [indices, instances, ..] = self.draws[draw].map(u64::from);
        indices / 3 * instances
    }

    pub fn shaded_vertices(&self, draw: usize) -> u64 {
        let [_, _, first_index, ..] = self.draws[draw];
        if first_index == 0 { 3 * self.triangles(draw) } else { self.vertices[draw].into() }
    }
}

pub struct Work {
    /// The counters, the two lists of nodes, the nodes' marks and the batches.
    pub state: Buffer,
    pub lists: Lists,
    uniforms: Buffer,
    node_count: u32,
    depths: u32,
}

impl Work {
    pub fn new(gpu: &Arc<Gpu>, store: &Store, max_triangles: Option<u64>) -> Result<Self> {
        let directory = store.objects.directory();
        let node_count = directory.nodes.len() as u32;
        let lists = Lists::new(gpu, store, max_triangles)?;
        let state_bytes = size_of::<ObjectCounters>() as u64 + 16 * u64::from(node_count);
        let usage = Use::STORAGE_BUFFER | Use::INDIRECT_BUFFER;
        let state = Buffer::local(gpu, "object selection", state_bytes, usage)?;
        let uniforms = Buffer::uniform::<ObjectFrame>(gpu)?;
        Ok(Self { state, lists, uniforms, node_count, depths: directory.nodes[0].level + 1 })
    }

    pub fn offer(&self, inputs: &mut Inputs, store: &Store) {
        store.offer(inputs);
        inputs
            .storage(slot::OBJECT_WORK, &self.state)
            .storage(slot::OBJECT_INDICES, &self.lists.indices)
            .uniform(slot::OBJECT_FRAME_BLOCK, &self.uniforms)
            .written(slot::OBJECT_RECORDS, &self.lists.records)
            .sampled(slot::OBJECT_RECORD_TEXELS, &self.lists.records, *store.nearest);
    }

    /// Where the batches lie in `state`.
    pub fn batches_offset(&self) -> u64 {
        size_of::<ObjectCounters>() as u64 + 12 * u64::from(self.node_count)
    }

    /// The transfers that ready a selection. `batches` are those that the CPU chose, if it did.
    pub fn reset(
        &self,
        recorder: &mut Recorder<'_>,
        frame: ObjectFrame,
        batches: Option<&[Batch]>,
        is_drawn: [bool; DRAWS],
    ) -> Result<()> {
        let commands = recorder.commands;
        let count = batches.map_or(0, <[_]>::len) as u32;
        let mut levels = [[0, 1, 1, 0]; 25];
        levels[0] = [1; 4];
        let draws =
            is_drawn.map(|is_drawn| [u32::from(is_drawn) * CLUSTER_CORNERS as u32, 0, 0, 0, 0]);
        let totals = ObjectDrawCounters { draws, batches: count, ..ObjectDrawCounters::zeroed() };
        let batch_groups = [count.min(MAX_GROUPS), 1, 1, 0];
        let index_groups = [1, DRAWS as u32, 1, 0];
        commands
            .update(&self.state, &[ObjectCounters { totals, batch_groups, index_groups, levels }]);
        commands.update(&self.uniforms, &[frame]);
        batches
            .iter()
            .try_for_each(|it| recorder.write_buffer(&self.state, self.batches_offset(), it))
    }

    pub fn record_traversal(
        &self,
        recorder: &mut Recorder<'_>,
        pipelines: &mut Pipelines,
        inputs: &Inputs,
    ) -> Result<()> {
        let commands = recorder.commands;
        let pipeline = pipelines.compute(recorder, shaders::OBJECT_TRAVERSE_COMP, inputs)?;
        for depth in 0..self.depths {
            commands.push(&pipeline, &depth);
            let offset =
                offset_of!(ObjectCounters, levels) + depth as usize * size_of::<[u32; 4]>();
            commands.dispatch_indirect(&self.state, offset);
            commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
        }
        Ok(())
    }

    pub fn record_expansion(
        &self,
        recorder: &mut Recorder<'_>,
        pipelines: &mut Pipelines,
        inputs: &Inputs,
    ) -> Result<()> {
        pipelines.compute(recorder, shaders::OBJECT_EXPAND_COMP, inputs)?;
        recorder.commands.dispatch_indirect(&self.state, offset_of!(ObjectCounters, batch_groups));
        recorder.commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
        pipelines.compute(recorder, shaders::OBJECT_INDEX_COMP, inputs)?;
        recorder.commands.dispatch_indirect(&self.state, offset_of!(ObjectCounters, index_groups));
        Ok(())
    }

    /// Records one draw of the clusters in its list.
    pub fn draw(&self, commands: Commands<'_>, pipeline: &Bound, draw: usize) {
        commands.bind(pipeline);
        commands.push(pipeline, &self.lists.starts[draw]);
        commands.bind_indices(self.lists.indices.at(0), IndexType::UINT32);
        commands.draw_indexed_indirect(&self.state, draw * size_of::<[u32; DRAW_WORDS]>());
    }
}
