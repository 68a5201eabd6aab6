//! A logical device and its memory. Every other Vulkan object holds it, so it is destroyed last.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use ash::vk;
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use gpu_allocator::{AllocationError, AllocationSizes, MemoryLocation};

use crate::cache::DiskCache;
use crate::instance::Instance;
use crate::{Adapter, Error, Result, lock};

/// Blocks of memory double from the first size to the second, so that a small program takes
/// little, and a large one stays far below the 4,096 allocations that a driver may allow.
const SMALLEST_BLOCK: u64 = 4 << 20;
const LARGEST_BLOCK: u64 = 256 << 20;

pub(crate) struct Context {
    pub raw: ash::Device,
    pub adapter: Adapter,
    /// For all images: the nearest texel, clamped to the edge.
    pub sampler: vk::Sampler,
    pub disk_cache: Option<DiskCache>,
    next_serial: AtomicU64,
    /// `None` only while the context is made or destroyed.
    allocator: Mutex<Option<Allocator>>,
    pub instance: Arc<Instance>,
}

impl Context {
    pub fn new(instance: Arc<Instance>, adapter: Adapter) -> Result<Self> {
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let extensions: Vec<_> =
            adapter.features.extension_names().map(|name| name.as_ptr()).collect();
        let features = adapter.features.chain();
        let info = vk::DeviceCreateInfo { p_next: features.as_ptr().cast(), ..Default::default() }
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        // SAFETY: all that `info` points to is alive, and it asks only for what the device offers.
        let raw = unsafe { instance.raw.create_device(adapter.physical, &info, None) }?;

        // From here on, an error destroys the device with `this`.
        let mut this = Self {
            raw,
            adapter,
            sampler: vk::Sampler::null(),
            disk_cache: DiskCache::of_user(),
            next_serial: AtomicU64::new(0),
            allocator: Mutex::new(None),
            instance,
        };
        this.allocator = Mutex::new(Some(this.create_allocator()?));
        let edge = vk::SamplerAddressMode::CLAMP_TO_EDGE;
        let sampler = vk::SamplerCreateInfo::default()
            .address_mode_u(edge)
            .address_mode_v(edge)
            .address_mode_w(edge);
        // SAFETY: such a sampler needs no feature.
        this.sampler = unsafe { this.raw.create_sampler(&sampler, None) }?;
        Ok(this)
    }

    fn create_allocator(&self) -> Result<Allocator> {
        let allocation_sizes = AllocationSizes::new(SMALLEST_BLOCK, SMALLEST_BLOCK)
            .with_max_device_memblock_size(LARGEST_BLOCK)
            .with_max_host_memblock_size(LARGEST_BLOCK);
        Allocator::new(&AllocatorCreateDesc {
            instance: self.instance.raw.clone(),
            device: self.raw.clone(),
            physical_device: self.adapter.physical,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes,
        })
        .map_err(|error| self.allocation_error(&error))
    }

    /// A number that tells a new object from all others of the device, past ones too.
    pub fn serial(&self) -> u64 {
        self.next_serial.fetch_add(1, Ordering::Relaxed)
    }

    /// Memory for a buffer, whose `tiling` is linear, or for an image. The caller frees it.
    pub fn allocate(
        &self,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        tiling: vk::ImageTiling,
    ) -> Result<Allocation> {
        let request = AllocationCreateDesc {
            name: "",
            requirements,
            location,
            linear: tiling == vk::ImageTiling::LINEAR,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        };
        let mut allocator = lock(&self.allocator);
        let allocator = allocator.as_mut().expect("an open device has an allocator");
        let allocation = allocator.allocate(&request).map_err(|it| self.allocation_error(&it))?;
        // lavapipe reports no error when it runs out of addresses, and hands on what `mmap` gave.
        let start = allocation
            .mapped_ptr()
            .map(|at| at.addr().get().wrapping_sub(allocation.offset() as usize));
        if start == Some(usize::MAX) {
            _ = allocator.free(allocation);
            return Err(Error::OutOfMemory("the driver cannot map it".to_owned()));
        }
        Ok(allocation)
    }

    pub fn free(&self, allocation: Allocation) {
        if let Some(allocator) = &mut *lock(&self.allocator) {
            // This fails only for memory of another allocator.
            _ = allocator.free(allocation);
        }
    }

    fn allocation_error(&self, error: &AllocationError) -> Error {
        match error {
            AllocationError::NoCompatibleMemoryTypeFound => {
                self.adapter.lacks(vec!["a kind of memory that it needs".to_owned()])
            }
            // The allocator gives the host's lack of memory, and a failed mapping, only as text.
            _ => Error::OutOfMemory(error.to_string()),
        }
    }

    pub fn format_features(&self, format: vk::Format) -> vk::FormatFeatureFlags {
        let physical = self.adapter.physical;
        // SAFETY: `physical` belongs to the instance.
        unsafe { self.instance.raw.get_physical_device_format_properties(physical, format) }
            .optimal_tiling_features
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // The allocator frees its blocks, for which it needs the device.
        *lock(&self.allocator) = None;
        // SAFETY: each other child object holds the context, so none is left. Null is ignored.
        unsafe {
            self.raw.destroy_sampler(self.sampler, None);
            self.raw.destroy_device(None);
        }
    }
}
