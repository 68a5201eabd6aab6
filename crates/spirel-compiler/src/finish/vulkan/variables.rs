//! Which types and decorations a variable may have, by its storage class.

use spirel_ir::grammar::{Capability, Decoration, ExecutionModel, StorageClass, Version};
use spirel_ir::{Context, MAX_NESTING, OpRef, Result, Type, TypeData, ensure};
use spirel_spirv as spirv;

use super::{Rules, layout};

/// The built-in variables of a compute shader, each with its number of 32-bit integers.
const COMPUTE_BUILT_INS: [(&str, i64); 9] = [
    ("GlobalInvocationId", 3),
    ("LocalInvocationId", 3),
    ("WorkgroupId", 3),
    ("NumWorkgroups", 3),
    ("LocalInvocationIndex", 1),
    ("SubgroupId", 1),
    ("NumSubgroups", 1),
    ("SubgroupSize", 1),
    ("SubgroupLocalInvocationId", 1),
];

/// Whether `ty` or any type that it holds is `wanted`. A pointer holds none.
fn holds(cx: &Context, ty: Type, wanted: &dyn Fn(Type) -> bool) -> bool {
    let mut seen = vec![ty];
    let mut next = 0;
    while let Some(&ty) = seen.get(next) {
        next += 1;
        if wanted(ty) {
            return true;
        }
        let parts = match ty.data(cx) {
            TypeData::Array { element, .. }
            | TypeData::RuntimeArray { element, .. }
            | TypeData::Vector { element, .. } => std::slice::from_ref(element),
            _ => ty.as_struct(cx).map_or(&[][..], |block| &block.members),
        };
        for part in parts {
            if !seen.contains(part) {
                seen.push(*part);
            }
        }
    }
    false
}

/// The type of one descriptor, or of one vertex, in an array of them.
fn without_arrays(cx: &Context, mut ty: Type) -> Type {
    for _ in 0..MAX_NESTING {
        match *ty.data(cx) {
            TypeData::Array { element, .. } | TypeData::RuntimeArray { element, .. } => {
                ty = element
            }
            _ => break,
        }
    }
    ty
}

fn is_decorated(cx: &Context, ty: Type, wanted: &[Decoration]) -> bool {
    let mut decorations = ty.as_struct(cx).into_iter().flat_map(|block| &block.decorations);
    decorations.any(|one| wanted.contains(&one.decoration))
}

/// Whether a shader may only read through `pointer`, the type of a variable.
pub(super) fn is_read_only(cx: &Context, pointer: Type) -> bool {
    match pointer.as_pointer(cx) {
        Some((ty, StorageClass::Uniform)) => {
            !is_decorated(cx, without_arrays(cx, ty), &[Decoration::BufferBlock])
        }
        Some((_, class)) => matches!(class, StorageClass::Input | StorageClass::PushConstant),
        None => false,
    }
}

pub(super) fn check(rules: &Rules, variable: spirv::GlobalVariable) -> Result {
    let cx = variable.cx();
    let Some((ty, class)) = variable.ty().as_pointer(cx) else { return Ok(()) };
    check_own_memory(rules, variable.0, variable.ty())?;
    let one = without_arrays(cx, ty);
    match class {
        StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PushConstant => {
            let block = if class == StorageClass::PushConstant { ty } else { one };
            // A type that the dialect has no syntax for is not judged.
            if !matches!(block.data(cx), TypeData::Record(..)) {
                ensure!(block.as_struct(cx).is_some(), variable, "needs a struct in {class:?}");
                let is_uniform = class == StorageClass::Uniform && is_read_only(cx, variable.ty());
                layout::check(cx, block, is_uniform, rules.has_relaxed_layout)
                    .map_err(|fault| variable.error(format!("has a struct in which {fault}")))?;
            }
        }
        StorageClass::UniformConstant => {
            let is_plain = one.as_struct(cx).is_some() || one.scalar(cx).bit_width(cx).is_some();
            ensure!(!is_plain, variable, "needs an image or a sampler in UniformConstant");
        }
        StorageClass::CrossWorkgroup | StorageClass::Generic | StorageClass::AtomicCounter => {
            return Err(variable.error(format!("is in {class:?}, which Vulkan lacks")));
        }
        _ => {}
    }

    let banned = [Decoration::Coherent, Decoration::Volatile];
    let has_banned = ["coherent", "volatile"].iter().any(|name| variable.attr(name).is_some())
        || holds(cx, ty, &|part| is_decorated(cx, part, &banned));
    ensure!(
        !(rules.has_vulkan_model && has_banned),
        variable,
        "is Coherent or Volatile, which under the Vulkan memory model each access says instead"
    );

    let built_in = variable.attr("built_in").and_then(|name| name.as_str(cx));
    if let Some(&(name, lanes)) = COMPUTE_BUILT_INS.iter().find(|row| Some(row.0) == built_in) {
        let fits =
            ty.scalar(cx).int_width(cx) == Some(32) && ty.element_count(cx).unwrap_or(1) == lanes;
        let wanted = if lanes == 1 { "i32" } else { "vector<3xi32>" };
        ensure!(
            fits && class == StorageClass::Input,
            variable,
            "needs {wanted} in Input for {name}"
        );
    }
    Ok(())
}

/// The driver lays out the memory that no host sees, so a type must not.
pub(super) fn check_own_memory(rules: &Rules, variable: OpRef, pointer: Type) -> Result {
    let cx = variable.cx();
    let Some((ty, class)) = pointer.as_pointer(cx) else { return Ok(()) };
    let may_have_layout = match class {
        StorageClass::Function | StorageClass::Private => rules.version <= Version::V1_4,
        StorageClass::Workgroup => {
            rules.capabilities.contains(&Capability::WorkgroupMemoryExplicitLayoutKHR)
        }
        _ => return Ok(()),
    };
    let has_layout = |part: Type| match *part.data(cx) {
        TypeData::Array { stride, .. } => stride != 0,
        _ => part.as_struct(cx).is_some_and(|block| !block.offsets.is_empty()),
    };
    ensure!(
        may_have_layout || !holds(cx, ty, &has_layout),
        variable,
        "has offsets or strides, which Vulkan does not allow in {class:?} with SPIR-V {}",
        rules.version
    );
    let is_unbounded = |part: Type| matches!(part.data(cx), TypeData::RuntimeArray { .. });
    ensure!(!holds(cx, ty, &is_unbounded), variable, "has a runtime array, but is no buffer");
    Ok(())
}

/// Checks the `variables` that `entry` reaches against its stage.
pub(super) fn check_interface(
    variables: &[spirv::GlobalVariable],
    entry: spirv::EntryPoint,
) -> Result {
    let cx = entry.cx();
    let model = entry.execution_model();
    let is_compute = model == ExecutionModel::GLCompute;
    let mut has_push_constants = false;
    for &variable in variables {
        let Some((ty, class)) = variable.ty().as_pointer(cx) else { continue };
        let has = |name| variable.attr(name).is_some();
        match class {
            StorageClass::PushConstant => {
                ensure!(!has_push_constants, entry, "reaches several blocks of push constants");
                has_push_constants = true;
            }
            StorageClass::Workgroup => {
                let has_workgroups = super::super::HAVE_WORKGROUPS.contains(&model);
                ensure!(
                    has_workgroups,
                    variable,
                    "is in Workgroup, which a {model:?} shader lacks"
                );
            }
            StorageClass::Input | StorageClass::Output => {
                let placed = [Decoration::Location, Decoration::BuiltIn];
                // The members of a block may each have their own.
                let is_placed =
                    has("location") || is_decorated(cx, without_arrays(cx, ty), &placed);
                ensure!(
                    is_placed || has("built_in"),
                    variable,
                    "needs a `location` or a `built_in`"
                );
                let name = variable.attr("built_in").and_then(|name| name.as_str(cx));
                let is_for_compute = class == StorageClass::Input && name.is_none_or(is_in_compute);
                ensure!(is_for_compute || !is_compute, variable, "is not for a compute shader");

                let scalar = ty.scalar(cx);
                let is_exact =
                    scalar == Type::F64 || scalar != Type::I1 && scalar.int_width(cx).is_some();
                let needs_flat =
                    model == ExecutionModel::Fragment && class == StorageClass::Input && is_exact;
                ensure!(
                    !needs_flat || has("flat"),
                    variable,
                    "cannot be interpolated, so it needs `flat`"
                );
            }
            _ => {}
        }
    }
    Ok(())
}

/// The built-ins of vendors, whose names end in capitals, are not judged.
fn is_in_compute(built_in: &str) -> bool {
    COMPUTE_BUILT_INS.iter().any(|row| row.0 == built_in)
        || built_in.starts_with("Subgroup")
        || built_in == "DeviceIndex"
        || built_in.ends_with(|last: char| last.is_ascii_uppercase())
}
