//! Turns what a host function does in parallel into launches of kernels.
//!
//! Internal to spirel: its API may change in any release. Tensors become buffers, linalg becomes
//! `scf.parallel`, loops that are provably parallel become that too, and the outermost of those
//! become `gpu.launch`es, which are outlined.

mod bufferize;
mod buffers;
mod dependence;
mod launch;
mod linalg;
mod outline;
mod parallelize;
mod slice;

use spirel_dialects::affine::lower_affine;
use spirel_dialects::{func, gpu};
use spirel_ir::builtin::ModuleOp;
use spirel_ir::{Body, Context, Module, Op, OpRef, Result, SymbolTable, Trait};
use spirel_transforms::Simplify;

use spirel_ir::pass::Pass;

use self::launch::Launcher;
use self::outline::outline_kernels;

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[&outline::OUTLINE_KERNELS, &outline::SINK_INTO_LAUNCHES];

/// What to do with a program that has nothing parallel in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sequential {
    StayOnHost,
    /// Its outermost loops become kernels of one thread.
    Offload,
}

/// Leaves no tensor, linalg op or `gpu.launch` in `module`.
pub fn offload(module: &mut Module, sequential: Sequential) -> Result {
    let cx = module.cx().clone();
    let has_launches =
        module.op().kind() == ModuleOp::KIND && rewrite(&cx, module.contents_mut(), sequential)?;
    if has_launches { outline_kernels(module) } else { Ok(()) }
}

/// Rewrites the body of a module, and says whether there is a `gpu.launch` in it afterwards.
fn rewrite(cx: &Context, body: &mut Body, sequential: Sequential) -> Result<bool> {
    let mut has_launches = false;
    let children = |body: &Body, chosen: fn(OpRef) -> bool| -> Vec<Op> {
        body.entry()
            .into_iter()
            .flat_map(|block| block.ops())
            .filter(|&op| chosen(op))
            .map(|op| op.id)
            .collect()
    };
    for module in children(body, |op| op.kind() == ModuleOp::KIND) {
        has_launches |= rewrite(cx, body.nested_mut(module), sequential)?;
    }
    let kernel_modules = children(body, |op| op.kind() == gpu::Module::KIND);
    for &module in &kernel_modules {
        let inner = body.nested_mut(module);
        bufferize::bufferize(cx, inner, &children(inner, |op| op.has(Trait::FunctionLike)))?;
    }
    let functions = children(body, |op| op.kind() == func::Func::KIND);
    bufferize::bufferize(cx, body, &functions)?;

    functions.iter().for_each(|&id| {
        body.op(id).walk_deep(&mut |op| has_launches |= op.kind() == gpu::Launch::KIND)
    });
    // A program with kernels of its own has decided what runs where.
    if kernel_modules.is_empty() && !has_launches {
        has_launches = launch_loops(cx, body, &functions, sequential)?;
    }
    Ok(has_launches)
}

/// Says whether it made a launch.
fn launch_loops(
    cx: &Context,
    module: &mut Body,
    functions: &[Op],
    sequential: Sequential,
) -> Result<bool> {
    let launcher = Launcher::new(module, &SymbolTable::of(module));
    let mut launched = false;
    for &function in functions {
        let has_own_buffers = !launcher.is_called(func::Func(module.op(function)).sym_name());
        let body = module.nested_mut(function);
        lower_affine(cx, body, &body.all_ops())?;
        Simplify::ALL.run(cx, body);
        parallelize::parallelize(cx, body, has_own_buffers);
        launched |= launcher.launch_parallel(cx, body);
    }
    if !launched && sequential == Sequential::Offload {
        functions.iter().for_each(|&function| {
            launched |= launcher.launch_sequential(cx, module.nested_mut(function))
        });
    }
    Ok(launched)
}
