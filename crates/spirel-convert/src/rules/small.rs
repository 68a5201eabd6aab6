//! The dialects that need only a few rules: `index`, `ub`, `complex`, `tensor` and `builtin`.

use spirel_dialects::arith::{CmpIPredicate, Constant};
use spirel_dialects::{complex, index, tensor, ub};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::def::Enumeration;
use spirel_ir::types::row_major_strides;

use super::{arith, casts, compare, memref, vector};
use crate::prelude::*;
use crate::types::width;

/// The most elements of a constant tensor that is copied to a variable in order to index it.
const LARGEST_TABLE: i64 = 64;

pub fn lower_index(lw: &mut Lowering, op: OpRef) -> Lowered {
    let ty = lw.settings.index;
    match op.kind() {
        index::Constant::KIND | index::BoolConstant::KIND => {
            arith::constant(lw, op, op.attr("value").ok_or(Refusal::NoRule)?)
        }
        index::SizeOf::KIND => Ok(lw.int(ty, width(op.cx(), ty).into())),
        index::CastS::KIND => casts::resize(lw, op, Reading::Signed),
        index::CastU::KIND => casts::resize(lw, op, Reading::Unsigned),
        // The two dialects number their predicates alike.
        index::Cmp::KIND => {
            compare::integers(lw, op, CmpIPredicate::from_bits(index::Cmp(op).pred().bits()))
        }
        kind => lw.binary(op, Binary::of_index(kind).ok_or(Refusal::NoRule)?),
    }
}

pub fn lower_ub(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    match op.kind() {
        ub::Poison::KIND => lw.result_type(op).map(|ty| one(lw.undef(ty))),
        ub::Unreachable::KIND => {
            spirv::Unreachable::build(lw);
            Ok(Values::new())
        }
        _ => Err(Refusal::NoRule),
    }
}

pub fn lower_complex(lw: &mut Lowering, op: OpRef) -> Lowered {
    match op.kind() {
        complex::Constant::KIND => {
            let cx = lw.cx;
            let ty = lw.result_type(op)?;
            let parts = op.attr("value").and_then(|parts| parts.as_array(cx)).unwrap_or_default();
            Ok(lw.constant(ty, cx.dense(ty, parts.iter().copied())))
        }
        complex::Create::KIND => arith::one_to_one(lw, op, spirv::CompositeConstruct::DEF),
        complex::Re::KIND | complex::Im::KIND => {
            let number = lw.operand(op.operand(0))?;
            Ok(lw.lane(number, (op.kind() == complex::Im::KIND).into()))
        }
        _ => Err(Refusal::NoRule),
    }
}

/// Only memory can be indexed by a value, so the constant is stored first.
pub fn lower_tensor(lw: &mut Lowering, op: OpRef) -> Lowered {
    let cx = lw.cx;
    let extract = op.cast::<tensor::Extract>().ok_or(Refusal::NoRule)?;
    if op.result_type() == Type::INDEX {
        lw.beyond_mlir()?;
    }
    let ty = lw.result_type(op)?;
    let source = op.ty(extract.tensor());
    let is_constant = op.body.defined_by::<Constant>(extract.tensor()).is_some();
    match source.element_count(cx).filter(|_| is_constant) {
        Some(1) => return Ok(lw.value_as(extract.tensor(), ty)),
        Some(..=LARGEST_TABLE) => {}
        _ => refuse!("only a constant tensor of at most {LARGEST_TABLE} elements can be indexed"),
    }
    let table = lw.operand(extract.tensor())?;
    let variable = lw.variable(lw.ty(table), None);
    spirv::Store::build(lw, variable, table);
    let strides = row_major_strides(source.shape(cx).unwrap_or_default());
    let index = memref::linearize(lw, extract.indices(), &strides, 0)?;
    let pointer = cx.pointer_type(ty, StorageClass::Function);
    let pointer = lw.simple(spirv::AccessChain::DEF, pointer, &[variable, index]);
    Ok(lw.load(pointer))
}

pub fn lower_cast(lw: &mut Lowering, op: OpRef) -> Lowered {
    if op.kind() != UnrealizedCast::KIND || op.operands().len() != 1 || op.results().len() != 1 {
        return Err(Refusal::NoRule);
    }
    lw.beyond_mlir()?;
    vector::same_value(lw, op)
}
