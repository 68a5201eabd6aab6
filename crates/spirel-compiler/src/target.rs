//! Settles the target, and keeps it in the module for all later steps.

use spirel_dialects::gpu;
use spirel_ir::builtin::ModuleOp;
use spirel_ir::grammar::{Capability, MemoryModel};
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{Attr, Context, Loc, Module, OpRef, Result, ensure};
use spirel_spirv::{
    self as spirv, TARGET_DESCRIPTION, TARGET_ENV, TargetEnv, TargetEnvAttr, Vce, attach_target,
};
use spirel_target::{Api, Description, Environment};
use spirel_words::shader;

use crate::gather::{KERNEL_OPTION, is_selected};

pub(crate) const TARGET_OPTION: PassOption = PassOption::new(
    "target",
    OptionKind::Text,
    "",
    "A name such as `vulkan1.1`, or a target file. Without it, the module's `spirv.target_env` holds, or else `vulkan1.3`.",
);

pub(crate) static SET_TARGET: Pass = Pass {
    anchor: Some("builtin.module"),
    options: &[TARGET_OPTION, KERNEL_OPTION],
    ..Pass::new(
        "spirel-set-target",
        "Gives the outermost module the `spirv.target_env` and the `spirel.target` that the other steps read.",
        |run| {
            let named = match run.options.text("target") {
                "" => None,
                name => Some(Description::find(name).map_err(|why| Loc::UNKNOWN.error(why))?),
            };
            let kernel = Some(run.options.text("kernel")).filter(|name| !name.is_empty());
            set_target(run.module, TargetChoice { named: named.as_ref(), device: None, kernel })
        },
    )
};

/// The targets that a caller has, around the one that the module may state.
#[derive(Clone, Copy, Default)]
pub struct TargetChoice<'a> {
    /// Holds whatever the module says.
    pub named: Option<&'a Description>,
    /// Where the kernels are about to run. They use all of it that the module allows.
    pub device: Option<&'a Description>,
    /// The only kernel that will be compiled.
    pub kernel: Option<&'a str>,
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
    } else {
        let cx = &module.cx().clone();
        let (stated, are_written) = stated_targets(top, choice.kernel);
        let top = top.id;
        let is_opencl = |&attr: &Attr| TargetEnv::new(cx, Some(attr)).allows(Capability::Kernel);
        match choice.device {
            Some(device) if stated.is_empty() => attach_target(module, device),
            Some(device) if !are_written => {
                // What a module states for one API says nothing of a device of the other.
                let mut stated = stated;
                stated.retain(|target| is_opencl(target) == (device.api == Api::OpenCl));
                attach_target(module, &allowed_part(cx, device, &stated));
            }
            None if stated.is_empty() => attach_target(module, &Environment::usual().description()),
            _ if are_written => module.body.set_attr(top, TARGET_ENV, Some(stated[0])),
            _ => module.body.set_attr(top, TARGET_ENV, Some(common_part(cx, &stated))),
        }
    }
    Ok(())
}

/// Whether the `gpu.binary`s in `top` are for OpenCL; none if it has none.
pub fn has_opencl_binaries(top: OpRef) -> Option<bool> {
    let mut first = None;
    for_each_module(top, None, &mut |module, _| {
        let members =
            module.cast::<ModuleOp>().into_iter().flat_map(|it| it.contents().block().ops());
        let mut binaries = members.filter_map(OpRef::cast::<gpu::Binary>);
        first = first.or_else(|| binaries.find_map(gpu::Binary::selected_object));
    });
    let words = shader::words_of(first?.bytes());
    Some(shader::Requirements::of(&words).is_ok_and(|needs| needs.is_for_opencl()))
}

/// Whether the module `top` says that its kernels are for OpenCL.
pub fn states_opencl(top: OpRef, kernel: Option<&str>) -> bool {
    let mut is_written_for_it = false;
    for_each_module(top, None, &mut |module, _| {
        let model = module.cast().map(spirv::Module::memory_model);
        is_written_for_it |= model == Some(MemoryModel::OpenCL);
    });
    let (stated, _) = stated_targets(top, kernel);
    let is_opencl = |&attr: &Attr| TargetEnv::new(top.cx(), Some(attr)).allows(Capability::Kernel);
    is_written_for_it || stated.iter().any(is_opencl)
}

/// What `device` has of the `stated` targets. Each kernel gets a binary of its own.
fn allowed_part(cx: &Context, device: &Description, stated: &[Attr]) -> Description {
    let targets: Vec<_> = stated.iter().map(|&attr| TargetEnv::new(cx, Some(attr))).collect();
    let mut part = device.clone();
    if stated.is_empty() {
        return part;
    }
    let is_kept = |capability| match capability {
        // These only hold the device to what the source means.
        Capability::SignedZeroInfNanPreserve | Capability::RoundingModeRTE => true,
        // An OpenCL device takes only its own width of address, and passes small numbers whole.
        Capability::Addresses | Capability::Int64 | Capability::Int16 | Capability::Int8
            if device.api == Api::OpenCl =>
        {
            true
        }
        _ => targets.iter().any(|target| target.allows(capability)),
    };
    part.capabilities.retain(|&capability| is_kept(capability));
    let newest = targets.iter().map(|target| target.version).max();
    part.spirv_version = newest.map_or(part.spirv_version, |it| it.min(part.spirv_version));
    part
}

/// The target that allows only what all of `stated` do, since one binary holds all their kernels.
fn common_part(cx: &Context, stated: &[Attr]) -> Attr {
    if let &[only] = stated {
        return only;
    }
    let targets: Vec<_> = stated.iter().map(|&attr| TargetEnv::new(cx, Some(attr))).collect();
    let triples =
        || stated.iter().filter_map(|&attr| Vce::get(cx, TargetEnvAttr::get(cx, attr)?.vce()));
    let capabilities = triples().flat_map(Vce::capabilities);
    let extensions = triples().flat_map(Vce::extensions);
    let common = Vce::of(
        cx,
        targets.iter().map(|target| target.version).min().unwrap_or_default(),
        capabilities.filter(|&it| targets.iter().all(|target| target.allows(it))),
        extensions.filter(|it| targets.iter().all(|target| target.allows_extension(it))),
    );
    TargetEnvAttr::of(cx, common)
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

/// The distinct targets of the modules that will be compiled, and whether those are hand-written.
/// If any are, no others are compiled. Modules that have yet to get kernels count last.
fn stated_targets(top: OpRef, kernel: Option<&str>) -> (Vec<Attr>, bool) {
    let cx = top.cx();
    let name = |op: OpRef| op.symbol_name().and_then(|name| name.as_str(cx)).unwrap_or_default();
    let has_kernel = |module: gpu::Module| {
        let mut members = module.contents().block().ops();
        members.any(|member| is_selected(kernel, name(module.0), name(member)))
    };
    let mut by_rank: [Vec<Attr>; 3] = Default::default();
    for_each_module(top, None, &mut |module, target| {
        let rank = match module.kind() {
            spirv::Module::KIND => 0,
            gpu::Module::KIND if kernel.is_none() || has_kernel(gpu::Module(module)) => 1,
            gpu::Module::KIND => return,
            _ => 2,
        };
        let new = target.filter(|target| !by_rank[rank].contains(target));
        by_rank[rank].extend(new);
    });
    let are_written = !by_rank[0].is_empty();
    (by_rank.into_iter().find(|targets| !targets.is_empty()).unwrap_or_default(), are_written)
}

/// A hand-written module has chosen its API and version, so a named target must have them.
fn check_written_modules(top: OpRef, target: &Description) -> Result {
    let mut written = Vec::new();
    for_each_module(top, None, &mut |module, _| written.extend(module.cast::<spirv::Module>()));
    for module in written {
        ensure!(
            target.api != Api::WebGpu,
            module,
            "is SPIR-V already, and only what spirel converts can be made to suit WebGPU"
        );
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
