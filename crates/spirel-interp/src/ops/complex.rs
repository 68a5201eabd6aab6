//! The `complex` dialect. A complex number is two slots, the real part first.

use num_complex::Complex64 as C;
use spirel_dialects::complex;
use spirel_ir::{OpKind, OpRef, Result};

use crate::Number;
use crate::translate::{Translator, unsupported};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let result = t.slots(op.result(0));
    let operands = t.all(op.operands());
    let to = t.number(op.result(0))?;
    match op.kind() {
        complex::Constant::KIND => return super::arithmetic::translate(t, op),
        complex::Create::KIND | complex::Re::KIND => t.copy(result, operands),
        complex::Im::KIND => t.copy(result, [operands[1]]),
        complex::Bitcast::KIND => super::vector::bitcast(t, op)?,
        kind => {
            let function = function(kind).ok_or_else(|| unsupported(op))?;
            let first = op.operand(0);
            let last = op.operand(op.operands().len() - 1);
            let a = (t.slots(first), t.number(first)?);
            let b = (t.slots(last), t.number(last)?);
            t.compute(move |slots| {
                let value =
                    function(read(&slots[a.0.clone()], a.1), read(&slots[b.0.clone()], b.1));
                result
                    .clone()
                    .zip([value.re, value.im])
                    .for_each(|(slot, part)| slots[slot] = to.encode(part));
            });
        }
    }
    Ok(())
}

/// A real operand has no imaginary part.
fn read(parts: &[i64], number: Number) -> C {
    C::new(number.decode(parts[0]), parts.get(1).map_or(0.0, |&part| number.decode(part)))
}

/// A real or boolean result is the real part; an op of one operand ignores the second.
fn function(kind: OpKind) -> Option<fn(C, C) -> C> {
    Some(match kind {
        complex::Add::KIND => |a, b| a + b,
        complex::Sub::KIND => |a, b| a - b,
        complex::Mul::KIND => |a, b| a * b,
        complex::Div::KIND => divide,
        complex::Pow::KIND | complex::Powi::KIND => C::powc,
        complex::Atan2::KIND => |a, b| -C::I * ((b + C::I * a) / (a * a + b * b).sqrt()).ln(),
        complex::Equal::KIND => |a, b| f64::from(a == b).into(),
        complex::NotEqual::KIND => |a, b| f64::from(a != b).into(),
        complex::Abs::KIND => |a, _| a.norm().into(),
        complex::Angle::KIND => |a, _| a.arg().into(),
        complex::Conj::KIND => |a, _| a.conj(),
        complex::Neg::KIND => |a, _| -a,
        complex::Sign::KIND => |a, _| if a == C::ZERO { a } else { a / a.norm() },
        complex::Sqrt::KIND => |a, _| a.sqrt(),
        complex::Rsqrt::KIND => |a, _| a.sqrt().finv(),
        complex::Exp::KIND => |a, _| a.exp(),
        complex::Expm1::KIND => |a, _| {
            let half_sine = libm::sin(a.im / 2.0);
            C::new(
                libm::expm1(a.re) * libm::cos(a.im) - 2.0 * half_sine * half_sine,
                libm::exp(a.re) * libm::sin(a.im),
            )
        },
        complex::Log::KIND => |a, _| a.ln(),
        complex::Log1p::KIND => |a, _| {
            C::new(libm::log1p(2.0 * a.re + a.norm_sqr()) / 2.0, libm::atan2(a.im, 1.0 + a.re))
        },
        complex::Sin::KIND => |a, _| a.sin(),
        complex::Cos::KIND => |a, _| a.cos(),
        complex::Tan::KIND => |a, _| {
            let turned = tanh(C::new(-a.im, a.re));
            C::new(turned.im, -turned.re)
        },
        complex::Tanh::KIND => |a, _| tanh(a),
        _ => return None,
    })
}

/// As C's Annex G has it: both sides are scaled by powers of two, and an infinity stays one.
fn divide(dividend: C, divisor: C) -> C {
    let map = |z: C, f: &dyn Fn(f64) -> f64| C::new(f(z.re), f(z.im));
    let is_infinite = |z: C| z.re.is_infinite() || z.im.is_infinite();
    let direction = |z| map(z, &|part| f64::from(part.is_infinite()).copysign(part));
    if divisor == C::ZERO {
        return dividend * f64::INFINITY.copysign(divisor.re);
    } else if is_infinite(dividend) && divisor.is_finite() {
        return direction(dividend) * divisor.conj() * f64::INFINITY;
    } else if is_infinite(divisor) && dividend.is_finite() {
        return map(dividend * direction(divisor).conj(), &|part| 0_f64.copysign(part));
    }
    let exponent = |z: C| libm::frexp(z.re.abs().max(z.im.abs())).1;
    let scaled = |z, by| map(z, &|part| libm::scalbn(part, by));
    let quotient = scaled(dividend, -exponent(dividend)) / scaled(divisor, -exponent(divisor));
    scaled(quotient, exponent(dividend) - exponent(divisor))
}

/// Kahan's formula, which does not overflow, with the special cases of Annex G.
fn tanh(z: C) -> C {
    /// From here on, the real part is 1 to the last digit.
    const FLAT: f64 = 22.0;
    let tangent = libm::tan(z.im);
    if z.im == 0.0 {
        return C::new(libm::tanh(z.re), z.im);
    } else if z.re.is_infinite() {
        let sign = if tangent.is_nan() { z.im } else { tangent };
        return C::new(z.re.signum(), 0_f64.copysign(sign));
    } else if z.re.abs() >= FLAT && !tangent.is_nan() {
        let decay = libm::exp(-2.0 * z.re.abs());
        return C::new(z.re.signum(), 4.0 * libm::sin(z.im) * libm::cos(z.im) * decay);
    }
    let secant_squared = 1.0 + tangent * tangent;
    let sinh = libm::sinh(z.re);
    C::new(secant_squared * libm::cosh(z.re) * sinh, tangent) / (1.0 + secant_squared * sinh * sinh)
}
