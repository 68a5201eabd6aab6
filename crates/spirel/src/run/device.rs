//! The devices of this machine, and opening one.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use spirel_runtime as runtime;

use super::errors::unplaced;
use crate::{Compiler, Error, ErrorKind, Module, Result, TargetDescription};

/// Where kernels run. Host code always runs on the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first Vulkan device. Without one it is the interpreter, and
    /// [`Outcome::notes`](super::Outcome::notes) says so. For what has OpenCL as its target, a
    /// [`Runner`](super::Runner) takes the first OpenCL device, if there is one.
    #[default]
    Any,
    /// The Vulkan device at this position in [`devices`].
    Vulkan(usize),
    /// The built-in interpreter.
    Interpreter,
    /// The OpenCL device at this position in [`opencl_devices`].
    OpenCl(usize),
}

/// A Vulkan or an OpenCL device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name that its driver gives it.
    pub name: String,
    /// Such as `discrete GPU` or `CPU`.
    pub kind: &'static str,
    /// The major and the minor number of its version of Vulkan or OpenCL.
    pub version: (u32, u32),
    /// The threads in a subgroup; 0 on OpenCL, where kernels emulate theirs.
    pub subgroup_size: u32,
    /// Its features and limits, for the compiler.
    pub target: TargetDescription,
}

/// A device that is ready for work. Clones share it, and any thread may use them.
///
/// It closes once it, its programs and its buffers have all been dropped.
#[derive(Clone)]
pub struct OpenDevice {
    pub(super) inner: Arc<dyn runtime::Device>,
    /// Why [`Device::Any`] has become the interpreter.
    pub(super) fallback: Option<Error>,
}

/// The Vulkan devices of this machine, the most capable first. Without any, the error says why.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    let info = |adapter: runtime::Adapter| DeviceInfo {
        name: adapter.description.name.clone(),
        kind: adapter.kind,
        version: adapter.version,
        subgroup_size: adapter.subgroup_size,
        target: TargetDescription(adapter.description),
    };
    Ok(runtime::Vulkan::adapters().map_err(unplaced)?.into_iter().map(info).collect())
}

/// The OpenCL devices of this machine that take SPIR-V, GPUs first. Without any, the error says why.
pub fn opencl_devices() -> Result<Vec<DeviceInfo>> {
    let info = |adapter: runtime::OpenClAdapter| DeviceInfo {
        name: adapter.description.name.clone(),
        kind: adapter.kind,
        version: adapter.version,
        subgroup_size: 0,
        target: TargetDescription(adapter.description),
    };
    Ok(runtime::OpenCl::adapters().map_err(unplaced)?.into_iter().map(info).collect())
}

impl Device {
    /// The device that suits `module`: for [`Device::Any`] and a target that is OpenCL, the first
    /// OpenCL device if there is one. Any other is itself.
    #[must_use]
    pub fn for_module(self, module: &Module, compiler: &Compiler) -> Self {
        self.for_api(self == Self::Any && compiler.is_for_opencl(module))
    }

    pub(super) fn for_api(self, is_opencl: bool) -> Self {
        let takes_opencl = self == Self::Any && is_opencl && runtime::OpenCl::adapters().is_ok();
        if takes_opencl { Self::OpenCl(0) } else { self }
    }

    /// Opens it. What a binary from elsewhere prints on Vulkan is dropped, since keeping it would
    /// slow all work; a [`Runner`](super::Runner) keeps it.
    pub fn open(self) -> Result<OpenDevice> {
        self.open_for(false)
    }

    /// The same, and with `prints` it keeps what kernels print.
    pub(super) fn open_for(self, prints: bool) -> Result<OpenDevice> {
        let number = match self {
            Self::Interpreter => return Ok(OpenDevice::interpreter()),
            Self::OpenCl(number) => {
                let opencl = runtime::OpenCl::open(number).map_err(unplaced)?;
                return Ok(OpenDevice { inner: Arc::new(opencl), fallback: None });
            }
            Self::Vulkan(number) => number,
            Self::Any => 0,
        };
        match runtime::Vulkan::open(number, prints).map_err(unplaced) {
            Ok(vulkan) => Ok(OpenDevice { inner: Arc::new(vulkan), fallback: None }),
            Err(error) if self == Self::Any && error.kind() == ErrorKind::NoDevice => {
                Ok(OpenDevice { fallback: Some(error), ..OpenDevice::interpreter() })
            }
            Err(error) => Err(error),
        }
    }
}

/// What `--device` takes: a number, `opencl`, `opencl:N` or `interpreter`.
impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let device = match (name, name.strip_prefix("opencl:")) {
            ("interpreter", _) => Ok(Self::Interpreter),
            ("opencl", _) => Ok(Self::OpenCl(0)),
            (_, Some(number)) => number.parse().map(Self::OpenCl),
            (number, None) => number.parse().map(Self::Vulkan),
        };
        device.map_err(|_| {
            Error::new("a device is a number, `opencl`, `opencl:N` or `interpreter`")
                .with_kind(ErrorKind::Argument)
        })
    }
}

impl OpenDevice {
    pub(super) fn interpreter() -> Self {
        Self { inner: Arc::new(runtime::Interpreter), fallback: None }
    }

    /// What its kernels are compiled for; `None` for the interpreter, which runs their source.
    pub fn target(&self) -> Option<TargetDescription> {
        self.inner.target().cloned().map(TargetDescription)
    }

    /// Waits until the device has done all the work that calls have given it.
    pub fn wait(&self) -> Result<()> {
        self.inner.wait().map_err(unplaced)
    }
}

impl fmt::Debug for OpenDevice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let name = self.inner.target().map_or("interpreter", |target| &target.name);
        f.debug_tuple("OpenDevice").field(&name).finish()
    }
}
