//! The `math` ops that MLIR's passes convert although no instruction computes them.
//!
//! They take the formulas that `compile` expands them to before conversion.

use spirel_dialects::{math, scf};
use spirel_ir::{Body, Builder};
use spirel_math::Formula;

use super::{ARITH, MATH};
use crate::driver::Table;
use crate::prelude::*;

pub static FORMULAS: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        math::ExpM1 => expand(lw, *op),
        math::Log1p => expand(lw, *op),
        // GLSL's `Pow` is undefined for a negative base.
        math::PowF if !lw.is_opencl() => expand(lw, *op),
    }
}

fn expand(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    lw.check_float(op.result(0))?;
    let formula = formula_of(lw, op);
    // One in `f64` takes its operands apart as 64-bit integers.
    for value in formula.values() {
        lw.convert_type(formula.ty(value))?;
    }
    let operands = lw.operands(op.operands());
    Ok(lw.inline_body(&formula, &[&ARITH, &MATH], &operands)?)
}

/// A block that takes the op's converted operands, and yields its result.
fn formula_of(lw: &mut Lowering, op: OpRef) -> Body {
    let formula = Formula::of(op.kind()).expect("each op in the table has a formula");
    let ty = lw.result_type(op);
    let mut body = Body::new(lw.cx);
    let root = body.add_root();
    let block = body.add_block(root);
    let parameters: Values =
        op.operands().iter().map(|_| body.add_argument(block, ty, op.loc())).collect();
    let b = &mut Builder { loc: op.loc(), ..Builder::at_end(lw.cx, &mut body, block) };
    let result = formula.build(b, &parameters);
    scf::Yield::build(b, &[result]);
    body
}
