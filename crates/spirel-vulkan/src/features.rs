//! The features and extensions of a device, and which of them a binary needs, after the
//! specification's appendix "Vulkan Environment for SPIR-V".
//!
//! Buffers outlive the binaries that use them, and a logical device cannot gain a feature later.
//! So a device is opened with all of these that it has, and each binary is checked against them.

use std::ffi::{CStr, c_void};
use std::mem::offset_of;

use ash::vk::{self, SubgroupFeatureFlags as Subgroup};
use spirel_grammar::Capability as C;
use spirel_words::shader::Requirements;

use crate::Result;
use crate::instance::VALIDATION_LAYER;

/// One flag of a feature structure.
#[derive(Clone, Copy, PartialEq)]
struct Feature {
    /// Its path in `ash`; empty if that is too old for it.
    field: &'static str,
    structure: vk::StructureType,
    flag: usize,
    extension: Option<Extension>,
}

/// A device extension, with the minor version of Vulkan that absorbed it.
#[derive(Clone, Copy, PartialEq)]
struct Extension(&'static CStr, u32);

const NEVER: u32 = u32::MAX;
const ATOMIC_FLOAT: Extension = Extension(c"VK_EXT_shader_atomic_float", NEVER);
const ATOMIC_FLOAT2: Extension = Extension(c"VK_EXT_shader_atomic_float2", NEVER);
const ATOMIC_INT64: Extension = Extension(c"VK_KHR_shader_atomic_int64", 2);
const BFLOAT16: Extension = Extension(c"VK_KHR_shader_bfloat16", NEVER);
const COOPERATIVE_MATRIX: Extension = Extension(c"VK_KHR_cooperative_matrix", NEVER);
const DOT_PRODUCT: Extension = Extension(c"VK_KHR_shader_integer_dot_product", 3);
const EXPECT_ASSUME: Extension = Extension(c"VK_KHR_shader_expect_assume", 4);
const EXPLICIT_LAYOUT: Extension = Extension(c"VK_KHR_workgroup_memory_explicit_layout", NEVER);
const EXTENDED_TYPES: Extension = Extension(c"VK_KHR_shader_subgroup_extended_types", 2);
const FLOAT16_INT8: Extension = Extension(c"VK_KHR_shader_float16_int8", 2);
const FLOAT8: Extension = Extension(c"VK_EXT_shader_float8", NEVER);
const FLOAT_CONTROLS: Extension = Extension(c"VK_KHR_shader_float_controls", 2);
const FLOAT_CONTROLS2: Extension = Extension(c"VK_KHR_shader_float_controls2", 4);
const MAINTENANCE4: Extension = Extension(c"VK_KHR_maintenance4", 3);
const MEMORY_MODEL: Extension = Extension(c"VK_KHR_vulkan_memory_model", 2);
const NON_SEMANTIC: Extension = Extension(c"VK_KHR_shader_non_semantic_info", 3);
const PORTABILITY: Extension = Extension(c"VK_KHR_portability_subset", NEVER);
const RECONVERGENCE: Extension = Extension(c"VK_KHR_shader_maximal_reconvergence", NEVER);
const REPLICATED: Extension = Extension(c"VK_EXT_shader_replicated_composites", NEVER);
const ROTATE: Extension = Extension(c"VK_KHR_shader_subgroup_rotate", 4);
const SIZE_CONTROL: Extension = Extension(c"VK_EXT_subgroup_size_control", 3);
const STORAGE8: Extension = Extension(c"VK_KHR_8bit_storage", 2);
const UNTYPED_POINTERS: Extension = Extension(c"VK_KHR_shader_untyped_pointers", NEVER);

/// The recent extensions, each with the revision of Vulkan's headers that brought it.
const RECENT: [(Extension, u32); 9] = [
    (COOPERATIVE_MATRIX, 255),
    (EXPECT_ASSUME, 276),
    (FLOAT_CONTROLS2, 276),
    (RECONVERGENCE, 276),
    (ROTATE, 276),
    (REPLICATED, 286),
    (BFLOAT16, 311),
    (FLOAT8, 317),
    (UNTYPED_POINTERS, 325),
];

/// The named flags of a feature structure; by number where the structure is newer than `ash`.
macro_rules! flags {
    ($structure:literal, $extension:ident: $flag:literal) => {
        Need::Features(&[const {
            Feature { field: "", structure: vk::StructureType::from_raw($structure), flag: $flag, extension: Some($extension) }
        }])
    };
    ($structure:ident, $extension:expr => $($($field:ident).+),+) => {
        Need::Features(const { &[$(Feature {
            field: stringify!($($field).+),
            structure: <vk::$structure as vk::TaggedStructure>::STRUCTURE_TYPE,
            flag: (offset_of!(vk::$structure, $($field).+) - offset_of!(Flags, flags)) / size_of::<vk::Bool32>(),
            extension: $extension,
        }),+] })
    };
    ($field:ident) => { flags!(PhysicalDeviceFeatures2, None => features.$field) };
}

#[derive(Clone, Copy)]
enum Need {
    /// The first of these. The others extend it to more storage classes, and are enabled if offered.
    Features(&'static [Feature]),
    Extension(Extension),
    Subgroup(Subgroup),
}

const FLOAT_ATOMICS: Need = flags!(PhysicalDeviceShaderAtomicFloatFeaturesEXT, Some(ATOMIC_FLOAT) =>
    shader_buffer_float32_atomics, shader_shared_float32_atomics, shader_image_float32_atomics,
    shader_buffer_float64_atomics, shader_shared_float64_atomics);
const LOCAL_SIZE_ID: Need =
    flags!(PhysicalDeviceMaintenance4Features, Some(MAINTENANCE4) => maintenance4);
const SUBGROUP_TYPES: Need = flags!(PhysicalDeviceShaderSubgroupExtendedTypesFeatures, Some(EXTENDED_TYPES) => shader_subgroup_extended_types);
const MAXIMAL_RECONVERGENCE: Need = flags!(PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, Some(RECONVERGENCE) => shader_maximal_reconvergence);
const DOT_PRODUCTS: Need = flags!(PhysicalDeviceShaderIntegerDotProductFeatures, Some(DOT_PRODUCT) => shader_integer_dot_product);
/// Once the model is enabled, no shader may use the `Device` scope without that flag too.
const MEMORY_MODELS: Need = flags!(PhysicalDeviceVulkanMemoryModelFeatures, Some(MEMORY_MODEL) =>
    vulkan_memory_model_device_scope, vulkan_memory_model);
const NON_SEMANTIC_INFO: Need = Need::Extension(NON_SEMANTIC);

/// What no capability stands for.
const WITHOUT_CAPABILITY: &[Need] = &[
    FLOAT_ATOMICS,
    flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float16_atomics, shader_shared_float16_atomics),
    flags!(PhysicalDeviceSubgroupSizeControlFeatures, Some(SIZE_CONTROL) => subgroup_size_control, compute_full_subgroups),
    LOCAL_SIZE_ID,
    SUBGROUP_TYPES,
    MAXIMAL_RECONVERGENCE,
    NON_SEMANTIC_INFO,
    // A driver that offers this must have it enabled. Compute shaders need none of its features.
    Need::Extension(PORTABILITY),
    // The validation layer turns each print into atomics on a buffer of its own.
    flags!(vertex_pipeline_stores_and_atomics),
    flags!(fragment_stores_and_atomics),
];

/// What every device has.
const CORE_CAPABILITIES: [C; 8] = [
    C::Matrix,
    C::Shader,
    C::Sampled1D,
    C::Image1D,
    C::SampledBuffer,
    C::ImageBuffer,
    C::ImageQuery,
    C::DerivativeControl,
];

/// What only OpenCL has.
const FOREIGN_CAPABILITIES: [C; 3] = [C::Kernel, C::Addresses, C::Linkage];

/// The SPIR-V extensions that bring no capability.
const SPIRV_EXTENSIONS: [(&str, Need); 2] = [
    ("SPV_KHR_non_semantic_info", NON_SEMANTIC_INFO),
    ("SPV_KHR_maximal_reconvergence", MAXIMAL_RECONVERGENCE),
];

#[rustfmt::skip]
const OPTIONAL_CAPABILITIES: &[(C, Need)] = &[
    (C::Int16, flags!(shader_int16)),
    (C::Int64, flags!(shader_int64)),
    (C::Float64, flags!(shader_float64)),
    (C::ImageGatherExtended, flags!(shader_image_gather_extended)),
    (C::StorageImageExtendedFormats, flags!(shader_storage_image_extended_formats)),
    (C::StorageImageReadWithoutFormat, flags!(shader_storage_image_read_without_format)),
    (C::StorageImageWriteWithoutFormat, flags!(shader_storage_image_write_without_format)),
    (C::Int8, flags!(PhysicalDeviceShaderFloat16Int8Features, Some(FLOAT16_INT8) => shader_int8)),
    (C::Float16, flags!(PhysicalDeviceShaderFloat16Int8Features, Some(FLOAT16_INT8) => shader_float16)),
    (C::StorageBuffer8BitAccess, flags!(PhysicalDevice8BitStorageFeatures, Some(STORAGE8) => storage_buffer8_bit_access)),
    (C::UniformAndStorageBuffer8BitAccess, flags!(PhysicalDevice8BitStorageFeatures, Some(STORAGE8) => uniform_and_storage_buffer8_bit_access)),
    (C::StoragePushConstant8, flags!(PhysicalDevice8BitStorageFeatures, Some(STORAGE8) => storage_push_constant8)),
    (C::StorageBuffer16BitAccess, flags!(PhysicalDevice16BitStorageFeatures, None => storage_buffer16_bit_access)),
    (C::UniformAndStorageBuffer16BitAccess, flags!(PhysicalDevice16BitStorageFeatures, None => uniform_and_storage_buffer16_bit_access)),
    (C::StoragePushConstant16, flags!(PhysicalDevice16BitStorageFeatures, None => storage_push_constant16)),
    (C::VariablePointers, flags!(PhysicalDeviceVariablePointersFeatures, None => variable_pointers, variable_pointers_storage_buffer)),
    (C::VariablePointersStorageBuffer, flags!(PhysicalDeviceVariablePointersFeatures, None => variable_pointers_storage_buffer)),
    (C::VulkanMemoryModel, MEMORY_MODELS),
    (C::VulkanMemoryModelDeviceScope, MEMORY_MODELS),
    (C::Int64Atomics, flags!(PhysicalDeviceShaderAtomicInt64Features, Some(ATOMIC_INT64) => shader_buffer_int64_atomics, shader_shared_int64_atomics)),
    (C::AtomicFloat16AddEXT, flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float16_atomic_add, shader_shared_float16_atomic_add)),
    (C::AtomicFloat32AddEXT, flags!(PhysicalDeviceShaderAtomicFloatFeaturesEXT, Some(ATOMIC_FLOAT) => shader_buffer_float32_atomic_add, shader_shared_float32_atomic_add, shader_image_float32_atomic_add)),
    (C::AtomicFloat64AddEXT, flags!(PhysicalDeviceShaderAtomicFloatFeaturesEXT, Some(ATOMIC_FLOAT) => shader_buffer_float64_atomic_add, shader_shared_float64_atomic_add)),
    (C::AtomicFloat16MinMaxEXT, flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float16_atomic_min_max, shader_shared_float16_atomic_min_max)),
    (C::AtomicFloat32MinMaxEXT, flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float32_atomic_min_max, shader_shared_float32_atomic_min_max, shader_image_float32_atomic_min_max)),
    (C::AtomicFloat64MinMaxEXT, flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float64_atomic_min_max, shader_shared_float64_atomic_min_max)),
    (C::CooperativeMatrixKHR, flags!(PhysicalDeviceCooperativeMatrixFeaturesKHR, Some(COOPERATIVE_MATRIX) => cooperative_matrix)),
    (C::DotProduct, DOT_PRODUCTS),
    (C::DotProductInputAll, DOT_PRODUCTS),
    (C::DotProductInput4x8Bit, DOT_PRODUCTS),
    (C::DotProductInput4x8BitPacked, DOT_PRODUCTS),
    (C::ExpectAssumeKHR, flags!(PhysicalDeviceShaderExpectAssumeFeaturesKHR, Some(EXPECT_ASSUME) => shader_expect_assume)),
    (C::FloatControls2, flags!(PhysicalDeviceShaderFloatControls2FeaturesKHR, Some(FLOAT_CONTROLS2) => shader_float_controls2)),
    (C::GroupNonUniformRotateKHR, flags!(PhysicalDeviceShaderSubgroupRotateFeaturesKHR, Some(ROTATE) => shader_subgroup_rotate, shader_subgroup_rotate_clustered)),
    (C::WorkgroupMemoryExplicitLayoutKHR, flags!(PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, Some(EXPLICIT_LAYOUT) => workgroup_memory_explicit_layout)),
    (C::BFloat16TypeKHR, flags!(1000141000, BFLOAT16: 0)),
    (C::BFloat16DotProductKHR, flags!(1000141000, BFLOAT16: 1)),
    (C::BFloat16CooperativeMatrixKHR, flags!(1000141000, BFLOAT16: 2)),
    (C::Float8EXT, flags!(1000567000, FLOAT8: 0)),
    (C::ReplicatedCompositesEXT, flags!(1000564000, REPLICATED: 0)),
    (C::UntypedPointersKHR, flags!(1000387000, UNTYPED_POINTERS: 0)),
    (C::DenormPreserve, Need::Extension(FLOAT_CONTROLS)),
    (C::DenormFlushToZero, Need::Extension(FLOAT_CONTROLS)),
    (C::SignedZeroInfNanPreserve, Need::Extension(FLOAT_CONTROLS)),
    (C::RoundingModeRTE, Need::Extension(FLOAT_CONTROLS)),
    (C::RoundingModeRTZ, Need::Extension(FLOAT_CONTROLS)),
    (C::GroupNonUniform, Need::Subgroup(Subgroup::BASIC)),
    (C::GroupNonUniformVote, Need::Subgroup(Subgroup::VOTE)),
    (C::GroupNonUniformArithmetic, Need::Subgroup(Subgroup::ARITHMETIC)),
    (C::GroupNonUniformBallot, Need::Subgroup(Subgroup::BALLOT)),
    (C::GroupNonUniformShuffle, Need::Subgroup(Subgroup::SHUFFLE)),
    (C::GroupNonUniformShuffleRelative, Need::Subgroup(Subgroup::SHUFFLE_RELATIVE)),
    (C::GroupNonUniformClustered, Need::Subgroup(Subgroup::CLUSTERED)),
    (C::GroupNonUniformQuad, Need::Subgroup(Subgroup::QUAD)),
];

/// The shape of every feature structure: a header, and fewer flags than this has.
#[repr(C)]
pub(crate) struct Flags {
    structure: vk::StructureType,
    next: *mut c_void,
    flags: [vk::Bool32; 64],
}

impl Flags {
    fn new(structure: vk::StructureType) -> Self {
        Self { structure, next: std::ptr::null_mut(), flags: [vk::FALSE; 64] }
    }
}

/// All that a device has of the tables above.
#[derive(Clone)]
pub(crate) struct Features {
    minor_version: u32,
    flags: Vec<Feature>,
    extensions: Vec<Extension>,
    subgroup_operations: Subgroup,
    /// Whether it can say which subgroup sizes it has.
    pub has_size_control: bool,
}

impl Features {
    pub fn query(
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        minor_version: u32,
        subgroup_operations: Subgroup,
    ) -> Result<Self> {
        let offer = Offer::new(instance, physical, minor_version)?;
        let mut this = Self {
            minor_version,
            flags: Vec::new(),
            extensions: Vec::new(),
            subgroup_operations,
            has_size_control: offer.has_extension(SIZE_CONTROL),
        };
        let needs = OPTIONAL_CAPABILITIES
            .iter()
            .map(|&(_, need)| need)
            .chain(WITHOUT_CAPABILITY.iter().copied());
        for need in needs {
            match need {
                Need::Extension(extension) if offer.has_extension(extension) => {
                    this.add_extension(extension);
                }
                Need::Features(features) if offer.has(features[0]) => {
                    for &feature in features.iter().filter(|&&feature| offer.has(feature)) {
                        this.add(feature);
                    }
                }
                _ => {}
            }
        }
        Ok(this)
    }

    fn add(&mut self, feature: Feature) {
        self.flags.push(feature);
        if let Some(extension) = feature.extension {
            self.add_extension(extension);
        }
    }

    fn add_extension(&mut self, extension: Extension) {
        if self.extensions.contains(&extension) {
            return;
        }
        self.extensions.push(extension);
        // An extension must be enabled with those that it depends on.
        if extension == ATOMIC_FLOAT2 {
            self.add_extension(ATOMIC_FLOAT);
        }
    }

    fn meets(&self, need: Need) -> bool {
        match need {
            Need::Features(features) => self.flags.contains(&features[0]),
            Need::Extension(extension) => self.extensions.contains(&extension),
            Need::Subgroup(operations) => self.subgroup_operations.contains(operations),
        }
    }

    /// Whether it has the feature that the specification calls `name`.
    pub fn has(&self, name: &str) -> bool {
        self.flags.iter().any(|feature| feature.is_named(name))
    }

    pub fn has_float_controls(&self) -> bool {
        self.extensions.contains(&FLOAT_CONTROLS)
    }

    /// The SPIR-V capabilities that a binary may declare.
    pub fn capabilities(&self) -> Vec<C> {
        let optional = OPTIONAL_CAPABILITIES.iter().filter(|&&(_, need)| self.meets(need));
        CORE_CAPABILITIES.into_iter().chain(optional.map(|&(capability, _)| capability)).collect()
    }

    /// The SPIR-V extensions that a binary may declare, besides those that bring its capabilities.
    pub fn spirv_extensions(&self) -> impl Iterator<Item = &'static str> {
        let optional = SPIRV_EXTENSIONS.into_iter().filter(|&(_, need)| self.meets(need));
        optional.map(|(name, _)| name).chain(["SPV_KHR_storage_buffer_storage_class"])
    }

    /// Names all that a binary needs and the device lacks. The driver judges a capability that
    /// is in no table here.
    pub fn missing(&self, required: &Requirements) -> Vec<String> {
        let mut missing = Vec::new();
        for capability in &required.capabilities {
            let row = OPTIONAL_CAPABILITIES.iter().find(|(known, _)| known == capability);
            let is_unmet = row.is_some_and(|&(_, need)| !self.meets(need));
            if is_unmet || FOREIGN_CAPABILITIES.contains(capability) {
                missing.push(format!("the capability {capability:?}"));
            }
        }
        for (name, need) in SPIRV_EXTENSIONS {
            if required.extensions.iter().any(|declared| declared == name) && !self.meets(need) {
                missing.push(format!("the extension {name}"));
            }
        }
        let features = required.undeclared.iter().filter_map(|need| need.feature.as_deref());
        missing.extend(
            features.filter(|name| !self.has(name)).map(|name| format!("the feature {name}")),
        );
        missing
    }

    /// The extensions to enable by name: those that the device's version has not absorbed.
    pub fn extension_names(&self) -> impl Iterator<Item = &'static CStr> {
        let separate =
            self.extensions.iter().filter(|extension| !extension.is_in(self.minor_version));
        separate.map(|&Extension(name, _)| name)
    }

    /// The feature structures, linked from the first. The links hold until the vector changes.
    pub fn chain(&self) -> Vec<Flags> {
        let mut chain = vec![Flags::new(vk::StructureType::PHYSICAL_DEVICE_FEATURES_2)];
        for feature in &self.flags {
            let at = chain.iter().take_while(|flags| flags.structure != feature.structure).count();
            if at == chain.len() {
                chain.push(Flags::new(feature.structure));
            }
            chain[at].flags[feature.flag] = vk::TRUE;
        }
        for at in 1..chain.len() {
            chain[at - 1].next = chain.as_mut_ptr().wrapping_add(at).cast();
        }
        chain
    }
}

impl Feature {
    /// `ash` writes the specification's names in snake case.
    fn is_named(self, name: &str) -> bool {
        let field = self.field.rsplit('.').next().unwrap_or_default().trim();
        let letters = field.bytes().filter(|&letter| letter != b'_');
        letters.eq(name.bytes().map(|letter| letter.to_ascii_lowercase()))
    }
}

impl Extension {
    /// Whether it is a part of this minor version of Vulkan.
    fn is_in(self, minor_version: u32) -> bool {
        let Self(_, absorbed) = self;
        minor_version >= absorbed
    }
}

/// Asks a physical device what it has.
struct Offer<'a> {
    instance: &'a ash::Instance,
    physical: vk::PhysicalDevice,
    minor_version: u32,
    extensions: Vec<vk::ExtensionProperties>,
    /// The revision of the headers that the validation layer was built with, if it is active.
    layer_revision: Option<u32>,
}

impl<'a> Offer<'a> {
    fn new(
        instance: &'a ash::Instance,
        physical: vk::PhysicalDevice,
        minor_version: u32,
    ) -> Result<Self> {
        // SAFETY: `physical` belongs to `instance`.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        // SAFETY: as above. This lists the layers that are active, whoever has asked for them.
        let layers = unsafe { instance.enumerate_device_layer_properties(physical) }?;
        let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
        let layer_revision = layer.map(|layer| vk::api_version_patch(layer.spec_version));
        Ok(Self { instance, physical, minor_version, extensions, layer_revision })
    }

    fn has_extension(&self, extension: Extension) -> bool {
        // The layer drops the structures that are newer than itself, so the driver would never
        // hear that their features are wanted.
        let is_hidden = RECENT.iter().any(|&(recent, revision)| {
            recent == extension && self.layer_revision.is_some_and(|known| known < revision)
        });
        let Extension(name, _) = extension;
        let is_listed = || self.extensions.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        !is_hidden && (extension.is_in(self.minor_version) || is_listed())
    }

    fn has(&self, feature: Feature) -> bool {
        if !feature.extension.is_none_or(|extension| self.has_extension(extension)) {
            return false;
        }
        let mut head = Flags::new(vk::StructureType::PHYSICAL_DEVICE_FEATURES_2);
        let mut tail = Flags::new(feature.structure);
        let is_core = feature.structure == head.structure;
        if !is_core {
            head.next = (&raw mut tail).cast();
        }
        // SAFETY: `Flags` has the header of a feature structure, and room for the longest.
        unsafe {
            self.instance
                .get_physical_device_features2(self.physical, &mut *(&raw mut head).cast());
        }
        (if is_core { head } else { tail }).flags[feature.flag] == vk::TRUE
    }
}

#[cfg(test)]
mod tests {
    use spirel_words::shader::VulkanNeed;

    use super::*;

    #[test]
    fn reflection_names_the_features_that_a_device_is_opened_with() {
        for &(capability, need) in OPTIONAL_CAPABILITIES {
            let Need::Features(features) = need else { continue };
            // Those of atomics depend on their use.
            if format!("{capability:?}").contains("Atomic") {
                continue;
            }
            let named = VulkanNeed::of_capability(capability).unwrap();
            let name = named.feature.unwrap();
            assert!(features.iter().any(|it| it.field.is_empty() || it.is_named(&name)), "{name}");
            if let Some(Extension(extension, absorbed_in)) = features[0].extension {
                let named = named.extension.unwrap();
                assert_eq!(
                    (named.name, named.absorbed_in),
                    (extension.to_str().unwrap(), absorbed_in)
                );
            }
        }
    }
}
