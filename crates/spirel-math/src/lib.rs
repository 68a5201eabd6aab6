//! Math functions, wide integers and narrow floats as formulas of simpler `arith` and `math` ops.
//!
//! Internal to spirel: its API may change in any release. This crate knows how to compute a
//! function, and nothing of targets: its callers decide where an instruction will not do.

mod angles;
mod control;
mod formats;
mod functions;
mod loops;
mod num;
mod wide;

use std::f64::consts::LOG10_E;

use spirel_dialects::{arith, math};
use spirel_ir::{Builder, OpKind, Type, Value};

pub use self::formats::NarrowFormat;
pub use self::num::{Num, SharedBuilder};
pub use self::wide::{Sign, Wide};

/// How to compute one kind of op.
#[derive(Clone, Copy)]
pub enum Formula {
    Unary(for<'a, 'b> fn(Num<'a, 'b>) -> Num<'a, 'b>),
    Binary(for<'a, 'b> fn(Num<'a, 'b>, Num<'a, 'b>) -> Num<'a, 'b>),
}

impl Formula {
    pub fn of(kind: OpKind) -> Option<Self> {
        use Formula::{Binary, Unary};
        Some(match kind {
            math::Exp::KIND => Unary(|x| x.exp()),
            math::Exp2::KIND => Unary(|x| x.exp2()),
            math::ExpM1::KIND => Unary(|x| x.expm1()),
            math::Log::KIND => Unary(|x| x.log()),
            math::Log2::KIND => Unary(|x| x.log2()),
            math::Log10::KIND => Unary(|x| x.log() * LOG10_E),
            math::Log1p::KIND => Unary(|x| x.log1p()),
            math::RoundEven::KIND => Unary(|x| x.round_to_even()),
            math::Sin::KIND => Unary(|x| x.sin()),
            math::Cos::KIND => Unary(|x| x.cos()),
            math::Tan::KIND => Unary(|x| x.tan()),
            math::Sinh::KIND => Unary(|x| x.sinh()),
            math::Cosh::KIND => Unary(|x| x.cosh()),
            math::Tanh::KIND => Unary(|x| x.tanh()),
            math::Asin::KIND => Unary(|x| x.atan2(x.other_leg())),
            math::Acos::KIND => Unary(|x| x.other_leg().atan2(x)),
            math::Atan::KIND => Unary(|x| x.atan2(x.constant(1.0))),
            math::Atan2::KIND => Binary(|y, x| y.atan2(x)),
            math::Asinh::KIND => Unary(|x| x.asinh()),
            math::Acosh::KIND => Unary(|x| x.acosh()),
            math::Atanh::KIND => Unary(|x| x.atanh()),
            math::Erf::KIND => Unary(|x| x.erf()),
            math::Erfc::KIND => Unary(|x| x.erfc()),
            math::Cbrt::KIND => Unary(|x| x.cbrt()),
            math::PowF::KIND => Binary(|base, exponent| base.pow(exponent)),
            math::FPowI::KIND => Binary(|base, exponent| base.float_power(exponent)),
            math::IPowI::KIND => Binary(|base, exponent| base.integer_power(exponent)),
            arith::RemF::KIND => Binary(|dividend, divisor| dividend.remainder(divisor)),
            _ => return None,
        })
    }

    /// Builds the ops that compute it of `operands`. The result has the type of the first.
    ///
    /// Floats narrower than `f32` are computed in that, and rounded once.
    pub fn build(self, b: &mut Builder, operands: &[Value]) -> Value {
        let cx = b.cx;
        let element = b.ty(operands[0]).scalar(cx);
        let shared = SharedBuilder::new(Builder { body: &mut *b.body, ..*b });
        let widened = |value| {
            let operand = Num { b: &shared, value };
            if operand.is_float() && operand.width() < 32 {
                operand.cast(arith::ExtF::DEF, Type::F32)
            } else {
                operand
            }
        };
        let result = match (self, operands) {
            (Self::Unary(compute), &[x]) => compute(widened(x)),
            (Self::Binary(compute), &[x, y]) => compute(widened(x), widened(y)),
            _ => unreachable!("a formula takes the operands of its op"),
        };
        result.cast(arith::TruncF::DEF, element).value
    }
}
