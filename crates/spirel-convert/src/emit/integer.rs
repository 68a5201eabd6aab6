//! Integer arithmetic that takes more than one instruction, and integers of emulated width.
//!
//! A narrow integer that the target lacks lives in the low bits of a word, and the other bits may
//! be anything. An op that depends on them extends its operands first.

use crate::prelude::*;
use crate::types::width;

/// What an op takes the bits of an integer for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    /// The low bits of its result depend only on the low bits of the operand.
    Bits,
    Signed,
    Unsigned,
}

impl Lowering<'_> {
    /// The old value `old`, extended if its type is emulated.
    #[inline]
    pub fn read(&mut self, old: Value, reading: Reading) -> Lowered {
        let value = self.operand(old)?;
        Ok(self.extend(value, self.old.ty(old), reading))
    }

    /// Like `read`, but a boolean becomes a 32-bit integer.
    pub fn read_number(&mut self, old: Value, reading: Reading) -> Lowered {
        let value = self.read(old, reading)?;
        let ty = if self.is_bool(value) { self.like(value, Type::I32) } else { self.ty(value) };
        Ok(self.resize(value, ty, reading))
    }

    /// The width of the integers in the source type `source`, if `converted` has wider ones.
    pub fn emulated_width(&self, source: Type, converted: Type) -> Option<u32> {
        let bits = source.scalar(self.cx).int_width(self.cx);
        bits.filter(|&bits| bits < width(self.cx, converted))
    }

    /// Fills the spare bits of `value`, which stands for a value of the type `source`.
    #[inline]
    pub fn extend(&mut self, value: Value, source: Type, reading: Reading) -> Value {
        if reading == Reading::Bits {
            return value;
        }
        match self.emulated_width(source, self.ty(value)) {
            Some(bits) => self.extend_low_bits(value, bits, reading),
            None => value,
        }
    }

    pub fn extend_low_bits(&mut self, value: Value, bits: u32, reading: Reading) -> Value {
        let spare = i64::from(width(self.cx, self.ty(value)) - bits);
        match reading {
            Reading::Bits => value,
            Reading::Unsigned => self.folded_with(spirv::BitwiseAnd::DEF, value, (1 << bits) - 1),
            Reading::Signed => {
                let raised = self.folded_with(spirv::ShiftLeftLogical::DEF, value, spare);
                self.folded_with(spirv::ShiftRightArithmetic::DEF, raised, spare)
            }
        }
    }

    /// Extends or cuts an integer or a boolean to the type `ty`.
    pub fn resize(&mut self, value: Value, ty: Type, reading: Reading) -> Value {
        if self.ty(value) == ty {
            value
        } else if self.is_bool(value) {
            let zero = self.int(ty, 0);
            let one = self.int(ty, if reading == Reading::Signed { -1 } else { 1 });
            match self.body.constant(value).and_then(Attr::as_bool) {
                Some(true) => one,
                Some(false) => zero,
                None => self.select(value, one, zero),
            }
        } else if ty.scalar(self.cx) == Type::I1 {
            let low = self.emit_with(spirv::BitwiseAnd::DEF, value, 1);
            self.test_with(spirv::IEqual::DEF, low, 1)
        } else if width(self.cx, self.ty(value)) == width(self.cx, ty) {
            self.bitcast(ty, value)
        } else if reading == Reading::Unsigned {
            self.simple(spirv::UConvert::DEF, ty, &[value])
        } else {
            self.simple(spirv::SConvert::DEF, ty, &[value])
        }
    }

    /// Vulkan leaves `OpSRem` undefined for negative operands.
    pub(super) fn signed_remainder(&mut self, a: Value, b: Value) -> Value {
        if self.is_exact() && self.settings.opencl {
            return self.emit(spirv::SRem::DEF, [a, b]);
        }
        let abs = self.gl_or_cl(spirv::GLSAbs::DEF, spirv::CLSAbs::DEF);
        let sizes = [a, b].map(|operand| match self.constant_int(operand) {
            Some(0..) if self.is_exact() => operand,
            _ => self.emit(abs, [operand]),
        });
        let size = self.emit(spirv::UMod::DEF, sizes);
        // Not `a == abs(a)`, which holds for the lowest integer too.
        let is_negative = self.test_with(spirv::SLessThan::DEF, a, 0);
        let negated = self.emit(spirv::SNegate::DEF, [size]);
        self.select(is_negative, negated, size)
    }

    pub(super) fn unsigned_ceiling(&mut self, a: Value, b: Value) -> Value {
        let less = self.emit_with(spirv::ISub::DEF, a, 1);
        let quotient = self.emit(spirv::UDiv::DEF, [less, b]);
        let more = self.emit_with(spirv::IAdd::DEF, quotient, 1);
        let is_zero = self.test_with(spirv::IEqual::DEF, a, 0);
        let zero = self.int(self.ty(a), 0);
        self.select(is_zero, zero, more)
    }

    /// Moves the truncated quotient by one where truncation went the other way. Nothing overflows.
    pub(super) fn rounded_quotient(&mut self, a: Value, b: Value, upwards: bool) -> Value {
        let quotient = self.emit(spirv::SDiv::DEF, [a, b]);
        let product = self.emit(spirv::IMul::DEF, [quotient, b]);
        let is_inexact = self.test(spirv::INotEqual::DEF, [product, a]);
        let signs = self.emit(spirv::BitwiseXor::DEF, [a, b]);
        let (went_astray, step) = if upwards {
            (self.test_with(spirv::SGreaterThanEqual::DEF, signs, 0), 1)
        } else {
            (self.test_with(spirv::SLessThan::DEF, signs, 0), -1)
        };
        let moves = self.emit(spirv::LogicalAnd::DEF, [is_inexact, went_astray]);
        let moved = self.emit_with(spirv::IAdd::DEF, quotient, step);
        self.select(moves, moved, quotient)
    }

    /// The low bits of a scalar as a `ty`. A boolean counts as the integer 0 or 1.
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        let cx = self.cx;
        let from = self.ty(value);
        if from == ty || width(cx, from) == width(cx, ty) {
            self.bitcast(ty, value)
        } else if ty == Type::I1 {
            self.test_with(spirv::INotEqual::DEF, value, 0)
        } else if from.is_int(cx) && ty.is_int(cx) {
            self.resize(value, ty, Reading::Unsigned)
        } else if from.is_int(cx) {
            // Through a pair of halves, since the target may lack 16-bit integers.
            let pair = self.bitcast(cx.vector_type(&[2], ty), value);
            self.lane(pair, 0)
        } else if ty.is_int(cx) {
            let pair = self.splat(cx.vector_type(&[2], from), value);
            self.bitcast(ty, pair)
        } else {
            self.convert(spirv::FConvert::DEF, ty, value)
        }
    }
}
