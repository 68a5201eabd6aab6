//! Integers of a width that the target lacks, and changes of width.
//!
//! Such an integer lives in the low bits of a wider one, and the spare bits may be anything. So a
//! sum, a product or a truncation costs nothing, and an op that depends on the spare bits extends
//! its operands first.

use crate::prelude::*;
use crate::types::width;

/// What an op needs in the spare bits of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    /// The low bits of its result depend only on the low bits of the operand.
    Any,
    Sign,
    Zero,
}

/// The mask of the lowest `count` bits, from 1 to 64.
pub fn low_bits(count: u32) -> i64 {
    (u64::MAX >> (64 - count)) as i64
}

impl Lowering<'_> {
    /// The old value `old`, extended if its type is emulated.
    #[inline]
    pub fn extended(&mut self, old: Value, extension: Extension) -> Value {
        let value = self.operand(old);
        self.extend(value, self.old.ty(old), extension)
    }

    /// Like `extended`, but a boolean becomes a 32-bit integer.
    pub fn extended_number(&mut self, old: Value, extension: Extension) -> Value {
        let value = self.extended(old, extension);
        if !self.is_bool(value) {
            return value;
        }
        self.resize(value, self.shaped_like(value, Type::I32), extension)
    }

    /// The width of the integers in the source type `source`, if `converted` has wider ones.
    pub fn emulated_width(&self, source: Type, converted: Type) -> Option<u32> {
        let bits = source.scalar(self.cx).int_width(self.cx);
        bits.filter(|&bits| bits < width(self.cx, converted))
    }

    /// Fills the spare bits of `value`, which stands for a value of the type `source`.
    #[inline]
    pub fn extend(&mut self, value: Value, source: Type, extension: Extension) -> Value {
        if extension == Extension::Any {
            return value;
        }
        match self.emulated_width(source, self.ty(value)) {
            Some(bits) => self.extend_low_bits(value, bits, extension),
            None => value,
        }
    }

    pub fn extend_low_bits(&mut self, value: Value, bits: u32, extension: Extension) -> Value {
        match extension {
            Extension::Any => value,
            Extension::Zero => self.fold_with(IntOp::And, value, low_bits(bits)),
            Extension::Sign => {
                let spare = i64::from(width(self.cx, self.ty(value)) - bits);
                let raised = self.fold_with(IntOp::ShiftLeft, value, spare);
                self.fold_with(IntOp::ShiftRightArithmetic, raised, spare)
            }
        }
    }

    /// Extends or truncates an integer or a boolean to the type `ty`.
    pub fn resize(&mut self, value: Value, ty: Type, extension: Extension) -> Value {
        if self.ty(value) == ty {
            value
        } else if self.is_bool(value) {
            let if_true = if extension == Extension::Sign { -1 } else { 1 };
            self.bool_to_int(value, ty, if_true)
        } else if ty.scalar(self.cx) == Type::I1 {
            let lowest = self.emit_with(spirv::BitwiseAnd::DEF, value, 1);
            self.compare_with(spirv::IEqual::DEF, lowest, 1)
        } else if width(self.cx, self.ty(value)) == width(self.cx, ty) {
            // Only the signedness differs.
            self.bitcast(ty, value)
        } else if extension == Extension::Zero {
            self.simple(spirv::UConvert::DEF, ty, &[value])
        } else {
            self.simple(spirv::SConvert::DEF, ty, &[value])
        }
    }

    fn bool_to_int(&mut self, value: Value, ty: Type, if_true: i64) -> Value {
        if let Some(known) = self.known_constant(value).and_then(Attr::as_bool) {
            return self.int(ty, if known { if_true } else { 0 });
        }
        let zero = self.int(ty, 0);
        let nonzero = self.int(ty, if_true);
        self.select(value, nonzero, zero)
    }

    /// The low bits of a scalar as a `ty`. A boolean counts as the integer 0 or 1.
    #[inline]
    pub fn reinterpret(&mut self, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.reinterpret_other(value, ty) }
    }

    fn reinterpret_other(&mut self, value: Value, ty: Type) -> Value {
        let cx = self.cx;
        let from = self.ty(value);
        if width(cx, from) == width(cx, ty) {
            self.bitcast(ty, value)
        } else if ty == Type::I1 {
            self.compare_with(spirv::INotEqual::DEF, value, 0)
        } else if from.is_int(cx) && ty.is_int(cx) {
            self.resize(value, ty, Extension::Zero)
        } else if from.is_int(cx) {
            // Through a pair of halves, since the target may lack 16-bit integers.
            let pair = self.bitcast(cx.vector_type(&[2], ty), value);
            self.lane(pair, 0)
        } else if ty.is_int(cx) {
            let pair = self.splat(cx.vector_type(&[2], from), value);
            self.bitcast(ty, pair)
        } else {
            // A 16-bit float that the target can store, but computes in `f32`.
            self.convert(spirv::FConvert::DEF, ty, value)
        }
    }
}
