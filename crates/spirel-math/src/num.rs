//! Values with operators, so that a formula that builds ops reads like the formula.

use std::cell::RefCell;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use spirel_dialects::arith::{self, CmpFPredicate, CmpIPredicate};
use spirel_dialects::{Emit, Values, math, vector};
use spirel_ir::{Builder, OpDef, Type, Value};

/// A builder that all the values of a formula can reach.
pub type SharedBuilder<'b> = RefCell<Builder<'b>>;

/// A float, an integer or a truth value, or a vector of those. `>>` shifts zeros in.
#[derive(Clone, Copy)]
pub struct Num<'a, 'b> {
    pub b: &'a SharedBuilder<'b>,
    pub value: Value,
}

/// How many terms a series takes in `f32` and in `f64`.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub single: i32,
    pub double: i32,
}

/// The other operand of an op: a value, or a constant that takes the type of the first.
pub trait Operand<'a, 'b> {
    fn beside(self, first: Num<'a, 'b>) -> Num<'a, 'b>;
}

impl<'a, 'b> Operand<'a, 'b> for Num<'a, 'b> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a, 'b> Operand<'a, 'b> for f64 {
    fn beside(self, first: Num<'a, 'b>) -> Num<'a, 'b> {
        first.build(|b| arith::float_constant(b, b.ty(first.value), self))
    }
}

impl<'a, 'b> Operand<'a, 'b> for i64 {
    fn beside(self, first: Num<'a, 'b>) -> Num<'a, 'b> {
        first.build(|b| arith::int_constant(b, b.ty(first.value), self))
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $float:ident $int:ident;)*) => {$(
        impl<'a, 'b, T: Operand<'a, 'b>> $trait<T> for Num<'a, 'b> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                let def = if self.is_float() { arith::$float::DEF } else { arith::$int::DEF };
                self.with(def, other)
            }
        }
    )*};
}

operators! {
    Add add AddF AddI;
    Sub sub SubF SubI;
    Mul mul MulF MulI;
    Div div DivF DivSI;
    BitAnd bitand AndI AndI;
    BitOr bitor OrI OrI;
    BitXor bitxor XOrI XOrI;
    Shl shl ShLI ShLI;
    Shr shr ShRUI ShRUI;
}

impl Not for Num<'_, '_> {
    type Output = Self;

    fn not(self) -> Self {
        self ^ -1_i64
    }
}

impl Neg for Num<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.apply(arith::NegF::DEF)
    }
}

macro_rules! comparisons {
    ($($method:ident $float:ident $int:ident;)*) => {
        impl<'a, 'b> Num<'a, 'b> {$(
            pub fn $method(self, other: impl Operand<'a, 'b>) -> Self {
                let other = other.beside(self).value;
                let is_float = self.is_float();
                self.build(|b| {
                    if is_float {
                        arith::cmpf(b, CmpFPredicate::$float, self.value, other)
                    } else {
                        arith::cmpi(b, CmpIPredicate::$int, self.value, other)
                    }
                })
            }
        )*}
    };
}

// With a NaN, only `differs` holds.
comparisons! {
    equals Oeq Eq;
    differs Une Ne;
    below Olt Slt;
    above Ogt Sgt;
    at_least Oge Sge;
    below_unsigned Olt Ult;
}

impl<'a, 'b> Num<'a, 'b> {
    pub fn build(self, build: impl FnOnce(&mut Builder<'b>) -> Value) -> Self {
        Self { value: build(&mut self.b.borrow_mut()), ..self }
    }

    pub fn ty(self) -> Type {
        self.b.borrow().ty(self.value)
    }

    pub fn scalar(self) -> Type {
        self.ty().scalar(self.b.borrow().cx)
    }

    /// The bits of each number; 0 for an `index`, whose width is the target's.
    pub fn width(self) -> u32 {
        self.scalar().bit_width(self.b.borrow().cx).unwrap_or(0)
    }

    pub fn is_float(self) -> bool {
        self.scalar().is_float(self.b.borrow().cx)
    }

    pub fn is_double(self) -> bool {
        self.scalar() == Type::F64
    }

    /// A constant of the same type.
    pub fn constant(self, value: impl Operand<'a, 'b>) -> Self {
        value.beside(self)
    }

    /// The op `def` of one operand.
    pub fn apply(self, def: &'static OpDef) -> Self {
        self.build(|b| b.simple(def, b.ty(self.value), &[self.value]))
    }

    /// The op `def` of two operands.
    pub fn with(self, def: &'static OpDef, other: impl Operand<'a, 'b>) -> Self {
        let other = other.beside(self).value;
        self.build(|b| b.binary(def, self.value, other))
    }

    /// A cast to the same shape with another element; nothing if it has that already.
    pub fn cast(self, def: &'static OpDef, element: Type) -> Self {
        if self.scalar() == element {
            self
        } else {
            self.build(|b| {
                b.simple(def, b.ty(self.value).with_element(b.cx, element), &[self.value])
            })
        }
    }

    /// The bits of a float, as an integer of its width.
    pub fn to_bits(self) -> Self {
        let int = self.b.borrow().cx.int_type(self.width());
        self.cast(arith::Bitcast::DEF, int)
    }

    /// The float of the scalar type `float` that has these bits.
    pub fn to_float(self, float: Type) -> Self {
        self.cast(arith::Bitcast::DEF, float)
    }

    /// This integer at the width of `int`: cut, or else widened by the op `extend`.
    pub fn resize(self, int: Type, extend: &'static OpDef) -> Self {
        let narrows = int.bit_width(self.b.borrow().cx) < Some(self.width());
        self.cast(if narrows { arith::TruncI::DEF } else { extend }, int)
    }

    /// A shift to the right that keeps the sign.
    pub fn shift_signed(self, distance: impl Operand<'a, 'b>) -> Self {
        self.with(arith::ShRSI::DEF, distance)
    }

    /// One number of a vector of rank 1. A scalar is its own only lane.
    pub fn lane(self, at: i64) -> Self {
        let scalar = self.scalar();
        if self.ty() == scalar {
            return self;
        }
        self.build(|b| vector::Extract::build(b, scalar, self.value, &[], &[at]))
    }

    /// Applies a formula that takes only scalars to each lane. Its results have this type.
    pub(crate) fn by_lane<const N: usize>(self, formula: impl Fn(Self) -> [Self; N]) -> [Self; N] {
        self.by_lane_at(|_, lane| formula(lane))
    }

    /// The same for a formula that also takes the number of the lane.
    pub(crate) fn by_lane_at<const N: usize>(
        self,
        formula: impl Fn(i64, Self) -> [Self; N],
    ) -> [Self; N] {
        let ty = self.ty();
        let count = ty.element_count(self.b.borrow().cx);
        let Some(count) = count else { return formula(0, self) };
        let results: Vec<_> = (0..count).map(|at| formula(at, self.lane(at))).collect();
        std::array::from_fn(|result| {
            let lanes: Values = results.iter().map(|of_lane| of_lane[result].value).collect();
            self.build(|b| vector::FromElements::build(b, ty, &lanes))
        })
    }

    /// `value` where `condition` holds, and this elsewhere.
    pub fn unless(self, condition: Self, value: impl Operand<'a, 'b>) -> Self {
        let value = value.beside(self).value;
        self.build(|b| arith::select(b, condition.value, value, self.value))
    }

    pub fn abs(self) -> Self {
        self.apply(math::AbsF::DEF)
    }

    pub fn sqrt(self) -> Self {
        self.apply(math::Sqrt::DEF)
    }

    pub fn copysign(self, sign: Self) -> Self {
        self.with(math::CopySign::DEF, sign)
    }

    pub fn is_nan(self) -> Self {
        self.differs(self)
    }

    /// Whether the sign bit is set, as it is for a negative zero too.
    pub fn has_sign(self) -> Self {
        self.constant(1.0).copysign(self).below(0.0)
    }

    /// Kept within bounds; a NaN stays.
    pub fn clamp(self, low: f64, high: f64) -> Self {
        self.unless(self.below(low), low).unless(self.above(high), high)
    }

    pub fn mul_add(self, factor: Self, addend: impl Operand<'a, 'b>) -> Self {
        let addend = addend.beside(self).value;
        self.build(|b| {
            b.simple(math::Fma::DEF, b.ty(self.value), &[self.value, factor.value, addend])
        })
    }

    /// The sum of `coefficient(k) * self^k`, by Horner's rule.
    pub(crate) fn series(self, terms: Terms, coefficient: impl Fn(i32) -> f64) -> Self {
        let count = if self.is_double() { terms.double } else { terms.single };
        let last = count - 1;
        (0..last)
            .rev()
            .fold(self.constant(coefficient(last)), |sum, k| sum.mul_add(self, coefficient(k)))
    }
}
