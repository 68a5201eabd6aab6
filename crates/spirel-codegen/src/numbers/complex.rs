//! Complex numbers as vectors of two, and their ops as real ones.

use std::ops::{Add, Div, Mul, Neg, Sub};

use spirel_dialects::Values;
use spirel_dialects::{arith, complex, math, vector};
use spirel_ir::{Body, Builder, Context, Op, OpDef, OpKind, Type, TypeData, Value};
use spirel_math::{Num, SharedBuilder};

use super::retype::retype;

#[derive(Clone, Copy)]
struct Complex<'a, 'b> {
    re: Num<'a, 'b>,
    im: Num<'a, 'b>,
}

/// `ty`, with a vector of two in place of a complex number, in a memref too.
fn without_complex(cx: &Context, ty: Type) -> Type {
    let element = ty.as_memref(cx).map_or(ty, |memref| memref.element);
    match element.data(cx) {
        TypeData::Complex(part) => ty.with_element(cx, cx.vector_type(&[2], *part)),
        _ => ty,
    }
}

pub(crate) fn expand_complex(cx: &Context, body: &mut Body) {
    if retype(body, |ty| without_complex(cx, ty)).is_none() {
        return;
    }
    for op in body.all_ops() {
        if body.op(op).def().dialect() == "complex" {
            replace(cx, body, op);
        }
    }
}

fn replace(cx: &Context, body: &mut Body, id: Op) {
    let op = body.op(id);
    let kind = op.kind();
    let ty = op.result_type();
    let operands = Values::from_slice(op.operands());
    let parts = op
        .cast::<complex::Constant>()
        .map(|constant| cx.dense(ty, constant.value().iter().copied()));
    let b = SharedBuilder::new(Builder::before(cx, body, id));
    let number = |at: usize| Num { b: &b, value: operands[at] };
    let operand = |at| {
        let whole = number(at);
        let part = number(at).scalar();
        let [re, im] = [0, 1].map(|lane| {
            whole.build(|b| vector::Extract::build(b, part, whole.value, &[], &[lane]))
        });
        Complex { re, im }
    };
    let pack = |z: Complex| {
        vector::FromElements::build(&mut b.borrow_mut(), ty, &[z.re.value, z.im.value])
    };
    let result = match (kind, parts) {
        (_, Some(parts)) => arith::constant(&mut b.borrow_mut(), parts),
        (complex::Create::KIND, _) => pack(Complex { re: number(0), im: number(1) }),
        (complex::Bitcast::KIND, _) => reinterpret(&mut b.borrow_mut(), operands[0], ty),
        (complex::Re::KIND, _) => operand(0).re.value,
        (complex::Im::KIND, _) => operand(0).im.value,
        (complex::Abs::KIND, _) => operand(0).abs().value,
        (complex::Angle::KIND, _) => operand(0).angle().value,
        (complex::Equal::KIND, _) => {
            (operand(0).re.equals(operand(1).re) & operand(0).im.equals(operand(1).im)).value
        }
        (complex::NotEqual::KIND, _) => {
            (operand(0).re.differs(operand(1).re) | operand(0).im.differs(operand(1).im)).value
        }
        (complex::Powi::KIND, _) => {
            let exponent = number(1).cast(arith::SIToFP::DEF, ty.scalar(cx));
            pack(operand(0).pow(Complex { re: exponent, im: exponent.constant(0.0) }))
        }
        _ => pack(operand(0).function(kind, operand(operands.len() - 1))),
    };
    b.borrow_mut().replace_op(id, &[result]);
}

/// The bits of a vector of two as one number, or the reverse.
fn reinterpret(b: &mut Builder, value: Value, ty: Type) -> Value {
    let single = |ty| b.cx.vector_type(&[1], ty);
    match (b.ty(value).is_vector(b.cx), ty.is_vector(b.cx)) {
        (true, true) => vector::BitCast::build(b, ty, value),
        (true, false) => {
            let whole = vector::BitCast::build(b, single(ty), value);
            vector::Extract::build(b, ty, whole, &[], &[0])
        }
        (false, true) => {
            let whole = vector::Broadcast::build(b, single(b.ty(value)), value);
            vector::BitCast::build(b, ty, whole)
        }
        (false, false) => arith::Bitcast::build(b, ty, value),
    }
}

impl<'a, 'b> Complex<'a, 'b> {
    /// The result of the op `kind`. An op with one operand has no use for `other`.
    fn function(self, kind: OpKind, other: Self) -> Self {
        let Self { re, im } = self;
        let real = |def: &'static OpDef, x: Num<'a, 'b>| x.apply(def);
        let sin = |x| real(math::Sin::DEF, x);
        let cos = |x| real(math::Cos::DEF, x);
        let sinh = |x| real(math::Sinh::DEF, x);
        let cosh = |x| real(math::Cosh::DEF, x);
        match kind {
            complex::Add::KIND => self + other,
            complex::Sub::KIND => self - other,
            complex::Mul::KIND => self * other,
            complex::Div::KIND => self / other,
            complex::Pow::KIND => self.pow(other),
            complex::Atan2::KIND => {
                -((other + self.times_i()) / (other * other + self * self).sqrt()).log().times_i()
            }
            complex::Neg::KIND => -self,
            complex::Conj::KIND => Self { re, im: -im },
            complex::Sign::KIND => {
                self.map(|part| (part / self.abs()).unless(self.is_zero(), part))
            }
            complex::Sqrt::KIND => self.sqrt(),
            complex::Rsqrt::KIND => {
                Self { re: self.sqrt().re, im: -self.sqrt().im }.map(|part| part / self.abs())
            }
            complex::Exp::KIND => self.exp(),
            complex::Expm1::KIND => {
                let half_sine = sin(im * 0.5);
                Self {
                    re: real(math::ExpM1::DEF, re) * cos(im) - half_sine * half_sine * 2.0,
                    im: self.exp().im,
                }
            }
            complex::Log::KIND => self.log(),
            complex::Log1p::KIND => {
                let far = Self { re: re + 1.0, im }.log();
                let near = real(math::Log1p::DEF, re * (re + 2.0) + im * im) * 0.5;
                Self { re: far.re.unless(self.abs().below(0.5), near), ..far }
            }
            complex::Sin::KIND => Self { re: sin(re) * cosh(im), im: cos(re) * sinh(im) },
            complex::Cos::KIND => Self { re: cos(re) * cosh(im), im: -(sin(re) * sinh(im)) },
            complex::Tan::KIND => -self.times_i().function(complex::Tanh::KIND, other).times_i(),
            // `tanh`, by its addition formula, which stays finite for a large real part.
            _ => {
                let h = real(math::Tanh::DEF, re);
                let t = real(math::Tan::DEF, im);
                let shrunk = t / cosh(re) / cosh(re);
                Self { re: h * (t * t + 1.0), im: shrunk }.map(|part| part / (h * h * t * t + 1.0))
            }
        }
    }

    fn map(self, f: impl Fn(Num<'a, 'b>) -> Num<'a, 'b>) -> Self {
        Self { re: f(self.re), im: f(self.im) }
    }

    fn times_i(self) -> Self {
        Self { re: -self.im, im: self.re }
    }

    fn is_zero(self) -> Num<'a, 'b> {
        self.re.equals(0.0) & self.im.equals(0.0)
    }

    /// Scaled by the longer side, so that no square overflows.
    fn abs(self) -> Num<'a, 'b> {
        let Self { re, im } = self.map(Num::abs);
        let long = re.with(arith::MaximumF::DEF, im);
        let short = re.with(arith::MinimumF::DEF, im);
        let ratio = short / long;
        let is_infinite = re.equals(f64::INFINITY) | im.equals(f64::INFINITY);
        (long * (ratio * ratio + 1.0).sqrt())
            .unless(long.equals(0.0), 0.0)
            .unless(is_infinite, f64::INFINITY)
    }

    fn angle(self) -> Num<'a, 'b> {
        self.im.with(math::Atan2::DEF, self.re)
    }

    /// Computes the larger part first, and the other from it, so that nothing cancels.
    fn sqrt(self) -> Self {
        let large = (self.abs() * 0.5 + self.re.abs() * 0.5).sqrt();
        let small = (self.im.abs() * 0.5 / large).unless(large.equals(0.0), 0.0);
        let is_left = self.re.below(0.0);
        Self {
            re: large.unless(is_left, small),
            im: small.unless(is_left, large).copysign(self.im),
        }
    }

    fn exp(self) -> Self {
        let length = self.re.apply(math::Exp::DEF);
        let im = (length * self.im.apply(math::Sin::DEF)).unless(self.im.equals(0.0), self.im);
        Self { re: length * self.im.apply(math::Cos::DEF), im }
    }

    fn log(self) -> Self {
        Self { re: self.abs().apply(math::Log::DEF), im: self.angle() }
    }

    fn pow(self, exponent: Self) -> Self {
        let power = (self.log() * exponent)
            .exp()
            .map(|part| part.unless(self.is_zero() & exponent.re.above(0.0), 0.0));
        Self {
            re: power.re.unless(exponent.is_zero(), 1.0),
            im: power.im.unless(exponent.is_zero(), 0.0),
        }
    }
}

impl Neg for Complex<'_, '_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.map(Num::neg)
    }
}

impl Add for Complex<'_, '_> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

impl Sub for Complex<'_, '_> {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { re: self.re - other.re, im: self.im - other.im }
    }
}

impl Mul for Complex<'_, '_> {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self {
            re: self.re * other.re - self.im * other.im,
            im: self.im * other.re + self.re * other.im,
        }
    }
}

impl Div for Complex<'_, '_> {
    type Output = Self;

    /// With the divisor scaled to at most 1, so that its square neither overflows nor vanishes.
    fn div(self, other: Self) -> Self {
        let scale = other.re.abs().with(arith::MaximumF::DEF, other.im.abs());
        let unit = other.map(|part| part / scale);
        let length = (unit.re * unit.re + unit.im * unit.im) * scale;
        let quotient = (self * Self { re: unit.re, im: -unit.im }).map(|part| part / length);
        let by_zero = self.map(|part| part * part.constant(f64::INFINITY).copysign(other.re));
        Self {
            re: quotient.re.unless(other.is_zero(), by_zero.re),
            im: quotient.im.unless(other.is_zero(), by_zero.im),
        }
    }
}
