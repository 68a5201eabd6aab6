//! What an environment asks of hand-written entry points, beyond the rules of the dialect.

use rustc_hash::FxHashMap;
use spirel_ir::grammar::{ExecutionMode, ExecutionModel, MemoryModel, Opcode, StorageClass};
use spirel_ir::{Attr, Builder, Module, Op, OpRef, Result, ensure};
use spirel_spirv::{self as spirv, References, extended};

use crate::workgroup::WorkgroupSize;

pub(super) const HAVE_WORKGROUPS: [ExecutionModel; 5] = [
    ExecutionModel::GLCompute,
    ExecutionModel::TaskEXT,
    ExecutionModel::MeshEXT,
    ExecutionModel::TaskNV,
    ExecutionModel::MeshNV,
];

/// A `LocalSize` to declare.
struct SizeEdit {
    entry_point: Op,
    function: Attr,
    size: WorkgroupSize,
    /// The declaration that it replaces.
    stated: Option<Op>,
}

/// Refuses what would make the binary invalid, and gives each entry point `given` as its workgroup
/// size, or 1 if it has none.
pub(super) fn complete(module: &mut Module, given: Option<WorkgroupSize>) -> Result {
    let top = spirv::Module(module.op());
    // An OpenCL kernel has parameters, and gets its size when it is launched.
    if top.memory_model() == MemoryModel::OpenCL {
        return Ok(());
    }
    let edits = check_entry_points(top, given)?;
    let cx = module.cx().clone();
    let body = module.contents_mut();
    for edit in edits {
        if let Some(stated) = edit.stated {
            body.erase(stated);
        }
        let b = &mut Builder::before(&cx, body, edit.entry_point);
        let size = edit.size.into_iter().collect();
        spirv::ExecutionMode::build(b, edit.function, ExecutionMode::LocalSize, size);
    }
    Ok(())
}

fn check_entry_points(
    module: spirv::Module,
    given: Option<WorkgroupSize>,
) -> Result<Vec<SizeEdit>> {
    let members = || module.contents().blocks().flat_map(|block| block.ops());
    let references = References::of(module.contents().body);
    let has_constant_size = has_constant_size(module)?;
    let stated_sizes: FxHashMap<Attr, OpRef> =
        members().filter_map(|op| Some((sized_function(op)?, op))).collect();

    let mut edits = Vec::new();
    for entry in members().filter_map(OpRef::cast::<spirv::EntryPoint>) {
        let function = entry.function();
        let takes_nothing =
            references.symbol(function).is_none_or(|op| op.region(0).arguments().is_empty());
        ensure!(
            takes_nothing,
            entry,
            "names a function with arguments, but a shader has only variables"
        );
        references.variables([function]).into_iter().try_for_each(check_bound)?;
        if !HAVE_WORKGROUPS.contains(&entry.execution_model()) {
            continue;
        }

        let stated = stated_sizes.get(&function);
        let is_constant =
            has_constant_size || stated.is_some_and(|op| op.kind() == extended::Declare::KIND);
        if given.is_none() && (stated.is_some() || is_constant) {
            continue;
        }
        ensure!(
            !is_constant,
            entry,
            "has its workgroup size from constants, so no other can be given"
        );
        edits.push(SizeEdit {
            entry_point: entry.id,
            function,
            size: given.unwrap_or([1; 3]),
            stated: stated.map(|op| op.id),
        });
    }
    Ok(edits)
}

/// Whether a constant is the built-in `WorkgroupSize`, which overrides every execution mode.
fn has_constant_size(module: spirv::Module) -> Result<bool> {
    let cx = module.cx();
    let mut has_constant = module.attr(spirel_binary::WORKGROUP_SIZE).is_some();
    for op in module.contents().blocks().flat_map(|block| block.ops()) {
        if op.attr("built_in").and_then(|name| name.as_str(cx)) == Some("WorkgroupSize") {
            ensure!(
                op.kind() != spirv::GlobalVariable::KIND,
                op,
                "is `WorkgroupSize`, which in a shader must be a constant"
            );
            has_constant = true;
        }
    }
    Ok(has_constant)
}

/// Checks that Vulkan can connect a variable of a shader's interface.
fn check_bound(variable: spirv::GlobalVariable) -> Result {
    let cx = variable.cx();
    let is_descriptor = matches!(
        variable.ty().as_pointer(cx),
        Some((
            _,
            StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant
        ))
    );
    let is_bound = variable.descriptor_set().is_some() && variable.binding().is_some();
    ensure!(is_bound || !is_descriptor, variable, "needs `bind(SET, BINDING)`");
    Ok(())
}

/// The function whose workgroup size `op` states, in numbers or in constants.
fn sized_function(op: OpRef) -> Option<Attr> {
    if let Some(mode) = op.cast::<spirv::ExecutionMode>() {
        return (mode.execution_mode() == ExecutionMode::LocalSize).then(|| mode.function());
    }
    let declared = op
        .cast::<extended::Declare>()
        .filter(|op| Ok(Opcode::ExecutionModeId.0) == op.opcode().try_into())?;
    let [function, mode, ..] = *declared.arguments() else { return None };
    function.as_flat_symbol(op.cx()).filter(|_| mode.as_str(op.cx()) == Some("LocalSizeId"))
}
