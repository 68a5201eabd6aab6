//! Chooses, for each math op, between its instruction and a formula.

use spirel_dialects::arith::{self, FastMath};
use spirel_dialects::{Values, math};
use spirel_ir::{Body, Builder, Context, Op, OpRef, Type};
use spirel_math::Formula;

/// Replaces the math ops among `ops` that the target has no good instruction for.
pub(crate) fn expand_math(cx: &Context, body: &mut Body, ops: &[Op], is_vulkan: bool) {
    for &id in ops {
        let op = body.op(id);
        if op.kind() == math::Sincos::KIND && op.is_attached() {
            let parts = split_sincos(&mut Builder::before(cx, body, id), id);
            expand_math(cx, body, &parts, is_vulkan);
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
        Exp::KIND | Exp2::KIND | Log::KIND | Log2::KIND | Sin::KIND | Cos::KIND | Tan::KIND => {
            is_vulkan && is_double()
        }
        // Vulkan bounds these loosely or leaves some operands undefined, which `afn` accepts.
        Sinh::KIND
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
        // The SPIR-V dialect has an op for these in `OpenCL.std` only,
        Atan2::KIND | Erf::KIND => is_vulkan,
        // and for these in neither set.
        Log1p::KIND | ExpM1::KIND | Erfc::KIND | Cbrt::KIND => true,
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
