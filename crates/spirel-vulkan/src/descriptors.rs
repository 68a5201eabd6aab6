//! The descriptor sets of one recording.

use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;
use spirel_words::shader::{Binding, Descriptor};

use crate::context::Context;
use crate::pipeline::descriptor_type;
use crate::resource::padded;
use crate::set_pool::Sets;
use crate::{Adapter, Bound, Dispatch, Error, Pipeline, Result};

/// A loop binds the same resources again and again, so equal sets are written only once.
pub(crate) struct DescriptorSets {
    context: Arc<Context>,
    /// Each with the pipeline that it goes back to.
    borrowed: Vec<(Arc<Pipeline>, Sets)>,
    /// Positions in `borrowed`, by a pipeline and its resources.
    written: FxHashMap<Box<[u64]>, usize>,
    /// Kept so that a lookup allocates nothing.
    key: Vec<u64>,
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

    /// The sets of a dispatch that is [settled](settle_bindings), from set 0 on.
    pub fn get(&mut self, dispatch: &Dispatch) -> Result<&[vk::DescriptorSet]> {
        self.key.clear();
        dispatch.add_bindings_to(&mut self.key);
        if let Some(&position) = self.written.get(self.key.as_slice()) {
            return Ok(&self.borrowed[position].1);
        }

        let pipeline = &dispatch.pipeline;
        let position = self.borrowed.len();
        self.borrowed.push((Arc::clone(pipeline), pipeline.take_sets()?));
        let (_, sets) = &self.borrowed[position];
        for binding in &pipeline.bindings {
            let bound = dispatch.resources.iter().find(|bound| bound.is_at(binding));
            self.write(sets[binding.set as usize], binding, bound);
        }
        self.written.insert(self.key.as_slice().into(), position);
        Ok(sets)
    }

    /// Gives all sets back. No command buffer may still use them.
    pub fn release(&mut self) {
        self.written.clear();
        for (pipeline, sets) in self.borrowed.drain(..) {
            pipeline.give_back(sets);
        }
    }

    /// Only a sampler has nothing `bound`.
    fn write(&self, set: vk::DescriptorSet, binding: &Binding, bound: Option<&Bound>) {
        let mut buffer = vk::DescriptorBufferInfo::default();
        let mut image = vk::DescriptorImageInfo::default()
            .sampler(self.context.sampler)
            .image_layout(vk::ImageLayout::GENERAL);
        if let Some(Bound { resource, bytes, .. }) = bound {
            buffer.buffer = resource.buffer;
            buffer.offset = bytes.start as u64;
            buffer.range = bytes.len() as u64;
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
        // SAFETY: no command uses the set, the resource is of the descriptor's kind, and the range
        // is one that the device can bind.
        unsafe { self.context.raw.update_descriptor_sets(&[write], &[]) };
    }
}

impl Bound {
    fn is_at(&self, binding: &Binding) -> bool {
        self.set == binding.set && self.binding == binding.binding
    }
}

/// Checks that each binding has a resource that suits it, and widens its bytes to whole words.
pub(crate) fn settle_bindings(adapter: &Adapter, dispatch: &mut Dispatch) -> Result<()> {
    let limits = &adapter.limits;
    for binding in &dispatch.pipeline.bindings {
        let Binding { set, binding: number, descriptor } = binding;
        let mismatch =
            |problem: &str| Error::Mismatch(format!("binding {number} of set {set} {problem}"));
        if *descriptor == Descriptor::Sampler {
            continue;
        }
        let found = dispatch.resources.iter_mut().find(|bound| bound.is_at(binding));
        let Bound { resource, bytes, .. } = found.ok_or_else(|| mismatch("has no argument"))?;
        match (descriptor.block(), resource.is_image()) {
            (None, false) => return Err(mismatch("is an image, but was given a buffer")),
            (Some(_), true) => return Err(mismatch("is a buffer, but was given an image")),
            (None, true) => continue,
            (Some(_), false) => {}
        }

        // No descriptor can be empty, and an empty view may lie at the very end of its buffer.
        let start = if bytes.start < bytes.end { bytes.start } else { 0 };
        *bytes = start..start + padded(bytes.len());
        let (what, alignment, limit) = match descriptor {
            Descriptor::UniformBuffer(_) => (
                "a uniform buffer's size in bytes",
                limits.min_uniform_buffer_offset_alignment,
                limits.max_uniform_buffer_range,
            ),
            _ => (
                "the buffer's size in bytes",
                limits.min_storage_buffer_offset_alignment,
                limits.max_storage_buffer_range,
            ),
        };
        adapter.within(what, bytes.len() as u64, limit)?;
        if bytes.end > resource.capacity() || !(start as u64).is_multiple_of(alignment) {
            return Err(mismatch(&format!("cannot be the bytes {bytes:?} of its buffer")));
        }
    }
    Ok(())
}
