//! The `math` dialect.

use std::f64::consts::{LOG2_E, LOG10_2, LOG10_E};

use spirel_dialects::math;
use spirel_ir::OpKind;

use super::arith::one_to_one;
use crate::prelude::*;
use crate::types::width;

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    if let Some((gl, cl)) = instructions(op.kind()) {
        return direct(lw, op, lw.gl_or_cl(gl, cl)).map(one);
    }
    let rule: fn(&mut Lowering, OpRef, Value) -> Lowered = match op.kind() {
        math::IsNaN::KIND => |lw, _, x| Ok(lw.test(spirv::IsNan::DEF, [x])),
        math::IsInf::KIND => |lw, _, x| Ok(lw.test(spirv::IsInf::DEF, [x])),
        math::IsFinite::KIND => |lw, _, x| Ok(is_finite(lw, x)),
        math::IsNormal::KIND => is_normal,
        math::CopySign::KIND => {
            |lw, op, x| lw.operand(op.operand(1)).map(|sign| lw.copy_sign(x, sign))
        }
        math::Erf::KIND if lw.settings.opencl => |lw, op, _| direct(lw, op, spirv::CLErf::DEF),
        math::Atan2::KIND if lw.settings.opencl => |lw, op, _| direct(lw, op, spirv::CLAtan2::DEF),
        math::Round::KIND => round,
        math::Trunc::KIND => truncate,
        math::ClampF::KIND => clamp,
        math::PowF::KIND => power,
        math::Exp2::KIND => exp2,
        math::ExpM1::KIND => exp_minus_one,
        math::Log1p::KIND => log_of_one_plus,
        math::Log2::KIND => |lw, _, x| logarithm(lw, x, LOG2_E, 1.0),
        math::Log10::KIND => |lw, _, x| logarithm(lw, x, LOG10_E, LOG10_2),
        math::AbsI::KIND => integer_size,
        math::CountLeadingZeros::KIND | math::CountTrailingZeros::KIND | math::CtPop::KIND => {
            count_bits
        }
        math::Sincos::KIND => return sine_and_cosine(lw, op),
        _ => return Err(Refusal::NoRule),
    };
    lw.check_numeric(op.result_type())?;
    let x = lw.operand(op.operand(0))?;
    rule(lw, op, x).map(one)
}

/// The instructions of `GLSL.std.450` and `OpenCL.std` that an op is.
fn instructions(kind: OpKind) -> Option<(&'static OpDef, &'static OpDef)> {
    use spirv::*;
    Some(match kind {
        math::AbsF::KIND => (GLFAbs::DEF, CLFAbs::DEF),
        math::RoundEven::KIND => (GLRoundEven::DEF, CLRint::DEF),
        math::Rsqrt::KIND => (GLInverseSqrt::DEF, CLRsqrt::DEF),
        math::Ceil::KIND => (GLCeil::DEF, CLCeil::DEF),
        math::Floor::KIND => (GLFloor::DEF, CLFloor::DEF),
        math::Fma::KIND => (GLFma::DEF, CLFma::DEF),
        math::Sqrt::KIND => (GLSqrt::DEF, CLSqrt::DEF),
        math::Exp::KIND => (GLExp::DEF, CLExp::DEF),
        math::Log::KIND => (GLLog::DEF, CLLog::DEF),
        math::Sin::KIND => (GLSin::DEF, CLSin::DEF),
        math::Cos::KIND => (GLCos::DEF, CLCos::DEF),
        math::Tan::KIND => (GLTan::DEF, CLTan::DEF),
        math::Asin::KIND => (GLAsin::DEF, CLAsin::DEF),
        math::Acos::KIND => (GLAcos::DEF, CLAcos::DEF),
        math::Atan::KIND => (GLAtan::DEF, CLAtan::DEF),
        math::Sinh::KIND => (GLSinh::DEF, CLSinh::DEF),
        math::Cosh::KIND => (GLCosh::DEF, CLCosh::DEF),
        math::Tanh::KIND => (GLTanh::DEF, CLTanh::DEF),
        math::Asinh::KIND => (GLAsinh::DEF, CLAsinh::DEF),
        math::Acosh::KIND => (GLAcosh::DEF, CLAcosh::DEF),
        math::Atanh::KIND => (GLAtanh::DEF, CLAtanh::DEF),
        _ => return None,
    })
}

fn direct(lw: &mut Lowering, op: OpRef, def: &'static OpDef) -> Lowered {
    let ty = lw.result_type(op)?;
    check_operand(lw, def, ty)?;
    one_to_one(lw, op, def)
}

/// Most instructions of `GLSL.std.450` take no 64-bit floats.
fn check_operand(lw: &Lowering, def: &'static OpDef, ty: Type) -> Lowered<()> {
    if !(def.operands[0].constraint.accepts)(lw.cx, ty) {
        refuse!("`{}` does not take {}", def.name, lw.cx.show(ty));
    }
    Ok(())
}

fn call(lw: &mut Lowering, gl: &'static OpDef, cl: &'static OpDef, x: Value) -> Lowered {
    let def = lw.gl_or_cl(gl, cl);
    check_operand(lw, def, lw.ty(x))?;
    Ok(lw.emit(def, [x]))
}

fn sine_and_cosine(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    lw.beyond_mlir()?;
    let x = lw.operand(op.operand(0))?;
    let sine = call(lw, spirv::GLSin::DEF, spirv::CLSin::DEF, x)?;
    Ok(smallvec![sine, call(lw, spirv::GLCos::DEF, spirv::CLCos::DEF, x)?])
}

/// Only OpenCL has `OpIsFinite`.
fn is_finite(lw: &mut Lowering, x: Value) -> Value {
    if lw.settings.opencl || !lw.is_exact() {
        return lw.test(spirv::IsFinite::DEF, [x]);
    }
    let size = lw.abs(x);
    lw.test_float(spirv::FOrdLessThan::DEF, size, f64::INFINITY)
}

fn is_normal(lw: &mut Lowering, op: OpRef, x: Value) -> Lowered {
    lw.beyond_mlir()?;
    let kind = op.operand_type(0).scalar(lw.cx).float_kind(lw.cx);
    let least = kind.map_or(0.0, |kind| kind.decode(1 << (kind.precision() - 1)));
    let size = lw.abs(x);
    let is_finite = is_finite(lw, x);
    let is_large = lw.test_float(spirv::FOrdGreaterThanEqual::DEF, size, least);
    Ok(lw.emit(spirv::LogicalAnd::DEF, [is_large, is_finite]))
}

/// GLSL's `Round` takes a tie either way.
fn round(lw: &mut Lowering, _: OpRef, x: Value) -> Lowered {
    if lw.settings.opencl {
        return Ok(lw.emit(spirv::CLRound::DEF, [x]));
    }
    let ty = lw.ty(x);
    let size = lw.abs(x);
    let whole = lw.emit(spirv::GLFloor::DEF, [size]);
    let fraction = lw.rounded(spirv::FSub::DEF, [size, whole], FastMath::NONE);
    let goes_up = lw.test_float(spirv::FOrdGreaterThanEqual::DEF, fraction, 0.5);
    let zero = lw.float(ty, 0.0);
    let one = lw.float(ty, 1.0);
    let step = lw.select(goes_up, one, zero);
    let rounded = lw.rounded(spirv::FAdd::DEF, [whole, step], FastMath::NONE);
    Ok(lw.copy_sign(rounded, x))
}

fn truncate(lw: &mut Lowering, _: OpRef, x: Value) -> Lowered {
    lw.beyond_mlir()?;
    let size = lw.abs(x);
    let whole = call(lw, spirv::GLFloor::DEF, spirv::CLFloor::DEF, size)?;
    Ok(lw.copy_sign(whole, x))
}

fn clamp(lw: &mut Lowering, op: OpRef, x: Value) -> Lowered {
    lw.beyond_mlir()?;
    let low = lw.operand(op.operand(1))?;
    let high = lw.operand(op.operand(2))?;
    let capped = lw.apply(Binary::Minimum, x, high, fast_math(op));
    Ok(lw.apply(Binary::Maximum, capped, low, fast_math(op)))
}

/// GLSL's `Pow` is undefined for a negative base. An exact conversion gets none.
fn power(lw: &mut Lowering, op: OpRef, base: Value) -> Lowered {
    let def = lw.gl_or_cl(spirv::GLPow::DEF, spirv::CLPow::DEF);
    if lw.is_exact() || lw.settings.opencl {
        return direct(lw, op, def);
    }
    let ty = lw.ty(base);
    let exponent = lw.operand(op.operand(1))?;
    check_operand(lw, def, ty)?;
    let is_negative = lw.test_float(spirv::FOrdLessThan::DEF, base, 0.0);
    let one = lw.float(ty, 1.0);
    let nan = lw.float(ty, f64::NAN);
    let fraction = lw.emit(spirv::FRem::DEF, [exponent, one]);
    let has_fraction = lw.test_float(spirv::FOrdNotEqual::DEF, fraction, 0.0);
    let is_undefined = lw.emit(spirv::LogicalAnd::DEF, [has_fraction, is_negative]);
    let base = lw.select(is_undefined, nan, base);
    let size = lw.abs(base);
    let whole = lw.convert(spirv::ConvertFToS::DEF, lw.like(exponent, Type::I32), exponent);
    let is_odd = lw.resize(whole, lw.like(exponent, Type::I1), Reading::Bits);
    let power = lw.emit(def, [size, exponent]);
    let negated = lw.emit(spirv::FNegate::DEF, [power]);
    let flips = lw.emit(spirv::LogicalAnd::DEF, [is_negative, is_odd]);
    Ok(lw.select(flips, negated, power))
}

fn exp2(lw: &mut Lowering, op: OpRef, x: Value) -> Lowered {
    lw.beyond_mlir()?;
    if !lw.settings.opencl {
        return direct(lw, op, spirv::GLExp2::DEF);
    }
    let two = lw.float(lw.ty(x), 2.0);
    Ok(lw.emit(spirv::CLPow::DEF, [two, x]))
}

fn exp_minus_one(lw: &mut Lowering, _: OpRef, x: Value) -> Lowered {
    let exp = call(lw, spirv::GLExp::DEF, spirv::CLExp::DEF, x)?;
    let one = lw.float(lw.ty(x), 1.0);
    Ok(lw.emit(spirv::FSub::DEF, [exp, one]))
}

fn log_of_one_plus(lw: &mut Lowering, _: OpRef, x: Value) -> Lowered {
    let one = lw.float(lw.ty(x), 1.0);
    let sum = lw.emit(spirv::FAdd::DEF, [one, x]);
    call(lw, spirv::GLLog::DEF, spirv::CLLog::DEF, sum)
}

/// The logarithm that is `of_e` for e, and `of_two` for 2.
fn logarithm(lw: &mut Lowering, x: Value, of_e: f64, of_two: f64) -> Lowered {
    let (gl, factor) = if lw.is_exact() && !lw.settings.opencl {
        (spirv::GLLog2::DEF, of_two)
    } else {
        (spirv::GLLog::DEF, of_e)
    };
    let log = call(lw, gl, spirv::CLLog::DEF, x)?;
    if factor == 1.0 {
        return Ok(log);
    }
    let factor = lw.float(lw.ty(x), factor);
    Ok(lw.emit(spirv::FMul::DEF, [log, factor]))
}

fn integer_size(lw: &mut Lowering, op: OpRef, x: Value) -> Lowered {
    if lw.is_bool(x) {
        return Ok(x);
    }
    let x = lw.extend(x, op.result_type(), Reading::Signed);
    call(lw, spirv::GLSAbs::DEF, spirv::CLSAbs::DEF, x)
}

/// Vulkan counts bits in 32-bit integers only, so other widths go through words.
fn count_bits(lw: &mut Lowering, op: OpRef, x: Value) -> Lowered {
    let cx = lw.cx;
    let kind = op.kind();
    let ty = lw.ty(x);
    let bits = i64::from(lw.emulated_width(op.result_type(), ty).unwrap_or(width(cx, ty)));
    if kind != math::CountLeadingZeros::KIND || width(cx, ty) != 32 || lw.settings.opencl {
        lw.beyond_mlir()?;
    }
    let word = lw.like(x, Type::I32);
    let x = lw.extend(x, op.result_type(), Reading::Unsigned);
    let low = lw.resize(x, word, Reading::Unsigned);
    let mut count = count_in_word(lw, kind, low, bits.min(32));
    if bits == 64 {
        let high = lw.emit_with(spirv::ShiftRightLogical::DEF, x, 32);
        let high = lw.resize(high, word, Reading::Unsigned);
        let in_high = count_in_word(lw, kind, high, 32);
        let first = if kind == math::CountLeadingZeros::KIND { in_high } else { count };
        count = lw.emit(spirv::IAdd::DEF, [count, in_high]);
        if kind != math::CtPop::KIND {
            let runs_on = lw.test_with(spirv::IEqual::DEF, first, 32);
            count = lw.select(runs_on, count, first);
        }
    }
    Ok(lw.resize(count, ty, Reading::Unsigned))
}

/// The count for the low `bits` of `word`, whose other bits are clear.
fn count_in_word(lw: &mut Lowering, kind: OpKind, word: Value, bits: i64) -> Value {
    let ty = lw.ty(word);
    match kind {
        math::CtPop::KIND => lw.emit(spirv::BitCount::DEF, [word]),
        math::CountTrailingZeros::KIND => {
            let less = lw.emit_with(spirv::ISub::DEF, word, 1);
            let inverse = lw.emit(spirv::Not::DEF, [word]);
            let below = lw.emit(spirv::BitwiseAnd::DEF, [less, inverse]);
            let below = lw.folded_with(spirv::BitwiseAnd::DEF, below, (1 << bits) - 1);
            lw.emit(spirv::BitCount::DEF, [below])
        }
        // The dialect lacks OpenCL's `clz`: set all bits below the highest, and count them.
        _ if lw.settings.opencl => {
            let filled = [1, 2, 4, 8, 16].into_iter().fold(word, |filled, distance| {
                let moved = lw.emit_with(spirv::ShiftRightLogical::DEF, filled, distance);
                lw.emit(spirv::BitwiseOr::DEF, [filled, moved])
            });
            let all = lw.int(ty, bits);
            let ones = lw.emit(spirv::BitCount::DEF, [filled]);
            lw.emit(spirv::ISub::DEF, [all, ones])
        }
        _ => {
            let top = lw.int(ty, bits - 1);
            let highest = lw.emit(spirv::GLFindUMsb::DEF, [word]);
            let count = lw.emit(spirv::ISub::DEF, [top, highest]);
            // Some drivers get the highest bit of 0 wrong.
            let all = lw.int(ty, bits);
            let of_small = lw.emit(spirv::ISub::DEF, [all, word]);
            let is_small = lw.test_with(spirv::ULessThanEqual::DEF, word, 1);
            lw.select(is_small, of_small, count)
        }
    }
}
