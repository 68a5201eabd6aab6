//! Integer divisions that take more than one instruction.

use crate::prelude::*;

impl Lowering<'_> {
    /// Vulkan leaves `OpSRem` undefined for negative operands.
    pub(super) fn signed_remainder(&mut self, dividend: Value, divisor: Value) -> Value {
        if self.is_opencl() {
            return self.emit(spirv::SRem::DEF, [dividend, divisor]);
        }
        let magnitudes = [dividend, divisor].map(|operand| match self.constant_int(operand) {
            Some(0..) => operand,
            _ => self.emit(spirv::GLSAbs::DEF, [operand]),
        });
        let magnitude = self.emit(spirv::UMod::DEF, magnitudes);
        // Not `x == abs(x)`, which holds for the lowest integer too.
        let is_negative = self.compare_with(spirv::SLessThan::DEF, dividend, 0);
        let negated = self.emit(spirv::SNegate::DEF, [magnitude]);
        self.select(is_negative, negated, magnitude)
    }

    /// `(x - 1) / y + 1`, since `(x + y - 1) / y` can overflow.
    pub(super) fn unsigned_ceiling(&mut self, dividend: Value, divisor: Value) -> Value {
        let lesser = self.emit_with(spirv::ISub::DEF, dividend, 1);
        let quotient = self.emit(spirv::UDiv::DEF, [lesser, divisor]);
        let rounded = self.emit_with(spirv::IAdd::DEF, quotient, 1);
        let is_zero = self.compare_with(spirv::IEqual::DEF, dividend, 0);
        let zero = self.int(self.ty(dividend), 0);
        self.select(is_zero, zero, rounded)
    }

    /// The quotient, rounded up if `step` is 1 and down if it is -1. Nothing overflows.
    pub(super) fn rounded_quotient(&mut self, dividend: Value, divisor: Value, step: i64) -> Value {
        let quotient = self.emit(spirv::SDiv::DEF, [dividend, divisor]);
        let product = self.emit(spirv::IMul::DEF, [quotient, divisor]);
        let is_inexact = self.compare(spirv::INotEqual::DEF, [product, dividend]);
        // Division truncates toward zero, so only a quotient on the far side of zero needs a step.
        let signs = self.emit(spirv::BitwiseXor::DEF, [dividend, divisor]);
        let side = if step > 0 { spirv::SGreaterThanEqual::DEF } else { spirv::SLessThan::DEF };
        let is_on_far_side = self.compare_with(side, signs, 0);
        let needs_step = self.emit(spirv::LogicalAnd::DEF, [is_inexact, is_on_far_side]);
        let stepped = self.emit_with(spirv::IAdd::DEF, quotient, step);
        self.select(needs_step, stepped, quotient)
    }
}
