//! The devices of this machine, and opening one.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use spirel_runtime as runtime;

use super::errors::unplaced;
use crate::{Error, ErrorKind, Result, TargetDescription};

/// Where kernels run. Host code always runs on the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first Vulkan device. Without one it is the interpreter, and
    /// [`Outcome::notes`](super::Outcome::notes) says so.
    #[default]
    Any,
    /// The Vulkan device at this position in [`devices`].
    Vulkan(usize),
    /// The built-in interpreter.
    Interpreter,
}

/// A Vulkan device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name that its driver gives it.
    pub name: String,
    /// Such as `discrete GPU` or `CPU`.
    pub kind: &'static str,
    /// The major and the minor number of its version of Vulkan.
    pub version: (u32, u32),
    /// The threads in a subgroup.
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

impl Device {
    /// Opens it. What kernels print on a Vulkan device is dropped, since keeping it would slow all
    /// work; a [`Runner`](super::Runner) keeps it.
    pub fn open(self) -> Result<OpenDevice> {
        self.open_for(false)
    }

    /// The same, and with `prints` it keeps what kernels print.
    pub(super) fn open_for(self, prints: bool) -> Result<OpenDevice> {
        let number = match self {
            Self::Interpreter => return Ok(OpenDevice::interpreter()),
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

/// What `--device` takes: a number, or `interpreter`.
impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match (name, name.parse()) {
            ("interpreter", _) => Ok(Self::Interpreter),
            (_, Ok(number)) => Ok(Self::Vulkan(number)),
            _ => {
                let error = Error::new("a device is a number or `interpreter`");
                Err(error.with_kind(ErrorKind::Argument))
            }
        }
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
