//! Settles the target, and keeps it in the module for all later steps.

use spirel_dialects::gpu;
use spirel_ir::builtin::ModuleOp;
use spirel_ir::grammar::MemoryModel;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{Attr, Loc, Module, OpRef, Result, ensure};
use spirel_spirv::{
    self as spirv, TARGET_DESCRIPTION, TARGET_ENV, TargetEnvAttr, Vce, attach_target,
};
use spirel_target::{Api, Description, Environment};

pub(crate) const TARGET_OPTION: PassOption = PassOption::new(
    "target",
    OptionKind::Text,
    "",
    "A name such as `vulkan1.1`, or a target file. Without it, the module's `spirv.target_env` holds, or else `vulkan1.3`.",
);

pub(crate) static SET_TARGET: Pass = Pass {
    anchor: Some("builtin.module"),
    options: &[TARGET_OPTION],
    ..Pass::new(
        "spirel-set-target",
        "Gives the outermost module the `spirv.target_env` and the `spirel.target` that the other steps read.",
        |run| {
            let named = match run.options.text("target") {
                "" => None,
                name => Some(Description::find(name).map_err(|why| Loc::UNKNOWN.error(why))?),
            };
            set_target(run.module, TargetChoice { named: named.as_ref(), fallback: None })
        },
    )
};

/// The targets that a caller has, around the one that the module may state.
#[derive(Clone, Copy, Default)]
pub struct TargetChoice<'a> {
    /// Holds whatever the module says.
    pub named: Option<&'a Description>,
    /// Holds if the module says nothing, in place of `vulkan1.3`.
    pub fallback: Option<&'a Description>,
}

/// Does the work of `--spirel-set-target`, for a caller whose descriptions are in no file. That
/// pass, with no option, then finds the target set.
pub fn set_target(module: &mut Module, choice: TargetChoice) -> Result {
    let top = module.op();
    if let Some(named) = choice.named {
        check_written_modules(top, named)?;
        attach_target(module, named);
    } else if top.attr(TARGET_DESCRIPTION).is_some() && top.attr(TARGET_ENV).is_some() {
        // It was settled before, and the modules inside have lost their say.
    } else if let Some(stated) = stated_target(top) {
        let top = top.id;
        module.body.set_attr(top, TARGET_ENV, Some(stated));
    } else if let Some(fallback) = choice.fallback {
        attach_target(module, fallback);
    } else {
        attach_target(module, &Environment::usual().description());
    }
    Ok(())
}

/// Visits `op` and the modules of any kind in it, each with its nearest `spirv.target_env`.
fn for_each_module<'a>(
    op: OpRef<'a>,
    outer_target: Option<Attr>,
    visit: &mut dyn FnMut(OpRef<'a>, Option<Attr>),
) {
    if !matches!(op.kind(), ModuleOp::KIND | gpu::Module::KIND | spirv::Module::KIND) {
        return;
    }
    let attached = op.cast::<gpu::Module>().and_then(gpu::Module::targets).unwrap_or_default();
    let attached = attached.iter().find(|&&attr| TargetEnvAttr::get(op.cx(), attr).is_some());
    let target = op.attr(TARGET_ENV).or(attached.copied()).or(outer_target);
    visit(op, target);
    if let Some(module) = op.cast::<ModuleOp>() {
        for member in module.contents().block().ops() {
            for_each_module(member, target, visit);
        }
    }
}

/// The target of the first module that has one. Hand-written modules count first, as they are
/// what is compiled if there are any, and those that have yet to get kernels count last.
fn stated_target(top: OpRef) -> Option<Attr> {
    let mut first_by_rank = [None; 3];
    for_each_module(top, None, &mut |module, target| {
        let rank = match module.kind() {
            spirv::Module::KIND => 0,
            gpu::Module::KIND => 1,
            _ => 2,
        };
        first_by_rank[rank] = first_by_rank[rank].or(target);
    });
    first_by_rank.into_iter().flatten().next()
}

/// A hand-written module has chosen its API and version, so a named target must have them.
fn check_written_modules(top: OpRef, target: &Description) -> Result {
    let mut written = Vec::new();
    for_each_module(top, None, &mut |module, _| written.extend(module.cast::<spirv::Module>()));
    for module in written {
        let declared = module.vce_triple().and_then(|vce| Vce::get(module.cx(), vce));
        if let Some(version) = declared.map(Vce::version) {
            ensure!(
                version <= target.spirv_version,
                module,
                "requires SPIR-V {version}, but the target has only {}",
                target.spirv_version
            );
        }
        let is_opencl = module.memory_model() == MemoryModel::OpenCL;
        ensure!(
            is_opencl == (target.api == Api::OpenCl),
            module,
            "is written for {}, but the target is {}",
            if is_opencl { "OpenCL" } else { "Vulkan" },
            target.name
        );
    }
    Ok(())
}
