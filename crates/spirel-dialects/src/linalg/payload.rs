//! What a named op computes at one point. The ops and their order are those of MLIR's regions,
//! which the generic form shows.

use std::cmp::Ordering;

use spirel_ir::prelude::*;

use super::{ElementwiseKind as Kind, Index, TypeFn};
use crate::{arith, complex, math};

#[derive(Clone, Copy)]
pub(super) enum Payload {
    /// The first input.
    Identity,
    /// The first input, in the type of the output.
    Convert,
    MultiplyAdd,
    /// The third and the fourth input are zero points, which are taken from the factors.
    QuantizedMultiplyAdd,
    /// Combines the first input into the output. The second only gives the window its shape.
    Pool(Kind),
    Apply(Kind),
    Random,
}

impl Payload {
    /// Builds the new element of the output from `elements`, of which its old one is the last.
    /// Most types that do not fit give ops that the verifier refuses.
    pub fn build(self, b: &mut Builder, elements: &[Value], cast: TypeFn) -> Result<Value> {
        let (&output, inputs) = elements.split_last().expect("a named op has an output");
        let ty = b.ty(output);
        match self {
            Self::Identity => Ok(inputs[0]),
            Self::Convert => Ok(convert(b, inputs[0], ty, cast)),
            Self::MultiplyAdd => {
                let factors = [inputs[0], inputs[1]].map(|factor| convert(b, factor, ty, cast));
                multiply_add(b, factors, output)
            }
            Self::QuantizedMultiplyAdd => {
                let mut centered = |factor, zero_point| {
                    let operands = [factor, zero_point].map(|input| convert(b, input, ty, cast));
                    apply(b, Kind::Sub, &operands)
                };
                let factors = [centered(inputs[0], inputs[2])?, centered(inputs[1], inputs[3])?];
                multiply_add(b, factors, output)
            }
            Self::Pool(kind) => {
                let is_unsigned = matches!(kind, Kind::MaxUnsigned | Kind::MinUnsigned);
                let cast = if is_unsigned { TypeFn::Unsigned } else { TypeFn::Signed };
                let input = convert(b, inputs[0], ty, cast);
                apply(b, kind, &[output, input])
            }
            Self::Apply(kind) => apply(b, kind, inputs),
            Self::Random => {
                let number = random(b, inputs[0], inputs[1], inputs[2])?;
                Ok(convert(b, number, ty, cast))
            }
        }
    }
}

impl Kind {
    /// How many inputs it takes.
    pub fn arity(self) -> usize {
        match self {
            Self::Select => 3,
            _ if self.bits() >= Self::Add.bits() => 2,
            _ => 1,
        }
    }
}

fn multiply_add(b: &mut Builder, factors: [Value; 2], sum: Value) -> Result<Value> {
    let product = apply(b, Kind::Mul, &factors)?;
    apply(b, Kind::Add, &[sum, product])
}

fn apply(b: &mut Builder, kind: Kind, operands: &[Value]) -> Result<Value> {
    let cx = b.cx;
    let ty = b.ty(operands[0]);
    let def = match (kind, ty.data(cx)) {
        (Kind::Select, _) => return Ok(arith::select(b, operands[0], operands[1], operands[2])),
        (Kind::Square, _) => return Ok(b.simple(arith::MulF::DEF, ty, &[operands[0]; 2])),
        (Kind::Reciprocal, TypeData::Float(_)) => {
            let one = arith::float_constant(b, ty, 1.0);
            return Ok(b.simple(arith::DivF::DEF, ty, &[one, operands[0]]));
        }
        (_, TypeData::Complex(_)) => complex_op(kind),
        (_, TypeData::Int { width: 1, .. }) => bool_op(kind),
        _ if ty.scalar(cx).is_float(cx) => float_op(kind),
        _ => integer_op(kind),
    };
    let Some(def) = def else {
        let name = Kind::DEF.name_of(kind.bits()).expect("each kind has a name");
        return Err(b.loc.error(format!("linalg has no `{name}` of {}", cx.show(ty))));
    };
    Ok(b.simple(def, ty, operands))
}

fn float_op(kind: Kind) -> Option<&'static OpDef> {
    Some(match kind {
        Kind::Exp => math::Exp::DEF,
        Kind::Log => math::Log::DEF,
        Kind::Abs => math::AbsF::DEF,
        Kind::Ceil => math::Ceil::DEF,
        Kind::Floor => math::Floor::DEF,
        Kind::NegF => arith::NegF::DEF,
        Kind::Round => math::Round::DEF,
        Kind::Sqrt => math::Sqrt::DEF,
        Kind::Rsqrt => math::Rsqrt::DEF,
        Kind::Tanh => math::Tanh::DEF,
        Kind::Erf => math::Erf::DEF,
        Kind::Add => arith::AddF::DEF,
        Kind::Sub => arith::SubF::DEF,
        Kind::Mul => arith::MulF::DEF,
        Kind::Div => arith::DivF::DEF,
        Kind::MaxSigned | Kind::MaxUnsigned => arith::MaximumF::DEF,
        Kind::MinSigned | Kind::MinUnsigned => arith::MinimumF::DEF,
        Kind::PowF => math::PowF::DEF,
        _ => return None,
    })
}

fn integer_op(kind: Kind) -> Option<&'static OpDef> {
    Some(match kind {
        Kind::Add => arith::AddI::DEF,
        Kind::Sub => arith::SubI::DEF,
        Kind::Mul => arith::MulI::DEF,
        Kind::Div => arith::DivSI::DEF,
        Kind::DivUnsigned => arith::DivUI::DEF,
        Kind::MaxSigned => arith::MaxSI::DEF,
        Kind::MinSigned => arith::MinSI::DEF,
        Kind::MaxUnsigned => arith::MaxUI::DEF,
        Kind::MinUnsigned => arith::MinUI::DEF,
        _ => return None,
    })
}

fn bool_op(kind: Kind) -> Option<&'static OpDef> {
    match kind {
        Kind::Add => Some(arith::OrI::DEF),
        Kind::Mul => Some(arith::AndI::DEF),
        Kind::Sub | Kind::Div | Kind::DivUnsigned => None,
        _ => integer_op(kind),
    }
}

fn complex_op(kind: Kind) -> Option<&'static OpDef> {
    match kind {
        Kind::Add => Some(complex::Add::DEF),
        Kind::Sub => Some(complex::Sub::DEF),
        Kind::Mul => Some(complex::Mul::DEF),
        Kind::Div => Some(complex::Div::DEF),
        _ => None,
    }
}

/// Two rounds of the linear congruential generator of C's `rand`, which take in the row and the
/// column, and then a scaling from the range of an i32 to that from `least` to `greatest`.
fn random(b: &mut Builder, least: Value, greatest: Value, seed: Value) -> Result<Value> {
    const MULTIPLIER: i64 = 1_103_515_245;
    const INCREMENT: i64 = 12_345;
    /// 2 to the power of -32, to as many digits as define the op.
    const SCALE: f64 = 2.328_306_4e-10;

    let constant = |b: &mut Builder, ty, number| {
        let wide = arith::int_constant(b, Type::I64, number);
        convert(b, wide, ty, TypeFn::Signed)
    };
    let round = |b: &mut Builder, index, state| {
        let mixed = apply(b, Kind::Add, &[index, state])?;
        let multiplier = constant(b, Type::I32, MULTIPLIER);
        let product = apply(b, Kind::Mul, &[mixed, multiplier])?;
        let increment = constant(b, Type::I32, INCREMENT);
        apply(b, Kind::Add, &[product, increment])
    };
    let offset = constant(b, Type::F64, i32::MAX.into());
    let [column, row] = [1, 0].map(|dim| {
        let index = Index::build(b, Type::INDEX, dim);
        convert(b, index, Type::I32, TypeFn::Signed)
    });
    let state = round(b, row, seed)?;
    let state = round(b, column, state)?;
    let state = convert(b, state, Type::F64, TypeFn::Signed);
    let shifted = apply(b, Kind::Add, &[offset, state])?;
    let range = apply(b, Kind::Sub, &[greatest, least])?;
    let scale = arith::float_constant(b, Type::F64, SCALE);
    let step = apply(b, Kind::Mul, &[range, scale])?;
    let scaled = apply(b, Kind::Mul, &[shifted, step])?;
    apply(b, Kind::Add, &[scaled, least])
}

/// `value` as a number of the type `to`; itself where there is no way, which the verifier reports.
fn convert(b: &mut Builder, value: Value, to: Type, cast: TypeFn) -> Value {
    let cx = b.cx;
    let from = b.ty(value);
    if from == to {
        return value;
    }
    if let &TypeData::Complex(part) = to.data(cx) {
        return convert_to_complex(b, value, to, part, cast);
    }
    let by_sign = |signed, unsigned| if cast == TypeFn::Unsigned { unsigned } else { signed };
    let widths = to.bit_width(cx).cmp(&from.bit_width(cx));
    let def = match (from.is_float(cx), to.is_float(cx), widths) {
        _ if !from.is_scalar(cx) || !to.is_scalar(cx) => return value,
        (false, true, _) => by_sign(arith::SIToFP::DEF, arith::UIToFP::DEF),
        (true, false, _) => by_sign(arith::FPToSI::DEF, arith::FPToUI::DEF),
        _ if from == Type::INDEX || to == Type::INDEX => arith::IndexCast::DEF,
        (_, _, Ordering::Equal) => return value,
        (true, true, Ordering::Greater) => arith::ExtF::DEF,
        (true, true, Ordering::Less) => arith::TruncF::DEF,
        (false, false, Ordering::Greater) => by_sign(arith::ExtSI::DEF, arith::ExtUI::DEF),
        (false, false, Ordering::Less) => arith::TruncI::DEF,
    };
    b.simple(def, to, &[value])
}

fn convert_to_complex(b: &mut Builder, value: Value, to: Type, part: Type, cast: TypeFn) -> Value {
    let cx = b.cx;
    let parts = match *b.ty(value).data(cx) {
        TypeData::Complex(from) => {
            let parts =
                [complex::Re::DEF, complex::Im::DEF].map(|def| b.simple(def, from, &[value]));
            parts.map(|value| convert(b, value, part, cast))
        }
        _ if part.is_float(cx) => {
            [convert(b, value, part, cast), arith::float_constant(b, part, 0.0)]
        }
        _ => return value,
    };
    b.simple(complex::Create::DEF, to, &parts)
}
