//! The integer arithmetic of addresses and masks, which is built only where it does not fold.

use spirel_ir::attrs::extend_bits;

use crate::prelude::*;
use crate::types::width;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Mul,
    SDiv,
    UDiv,
    UMod,
    And,
    ShiftLeft,
    ShiftRightArithmetic,
}

impl IntOp {
    fn def(self) -> &'static OpDef {
        match self {
            Self::Add => spirv::IAdd::DEF,
            Self::Mul => spirv::IMul::DEF,
            Self::SDiv => spirv::SDiv::DEF,
            Self::UDiv => spirv::UDiv::DEF,
            Self::UMod => spirv::UMod::DEF,
            Self::And => spirv::BitwiseAnd::DEF,
            Self::ShiftLeft => spirv::ShiftLeftLogical::DEF,
            Self::ShiftRightArithmetic => spirv::ShiftRightArithmetic::DEF,
        }
    }

    /// The right operand that leaves the left one as it is.
    fn identity(self) -> Option<i64> {
        match self {
            Self::Add | Self::ShiftLeft | Self::ShiftRightArithmetic => Some(0),
            Self::Mul | Self::SDiv | Self::UDiv => Some(1),
            Self::And => Some(-1),
            Self::UMod => None,
        }
    }

    /// Its result for integers of `width` bits, unless that is undefined.
    fn evaluate(self, left: i64, right: i64, width: u32) -> Option<i64> {
        let signed = |number| extend_bits(number, width, true);
        let unsigned = |number| extend_bits(number, width, false) as u64;
        let distance = u32::try_from(right).ok().filter(|&bits| bits < width);
        Some(match self {
            Self::Add => left.wrapping_add(right),
            Self::Mul => left.wrapping_mul(right),
            Self::SDiv => signed(left).checked_div(signed(right))?,
            Self::UDiv => unsigned(left).checked_div(unsigned(right))? as i64,
            Self::UMod => unsigned(left).checked_rem(unsigned(right))? as i64,
            Self::And => left & right,
            Self::ShiftLeft => left << distance?,
            Self::ShiftRightArithmetic => signed(left) >> distance?,
        })
    }
}

impl Lowering<'_> {
    pub fn fold(&mut self, op: IntOp, left: Value, right: Value) -> Value {
        let is_commutative = matches!(op, IntOp::Add | IntOp::Mul | IntOp::And);
        match (self.constant_int(left), self.constant_int(right)) {
            (_, Some(number)) if self.ty(left) == self.ty(right) => {
                self.fold_with(op, left, number)
            }
            (Some(number), None) if is_commutative => self.fold_with(op, right, number),
            // The distance of a shift may have another width than what is shifted.
            (Some(_), Some(number)) => self.fold_with(op, left, number),
            (None, Some(number)) if op.identity() == Some(number) => left,
            _ => self.emit(op.def(), [left, right]),
        }
    }

    /// `fold` with the constant `number` as the right operand.
    pub fn fold_with(&mut self, op: IntOp, left: Value, number: i64) -> Value {
        if op.identity() == Some(number) {
            return left;
        }
        let ty = self.ty(left);
        let known = match self.constant_int(left) {
            Some(left) => op.evaluate(left, number, width(self.cx, ty)),
            None => (op == IntOp::Mul && number == 0).then_some(0),
        };
        match known {
            Some(result) => self.int(ty, result),
            None => self.emit_with(op.def(), left, number),
        }
    }

    pub fn fold_not(&mut self, value: Value) -> Value {
        match self.constant_int(value) {
            Some(number) => self.int(self.ty(value), !number),
            None => self.emit(spirv::Not::DEF, [value]),
        }
    }
}
