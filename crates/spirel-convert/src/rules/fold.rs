//! Folding as a rule: MLIR's passes fold an op of any dialect before they try to convert it.

use spirel_dialects::ub;
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Folded, Trait};

use super::{ARITH, INDEX, UB};
use crate::driver::{Replacement, Table};
use crate::prelude::*;

pub static FOLD: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let Some(fold) = op.def().fold else { return Err(Refusal::NoRule) };
    let is_final = op.has(Trait::ConstantLike) || op.def().dialect() == "spirv";
    if is_final || op.kind() == UnrealizedCast::KIND {
        return Err(Refusal::NoRule);
    }
    let folded = match fold(op) {
        Some(Folded::Value(value)) => Some(lw.latest(value)),
        Some(Folded::Constant(value)) => constant(lw, op, value),
        None => None,
    };
    folded.ok_or(Refusal::NoRule).into_values()
}

/// The constant that `op` has folded to, if this conversion would convert its constant op.
fn constant(lw: &mut Lowering, op: OpRef, value: Attr) -> Option<Value> {
    let is_poison = ub::PoisonAttr::get(lw.cx, value).is_some();
    let needed = match op.def().dialect() {
        _ if is_poison => &UB,
        "index" => &INDEX,
        _ => &ARITH,
    };
    if !lw.conversion.tables.iter().any(|&table| std::ptr::eq(table, needed)) {
        return None;
    }
    let ty = lw.convert_type(op.result_type()).ok()?;
    if is_poison { Some(lw.undef(ty)) } else { lw.convert_constant(ty, value).ok() }
}
