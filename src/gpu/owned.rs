//! A Vulkan handle that is destroyed when it is dropped.

use std::ops::Deref;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;

use super::{Gpu, VkResultExt};
use crate::Result;

pub trait Destroy: Copy {
    const ACTION: &str;

    /// # Safety
    ///
    /// The handle belongs to `device` and is not in use.
    unsafe fn destroy(self, device: &ash::Device);
}

macro_rules! destroyable {
    ($($handle:ident $method:ident),* $(,)?) => {$(
        impl Destroy for vk::$handle {
            const ACTION: &str = concat!("create a Vk", stringify!($handle));

            unsafe fn destroy(self, device: &ash::Device) {
                // SAFETY: passed on to the caller.
                unsafe { device.$method(self, None) }
            }
        }
    )*};
}

destroyable!(
    Buffer destroy_buffer,
    CommandPool destroy_command_pool,
    DescriptorPool destroy_descriptor_pool,
    DescriptorSetLayout destroy_descriptor_set_layout,
    Fence destroy_fence,
    Framebuffer destroy_framebuffer,
    Image destroy_image,
    ImageView destroy_image_view,
    Pipeline destroy_pipeline,
    PipelineLayout destroy_pipeline_layout,
    QueryPool destroy_query_pool,
    RenderPass destroy_render_pass,
    Sampler destroy_sampler,
    Semaphore destroy_semaphore,
    ShaderModule destroy_shader_module,
);

pub struct Owned<Handle: Destroy> {
    gpu: Arc<Gpu>,
    handle: Handle,
}

impl<Handle: Destroy> Owned<Handle> {
    /// Takes over what a `create_*` call on `gpu` returned.
    pub fn new(gpu: &Arc<Gpu>, created: VkResult<Handle>) -> Result<Self> {
        let owned = Self { handle: created.or_fail(Handle::ACTION)?, gpu: Arc::clone(gpu) };
        gpu.count_creation().map(|()| owned)
    }
}

impl<Handle: Destroy> Deref for Owned<Handle> {
    type Target = Handle;

    fn deref(&self) -> &Handle {
        &self.handle
    }
}

impl<Handle: Destroy> Drop for Owned<Handle> {
    fn drop(&mut self) {
        // SAFETY: the handle is ours alone, and the module's rule says that it is idle.
        unsafe { self.handle.destroy(&self.gpu.device) }
    }
}
