//! Complex numbers as vectors of two, and their ops as real ones.

use std::ops::{Add, Div, Mul, Neg, Sub};

use spirel_dialects::Values;
use spirel_dialects::{arith, complex, math, vector};
use spirel_ir::{Body, Builder, Context, Op, OpDef, OpKind, Result, Type, TypeData, Value};
use spirel_math::{Num, SharedBuilder};

use super::Widths;
use super::retype::retype;
use crate::vector::legalize_vectors;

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

pub(crate) fn expand_complex(cx: &Context, body: &mut Body, widths: Widths) -> Result {
    if retype(body, |ty| without_complex(cx, ty)).is_none() {
        return Ok(());
    }
    for op in body.all_ops() {
        if body.op(op).def().dialect() == "complex" {
            replace(cx, body, op);
        }
    }
    // The target may lack what a `complex.bitcast` has become.
    legalize_vectors(cx, body, widths)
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
            complex::Tan::KIND => -self.times_i().tanh().times_i(),
            _ => self.tanh(),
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

    fn is_infinite(self) -> Num<'a, 'b> {
        self.re.abs().equals(f64::INFINITY) | self.im.abs().equals(f64::INFINITY)
    }

    fn is_finite(self) -> Num<'a, 'b> {
        self.re.abs().below(f64::INFINITY) & self.im.abs().below(f64::INFINITY)
    }

    fn unless(self, condition: Num<'a, 'b>, value: Self) -> Self {
        Self { re: self.re.unless(condition, value.re), im: self.im.unless(condition, value.im) }
    }

    /// Of an infinite number, 1 for each infinite part and 0 for the other, with their signs.
    fn direction(self) -> Self {
        self.map(|part| {
            part.constant(0.0).unless(part.abs().equals(f64::INFINITY), 1.0).copysign(part)
        })
    }

    /// A power of two that takes it away from the ends of the range. Vulkan's division is not
    /// defined for the largest divisors, and a product of the least numbers may be flushed.
    fn scale_for_division(self) -> Num<'a, 'b> {
        let format_limit = if self.re.is_double() { f64::MAX_EXP } else { f32::MAX_EXP };
        let size = self.re.abs() + self.im.abs();
        size.constant(1.0)
            .unless(size.above(2_f64.powi(format_limit - 4)), 1.0 / 16.0)
            .unless(size.below(2_f64.powi(60 - format_limit)), 2_f64.powi(60))
    }

    /// By its addition formula, which stays finite for a large real part.
    fn tanh(self) -> Self {
        let Self { re, im } = self;
        let h = re.apply(math::Tanh::DEF);
        let t = im.apply(math::Tan::DEF);
        let cosh = re.apply(math::Cosh::DEF);
        let general = Self { re: h * (t * t + 1.0), im: t / cosh / cosh }
            .map(|part| part / (h * h * t * t + 1.0));
        let at_infinity = Self { re: h, im: re.constant(0.0).copysign(t.unless(t.is_nan(), im)) };
        general
            .unless(re.abs().equals(f64::INFINITY), at_infinity)
            .unless(im.equals(0.0), Self { re: h, im })
    }

    /// Scaled by the longer side, so that no square overflows.
    fn abs(self) -> Num<'a, 'b> {
        let Self { re, im } = self.map(Num::abs);
        let long = re.with(arith::MaximumF::DEF, im);
        let short = re.with(arith::MinimumF::DEF, im);
        let ratio = short / long;
        (long * (ratio * ratio + 1.0).sqrt())
            .unless(long.equals(0.0), 0.0)
            .unless(self.is_infinite(), f64::INFINITY)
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

    /// Smith's algorithm, between scalings that keep each step in range, and the special cases of
    /// C's Annex G. Narrow parts go through `f32`.
    fn div(self, other: Self) -> Self {
        if self.re.width() < 32 {
            let widen = |z: Self| z.map(|part| part.cast(arith::ExtF::DEF, Type::F32));
            let quotient = widen(self) / widen(other);
            return quotient.map(|part| part.cast(arith::TruncF::DEF, self.re.scalar()));
        }
        let [own_scale, other_scale] = [self, other].map(Self::scale_for_division);
        let Self { re: a, im: b } = self.map(|part| part * own_scale);
        let Self { re: c, im: d } = other.map(|part| part * other_scale);
        let is_steep = d.abs().above(c.abs());
        let long = c.unless(is_steep, d);
        let short = d.unless(is_steep, c);
        let ratio = short / long;
        let flat = Self { re: a + b * ratio, im: b - a * ratio };
        let steep = Self { re: a * ratio + b, im: b * ratio - a };
        let quotient = flat
            .unless(is_steep, steep)
            .map(|part| part / (long + short * ratio) * (other_scale / own_scale));

        let infinity = a.constant(f64::INFINITY);
        let conjugate = |z: Self| Self { re: z.re, im: -z.im };
        let of_infinite = (self.direction() * conjugate(other)).map(|part| part * infinity);
        let by_infinite =
            (self * conjugate(other.direction())).map(|part| a.constant(0.0).copysign(part));
        let by_zero = self.map(|part| part * infinity.copysign(other.re));
        quotient
            .unless(self.is_infinite() & other.is_finite(), of_infinite)
            .unless(other.is_infinite() & self.is_finite(), by_infinite)
            .unless(other.is_zero(), by_zero)
    }
}
