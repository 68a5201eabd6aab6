//! The `arith` dialect, but for its casts and comparisons.

use spirel_dialects::arith::{self, Overflow};

use super::{casts, compare};
use crate::prelude::*;

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    if let Some(kind) = Binary::of_arith(op.kind()) {
        let value = lw.binary(op, kind)?;
        if !lw.is_exact() {
            promise_no_wrap(lw, op, value);
        }
        return Ok(one(value));
    }
    let value = match op.kind() {
        arith::Constant::KIND => constant(lw, op, arith::Constant(op).value()),
        arith::NegF::KIND => one_to_one(lw, op, spirv::FNegate::DEF),
        arith::CmpI::KIND => compare::integers(lw, op, arith::CmpI(op).predicate()),
        arith::CmpF::KIND => compare::floats(lw, arith::CmpF(op)),
        arith::Select::KIND => select(lw, op),
        arith::AddUIExtended::KIND => return add_with_carry(lw, op),
        arith::MulSIExtended::KIND => {
            return multiply_wide(lw, op, spirv::SMulExtended::DEF, Reading::Signed);
        }
        arith::MulUIExtended::KIND => {
            return multiply_wide(lw, op, spirv::UMulExtended::DEF, Reading::Unsigned);
        }
        _ => casts::lower(lw, op),
    };
    value.map(one)
}

pub fn constant(lw: &mut Lowering, op: OpRef, value: Attr) -> Lowered {
    let source = op.result_type();
    let holds_one = source.is_tensor(lw.cx) && source.element_count(lw.cx) == Some(1);
    let ty = lw.convert_type(if holds_one { source.scalar(lw.cx) } else { source })?;
    lw.convert_constant(ty, value)
}

/// The instruction `def` on the op's own operands.
pub fn one_to_one(lw: &mut Lowering, op: OpRef, def: &'static OpDef) -> Lowered {
    lw.check_numeric(op.result_type())?;
    let ty = lw.result_type(op)?;
    let operands = lw.operands(op.operands())?;
    Ok(lw.simple(def, ty, &operands))
}

/// Passes on the op's overflow flags, where they hold for the converted type too.
fn promise_no_wrap(lw: &mut Lowering, op: OpRef, value: Value) {
    let flags = op.attr("overflowFlags").and_then(|flags| flags.as_enum::<Overflow>(lw.cx));
    for (flag, name) in [(Overflow::NSW, "no_signed_wrap"), (Overflow::NUW, "no_unsigned_wrap")] {
        if flags.unwrap_or_default().contains(flag)
            && !lw.is_bool(value)
            && lw.emulated_width(op.result_type(), lw.ty(value)).is_none()
            && lw.settings.target.allows_extension("SPV_KHR_no_integer_wrap_decoration")
        {
            lw.decorate(value, name, Attr::UNIT);
        }
    }
}

fn select(lw: &mut Lowering, op: OpRef) -> Lowered {
    lw.check_numeric(op.result_type())?;
    if lw.is_exact() && op.result_type().is_memref(lw.cx) {
        refuse!("a pointer cannot be chosen while the kernel runs");
    }
    let operands = lw.operands(op.operands())?;
    Ok(lw.select(operands[0], operands[1], operands[2]))
}

/// The low and the high half: by `narrow` where a word has room for both, else by `wide`.
fn in_halves(
    lw: &mut Lowering,
    op: OpRef,
    reading: Reading,
    [narrow, wide]: [&'static OpDef; 2],
) -> Lowered<[Value; 2]> {
    lw.check_numeric(op.result_type())?;
    let operands =
        [lw.read_number(op.operand(0), reading)?, lw.read_number(op.operand(1), reading)?];
    let ty = lw.ty(operands[0]);
    if let Some(bits) = lw.emulated_width(op.result_type(), ty) {
        let whole = lw.emit(narrow, operands);
        return Ok([whole, lw.emit_with(spirv::ShiftRightLogical::DEF, whole, bits.into())]);
    }
    let pair = spirv::types::plain_struct(lw.cx, &[ty, ty]);
    let pair = lw.simple(wide, pair, &operands);
    Ok([0, 1].map(|index| lw.extract(ty, pair, index)))
}

fn add_with_carry(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let ty = lw.result_type(op)?;
    let [sum, carry] =
        in_halves(lw, op, Reading::Unsigned, [spirv::IAdd::DEF, spirv::IAddCarry::DEF])?;
    Ok(smallvec![lw.resize(sum, ty, Reading::Bits), lw.test_with(spirv::IEqual::DEF, carry, 1)])
}

fn multiply_wide(
    lw: &mut Lowering,
    op: OpRef,
    def: &'static OpDef,
    reading: Reading,
) -> Lowered<Values> {
    let ty = lw.result_type(op)?;
    let halves = in_halves(lw, op, reading, [spirv::IMul::DEF, def])?;
    Ok(halves.into_iter().map(|half| lw.resize(half, ty, Reading::Bits)).collect())
}
