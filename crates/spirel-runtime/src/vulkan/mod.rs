//! A Vulkan device. The API itself is wrapped in `spirel-vulkan`.

mod foreign;
mod gpu;
mod kernel;

use std::collections::BTreeMap;
use std::sync::Arc;

use spirel_target::{Api, Description};
pub use spirel_vulkan::Adapter;
use spirel_vulkan::Options;

use self::gpu::Gpu;
use self::kernel::VulkanKernel;
use crate::binary::check_api;
use crate::interrupt::is_interrupted;
use crate::{
    Array, Device, ForeignLaunch, Kernel, KernelSource, Monitor, Result, SharedBuffer, Span, heap,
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
        let options =
            Options { prints, is_interrupted: Some(is_interrupted), ..Options::default() };
        let device = spirel_vulkan::Device::open(number, options)?;
        Ok(Self(Gpu(Arc::new(device))))
    }
}

impl Device for Vulkan {
    fn target(&self) -> Option<&Description> {
        Some(&self.0.adapter().description)
    }

    fn load(&self, source: KernelSource) -> Result<Box<dyn Kernel>> {
        check_api(&source.binary.shader, Api::Vulkan)?;
        Ok(Box::new(VulkanKernel::new(&self.0, &source)?))
    }

    fn upload(&self, bytes: &[u8]) -> Result<SharedBuffer> {
        heap::upload(&self.0, bytes)
    }

    fn copy(&self, target: Span, source: Span) -> Result<()> {
        heap::copy(&self.0, target, source)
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
        check_api(launch.shader, Api::Vulkan)?;
        foreign::launch(&self.0, launch, monitor)
    }
}
