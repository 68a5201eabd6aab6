//! The `arith` dialect. Its casts and comparisons have files of their own.

use spirel_dialects::arith::{self, Overflow};

use super::{casts, compare};
use crate::driver::{Replacement, Table};
use crate::prelude::*;
use crate::types::width;

pub static ARITH: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    use Extension::{Sign, Zero};
    if let Some(op) = op.cast::<arith::Constant>() {
        return constant(lw, op).into_values();
    }
    rules! { lw, op,
        arith::AddI => wrapping(lw, *op, Binary::Add, op.overflow_flags()),
        arith::SubI => wrapping(lw, *op, Binary::Sub, op.overflow_flags()),
        arith::MulI => wrapping(lw, *op, Binary::Mul, op.overflow_flags()),
        arith::ShLI => wrapping(lw, *op, Binary::Shl, op.overflow_flags()),
        arith::AddUIExtended => add_with_carry(lw, op),
        arith::MulSIExtended => multiply_wide(lw, [op.lhs(), op.rhs()], Sign),
        arith::MulUIExtended => multiply_wide(lw, [op.lhs(), op.rhs()], Zero),
        arith::NegF => negate(lw, op),
        arith::Select => select(lw, op),

        arith::CmpI => compare::integers(lw, op.predicate(), op.lhs(), op.rhs()),
        arith::CmpF => compare::floats(lw, op),

        arith::ExtSI => casts::resize(lw, *op, op.input(), Sign),
        arith::ExtUI => casts::resize(lw, *op, op.input(), Zero),
        arith::IndexCast => casts::resize(lw, *op, op.input(), Sign),
        arith::IndexCastUI => casts::resize(lw, *op, op.input(), Zero),
        arith::TruncI => casts::truncate(lw, op),
        arith::SIToFP => casts::to_float(lw, *op, op.input(), Sign),
        arith::UIToFP => casts::to_float(lw, *op, op.input(), Zero),
        arith::FPToSI => casts::to_integer(lw, *op, op.input(), spirv::ConvertFToS::DEF),
        arith::FPToUI => casts::to_integer(lw, *op, op.input(), spirv::ConvertFToU::DEF),
        arith::ExtF => casts::extend_float(lw, op),
        arith::TruncF => casts::truncate_float(lw, op),
        arith::Bitcast => casts::bitcast(lw, op),

        _ => other_binary(lw, op).into_values(),
    }
}

fn other_binary(lw: &mut Lowering, op: OpRef) -> Lowered {
    let kind = Binary::of_arith(op.kind()).ok_or(Refusal::NoRule)?;
    lw.check_types(op)?;
    if kind.is_float() { lw.float_binary(op, kind) } else { Ok(lw.binary(op, kind)) }
}

/// A tensor of one element becomes that element.
fn constant(lw: &mut Lowering, op: arith::Constant) -> Lowered {
    let source = op.result_type();
    let holds_one = source.is_tensor(lw.cx) && source.element_count(lw.cx) == Some(1);
    let ty = lw.convert_type(if holds_one { source.scalar(lw.cx) } else { source })?;
    lw.convert_constant(ty, op.value())
}

/// An op that can overflow, with its promises not to.
fn wrapping(lw: &mut Lowering, op: OpRef, kind: Binary, flags: Overflow) -> Value {
    let value = lw.binary(op, kind);
    for (flag, name) in [(Overflow::NSW, "no_signed_wrap"), (Overflow::NUW, "no_unsigned_wrap")] {
        // An emulated integer can overflow in its spare bits.
        if flags.contains(flag)
            && !lw.is_bool(value)
            && lw.emulated_width(op.result_type(), lw.ty(value)).is_none()
            && lw.conversion.target.allows_extension("SPV_KHR_no_integer_wrap_decoration")
        {
            lw.decorate(value, name, Attr::UNIT);
        }
    }
    value
}

fn negate(lw: &mut Lowering, op: arith::NegF) -> Lowered {
    lw.check_float(op.operand())?;
    Ok(lw.one_to_one(*op, spirv::FNegate::DEF))
}

fn select(lw: &mut Lowering, op: arith::Select) -> Value {
    let condition = lw.operand(op.condition());
    let then = lw.operand(op.true_value());
    let otherwise = lw.operand(op.false_value());
    lw.select(condition, then, otherwise)
}

/// An instruction that gives a struct of a low and a high half.
fn in_halves(lw: &mut Lowering, def: &'static OpDef, operands: [Value; 2]) -> [Value; 2] {
    let ty = lw.ty(operands[0]);
    let pair = spirv::types::plain_struct(lw.cx, &[ty, ty]);
    let pair = lw.simple(def, pair, &operands);
    [0, 1].map(|index| lw.extract(ty, pair, index))
}

/// An instruction whose whole result fits one value, cut in halves of `bits`.
fn in_one(lw: &mut Lowering, def: &'static OpDef, operands: [Value; 2], bits: u32) -> [Value; 2] {
    let whole = lw.emit(def, operands);
    [whole, lw.emit_with(spirv::ShiftRightLogical::DEF, whole, bits.into())]
}

fn add_with_carry(lw: &mut Lowering, op: arith::AddUIExtended) -> [Value; 2] {
    let ty = lw.converted_type(op.sum());
    let terms = [op.lhs(), op.rhs()].map(|term| lw.extended_number(term, Extension::Zero));
    let [sum, carry] = match lw.emulated_width(op.ty(op.sum()), lw.ty(terms[0])) {
        Some(bits) => in_one(lw, spirv::IAdd::DEF, terms, bits),
        None => in_halves(lw, spirv::IAddCarry::DEF, terms),
    };
    [lw.resize(sum, ty, Extension::Any), lw.compare_with(spirv::IEqual::DEF, carry, 1)]
}

fn multiply_wide(lw: &mut Lowering, old: [Value; 2], extension: Extension) -> [Value; 2] {
    let ty = lw.converted_type(old[0]);
    let factors = old.map(|factor| lw.extended_number(factor, extension));
    let holder = lw.ty(factors[0]);
    let holder_bits = width(lw.cx, holder);
    let wide = match extension {
        Extension::Sign => spirv::SMulExtended::DEF,
        _ => spirv::UMulExtended::DEF,
    };
    let halves = match lw.emulated_width(lw.old.ty(old[0]), holder) {
        None => in_halves(lw, wide, factors),
        Some(bits) if 2 * bits <= holder_bits => in_one(lw, spirv::IMul::DEF, factors, bits),
        // The high half starts among the spare bits of the low one.
        Some(bits) => {
            let [low, high] = in_halves(lw, wide, factors);
            let start = lw.emit_with(spirv::ShiftRightLogical::DEF, low, bits.into());
            let spare = holder_bits - bits;
            let rest = lw.emit_with(spirv::ShiftLeftLogical::DEF, high, spare.into());
            [low, lw.emit(spirv::BitwiseOr::DEF, [start, rest])]
        }
    };
    halves.map(|half| lw.resize(half, ty, Extension::Any))
}
