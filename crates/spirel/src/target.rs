//! The environments that kernels are compiled for.

use std::fmt;
use std::str::FromStr;

use spirel_ir::grammar::{Capability, Version};

use crate::Error;

/// An environment, with its widely supported optional features allowed.
///
/// Its name, for [`FromStr`] and [`Display`](fmt::Display), is the one that `spirv-val` uses.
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
}

/// Each target with its name and its newest SPIR-V, in the order of the variants.
const TARGETS: [(Target, &str, Version); 10] = [
    (Target::Vulkan1_0, "vulkan1.0", Version::V1_0),
    (Target::Vulkan1_1, "vulkan1.1", Version::V1_3),
    (Target::Vulkan1_1Spirv1_4, "vulkan1.1spv1.4", Version::V1_4),
    (Target::Vulkan1_2, "vulkan1.2", Version::V1_5),
    (Target::Vulkan1_3, "vulkan1.3", Version::V1_6),
    (Target::Vulkan1_4, "vulkan1.4", Version::V1_6),
    (Target::OpenCl1_2, "opencl1.2", Version::V1_0),
    (Target::OpenCl2_0, "opencl2.0", Version::V1_0),
    (Target::OpenCl2_1, "opencl2.1", Version::V1_0),
    (Target::OpenCl2_2, "opencl2.2", Version::V1_2),
];

const NUMBERS: &[Capability] = &[
    Capability::Int8,
    Capability::Int16,
    Capability::Int64,
    Capability::Float16,
    Capability::Float64,
];

const OPENCL: &[Capability] =
    &[Capability::Kernel, Capability::Addresses, Capability::Int64Atomics];

const VULKAN: &[Capability] = &[
    Capability::Shader,
    Capability::Int64Atomics,
    Capability::StorageBuffer8BitAccess,
    Capability::StorageBuffer16BitAccess,
    Capability::AtomicFloat32AddEXT,
    Capability::Image1D,
    Capability::ImageQuery,
    Capability::StorageImageExtendedFormats,
];

/// What Vulkan 1.1 and SPIR-V 1.3 add.
const SUBGROUPS: &[Capability] = &[
    Capability::GroupNonUniformVote,
    Capability::GroupNonUniformArithmetic,
    Capability::GroupNonUniformBallot,
    Capability::GroupNonUniformShuffle,
    Capability::GroupNonUniformShuffleRelative,
    Capability::GroupNonUniformClustered,
    Capability::VulkanMemoryModel,
    Capability::VulkanMemoryModelDeviceScope,
    Capability::CooperativeMatrixKHR,
];

const VULKAN_EXTENSIONS: &[&str] = &[
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_vulkan_memory_model",
    "SPV_KHR_cooperative_matrix",
    "SPV_EXT_shader_atomic_float_add",
];

impl Target {
    pub(crate) fn is_opencl(self) -> bool {
        matches!(self, Self::OpenCl1_2 | Self::OpenCl2_0 | Self::OpenCl2_1 | Self::OpenCl2_2)
    }

    pub(crate) fn version(self) -> Version {
        TARGETS[self as usize].2
    }

    pub(crate) fn capabilities(self) -> Vec<Capability> {
        match self {
            _ if self.is_opencl() => [NUMBERS, OPENCL].concat(),
            Self::Vulkan1_0 => [NUMBERS, VULKAN].concat(),
            _ => [NUMBERS, VULKAN, SUBGROUPS].concat(),
        }
    }

    pub(crate) fn extensions(self) -> &'static [&'static str] {
        if self.is_opencl() { &[] } else { VULKAN_EXTENSIONS }
    }
}

impl FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        TARGETS.iter().find(|entry| entry.1 == name).map(|entry| entry.0).ok_or_else(|| {
            Error::new(format!(
                "there is no target `{name}`, only {}",
                TARGETS.map(|entry| entry.1).join(", ")
            ))
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(TARGETS[*self as usize].1)
    }
}
