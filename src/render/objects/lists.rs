//! The clusters that a view draws: how many each draw has room for, their records and their indices.
//!
//! Records lie in an image, since a storage buffer is only sure to reach 128 MiB.

use std::sync::Arc;

use ash::vk::{self, BufferUsageFlags as Use};

use super::store::Store;
use crate::Result;
use crate::gpu::{Buffer, Gpu, Image, Recorder};
use crate::objects::Directory;
use crate::objects::pages::{CLUSTER_CORNERS, CLUSTER_TRIANGLES};

/// Solid, two-sided, cut out, and then the shadow map's.
pub const DRAWS: usize = 4;
pub const SHADOW_DRAW: usize = 3;
/// Enough for any ordinary view at 4K.
const DEFAULT_TRIANGLES: u64 = 1 << 24;
/// For a picture's draws together. Systems reset a GPU that spends about two seconds on one frame.
const MAX_TRIANGLES: u64 = 100_000_000;
/// As `record_at` of shaders/include/object_pages.glsl has them. The fullest lists then fit the
/// 4,096 by 4,096 texels that an image is sure to have.
const RECORD_TEXELS: u32 = 5;
const ROW_RECORDS: u32 = 512;
/// An index is only sure to have 24 bits, and a corner takes 8 of them.
const MAX_INDEXED_CLUSTERS: u32 = 1 << 16;
const MAX_INDEX_BYTES: u64 = 64 << 20;
const CLUSTER_INDEX_BYTES: u64 = 4 * CLUSTER_CORNERS as u64;

pub struct Lists {
    pub records: Image,
    /// It starts with the indices of one cluster that shares no vertex.
    pub indices: Buffer,
    /// Each draw's room among the records and among the indices, in clusters.
    pub starts: [u32; DRAWS],
    pub lengths: [u32; DRAWS],
    pub indexed_starts: [u32; DRAWS],
    pub indexed_lengths: [u32; DRAWS],
}

impl Lists {
    pub fn new(gpu: &Arc<Gpu>, store: &Store, max_triangles: Option<u64>) -> Result<Self> {
        let lengths = list_lengths(store.objects.directory(), max_triangles);
        let rows = lengths.iter().sum::<u32>().div_ceil(ROW_RECORDS).max(1);
        let size = [ROW_RECORDS * RECORD_TEXELS, rows];
        let format = vk::Format::R32G32B32A32_UINT;
        let records = Image::texture(gpu, "object clusters", size, format, true)?;
        let wanted = lengths.map(|length| length.min(MAX_INDEXED_CLUSTERS).into());
        let indexed_lengths =
            share(wanted, MAX_INDEX_BYTES / CLUSTER_INDEX_BYTES).map(|length| length as u32);
        let bytes = CLUSTER_INDEX_BYTES * u64::from(1 + indexed_lengths.iter().sum::<u32>());
        let usage = Use::STORAGE_BUFFER | Use::INDEX_BUFFER;
        Ok(Self {
            records,
            indices: Buffer::local(gpu, "object indices", bytes, usage)?,
            starts: starts(0, lengths),
            lengths,
            indexed_starts: starts(1, indexed_lengths),
            indexed_lengths,
        })
    }

    /// The transfers that come before the first selection.
    pub fn initialise(&self, recorder: &mut Recorder<'_>) {
        recorder.open(&self.records);
        let unshared: [u32; CLUSTER_CORNERS] = std::array::from_fn(|corner| corner as u32);
        recorder.commands.update(&self.indices, &unshared);
    }
}

fn starts(first: u32, lengths: [u32; DRAWS]) -> [u32; DRAWS] {
    std::array::from_fn(|draw| first + lengths[..draw].iter().sum::<u32>())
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
fn list_lengths(directory: &Directory, max_triangles: Option<u64>) -> [u32; DRAWS] {
    let clusters = |triangles: u64| triangles.div_ceil(CLUSTER_TRIANGLES.into()).max(1);
    let asked = clusters(max_triangles.unwrap_or(DEFAULT_TRIANGLES).min(MAX_TRIANGLES));
    let wanted = most_clusters(directory).map(|most| most.min(asked));
    let casters = wanted.iter().sum::<u64>().min(asked).min(clusters(DEFAULT_TRIANGLES));
    let [solid, two_sided, cut] = share(wanted, clusters(MAX_TRIANGLES));
    [solid, two_sided, cut, casters].map(|length| length as u32)
}

/// Divides `room` so that small wants are met in full, and the large ones get equal shares.
fn share<const N: usize>(mut wants: [u64; N], mut room: u64) -> [u64; N] {
    let mut order: [usize; N] = std::array::from_fn(|index| index);
    order.sort_by_key(|&index| wants[index]);
    for (served, index) in order.into_iter().enumerate() {
        wants[index] = wants[index].min(room / (N - served) as u64);
        room -= wants[index];
    }
    wants
}
