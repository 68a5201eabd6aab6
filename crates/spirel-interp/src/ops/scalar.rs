//! What the ops of `arith`, `math` and `index` do to single numbers.
//!
//! Floats are worked out as `f64` and then rounded. For narrower types that is exact for the basic
//! operations, because `f64` has over twice their precision.

use spirel_dialects::arith::{self, CmpFPredicate, CmpIPredicate, RoundingMode};
use spirel_dialects::{index, math};
use spirel_ir::{FloatKind, OpKind};

use crate::Number;

/// An op of two operands of one type.
#[derive(Clone, Copy)]
pub(crate) enum Binary {
    Signed(fn(i128, i128) -> i128),
    Unsigned(fn(u128, u128) -> u128),
    Float(fn(f64, f64) -> f64),
}

impl Binary {
    /// Dividing by zero gives 0; see [`divides`].
    #[rustfmt::skip]
    pub fn of(kind: OpKind) -> Option<Self> {
        use Binary::*;
        Some(match kind {
            arith::AddI::KIND | index::Add::KIND => Signed(|a, b| a + b),
            arith::SubI::KIND | index::Sub::KIND => Signed(|a, b| a - b),
            arith::MulI::KIND | index::Mul::KIND => Signed(|a, b| a * b),
            arith::AndI::KIND | index::And::KIND => Signed(|a, b| a & b),
            arith::OrI::KIND | index::Or::KIND => Signed(|a, b| a | b),
            arith::XOrI::KIND | index::XOr::KIND => Signed(|a, b| a ^ b),
            arith::MaxSI::KIND | index::MaxS::KIND => Signed(i128::max),
            arith::MinSI::KIND | index::MinS::KIND => Signed(i128::min),
            arith::MaxUI::KIND | index::MaxU::KIND => Unsigned(u128::max),
            arith::MinUI::KIND | index::MinU::KIND => Unsigned(u128::min),
            arith::ShLI::KIND | index::Shl::KIND => Unsigned(|a, b| a << b.min(64)),
            arith::ShRUI::KIND | index::ShrU::KIND => Unsigned(|a, b| a >> b.min(64)),
            arith::ShRSI::KIND | index::ShrS::KIND => Signed(|a, b| a >> b.clamp(0, 64)),
            arith::DivSI::KIND | index::DivS::KIND => Signed(|a, b| a.checked_div(b).unwrap_or(0)),
            arith::DivUI::KIND | index::DivU::KIND => Unsigned(|a, b| a.checked_div(b).unwrap_or(0)),
            arith::RemSI::KIND | index::RemS::KIND => Signed(|a, b| a.checked_rem(b).unwrap_or(0)),
            arith::RemUI::KIND | index::RemU::KIND => Unsigned(|a, b| a.checked_rem(b).unwrap_or(0)),
            arith::FloorDivSI::KIND | index::FloorDivS::KIND => Signed(floor_div),
            arith::CeilDivSI::KIND | index::CeilDivS::KIND => Signed(|a, b| -floor_div(-a, b)),
            arith::CeilDivUI::KIND | index::CeilDivU::KIND => Unsigned(|a, b| if b == 0 { 0 } else { a.div_ceil(b) }),
            math::IPowI::KIND => Signed(power),
            arith::AddF::KIND => Float(|a, b| a + b),
            arith::SubF::KIND => Float(|a, b| a - b),
            arith::MulF::KIND => Float(|a, b| a * b),
            arith::DivF::KIND => Float(|a, b| a / b),
            arith::RemF::KIND => Float(|a, b| a % b),
            arith::MaxNumF::KIND => Float(f64::max),
            arith::MinNumF::KIND => Float(f64::min),
            arith::MaximumF::KIND => Float(libm::fmaximum),
            arith::MinimumF::KIND => Float(libm::fminimum),
            math::Atan2::KIND => Float(libm::atan2),
            math::CopySign::KIND => Float(f64::copysign),
            math::PowF::KIND => Float(libm::pow),
            _ => return None,
        })
    }

    #[inline]
    pub fn apply(self, number: Number, a: i64, b: i64) -> i64 {
        match self {
            Self::Signed(op) => number.wrap(op(a.into(), b.into()) as i64),
            Self::Unsigned(op) => {
                number.wrap(op(number.unsigned(a).into(), number.unsigned(b).into()) as i64)
            }
            Self::Float(op) => number.encode(op(number.decode(a), number.decode(b))),
        }
    }
}

/// Whether the op is undefined if its second operand is 0.
#[rustfmt::skip]
pub(super) fn divides(kind: OpKind) -> bool {
    matches!(
        kind,
        arith::DivSI::KIND | arith::DivUI::KIND | arith::RemSI::KIND | arith::RemUI::KIND
            | arith::FloorDivSI::KIND | arith::CeilDivSI::KIND | arith::CeilDivUI::KIND
            | index::DivS::KIND | index::DivU::KIND | index::RemS::KIND | index::RemU::KIND
            | index::FloorDivS::KIND | index::CeilDivS::KIND | index::CeilDivU::KIND
    )
}

fn floor_div(a: i128, b: i128) -> i128 {
    (a * b.signum()).checked_div_euclid(b.abs()).unwrap_or(0)
}

fn power(base: i128, exponent: i128) -> i128 {
    if exponent < 0 {
        return if base.abs() == 1 { base.pow((exponent & 1) as u32) } else { 0 };
    }
    let squares = std::iter::successors(Some(base), |square| Some(square.wrapping_mul(*square)));
    (0..64)
        .zip(squares)
        .filter(|(bit, _)| exponent >> bit & 1 == 1)
        .fold(1, |product, (_, square)| product.wrapping_mul(square))
}

pub(super) fn float_function(kind: OpKind) -> Option<fn(f64) -> f64> {
    Some(match kind {
        arith::NegF::KIND => |x| -x,
        math::AbsF::KIND => f64::abs,
        math::Acos::KIND => libm::acos,
        math::Acosh::KIND => |x| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
        math::Asin::KIND => libm::asin,
        math::Asinh::KIND => libm::asinh,
        math::Atan::KIND => libm::atan,
        math::Atanh::KIND => libm::atanh,
        math::Cbrt::KIND => libm::cbrt,
        math::Ceil::KIND => f64::ceil,
        math::Cos::KIND => libm::cos,
        math::Cosh::KIND => libm::cosh,
        math::Erf::KIND => libm::erf,
        math::Erfc::KIND => libm::erfc,
        math::Exp::KIND => libm::exp,
        math::Exp2::KIND => libm::exp2,
        math::ExpM1::KIND => libm::expm1,
        math::Floor::KIND => f64::floor,
        math::Log::KIND => libm::log,
        math::Log10::KIND => libm::log10,
        math::Log1p::KIND => libm::log1p,
        math::Log2::KIND => libm::log2,
        math::Round::KIND => f64::round,
        math::RoundEven::KIND => f64::round_ties_even,
        math::Rsqrt::KIND => |x| x.sqrt().recip(),
        math::Sin::KIND => libm::sin,
        math::Sinh::KIND => libm::sinh,
        math::Sqrt::KIND => f64::sqrt,
        math::Tan::KIND => libm::tan,
        math::Tanh::KIND => libm::tanh,
        math::Trunc::KIND => f64::trunc,
        _ => return None,
    })
}

/// An op of one operand, as a function of the operand's type, the result's type and the operand.
/// The caller wraps the result.
#[rustfmt::skip]
pub(super) fn unary(kind: OpKind) -> Option<fn(Number, Number, i64) -> i64> {
    Some(match kind {
        arith::Bitcast::KIND | arith::ExtSI::KIND | arith::TruncI::KIND
        | arith::IndexCast::KIND | index::CastS::KIND => |_, _, x| x,
        arith::ExtUI::KIND | arith::IndexCastUI::KIND | index::CastU::KIND => |from, _, x| from.unsigned(x) as i64,
        arith::ExtF::KIND | arith::FPToSI::KIND => |from, to, x| to.encode(from.decode(x)),
        arith::FPToUI::KIND => |from, _, x| from.decode(x) as u64 as i64,
        arith::SIToFP::KIND => |_, to, x| to_float(to, x.into()),
        arith::UIToFP::KIND => |from, to, x| to_float(to, from.unsigned(x).into()),
        math::AbsI::KIND => |_, _, x| x.wrapping_abs(),
        math::CtPop::KIND => |from, _, x| from.unsigned(x).count_ones().into(),
        math::CountLeadingZeros::KIND => |from, _, x| (from.unsigned(x).leading_zeros() + from.width - 64).into(),
        math::CountTrailingZeros::KIND => |from, _, x| x.trailing_zeros().min(from.width).into(),
        math::IsFinite::KIND => |from, _, x| from.decode(x).is_finite().into(),
        math::IsInf::KIND => |from, _, x| from.decode(x).is_infinite().into(),
        math::IsNaN::KIND => |from, _, x| from.decode(x).is_nan().into(),
        math::IsNormal::KIND => |from, _, x| is_normal(from, x).into(),
        _ => return None,
    })
}

fn is_normal(number: Number, bits: i64) -> bool {
    let smallest = number.decode(1 << (number.float.map_or(1, FloatKind::precision) - 1));
    (smallest..f64::INFINITY).contains(&number.decode(bits).abs())
}

fn to_float(to: Number, integer: i128) -> i64 {
    let nearest = integer as f64;
    to.encode(if to.width == 64 {
        nearest
    } else {
        round_to_odd(nearest, (integer - nearest as i128) as f64)
    })
}

/// Of the two `f64` around `nearest + error`, the odd one, which can be rounded again without harm.
fn round_to_odd(nearest: f64, error: f64) -> f64 {
    match nearest.to_bits() & 1 == 0 && nearest.is_finite() {
        true if error > 0.0 => nearest.next_up(),
        true if error < 0.0 => nearest.next_down(),
        _ => nearest,
    }
}

/// `a * b + c`, rounded once.
pub(super) fn fma(number: Number, operands: [i64; 3]) -> i64 {
    let [a, b, c] = operands.map(|bits| number.decode(bits));
    if number.width == 64 {
        return number.encode(a.mul_add(b, c));
    }
    // The product is exact, and Knuth's two-sum gives the error of the sum.
    let product = a * b;
    let sum = a * b + c;
    let part = sum - product;
    number.encode(round_to_odd(sum, (product - (sum - part)) + (c - part)))
}

pub(super) fn round(to: Number, value: f64, mode: RoundingMode) -> i64 {
    let nearest = to.encode(value);
    let rounded = to.decode(nearest);
    if rounded == value || value.is_nan() {
        return nearest;
    }
    // Next to a float in magnitude is the one whose bits are next to its own.
    let (inner, outer) = if rounded.abs() > value.abs() {
        (to.wrap(nearest.wrapping_sub(1)), nearest)
    } else {
        (nearest, to.wrap(nearest.wrapping_add(1)))
    };
    match mode {
        RoundingMode::ToNearestAway if to.decode(inner) + to.decode(outer) == 2.0 * value => outer,
        RoundingMode::ToNearestAway | RoundingMode::ToNearestEven => nearest,
        RoundingMode::Upward if value > 0.0 => outer,
        RoundingMode::Downward if value < 0.0 => outer,
        _ => inner,
    }
}

pub(super) fn compare_ints(predicate: CmpIPredicate, a: i64, b: i64) -> bool {
    use CmpIPredicate::*;
    // Sign extension keeps the unsigned order too.
    let signed = a.cmp(&b);
    let unsigned = (a as u64).cmp(&(b as u64));
    match predicate {
        Eq => signed.is_eq(),
        Ne => signed.is_ne(),
        Slt => signed.is_lt(),
        Sle => signed.is_le(),
        Sgt => signed.is_gt(),
        Sge => signed.is_ge(),
        Ult => unsigned.is_lt(),
        Ule => unsigned.is_le(),
        Ugt => unsigned.is_gt(),
        Uge => unsigned.is_ge(),
    }
}

pub(super) fn compare_floats(predicate: CmpFPredicate, a: f64, b: f64) -> bool {
    use CmpFPredicate::*;
    let Some(order) = a.partial_cmp(&b) else {
        return matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True);
    };
    match predicate {
        Oeq | Ueq => order.is_eq(),
        One | Une => order.is_ne(),
        Ogt | Ugt => order.is_gt(),
        Oge | Uge => order.is_ge(),
        Olt | Ult => order.is_lt(),
        Ole | Ule => order.is_le(),
        Ord | True => true,
        Uno | False => false,
    }
}
