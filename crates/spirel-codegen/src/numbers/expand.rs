//! Chooses, for each math op, between its instruction and a formula.

use smallvec::SmallVec;
use spirel_dialects::arith::{self, FastMath};
use spirel_dialects::math;
use spirel_ir::{Body, Builder, Context, Op, OpKind, OpRef, Type};

use super::num::{Num, Shared};

/// When an op's instruction will not do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Need {
    /// On Vulkan, in `f64`.
    Double,
    /// On Vulkan, unless it has the flag `afn` and is narrower than `f64`.
    Accuracy,
    Vulkan,
    Always,
}

type Formula = for<'a, 'b> fn(&[Num<'a, 'b>]) -> Num<'a, 'b>;

fn formula(kind: OpKind) -> Option<(Need, Formula)> {
    use Need::*;
    Some(match kind {
        math::Exp::KIND => (Double, |x| x[0].exp()),
        math::Exp2::KIND => (Double, |x| x[0].exp2()),
        math::Log::KIND => (Double, |x| x[0].log()),
        math::Log2::KIND => (Double, |x| x[0].log2()),
        math::Sin::KIND => (Double, |x| x[0].sin()),
        math::Cos::KIND => (Double, |x| x[0].cos()),
        math::Tan::KIND => (Double, |x| x[0].sin() / x[0].cos()),
        math::Sinh::KIND => (Accuracy, |x| x[0].sinh()),
        math::Cosh::KIND => (Accuracy, |x| x[0].cosh()),
        math::Tanh::KIND => (Accuracy, |x| x[0].tanh()),
        math::Asin::KIND => (Accuracy, |x| x[0].atan2(x[0].other_leg())),
        math::Acos::KIND => (Accuracy, |x| x[0].other_leg().atan2(x[0])),
        math::Atan::KIND => (Accuracy, |x| x[0].atan2(x[0].constant(1.0))),
        math::Atan2::KIND => (Accuracy, |x| x[0].atan2(x[1])),
        math::Asinh::KIND => (Accuracy, |x| x[0].asinh()),
        math::Acosh::KIND => (Accuracy, |x| x[0].acosh()),
        math::Atanh::KIND => (Accuracy, |x| x[0].atanh()),
        math::PowF::KIND => (Accuracy, |x| x[0].pow(x[1])),
        arith::RemF::KIND => (Accuracy, |x| x[0].remainder(x[1])),
        math::Log10::KIND => (Vulkan, |x| x[0].log() * std::f64::consts::LOG10_E),
        math::ExpM1::KIND => (Vulkan, |x| x[0].expm1()),
        math::Log1p::KIND => (Vulkan, |x| x[0].log1p()),
        math::Erf::KIND => (Vulkan, |x| x[0].erf()),
        math::Erfc::KIND => (Vulkan, |x| x[0].erfc()),
        math::Cbrt::KIND => (Vulkan, |x| x[0].cbrt()),
        math::Round::KIND => (Vulkan, |x| x[0].round()),
        math::FPowI::KIND => (Always, |x| x[0].float_power(x[1])),
        math::IPowI::KIND => (Always, |x| x[0].integer_power(x[1])),
        math::ClampF::KIND => {
            (Always, |x| x[0].with(arith::MinimumF::DEF, x[2]).with(arith::MaximumF::DEF, x[1]))
        }
        _ => return None,
    })
}

fn fastmath(op: OpRef) -> FastMath {
    op.attr("fastmath").and_then(|flags| flags.as_enum(op.cx())).unwrap_or_default()
}

/// Replaces the math ops among `ops` that the target has no good instruction for.
pub(crate) fn expand_math(cx: &Context, body: &mut Body, ops: &[Op], is_vulkan: bool) {
    for &op in ops {
        match body.op(op).kind() {
            math::Sincos::KIND => {
                let b = &mut Builder::before(cx, body, op);
                let parts = [math::Sin::DEF, math::Cos::DEF]
                    .map(|def| b.simple(def, b.op(op).result_type(), &[b.op(op).operand(0)]));
                b.replace_op(op, &parts);
                let parts: SmallVec<[Op; 2]> =
                    parts.iter().filter_map(|&part| Some(body.defining_op(part)?.id)).collect();
                expand_math(cx, body, &parts, is_vulkan);
            }
            math::IsNormal::KIND | math::IsFinite::KIND => classify(cx, body, op),
            kind => {
                let Some((need, formula)) = formula(kind).filter(|_| body.op(op).is_attached())
                else {
                    continue;
                };
                let is_met = match (is_vulkan, body.op(op).operand_type(0).scalar(cx)) {
                    (false, _) => need < Need::Always,
                    (true, Type::F64) => false,
                    (true, _) => {
                        need == Need::Double
                            || need == Need::Accuracy
                                && fastmath(body.op(op)).contains(FastMath::AFN)
                    }
                };
                if !is_met {
                    replace(cx, body, op, formula);
                }
            }
        }
    }
}

/// Floats narrower than `f32` are computed in that, and rounded once.
fn replace(cx: &Context, body: &mut Body, op: Op, formula: Formula) {
    let operands = spirel_dialects::Values::from_slice(body.op(op).operands());
    let element = body.op(op).result_type().scalar(cx);
    let b = Shared::new(Builder::before(cx, body, op));
    let widened = |value| {
        let operand = Num { b: &b, value };
        if operand.scalar().is_float(cx) && operand.width() < 32 {
            operand.cast(arith::ExtF::DEF, Type::F32)
        } else {
            operand
        }
    };
    let operands: SmallVec<[Num; 3]> = operands.into_iter().map(widened).collect();
    let result = formula(&operands).cast(arith::TruncF::DEF, element).value;
    b.borrow_mut().replace_op(op, &[result]);
}

fn classify(cx: &Context, body: &mut Body, op: Op) {
    let value = body.op(op).operand(0);
    let kind = body.op(op).kind();
    let format = body.ty(value).scalar(cx).float_kind(cx).expect("the operand is a float");
    let b = Shared::new(Builder::before(cx, body, op));
    let magnitude = Num { b: &b, value }.abs();
    let mut result = magnitude.below(f64::INFINITY);
    if kind == math::IsNormal::KIND {
        result = result & magnitude.at_least(format.decode(1 << (format.precision() - 1)));
    }
    b.borrow_mut().replace_op(op, &[result.value]);
}
