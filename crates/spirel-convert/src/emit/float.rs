//! Float arithmetic that takes more than one instruction.

use crate::driver::Invariant;
use crate::prelude::*;
use crate::types::width;

impl Lowering<'_> {
    /// Refuses an old value whose floats have become integers, as 8-bit ones do.
    pub fn check_float(&mut self, old: Value) -> Lowered<()> {
        let cx = self.cx;
        match self.converted_type(old) {
            ty if ty == Type::F32 || ty.scalar(cx).is_float(cx) => Ok(()),
            _ => refuse!("the target has no arithmetic on {}", cx.show(self.old.ty(old))),
        }
    }

    /// An op that rounds its result. Only `flags` let the driver fuse or reorder it.
    pub fn rounded(&mut self, def: &'static OpDef, operands: [Value; 2], flags: FastMath) -> Value {
        let value = self.emit(def, operands);
        if !flags.contains(FastMath::CONTRACT) && !flags.contains(FastMath::REASSOC) {
            let op = self.definition(value);
            self.strict_ops.push(op);
        }
        value
    }

    pub fn abs(&mut self, value: Value) -> Value {
        self.emit(self.gl_or_cl(spirv::GLFAbs::DEF, spirv::CLFAbs::DEF), [value])
    }

    /// An op that tests each lane for a class of floats.
    pub fn classify(&mut self, def: &'static OpDef, value: Value) -> Value {
        let ty = self.shaped_like(value, Type::I1);
        self.simple(def, ty, &[value])
    }

    pub fn is_nan(&mut self, value: Value) -> Value {
        self.classify(spirv::IsNan::DEF, value)
    }

    /// `compare` with the constant `number` as the second operand.
    pub fn compare_float(&mut self, def: &'static OpDef, value: Value, number: f64) -> Value {
        let number = self.float(self.ty(value), number);
        self.compare(def, [value, number])
    }

    /// The integers with the shape and the width of `floats`, if the target has them.
    pub fn bits_type(&self, floats: Type) -> Lowered<Type> {
        let int = self.cx.int_type(width(self.cx, floats));
        self.conversion.check_native(self.cx, int, None)?;
        Ok(floats.with_element(self.cx, int))
    }

    /// Whether the sign bit is set.
    pub fn has_sign(&mut self, value: Value) -> Value {
        let bits = match self.bits_type(self.ty(value)) {
            Ok(ty) => self.bitcast(ty, value),
            // A conversion keeps the sign, and every target has 32-bit integers.
            Err(_) => {
                let single = self.shaped_like(value, Type::F32);
                let single = self.convert(spirv::FConvert::DEF, single, value);
                self.bitcast(self.shaped_like(value, Type::I32), single)
            }
        };
        self.compare_with(spirv::SLessThan::DEF, bits, 0)
    }

    /// `magnitude`, which has no sign, negated where `is_negative` holds.
    pub fn with_sign(&mut self, magnitude: Value, is_negative: Value) -> Value {
        let negated = self.emit(spirv::FNegate::DEF, [magnitude]);
        self.select(is_negative, negated, magnitude)
    }

    pub fn copy_sign(&mut self, value: Value, sign: Value) -> Value {
        let Ok(ty) = self.bits_type(self.ty(value)) else {
            let magnitude = self.abs(value);
            let is_negative = self.has_sign(sign);
            return self.with_sign(magnitude, is_negative);
        };
        let sign_mask = i64::MIN >> (64 - width(self.cx, ty));
        let parts = [(value, !sign_mask), (sign, sign_mask)].map(|(float, mask)| {
            let bits = self.bitcast(ty, float);
            let mask = self.int(ty.scalar(self.cx), mask);
            let mask = self.once(Invariant::Splat(ty, mask), |lw| lw.splat(ty, mask));
            self.emit(spirv::BitwiseAnd::DEF, [bits, mask])
        });
        let bits = self.emit(spirv::BitwiseOr::DEF, parts);
        self.bitcast(self.ty(value), bits)
    }

    /// The `minnumf` or `maxnumf` of `number`, which is no NaN, and `other`. An ordered
    /// comparison is false for a NaN, so no other test is needed.
    pub(super) fn extremum_of_number(
        &mut self,
        kind: Binary,
        number: Value,
        other: Value,
    ) -> Value {
        let beats = match kind {
            Binary::MaxNum => spirv::FOrdGreaterThan::DEF,
            _ => spirv::FOrdLessThan::DEF,
        };
        let is_better = self.compare(beats, [other, number]);
        self.select(is_better, other, number)
    }

    /// The `minimum`, `maximum`, `minimumNumber` or `maximumNumber` of IEEE 754.
    pub(super) fn extremum(&mut self, kind: Binary, a: Value, b: Value, flags: FastMath) -> Value {
        let is_max = matches!(kind, Binary::MaxNum | Binary::Maximum);
        let keeps_nan = matches!(kind, Binary::Minimum | Binary::Maximum);
        let def = if is_max {
            self.gl_or_cl(spirv::GLFMax::DEF, spirv::CLFMax::DEF)
        } else {
            self.gl_or_cl(spirv::GLFMin::DEF, spirv::CLFMin::DEF)
        };
        let mut result = self.emit(def, [a, b]);
        // The instructions take the two zeros for equal, so of equal operands the sign decides.
        if keeps_nan && !flags.contains(FastMath::NSZ) {
            let is_negative = self.has_sign(a);
            let [if_negative, otherwise] = if is_max { [b, a] } else { [a, b] };
            let of_equals = self.select(is_negative, if_negative, otherwise);
            let are_equal = self.compare(spirv::FOrdEqual::DEF, [a, b]);
            result = self.select(are_equal, of_equals, result);
        }
        // OpenCL's instructions ignore a NaN; GLSL's may give either operand.
        if flags.contains(FastMath::NNAN) || self.is_opencl() && !keeps_nan {
            return result;
        }
        let a_is_nan = self.is_nan(a);
        let b_is_nan = self.is_nan(b);
        let result = self.select(a_is_nan, if keeps_nan { a } else { b }, result);
        self.select(b_is_nan, if keeps_nan { b } else { a }, result)
    }
}
