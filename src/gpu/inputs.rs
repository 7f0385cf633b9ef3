//! What shaders are given, by the names that shaders/compiler took from them.

use std::sync::Arc;

use ash::vk::{self, DescriptorType, Handle};

use super::{Buffer, Gpu, Image};

const MAX_BINDINGS: usize = 50;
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

/// A fragment shader of the host's, and the layouts of its sets from 1 on.
pub struct HostShader {
    pub(super) id: u64,
    pub(super) code: Vec<u32>,
    pub(super) set_layouts: Vec<vk::DescriptorSetLayout>,
}

impl HostShader {
    pub fn new(code: &[u32], set_layouts: &[u64]) -> Self {
        let set_layouts = set_layouts.iter().map(|&it| Handle::from_raw(it)).collect();
        Self { id: Gpu::new_id(), code: code.to_vec(), set_layouts }
    }
}

/// A pipeline takes those that its shaders use. The resources must outlive that use. Shaders have
/// images in the general layout, so global barriers are enough between passes.
#[derive(Clone)]
pub struct Inputs {
    pub(super) resources: [Option<Resource>; MAX_BINDINGS],
    pub(super) constants: [Option<u32>; MAX_CONSTANTS],
    /// Whether front faces run clockwise.
    pub is_mirrored: bool,
    pub host_shader: Option<Arc<HostShader>>,
}

impl Default for Inputs {
    fn default() -> Self {
        Self {
            resources: [None; MAX_BINDINGS],
            constants: [None; MAX_CONSTANTS],
            is_mirrored: false,
            host_shader: None,
        }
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
