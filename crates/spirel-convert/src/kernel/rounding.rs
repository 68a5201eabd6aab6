//! `arith.truncf` with a rounding mode, where no decoration can ask for one.

use spirel_dialects::arith;
use spirel_ir::grammar::FPRoundingMode;

use crate::prelude::*;
use crate::rules::casts::{narrow_float, rounding_mode};

/// Converts as the device does, then steps to the next float where that lies on the wrong side.
pub fn truncate(lw: &mut Lowering, op: arith::TruncF) -> Lowered {
    let Some(mode) = rounding_mode(op)?.filter(|&mode| mode != FPRoundingMode::RTE) else {
        return narrow_float(lw, op);
    };
    let ty = lw.result_type(*op);
    let bits_type = lw.bits_type(ty)?;
    let nearest = narrow_float(lw, op)?;
    let exact = lw.operand(op.input());
    let back = lw.convert(spirv::FConvert::DEF, lw.ty(exact), nearest);
    let magnitudes = [back, exact].map(|float| lw.abs(float));
    let has_grown = lw.compare(spirv::FOrdGreaterThan::DEF, magnitudes);
    let is_wrong = match mode {
        FPRoundingMode::RTN => lw.compare(spirv::FOrdGreaterThan::DEF, [back, exact]),
        FPRoundingMode::RTP => lw.compare(spirv::FOrdLessThan::DEF, [back, exact]),
        _ => has_grown,
    };
    // Floats of one sign are ordered as their bits are, so a neighbour is one away.
    let bits = lw.bitcast(bits_type, nearest);
    let smaller = lw.emit_with(spirv::IAdd::DEF, bits, -1);
    let larger = lw.emit_with(spirv::IAdd::DEF, bits, 1);
    let neighbour = lw.select(has_grown, smaller, larger);
    let neighbour = lw.bitcast(ty, neighbour);
    Ok(lw.select(is_wrong, neighbour, nearest))
}
