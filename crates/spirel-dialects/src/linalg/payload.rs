//! What a named op computes at one point.

use std::cmp::Ordering;

use spirel_ir::prelude::*;

use crate::{arith, complex};

/// Where two ops are given, the first is for floats and the second for integers.
#[derive(Clone, Copy)]
pub(super) enum Payload {
    /// The first input, in the type of the output.
    Convert,
    MultiplyAdd,
    /// Combines the first input into the output. The second only gives the window its shape.
    Pool(&'static OpDef, &'static OpDef),
    Binary(&'static OpDef, &'static OpDef),
    Unary(&'static OpDef),
}

impl Payload {
    /// Builds the new element of the output from `elements`, of which its old one is the last.
    pub fn build(self, b: &mut Builder, elements: &[Value], mut is_unsigned: bool) -> Value {
        let cx = b.cx;
        let output = elements[elements.len() - 1];
        let ty = b.ty(output);
        let apply = |b: &mut Builder,
                     [float, int, bool, complex]: [&'static OpDef; 4],
                     operands: [Value; 2]| {
            let def = match ty.data(cx) {
                TypeData::Float(_) => float,
                TypeData::Int { width: 1, .. } => bool,
                TypeData::Complex(_) => complex,
                _ => int,
            };
            b.simple(def, ty, &operands)
        };
        match self {
            Self::Convert => convert(b, elements[0], ty, is_unsigned),
            Self::MultiplyAdd => {
                let factors =
                    [elements[0], elements[1]].map(|factor| convert(b, factor, ty, is_unsigned));
                let product = apply(
                    b,
                    [arith::MulF::DEF, arith::MulI::DEF, arith::AndI::DEF, complex::Mul::DEF],
                    factors,
                );
                apply(
                    b,
                    [arith::AddF::DEF, arith::AddI::DEF, arith::OrI::DEF, complex::Add::DEF],
                    [output, product],
                )
            }
            Self::Pool(float, int) => {
                is_unsigned |= matches!(int.kind, arith::MaxUI::KIND | arith::MinUI::KIND);
                let input = convert(b, elements[0], ty, is_unsigned);
                apply(b, [float, int, int, float], [output, input])
            }
            Self::Binary(float, int) => {
                let bool = if int.kind == arith::AddI::KIND { arith::OrI::DEF } else { int };
                apply(b, [float, int, bool, float], [elements[0], elements[1]])
            }
            Self::Unary(def) => b.simple(def, ty, &elements[..1]),
        }
    }
}

/// `value` as a number of the type `to`; itself where there is no way, which the verifier reports.
fn convert(b: &mut Builder, value: Value, to: Type, is_unsigned: bool) -> Value {
    let cx = b.cx;
    let from = b.ty(value);
    let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
    let def = match (from.is_float(cx), to.is_float(cx), to.bit_width(cx).cmp(&from.bit_width(cx)))
    {
        _ if from == to || !from.is_scalar(cx) || !to.is_scalar(cx) => return value,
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
