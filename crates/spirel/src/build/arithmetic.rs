//! The ops on numbers. Each takes the signed, unsigned or float form that its Rust type calls for.

use spirel_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use spirel_dialects::math;
use spirel_ir::{OpDef, Type};

use super::number::sealed::Class;
use super::number::{Bits, Float, Integer, Number, Scalar, attr_of, type_of};
use super::{KernelBuilder, Value};

macro_rules! binary {
    ($($(#[$doc:meta])* $name:ident<$bound:ident> = $float:ty, $signed:ty, $unsigned:ty;)*) => {
        impl KernelBuilder {$(
            $(#[$doc])*
            pub fn $name<T: $bound>(&mut self, left: Value<T>, right: Value<T>) -> Value<T> {
                let operands = [self.own(left), self.own(right)];
                self.simple([<$float>::DEF, <$signed>::DEF, <$unsigned>::DEF][T::CLASS as usize], &operands)
            }
        )*}
    };
}

binary! {
    /// The sum. Integers wrap.
    add<Number> = arith::AddF, arith::AddI, arith::AddI;
    /// The difference. Integers wrap.
    sub<Number> = arith::SubF, arith::SubI, arith::SubI;
    /// The product. Integers wrap.
    mul<Number> = arith::MulF, arith::MulI, arith::MulI;
    /// The quotient; for integers, rounded toward zero.
    div<Number> = arith::DivF, arith::DivSI, arith::DivUI;
    /// The remainder, which has the sign of `left`.
    rem<Number> = arith::RemF, arith::RemSI, arith::RemUI;
    /// The lesser. A NaN is passed over.
    min<Number> = arith::MinNumF, arith::MinSI, arith::MinUI;
    /// The greater. A NaN is passed over.
    max<Number> = arith::MaxNumF, arith::MaxSI, arith::MaxUI;
    /// `left` to the power of `right`.
    pow<Number> = math::PowF, math::IPowI, math::IPowI;
    /// The bits that are set in both.
    and<Bits> = arith::AndI, arith::AndI, arith::AndI;
    /// The bits that are set in either.
    or<Bits> = arith::OrI, arith::OrI, arith::OrI;
    /// The bits that are set in just one.
    xor<Bits> = arith::XOrI, arith::XOrI, arith::XOrI;
    /// Shifts left, by less than the width.
    shl<Integer> = arith::ShLI, arith::ShLI, arith::ShLI;
    /// Shifts right, by less than the width. A signed number keeps its sign.
    shr<Integer> = arith::ShRSI, arith::ShRSI, arith::ShRUI;
}

macro_rules! comparisons {
    ($($(#[$doc:meta])* $name:ident = $float:ident, $signed:ident, $unsigned:ident;)*) => {
        impl KernelBuilder {$(
            $(#[$doc])*
            pub fn $name<T: Number>(&mut self, left: Value<T>, right: Value<T>) -> Value<bool> {
                let left = self.own(left);
                let right = self.own(right);
                self.emit(|b| match T::CLASS {
                    Class::Float => arith::cmpf(b, CmpFPredicate::$float, left, right),
                    Class::Signed => arith::cmpi(b, CmpIPredicate::$signed, left, right),
                    Class::Unsigned => arith::cmpi(b, CmpIPredicate::$unsigned, left, right),
                })
            }
        )*}
    };
}

comparisons! {
    /// `left == right`.
    eq = Oeq, Eq, Eq;
    /// `left != right`.
    ne = Une, Ne, Ne;
    /// `left < right`.
    lt = Olt, Slt, Ult;
    /// `left <= right`.
    le = Ole, Sle, Ule;
    /// `left > right`.
    gt = Ogt, Sgt, Ugt;
    /// `left >= right`.
    ge = Oge, Sge, Uge;
}

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident = $op:ty;)*) => {
        impl KernelBuilder {$(
            $(#[$doc])*
            pub fn $name<T: Float>(&mut self, value: Value<T>) -> Value<T> {
                let operands = [self.own(value)];
                self.simple(<$op>::DEF, &operands)
            }
        )*}
    };
}

functions! {
    /// The value with the other sign.
    neg = arith::NegF;
    /// The magnitude.
    abs = math::AbsF;
    /// Rounds down.
    floor = math::Floor;
    /// Rounds up.
    ceil = math::Ceil;
    /// The square root.
    sqrt = math::Sqrt;
    /// e to the power of the value.
    exp = math::Exp;
    /// The natural logarithm.
    log = math::Log;
    /// The sine.
    sin = math::Sin;
    /// The cosine.
    cos = math::Cos;
    /// The hyperbolic tangent.
    tanh = math::Tanh;
    /// The error function.
    erf = math::Erf;
}

impl KernelBuilder {
    fn simple<T: Scalar>(
        &mut self,
        def: &'static OpDef,
        operands: &[spirel_ir::Value],
    ) -> Value<T> {
        self.emit(|b| b.simple(def, type_of::<T>(b.cx), operands))
    }

    /// A constant.
    pub fn constant<T: Scalar>(&mut self, value: T) -> Value<T> {
        if T::BITS == 0 && u32::try_from(value.to_bits()).is_err() {
            self.mistake
                .get_or_insert(format!("the index {} needs more than 32 bits", value.to_bits()));
        }
        self.emit(|b| arith::constant(b, attr_of(b.cx, value)))
    }

    /// The value with each bit flipped.
    pub fn not<T: Bits>(&mut self, value: Value<T>) -> Value<T> {
        let ones =
            self.emit(|b| arith::constant(b, b.cx.scalar_from_bits(type_of::<T>(b.cx), u64::MAX)));
        self.xor(value, ones)
    }

    /// `a * b + c`, which may be rounded just once.
    pub fn fma<T: Float>(&mut self, a: Value<T>, b: Value<T>, c: Value<T>) -> Value<T> {
        let operands = [a, b, c].map(|value| self.own(value));
        self.simple(math::Fma::DEF, &operands)
    }

    /// One of two values.
    pub fn select<T: Scalar>(
        &mut self,
        condition: Value<bool>,
        if_true: Value<T>,
        if_false: Value<T>,
    ) -> Value<T> {
        let operands = [self.own(condition), self.own(if_true), self.own(if_false)];
        self.simple(arith::Select::DEF, &operands)
    }

    /// Converts as Rust's `as` does, but a float beyond the integer's range gives no defined value.
    pub fn cast<From: Scalar, To: Number>(&mut self, value: Value<From>) -> Value<To> {
        let by_sign =
            |class, signed, unsigned| if class == Class::Signed { signed } else { unsigned };
        let value = self.own(value);
        let from_float = From::CLASS == Class::Float;
        let to_float = To::CLASS == Class::Float;
        self.emit(|b| {
            let to = type_of::<To>(b.cx);
            let index_cast = by_sign(From::CLASS, arith::IndexCast::DEF, arith::IndexCastUI::DEF);
            let (def, through) = match (from_float, to_float) {
                _ if b.ty(value) == to => return value,
                (true, true) => (
                    if To::BITS > From::BITS { arith::ExtF::DEF } else { arith::TruncF::DEF },
                    None,
                ),
                (true, false) if to == Type::INDEX => (index_cast, Some(arith::FPToUI::DEF)),
                (true, false) => (by_sign(To::CLASS, arith::FPToSI::DEF, arith::FPToUI::DEF), None),
                (false, true) => (
                    by_sign(From::CLASS, arith::SIToFP::DEF, arith::UIToFP::DEF),
                    (From::BITS == 0).then_some(index_cast),
                ),
                _ if From::BITS == 0 || To::BITS == 0 => (index_cast, None),
                _ if To::BITS < From::BITS => (arith::TruncI::DEF, None),
                _ => (by_sign(From::CLASS, arith::ExtSI::DEF, arith::ExtUI::DEF), None),
            };
            // No op goes straight between `index` and a float.
            let value = through.map_or(value, |first| b.simple(first, Type::I32, &[value]));
            b.simple(def, to, &[value])
        })
    }
}
