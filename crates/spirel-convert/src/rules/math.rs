//! The `math` ops that are an instruction, or a few. The others need a formula first.

use std::f64::consts::{LOG2_E, LOG10_E};

use spirel_dialects::math;
use spirel_ir::OpKind;

use super::bits::{self, BitCount};
use crate::driver::{Replacement, Table};
use crate::prelude::*;

pub static MATH: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    if let Some((gl, cl)) = instructions(op.kind()) {
        lw.check_types(op)?;
        return instruction(lw, op, lw.gl_or_cl(gl, cl)).into_values();
    }
    rules! { lw, op,
        math::Erf if lw.is_opencl() => instruction(lw, *op, spirv::CLErf::DEF),
        math::Atan2 if lw.is_opencl() => instruction(lw, *op, spirv::CLAtan2::DEF),
        math::Round if lw.is_opencl() => instruction(lw, *op, spirv::CLRound::DEF),
        math::Exp2 if !lw.is_opencl() => instruction(lw, *op, spirv::GLExp2::DEF),
        math::Log2 if !lw.is_opencl() => instruction(lw, *op, spirv::GLLog2::DEF),
        math::Exp2 => on_float(lw, op.operand(), power_of_two),
        math::Log2 => scaled_log(lw, *op, LOG2_E),
        math::Log10 => scaled_log(lw, *op, LOG10_E),
        math::Sincos => sine_and_cosine(lw, op),

        math::Round => on_float(lw, op.operand(), round),
        math::Trunc => on_float(lw, op.operand(), truncate),
        math::CopySign => copy_sign(lw, op),
        math::ClampF => clamp(lw, op),

        math::IsNaN => on_float(lw, op.operand(), |lw, x| lw.is_nan(x)),
        math::IsInf => on_float(lw, op.operand(), |lw, x| lw.classify(spirv::IsInf::DEF, x)),
        math::IsFinite => on_float(lw, op.operand(), is_finite),
        math::IsNormal => is_normal(lw, op),

        math::AbsI => integer_magnitude(lw, op),
        math::CountLeadingZeros => bits::count(lw, op.operand(), BitCount::LeadingZeros),
        math::CountTrailingZeros => bits::count(lw, op.operand(), BitCount::TrailingZeros),
        math::CtPop => bits::count(lw, op.operand(), BitCount::Ones),
    }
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
        // GLSL's is undefined unless the base is positive, which is for earlier rules to see to.
        math::PowF::KIND => (GLPow::DEF, CLPow::DEF),
        _ => return None,
    })
}

/// The instruction `def` on the op's own operands.
fn instruction(lw: &mut Lowering, op: OpRef, def: &'static OpDef) -> Lowered {
    let ty = lw.result_type(op);
    // Most instructions of `GLSL.std.450` take no 64-bit floats.
    if !(def.operands[0].constraint.accepts)(lw.cx, ty) {
        refuse!("`{}` does not take {}", def.name, lw.cx.show(ty));
    }
    Ok(lw.one_to_one(op, def))
}

/// What `build` makes of the old float `operand`.
fn on_float(
    lw: &mut Lowering,
    operand: Value,
    build: fn(&mut Lowering, Value) -> Value,
) -> Lowered {
    lw.check_float(operand)?;
    let x = lw.operand(operand);
    Ok(build(lw, x))
}

/// The dialect has no op for OpenCL's `exp2`.
fn power_of_two(lw: &mut Lowering, x: Value) -> Value {
    let two = lw.float(lw.ty(x), 2.0);
    lw.emit(spirv::CLPow::DEF, [two, x])
}

/// The natural logarithm times `factor`, which adds about an ulp to the instruction's error.
fn scaled_log(lw: &mut Lowering, op: OpRef, factor: f64) -> Lowered {
    let log = instruction(lw, op, lw.gl_or_cl(spirv::GLLog::DEF, spirv::CLLog::DEF))?;
    let factor = lw.float(lw.ty(log), factor);
    Ok(lw.emit(spirv::FMul::DEF, [log, factor]))
}

fn sine_and_cosine(lw: &mut Lowering, op: math::Sincos) -> Lowered<[Value; 2]> {
    let sine = instruction(lw, *op, lw.gl_or_cl(spirv::GLSin::DEF, spirv::CLSin::DEF))?;
    // It takes the same types as the sine.
    let cosine = lw.one_to_one(*op, lw.gl_or_cl(spirv::GLCos::DEF, spirv::CLCos::DEF));
    Ok([sine, cosine])
}

/// To the nearest integer, halves away from zero, where GLSL's `Round` takes a tie either way.
///
/// It is exact, since the fraction is. `floor(x + 0.5)` would round the largest float below a
/// half up to 1.
fn round(lw: &mut Lowering, x: Value) -> Value {
    let ty = lw.ty(x);
    let magnitude = lw.abs(x);
    let whole = lw.emit(spirv::GLFloor::DEF, [magnitude]);
    let fraction = lw.rounded(spirv::FSub::DEF, [magnitude, whole], FastMath::NONE);
    let rounds_up = lw.compare_float(spirv::FOrdGreaterThanEqual::DEF, fraction, 0.5);
    let zero = lw.float(ty, 0.0);
    let one = lw.float(ty, 1.0);
    let step = lw.select(rounds_up, one, zero);
    let rounded = lw.rounded(spirv::FAdd::DEF, [whole, step], FastMath::NONE);
    lw.copy_sign(rounded, x)
}

/// The dialect has no op for either set's instruction.
fn truncate(lw: &mut Lowering, x: Value) -> Value {
    let magnitude = lw.abs(x);
    let whole = lw.emit(lw.gl_or_cl(spirv::GLFloor::DEF, spirv::CLFloor::DEF), [magnitude]);
    lw.copy_sign(whole, x)
}

fn copy_sign(lw: &mut Lowering, op: math::CopySign) -> Lowered {
    lw.check_float(op.lhs())?;
    let value = lw.operand(op.lhs());
    let sign = lw.operand(op.rhs());
    Ok(lw.copy_sign(value, sign))
}

/// GLSL's `FClamp` is undefined for a NaN.
fn clamp(lw: &mut Lowering, op: math::ClampF) -> Lowered {
    lw.check_float(op.value())?;
    let value = lw.operand(op.value());
    let min = lw.operand(op.min());
    let max = lw.operand(op.max());
    let capped = lw.apply(Binary::Minimum, value, max, op.fastmath());
    Ok(lw.apply(Binary::Maximum, capped, min, op.fastmath()))
}

/// Only OpenCL has `OpIsFinite`.
fn is_finite(lw: &mut Lowering, x: Value) -> Value {
    if lw.is_opencl() {
        return lw.classify(spirv::IsFinite::DEF, x);
    }
    let magnitude = lw.abs(x);
    lw.compare_float(spirv::FOrdLessThan::DEF, magnitude, f64::INFINITY)
}

fn is_normal(lw: &mut Lowering, op: math::IsNormal) -> Lowered {
    lw.check_float(op.operand())?;
    // That of the source type, which may be held in a wider one.
    let format = op.ty(op.operand()).scalar(lw.cx).float_kind(lw.cx).expect("it is a float");
    let least_normal = format.decode(1 << (format.precision() - 1));
    let x = lw.operand(op.operand());
    let magnitude = lw.abs(x);
    let is_large = lw.compare_float(spirv::FOrdGreaterThanEqual::DEF, magnitude, least_normal);
    let is_finite = is_finite(lw, x);
    Ok(lw.emit(spirv::LogicalAnd::DEF, [is_large, is_finite]))
}

fn integer_magnitude(lw: &mut Lowering, op: math::AbsI) -> Value {
    let x = lw.extended(op.operand(), Extension::Sign);
    if lw.is_bool(x) {
        return x;
    }
    lw.emit(lw.gl_or_cl(spirv::GLSAbs::DEF, spirv::CLSAbs::DEF), [x])
}
