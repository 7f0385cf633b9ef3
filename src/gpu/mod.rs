//! The host's device, and Vulkan objects that free themselves. Knows nothing of terrain.
//!
//! Whoever drops an object here must know that the GPU is done with it. The public types that
//! own such objects pass that duty on in their safety contracts.

mod atlas;
mod buffer;
mod commands;
mod device;
mod heaps;
mod image;
mod inputs;
mod lent;
mod owned;
mod pipeline;
mod pipelines;
mod recorder;
mod staging;
mod target;

pub use atlas::{PagedAtlas, Slots};
pub use buffer::{Buffer, BufferPlace};
pub use commands::{Commands, ImageState, Region, Usage};
pub use device::{GetInstanceProcAddr, Gpu, HostDevice, VkResultExt};
pub use gpu_allocator::MemoryLocation;
pub use image::{Image, RawImage, image_view, sampler, texel_sampler};
pub use inputs::{
    Constant, HostShader, Inputs, SampledSlot, StorageSlot, UniformSlot, WrittenSlot,
};
pub use lent::Device;
pub use owned::Owned;
pub use pipeline::{Bound, Depth, Graphics, Program, Shader};
pub use pipelines::Pipelines;
pub use recorder::Recorder;
pub use staging::{Frame, Staging};
pub use target::Target;
