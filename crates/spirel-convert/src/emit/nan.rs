//! Which floats of the old body can never be a NaN, and so need no test for one.

use spirel_dialects::{arith, scf};
use spirel_ir::{Body, OpRef, Value};

/// How many definitions back to look.
const MAX_DEPTH: u32 = 3;

pub fn is_never_nan(body: &Body, value: Value) -> bool {
    is_number(body, value, MAX_DEPTH)
}

fn is_number(body: &Body, value: Value, depth: u32) -> bool {
    let Some(depth) = depth.checked_sub(1) else { return false };
    let Some(op) = body.defining_op(value) else {
        return running_extremum_start(body, value)
            .is_some_and(|start| is_number(body, start, depth));
    };
    match op.kind() {
        arith::SIToFP::KIND | arith::UIToFP::KIND => true,
        _ if ignores_nan(op) => {
            op.operands().iter().any(|&operand| is_number(body, operand, depth))
        }
        _ => {
            let number =
                body.constant(value).and_then(|it| it.as_splat(op.cx())?.as_float(op.cx()));
            number.is_some_and(|number| !number.is_nan())
        }
    }
}

fn ignores_nan(op: OpRef) -> bool {
    matches!(op.kind(), arith::MaxNumF::KIND | arith::MinNumF::KIND)
}

/// The first value of `carried`, if each round of its loop takes its `maxnumf` or `minnumf`.
fn running_extremum_start(body: &Body, carried: Value) -> Option<Value> {
    let owner: scf::For = body.defining_block(carried)?.parent()?.cast()?;
    // The induction variable comes before the carried values.
    let at = body.position(carried).checked_sub(1)?;
    let next = body.defining_op(scf::Yield(owner.body().last()?).values()[at])?;
    (ignores_nan(next) && next.operands().contains(&carried)).then(|| owner.init_args()[at])
}
