//! A Vulkan host of our own, for the program and the tests. It uses the renderer as any engine
//! would: it owns the instance, the device, the queue and the attachments.

mod adapter;
mod attachments;
mod context;
mod frames;
mod headless;
mod instance;
mod timing;

pub use adapter::Adapter;
pub use attachments::{Attachments, Output};
pub use context::Context;
pub use frames::{DEFAULT_IN_FLIGHT, FrameLoop};
pub use headless::{FrameReport, Headless, HeadlessOptions, ObjectScene};
pub use instance::{Instance, ValidationLog};
pub use timing::{FrameTimes, GpuTimes, PASSES, elapsed_ms};
