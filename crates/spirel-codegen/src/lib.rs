//! Reduces a kernel to what SPIR-V can express, while it is still in the source dialects.
//!
//! Internal to spirel: its API may change in any release. Afterwards control flow is structured,
//! each memref is a flat buffer or an image, vectors have 2 to 4 lanes, and each op and type has
//! a counterpart on the target.

mod aliases;
mod control;
mod expand_arith;
mod numbers;
mod vector;
mod views;

use spirel_dialects::affine::lower_affine;
use spirel_dialects::arith::FastMath;
use spirel_dialects::{gpu, memref};
use spirel_ir::rewrite::remove_dead_ops;
use spirel_ir::{Body, Context, Op, Result};
use spirel_transforms::Simplify;

use spirel_ir::pass::Pass;

pub use self::control::structure_function;
pub use self::numbers::{NativeWidths, stored_type};
use self::vector::legalize_vectors;
pub use self::views::{flat_type, global_class, packed_strides, static_layout, storage_class};

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &aliases::FOLD_ALIASES,
    &aliases::FOLD_AFFINE_ALIASES,
    &expand_arith::EXPAND_ARITH,
    &vector::LEGALIZE_VECTORS,
    &spirel_dialects::affine::LOWER_AFFINE,
];

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub optimize: bool,
    pub fast_math: bool,
    pub is_vulkan: bool,
    pub widths: NativeWidths,
}

/// Prepares the body of a kernel whose calls are inlined, and whose memref arguments are flat
/// buffers or images.
pub fn prepare(cx: &Context, body: &mut Body, options: Options) -> Result {
    if body.attached_ops().any(|op| op.def().dialect() == "affine") {
        lower_affine(cx, body, &body.all_ops())?;
    }
    structure_function(cx, body, gpu::Return::DEF, &[])?;
    let ops = body.all_ops();
    control::dissolve(cx, body, &ops)?;
    if ops.iter().any(|&op| has_open_size(body, op)) {
        Simplify::ALL.run(cx, body);
    }
    views::expose_lanes(cx, body, &ops);
    if options.optimize {
        control::unroll_small_loops(cx, body, &ops);
    }
    legalize_vectors(cx, body)?;
    numbers::expand_complex(cx, body);
    views::flatten(cx, body)?;

    let ops = body.all_ops();
    if options.fast_math {
        allow_fast_math(cx, body, &ops);
    }
    numbers::expand_math(cx, body, &ops, options.is_vulkan);
    numbers::widen(cx, body, options.widths);
    if options.optimize {
        Simplify::ALL.run(cx, body)
    } else {
        remove_dead_ops(body)
    }
    Ok(())
}

/// Whether it allocates by a size that has yet to be folded to a constant.
fn has_open_size(body: &Body, op: Op) -> bool {
    matches!(body.op(op).kind(), memref::Alloc::KIND | memref::Alloca::KIND)
        && !body.op(op).operands().is_empty()
}

fn allow_fast_math(cx: &Context, body: &mut Body, ops: &[Op]) {
    let fast = cx.enum_attr(FastMath::FAST);
    for &op in ops {
        if let Some(index) = body.op(op).def().prop_index("fastmath") {
            body.set_prop_at(op, index, Some(fast));
        }
    }
}
