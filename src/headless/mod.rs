//! A Vulkan host of our own, for the program and the tests. It uses the renderer as any engine
//! would: it owns the instance, the device, the queue and the attachments.

mod adapter;
mod attachments;
mod device;
mod frames;
mod instance;
mod offscreen;
mod timing;

pub use adapter::Adapter;
pub use attachments::{Attachments, Output};
pub use device::HeadlessDevice;
pub use frames::{DEFAULT_IN_FLIGHT, FrameLoop};
pub use instance::{Instance, ValidationLog};
#[cfg(test)]
pub use offscreen::read_attachment;
pub use offscreen::{FrameReport, Headless, HeadlessOptions, ObjectScene};
pub use timing::{FrameTimes, Mark, PASSES, elapsed_ms};
