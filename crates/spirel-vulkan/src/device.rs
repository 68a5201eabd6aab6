//! An open device: its queue, its memory and the running of commands.

use std::rc::Rc;
use std::sync::Arc;

use ash::vk;

use crate::features::{Offer, Selection};
use crate::instance::Instance;
use crate::{Adapter, Error, Result, Shader, adapter};

/// A device, opened with the features that one binary needs. Clones share it.
#[derive(Clone)]
pub struct Device(Rc<Open>);

struct Open {
    raw: ash::Device,
    physical: vk::PhysicalDevice,
    adapter: Adapter,
    enabled: Selection,
    asked_to_print: bool,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    instance: Arc<Instance>,
}

impl Device {
    /// Opens the device at position `number` of [`adapters`](crate::adapters).
    pub fn open(number: usize, shader: &Shader) -> Result<Self> {
        let instance = Instance::get(shader.prints)?;
        let (physical, adapter) = adapter::enumerate(&instance)?
            .into_iter()
            .nth(number)
            .ok_or_else(|| Error::Mismatch(format!("there is no Vulkan device {number}")))?;
        let enabled = Selection::new(&Offer::new(&instance.raw, physical, &adapter)?, shader)?;

        let family = adapter.queue_family;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let extensions: Vec<_> = enabled.extensions.iter().map(|name| name.as_ptr()).collect();
        let chain = enabled.chain();
        let info = vk::DeviceCreateInfo { p_next: chain.as_ptr().cast(), ..Default::default() }
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        // SAFETY: all that `info` points to is alive, and it asks only for what the device offers.
        let raw = unsafe { instance.raw.create_device(physical, &info, None) }?;

        let (pool, commands) = Default::default();
        let asked_to_print = shader.prints;
        let mut open =
            Open { raw, physical, adapter, enabled, asked_to_print, pool, commands, instance };
        let pool = vk::CommandPoolCreateInfo::default().queue_family_index(family);
        // SAFETY: the device is alive, and `Open` destroys the pool with its command buffer.
        unsafe {
            open.pool = open.raw.create_command_pool(&pool, None)?;
            let one = vk::CommandBufferAllocateInfo::default()
                .command_pool(open.pool)
                .command_buffer_count(1);
            open.commands = open.raw.allocate_command_buffers(&one)?[0];
        }
        Ok(Self(Rc::new(open)))
    }

    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    /// Whether `shader` needs nothing that was left off when the device was opened.
    pub fn suits(&self, shader: &Shader) -> Result<bool> {
        let Open { instance, physical, adapter, enabled, asked_to_print, .. } = &*self.0;
        let needed = Selection::new(&Offer::new(&instance.raw, *physical, adapter)?, shader)?;
        Ok(enabled.includes(&needed) && (*asked_to_print || !shader.prints))
    }

    /// What shaders have printed since the last call. `None` unless the device was opened for a
    /// shader that prints and the Khronos validation layer, which does the printing, is installed.
    pub fn take_printed(&self) -> Option<String> {
        self.0.instance.take_printed()
    }

    pub(crate) fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    pub(crate) fn format_features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        let Open { instance, physical, .. } = &*self.0;
        // SAFETY: `physical` belongs to `instance`.
        unsafe { instance.raw.get_physical_device_format_properties(*physical, format) }
            .optimal_tiling_features
    }

    /// The caller frees the memory.
    pub(crate) fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let Open { instance, physical, raw, adapter, .. } = &*self.0;
        // SAFETY: `physical` belongs to `instance`.
        let properties = unsafe { instance.raw.get_physical_device_memory_properties(*physical) };
        let (index, _) = (0u32..)
            .zip(properties.memory_types_as_slice())
            .find(|(at, ty)| {
                needs.memory_type_bits >> at & 1 == 1 && ty.property_flags.contains(flags)
            })
            .ok_or_else(|| adapter.lacks(vec![format!("memory that is {flags:?}")]))?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the memory type is one of the device's.
        Ok(unsafe { raw.allocate_memory(&info, None) }?)
    }

    /// Runs the commands that `record` records, waits for them, and makes their writes visible to
    /// the host and to later commands.
    pub(crate) fn submit(
        &self,
        record: impl FnOnce(&ash::Device, vk::CommandBuffer),
    ) -> Result<()> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let Open { raw, pool, commands, adapter, .. } = &*self.0;
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let before = Stage::ALL_COMMANDS;
        let after = Stage::ALL_COMMANDS | Stage::HOST;
        // SAFETY: the command buffer is idle, as every submission is waited for, and a `Device`
        // cannot be shared between threads.
        unsafe {
            raw.reset_command_pool(*pool, Default::default())?;
            raw.begin_command_buffer(*commands, &Default::default())?;
            record(raw, *commands);
            raw.cmd_pipeline_barrier(
                *commands,
                before,
                after,
                Default::default(),
                &[barrier],
                &[],
                &[],
            );
            raw.end_command_buffer(*commands)?;
            let queue = raw.get_device_queue(adapter.queue_family, 0);
            let submission =
                vk::SubmitInfo::default().command_buffers(std::slice::from_ref(commands));
            raw.queue_submit(queue, &[submission], vk::Fence::null())?;
            Ok(raw.queue_wait_idle(queue)?)
        }
    }
}

impl Drop for Open {
    fn drop(&mut self) {
        // SAFETY: each child object holds a `Device`, so none is left; a null pool is ignored.
        unsafe {
            self.raw.destroy_command_pool(self.pool, None);
            self.raw.destroy_device(None);
        }
    }
}
