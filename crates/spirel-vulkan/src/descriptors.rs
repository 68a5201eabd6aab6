//! The descriptor sets of one batch.

use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use rustc_hash::FxHashMap;
use spirel_words::shader::{Binding, Descriptor};

use crate::context::Context;
use crate::pipeline::descriptor_type;
use crate::{Error, Pipeline, Resource, Result};

/// A resource at one binding of a dispatch.
pub struct Bound {
    pub set: u32,
    pub binding: u32,
    pub resource: Arc<Resource>,
    /// Whether the shader may write to it.
    pub is_written: bool,
}

/// The sets that a pool holds, and as many descriptors of each type.
const POOL_SIZE: usize = 256;

const DESCRIPTOR_TYPES: [vk::DescriptorType; 6] = [
    vk::DescriptorType::STORAGE_BUFFER,
    vk::DescriptorType::UNIFORM_BUFFER,
    vk::DescriptorType::STORAGE_IMAGE,
    vk::DescriptorType::SAMPLED_IMAGE,
    vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
    vk::DescriptorType::SAMPLER,
];

struct Pool {
    raw: vk::DescriptorPool,
    capacity: usize,
    used: usize,
}

/// A loop binds the same resources again and again, so equal sets are written only once.
pub(crate) struct DescriptorSets {
    context: Arc<Context>,
    pools: Vec<Pool>,
    sets: Vec<vk::DescriptorSet>,
    /// Runs of `sets`, by the addresses of a pipeline and its resources. The batch holds those, so
    /// no address can come to mean something else.
    written: FxHashMap<Box<[usize]>, Range<usize>>,
    /// Kept so that a lookup allocates nothing.
    key: Vec<usize>,
}

impl DescriptorSets {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: Arc::clone(context),
            pools: Vec::new(),
            sets: Vec::new(),
            written: FxHashMap::default(),
            key: Vec::new(),
        }
    }

    /// The sets that bind `resources` for `pipeline`, from set 0 on.
    pub fn get(
        &mut self,
        pipeline: &Pipeline,
        resources: &[Bound],
    ) -> Result<&[vk::DescriptorSet]> {
        self.key.clear();
        self.key.push(std::ptr::from_ref(pipeline).addr());
        for Bound { set, binding, resource, .. } in resources {
            self.key.extend([*set as usize, *binding as usize, Arc::as_ptr(resource).addr()]);
        }
        if let Some(run) = self.written.get(self.key.as_slice()) {
            return Ok(&self.sets[run.clone()]);
        }

        let sets = self.allocate(pipeline)?;
        for binding in &pipeline.bindings {
            self.write(sets[binding.set as usize], binding, resources)?;
        }
        let run = self.sets.len()..self.sets.len() + sets.len();
        self.sets.extend(sets);
        self.written.insert(self.key.as_slice().into(), run.clone());
        Ok(&self.sets[run])
    }

    /// Frees all sets. The batch must have run.
    pub fn reset(&mut self) -> Result<()> {
        self.sets.clear();
        self.written.clear();
        for pool in self.pools.iter_mut().filter(|pool| pool.used > 0) {
            // SAFETY: no command that is still to run uses a set of the pool.
            unsafe { self.context.raw.reset_descriptor_pool(pool.raw, Default::default()) }?;
            pool.used = 0;
        }
        Ok(())
    }

    fn allocate(&mut self, pipeline: &Pipeline) -> Result<Vec<vk::DescriptorSet>> {
        // One count bounds the sets and each type of descriptor, so a pool never runs out.
        let count = pipeline.bindings.len().max(pipeline.set_layouts.len());
        let with_room = self.pools.iter().position(|pool| pool.used + count <= pool.capacity);
        let position = match with_room {
            Some(position) => position,
            None => self.add_pool(count.max(POOL_SIZE))?,
        };
        let pool = &mut self.pools[position];
        pool.used += count;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw)
            .set_layouts(&pipeline.set_layouts);
        // SAFETY: the pool has room, and only this batch uses it.
        Ok(unsafe { self.context.raw.allocate_descriptor_sets(&info) }?)
    }

    fn add_pool(&mut self, capacity: usize) -> Result<usize> {
        let descriptor_count = capacity as u32;
        let sizes = DESCRIPTOR_TYPES.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count });
        let info =
            vk::DescriptorPoolCreateInfo::default().max_sets(descriptor_count).pool_sizes(&sizes);
        // SAFETY: no size is zero.
        let raw = unsafe { self.context.raw.create_descriptor_pool(&info, None) }?;
        self.pools.push(Pool { raw, capacity, used: 0 });
        Ok(self.pools.len() - 1)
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
        // SAFETY: no command uses the set yet, and the resource is of the descriptor's kind.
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

impl Drop for DescriptorSets {
    fn drop(&mut self) {
        for pool in &self.pools {
            // SAFETY: a batch is dropped only when it has run, or never will.
            unsafe { self.context.raw.destroy_descriptor_pool(pool.raw, None) };
        }
    }
}
