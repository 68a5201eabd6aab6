//! Float arithmetic that takes more than one instruction.

use crate::prelude::*;
use crate::types::width;

impl Lowering<'_> {
    /// An op that rounds its result. Only `flags` let the driver fuse or reorder it.
    pub fn rounded<const N: usize>(
        &mut self,
        def: &'static OpDef,
        operands: [Value; N],
        flags: FastMath,
    ) -> Value {
        let value = self.emit(def, operands);
        let is_free = flags.contains(FastMath::CONTRACT) || flags.contains(FastMath::REASSOC);
        if self.is_exact() && !self.settings.opencl && !is_free {
            let cx = self.cx;
            let make = || cx.dict([cx.named("no_contraction", Attr::UNIT)]);
            let op = self.definition(value);
            let attrs = *self.shared.no_contraction.get_or_insert_with(make);
            self.set_attrs(op, attrs);
        }
        value
    }

    pub fn abs(&mut self, value: Value) -> Value {
        self.emit(self.gl_or_cl(spirv::GLFAbs::DEF, spirv::CLFAbs::DEF), [value])
    }

    /// `test` with the constant `number` as the second operand.
    pub fn test_float(&mut self, def: &'static OpDef, value: Value, number: f64) -> Value {
        let number = self.float(self.ty(value), number);
        self.test(def, [value, number])
    }

    /// The bits of a float, if the target has integers of its width.
    pub fn float_bits(&mut self, value: Value) -> Lowered {
        let int = self.cx.int_type(width(self.cx, self.ty(value)));
        self.settings.check_native(self.cx, int, None)?;
        Ok(self.bitcast(self.like(value, int), value))
    }

    /// Whether the sign bit is set.
    pub fn has_sign(&mut self, value: Value) -> Value {
        let bits = self.float_bits(value).unwrap_or_else(|_| {
            let single = self.convert(spirv::FConvert::DEF, self.like(value, Type::F32), value);
            self.bitcast(self.like(value, Type::I32), single)
        });
        self.test_with(spirv::SLessThan::DEF, bits, 0)
    }

    pub fn copy_sign(&mut self, size: Value, sign: Value) -> Value {
        let (Ok(size_bits), Ok(sign_bits)) = (self.float_bits(size), self.float_bits(sign)) else {
            let positive = self.abs(size);
            let is_negative = self.has_sign(sign);
            let negative = self.emit(spirv::FNegate::DEF, [positive]);
            return self.select(is_negative, negative, positive);
        };
        let ty = self.ty(size_bits);
        let sign_mask = i64::MIN >> (64 - width(self.cx, ty));
        let parts = [(size_bits, !sign_mask), (sign_bits, sign_mask)].map(|(bits, mask)| {
            let built_from = if self.is_exact() { ty } else { ty.scalar(self.cx) };
            let mask = self.int(built_from, mask);
            let mask = self.splat(ty, mask);
            self.emit(spirv::BitwiseAnd::DEF, [bits, mask])
        });
        let bits = self.emit(spirv::BitwiseOr::DEF, parts);
        self.bitcast(self.ty(size), bits)
    }

    /// The `minnumf` or `maxnumf` of `number`, which is no NaN, and `other`.
    pub(super) fn improve_on(&mut self, kind: Binary, number: Value, other: Value) -> Value {
        let beats = if kind == Binary::MaxNum {
            spirv::FOrdGreaterThan::DEF
        } else {
            spirv::FOrdLessThan::DEF
        };
        let is_better = self.test(beats, [other, number]);
        self.select(is_better, other, number)
    }

    pub(super) fn extremum(&mut self, kind: Binary, a: Value, b: Value, flags: FastMath) -> Value {
        let is_max = matches!(kind, Binary::MaxNum | Binary::Maximum);
        let keeps_nan = matches!(kind, Binary::Minimum | Binary::Maximum);
        let def = if is_max {
            self.gl_or_cl(spirv::GLFMax::DEF, spirv::CLFMax::DEF)
        } else {
            self.gl_or_cl(spirv::GLFMin::DEF, spirv::CLFMin::DEF)
        };
        let mut result = self.emit(def, [a, b]);
        if keeps_nan && self.is_exact() && !flags.contains(FastMath::NSZ) {
            result = self.order_zeros(result, a, b, is_max);
        }
        // OpenCL's instructions ignore a NaN; GLSL's may give either operand.
        if flags.contains(FastMath::NNAN) || self.settings.opencl && !keeps_nan {
            return result;
        }
        let is_nan = [a, b].map(|operand| self.test(spirv::IsNan::DEF, [operand]));
        let chosen = if keeps_nan { [a, b] } else { [b, a] };
        let result = self.select(is_nan[0], chosen[0], result);
        self.select(is_nan[1], chosen[1], result)
    }

    /// Of two equal operands, picks the one with the sign that is wanted.
    fn order_zeros(&mut self, result: Value, a: Value, b: Value, is_max: bool) -> Value {
        let is_negative = self.has_sign(a);
        let (if_negative, otherwise) = if is_max { (b, a) } else { (a, b) };
        let of_equals = self.select(is_negative, if_negative, otherwise);
        let are_equal = self.test(spirv::FOrdEqual::DEF, [a, b]);
        self.select(are_equal, of_equals, result)
    }

    /// Vulkan's `OpFRem` is `a - b * trunc(a / b)`, which is far off for a large quotient.
    pub(super) fn float_remainder(&mut self, a: Value, b: Value, flags: FastMath) -> Value {
        if !self.is_exact() || self.settings.opencl || flags.contains(FastMath::AFN) {
            return self.emit(spirv::FRem::DEF, [a, b]);
        }
        let size = self.abs(a);
        let divisor = self.abs(b);
        let ty = self.ty(a);
        let is_finite = self.test_float(spirv::FOrdLessThan::DEF, size, f64::INFINITY);
        let divides = self.test_float(spirv::FOrdGreaterThan::DEF, divisor, 0.0);
        let is_defined = self.emit(spirv::LogicalAnd::DEF, [is_finite, divides]);
        let zero = self.float(ty, 0.0);
        let one = self.float(ty, 1.0);
        let size = self.select(is_defined, size, zero);
        let divisor = self.select(is_defined, divisor, one);
        let rests: Values = (0..crate::types::lanes(self.cx, ty))
            .map(|lane| {
                let size = self.lane(size, lane);
                let divisor = self.lane(divisor, lane);
                self.long_division(size, divisor)
            })
            .collect();
        let rest = self.construct(ty, &rests);
        let signed = self.copy_sign(rest, a);
        let nan = self.float(ty, f64::NAN);
        self.select(is_defined, signed, nan)
    }

    /// Subtracts the divisor times a power of two only where that is over half of the rest, so
    /// that no step rounds.
    fn long_division(&mut self, size: Value, divisor: Value) -> Value {
        let strict = FastMath::NONE;
        let half = self.float(self.ty(size), 0.5);
        let (division, carried) = self.open_loop(&[size, divisor]);
        let rest = carried[0];
        let multiple = carried[1];
        let goes_on = self.test(spirv::FOrdGreaterThanEqual::DEF, [rest, divisor]);
        self.continue_if(&division, goes_on, &[]);
        let doubled = self.rounded(spirv::FAdd::DEF, [multiple, multiple], strict);
        let halved = self.rounded(spirv::FMul::DEF, [multiple, half], strict);
        let less = self.rounded(spirv::FSub::DEF, [rest, multiple], strict);
        let grows = self.test(spirv::FOrdLessThanEqual::DEF, [doubled, rest]);
        let fits = self.test(spirv::FOrdLessThanEqual::DEF, [multiple, rest]);
        let reduced = self.select(fits, less, rest);
        let next = [self.select(grows, rest, reduced), self.select(grows, doubled, halved)];
        self.close_loop(division, &next, &[rest])[0]
    }
}
