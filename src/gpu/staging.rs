//! Host-visible memory for one frame's uploads, recycled when that frame has completed.

use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;

use super::{Buffer, BufferPlace, Gpu, MemoryLocation, RawImage};
use crate::{Error, Result};

const CHUNK_BYTES: u64 = 4 << 20;
const ALIGNMENT: u64 = 16;
/// Idle chunks beyond this many are freed, so that a burst of uploads is not paid for for ever.
const MAX_IDLE_CHUNKS: usize = 8;

/// Where the host's frame loop stands.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Frame {
    /// The number of the frame being recorded. It rises with each frame.
    pub number: u64,
    /// The GPU has finished every frame whose number is below this.
    pub first_unfinished: u64,
    /// Time since the frame before. New detail fades in by it.
    pub seconds: f32,
}

impl Frame {
    /// A frame, with its fields in order.
    pub fn new(number: u64, first_unfinished: u64, seconds: f32) -> Self {
        Self { number, first_unfinished, seconds }
    }

    /// Memory is given back by these numbers, so one that goes back would free what is still in use.
    pub(crate) fn check_after(&self, last: Option<Self>) -> Result<()> {
        let Some(last) = last.map(|it| it.number).filter(|&last| self.number < last) else {
            return Ok(());
        };
        let cause = format!("frame {} comes after frame {last}", self.number);
        Err(Error::setting(format!("{cause}; count all frames, not the swapchain's images"))
            .with_limit(last as f64))
    }
}

struct Chunk {
    buffer: Buffer,
    used: u64,
    frame: u64,
}

pub struct Staging {
    gpu: Arc<Gpu>,
    chunks: Vec<Chunk>,
    /// Each with the last frame that may use it.
    retired: Vec<(u64, Box<dyn Send + Sync>)>,
    pub(super) open_textures: Vec<RawImage>,
    frame: u64,
}

impl Staging {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self {
            gpu: Arc::clone(gpu),
            chunks: Vec::new(),
            retired: Vec::new(),
            open_textures: Vec::with_capacity(16),
            frame: 0,
        }
    }

    pub fn begin(&mut self, frame: &Frame) {
        self.frame = frame.number;
        self.retired.retain(|(last_use, _)| *last_use >= frame.first_unfinished);
        let mut idle = 0;
        self.chunks.retain_mut(|chunk| {
            if chunk.frame < frame.first_unfinished {
                chunk.used = 0;
                idle += 1;
            }
            chunk.used > 0 || idle <= MAX_IDLE_CHUNKS
        });
    }

    pub(super) fn retire(&mut self, thing: Box<dyn Send + Sync>) {
        self.retired.push((self.frame, thing));
    }

    /// Stores `values` for this frame, and returns the buffer and offset that hold them. They can
    /// be copied from there, or read as vertices or indices.
    pub fn put<T: Pod>(&mut self, values: &[T]) -> Result<BufferPlace> {
        let bytes: &[u8] = bytemuck::cast_slice(values);
        let size = (bytes.len() as u64).max(1).next_multiple_of(ALIGNMENT);
        let has_room = |chunk: &Chunk| {
            (chunk.used == 0 || chunk.frame == self.frame) && chunk.used + size <= chunk.buffer.size
        };
        let index = self.chunks.iter().position(has_room).unwrap_or(self.chunks.len());
        if index == self.chunks.len() {
            let usage = vk::BufferUsageFlags::VERTEX_BUFFER | vk::BufferUsageFlags::INDEX_BUFFER;
            let capacity = size.next_power_of_two().max(CHUNK_BYTES);
            let buffer =
                Buffer::new(&self.gpu, "uploads", capacity, usage, MemoryLocation::CpuToGpu)?;
            self.chunks.push(Chunk { buffer, used: 0, frame: self.frame });
        }
        let chunk = &mut self.chunks[index];
        let offset = chunk.used;
        chunk.buffer.bytes_mut()[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        (chunk.used, chunk.frame) = (offset + size, self.frame);
        Ok(chunk.buffer.at(offset))
    }
}
