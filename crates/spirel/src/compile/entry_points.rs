//! What an environment asks of hand-written entry points, beyond the rules of the dialect.

use rustc_hash::FxHashMap;
use spirel_ir::grammar::{ExecutionMode, ExecutionModel, MemoryModel, Opcode, StorageClass};
use spirel_ir::{Attr, Builder, Module, OpRef, Result, SymbolTable, TypeData, ensure};
use spirel_spirv::{self as spirv, extended};

use super::Compiler;
use super::written::variables_used;

const HAVE_WORKGROUPS: [ExecutionModel; 5] = [
    ExecutionModel::GLCompute,
    ExecutionModel::TaskEXT,
    ExecutionModel::MeshEXT,
    ExecutionModel::TaskNV,
    ExecutionModel::MeshNV,
];

impl Compiler {
    /// Refuses what would make the binary invalid, and settles each workgroup size.
    pub(super) fn complete_entry_points(&self, module: &mut Module) -> Result {
        let cx = module.cx().clone();
        let top = module.op();
        let is_opencl = spirv::Module(top).memory_model() == MemoryModel::OpenCL;
        if let Some(target) = self
            .target
            .as_ref()
            .filter(|target| (target.0.api == spirel_target::Api::OpenCl) != is_opencl)
        {
            let api = if is_opencl { "OpenCL" } else { "Vulkan" };
            return Err(
                top.error(format!("is written for {api}, but the target is {}", target.0.name))
            );
        }
        if is_opencl {
            return Ok(());
        }
        let body = top.nested().expect("a module is isolated");
        let members = || top.region(0).blocks().flat_map(|block| block.ops());
        let table = SymbolTable::of(body);
        let mut sizes = FxHashMap::default();
        let mut has_constant_size = top.attr(spirel_binary::WORKGROUP_SIZE).is_some();
        for op in members() {
            if op.attr("built_in").and_then(|name| name.as_str(&cx)) == Some("WorkgroupSize") {
                ensure!(
                    op.kind() != spirv::GlobalVariable::KIND,
                    op,
                    "is `WorkgroupSize`, which in a shader must be a constant"
                );
                has_constant_size = true;
            }
            sizes.extend(sized_function(op).map(|function| (function, op)));
        }

        let mut edits = Vec::new();
        for entry in members().filter_map(OpRef::cast::<spirv::EntryPoint>) {
            let function = table.lookup(body, entry.function());
            let takes_nothing =
                function.is_none_or(|function| function.region(0).arguments().is_empty());
            ensure!(
                takes_nothing,
                entry,
                "names a function with arguments, but a shader has only variables"
            );
            variables_used(entry.0, &table, entry.function()).try_for_each(check_bound)?;
            let stated = sizes.get(&entry.function());
            let is_constant =
                has_constant_size || stated.is_some_and(|op| op.kind() == extended::Declare::KIND);
            let size = match self.workgroup_size {
                _ if !HAVE_WORKGROUPS.contains(&entry.execution_model()) => continue,
                None if stated.is_some() || is_constant => continue,
                size => size.unwrap_or([1; 3]),
            };
            ensure!(
                !is_constant,
                entry,
                "has its workgroup size from constants, so no other can be given"
            );
            edits.push((entry.id, entry.function(), size, stated.map(|op| op.id)));
        }

        let body = module.contents_mut();
        for (entry, function, size, stated) in edits {
            stated.into_iter().for_each(|stated| body.erase(stated));
            let b = &mut Builder::before(&cx, body, entry);
            spirv::ExecutionMode::build(
                b,
                function,
                ExecutionMode::LocalSize,
                size.into_iter().collect(),
            );
        }
        Ok(())
    }
}

/// Checks that Vulkan can connect a variable of a shader's interface.
fn check_bound(variable: spirv::GlobalVariable) -> Result {
    let cx = variable.cx();
    let Some((mut ty, class)) = variable.ty().as_pointer(cx) else { return Ok(()) };
    while let TypeData::Array { element, .. } = *ty.data(cx) {
        ty = element;
    }
    let has = |name| variable.attr(name).is_some();
    match class {
        // The members of a block may each have their own.
        StorageClass::Input | StorageClass::Output if ty.as_struct(cx).is_none() => {
            ensure!(
                has("location") || has("built_in"),
                variable,
                "needs a `location` or a `built_in`"
            );
        }
        StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::UniformConstant => {
            ensure!(
                has("descriptor_set") && has("binding"),
                variable,
                "needs `bind(SET, BINDING)`"
            );
        }
        _ => {}
    }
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
