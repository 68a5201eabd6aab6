//! What a host enables for a binary, after the appendix "Vulkan Environment for SPIR-V".

use spirel_grammar::{Capability as C, Opcode, StorageClass};

use super::{Requirements, Scalar, ScalarKind};

/// A feature by its name in the specification, the extension that brings it, or both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VulkanNeed {
    pub feature: Option<String>,
    pub extension: Option<DeviceExtension>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DeviceExtension {
    pub name: &'static str,
    /// The minor version of Vulkan that has it as a part.
    pub absorbed_in: u32,
}

const NEVER: u32 = u32::MAX;
const CORE: (&str, u32) = ("", 0);
const ATOMIC_FLOAT: (&str, u32) = ("VK_EXT_shader_atomic_float", NEVER);
const BFLOAT16: (&str, u32) = ("VK_KHR_shader_bfloat16", NEVER);
const FLOAT16_INT8: (&str, u32) = ("VK_KHR_shader_float16_int8", 2);
const MEMORY_MODEL: (&str, u32) = ("VK_KHR_vulkan_memory_model", 2);
const STORAGE8: (&str, u32) = ("VK_KHR_8bit_storage", 2);
const STORAGE16: (&str, u32) = ("VK_KHR_16bit_storage", 1);
const VARIABLE_POINTERS: (&str, u32) = ("VK_KHR_variable_pointers", 1);

impl VulkanNeed {
    /// An empty name stands for none.
    fn new(feature: &str, (name, absorbed_in): (&'static str, u32)) -> Self {
        Self {
            feature: (!feature.is_empty()).then(|| feature.to_owned()),
            extension: (!name.is_empty()).then_some(DeviceExtension { name, absorbed_in }),
        }
    }

    pub(super) fn local_size_id() -> Self {
        Self::new("maintenance4", ("VK_KHR_maintenance4", 3))
    }

    pub(super) fn subgroup_types() -> Self {
        Self::new("shaderSubgroupExtendedTypes", ("VK_KHR_shader_subgroup_extended_types", 2))
    }

    /// There is a feature for each type, kind of memory and, for floats, operation.
    pub(super) fn of_atomic(opcode: Opcode, scalar: Scalar, class: StorageClass) -> Option<Self> {
        let memory = match class {
            StorageClass::Workgroup => "Shared",
            StorageClass::Image => "Image",
            _ => "Buffer",
        };
        if scalar.kind != ScalarKind::Float {
            let extension = match class {
                StorageClass::Image => ("VK_EXT_shader_image_atomic_int64", NEVER),
                _ => ("VK_KHR_shader_atomic_int64", 2),
            };
            let feature = format!("shader{memory}Int64Atomics");
            return (scalar.bits == 64).then(|| Self::new(&feature, extension));
        }
        let operation = match opcode {
            Opcode::AtomicFAddEXT => "AtomicAdd",
            Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT => "AtomicMinMax",
            _ => "Atomics",
        };
        let is_later = scalar.bits == 16 || operation == "AtomicMinMax";
        let extension =
            if is_later { ("VK_EXT_shader_atomic_float2", NEVER) } else { ATOMIC_FLOAT };
        Some(Self::new(&format!("shader{memory}Float{}{operation}", scalar.bits), extension))
    }

    /// None for what all devices have, and for what is a property, as subgroup operations are.
    #[rustfmt::skip]
    pub fn of_capability(capability: C) -> Option<Self> {
        let (feature, extension) = match capability {
            C::Int16 => ("shaderInt16", CORE),
            C::Int64 => ("shaderInt64", CORE),
            C::Float64 => ("shaderFloat64", CORE),
            C::ImageGatherExtended => ("shaderImageGatherExtended", CORE),
            C::StorageImageExtendedFormats => ("shaderStorageImageExtendedFormats", CORE),
            C::StorageImageReadWithoutFormat => ("shaderStorageImageReadWithoutFormat", CORE),
            C::StorageImageWriteWithoutFormat => ("shaderStorageImageWriteWithoutFormat", CORE),
            C::Int8 => ("shaderInt8", FLOAT16_INT8),
            C::Float16 => ("shaderFloat16", FLOAT16_INT8),
            C::StorageBuffer8BitAccess => ("storageBuffer8BitAccess", STORAGE8),
            C::UniformAndStorageBuffer8BitAccess => ("uniformAndStorageBuffer8BitAccess", STORAGE8),
            C::StoragePushConstant8 => ("storagePushConstant8", STORAGE8),
            C::StorageBuffer16BitAccess => ("storageBuffer16BitAccess", STORAGE16),
            C::UniformAndStorageBuffer16BitAccess => ("uniformAndStorageBuffer16BitAccess", STORAGE16),
            C::StoragePushConstant16 => ("storagePushConstant16", STORAGE16),
            C::VariablePointers => ("variablePointers", VARIABLE_POINTERS),
            C::VariablePointersStorageBuffer => ("variablePointersStorageBuffer", VARIABLE_POINTERS),
            C::VulkanMemoryModel => ("vulkanMemoryModel", MEMORY_MODEL),
            C::VulkanMemoryModelDeviceScope => ("vulkanMemoryModelDeviceScope", MEMORY_MODEL),
            C::PhysicalStorageBufferAddresses => ("bufferDeviceAddress", ("VK_KHR_buffer_device_address", 2)),
            C::CooperativeMatrixKHR => ("cooperativeMatrix", ("VK_KHR_cooperative_matrix", NEVER)),
            C::DotProduct | C::DotProductInputAll | C::DotProductInput4x8Bit | C::DotProductInput4x8BitPacked => {
                ("shaderIntegerDotProduct", ("VK_KHR_shader_integer_dot_product", 3))
            }
            C::ExpectAssumeKHR => ("shaderExpectAssume", ("VK_KHR_shader_expect_assume", 4)),
            C::FloatControls2 => ("shaderFloatControls2", ("VK_KHR_shader_float_controls2", 4)),
            C::GroupNonUniformRotateKHR => ("shaderSubgroupRotate", ("VK_KHR_shader_subgroup_rotate", 4)),
            C::WorkgroupMemoryExplicitLayoutKHR => ("workgroupMemoryExplicitLayout", ("VK_KHR_workgroup_memory_explicit_layout", NEVER)),
            C::BFloat16TypeKHR => ("shaderBFloat16Type", BFLOAT16),
            C::BFloat16DotProductKHR => ("shaderBFloat16DotProduct", BFLOAT16),
            C::BFloat16CooperativeMatrixKHR => ("shaderBFloat16CooperativeMatrix", BFLOAT16),
            C::Float8EXT => ("shaderFloat8", ("VK_EXT_shader_float8", NEVER)),
            C::ReplicatedCompositesEXT => ("shaderReplicatedComposites", ("VK_EXT_shader_replicated_composites", NEVER)),
            C::UntypedPointersKHR => ("shaderUntypedPointers", ("VK_KHR_shader_untyped_pointers", NEVER)),
            C::DenormPreserve | C::DenormFlushToZero | C::SignedZeroInfNanPreserve | C::RoundingModeRTE | C::RoundingModeRTZ => {
                ("", ("VK_KHR_shader_float_controls", 2))
            }
            // The extension for the other operations on floats builds on this one.
            C::AtomicFloat16AddEXT | C::AtomicFloat16MinMaxEXT | C::AtomicFloat32MinMaxEXT | C::AtomicFloat64MinMaxEXT => {
                ("", ATOMIC_FLOAT)
            }
            _ => return None,
        };
        Some(Self::new(feature, extension))
    }

    /// For a SPIR-V extension that brings no capability.
    #[rustfmt::skip]
    fn of_extension(name: &str) -> Option<Self> {
        let (feature, extension) = match name {
            "SPV_KHR_storage_buffer_storage_class" => ("", ("VK_KHR_storage_buffer_storage_class", 1)),
            "SPV_KHR_non_semantic_info" => ("", ("VK_KHR_shader_non_semantic_info", 3)),
            "SPV_KHR_maximal_reconvergence" => ("shaderMaximalReconvergence", ("VK_KHR_shader_maximal_reconvergence", NEVER)),
            _ => return None,
        };
        Some(Self::new(feature, extension))
    }
}

impl Requirements {
    /// All that a host enables for it; some more than once.
    pub fn vulkan_needs(&self) -> impl Iterator<Item = VulkanNeed> {
        let capabilities = self.capabilities.iter().copied().filter_map(VulkanNeed::of_capability);
        let extensions = self.extensions.iter().filter_map(|name| VulkanNeed::of_extension(name));
        capabilities.chain(extensions).chain(self.undeclared.iter().cloned())
    }
}
