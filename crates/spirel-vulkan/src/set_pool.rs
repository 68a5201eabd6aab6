//! The descriptor sets of one pipeline, which recordings borrow.
//!
//! A set is written anew and never freed, because allocating one is dear: lavapipe maps a page for
//! each.

use std::sync::Arc;

use ash::vk;
use smallvec::SmallVec;

use crate::Result;
use crate::context::Context;

/// The sets of one dispatch, from set 0 on.
pub(crate) type Sets = SmallVec<[vk::DescriptorSet; 1]>;

/// Each Vulkan pool serves twice the dispatches of the one before, up to 2 to this power.
const MAX_DOUBLINGS: usize = 8;

pub(crate) struct SetPool {
    context: Arc<Context>,
    pools: Vec<vk::DescriptorPool>,
    spare: Vec<Sets>,
}

impl SetPool {
    pub fn new(context: &Arc<Context>) -> Self {
        Self { context: Arc::clone(context), pools: Vec::new(), spare: Vec::new() }
    }

    /// Sets that no command uses. Each call gives the same `layouts`, of which there is at least
    /// one, and the types of all their `descriptors`.
    pub fn take(
        &mut self,
        layouts: &[vk::DescriptorSetLayout],
        descriptors: impl Iterator<Item = vk::DescriptorType>,
    ) -> Result<Sets> {
        if self.spare.is_empty() {
            self.grow(layouts, descriptors)?;
        }
        Ok(self.spare.pop().expect("the pool has just grown"))
    }

    /// No command that is still to run may use them.
    pub fn give_back(&mut self, sets: Sets) {
        self.spare.push(sets);
    }

    fn grow(
        &mut self,
        layouts: &[vk::DescriptorSetLayout],
        descriptors: impl Iterator<Item = vk::DescriptorType>,
    ) -> Result<()> {
        let dispatches = 1 << self.pools.len().min(MAX_DOUBLINGS);
        let all_layouts = layouts.repeat(dispatches);
        // Vulkan adds up the sizes that have the same type.
        let descriptor_count = dispatches as u32;
        let sizes: Vec<_> =
            descriptors.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count }).collect();
        let info = vk::DescriptorPoolCreateInfo::default()
            .max_sets(all_layouts.len() as u32)
            .pool_sizes(&sizes);
        let raw = &self.context.raw;
        // SAFETY: no size is zero.
        let pool = unsafe { raw.create_descriptor_pool(&info, None) }?;
        self.pools.push(pool);

        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool)
            .set_layouts(&all_layouts);
        // SAFETY: the pool has room for exactly these sets.
        let sets = unsafe { raw.allocate_descriptor_sets(&info) }?;
        self.spare.extend(sets.chunks(layouts.len()).map(Sets::from_slice));
        Ok(())
    }
}

impl Drop for SetPool {
    fn drop(&mut self) {
        for &pool in &self.pools {
            // SAFETY: a recording that has borrowed sets holds their pipeline, and so this.
            unsafe { self.context.raw.destroy_descriptor_pool(pool, None) };
        }
    }
}
