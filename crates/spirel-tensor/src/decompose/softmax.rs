//! Softmax as four structured ops: the maximum, the exponentials, their sum and the quotients.

use std::cmp::Ordering;

use spirel_dialects::{Emit, Values, arith, linalg, math};
use spirel_ir::{Builder, Context, Op, Result, Type, Value, ensure};

use super::build::{Indexed, element_of, empty, fill, generic, sizes_of};

/// What a row gives in which each element is minus infinity.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MaskedRow {
    NaN,
    Zeros,
}

pub fn decompose(b: &mut Builder, op: Op) -> Result<Values> {
    let it = linalg::Softmax(b.op(op));
    let input = it.input();
    let output = it.output();
    let dim = it.dimension() as usize;
    ensure!(element_of(b, input).is_float(b.cx), it, "needs floats to be run");
    Ok(Values::from_elem(softmax(b, input, dim, output, MaskedRow::NaN), 1))
}

/// The type in which floats are summed. A long sum of narrower ones would stop growing.
pub fn accumulator_type(cx: &Context, element: Type) -> Type {
    if element.bit_width(cx) < Some(32) { Type::F32 } else { element }
}

pub fn convert_float(b: &mut Builder, value: Value, to: Type) -> Value {
    match to.bit_width(b.cx).cmp(&b.ty(value).bit_width(b.cx)) {
        Ordering::Equal => value,
        Ordering::Greater => b.simple(arith::ExtF::DEF, to, &[value]),
        Ordering::Less => b.simple(arith::TruncF::DEF, to, &[value]),
    }
}

/// `output`, updated to hold the softmax of `input` along `dim`.
pub fn softmax(
    b: &mut Builder,
    input: Value,
    dim: usize,
    output: Value,
    masked_row: MaskedRow,
) -> Value {
    let wide = accumulator_type(b.cx, element_of(b, input));
    let sizes = sizes_of(b, input);
    let mut row_sizes = sizes.clone();
    row_sizes.remove(dim);
    let for_each_row =
        |tensor| Indexed::new(tensor, (0..sizes.len()).filter(|&other| other != dim));
    let input = Indexed::plain(b, input);
    let one_for_each_row = empty(b, &row_sizes, wide);

    // Taking off the maximum keeps `exp` from overflowing. If that is finite, a masked row's
    // exponentials are 0 and not NaN.
    let least = match masked_row {
        MaskedRow::NaN => f64::NEG_INFINITY,
        MaskedRow::Zeros if wide == Type::F32 => f32::MIN.into(),
        MaskedRow::Zeros => f64::MIN,
    };
    let maxima = fill(b, one_for_each_row, least);
    let maxima = generic(b, std::slice::from_ref(&input), for_each_row(maxima), |b, elements| {
        let element = convert_float(b, elements[0], wide);
        b.binary(arith::MaximumF::DEF, element, elements[1])
    });

    let powers = empty(b, &sizes, wide);
    let powers =
        generic(b, &[input, for_each_row(maxima)], Indexed::plain(b, powers), |b, elements| {
            let element = convert_float(b, elements[0], wide);
            let exponent = b.binary(arith::SubF::DEF, element, elements[1]);
            b.simple(math::Exp::DEF, wide, &[exponent])
        });
    let powers = Indexed::plain(b, powers);

    let sums = fill(b, one_for_each_row, 0.0);
    let sums = generic(b, std::slice::from_ref(&powers), for_each_row(sums), |b, elements| {
        b.binary(arith::AddF::DEF, elements[0], elements[1])
    });

    generic(b, &[powers, for_each_row(sums)], Indexed::plain(b, output), |b, elements| {
        let mut sum = elements[1];
        if masked_row == MaskedRow::Zeros {
            // Any other row holds exp(0), so only the sum of a masked row is below 1.
            let one = arith::float_constant(b, wide, 1.0);
            sum = b.binary(arith::MaximumF::DEF, sum, one);
        }
        let quotient = b.binary(arith::DivF::DEF, elements[0], sum);
        convert_float(b, quotient, element_of(b, output))
    })
}
