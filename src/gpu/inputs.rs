//! What shaders are given, by the names that shaders/compiler took from them.

use ash::vk::{self, DescriptorType};

use super::{Buffer, Image};

const MAX_BINDINGS: usize = 48;
pub const MAX_CONSTANTS: usize = 48;

pub struct UniformSlot(pub u32);
pub struct StorageSlot(pub u32);
pub struct SampledSlot(pub u32);
pub struct WrittenSlot(pub u32);
/// A specialisation constant.
pub struct Constant(pub u32);

#[derive(Clone, Copy, Default)]
pub(super) struct Resource {
    pub id: u64,
    pub kind: DescriptorType,
    pub buffer: vk::Buffer,
    pub view: vk::ImageView,
    pub sampler: vk::Sampler,
}

/// A pipeline takes those that its shaders use. The resources must outlive that use. Shaders have
/// images in the general layout, so global barriers are enough between passes.
#[derive(Clone)]
pub struct Inputs {
    pub(super) resources: [Option<Resource>; MAX_BINDINGS],
    pub(super) constants: [Option<u32>; MAX_CONSTANTS],
}

impl Default for Inputs {
    fn default() -> Self {
        Self { resources: [None; MAX_BINDINGS], constants: [None; MAX_CONSTANTS] }
    }
}

impl Inputs {
    pub fn uniform(&mut self, slot: UniformSlot, buffer: &Buffer) -> &mut Self {
        self.buffer(slot.0, DescriptorType::UNIFORM_BUFFER, buffer)
    }

    pub fn storage(&mut self, slot: StorageSlot, buffer: &Buffer) -> &mut Self {
        self.buffer(slot.0, DescriptorType::STORAGE_BUFFER, buffer)
    }

    pub fn sampled(&mut self, slot: SampledSlot, image: &Image, sampler: vk::Sampler) -> &mut Self {
        self.image(slot.0, DescriptorType::COMBINED_IMAGE_SAMPLER, image, sampler)
    }

    pub fn written(&mut self, slot: WrittenSlot, image: &Image) -> &mut Self {
        self.image(slot.0, DescriptorType::STORAGE_IMAGE, image, vk::Sampler::null())
    }

    pub fn constant(&mut self, constant: Constant, value: impl Into<u32>) -> &mut Self {
        self.constants[constant.0 as usize] = Some(value.into());
        self
    }

    fn buffer(&mut self, number: u32, kind: DescriptorType, buffer: &Buffer) -> &mut Self {
        let resource =
            Resource { id: buffer.id, kind, buffer: buffer.handle(), ..Resource::default() };
        self.resources[number as usize] = Some(resource);
        self
    }

    fn image(
        &mut self,
        number: u32,
        kind: DescriptorType,
        image: &Image,
        sampler: vk::Sampler,
    ) -> &mut Self {
        let resource =
            Resource { id: image.id, kind, view: image.view(), sampler, ..Resource::default() };
        self.resources[number as usize] = Some(resource);
        self
    }
}
