//! Without `SignedZeroInfNanPreserve`, Vulkan lets a driver assume that no float is NaN, infinite
//! or -0. `NoContraction` does not forbid that, and Mesa 22 makes use of it.

use rustc_hash::FxHashSet;
use spirel_ir::grammar::{Capability, ExecutionMode};
use spirel_ir::pass::PassRun;
use spirel_ir::{Attr, Body, Builder, OpRef, Result, Type};
use spirel_spirv::{self as spirv, TargetEnv};

const MODE: ExecutionMode = ExecutionMode::SignedZeroInfNanPreserve;

pub(super) fn preserve(run: &mut PassRun) -> Result {
    let Some(target) = spirel_spirv::described_target(run)? else { return Ok(()) };
    let supported = &target.float_controls.signed_zero_inf_nan_preserve;
    if supported.is_empty() || !TargetEnv::of(run).allows(Capability::SignedZeroInfNanPreserve) {
        return Ok(());
    }
    let cx = run.cx;
    let module = run.body();
    let Some(block) = module.entry() else { return Ok(()) };

    // A kernel can ask for one width itself, in its `spirv.entry_point_abi`.
    let declared: FxHashSet<(Attr, u32)> = (block.ops())
        .filter_map(OpRef::cast::<spirv::ExecutionMode>)
        .filter(|mode| mode.execution_mode() == MODE)
        .filter_map(|mode| Some((mode.function(), *mode.values().first()?)))
        .collect();
    let entry_points: FxHashSet<Attr> = (block.ops())
        .filter_map(OpRef::cast::<spirv::EntryPoint>)
        .map(spirv::EntryPoint::function)
        .collect();
    let mut missing = Vec::new();
    for function in block.ops().filter_map(OpRef::cast::<spirv::Func>) {
        let name = function.sym_name();
        let Some(body) = function.nested().filter(|_| entry_points.contains(&name)) else {
            continue;
        };
        let widths = float_widths(body)
            .filter(|&width| supported.contains(&width) && !declared.contains(&(name, width)));
        missing.extend(widths.map(|width| (name, width, function.loc())));
    }

    let block = block.id;
    let b = &mut Builder::at_end(cx, module, block);
    for (function, width, loc) in missing {
        b.loc = loc;
        spirv::ExecutionMode::build(b, function, MODE, [width].into_iter().collect());
    }
    Ok(())
}

/// The widths of the floats that a function computes. Its calls are inlined.
fn float_widths(function: &Body) -> impl Iterator<Item = u32> {
    const FLOATS: [(Type, u32); 3] = [(Type::F16, 16), (Type::F32, 32), (Type::F64, 64)];
    let cx = function.cx();
    let mut is_used = [false; FLOATS.len()];
    for ty in function.attached_ops().flat_map(OpRef::result_types) {
        let scalar = ty.scalar(cx);
        for (is_used, (float, _)) in is_used.iter_mut().zip(FLOATS) {
            *is_used |= scalar == float;
        }
    }
    FLOATS.into_iter().zip(is_used).filter_map(|((_, width), is_used)| is_used.then_some(width))
}
