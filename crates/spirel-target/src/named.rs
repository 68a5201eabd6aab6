//! The environments that go by a name.

use spirel_grammar::{Capability, Version};

use crate::{Api, Description, FORMAT_VERSION, FloatControls, Limits};

/// A version of an API, with its widely supported optional features allowed.
#[derive(Debug)]
pub struct Environment {
    /// The name that `spirv-val` uses, where it has one.
    pub name: &'static str,
    api: Api,
    spirv_version: Version,
}

pub static ENVIRONMENTS: [Environment; 11] = [
    Environment { name: "vulkan1.0", api: Api::Vulkan, spirv_version: Version::V1_0 },
    Environment { name: "vulkan1.1", api: Api::Vulkan, spirv_version: Version::V1_3 },
    Environment { name: "vulkan1.1spv1.4", api: Api::Vulkan, spirv_version: Version::V1_4 },
    Environment { name: "vulkan1.2", api: Api::Vulkan, spirv_version: Version::V1_5 },
    Environment { name: "vulkan1.3", api: Api::Vulkan, spirv_version: Version::V1_6 },
    Environment { name: "vulkan1.4", api: Api::Vulkan, spirv_version: Version::V1_6 },
    Environment { name: "opencl1.2", api: Api::OpenCl, spirv_version: Version::V1_0 },
    Environment { name: "opencl2.0", api: Api::OpenCl, spirv_version: Version::V1_0 },
    Environment { name: "opencl2.1", api: Api::OpenCl, spirv_version: Version::V1_0 },
    Environment { name: "opencl2.2", api: Api::OpenCl, spirv_version: Version::V1_2 },
    Environment { name: "webgpu", api: Api::WebGpu, spirv_version: Version::V1_3 },
];

/// What a WebGPU device has that asks for no more.
const WEBGPU_LIMITS: Limits = Limits {
    workgroup_size: Some([256, 256, 64]),
    workgroup_invocations: Some(256),
    workgroup_count: Some([65_535; 3]),
    workgroup_memory_bytes: Some(16_384),
    push_constant_bytes: None,
    storage_buffers: Some(8),
    storage_buffer_bytes: Some(128 << 20),
    storage_buffer_alignment: Some(256),
    loop_iterations: None,
};

const NUMBERS: &[Capability] = &[
    Capability::Int8,
    Capability::Int16,
    Capability::Int64,
    Capability::Float16,
    Capability::Float64,
];

const OPENCL: &[Capability] = &[Capability::Kernel, Capability::Addresses];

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

/// What Vulkan 1.2 and SPIR-V 1.5 add.
const FLOAT_CONTROLS: &[Capability] =
    &[Capability::SignedZeroInfNanPreserve, Capability::RoundingModeRTE];

const VULKAN_EXTENSIONS: &[&str] = &[
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_float_controls",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_vulkan_memory_model",
    "SPV_KHR_cooperative_matrix",
    "SPV_EXT_shader_atomic_float_add",
];

impl Environment {
    /// The environment `name`, or else a message that lists them all.
    pub fn find(name: &str) -> Result<&'static Self, String> {
        ENVIRONMENTS.iter().find(|environment| environment.name == name).ok_or_else(|| {
            let names = ENVIRONMENTS.each_ref().map(|environment| environment.name);
            format!("there is no target `{name}`, only {}", names.join(", "))
        })
    }

    /// What holds where nothing names a target.
    pub fn usual() -> &'static Self {
        Self::find("vulkan1.3").expect("it is listed")
    }

    /// It stands for many devices, so its subgroups are not known, nor any limits but WebGPU's.
    pub fn description(&self) -> Description {
        let (capabilities, extensions) = match self.api {
            Api::OpenCl => ([NUMBERS, OPENCL].concat(), &[][..]),
            Api::WebGpu => (vec![Capability::Shader], &[][..]),
            Api::Vulkan if self.spirv_version < Version::V1_3 => {
                ([NUMBERS, VULKAN].concat(), VULKAN_EXTENSIONS)
            }
            Api::Vulkan if self.spirv_version < Version::V1_5 => {
                ([NUMBERS, VULKAN, SUBGROUPS].concat(), VULKAN_EXTENSIONS)
            }
            Api::Vulkan => {
                ([NUMBERS, VULKAN, SUBGROUPS, FLOAT_CONTROLS].concat(), VULKAN_EXTENSIONS)
            }
        };
        let mut float_controls = FloatControls::default();
        if capabilities.contains(&Capability::RoundingModeRTE) {
            float_controls.signed_zero_inf_nan_preserve = [16, 32, 64].into();
            // Devices round wider floats to nearest unasked, but not all of them say so.
            float_controls.rounding_mode_rte = [16].into();
        }
        Description {
            version: FORMAT_VERSION,
            name: self.name.to_owned(),
            api: self.api,
            kind: Default::default(),
            spirv_version: self.spirv_version,
            capabilities,
            extensions: extensions.iter().map(|&name| name.to_owned()).collect(),
            limits: if self.api == Api::WebGpu { WEBGPU_LIMITS } else { Limits::default() },
            subgroups: Default::default(),
            matrix_shapes: Vec::new(),
            float_controls,
            folds_float_zeros: false,
            lacks_workgroup_int64_atomics: false,
        }
    }
}
