//! An OpenCL device. The API itself is wrapped in `spirel-opencl`.

mod foreign;
mod kernel;
mod memory;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use spirel_opencl::Adapter as OpenClAdapter;
use spirel_target::{Api, Description};

use self::kernel::OpenClKernel;
use crate::binary::check_api;
use crate::{
    Array, Device, Error, ErrorKind, ForeignLaunch, Kernel, KernelSource, Monitor, Result,
    SharedBuffer, Span, heap,
};

/// An open OpenCL device. Kernels and buffers each hold one, so they may outlive their program.
#[derive(Clone)]
pub struct OpenCl(Arc<spirel_opencl::Device>);

impl OpenCl {
    /// The devices of this machine that take SPIR-V, GPUs first. Without any, the error says why.
    pub fn adapters() -> Result<Vec<OpenClAdapter>> {
        Ok(spirel_opencl::adapters()?)
    }

    /// Opens the device at position `number` of [`Self::adapters`].
    pub fn open(number: usize) -> Result<Self> {
        Ok(Self(Arc::new(spirel_opencl::Device::open(number)?)))
    }
}

impl Device for OpenCl {
    fn target(&self) -> Option<&Description> {
        Some(&self.0.adapter().description)
    }

    fn load(&self, source: KernelSource) -> Result<Box<dyn Kernel>> {
        check_api(&source.binary.shader, Api::OpenCl)?;
        Ok(Box::new(OpenClKernel::new(self, &source)?))
    }

    fn upload(&self, bytes: &[u8]) -> Result<SharedBuffer> {
        heap::upload(self, bytes)
    }

    fn copy(&self, target: Span, source: Span) -> Result<()> {
        heap::copy(self, target, source)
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
        check_api(launch.shader, Api::OpenCl)?;
        foreign::launch(self, launch, monitor)
    }
}

impl From<spirel_opencl::Error> for Error {
    fn from(error: spirel_opencl::Error) -> Self {
        use spirel_opencl::Error::*;
        let kind = match error {
            NoDriver | NoDevices | NoSuchDevice { .. } => ErrorKind::NoDevice,
            Unsupported { .. } | Limit { .. } | Build { .. } => ErrorKind::Unsupported,
            OutOfMemory(_) => ErrorKind::OutOfMemory,
            Driver(_) => ErrorKind::Other,
        };
        Self::new(kind, error)
    }
}
