//! A view's selection of objects: its buffers, and shaders/object_{traverse,expand}.comp.

use std::mem::offset_of;
use std::sync::Arc;

use ash::vk::BufferUsageFlags as Use;
use bytemuck::Zeroable;

use super::store::Store;
use crate::Result;
use crate::gpu::{Binding, Bindings, Buffer, Commands, Gpu, Pipeline, Staging, Usage};
use crate::hlod::pages::CLUSTER_TRIANGLES;
use crate::hlod::{Batch, Directory, ObjectCriteria};
use crate::render::{View, shaders};

/// Solid, two-sided, cut out, and then the shadow map's.
pub const DRAWS: usize = 4;
pub const SHADOW_DRAW: usize = 3;
/// The size of one cluster's entry in a draw's list.
pub const RECORD_BYTES: u32 = 80;
/// Enough for any ordinary view at 4K.
const DEFAULT_TRIANGLES: u64 = 1 << 24;
const MAX_GROUPS: u32 = 65_535;

shared_struct! {
    pub struct ObjectFrame {
        criteria: ObjectCriteria,
        /// The camera's position, as a sum of two floats.
        eye: [[f32; 4]; 2],
        /// Of each draw's list, in clusters.
        list_starts: [u32; DRAWS],
        list_lengths: [u32; DRAWS],
        /// Rises by one with each selection.
        number: u32,
        node_count: u32,
        page_rows: u32,
        use_horizon: u32,
    }
}

shared_struct! {
    pub struct ObjectTally {
        /// The arguments of the indirect draws.
        draws: [[u32; 4]; DRAWS],
        originals: u32,
        proxies: u32,
        batches: u32,
        limit_hit: u32,
    }
}

shared_struct! {
    pub struct ObjectCounters {
        tally: ObjectTally,
        batch_groups: [u32; 4],
        /// For each depth, its dispatch's arguments and then its number of nodes.
        levels: [[u32; 4]; 25],
    }
}

pub struct Work {
    traverse: Pipeline,
    expand: Pipeline,
    _bindings: Bindings,
    /// The counters, the two lists of nodes, the nodes' marks and the batches.
    pub state: Buffer,
    /// The draws' instances.
    pub lists: Buffer,
    uniforms: Buffer,
    pub list_starts: [u32; DRAWS],
    pub list_lengths: [u32; DRAWS],
    node_count: u32,
    depths: u32,
}

/// For each draw, the most clusters that any cut through the tree has.
fn most_clusters(directory: &Directory) -> [u64; 3] {
    let clusters = |part| directory.part(part).map_or([0; 3], |it| it.clusters.map(u64::from));
    let mut most = vec![[0; 3]; directory.nodes.len()];
    for (index, node) in directory.nodes.iter().enumerate().rev() {
        most[index] = [0, 1, 2].map(|draw| {
            let below: u64 = node.children().map(|child| most[child as usize][draw]).sum();
            (below + clusters(node.originals)[draw]).max(clusters(node.proxy)[draw])
        });
    }
    most[0]
}

/// A draw that no material uses gets no room, and is never recorded.
fn list_lengths(gpu: &Gpu, directory: &Directory, max_triangles: Option<u64>) -> [u32; DRAWS] {
    let clusters = |triangles: u64| triangles.div_ceil(CLUSTER_TRIANGLES.into()).max(1);
    let ([solid, two_sided, cut], asked) =
        (most_clusters(directory), clusters(max_triangles.unwrap_or(DEFAULT_TRIANGLES)));
    let casters = (solid + two_sided + cut).min(clusters(DEFAULT_TRIANGLES));
    let lengths = [solid, two_sided, cut, casters].map(|most| most.min(asked));
    let room = u64::from(gpu.limits.max_storage_buffer_range / RECORD_BYTES) - DRAWS as u64;
    let total = lengths.iter().sum::<u64>().max(room);
    lengths.map(|length| (u128::from(length) * u128::from(room)).div_ceil(total.into()) as u32)
}

impl Work {
    pub fn new(
        gpu: &Arc<Gpu>,
        store: &Store,
        view: &View,
        max_triangles: Option<u64>,
    ) -> Result<Self> {
        let directory = store.objects.directory();
        let (node_count, list_lengths) =
            (directory.nodes.len() as u32, list_lengths(gpu, directory, max_triangles));
        let start = |draw: usize| list_lengths[..draw].iter().sum::<u32>();
        let storage = |name, size, more| Buffer::local(gpu, name, size, Use::STORAGE_BUFFER | more);
        let state_bytes = size_of::<ObjectCounters>() as u64 + 16 * u64::from(node_count);
        let state = storage("object selection", state_bytes, Use::INDIRECT_BUFFER)?;
        let list_bytes = u64::from(start(DRAWS)) * u64::from(RECORD_BYTES);
        let lists = storage("object clusters", list_bytes, Use::VERTEX_BUFFER)?;
        let frame_bytes = size_of::<ObjectFrame>() as u64;
        let uniforms = Buffer::local(gpu, "object uniforms", frame_bytes, Use::UNIFORM_BUFFER)?;
        // A set of its own keeps these passes within the four storage buffers that are guaranteed.
        let bindings = [
            Binding::Uniform(&view.uniforms),
            Binding::Storage(&view.work.state),
            Binding::Storage(&lists),
            Binding::Storage(&state),
            Binding::Storage(&store.tables),
            Binding::Uniform(&uniforms),
            Binding::Sampled(&store.pages, *store.nearest),
        ];
        let bindings = Bindings::new(gpu, &bindings)?;
        let pipeline = |shader| Pipeline::compute(gpu, shader, &[&store.bindings, &bindings], &[]);
        Ok(Self {
            traverse: pipeline(shaders::OBJECT_TRAVERSE)?,
            expand: pipeline(shaders::OBJECT_EXPAND)?,
            _bindings: bindings,
            state,
            lists,
            uniforms,
            list_starts: std::array::from_fn(start),
            list_lengths,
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
    ) -> Result<()> {
        let count = batches.map_or(0, <[_]>::len) as u32;
        let mut levels = [[0, 1, 1, 0]; 25];
        levels[0] = [1; 4];
        let draws = [[3 * CLUSTER_TRIANGLES, 0, 0, 0]; DRAWS];
        let tally = ObjectTally { draws, batches: count, ..ObjectTally::zeroed() };
        let batch_groups = [count.min(MAX_GROUPS), 1, 1, 0];
        commands.update(&self.state, &[ObjectCounters { tally, batch_groups, levels }]);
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
    }

    /// Records one draw with a pipeline that takes the lists' records.
    pub fn draw(&self, commands: Commands<'_>, pipeline: &Pipeline, draw: usize) {
        commands.bind(pipeline);
        let start = u64::from(self.list_starts[draw]) * u64::from(RECORD_BYTES);
        commands.bind_vertices(0, (self.lists.handle(), start));
        commands.draw_indirect(&self.state, draw * size_of::<[u32; 4]>());
    }
}
