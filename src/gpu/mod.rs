//! The host's device, and Vulkan objects that free themselves. Knows nothing of terrain.
//!
//! Whoever drops an object here must know that the GPU is done with it. The public types that
//! own such objects pass that duty on in their safety contracts.

mod bindings;
mod buffer;
mod commands;
mod device;
mod heaps;
mod image;
mod owned;
mod pipeline;
mod staging;

pub use bindings::{Binding, Bindings};
pub use buffer::Buffer;
pub use commands::{Commands, Usage};
pub use device::{Device, GetInstanceProcAddr, Gpu, HostDevice, VkResultExt};
pub use gpu_allocator::MemoryLocation;
pub use image::{Image, image_view, sampler};
pub use owned::Owned;
pub use pipeline::{Depth, Graphics, Pipeline, Shader, Target};
pub use staging::{Frame, Staging};
