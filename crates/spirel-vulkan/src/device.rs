//! An open device, as the rest of spirel sees it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use gpu_allocator::MemoryLocation;
use spirel_words::shader::{Descriptor, EntryPoint, Shader};

use crate::context::Context;
use crate::instance::Instance;
use crate::queue::Queue;
use crate::{Adapter, Dispatch, Error, Pipeline, Region, Resource, Result, Texel, adapter, lock};

/// How to open a [`Device`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Collects what shaders print, if the validation layer is installed. That slows all work.
    pub prints: bool,
    /// Copies through staging buffers even where the host can reach the device's memory, so that
    /// tests on a CPU take the path of a discrete GPU.
    pub always_stage: bool,
}

/// An open device. Its commands take effect in the order in which they are given, and only
/// [`Self::read`] and [`Self::wait`] wait for them.
pub struct Device {
    context: Arc<Context>,
    queue: Mutex<Queue>,
    always_stage: bool,
}

impl Device {
    /// Opens the device at position `number` of [`adapters`](crate::adapters).
    pub fn open(number: usize, options: Options) -> Result<Self> {
        let instance = Instance::get(options.prints)?;
        let adapters = adapter::enumerate(&instance)?;
        let last = adapters.len() - 1;
        let adapter =
            adapters.into_iter().nth(number).ok_or(Error::NoSuchDevice { number, last })?;
        let context = Arc::new(Context::new(instance, adapter)?);
        let queue = Mutex::new(Queue::new(&context));
        Ok(Self { context, queue, always_stage: options.always_stage })
    }

    pub fn adapter(&self) -> &Adapter {
        &self.context.adapter
    }

    /// `specialization` holds the bits of specialization constants by id.
    pub fn pipeline(
        &self,
        shader: &Shader,
        entry: &EntryPoint,
        specialization: &BTreeMap<u32, u64>,
    ) -> Result<Arc<Pipeline>> {
        Pipeline::new(&self.context, shader, entry, specialization).map(Arc::new)
    }

    /// A buffer in the device's own memory that holds `contents`.
    pub fn buffer(&self, contents: &[u8]) -> Result<Arc<Resource>> {
        self.buffer_with(contents.len(), |bytes| bytes.copy_from_slice(contents))
    }

    /// The same for contents that `fill` writes, which then need no memory of their own.
    pub fn buffer_with(&self, bytes: usize, fill: impl FnOnce(&mut [u8])) -> Result<Arc<Resource>> {
        let mut buffer = self.bindable_buffer(bytes, MemoryLocation::GpuOnly)?;
        if self.always_stage || !buffer.is_mapped() {
            return self.fill_through_staging(buffer, bytes, fill);
        }
        buffer.fill_mapped(bytes, fill);
        Ok(Arc::new(buffer))
    }

    /// A buffer in the device's own memory that holds zeros.
    pub fn zeroed_buffer(&self, bytes: usize) -> Result<Arc<Resource>> {
        let mut buffer = self.bindable_buffer(bytes, MemoryLocation::GpuOnly)?;
        if self.always_stage || !buffer.is_mapped() {
            let buffer = Arc::new(buffer);
            lock(&self.queue).batch()?.fill_with_zeros(&buffer);
            return Ok(buffer);
        }
        buffer.write_mapped(&[]);
        Ok(Arc::new(buffer))
    }

    /// A buffer for a few bytes that one dispatch reads. It lies where the host can write to it,
    /// and so costs no copy and no barrier.
    pub fn transient_buffer(&self, contents: &[u8]) -> Result<Arc<Resource>> {
        let mut buffer = self.bindable_buffer(contents.len(), MemoryLocation::CpuToGpu)?;
        buffer.write_mapped(contents);
        Ok(Arc::new(buffer))
    }

    /// An image for `descriptor` that holds `contents`, row by row. `extent` has x first.
    pub fn image(
        &self,
        descriptor: &Descriptor,
        texel: Texel,
        extent: [u32; 3],
        contents: &[u8],
    ) -> Result<Arc<Resource>> {
        let create = || Resource::image(&self.context, descriptor, texel, extent);
        let image = self.allocate(contents.len(), create)?;
        check_size(&image, contents.len())?;
        self.fill_through_staging(image, contents.len(), |bytes| bytes.copy_from_slice(contents))
    }

    pub fn dispatch(&self, dispatch: &Dispatch) -> Result<()> {
        let adapter = self.adapter();
        let limit = adapter.limits.max_compute_work_group_count;
        adapter.each_within("the number of workgroups", dispatch.groups, limit)?;
        lock(&self.queue).batch()?.dispatch(dispatch)
    }

    /// Copies between two buffers.
    pub fn copy(&self, to: Region, from: Region, bytes: usize) -> Result<()> {
        let fits = |Region { buffer, offset }: Region| {
            !buffer.is_image() && offset.checked_add(bytes).is_some_and(|end| end <= buffer.size())
        };
        if !fits(to) || !fits(from) || Arc::ptr_eq(to.buffer, from.buffer) {
            return Err(Error::Mismatch(format!("a copy needs two buffers of {bytes} bytes")));
        }
        if bytes > 0 {
            lock(&self.queue).batch()?.copy(to, from, bytes as u64);
        }
        Ok(())
    }

    /// Waits for the commands that write to `resource`, and reads all of it.
    pub fn read(&self, resource: &Arc<Resource>, contents: &mut [u8]) -> Result<()> {
        check_size(resource, contents.len())?;
        let mut readable = Arc::clone(resource);
        if self.always_stage || !resource.is_cached() {
            readable = Arc::new(self.any_buffer(contents.len(), MemoryLocation::GpuToCpu)?);
            lock(&self.queue).batch()?.download(&readable, resource);
        }
        let writer = {
            let _queue = lock(&self.queue);
            readable.last_use.write_batch()
        };
        self.wait_for(writer)?;
        readable.read_mapped(contents);
        Ok(())
    }

    /// Starts all commands so far.
    pub fn submit(&self) -> Result<()> {
        lock(&self.queue).submit()
    }

    /// Waits for all commands so far.
    pub fn wait(&self) -> Result<()> {
        self.wait_for(u64::MAX)
    }

    /// What finished shaders have printed since the last call. `None` unless the device was opened
    /// with [`Options::prints`] and the validation layer is installed.
    pub fn take_printed(&self) -> Option<String> {
        self.context.instance.take_printed()
    }

    fn wait_for(&self, batch: u64) -> Result<()> {
        let Some(fence) = lock(&self.queue).fence_for(batch)? else { return Ok(()) };
        // Other threads go on recording meanwhile.
        let waited = fence.wait();
        lock(&self.queue).after_wait(waited)
    }

    fn fill_through_staging(
        &self,
        resource: Resource,
        bytes: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<Arc<Resource>> {
        let mut staging = self.any_buffer(bytes, MemoryLocation::CpuToGpu)?;
        staging.fill_mapped(bytes, fill);
        let resource = Arc::new(resource);
        lock(&self.queue).batch()?.upload(&resource, &Arc::new(staging));
        Ok(resource)
    }

    fn bindable_buffer(&self, bytes: usize, location: MemoryLocation) -> Result<Resource> {
        let adapter = self.adapter();
        let limit = adapter.limits.max_storage_buffer_range;
        adapter.within("the buffer's size in bytes", bytes as u64, limit)?;
        self.any_buffer(bytes, location)
    }

    fn any_buffer(&self, bytes: usize, location: MemoryLocation) -> Result<Resource> {
        self.allocate(bytes, || Resource::buffer(&self.context, bytes, location))
    }

    fn allocate(&self, bytes: usize, create: impl Fn() -> Result<Resource>) -> Result<Resource> {
        lock(&self.queue).make_room(bytes)?;
        match create() {
            // Batches that have yet to run may hold buffers that their owners have freed.
            Err(Error::OutOfMemory(_)) => self.wait().and_then(|()| create()),
            created => created,
        }
    }
}

fn check_size(resource: &Resource, bytes: usize) -> Result<()> {
    if bytes == resource.size() {
        return Ok(());
    }
    Err(Error::Mismatch(format!("expected {} bytes, found {bytes}", resource.size())))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first device, with and without staging; none on a machine that has none, except in CI.
    fn devices() -> Vec<Device> {
        let opened = [false, true]
            .map(|always_stage| Device::open(0, Options { always_stage, ..Options::default() }));
        let is_wanted =
            |opened: &Result<Device>| opened.is_ok() || std::env::var_os("CI").is_some();
        opened.into_iter().filter(is_wanted).map(Result::unwrap).collect()
    }

    fn at(buffer: &Arc<Resource>, offset: usize) -> Region<'_> {
        Region { buffer, offset }
    }

    #[test]
    fn a_chain_of_freed_buffers_passes_its_bytes_on_across_batches() {
        for device in devices() {
            let mut last = device.buffer(&[1, 2, 3, 4, 5]).unwrap();
            for _ in 0..3000 {
                let next = device.zeroed_buffer(5).unwrap();
                device.copy(at(&next, 1), at(&last, 1), 3).unwrap();
                last = next;
            }
            let mut bytes = [9; 5];
            device.read(&last, &mut bytes).unwrap();
            assert_eq!(bytes, [0, 2, 3, 4, 0]);
        }
    }

    #[test]
    fn a_long_loop_holds_only_a_few_freed_buffers() {
        for device in devices() {
            let source = device.buffer(&[7; 4]).unwrap();
            let mut freed = Vec::new();
            for _ in 0..24 {
                let buffer = device.zeroed_buffer(17 << 20).unwrap();
                device.copy(at(&buffer, 0), at(&source, 0), 4).unwrap();
                freed.push(Arc::downgrade(&buffer));
            }
            let held = || freed.iter().filter(|buffer| buffer.strong_count() > 0).count();
            assert!((1..=6).contains(&held()), "{} are held", held());
            device.wait().unwrap();
            assert_eq!(held(), 0);
        }
    }
}
