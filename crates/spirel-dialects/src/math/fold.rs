//! Constant operands. `libm` gives the same bits on every host.

use spirel_ir::attrs::extend_bits;
use spirel_ir::{FloatKind, OpKind};

use super::*;
use crate::arith::Number;

pub(super) fn fold(op: OpRef) -> Option<Folded> {
    arith::evaluate(op, |op, from, _, operands| match from.float {
        Some(format) => of_floats(op.kind(), format, operands),
        None => of_integers(op.kind(), from, operands),
    })
}

fn of_integers(kind: OpKind, Number { width, .. }: Number, operands: &[u64]) -> Option<u64> {
    let signed = |at: usize| extend_bits(operands[at] as i64, width, true);
    let bits = extend_bits(operands[0] as i64, width, false);
    Some(match kind {
        AbsI::KIND => signed(0).unsigned_abs(),
        CountLeadingZeros::KIND => (bits.leading_zeros() + width - 64).into(),
        CountTrailingZeros::KIND => bits.trailing_zeros().min(width).into(),
        CtPop::KIND => bits.count_ones().into(),
        _ => match (signed(0), signed(1)) {
            (0, ..0) => return None,
            (base @ (1 | -1), exponent) => base.pow(exponent as u32 & 1) as u64,
            (_, ..0) => 0,
            (base, exponent) => base.wrapping_pow(exponent.try_into().ok()?) as u64,
        },
    })
}

fn of_floats(kind: OpKind, format: FloatKind, operands: &[u64]) -> Option<u64> {
    let [x, y] = [operands.first()?, operands.last()?].map(|&bits| format.decode(bits.into()));
    let result = match kind {
        IsFinite::KIND => return Some(x.is_finite().into()),
        IsInf::KIND => return Some(x.is_infinite().into()),
        IsNaN::KIND => return Some(x.is_nan().into()),
        // What is subnormal in `format` may be normal in `f64`.
        IsNormal::KIND => {
            let has_exponent = format.encode(x.abs()) & format.encode(f64::INFINITY) != 0;
            let is_known = matches!(
                format,
                FloatKind::F16 | FloatKind::BF16 | FloatKind::F32 | FloatKind::F64
            );
            return is_known.then(|| (x.is_finite() && has_exponent).into());
        }
        AbsF::KIND => x.abs(),
        CopySign::KIND => x.copysign(y),
        Ceil::KIND => x.ceil(),
        Floor::KIND => x.floor(),
        RoundEven::KIND => x.round_ties_even(),
        // MLIR folds the others only in these two formats.
        _ if !matches!(format, FloatKind::F32 | FloatKind::F64) => return None,
        // The sign of a new NaN depends on the host.
        _ => Some(function(kind, x, y)?).filter(|result| !result.is_nan()).unwrap_or(f64::NAN),
    };
    Some(format.encode(result) as u64)
}

fn function(kind: OpKind, x: f64, y: f64) -> Option<f64> {
    match kind {
        Atan2::KIND => Some(libm::atan2(x, y)),
        PowF::KIND => Some(libm::pow(x, y)),
        Log::KIND | Log2::KIND | Log10::KIND | Sqrt::KIND if x.is_sign_negative() => None,
        Log1p::KIND if x < -1.0 => None,
        _ => FUNCTIONS.iter().find(|function| function.0 == kind).map(|function| function.1(x)),
    }
}

type Function = (OpKind, fn(f64) -> f64);

const FUNCTIONS: &[Function] = &[
    (Acos::KIND, libm::acos),
    (Acosh::KIND, libm::acosh),
    (Asin::KIND, libm::asin),
    (Asinh::KIND, libm::asinh),
    (Atan::KIND, libm::atan),
    (Atanh::KIND, libm::atanh),
    (Cos::KIND, libm::cos),
    (Cosh::KIND, libm::cosh),
    (Erf::KIND, libm::erf),
    (Erfc::KIND, libm::erfc),
    (Exp::KIND, libm::exp),
    (Exp2::KIND, libm::exp2),
    (ExpM1::KIND, libm::expm1),
    (Log::KIND, libm::log),
    (Log10::KIND, libm::log10),
    (Log1p::KIND, libm::log1p),
    (Log2::KIND, libm::log2),
    (Round::KIND, libm::round),
    (Sin::KIND, libm::sin),
    (Sinh::KIND, libm::sinh),
    (Sqrt::KIND, libm::sqrt),
    (Tan::KIND, libm::tan),
    (Tanh::KIND, libm::tanh),
    (Trunc::KIND, libm::trunc),
];
