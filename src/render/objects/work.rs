//! A view's selection of objects: its buffers, and shaders/object_{traverse,expand,index}.comp.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk::{BufferUsageFlags as Use, IndexType};
use bytemuck::Zeroable;

use super::lists::{DRAWS, Lists};
use super::store::Store;
use crate::Result;
use crate::gpu::{Binding, Bindings, Buffer, Commands, Gpu, Pipeline, Staging, Usage};
use crate::objects::pages::CLUSTER_CORNERS;
use crate::objects::{Batch, ObjectLodParams};
use crate::render::{View, shaders};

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
        page_rows: u32,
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
    traverse: Pipeline,
    expand: Pipeline,
    index: Pipeline,
    _bindings: Bindings,
    /// The counters, the two lists of nodes, the nodes' marks and the batches.
    pub state: Buffer,
    pub lists: Lists,
    uniforms: Buffer,
    node_count: u32,
    depths: u32,
}

impl Work {
    pub fn new(
        gpu: &Arc<Gpu>,
        store: &Store,
        view: &View,
        max_triangles: Option<u64>,
    ) -> Result<Self> {
        let directory = store.objects.directory();
        let node_count = directory.nodes.len() as u32;
        let lists = Lists::new(gpu, store, max_triangles)?;
        let state_bytes = size_of::<ObjectCounters>() as u64 + 16 * u64::from(node_count);
        let usage = Use::STORAGE_BUFFER | Use::INDIRECT_BUFFER;
        let state = Buffer::local(gpu, "object selection", state_bytes, usage)?;
        let frame_bytes = size_of::<ObjectFrame>() as u64;
        let uniforms = Buffer::local(gpu, "object uniforms", frame_bytes, Use::UNIFORM_BUFFER)?;
        // A set of its own keeps these passes within the four storage buffers that are guaranteed.
        let bindings = [
            Binding::Uniform(&view.uniforms),
            Binding::Storage(&view.work.state),
            Binding::Storage(&lists.indices),
            Binding::Storage(&state),
            Binding::Storage(&store.tables),
            Binding::Uniform(&uniforms),
            Binding::Sampled(&store.pages, *store.nearest),
            Binding::Written(&lists.records),
        ];
        let bindings = Bindings::new(gpu, &bindings)?;
        let pipeline = |shader| Pipeline::compute(gpu, shader, &[&store.bindings, &bindings], &[]);
        Ok(Self {
            traverse: pipeline(shaders::OBJECT_TRAVERSE)?,
            expand: pipeline(shaders::OBJECT_EXPAND)?,
            index: pipeline(shaders::OBJECT_INDEX)?,
            _bindings: bindings,
            state,
            lists,
            uniforms,
            node_count,
            depths: directory.nodes[0].level + 1,
        })
    }

    /// Where the batches lie in `state`.
    pub fn batches_offset(&self) -> u64 {
        size_of::<ObjectCounters>() as u64 + 12 * u64::from(self.node_count)
    }

    /// The transfers that ready a selection. `batches` are those that the CPU chose, if it did.
    pub fn reset(
        &self,
        (commands, staging): (Commands<'_>, &mut Staging),
        frame: ObjectFrame,
        batches: Option<&[Batch]>,
        is_drawn: [bool; DRAWS],
    ) -> Result<()> {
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
        if let Some(batches) = batches {
            let place = (&self.state, self.batches_offset());
            commands.copy(staging.put(batches)?, place, size_of_val(batches) as u64);
        }
        Ok(())
    }

    pub fn record_traversal(&self, commands: Commands<'_>) {
        commands.bind(&self.traverse);
        for depth in 0..self.depths {
            commands.push(&self.traverse, &depth);
            let offset =
                offset_of!(ObjectCounters, levels) + depth as usize * size_of::<[u32; 4]>();
            commands.dispatch_indirect(&self.state, offset);
            commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
        }
    }

    pub fn record_expansion(&self, commands: Commands<'_>) {
        commands.bind(&self.expand);
        commands.dispatch_indirect(&self.state, offset_of!(ObjectCounters, batch_groups));
        commands.barrier(Usage::COMPUTE, Usage::COMPUTE);
        commands.bind(&self.index);
        commands.dispatch_indirect(&self.state, offset_of!(ObjectCounters, index_groups));
    }

    /// Records one draw of the clusters in its list.
    pub fn draw(&self, commands: Commands<'_>, pipeline: &Pipeline, draw: usize) {
        commands.bind(pipeline);
        commands.push(pipeline, &self.lists.starts[draw]);
        commands.bind_indices((self.lists.indices.handle(), 0), IndexType::UINT32);
        commands.draw_indexed_indirect(&self.state, draw * size_of::<[u32; DRAW_WORDS]>());
    }
}
