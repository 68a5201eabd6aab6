//! The ops of `arith`, `math` and `index`, lane by lane.

use spirel_dialects::{arith, index, math};
use spirel_ir::{Attr, Context, OpRef, Result};

use super::scalar::{self, Binary};
use super::tensor;
use crate::translate::{Translator, unsupported};
use crate::{Element, Number};

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let result = op.result(0);
    if !t.is_tensor(result) {
        return on_numbers(t, op);
    }
    if let Some(constant) = op.cast::<arith::Constant>() {
        return tensor::constant(t, op, result, constant.value());
    }
    match op.cast::<arith::Select>() {
        Some(select) if !t.is_tensor(select.condition()) => {
            t.assign(t.results(op), &[select.false_value()], &[]);
            t.when(t.slot(select.condition()), |t| {
                t.assign(t.results(op), &[select.true_value()], &[])
            });
            Ok(())
        }
        _ => tensor::elementwise(t, op, |t| on_numbers(t, op)),
    }
}

fn on_numbers<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let kind = op.kind();
    let result = op.result(0);
    if kind == arith::Select::KIND {
        t.map(
            result,
            [0, 1, 2].map(|at| op.operand(at)),
            |[pick, a, b]| if pick != 0 { a } else { b },
        );
        return Ok(());
    }
    let to = t.element(result)?;
    match *op.operands() {
        [] => {
            let numbers = match kind {
                index::SizeOf::KIND => Some(vec![to.number.width.into()]),
                _ => op.body.constant(result).and_then(|value| constant(t.cx, value, to)),
            };
            t.set(t.slot(result), numbers.ok_or_else(|| unsupported(op))?);
            Ok(())
        }
        [_] => unary(t, op, to.number),
        [_, _] => binary(t, op, to.number),
        _ => ternary(t, op, to.number),
    }
}

/// The numbers of a constant scalar, complex number or vector.
pub(crate) fn constant(cx: &Context, value: Attr, element: Element) -> Option<Vec<i64>> {
    let Element { number, lanes } = element;
    let scalar = |value: Attr| {
        Some(number.wrap(value.as_int(cx).or(value.as_bits(cx).map(u64::cast_signed))?))
    };
    if let Some(dense) = value.as_dense(cx) {
        let size = spirel_ir::attrs::element_bytes(cx, dense.ty().scalar(cx))?;
        let parts = if dense.ty().scalar(cx).is_scalar(cx) { 1 } else { 2 };
        let part = |bytes: &[u8]| {
            number.wrap(bytes.iter().rfold(0, |bits, &byte| bits << 8 | i64::from(byte)))
        };
        return Some(dense.bytes().chunks(size / parts).map(part).cycle().take(lanes).collect());
    }
    match value.as_array(cx) {
        Some(parts) => parts.iter().copied().map(scalar).collect(),
        None => Some(vec![scalar(value)?]),
    }
}

fn unary<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>, to: Number) -> Result {
    let result = op.result(0);
    let operands = [op.operand(0)];
    let from = t.number(op.operand(0))?;
    let mut float = |result, function: fn(f64) -> f64| {
        t.map(result, operands, move |[x]| to.encode(function(to.decode(x))))
    };
    if let Some(function) = scalar::float_function(op.kind()) {
        float(result, function);
    } else if op.kind() == math::Sincos::KIND {
        float(result, libm::sin);
        float(op.result(1), libm::cos);
    } else if let Some(truncation) = op.cast::<arith::TruncF>() {
        let mode = truncation.roundingmode().unwrap_or(arith::RoundingMode::ToNearestEven);
        t.map(result, operands, move |[x]| scalar::round(to, from.decode(x), mode));
    } else {
        let function = scalar::unary(op.kind()).filter(|_| !op.operand_type(0).is_memref(t.cx));
        let function = function.ok_or_else(|| unsupported(op))?;
        t.map(result, operands, move |[x]| to.wrap(function(from, to, x)));
    }
    Ok(())
}

fn binary<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>, to: Number) -> Result {
    let result = op.result(0);
    let operands = [op.operand(0), op.operand(1)];
    let from = t.number(operands[0])?;
    let other = t.number(operands[1])?;
    if scalar::divides(op.kind()) {
        let divisors = t.slots(operands[1]);
        t.act(move |env| {
            if env.slots[divisors.clone()].contains(&0) {
                Err(env.fault("division by zero"))
            } else {
                Ok(())
            }
        });
    }
    let mut compare = |predicate| {
        t.map(result, operands, move |[a, b]| -i64::from(scalar::compare_ints(predicate, a, b)))
    };
    match op.kind() {
        arith::CmpI::KIND => compare(arith::CmpI(op).predicate()),
        index::Cmp::KIND => compare(index::Cmp(op).pred().0),
        arith::CmpF::KIND => {
            let predicate = arith::CmpF(op).predicate();
            t.map(result, operands, move |[a, b]| {
                -i64::from(scalar::compare_floats(predicate, from.decode(a), from.decode(b)))
            });
        }
        arith::AddUIExtended::KIND => extended(t, op, to, Binary::Unsigned(|a, b| a + b))?,
        arith::MulUIExtended::KIND => extended(t, op, to, Binary::Unsigned(|a, b| a * b))?,
        arith::MulSIExtended::KIND => extended(t, op, to, Binary::Signed(|a, b| a * b))?,
        math::FPowI::KIND => t.map(result, operands, move |[base, exponent]| {
            // The exponent's parity is lost if it is too large for an `f64`.
            let magnitude = libm::pow(from.decode(base).abs(), exponent as f64);
            let base = from.decode(base);
            to.encode(if exponent & 1 == 1 { magnitude.copysign(base) } else { magnitude })
        }),
        arith::ScalingExtF::KIND => t.map(result, operands, move |[x, scale]| {
            to.encode(from.decode(x) * power_of_two(other, scale))
        }),
        arith::ScalingTruncF::KIND => t.map(result, operands, move |[x, scale]| {
            to.encode(from.decode(x) / power_of_two(other, scale))
        }),
        kind => {
            let function = Binary::of(kind).ok_or_else(|| unsupported(op))?;
            t.map(result, operands, move |[a, b]| function.apply(to, a, b));
        }
    }
    Ok(())
}

/// Only the exponent of a scale counts.
fn power_of_two(number: Number, scale: i64) -> f64 {
    libm::exp2(libm::log2(number.decode(scale).abs()).floor())
}

/// An op whose second result is what does not fit in the first.
fn extended<'a>(
    t: &mut Translator<'a, '_>,
    op: OpRef<'a>,
    low: Number,
    function: Binary,
) -> Result {
    let operands = [op.operand(0), op.operand(1)];
    let high = t.number(op.result(1))?;
    t.map(op.result(0), operands, move |[a, b]| function.apply(low, a, b));
    t.map(op.result(1), operands, move |[a, b]| {
        let whole = match function {
            Binary::Unsigned(op) => op(low.unsigned(a).into(), low.unsigned(b).into()),
            Binary::Signed(op) => op(a.into(), b.into()).cast_unsigned(),
            Binary::Float(_) => 0,
        };
        high.wrap((whole >> low.width) as i64)
    });
    Ok(())
}

pub(super) fn ternary<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>, number: Number) -> Result {
    let result = op.result(0);
    let operands = [0, 1, 2].map(|at| op.operand(at));
    match op.kind() {
        math::Fma::KIND | spirel_dialects::vector::FMA::KIND => {
            t.map(result, operands, move |all| scalar::fma(number, all))
        }
        math::ClampF::KIND => t.map(result, operands, move |all| {
            let [value, low, high] = all.map(|bits| number.decode(bits));
            number.encode(libm::fmaximum(libm::fminimum(value, high), low))
        }),
        _ => return Err(unsupported(op)),
    }
    Ok(())
}
