//! Without `SignedZeroInfNanPreserve`, Vulkan lets a driver assume that no float is NaN, infinite
//! or -0. `NoContraction` does not forbid that, and Mesa 22 makes use of it. Without
//! `RoundingModeRTE` it may round toward zero, as some phones do for `f16`.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use spirel_ir::grammar::ExecutionMode;
use spirel_ir::pass::PassRun;
use spirel_ir::{Attr, Body, Builder, OpRef, Result, Type};
use spirel_spirv::{self as spirv, float_controls};

pub(super) fn preserve(run: &mut PassRun) -> Result {
    let controls = float_controls(run)?;
    let modes = [
        (ExecutionMode::SignedZeroInfNanPreserve, &controls.signed_zero_inf_nan_preserve),
        (ExecutionMode::RoundingModeRTE, &controls.rounding_mode_rte),
    ];
    if modes.iter().all(|(_, supported)| supported.is_empty()) {
        return Ok(());
    }
    let cx = run.cx;
    let module = run.body();
    let Some(block) = module.entry() else { return Ok(()) };

    // A kernel can ask for one width itself, in its `spirv.entry_point_abi`.
    let declared: FxHashSet<(Attr, ExecutionMode, u32)> = (block.ops())
        .filter_map(OpRef::cast::<spirv::ExecutionMode>)
        .filter_map(|op| Some((op.function(), op.execution_mode(), *op.values().first()?)))
        .collect();
    let entry_points: FxHashSet<Attr> = (block.ops())
        .filter_map(OpRef::cast::<spirv::EntryPoint>)
        .map(spirv::EntryPoint::function)
        .collect();
    let kernels: Vec<_> = (block.ops().filter_map(OpRef::cast::<spirv::Func>))
        .filter(|function| entry_points.contains(&function.sym_name()))
        .filter_map(|function| Some((function.sym_name(), function.loc(), function.nested()?)))
        .collect();
    let kernels = cx.map_parallel(kernels, module.weight(), |(name, loc, body)| {
        (name, loc, float_widths(body))
    });

    let block = block.id;
    let b = &mut Builder::at_end(cx, module, block);
    for (name, loc, widths) in kernels {
        b.loc = loc;
        for (mode, supported) in modes {
            for &width in widths.iter().filter(|width| supported.contains(width)) {
                if !declared.contains(&(name, mode, width)) {
                    spirv::ExecutionMode::build(b, name, mode, [width].into_iter().collect());
                }
            }
        }
    }
    Ok(())
}

/// The widths of the floats that a function computes with. Its calls are inlined.
fn float_widths(function: &Body) -> SmallVec<[u32; 3]> {
    const FLOATS: [(Type, u32); 3] = [(Type::F16, 16), (Type::F32, 32), (Type::F64, 64)];
    let cx = function.cx();
    let mut is_used = [false; FLOATS.len()];
    for value in function.values().filter(|&value| function.is_used(value)) {
        let ty = function.ty(value);
        let scalar = if ty.is_fixed() { ty } else { ty.element(cx).unwrap_or(ty) };
        for (is_used, (float, _)) in is_used.iter_mut().zip(FLOATS) {
            *is_used |= scalar == float;
        }
    }
    let used = FLOATS.into_iter().zip(is_used);
    used.filter_map(|((_, width), is_used)| is_used.then_some(width)).collect()
}
