//! The casts that earlier partial conversions have left, which a full one must remove.

use spirel_ir::builtin;

use crate::driver::Table;
use crate::prelude::*;

pub static CASTS: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let (&[input], 1) = (op.operands(), op.results().len()) else { return Err(Refusal::NoRule) };
    rules! { lw, op,
        builtin::UnrealizedCast => cast(lw, op, input),
    }
}

fn cast(lw: &mut Lowering, op: builtin::UnrealizedCast, input: Value) -> Lowered {
    if !op.changes_only_signedness() {
        return lw.same_value(*op, input);
    }
    let ty = lw.result_type(*op);
    let value = lw.operand(input);
    Ok(lw.bitcast(ty, value))
}
