//! A buffer with its memory.

use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;

use super::device::Memory;
use super::{Gpu, Owned, VkResultExt};
use crate::Result;

pub struct Buffer {
    handle: Owned<vk::Buffer>,
    memory: Memory,
    pub size: u64,
    pub(super) id: u64,
}

#[derive(Clone, Copy)]
pub struct BufferPlace {
    pub buffer: vk::Buffer,
    pub offset: u64,
}

impl Buffer {
    /// Every buffer can also be copied to and from.
    pub fn new(
        gpu: &Arc<Gpu>,
        name: &str,
        size: u64,
        usage: vk::BufferUsageFlags,
        location: MemoryLocation,
    ) -> Result<Self> {
        let copies = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size.max(4)).usage(usage | copies);
        // SAFETY: the buffer is new, and its memory is chosen by its own requirements.
        unsafe {
            let handle = Owned::new(gpu, gpu.device.create_buffer(&info, None))?;
            let requirements = gpu.device.get_buffer_memory_requirements(*handle);
            let memory = gpu.allocate(name, requirements, location, true)?;
            let (block, offset) = (memory.allocation.memory(), memory.allocation.offset());
            gpu.device.bind_buffer_memory(*handle, block, offset).or_fail("bind a buffer")?;
            Ok(Self { handle, memory, size, id: Gpu::new_id() })
        }
    }

    /// A buffer in the device's own memory.
    pub fn local(
        gpu: &Arc<Gpu>,
        name: &str,
        size: u64,
        usage: vk::BufferUsageFlags,
    ) -> Result<Self> {
        Self::new(gpu, name, size, usage, MemoryLocation::GpuOnly)
    }

    /// Room for one `T` that shaders read as a uniform block.
    pub fn uniform<T>(gpu: &Arc<Gpu>) -> Result<Self> {
        Self::local(gpu, "uniforms", size_of::<T>() as u64, vk::BufferUsageFlags::UNIFORM_BUFFER)
    }

    /// A buffer that copies fill and the CPU reads.
    pub fn readback(gpu: &Arc<Gpu>, name: &str, size: u64) -> Result<Self> {
        Self::new(gpu, name, size, vk::BufferUsageFlags::empty(), MemoryLocation::GpuToCpu)
    }

    pub fn handle(&self) -> vk::Buffer {
        *self.handle
    }

    pub fn at(&self, offset: u64) -> BufferPlace {
        BufferPlace { buffer: self.handle(), offset }
    }

    /// The contents of a host-visible buffer. Such memory is always coherent here.
    pub fn bytes(&self) -> &[u8] {
        self.memory.allocation.mapped_slice().map_or(&[], |bytes| &bytes[..self.size as usize])
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        self.memory.allocation.mapped_slice_mut().unwrap_or_default()
    }
}
