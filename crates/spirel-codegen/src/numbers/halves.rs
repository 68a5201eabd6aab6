//! Narrowing to a native `f16`, where the device's own rounding is not the one that is asked for.

use spirel_dialects::arith::{self, FastMath, RoundingMode};
use spirel_ir::{Body, Builder, Context, FloatKind, Op, Type};
use spirel_math::{NarrowFormat, Num, SharedBuilder};

/// Rounds such operands first, which leaves the device nothing to round. `rounds_to_even` says
/// that the target can be told to do that itself.
pub(crate) fn round_halves(cx: &Context, body: &mut Body, rounds_to_even: bool) {
    if !body.has_type(|ty| ty.scalar(cx) == Type::F16) {
        return;
    }
    let needed_mode = |op: arith::TruncF| {
        let may_approximate = op.fastmath().is_some_and(|flags| flags.contains(FastMath::AFN));
        // Drivers narrow an `f64` in two steps, and lavapipe makes NaN of one beyond `f32`.
        let is_double = op.operand_type(0).scalar(cx) == Type::F64;
        let is_trusted = may_approximate || rounds_to_even && !is_double;
        match op.roundingmode().unwrap_or(RoundingMode::ToNearestEven) {
            _ if op.result_type().scalar(cx) != Type::F16 => None,
            mode @ RoundingMode::ToNearestEven if !is_trusted => Some(mode),
            mode @ RoundingMode::ToNearestAway => Some(mode),
            // The conversion corrects a directed rounding, whichever way the device has gone.
            _ => None,
        }
    };
    let narrowings = body.all_of::<arith::TruncF>();
    let work: Vec<(Op, _)> = narrowings.filter_map(|op| Some((op.id, needed_mode(op)?))).collect();
    for (op, mode) in work {
        let input = arith::TruncF(body.op(op)).input();
        let b = &SharedBuilder::new(Builder::before(cx, body, op));
        let input = Num { b, value: input };
        let single = if input.is_double() { input.double_to_odd_single() } else { input };
        let rounded = NarrowFormat(FloatKind::F16).round(single, mode);
        let exact = rounded.cast(arith::TruncF::DEF, Type::F16);
        b.borrow_mut().replace_op(op, &[exact.value]);
    }
}
