//! The public handle to the host's device.

use std::sync::Arc;

use super::pipelines::PipelineCache;
use super::{Gpu, HostDevice, Pipelines};
use crate::Result;

/// A borrowed Vulkan device. Clones share one memory allocator and their pipelines.
#[derive(Clone)]
pub struct Device {
    pipelines: Arc<PipelineCache>,
    gpu: Arc<Gpu>,
}

impl Device {
    /// Borrows the host's device.
    ///
    /// # Safety
    ///
    /// The handles must be valid and belong together, the stated features must be enabled, and
    /// the device must outlive this value, its clones and everything made from them.
    pub unsafe fn new(host: &HostDevice) -> Result<Self> {
        // SAFETY: the contract is the same.
        let gpu = Arc::new(unsafe { Gpu::new(host) }?);
        Ok(Self { pipelines: Arc::default(), gpu })
    }

    pub(crate) fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub(crate) fn pipelines(&self) -> Pipelines {
        Pipelines::new(&self.gpu, &self.pipelines)
    }
}
