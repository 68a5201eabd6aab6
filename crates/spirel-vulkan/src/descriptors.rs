//! The descriptor sets of one batch.

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;
use spirel_words::shader::{Binding, Descriptor};

use crate::context::Context;
use crate::pipeline::descriptor_type;
use crate::set_pool::Sets;
use crate::{Error, Pipeline, Resource, Result};

/// A resource at one binding of a dispatch.
pub struct Bound {
    pub set: u32,
    pub binding: u32,
    pub resource: Arc<Resource>,
    /// Whether the shader may write to it.
    pub is_written: bool,
}

/// A loop binds the same resources again and again, so equal sets are written only once.
pub(crate) struct DescriptorSets {
    context: Arc<Context>,
    /// Each with the pipeline that it goes back to.
    borrowed: Vec<(Arc<Pipeline>, Sets)>,
    /// Positions in `borrowed`, by the addresses of a pipeline and its resources. The batch holds
    /// those, so no address can come to mean something else.
    written: FxHashMap<Box<[usize]>, usize>,
    /// Kept so that a lookup allocates nothing.
    key: Vec<usize>,
}

impl DescriptorSets {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: Arc::clone(context),
            borrowed: Vec::new(),
            written: FxHashMap::default(),
            key: Vec::new(),
        }
    }

    /// The sets that bind `resources` for `pipeline`, from set 0 on.
    pub fn get(
        &mut self,
        pipeline: &Arc<Pipeline>,
        resources: &[Bound],
    ) -> Result<&[vk::DescriptorSet]> {
        self.key.clear();
        self.key.push(Arc::as_ptr(pipeline).addr());
        for Bound { set, binding, resource, .. } in resources {
            self.key.extend([*set as usize, *binding as usize, Arc::as_ptr(resource).addr()]);
        }
        if let Some(&position) = self.written.get(self.key.as_slice()) {
            return Ok(&self.borrowed[position].1);
        }

        let position = self.borrowed.len();
        self.borrowed.push((Arc::clone(pipeline), pipeline.take_sets()?));
        let (_, sets) = &self.borrowed[position];
        for binding in &pipeline.bindings {
            self.write(sets[binding.set as usize], binding, resources)?;
        }
        self.written.insert(self.key.as_slice().into(), position);
        Ok(sets)
    }

    /// Gives all sets back. The batch must have run.
    pub fn release(&mut self) {
        self.written.clear();
        for (pipeline, sets) in self.borrowed.drain(..) {
            pipeline.give_back(sets);
        }
    }

    fn write(&self, set: vk::DescriptorSet, binding: &Binding, resources: &[Bound]) -> Result<()> {
        let mut buffer = vk::DescriptorBufferInfo::default().range(vk::WHOLE_SIZE);
        let mut image = vk::DescriptorImageInfo::default()
            .sampler(self.context.sampler)
            .image_layout(vk::ImageLayout::GENERAL);
        if binding.descriptor != Descriptor::Sampler {
            let resource = self.resource_for(binding, resources)?;
            buffer.buffer = resource.buffer;
            image.image_view = resource.view;
        }
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(binding.binding)
            .descriptor_type(descriptor_type(binding));
        let write = match binding.descriptor.block() {
            Some(_) => write.buffer_info(std::slice::from_ref(&buffer)),
            None => write.image_info(std::slice::from_ref(&image)),
        };
        // SAFETY: no command uses the set, and the resource is of the descriptor's kind.
        unsafe { self.context.raw.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }

    fn resource_for<'a>(&self, binding: &Binding, resources: &'a [Bound]) -> Result<&'a Resource> {
        let Binding { set, binding: number, descriptor } = binding;
        let mismatch =
            |problem: &str| Error::Mismatch(format!("binding {number} of set {set} {problem}"));
        let found = resources.iter().find(|bound| bound.set == *set && bound.binding == *number);
        let resource = &found.ok_or_else(|| mismatch("has no argument"))?.resource;
        match (descriptor.block(), resource.is_image()) {
            (None, false) => return Err(mismatch("is an image, but was given a buffer")),
            (Some(_), true) => return Err(mismatch("is a buffer, but was given an image")),
            _ => {}
        }
        if let Descriptor::UniformBuffer(_) = descriptor {
            let adapter = &self.context.adapter;
            let limit = adapter.limits.max_uniform_buffer_range;
            adapter.within("a uniform buffer's size in bytes", resource.padded_size(), limit)?;
        }
        Ok(resource)
    }
}
