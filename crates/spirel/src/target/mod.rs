//! The environments that kernels are compiled for.

mod description;

use std::fmt;
use std::str::FromStr;

use spirel_target::{ENVIRONMENTS, Environment};

pub use self::description::{DeviceKind, FloatControl, Limit, TargetDescription};
use crate::{Error, ErrorKind};

/// An environment, with its widely supported optional features allowed.
///
/// Its name, for [`FromStr`] and [`Display`](fmt::Display), is the one that `--target` takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Target {
    /// `vulkan1.0`
    Vulkan1_0,
    /// `vulkan1.1`
    Vulkan1_1,
    /// `vulkan1.1spv1.4`
    Vulkan1_1Spirv1_4,
    /// `vulkan1.2`
    Vulkan1_2,
    /// `vulkan1.3`
    #[default]
    Vulkan1_3,
    /// `vulkan1.4`
    Vulkan1_4,
    /// `opencl1.2`
    OpenCl1_2,
    /// `opencl2.0`
    OpenCl2_0,
    /// `opencl2.1`
    OpenCl2_1,
    /// `opencl2.2`
    OpenCl2_2,
    /// `webgpu`: what every browser has, with WebGPU's default limits.
    WebGpu,
}

impl Target {
    /// In the order of [`ENVIRONMENTS`].
    const ALL: [Self; ENVIRONMENTS.len()] = [
        Self::Vulkan1_0,
        Self::Vulkan1_1,
        Self::Vulkan1_1Spirv1_4,
        Self::Vulkan1_2,
        Self::Vulkan1_3,
        Self::Vulkan1_4,
        Self::OpenCl1_2,
        Self::OpenCl2_0,
        Self::OpenCl2_1,
        Self::OpenCl2_2,
        Self::WebGpu,
    ];

    fn environment(self) -> &'static Environment {
        &ENVIRONMENTS[self as usize]
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let wanted = Environment::find(name)
            .map_err(|why| Error::new(why).with_kind(ErrorKind::Argument))?;
        let found = Self::ALL.into_iter().find(|target| target.environment().name == wanted.name);
        Ok(found.expect("each environment has a variant"))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.environment().name)
    }
}
