//! Opens the device for a command.

use std::sync::Arc;

use ash::vk;

use crate::Result;
use crate::app::console;
use crate::headless::{HeadlessDevice, Instance};

/// As [`HeadlessDevice::new`], and warns of a software rasteriser that nobody asked for.
pub fn open(
    instance: Arc<Instance>,
    wish: Option<&str>,
    surface: Option<vk::SurfaceKHR>,
) -> Result<Arc<HeadlessDevice>> {
    let context = HeadlessDevice::new(instance, wish, surface)?;
    if let Some(reason) = &context.fallback_reason {
        console::note(format_args!(
            "warning: drawing with {}, a software rasteriser, which is slow: {reason}",
            context.adapter.name
        ));
    }
    Ok(context)
}
