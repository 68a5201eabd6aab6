//! The `complex` ops that build a number or take it apart. It is a vector of two.

use spirel_dialects::complex;

use crate::driver::Table;
use crate::prelude::*;

pub static COMPLEX: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        complex::Constant => constant(lw, op),
        complex::Create => lw.one_to_one(*op, spirv::CompositeConstruct::DEF),
        complex::Re => part(lw, op.complex(), 0),
        complex::Im => part(lw, op.complex(), 1),
    }
}

fn constant(lw: &mut Lowering, op: complex::Constant) -> Value {
    let ty = lw.result_type(*op);
    lw.constant(ty, lw.cx.dense(ty, op.value().iter().copied()))
}

fn part(lw: &mut Lowering, number: Value, lane: i64) -> Value {
    let pair = lw.operand(number);
    lw.lane(pair, lane)
}
