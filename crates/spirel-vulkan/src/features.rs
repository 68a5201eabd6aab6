//! The features and extensions that a binary needs, after the specification's appendix
//! "Vulkan Environment for SPIR-V".

use std::ffi::{CStr, c_void};
use std::mem::offset_of;

use ash::vk::{self, SubgroupFeatureFlags as Subgroup};
use spirel_grammar::Capability as C;

use crate::{Adapter, Result, Shader};

/// One flag of a feature structure.
#[derive(Clone, Copy, PartialEq)]
struct Feature {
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
const RECONVERGENCE: Extension = Extension(c"VK_KHR_shader_maximal_reconvergence", NEVER);
const REPLICATED: Extension = Extension(c"VK_EXT_shader_replicated_composites", NEVER);
const ROTATE: Extension = Extension(c"VK_KHR_shader_subgroup_rotate", 4);
const STORAGE8: Extension = Extension(c"VK_KHR_8bit_storage", 2);
const UNTYPED_POINTERS: Extension = Extension(c"VK_KHR_shader_untyped_pointers", NEVER);

/// The named flags of a feature structure; by number where the structure is newer than `ash`.
macro_rules! flags {
    ($structure:literal, $extension:ident: $flag:literal) => {
        Need::AnyOf(&[const {
            Feature { structure: vk::StructureType::from_raw($structure), flag: $flag, extension: Some($extension) }
        }])
    };
    ($structure:ident, $extension:expr => $($($field:ident).+),+) => {
        Need::AnyOf(const { &[$(Feature {
            structure: <vk::$structure as vk::TaggedStructure>::STRUCTURE_TYPE,
            flag: (offset_of!(vk::$structure, $($field).+) - offset_of!(Flags, flags)) / size_of::<vk::Bool32>(),
            extension: $extension,
        }),+] })
    };
    ($field:ident) => { flags!(PhysicalDeviceFeatures2, None => features.$field) };
}

#[derive(Clone, Copy)]
enum Need {
    /// At least one of these; which, depends on storage classes, so all that exist are enabled.
    AnyOf(&'static [Feature]),
    Extension(Extension),
    Subgroup(Subgroup),
    /// Something that only OpenCL has.
    Impossible,
}

const FLOAT_ATOMICS: Need = flags!(PhysicalDeviceShaderAtomicFloatFeaturesEXT, Some(ATOMIC_FLOAT) =>
    shader_buffer_float32_atomics, shader_shared_float32_atomics, shader_image_float32_atomics,
    shader_buffer_float64_atomics, shader_shared_float64_atomics);
const LOCAL_SIZE_ID: Need =
    flags!(PhysicalDeviceMaintenance4Features, Some(MAINTENANCE4) => maintenance4);
const SUBGROUP_TYPES: Need = flags!(PhysicalDeviceShaderSubgroupExtendedTypesFeatures, Some(EXTENDED_TYPES) => shader_subgroup_extended_types);
const MAXIMAL_RECONVERGENCE: Need = flags!(PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR, Some(RECONVERGENCE) => shader_maximal_reconvergence);

#[rustfmt::skip]
fn need(capability: C) -> Option<Need> {
    Some(match capability {
        C::Kernel | C::Addresses | C::Linkage => Need::Impossible,
        C::Int16 => flags!(shader_int16),
        C::Int64 => flags!(shader_int64),
        C::Float64 => flags!(shader_float64),
        C::ImageGatherExtended => flags!(shader_image_gather_extended),
        C::StorageImageExtendedFormats => flags!(shader_storage_image_extended_formats),
        C::StorageImageReadWithoutFormat => flags!(shader_storage_image_read_without_format),
        C::StorageImageWriteWithoutFormat => flags!(shader_storage_image_write_without_format),
        C::Int8 => flags!(PhysicalDeviceShaderFloat16Int8Features, Some(FLOAT16_INT8) => shader_int8),
        C::Float16 => flags!(PhysicalDeviceShaderFloat16Int8Features, Some(FLOAT16_INT8) => shader_float16),
        C::StorageBuffer8BitAccess => flags!(PhysicalDevice8BitStorageFeatures, Some(STORAGE8) => storage_buffer8_bit_access),
        C::UniformAndStorageBuffer8BitAccess => flags!(PhysicalDevice8BitStorageFeatures, Some(STORAGE8) => uniform_and_storage_buffer8_bit_access),
        C::StoragePushConstant8 => flags!(PhysicalDevice8BitStorageFeatures, Some(STORAGE8) => storage_push_constant8),
        C::StorageBuffer16BitAccess => flags!(PhysicalDevice16BitStorageFeatures, None => storage_buffer16_bit_access),
        C::UniformAndStorageBuffer16BitAccess => flags!(PhysicalDevice16BitStorageFeatures, None => uniform_and_storage_buffer16_bit_access),
        C::StoragePushConstant16 => flags!(PhysicalDevice16BitStorageFeatures, None => storage_push_constant16),
        C::VariablePointers => flags!(PhysicalDeviceVariablePointersFeatures, None => variable_pointers, variable_pointers_storage_buffer),
        C::VariablePointersStorageBuffer => flags!(PhysicalDeviceVariablePointersFeatures, None => variable_pointers_storage_buffer),
        C::VulkanMemoryModel => flags!(PhysicalDeviceVulkanMemoryModelFeatures, Some(MEMORY_MODEL) => vulkan_memory_model),
        C::VulkanMemoryModelDeviceScope => flags!(PhysicalDeviceVulkanMemoryModelFeatures, Some(MEMORY_MODEL) => vulkan_memory_model_device_scope),
        C::Int64Atomics => flags!(PhysicalDeviceShaderAtomicInt64Features, Some(ATOMIC_INT64) => shader_buffer_int64_atomics, shader_shared_int64_atomics),
        C::AtomicFloat16AddEXT => flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float16_atomic_add, shader_shared_float16_atomic_add),
        C::AtomicFloat32AddEXT => flags!(PhysicalDeviceShaderAtomicFloatFeaturesEXT, Some(ATOMIC_FLOAT) => shader_buffer_float32_atomic_add, shader_shared_float32_atomic_add, shader_image_float32_atomic_add),
        C::AtomicFloat64AddEXT => flags!(PhysicalDeviceShaderAtomicFloatFeaturesEXT, Some(ATOMIC_FLOAT) => shader_buffer_float64_atomic_add, shader_shared_float64_atomic_add),
        C::AtomicFloat16MinMaxEXT => flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float16_atomic_min_max, shader_shared_float16_atomic_min_max),
        C::AtomicFloat32MinMaxEXT => flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float32_atomic_min_max, shader_shared_float32_atomic_min_max, shader_image_float32_atomic_min_max),
        C::AtomicFloat64MinMaxEXT => flags!(PhysicalDeviceShaderAtomicFloat2FeaturesEXT, Some(ATOMIC_FLOAT2) => shader_buffer_float64_atomic_min_max, shader_shared_float64_atomic_min_max),
        C::CooperativeMatrixKHR => flags!(PhysicalDeviceCooperativeMatrixFeaturesKHR, Some(COOPERATIVE_MATRIX) => cooperative_matrix),
        C::DotProduct => flags!(PhysicalDeviceShaderIntegerDotProductFeatures, Some(DOT_PRODUCT) => shader_integer_dot_product),
        C::ExpectAssumeKHR => flags!(PhysicalDeviceShaderExpectAssumeFeaturesKHR, Some(EXPECT_ASSUME) => shader_expect_assume),
        C::FloatControls2 => flags!(PhysicalDeviceShaderFloatControls2FeaturesKHR, Some(FLOAT_CONTROLS2) => shader_float_controls2),
        C::GroupNonUniformRotateKHR => flags!(PhysicalDeviceShaderSubgroupRotateFeaturesKHR, Some(ROTATE) => shader_subgroup_rotate, shader_subgroup_rotate_clustered),
        C::WorkgroupMemoryExplicitLayoutKHR => flags!(PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR, Some(EXPLICIT_LAYOUT) => workgroup_memory_explicit_layout),
        C::BFloat16TypeKHR => flags!(1000141000, BFLOAT16: 0),
        C::BFloat16DotProductKHR => flags!(1000141000, BFLOAT16: 1),
        C::BFloat16CooperativeMatrixKHR => flags!(1000141000, BFLOAT16: 2),
        C::Float8EXT => flags!(1000567000, FLOAT8: 0),
        C::ReplicatedCompositesEXT => flags!(1000564000, REPLICATED: 0),
        C::UntypedPointersKHR => flags!(1000387000, UNTYPED_POINTERS: 0),
        C::DenormPreserve | C::DenormFlushToZero | C::SignedZeroInfNanPreserve
        | C::RoundingModeRTE | C::RoundingModeRTZ => Need::Extension(FLOAT_CONTROLS),
        C::GroupNonUniformVote => Need::Subgroup(Subgroup::VOTE),
        C::GroupNonUniformArithmetic => Need::Subgroup(Subgroup::ARITHMETIC),
        C::GroupNonUniformBallot => Need::Subgroup(Subgroup::BALLOT),
        C::GroupNonUniformShuffle => Need::Subgroup(Subgroup::SHUFFLE),
        C::GroupNonUniformShuffleRelative => Need::Subgroup(Subgroup::SHUFFLE_RELATIVE),
        C::GroupNonUniformClustered => Need::Subgroup(Subgroup::CLUSTERED),
        C::GroupNonUniformQuad => Need::Subgroup(Subgroup::QUAD),
        _ => return None,
    })
}

/// Each need of a shader, with its reason.
fn needs(shader: &Shader) -> Vec<(Need, String)> {
    let capabilities = shader.capabilities.iter();
    let extension = |name: &str| shader.extensions.iter().any(|declared| declared == name);
    let uses_subgroups =
        capabilities.clone().any(|c| format!("{c:?}").starts_with("GroupNonUniform"));
    let has_other_widths =
        capabilities.clone().any(|&c| matches!(c, C::Int8 | C::Int16 | C::Int64 | C::Float16));
    let undeclared = [
        (shader.uses_float_atomics, FLOAT_ATOMICS, "atomics on floats"),
        (shader.uses_local_size_id, LOCAL_SIZE_ID, "the execution mode LocalSizeId"),
        (uses_subgroups && has_other_widths, SUBGROUP_TYPES, "subgroup operations on all widths"),
        (
            extension("SPV_KHR_non_semantic_info"),
            Need::Extension(NON_SEMANTIC),
            "non-semantic instructions",
        ),
        (
            extension("SPV_KHR_maximal_reconvergence"),
            MAXIMAL_RECONVERGENCE,
            "maximal reconvergence",
        ),
    ];
    let undeclared = undeclared.into_iter().filter(|row| row.0).map(|row| (row.1, row.2.into()));
    capabilities
        .filter_map(|&c| Some((need(c)?, format!("the capability {c:?}"))))
        .chain(undeclared)
        .collect()
}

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

/// What to enable on a device.
#[derive(Default)]
pub(crate) struct Selection {
    features: Vec<Feature>,
    pub extensions: Vec<&'static CStr>,
}

impl Selection {
    /// Selects what `shader` needs, or names all that the device lacks.
    pub fn new(offer: &Offer, shader: &Shader) -> Result<Self> {
        let mut selection = Self::default();
        let unmet = needs(shader).into_iter().filter(|(need, _)| !selection.add(offer, *need));
        let mut missing: Vec<_> = unmet.map(|(_, reason)| reason).collect();
        let newest = match offer.adapter.version {
            (1, 1) => 3,
            (1, 2) => 5,
            _ => 6,
        };
        if shader.version.0 > newest {
            missing.push(format!("SPIR-V {}", shader.version));
        }
        if shader.prints {
            // The layer turns each print into atomics on a buffer of its own.
            selection.add(offer, flags!(vertex_pipeline_stores_and_atomics));
            selection.add(offer, flags!(fragment_stores_and_atomics));
        }
        if missing.is_empty() { Ok(selection) } else { Err(offer.adapter.lacks(missing)) }
    }

    /// Returns whether the device meets the need.
    fn add(&mut self, offer: &Offer, need: Need) -> bool {
        match need {
            Need::Impossible => false,
            Need::Subgroup(operations) => offer.adapter.subgroup_operations.contains(operations),
            Need::Extension(extension) => self.add_extension(offer, extension),
            Need::AnyOf(features) => {
                let before = self.features.len();
                for &feature in features {
                    if feature.extension.is_none_or(|e| self.add_extension(offer, e))
                        && offer.has(feature)
                    {
                        self.features.push(feature);
                    }
                }
                self.features.len() > before
            }
        }
    }

    fn add_extension(&mut self, offer: &Offer, extension: Extension) -> bool {
        let Extension(name, absorbed) = extension;
        if offer.adapter.version >= (1, absorbed) || self.extensions.contains(&name) {
            return true;
        }
        let offered = offer.extensions.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
        self.extensions.extend(offered.then_some(name));
        offered && (extension != ATOMIC_FLOAT2 || self.add_extension(offer, ATOMIC_FLOAT))
    }

    pub fn includes(&self, other: &Self) -> bool {
        other.features.iter().all(|feature| self.features.contains(feature))
            && other.extensions.iter().all(|name| self.extensions.contains(name))
    }

    /// The feature structures, linked from the first. The links hold until the vector changes.
    pub fn chain(&self) -> Vec<Flags> {
        let mut chain = vec![Flags::new(vk::StructureType::PHYSICAL_DEVICE_FEATURES_2)];
        for feature in &self.features {
            let at = chain.iter().take_while(|flags| flags.structure != feature.structure).count();
            chain.extend((at == chain.len()).then(|| Flags::new(feature.structure)));
            chain[at].flags[feature.flag] = vk::TRUE;
        }
        for at in 1..chain.len() {
            chain[at - 1].next = chain.as_mut_ptr().wrapping_add(at).cast();
        }
        chain
    }
}

/// What a physical device has.
pub(crate) struct Offer<'a> {
    instance: &'a ash::Instance,
    physical: vk::PhysicalDevice,
    adapter: &'a Adapter,
    extensions: Vec<vk::ExtensionProperties>,
}

impl<'a> Offer<'a> {
    pub fn new(
        instance: &'a ash::Instance,
        physical: vk::PhysicalDevice,
        adapter: &'a Adapter,
    ) -> Result<Self> {
        // SAFETY: `physical` belongs to `instance`.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        Ok(Self { instance, physical, adapter, extensions })
    }

    fn has(&self, feature: Feature) -> bool {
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
