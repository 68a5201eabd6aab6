//! Makes an order of the comparator of a sort, which may say `<` or `<=`, and may fail on NaN.

use spirel_dialects::arith::{self, CmpFPredicate};
use spirel_dialects::{Emit, Values};
use spirel_ir::{Builder, Op, Value};

use super::build::inline_region;

/// Whether `left` comes before `right`, or else `if_equal`. Each side has an element of each
/// operand that the region of `op` compares. A NaN that the comparator does not order counts as
/// greater than all numbers, as in PyTorch.
pub fn comes_before(
    b: &mut Builder,
    op: Op,
    left: &[Value],
    right: &[Value],
    if_equal: Value,
) -> Value {
    let has_floats = left.iter().any(|&value| b.ty(value).is_float(b.cx));
    let if_undecided = if has_floats {
        let left = mark_nans(b, left);
        let right = mark_nans(b, right);
        decide(b, op, &left, &right, if_equal)
    } else {
        if_equal
    };
    decide(b, op, left, right, if_undecided)
}

/// The comparator decides only if it gives different answers for the two ways round.
fn decide(b: &mut Builder, op: Op, left: &[Value], right: &[Value], otherwise: Value) -> Value {
    let [forward, backward] = [(left, right), (right, left)].map(|(first, second)| {
        let pairs: Values = first.iter().zip(second).flat_map(|(&a, &b)| [a, b]).collect();
        inline_region(b, op, &pairs)
    });
    let is_decided = b.binary(arith::XOrI::DEF, forward, backward);
    arith::select(b, is_decided, forward, otherwise)
}

/// Each float becomes 1 if it is a NaN, and else 0.
fn mark_nans(b: &mut Builder, values: &[Value]) -> Values {
    let mark = |&value: &Value| {
        let ty = b.ty(value);
        if !ty.is_float(b.cx) {
            return value;
        }
        let is_nan = arith::cmpf(b, CmpFPredicate::Uno, value, value);
        let [one, zero] = [1.0, 0.0].map(|number| arith::float_constant(b, ty, number));
        arith::select(b, is_nan, one, zero)
    };
    values.iter().map(mark).collect()
}
