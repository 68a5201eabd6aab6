//! An open device, as the rest of spirel sees it.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use spirel_target::SubgroupChoice;
use spirel_words::reflect::{self, SubgroupNeeds};
use spirel_words::shader::{Descriptor, EntryPoint, Shader};

use crate::batch::Command;
use crate::context::Context;
use crate::descriptors::settle_bindings;
use crate::instance::Instance;
use crate::queue::Queue;
use crate::resource::{Location, padded};
use crate::spares::Spares;
use crate::{Adapter, Dispatch, Error, Pipeline, Region, Resource, Result, Texel, adapter, lock};

/// How to open a [`Device`].
#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    /// Collects what shaders print, if the validation layer is installed. That slows all work.
    pub prints: bool,
    /// Copies through staging buffers even where the host can reach the device's memory, so that
    /// tests on a CPU take the path of a discrete GPU.
    pub always_stage: bool,
    /// A thread that has waited for some milliseconds asks this whether to give up.
    pub is_interrupted: Option<fn() -> bool>,
}

/// An open device. Its commands take effect in the order in which they are given, and only
/// [`Self::read`] and [`Self::wait`] wait for them.
pub struct Device {
    context: Arc<Context>,
    queue: Mutex<Queue>,
    spares: Mutex<Spares>,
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
        let queue = Mutex::new(Queue::new(&context, options.is_interrupted));
        Ok(Self { context, queue, spares: Mutex::default(), always_stage: options.always_stage })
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
        Pipeline::new(&self.context, shader, entry, specialization, None).map(Arc::new)
    }

    /// The pipeline of a kernel that has reflection, with the subgroups that it needs.
    pub fn kernel_pipeline(
        &self,
        shader: &Shader,
        entry: &EntryPoint,
        kernel: &reflect::Kernel,
    ) -> Result<Arc<Pipeline>> {
        let SubgroupNeeds { size, min_size, .. } = kernel.subgroups;
        let least = min_size.unwrap_or(1);
        let threads = kernel.workgroup_size.into_iter().map(u64::from).fold(1, u64::saturating_mul);
        let lanes = match self.adapter().description.subgroups.choose(size, least, threads) {
            SubgroupChoice::Usual => None,
            SubgroupChoice::Ask(lanes) => Some(lanes),
            SubgroupChoice::Impossible => {
                let missing = format!("subgroups of {} threads", size.unwrap_or(least));
                return Err(self.adapter().lacks(vec![missing]));
            }
        };
        Pipeline::new(&self.context, shader, entry, &BTreeMap::new(), lanes).map(Arc::new)
    }

    /// The bytes of the largest buffer that is sure to be possible. Only parts of it may be bound.
    pub fn largest_buffer(&self) -> usize {
        /// What Vulkan promises of `maxMemoryAllocationSize` and of `maxBufferSize`.
        const PROMISED: u32 = 1 << 30;
        PROMISED.max(self.adapter().limits.max_storage_buffer_range) as usize
    }

    /// A buffer in the device's own memory that starts with `contents`.
    pub fn buffer(&self, contents: &[u8]) -> Result<Arc<Resource>> {
        self.buffer_with(contents.len(), |bytes| bytes.copy_from_slice(contents))
    }

    /// The same for contents that `fill` writes, which then need no memory of their own.
    pub fn buffer_with(&self, bytes: usize, fill: impl FnOnce(&mut [u8])) -> Result<Arc<Resource>> {
        let mut buffer = self.unused_buffer(bytes, Location::Device)?;
        match Arc::get_mut(&mut buffer).filter(|buffer| self.writes_directly(buffer)) {
            Some(mapped) => mapped.fill_mapped(bytes, fill),
            None => self.fill_through_staging(&buffer, bytes, fill)?,
        }
        Ok(buffer)
    }

    /// A buffer in the device's own memory that starts with so many zeros.
    pub fn zeroed_buffer(&self, bytes: usize) -> Result<Arc<Resource>> {
        let buffer = self.scratch_buffer(bytes)?;
        self.push(Command::Clear { buffer: Arc::clone(&buffer), bytes: padded(bytes) })?;
        Ok(buffer)
    }

    /// A buffer in the device's own memory whose contents are undefined. Earlier commands may still
    /// be using it, and later ones wait for those.
    pub fn scratch_buffer(&self, bytes: usize) -> Result<Arc<Resource>> {
        let spare = lock(&self.spares).take(Location::Device, bytes, |_| true);
        spare.map_or_else(|| self.new_buffer(bytes, Location::Device), Ok)
    }

    /// A buffer for a few bytes that one dispatch reads. It lies where the host can write to it,
    /// and so costs no copy and no barrier.
    pub fn transient_buffer(&self, contents: &[u8]) -> Result<Arc<Resource>> {
        let mut buffer = self.unused_buffer(contents.len(), Location::Upload)?;
        let mapped = Arc::get_mut(&mut buffer).expect("no batch uses it");
        mapped.fill_mapped(contents.len(), |bytes| bytes.copy_from_slice(contents));
        Ok(buffer)
    }

    /// Has a later request get this buffer. The caller must give no more commands that use it.
    pub fn recycle(&self, buffer: Arc<Resource>) {
        if !buffer.is_image() {
            lock(&self.spares).add(buffer);
        }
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
        let image = Arc::new(self.allocate(contents.len(), create)?);
        check_size(&image, contents.len())?;
        self.fill_through_staging(&image, contents.len(), |bytes| bytes.copy_from_slice(contents))?;
        Ok(image)
    }

    pub fn dispatch(&self, mut dispatch: Dispatch) -> Result<()> {
        let adapter = self.adapter();
        let limit = adapter.limits.max_compute_work_group_count;
        adapter.each_within("the number of workgroups", dispatch.groups, limit)?;
        settle_bindings(adapter, &mut dispatch)?;
        dispatch.push_constants.resize(dispatch.pipeline.push_bytes, 0);
        dispatch.times.take_if(|_| adapter.timestamp_bits == 0);
        self.push(Command::Dispatch(dispatch))
    }

    /// Copies between two buffers.
    pub fn copy(&self, to: Region, from: Region, bytes: usize) -> Result<()> {
        let fits = |Region { buffer, offset }: &Region| {
            let end = offset.checked_add(bytes);
            !buffer.is_image() && end.is_some_and(|end| end <= buffer.capacity())
        };
        if !fits(&to) || !fits(&from) || Arc::ptr_eq(&to.buffer, &from.buffer) {
            return Err(Error::Mismatch(format!("a copy needs two buffers of {bytes} bytes")));
        }
        if bytes > 0 { self.push(Command::Copy { to, from, bytes }) } else { Ok(()) }
    }

    /// Waits for the commands that write to `resource`, and reads the start of that buffer, or all
    /// of that image.
    pub fn read(&self, resource: &Arc<Resource>, contents: &mut [u8]) -> Result<()> {
        check_size(resource, contents.len())?;
        if !self.always_stage && resource.is_cached() {
            return self.read_mapped(resource, contents);
        }
        let staging = self.unused_buffer(contents.len(), Location::Download)?;
        self.copy_whole(&staging, resource, contents.len())?;
        self.read_mapped(&staging, contents)?;
        self.recycle(staging);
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

    fn push(&self, command: Command) -> Result<()> {
        lock(&self.queue).push(command)
    }

    fn writes_directly(&self, buffer: &Resource) -> bool {
        buffer.is_mapped() && !self.always_stage
    }

    fn read_mapped(&self, buffer: &Resource, contents: &mut [u8]) -> Result<()> {
        let writer = {
            let _queue = lock(&self.queue);
            buffer.write_batch.load(Relaxed)
        };
        self.wait_for(writer)?;
        buffer.read_mapped(contents);
        Ok(())
    }

    fn fill_through_staging(
        &self,
        resource: &Arc<Resource>,
        bytes: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let mut staging = self.unused_buffer(bytes, Location::Upload)?;
        Arc::get_mut(&mut staging).expect("no batch uses it").fill_mapped(bytes, fill);
        self.copy_whole(resource, &staging, bytes)?;
        self.recycle(staging);
        Ok(())
    }

    /// Copies contents of this size, with their padding.
    fn copy_whole(&self, to: &Arc<Resource>, from: &Arc<Resource>, bytes: usize) -> Result<()> {
        let bytes = padded(bytes);
        self.push(Command::Copy { to: Region::whole(to), from: Region::whole(from), bytes })
    }

    /// A buffer that no batch holds, so that the host may write to it.
    fn unused_buffer(&self, bytes: usize, location: Location) -> Result<Arc<Resource>> {
        lock(&self.queue).retire_finished()?;
        let is_unused = |spare: &Arc<Resource>| Arc::strong_count(spare) == 1;
        let spare = lock(&self.spares).take(location, bytes, is_unused);
        spare.map_or_else(|| self.new_buffer(bytes, location), Ok)
    }

    fn new_buffer(&self, bytes: usize, location: Location) -> Result<Arc<Resource>> {
        let limit = self.largest_buffer() as u32;
        self.adapter().within("the buffer's size in bytes", bytes as u64, limit)?;
        self.allocate(bytes, || Resource::buffer(&self.context, bytes, location)).map(Arc::new)
    }

    fn allocate(&self, bytes: usize, create: impl Fn() -> Result<Resource>) -> Result<Resource> {
        lock(&self.spares).trim();
        lock(&self.queue).make_room(bytes)?;
        match create() {
            // Batches that have yet to run may hold buffers that their owners have freed.
            Err(Error::OutOfMemory(_)) => {
                *lock(&self.spares) = Spares::default();
                self.wait().and_then(|()| create())
            }
            created => created,
        }
    }
}

fn check_size(resource: &Resource, bytes: usize) -> Result<()> {
    let capacity = resource.capacity();
    if bytes == capacity || bytes < capacity && !resource.is_image() {
        return Ok(());
    }
    Err(Error::Mismatch(format!("expected {capacity} bytes, found {bytes}")))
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

    fn at(buffer: &Arc<Resource>, offset: usize) -> Region {
        Region { buffer: Arc::clone(buffer), offset }
    }

    #[test]
    fn a_chain_of_freed_buffers_passes_its_bytes_on_across_batches() {
        for device in devices() {
            let mut last = device.buffer(&[1, 2, 3, 4, 5]).unwrap();
            for _ in 0..3000 {
                let next = device.zeroed_buffer(5).unwrap();
                device.copy(at(&next, 1), at(&last, 1), 3).unwrap();
                device.recycle(std::mem::replace(&mut last, next));
            }
            let mut bytes = [9; 5];
            device.read(&last, &mut bytes).unwrap();
            assert_eq!(bytes, [0, 2, 3, 4, 0]);
        }
    }

    #[test]
    fn a_recycled_buffer_is_not_filled_while_a_command_reads_it() {
        for device in devices() {
            let first = device.buffer(&[1; 4]).unwrap();
            let copy = device.scratch_buffer(4).unwrap();
            device.copy(at(&copy, 0), at(&first, 0), 4).unwrap();
            device.recycle(first);
            device.buffer(&[2; 4]).unwrap();
            device.zeroed_buffer(4).unwrap();
            let mut bytes = [0; 4];
            device.read(&copy, &mut bytes).unwrap();
            assert_eq!(bytes, [1; 4]);
        }
    }

    #[test]
    fn repeated_work_is_recorded_once_and_sees_new_contents() {
        for device in devices() {
            for round in 0..6 {
                let input = device.buffer(&[round; 8]).unwrap();
                let output = device.zeroed_buffer(100).unwrap();
                device.copy(at(&output, 1), at(&input, 0), 2).unwrap();
                let mut bytes = [9; 4];
                device.read(&output, &mut bytes).unwrap();
                assert_eq!(bytes, [0, round, round, 0]);
                device.recycle(input);
                device.recycle(output);
            }
            assert_eq!(lock(&device.queue).recording_count(), 1);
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
