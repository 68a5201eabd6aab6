//! Vulkan's own rules for a module, from the appendix "Vulkan Environment for SPIR-V". The dialect
//! does not have them, so a hand-written or imported module may break them.

mod code;
mod layout;
mod semantics;
mod variables;

use spirel_ir::grammar::{Capability, ExecutionMode, ExecutionModel, MemoryModel, Version};
use spirel_ir::pass::PassRun;
use spirel_ir::{OpRef, Result, ensure};
use spirel_spirv::{self as spirv, References, TargetEnv, Vce};

/// What the rules depend on.
struct Rules {
    version: Version,
    capabilities: Vec<Capability>,
    has_vulkan_model: bool,
    /// From Vulkan 1.1 on, a vector needs only the alignment of its numbers.
    has_relaxed_layout: bool,
}

pub(super) fn check(run: &mut PassRun) -> Result {
    let cx = run.cx;
    let module = spirv::Module(run.op());
    let Some(vce) = module.vce_triple().and_then(|vce| Vce::get(cx, vce)) else { return Ok(()) };
    if module.memory_model() == MemoryModel::OpenCL {
        return Ok(());
    }
    let rules = Rules {
        version: vce.version(),
        capabilities: vce.capabilities().collect(),
        has_vulkan_model: module.memory_model() == MemoryModel::Vulkan,
        has_relaxed_layout: TargetEnv::of(run).version >= Version::V1_3,
    };
    for foreign in [Capability::Kernel, Capability::Addresses, Capability::Linkage] {
        let is_declared = rules.capabilities.contains(&foreign);
        ensure!(!is_declared, module, "needs the capability {foreign:?}, which Vulkan lacks");
    }

    let references = References::of(module.contents().body);
    for member in module.contents().blocks().flat_map(|block| block.ops()) {
        match member.kind() {
            spirv::GlobalVariable::KIND => variables::check(&rules, spirv::GlobalVariable(member))?,
            spirv::Func::KIND => code::check(&rules, member)?,
            spirv::EntryPoint::KIND => {
                let entry = spirv::EntryPoint(member);
                check_modes(module, entry)?;
                code::check_calls(&references, entry)?;
                let roots = std::iter::once(entry.function()).chain(entry.interface());
                variables::check_interface(&references.variables(roots), entry)?;
            }
            _ => {}
        }
    }
    code::check_callees(module)?;
    run.body().for_each_body(&semantics::complete)
}

fn check_modes(module: spirv::Module, entry: spirv::EntryPoint) -> Result {
    let members = module.contents().blocks().flat_map(|block| block.ops());
    let modes = members.filter_map(OpRef::cast::<spirv::ExecutionMode>);
    let is_fragment = entry.execution_model() == ExecutionModel::Fragment;
    let mut has_origin = false;
    for mode in modes.filter(|mode| mode.function() == entry.function()) {
        match mode.execution_mode() {
            ExecutionMode::LocalSize => {
                ensure!(!mode.values().contains(&0), mode, "gives the workgroup no threads");
            }
            ExecutionMode::OriginUpperLeft => {
                ensure!(is_fragment, mode, "gives an origin, which only a fragment shader has");
                has_origin = true;
            }
            other @ (ExecutionMode::OriginLowerLeft | ExecutionMode::PixelCenterInteger) => {
                return Err(mode.error(format!("is {other:?}, which Vulkan lacks")));
            }
            _ => {}
        }
    }
    ensure!(has_origin || !is_fragment, entry, "needs the execution mode OriginUpperLeft");
    Ok(())
}
