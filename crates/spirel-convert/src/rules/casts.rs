//! The casts of the `arith` dialect.

use spirel_dialects::arith::{self, RoundingMode};
use spirel_ir::grammar::FPRoundingMode;

use crate::prelude::*;
use crate::types::width;

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered {
    use Reading::*;
    let rule: fn(&mut Lowering, OpRef) -> Lowered = match op.kind() {
        arith::ExtSI::KIND | arith::IndexCast::KIND => |lw, op| resize(lw, op, Signed),
        arith::ExtUI::KIND | arith::IndexCastUI::KIND => |lw, op| resize(lw, op, Unsigned),
        arith::TruncI::KIND => truncate,
        arith::SIToFP::KIND => |lw, op| to_float(lw, op, spirv::ConvertSToF::DEF, Signed),
        arith::UIToFP::KIND => |lw, op| to_float(lw, op, spirv::ConvertUToF::DEF, Unsigned),
        arith::FPToSI::KIND => |lw, op| to_integer(lw, op, spirv::ConvertFToS::DEF),
        arith::FPToUI::KIND => |lw, op| to_integer(lw, op, spirv::ConvertFToU::DEF),
        arith::ExtF::KIND => |lw, op| resize_float(lw, op, None),
        arith::TruncF::KIND => |lw, op| resize_float(lw, op, arith::TruncF(op).roundingmode()),
        arith::Bitcast::KIND => bitcast,
        _ => return Err(Refusal::NoRule),
    };
    lw.check_numeric(op.result_type())?;
    if op.result_type().is_memref(lw.cx) {
        refuse!("SPIR-V casts numbers, not memrefs");
    }
    rule(lw, op)
}

pub fn resize(lw: &mut Lowering, op: OpRef, reading: Reading) -> Lowered {
    let ty = lw.result_type(op)?;
    let value = lw.read(op.operand(0), reading)?;
    Ok(lw.resize(value, ty, reading))
}

fn truncate(lw: &mut Lowering, op: OpRef) -> Lowered {
    let ty = lw.result_type(op)?;
    let value = lw.operand(op.operand(0))?;
    let cut = lw.resize(value, ty, Reading::Bits);
    if lw.is_exact() {
        Ok(cut)
    } else if lw.is_bool(cut) {
        let no = lw.int(ty, 0);
        let yes = lw.int(ty, 1);
        Ok(lw.select(cut, yes, no))
    } else if cut == value {
        // Code that MLIR has converted may count on the spare bits being clear.
        Ok(lw.extend(value, op.result_type(), Reading::Unsigned))
    } else {
        Ok(cut)
    }
}

/// The converted type of a source float; an 8-bit one has become bits, and has no arithmetic.
fn float_type(lw: &mut Lowering, source: Type) -> Lowered<Type> {
    let ty = lw.convert_type(source)?;
    if !ty.scalar(lw.cx).is_float(lw.cx) {
        refuse!("the target has no arithmetic on {}", lw.cx.show(source));
    }
    Ok(ty)
}

fn to_float(lw: &mut Lowering, op: OpRef, def: &'static OpDef, reading: Reading) -> Lowered {
    let ty = float_type(lw, op.result_type())?;
    let value = lw.read(op.operand(0), reading)?;
    if !lw.is_bool(value) {
        return Ok(lw.simple(def, ty, &[value]));
    }
    let zero = lw.float(ty, 0.0);
    let one = lw.float(ty, if reading == Reading::Signed { -1.0 } else { 1.0 });
    Ok(lw.select(value, one, zero))
}

fn to_integer(lw: &mut Lowering, op: OpRef, def: &'static OpDef) -> Lowered {
    float_type(lw, op.operand_type(0))?;
    let ty = lw.result_type(op)?;
    let value = lw.operand(op.operand(0))?;
    let through = if ty.scalar(lw.cx) == Type::I1 { lw.like(value, Type::I32) } else { ty };
    let integer = lw.simple(def, through, &[value]);
    Ok(lw.resize(integer, ty, Reading::Bits))
}

fn resize_float(lw: &mut Lowering, op: OpRef, mode: Option<RoundingMode>) -> Lowered {
    float_type(lw, op.operand_type(0))?;
    let ty = float_type(lw, op.result_type())?;
    let value = lw.operand(op.operand(0))?;
    let converted = lw.convert(spirv::FConvert::DEF, ty, value);
    // Mesa drops a narrowing that is widened again, and with it the rounding, unless told not to.
    let flags = op.attr("fastmath").and_then(|flags| flags.as_enum::<FastMath>(lw.cx));
    let must_round = op.kind() == arith::TruncF::KIND
        && !flags.is_some_and(|flags| flags.contains(FastMath::CONTRACT));
    if must_round && converted != value && lw.is_exact() && !lw.settings.opencl {
        lw.decorate(converted, "no_contraction", Attr::UNIT);
    }
    let mode = match mode.filter(|_| converted != value) {
        None => return Ok(converted),
        Some(RoundingMode::ToNearestEven) => FPRoundingMode::RTE,
        Some(RoundingMode::Downward) => FPRoundingMode::RTN,
        Some(RoundingMode::Upward) => FPRoundingMode::RTP,
        Some(RoundingMode::TowardZero) => FPRoundingMode::RTZ,
        Some(RoundingMode::ToNearestAway) => refuse!("SPIR-V never rounds a tie away from zero"),
    };
    // Vulkan allows the decoration only on what is stored straight away.
    if lw.is_exact() && !lw.settings.opencl {
        return redirect(lw, value, converted, mode);
    }
    let mode = lw.cx.enum_attr(mode);
    lw.decorate(converted, "fp_rounding_mode", mode);
    Ok(converted)
}

/// Moves `rounded` to the next float where it lies on the wrong side of `value`.
fn redirect(lw: &mut Lowering, value: Value, rounded: Value, mode: FPRoundingMode) -> Lowered {
    let back = lw.convert(spirv::FConvert::DEF, lw.ty(value), rounded);
    let sizes = [back, value].map(|float| lw.abs(float));
    let has_grown = lw.test(spirv::FOrdGreaterThan::DEF, sizes);
    let is_wrong = match mode {
        FPRoundingMode::RTN => lw.test(spirv::FOrdGreaterThan::DEF, [back, value]),
        FPRoundingMode::RTP => lw.test(spirv::FOrdLessThan::DEF, [back, value]),
        FPRoundingMode::RTZ => has_grown,
        _ => return Ok(rounded),
    };
    let bits = lw.float_bits(rounded)?;
    let [smaller, larger] = [-1, 1].map(|step| lw.emit_with(spirv::IAdd::DEF, bits, step));
    let neighbour = lw.select(has_grown, smaller, larger);
    let neighbour = lw.bitcast(lw.ty(rounded), neighbour);
    Ok(lw.select(is_wrong, neighbour, rounded))
}

fn bitcast(lw: &mut Lowering, op: OpRef) -> Lowered {
    let cx = lw.cx;
    let ty = lw.result_type(op)?;
    let value = lw.operand(op.operand(0))?;
    let has_single = [ty, lw.ty(value)].iter().any(|ty| ty.scalar(cx) == Type::F32);
    if has_single && width(cx, op.result_type()) != 32 {
        refuse!("the target lacks the 16-bit float type, so its bits are not at hand");
    }
    if width(cx, ty) == width(cx, lw.ty(value)) {
        return Ok(lw.bitcast(ty, value));
    }
    lw.by_lane(ty, |lw, lane| {
        let lane = lw.lane(value, lane);
        Ok(lw.reinterpret(lane, ty.scalar(cx)))
    })
}
