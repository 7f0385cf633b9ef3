//! The one cache of pipelines, and each user's descriptor sets for them.

use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;

use super::pipeline::{Pipeline, Program, Recipe};
use super::{Bound, Gpu, Graphics, Inputs, Owned, Recorder, Shader, VkResultExt};
use crate::Result;

/// A device keeps its pipelines for good, since a frame in flight may use any of them.
#[derive(Default)]
pub struct PipelineCache(Mutex<Vec<Arc<Pipeline>>>);

#[cfg(test)]
impl Pipelines {
    /// Of the device, and of this user.
    pub fn count(&self) -> usize {
        self.cache.0.lock().unwrap().len() + self.borrowing.len()
    }
}

/// Finds pipelines, makes them on first use, and keeps their sets in step with their inputs.
pub struct Pipelines {
    used: Vec<(Arc<Pipeline>, Set)>,
    /// Those that name something of the host's.
    borrowing: Vec<Arc<Pipeline>>,
    cache: Arc<PipelineCache>,
    gpu: Arc<Gpu>,
}

struct Set {
    handle: vk::DescriptorSet,
    /// Those of its resources.
    ids: Vec<u64>,
    _pool: Owned<vk::DescriptorPool>,
}

impl Pipelines {
    pub(super) fn new(gpu: &Arc<Gpu>, cache: &Arc<PipelineCache>) -> Self {
        Self {
            used: Vec::new(),
            borrowing: Vec::new(),
            cache: Arc::clone(cache),
            gpu: Arc::clone(gpu),
        }
    }

    /// Binds a compute pipeline.
    pub fn compute(
        &mut self,
        recorder: &mut Recorder<'_>,
        shader: Shader,
        inputs: &Inputs,
    ) -> Result<Bound> {
        self.get(recorder, Program::Compute(shader), inputs)
            .inspect(|it| recorder.commands.bind(it))
    }

    /// A pipeline to bind when a rendering scope is open.
    pub fn graphics(
        &mut self,
        recorder: &mut Recorder<'_>,
        state: Graphics,
        inputs: &Inputs,
    ) -> Result<Bound> {
        self.get(recorder, Program::Graphics(state), inputs)
    }

    /// Makes a pipeline before it is needed. Only the constants of `inputs` count.
    pub fn prepare(&mut self, program: Program, inputs: &Inputs) -> Result<()> {
        self.cached(Recipe::new(program, inputs)?, inputs).map(drop)
    }

    fn get(
        &mut self,
        recorder: &mut Recorder<'_>,
        program: Program,
        inputs: &Inputs,
    ) -> Result<Bound> {
        let recipe = Recipe::new(program, inputs)?;
        let known = self.used.iter().position(|(pipeline, _)| pipeline.recipe == recipe);
        if let Some((pipeline, set)) = known.map(|index| &self.used[index])
            && recipe.resources(inputs).map(|(_, it)| it.id).eq(set.ids.iter().copied())
        {
            return Ok(pipeline.with(set.handle));
        }
        recipe.check_bindings(inputs)?;
        let pipeline = self.cached(recipe, inputs)?;
        let set = Set::new(&self.gpu, &pipeline, inputs)?;
        let bound = pipeline.with(set.handle);
        known.into_iter().for_each(|outdated| recorder.retire(self.used.swap_remove(outdated)));
        let current = inputs.host_shader.as_ref().map(|it| it.id);
        let is_replaced =
            |it: &Pipeline| it.recipe.host_shader.is_some_and(|id| Some(id) != current);
        self.used.extract_if(.., |it| is_replaced(&it.0)).for_each(|it| recorder.retire(it));
        self.borrowing.retain(|it| !is_replaced(it));
        self.used.push((pipeline, set));
        Ok(bound)
    }

    fn cached(&mut self, recipe: Recipe, inputs: &Inputs) -> Result<Arc<Pipeline>> {
        let mut shared = self.cache.0.lock().unwrap_or_else(PoisonError::into_inner);
        let all = if recipe.is_borrowing() { &mut self.borrowing } else { &mut *shared };
        if let Some(known) = all.iter().find(|pipeline| pipeline.recipe == recipe) {
            return Ok(Arc::clone(known));
        }
        Ok(Arc::clone(all.push_mut(Arc::new(Pipeline::new(&self.gpu, recipe, inputs)?))))
    }
}

impl Set {
    fn new(gpu: &Arc<Gpu>, pipeline: &Pipeline, inputs: &Inputs) -> Result<Self> {
        let resources: Vec<_> = pipeline.recipe.resources(inputs).collect();
        let sizes: Vec<_> = (resources.iter())
            .map(|(_, it)| vk::DescriptorPoolSize { ty: it.kind, descriptor_count: 1 })
            .collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        // SAFETY: the pool is sized for exactly one set of this layout, which was made for these
        // very kinds of resource.
        unsafe {
            let pool = Owned::new(gpu, gpu.device.create_descriptor_pool(&info, None))?;
            let layouts = [*pipeline.set_layout];
            let request = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(*pool)
                .set_layouts(&layouts);
            let handle = gpu
                .device
                .allocate_descriptor_sets(&request)
                .or_fail("allocate a descriptor set")?[0];
            for (number, it) in &resources {
                let buffer = [vk::DescriptorBufferInfo {
                    buffer: it.buffer,
                    offset: 0,
                    range: vk::WHOLE_SIZE,
                }];
                let image = [vk::DescriptorImageInfo {
                    sampler: it.sampler,
                    image_view: it.view,
                    image_layout: vk::ImageLayout::GENERAL,
                }];
                let write = vk::WriteDescriptorSet::default()
                    .dst_set(handle)
                    .dst_binding(*number)
                    .descriptor_type(it.kind);
                let is_image = it.buffer == vk::Buffer::null();
                let write =
                    if is_image { write.image_info(&image) } else { write.buffer_info(&buffer) };
                gpu.device.update_descriptor_sets(&[write], &[]);
            }
            Ok(Self { handle, ids: resources.iter().map(|(_, it)| it.id).collect(), _pool: pool })
        }
    }
}
