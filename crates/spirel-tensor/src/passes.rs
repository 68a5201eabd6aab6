//! The steps of `compile` that work on a whole program.

use spirel_dialects::affine::lower_affine;
use spirel_dialects::{func, gpu};
use spirel_ir::builtin::ModuleOp;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{Body, Context, Op, OpKind, OpRef, Result, SymbolTable, Trait};
use spirel_transforms::Simplify;

use crate::bufferize::bufferize;
use crate::launch::Launcher;
use crate::outline::outline_kernels;
use crate::parallelize::parallelize;

const ON_MODULE: Option<&str> = Some("builtin.module");

pub static BUFFERIZE: Pass = Pass {
    anchor: ON_MODULE,
    ..Pass::new(
        "spirel-bufferize",
        "Turns tensors into buffers, and linalg ops into loops.",
        |run| for_each_module(run.cx, run.body(), &bufferize_module),
    )
};

pub static LAUNCH_LOOPS: Pass = Pass {
    anchor: ON_MODULE,
    options: &[PassOption::new(
        "sequential",
        OptionKind::Flag,
        "false",
        "Where nothing is parallel, the outermost loops become launches of one thread.",
    )],
    ..Pass::new(
        "spirel-launch-loops",
        "Makes a `gpu.launch` of each outermost loop that is provably parallel, unless the module has kernels of its own.",
        |run| {
            let sequential = run.options.flag("sequential");
            for_each_module(run.cx, run.body(), &|cx, module| launch_loops(cx, module, sequential))
        },
    )
};

pub static OUTLINE_LAUNCHES: Pass = Pass {
    anchor: ON_MODULE,
    ..Pass::new(
        "spirel-outline-launches",
        "Does what `--gpu-kernel-outlining` does, but constants become part of the kernel.",
        |run| if has_launches(run.body()) { outline_kernels(run.module) } else { Ok(()) },
    )
};

/// Edits the body of each `builtin.module` in `module`, and then its own.
fn for_each_module(
    cx: &Context,
    module: &mut Body,
    edit: &dyn Fn(&Context, &mut Body) -> Result,
) -> Result {
    for inner in members_of_kind(module, ModuleOp::KIND) {
        for_each_module(cx, module.nested_mut(inner), edit)?;
    }
    edit(cx, module)
}

fn members(module: &Body) -> impl Iterator<Item = OpRef<'_>> {
    module.entry().into_iter().flat_map(|block| block.ops())
}

fn members_of_kind(module: &Body, kind: OpKind) -> Vec<Op> {
    members(module).filter(|op| op.kind() == kind).map(|op| op.id).collect()
}

fn bufferize_module(cx: &Context, module: &mut Body) -> Result {
    for kernels in members_of_kind(module, gpu::Module::KIND) {
        let kernels = module.nested_mut(kernels);
        let functions = members(kernels).filter(|op| op.has(Trait::FunctionLike));
        let functions: Vec<_> = functions.map(|op| op.id).collect();
        bufferize(cx, kernels, &functions)?;
    }
    bufferize(cx, module, &members_of_kind(module, func::Func::KIND))
}

/// Whether a host function of `module`, or of a module in it, has a `gpu.launch`.
fn has_launches(module: &Body) -> bool {
    members(module).any(|member| match member.nested() {
        Some(inner) if member.kind() == ModuleOp::KIND => has_launches(inner),
        _ => is_launching_function(member),
    })
}

fn is_launching_function(op: OpRef) -> bool {
    let has_launch = |body: &Body| body.attached_ops().any(|op| op.kind() == gpu::Launch::KIND);
    op.kind() == func::Func::KIND && op.nested().is_some_and(has_launch)
}

fn launch_loops(cx: &Context, module: &mut Body, sequential: bool) -> Result {
    // A program with kernels of its own has decided what runs where.
    if members(module).any(|op| op.kind() == gpu::Module::KIND || is_launching_function(op)) {
        return Ok(());
    }
    let functions = members_of_kind(module, func::Func::KIND);
    let launcher = Launcher::new(module, &SymbolTable::of(module));
    let mut has_launched = false;
    for &function in &functions {
        // Only a caller in the module could pass buffers that overlap.
        let has_own_buffers = !launcher.is_called(func::Func(module.op(function)).sym_name());
        let body = module.nested_mut(function);
        lower_affine(cx, body, &body.all_ops())?;
        Simplify::ALL.run(cx, body);
        parallelize(cx, body, has_own_buffers);
        has_launched |= launcher.launch_parallel(cx, body);
    }
    if sequential && !has_launched {
        for &function in &functions {
            launcher.launch_sequential(cx, module.nested_mut(function));
        }
    }
    Ok(())
}
