//! The casts of the `arith` and `index` dialects. `input` is the old operand of each.

use spirel_dialects::arith::{self, RoundingMode};
use spirel_ir::grammar::FPRoundingMode;

use crate::prelude::*;
use crate::types::width;

pub fn resize(lw: &mut Lowering, op: OpRef, input: Value, extension: Extension) -> Value {
    let ty = lw.result_type(op);
    let value = lw.extended(input, extension);
    lw.resize(value, ty, extension)
}

/// Code that MLIR has converted may count on the spare bits of the result being clear.
pub fn truncate(lw: &mut Lowering, op: arith::TruncI) -> Value {
    let ty = lw.result_type(*op);
    let truncated = resize(lw, *op, op.input(), Extension::Any);
    if lw.is_bool(truncated) {
        let no = lw.int(ty, 0);
        let yes = lw.int(ty, 1);
        lw.select(truncated, yes, no)
    } else if ty == lw.converted_type(op.input()) {
        lw.extend(truncated, op.result_type(), Extension::Zero)
    } else {
        truncated
    }
}

pub fn to_float(lw: &mut Lowering, op: OpRef, input: Value, extension: Extension) -> Lowered {
    lw.check_float(op.result(0))?;
    let ty = lw.result_type(op);
    let is_signed = extension == Extension::Sign;
    let value = lw.extended(input, extension);
    if lw.is_bool(value) {
        let zero = lw.float(ty, 0.0);
        let if_true = lw.float(ty, if is_signed { -1.0 } else { 1.0 });
        return Ok(lw.select(value, if_true, zero));
    }
    let def = if is_signed { spirv::ConvertSToF::DEF } else { spirv::ConvertUToF::DEF };
    let float = lw.simple(def, ty, &[value]);
    // Mesa drops a conversion that is converted back, and with it the rounding, unless told not to.
    if width(lw.cx, lw.old.ty(input)) >= width(lw.cx, ty) {
        let conversion = lw.definition(float);
        lw.strict_ops.push(conversion);
    }
    Ok(float)
}

pub fn to_integer(lw: &mut Lowering, op: OpRef, input: Value, def: &'static OpDef) -> Lowered {
    lw.check_float(input)?;
    let ty = lw.result_type(op);
    let value = lw.operand(input);
    // No instruction converts to a boolean.
    let through = if ty.scalar(lw.cx) == Type::I1 { lw.shaped_like(value, Type::I32) } else { ty };
    let integer = lw.simple(def, through, &[value]);
    Ok(lw.resize(integer, ty, Extension::Any))
}

fn resize_float(lw: &mut Lowering, op: OpRef, input: Value) -> Lowered {
    lw.check_float(input)?;
    lw.check_float(op.result(0))?;
    let ty = lw.result_type(op);
    let value = lw.operand(input);
    Ok(lw.convert(spirv::FConvert::DEF, ty, value))
}

pub fn extend_float(lw: &mut Lowering, op: arith::ExtF) -> Lowered {
    resize_float(lw, *op, op.input())
}

/// `arith.truncf` as the device rounds, whatever mode the op has.
pub fn narrow_float(lw: &mut Lowering, op: arith::TruncF) -> Lowered {
    let narrow = resize_float(lw, *op, op.input())?;
    // Mesa drops a narrowing that is widened again, and with it the rounding, unless told not to.
    let may_fuse = op.fastmath().is_some_and(|flags| flags.contains(FastMath::CONTRACT));
    if !may_fuse && lw.ty(narrow) != lw.converted_type(op.input()) {
        let conversion = lw.definition(narrow);
        lw.strict_ops.push(conversion);
    }
    Ok(narrow)
}

pub fn rounding_mode(op: arith::TruncF) -> Lowered<Option<FPRoundingMode>> {
    Ok(match op.roundingmode() {
        None => None,
        Some(RoundingMode::ToNearestEven) => Some(FPRoundingMode::RTE),
        Some(RoundingMode::Downward) => Some(FPRoundingMode::RTN),
        Some(RoundingMode::Upward) => Some(FPRoundingMode::RTP),
        Some(RoundingMode::TowardZero) => Some(FPRoundingMode::RTZ),
        Some(RoundingMode::ToNearestAway) => refuse!("SPIR-V never rounds a tie away from zero"),
    })
}

pub fn truncate_float(lw: &mut Lowering, op: arith::TruncF) -> Lowered {
    // A narrow float that is held in an `f32` is not rounded at all.
    let rounds = lw.converted_type(op.input()) != lw.result_type(*op);
    let mode = if rounds { rounding_mode(op)? } else { None };
    let converted = narrow_float(lw, op)?;
    if let Some(mode) = mode {
        lw.decorate(converted, "fp_rounding_mode", lw.cx.enum_attr(mode));
    }
    Ok(converted)
}

pub fn bitcast(lw: &mut Lowering, op: arith::Bitcast) -> Lowered {
    let cx = lw.cx;
    let from = lw.converted_type(op.input());
    let to = lw.result_type(*op);
    let has_single = from.scalar(cx) == Type::F32 || to.scalar(cx) == Type::F32;
    if has_single && width(cx, op.result_type()) != 32 {
        refuse!("the target lacks the 16-bit float type, so its bits are not at hand");
    }
    let value = lw.operand(op.input());
    if width(cx, from) == width(cx, to) {
        return Ok(lw.bitcast(to, value));
    }
    // The integer side is emulated, and the float side is not.
    Ok(lw.by_lane(to, |lw, lane| {
        let lane = lw.lane(value, lane);
        lw.reinterpret(lane, to.scalar(cx))
    }))
}
