//! A physical device as a target for the compiler.

use std::collections::BTreeSet;

use ash::{khr, vk};
use spirel_grammar::{Capability, Version};
use spirel_target::{
    Api, Description, DeviceKind, FORMAT_VERSION, FloatControls, Limits, MatrixShape, Subgroups,
};

use crate::features::Features;
use crate::instance::Instance;

/// `None` if the driver gives the device no name.
pub(crate) fn describe(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    properties: &vk::PhysicalDeviceProperties,
    features: &Features,
) -> Option<Description> {
    let mut float_controls = FloatControls::default();
    if features.has_float_controls() {
        float_controls = describe_float_controls(&instance.properties(physical));
    }

    // The extension only lets a device say which modes it has, and that may be none.
    let modes = [
        (Capability::SignedZeroInfNanPreserve, &float_controls.signed_zero_inf_nan_preserve),
        (Capability::DenormPreserve, &float_controls.denorm_preserve),
        (Capability::DenormFlushToZero, &float_controls.denorm_flush_to_zero),
        (Capability::RoundingModeRTE, &float_controls.rounding_mode_rte),
        (Capability::RoundingModeRTZ, &float_controls.rounding_mode_rtz),
    ];
    let mut capabilities = features.capabilities();
    for (mode, widths) in modes {
        capabilities.retain(|&capability| capability != mode || !widths.is_empty());
    }

    let mut matrix_shapes = Vec::new();
    if capabilities.contains(&Capability::CooperativeMatrixKHR) {
        matrix_shapes = describe_matrix_shapes(instance, physical);
    }
    // To the compiler, an empty list is one that is not known.
    if matrix_shapes.is_empty() {
        capabilities.retain(|&capability| capability != Capability::CooperativeMatrixKHR);
    }

    // To declare this is to declare `Int8`, which is a feature of its own.
    if !capabilities.contains(&Capability::Int8) {
        capabilities.retain(|&capability| capability != Capability::DotProductInput4x8Bit);
    }

    let known = capabilities.iter().filter_map(|capability| capability.info());
    let brought = known.flat_map(|info| info.availability().extensions).copied();
    let extensions: BTreeSet<_> = brought.chain(features.spirv_extensions()).collect();

    Some(Description {
        version: FORMAT_VERSION,
        name: properties.device_name_as_c_str().ok()?.to_string_lossy().into(),
        api: Api::Vulkan,
        kind: describe_kind(properties.device_type),
        spirv_version: match vk::api_version_minor(properties.api_version) {
            1 => Version::V1_3,
            2 => Version::V1_5,
            _ => Version::V1_6,
        },
        capabilities,
        extensions: extensions.into_iter().map(str::to_owned).collect(),
        limits: describe_limits(properties),
        subgroups: describe_subgroups(instance, physical, features),
        matrix_shapes,
        float_controls,
        folds_float_zeros: is_old_lavapipe(properties),
        lacks_workgroup_int64_atomics: features.has("shaderBufferInt64Atomics")
            && !features.has("shaderSharedInt64Atomics"),
    })
}

/// That of Mesa 22.3 caps loops and folds zeros, and that of 26.2 does neither.
fn is_old_lavapipe(properties: &vk::PhysicalDeviceProperties) -> bool {
    properties.vendor_id == vk::VendorId::MESA.as_raw() as u32
        && properties.driver_version < vk::make_api_version(0, 26, 2, 0)
}

fn describe_kind(kind: vk::PhysicalDeviceType) -> DeviceKind {
    match kind {
        vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::DiscreteGpu,
        vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::IntegratedGpu,
        vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
        _ => DeviceKind::Other,
    }
}

fn describe_limits(properties: &vk::PhysicalDeviceProperties) -> Limits {
    let limits = &properties.limits;
    Limits {
        workgroup_size: Some(limits.max_compute_work_group_size),
        workgroup_invocations: Some(limits.max_compute_work_group_invocations),
        workgroup_count: Some(limits.max_compute_work_group_count),
        workgroup_memory_bytes: Some(limits.max_compute_shared_memory_size),
        push_constant_bytes: Some(limits.max_push_constants_size),
        storage_buffers: Some(limits.max_per_stage_descriptor_storage_buffers),
        storage_buffer_bytes: Some(limits.max_storage_buffer_range),
        storage_buffer_alignment: limits.min_storage_buffer_offset_alignment.try_into().ok(),
        loop_iterations: is_old_lavapipe(properties).then_some(65_535),
    }
}

fn describe_subgroups(
    instance: &Instance,
    physical: vk::PhysicalDevice,
    features: &Features,
) -> Subgroups {
    let usual: vk::PhysicalDeviceSubgroupProperties = instance.properties(physical);
    let range: Option<vk::PhysicalDeviceSubgroupSizeControlProperties> =
        features.has_size_control.then(|| instance.properties(physical));
    Subgroups {
        size: Some(usual.subgroup_size),
        min_size: Some(range.map_or(usual.subgroup_size, |range| range.min_subgroup_size)),
        max_size: Some(range.map_or(usual.subgroup_size, |range| range.max_subgroup_size)),
        most_of_chosen_size: range
            .filter(|range| {
                range.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE)
            })
            .filter(|_| features.has("subgroupSizeControl"))
            .map(|range| range.max_compute_workgroup_subgroups),
    }
}

fn describe_float_controls(has: &vk::PhysicalDeviceFloatControlsProperties) -> FloatControls {
    let widths = |flags: [vk::Bool32; 3]| {
        let offered = [16, 32, 64].into_iter().zip(flags).filter(|&(_, flag)| flag == vk::TRUE);
        offered.map(|(width, _)| width).collect()
    };
    FloatControls {
        signed_zero_inf_nan_preserve: widths([
            has.shader_signed_zero_inf_nan_preserve_float16,
            has.shader_signed_zero_inf_nan_preserve_float32,
            has.shader_signed_zero_inf_nan_preserve_float64,
        ]),
        denorm_preserve: widths([
            has.shader_denorm_preserve_float16,
            has.shader_denorm_preserve_float32,
            has.shader_denorm_preserve_float64,
        ]),
        denorm_flush_to_zero: widths([
            has.shader_denorm_flush_to_zero_float16,
            has.shader_denorm_flush_to_zero_float32,
            has.shader_denorm_flush_to_zero_float64,
        ]),
        rounding_mode_rte: widths([
            has.shader_rounding_mode_rte_float16,
            has.shader_rounding_mode_rte_float32,
            has.shader_rounding_mode_rte_float64,
        ]),
        rounding_mode_rtz: widths([
            has.shader_rounding_mode_rtz_float16,
            has.shader_rounding_mode_rtz_float32,
            has.shader_rounding_mode_rtz_float64,
        ]),
    }
}

fn describe_matrix_shapes(instance: &Instance, physical: vk::PhysicalDevice) -> Vec<MatrixShape> {
    // `ash` panics on a call that the loader cannot find, which an old loader may not.
    let name = c"vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR";
    // SAFETY: the instance is alive.
    if unsafe { instance.entry.get_instance_proc_addr(instance.raw.handle(), name.as_ptr()) }
        .is_none()
    {
        return Vec::new();
    }
    let extension = khr::cooperative_matrix::Instance::new(instance.entry, &instance.raw);
    // SAFETY: `physical` belongs to the instance, and has the extension.
    let products = unsafe { extension.get_physical_device_cooperative_matrix_properties(physical) };

    let shape = |product: vk::CooperativeMatrixPropertiesKHR| {
        Some(MatrixShape {
            m: product.m_size,
            n: product.n_size,
            k: product.k_size,
            a: component_name(product.a_type)?.to_owned(),
            b: component_name(product.b_type)?.to_owned(),
            c: component_name(product.c_type)?.to_owned(),
            result: component_name(product.result_type)?.to_owned(),
            saturates: product.saturating_accumulation == vk::TRUE,
        })
    };
    let products = products.into_iter().flatten();
    products.filter(|product| product.scope == vk::ScopeKHR::SUBGROUP).filter_map(shape).collect()
}

/// MLIR's name for the type of a matrix's numbers. A vendor's packed types have none.
fn component_name(component: vk::ComponentTypeKHR) -> Option<&'static str> {
    use vk::ComponentTypeKHR as Component;
    // These are newer than `ash`.
    const BFLOAT16: Component = Component::from_raw(1_000_141_000);
    const FLOAT8_E4M3: Component = Component::from_raw(1_000_491_002);
    const FLOAT8_E5M2: Component = Component::from_raw(1_000_491_003);
    Some(match component {
        Component::FLOAT16 => "f16",
        Component::FLOAT32 => "f32",
        Component::FLOAT64 => "f64",
        Component::SINT8 => "si8",
        Component::SINT16 => "si16",
        Component::SINT32 => "si32",
        Component::SINT64 => "si64",
        Component::UINT8 => "ui8",
        Component::UINT16 => "ui16",
        Component::UINT32 => "ui32",
        Component::UINT64 => "ui64",
        BFLOAT16 => "bf16",
        FLOAT8_E4M3 => "f8E4M3FN",
        FLOAT8_E5M2 => "f8E5M2",
        _ => return None,
    })
}
