//! A descriptor set that is written once, with its own layout and pool.

use std::sync::Arc;

use ash::vk;

use super::{Buffer, Gpu, Image, Owned, VkResultExt};
use crate::Result;

/// Shaders use images in the general layout, so global barriers are enough between passes.
#[derive(Clone, Copy)]
pub enum Binding<'a> {
    Uniform(&'a Buffer),
    Storage(&'a Buffer),
    Sampled(&'a Image, vk::Sampler),
    Written(&'a Image),
}

pub struct Bindings {
    pub set: vk::DescriptorSet,
    _pool: Owned<vk::DescriptorPool>,
    layout: Owned<vk::DescriptorSetLayout>,
}

impl Binding<'_> {
    fn kind(self) -> vk::DescriptorType {
        match self {
            Self::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Storage(_) => vk::DescriptorType::STORAGE_BUFFER,
            Self::Sampled(..) => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            Self::Written(_) => vk::DescriptorType::STORAGE_IMAGE,
        }
    }

    fn write(self, gpu: &Gpu, set: vk::DescriptorSet, number: u32) {
        let buffer = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
        let image = vk::DescriptorImageInfo::default().image_layout(vk::ImageLayout::GENERAL);
        let (buffer, image) = match self {
            Self::Uniform(it) | Self::Storage(it) => (Some(buffer.buffer(it.handle())), None),
            Self::Sampled(it, sampler) => {
                (None, Some(image.image_view(it.view()).sampler(sampler)))
            }
            Self::Written(it) => (None, Some(image.image_view(it.view()))),
        };
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(number)
            .descriptor_type(self.kind())
            .buffer_info(buffer.as_slice())
            .image_info(image.as_slice())
            .descriptor_count(1);
        // SAFETY: the set is new, and its layout was made from this very binding.
        unsafe { gpu.device.update_descriptor_sets(&[write], &[]) }
    }
}

impl Bindings {
    /// Binding numbers follow the order of the list. The resources must outlive the set's use.
    pub fn new(gpu: &Arc<Gpu>, bindings: &[Binding<'_>]) -> Result<Self> {
        use vk::ShaderStageFlags as Stage;
        let (slots, sizes): (Vec<_>, Vec<_>) = (0..)
            .zip(bindings)
            .map(|(number, binding)| {
                let slot = vk::DescriptorSetLayoutBinding::default()
                    .binding(number)
                    .descriptor_type(binding.kind())
                    .descriptor_count(1)
                    .stage_flags(Stage::VERTEX | Stage::FRAGMENT | Stage::COMPUTE);
                (slot, vk::DescriptorPoolSize { ty: binding.kind(), descriptor_count: 1 })
            })
            .unzip();
        let layout = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: the pool is sized for exactly one set of this layout.
        unsafe {
            let layout = Owned::new(gpu, gpu.device.create_descriptor_set_layout(&layout, None))?;
            let pool = Owned::new(gpu, gpu.device.create_descriptor_pool(&pool, None))?;
            let layouts = [*layout];
            let request = vk::DescriptorSetAllocateInfo::default().descriptor_pool(*pool);
            let sets = gpu.device.allocate_descriptor_sets(&request.set_layouts(&layouts));
            let set = sets.or_fail("allocate a descriptor set")?[0];
            (0..).zip(bindings).for_each(|(number, binding)| binding.write(gpu, set, number));
            Ok(Self { set, _pool: pool, layout })
        }
    }

    pub fn layout(&self) -> vk::DescriptorSetLayout {
        *self.layout
    }
}
