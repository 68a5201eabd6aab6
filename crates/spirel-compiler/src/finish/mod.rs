//! The steps that complete a `spirv.module`, whether it was converted or written by hand.

mod entry_points;
mod floats;
mod opencl;
mod vulkan;
mod webgpu;

use spirel_ir::grammar::{MemoryModel, Version};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::{OpRef, Result};
use spirel_spirv::passes::{lower_abi_attrs, update_vce};
use spirel_spirv::{self as spirv, TargetEnv, TargetEnvAttr, Vce, is_for_webgpu};

use self::entry_points::HAVE_WORKGROUPS;
use crate::convert::KERNELS;
use crate::gather::WORKGROUP_SIZE_OPTION;

const ON_MODULE: Option<&str> = Some("spirv.module");

pub(crate) static BIND_ENTRY_POINTS: Pass = Pass {
    anchor: ON_MODULE,
    options: &[WORKGROUP_SIZE_OPTION],
    ..Pass::new(
        "spirel-bind-entry-points",
        "Does what `--spirv-lower-abi-attrs` does. In a hand-written shader, it also checks bindings, and settles each workgroup size.",
        |run| {
            let module = run.op().id;
            let target = TargetEnv::of(run);
            lower_abi_attrs(&mut run.module.body, module, &target)?;
            if is_converted(run.op()) {
                return Ok(());
            }
            entry_points::complete(run.module, run.options.size("workgroup-size"))
        },
    )
};

pub(crate) static PRESERVE_FLOATS: Pass = Pass {
    anchor: ON_MODULE,
    ..Pass::new(
        "spirel-preserve-floats",
        "Has each converted kernel keep NaN, infinity and -0 and round to nearest, for the widths that it uses and that the target can.",
        |run| if is_converted(run.op()) { floats::preserve(run) } else { Ok(()) },
    )
};

pub(crate) static FIT_OPENCL: Pass = Pass {
    anchor: ON_MODULE,
    ..Pass::new(
        "spirel-fit-opencl",
        "In converted kernels for OpenCL, gives barriers and atomics the scopes and semantics that every version takes, and replaces what drivers have no function for.",
        |run| {
            let is_opencl = spirv::Module(run.op()).memory_model() == MemoryModel::OpenCL;
            if is_opencl && is_converted(run.op()) { opencl::fit(run.body()) } else { Ok(()) }
        },
    )
};

pub(crate) static FIT_WEBGPU: Pass = Pass {
    anchor: ON_MODULE,
    ..Pass::new(
        "spirel-fit-webgpu",
        "For the target `webgpu`, rewrites converted kernels so that naga reads them rightly, and so that a browser takes their WGSL.",
        |run| if is_for_webgpu(run)? { webgpu::fit(run.body()) } else { Ok(()) },
    )
};

pub(crate) static DECLARE_REQUIREMENTS: Pass = Pass {
    anchor: ON_MODULE,
    ..Pass::new(
        "spirel-declare-requirements",
        "Does what `--spirv-update-vce` does, but keeps what the module declares already, and takes SPIR-V 1.3 for a converted one where the target has it.",
        declare_requirements,
    )
};

pub(crate) static CHECK_WRITTEN: Pass = Pass {
    anchor: ON_MODULE,
    ..Pass::new(
        "spirel-check-written",
        "Refuses a hand-written shader that breaks Vulkan's rules for layouts, variables, scopes, calls or control flow, and completes its memory semantics.",
        |run| if is_converted(run.op()) { Ok(()) } else { vulkan::check(run) },
    )
};

fn is_converted(module: OpRef) -> bool {
    module.attr(KERNELS).is_some()
}

fn declare_requirements(run: &mut PassRun) -> Result {
    let cx = run.cx;
    let target = TargetEnv::of(run);
    let id = run.op().id;
    let requirements =
        |module: OpRef| spirv::Module(module).vce_triple().and_then(|vce| Vce::get(cx, vce));
    if is_converted(run.op()) {
        // From 1.3 on, storage buffers need no extension.
        return update_vce(&mut run.module.body, id, &target, target.version.min(Version::V1_3));
    }
    let declared = requirements(run.op());
    let version = declared.map_or(Version::V1_0, Vce::version);
    // A later version has rules that the module was not written for, so extensions come first.
    let own =
        declared.and(spirv::Module(run.op()).vce_triple()).map(|vce| TargetEnvAttr::of(cx, vce));
    let is_enough = own.is_some_and(|own| {
        update_vce(&mut run.module.body, id, &TargetEnv::new(cx, Some(own)), version).is_ok()
    });
    if !is_enough {
        update_vce(&mut run.module.body, id, &target, version)?;
    }
    let both: Vec<_> = declared.into_iter().chain(requirements(run.op())).collect();
    run.module.body.set_prop(id, spirv::Module::PROPS.vce_triple, Some(Vce::union(cx, &both)));
    Ok(())
}
