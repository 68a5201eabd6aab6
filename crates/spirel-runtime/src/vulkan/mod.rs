//! A Vulkan device. The API itself is wrapped in `spirel-vulkan`.

mod foreign;
mod gpu;
mod kernel;

use std::collections::BTreeMap;
use std::sync::Arc;

use spirel_target::Description;
pub use spirel_vulkan::Adapter;
use spirel_vulkan::{Options, Region};

use self::gpu::Gpu;
use self::kernel::VulkanKernel;
use crate::buffer::{Form, Upload};
use crate::{
    Array, Device, ForeignLaunch, Kernel, KernelSource, Monitor, Result, SharedBuffer, Span,
};

/// An open Vulkan device.
pub struct Vulkan(Gpu);

impl Vulkan {
    /// The devices of this machine, the most capable first. Without any, the error says why.
    pub fn adapters() -> Result<Vec<Adapter>> {
        Ok(spirel_vulkan::adapters()?)
    }

    /// Opens the device at position `number` of [`Self::adapters`]. What kernels print is kept only
    /// with `prints`, which slows all work.
    pub fn open(number: usize, prints: bool) -> Result<Self> {
        let device = spirel_vulkan::Device::open(number, Options { prints, ..Options::default() })?;
        Ok(Self(Gpu(Arc::new(device))))
    }
}

impl Device for Vulkan {
    fn target(&self) -> Option<&Description> {
        Some(&self.0.adapter().description)
    }

    fn load(&self, source: &KernelSource) -> Result<Box<dyn Kernel>> {
        Ok(Box::new(VulkanKernel::new(&self.0, source)?))
    }

    fn upload(&self, bytes: &[u8]) -> Result<SharedBuffer> {
        let gpu = &self.0;
        // Host code can still use it, and hand parts of it to kernels.
        if !gpu.can_bind(bytes.len()) {
            return Ok(SharedBuffer::on_host(bytes.to_vec()));
        }
        let memory = Arc::new(gpu.upload(Upload::Bytes(bytes))?);
        Ok(SharedBuffer::on_device(Form::plain(gpu.id(), bytes.len()), memory))
    }

    fn copy(&self, target: Span, source: Span) -> Result<()> {
        let gpu = &self.0;
        let target_form = Form::plain(gpu.id(), target.buffer.size());
        let source_form = Form::plain(gpu.id(), source.buffer.size());
        // The host would have to wait for the device to fetch either side. Only a target that is
        // overwritten whole needs no fetch.
        let keeps_some = target.bytes.len() < target.buffer.size();
        let is_on_device = source.buffer.has_mirror(&source_form)
            || keeps_some && target.buffer.has_mirror(&target_form);
        if !is_on_device || !gpu.can_bind(target.buffer.size().max(source.buffer.size())) {
            return target.copy_on_host(source);
        }
        target.check()?;
        source.check()?;
        let from = source.buffer.mirror(&source_form, |contents| gpu.upload(contents))?;
        let to = target.buffer.mirror(&target_form, |contents| gpu.upload(contents))?;
        gpu.copy(
            Region { buffer: &to.resource, offset: target.bytes.start },
            Region { buffer: &from.resource, offset: source.bytes.start },
            source.bytes.len(),
        )?;
        target.buffer.mark_written([&target_form].into_iter());
        Ok(())
    }

    fn submit(&self) -> Result<()> {
        Ok(self.0.submit()?)
    }

    fn wait(&self) -> Result<()> {
        Ok(self.0.wait()?)
    }

    fn launch_foreign(
        &self,
        launch: &ForeignLaunch,
        monitor: &mut Monitor,
    ) -> Result<BTreeMap<usize, Array<'static>>> {
        foreign::launch(&self.0, launch, monitor)
    }
}
