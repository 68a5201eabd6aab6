//! Chooses, for each math op, between its instruction and a formula.

use spirel_dialects::arith::{self, FastMath};
use spirel_dialects::{Values, math};
use spirel_ir::{Body, Builder, Context, Op, OpRef, Type};
use spirel_math::{Formula, Num, SharedBuilder};

/// Replaces the math ops that the target has no good instruction for.
pub(crate) fn expand_math(cx: &Context, body: &mut Body, is_vulkan: bool) {
    use arith::{RemF, ScalingExtF, ScalingTruncF};
    let ops = body.ops_of(|def| {
        def.dialect() == "math"
            || matches!(def.kind, RemF::KIND | ScalingExtF::KIND | ScalingTruncF::KIND)
    });
    let ops: Vec<Op> = ops.map(|op| op.id).collect();
    expand_each(cx, body, &ops, is_vulkan);
}

fn expand_each(cx: &Context, body: &mut Body, ops: &[Op], is_vulkan: bool) {
    for &id in ops {
        let op = body.op(id);
        if op.kind() == math::Sincos::KIND && op.is_attached() {
            let parts = split_sincos(&mut Builder::before(cx, body, id), id);
            expand_each(cx, body, &parts, is_vulkan);
        } else if matches!(op.kind(), arith::ScalingExtF::KIND | arith::ScalingTruncF::KIND) {
            expand_scaling(Builder::before(cx, body, id), id);
        } else if needs_formula(op, is_vulkan) {
            let formula = Formula::of(op.kind()).expect("each op that needs a formula has one");
            let operands = Values::from_slice(op.operands());
            let b = &mut Builder::before(cx, body, id);
            let result = formula.build(b, &operands);
            b.replace_op(id, &[result]);
        }
    }
}

#[inline]
fn needs_formula(op: OpRef, is_vulkan: bool) -> bool {
    use math::*;
    let is_double = || op.result_type().scalar(op.cx()) == Type::F64;
    let is_needed = match op.kind() {
        // `GLSL.std.450` has no transcendental instruction for `f64`.
        Sin::KIND | Cos::KIND | Tan::KIND => is_vulkan && is_double(),
        // The lavapipe of Mesa 22 gets ties and the sign of zero wrong.
        RoundEven::KIND => is_vulkan && is_double(),
        // Vulkan bounds these loosely or leaves some operands undefined, which `afn` accepts.
        Exp::KIND
        | Exp2::KIND
        | Log::KIND
        | Log2::KIND
        | Sinh::KIND
        | Cosh::KIND
        | Tanh::KIND
        | Asin::KIND
        | Acos::KIND
        | Atan::KIND
        | Asinh::KIND
        | Acosh::KIND
        | Atanh::KIND
        | PowF::KIND
        | arith::RemF::KIND => is_vulkan && (is_double() || !may_approximate(op)),
        // A multiple of the logarithm, which in `f16` would be rounded twice.
        Log10::KIND => is_vulkan,
        // Only `OpenCL.std` has these.
        Atan2::KIND | Erf::KIND | Erfc::KIND | Log1p::KIND | ExpM1::KIND | Cbrt::KIND => is_vulkan,
        FPowI::KIND | IPowI::KIND => true,
        _ => false,
    };
    is_needed && op.is_attached()
}

fn may_approximate(op: OpRef) -> bool {
    let flags = op.attr("fastmath").and_then(|flags| flags.as_enum::<FastMath>(op.cx()));
    flags.is_some_and(|flags| flags.contains(FastMath::AFN))
}

/// Replaces `math.sincos` by a `math.sin` and a `math.cos`, and returns those.
fn split_sincos(b: &mut Builder, op: Op) -> [Op; 2] {
    let angle = math::Sincos(b.op(op)).operand();
    let ty = b.ty(angle);
    let parts = [math::Sin::build(b, ty, angle), math::Cos::build(b, ty, angle)];
    b.replace_op(op, &parts);
    parts.map(|part| b.defining_op(part).expect("it is a result").id)
}

/// Replaces a scaling cast by a product or a quotient, which is exact, and one rounding.
fn expand_scaling(b: Builder, id: Op) {
    let op = b.op(id);
    let [input, scale] = op.operands().try_into().expect("it has an input and a scale");
    let to = op.result_type().scalar(b.cx);
    let narrowing = op.cast::<arith::ScalingTruncF>().map(arith::ScalingTruncF::roundingmode);
    let has_double = op.operand_types().any(|ty| ty.scalar(b.cx) == Type::F64) || to == Type::F64;
    let (wide, exponent_mask): (_, i64) =
        if has_double { (Type::F64, 0x7FF << 52) } else { (Type::F32, 0xFF << 23) };

    let b = &SharedBuilder::new(b);
    let [input, scale] = [input, scale].map(|value| Num { b, value }.cast(arith::ExtF::DEF, wide));
    // Only the exponent of a scale counts. That of the least `f8E8M0FNU` is in an `f32`'s fraction.
    let power = (scale.to_bits() & exponent_mask).to_float(wide);
    let power = power.unless(scale.is_nan() | power.equals(0.0), scale.abs());
    let scaled = if narrowing.is_some() { input / power } else { input * power };
    let result = scaled.cast(arith::TruncF::DEF, to);
    if to != wide {
        b.borrow_mut().set(result.value, arith::TruncF::PROPS.roundingmode, narrowing.flatten());
    }
    b.borrow_mut().replace_op(id, &[result.value]);
}
