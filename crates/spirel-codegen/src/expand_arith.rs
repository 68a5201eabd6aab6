//! Writing the less common `arith` ops in terms of simpler ones.

use spirel_dialects::arith::{
    self, CmpFPredicate, CmpIPredicate, cmpf, cmpi, int_constant, select,
};
use spirel_ir::FloatKind;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::prelude::*;

use spirel_dialects::Emit;

pub static EXPAND_ARITH: Pass = Pass {
    options: &[
        PassOption::new(
            "include-bf16",
            OptionKind::Flag,
            "false",
            "Also convert between bf16 and f32 with integer ops.",
        ),
        PassOption::new(
            "include-f8e8m0",
            OptionKind::Flag,
            "false",
            "Also convert from and to f8E8M0FNU with integer ops.",
        ),
    ],
    ..Pass::new(
        "arith-expand",
        "Replaces rounding divisions, minima, maxima and scaling casts by comparisons and \
         plainer ops.",
        |run| {
            let formats = Formats {
                bf16: run.options.flag("include-bf16"),
                scale: run.options.flag("include-f8e8m0"),
            };
            run.body().for_each_body(&|cx, body| {
                let mut unvisited = body.all_ops();
                while let Some(op) = unvisited.pop() {
                    let first_new = body.op(op).prev().map(|prev| prev.id);
                    let b = &mut Builder::before(cx, body, op);
                    if let Some(value) = expand(b, op, formats) {
                        let added =
                            std::iter::successors(b.op(op).prev(), |op| op.prev()).map(|op| op.id);
                        unvisited.extend(added.take_while(|&added| Some(added) != first_new));
                        b.replace_op(op, &[value]);
                    }
                }
                Ok(())
            })
        },
    )
};

/// The float formats whose conversions are expanded.
#[derive(Clone, Copy)]
struct Formats {
    bf16: bool,
    scale: bool,
}

/// Where the exponent of an f32 starts.
const F32_MANTISSA_BITS: i64 = 23;

fn expand(b: &mut Builder, op: Op, formats: Formats) -> Option<Value> {
    let this = b.op(op);
    let kind = this.kind();
    let to = this.result_types().next()?;
    match *this.operands() {
        [input] if kind == arith::ExtF::KIND => extend(b, input, to, formats),
        [input] if this.cast::<arith::TruncF>()?.roundingmode().is_none() => {
            truncate(b, input, to, formats)
        }
        [lhs, rhs] => Some(match kind {
            arith::CeilDivUI::KIND => ceil_div_unsigned(b, lhs, rhs),
            arith::CeilDivSI::KIND => rounded_div(b, lhs, rhs, CmpIPredicate::Eq, 1),
            arith::FloorDivSI::KIND => rounded_div(b, lhs, rhs, CmpIPredicate::Ne, -1),
            arith::MaxSI::KIND => pick_int(b, CmpIPredicate::Sgt, lhs, rhs),
            arith::MaxUI::KIND => pick_int(b, CmpIPredicate::Ugt, lhs, rhs),
            arith::MinSI::KIND => pick_int(b, CmpIPredicate::Slt, lhs, rhs),
            arith::MinUI::KIND => pick_int(b, CmpIPredicate::Ult, lhs, rhs),
            arith::MaximumF::KIND => pick_ordering_zeros(b, CmpFPredicate::Ugt, lhs, rhs),
            arith::MinimumF::KIND => pick_ordering_zeros(b, CmpFPredicate::Ult, lhs, rhs),
            arith::MaxNumF::KIND => pick_float(b, CmpFPredicate::Ugt, lhs, rhs, lhs),
            arith::MinNumF::KIND => pick_float(b, CmpFPredicate::Ult, lhs, rhs, lhs),
            arith::ScalingExtF::KIND => {
                let scale = scale_as(b, rhs, to)?;
                let wide = arith::ExtF::build(b, to, lhs);
                b.binary(arith::MulF::DEF, wide, scale)
            }
            arith::ScalingTruncF::KIND => {
                let props = this.props().to_vec();
                let scale = scale_as(b, rhs, b.ty(lhs))?;
                let quotient = b.binary(arith::DivF::DEF, lhs, scale);
                let mut state =
                    OpState { props: props.into(), ..OpState::new(arith::TruncF::DEF, b.loc) };
                state.operands.push(quotient);
                state.results.push(to);
                let narrow = b.insert(&mut state);
                b.op(narrow).result(0)
            }
            _ => return None,
        }),
        _ => None,
    }
}

fn ceil_div_unsigned(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let ty = b.ty(lhs);
    let zero = int_constant(b, ty, 0);
    let one = int_constant(b, ty, 1);
    let is_zero = cmpi(b, CmpIPredicate::Eq, lhs, zero);
    let lesser = b.binary(arith::SubI::DEF, lhs, one);
    let quotient = b.binary(arith::DivUI::DEF, lesser, rhs);
    let rounded = b.binary(arith::AddI::DEF, quotient, one);
    select(b, is_zero, zero, rounded)
}

/// A signed division that adds `step` where it is inexact and the signs of its operands are
/// `related`.
fn rounded_div(
    b: &mut Builder,
    lhs: Value,
    rhs: Value,
    related: CmpIPredicate,
    step: i64,
) -> Value {
    let ty = b.ty(lhs);
    let quotient = b.binary(arith::DivSI::DEF, lhs, rhs);
    let product = b.binary(arith::MulI::DEF, quotient, rhs);
    let is_inexact = cmpi(b, CmpIPredicate::Ne, lhs, product);
    let zero = int_constant(b, ty, 0);
    let [left_sign, right_sign] = [lhs, rhs].map(|side| cmpi(b, CmpIPredicate::Slt, side, zero));
    let signs_fit = cmpi(b, related, left_sign, right_sign);
    let needs_step = b.binary(arith::AndI::DEF, is_inexact, signs_fit);
    let stepped = b.binary_with(arith::AddI::DEF, quotient, step);
    select(b, needs_step, stepped, quotient)
}

fn pick_int(b: &mut Builder, better: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
    let is_better = cmpi(b, better, lhs, rhs);
    select(b, is_better, lhs, rhs)
}

/// As [`pick_float`], but -0 is less than +0, which no comparison tells.
fn pick_ordering_zeros(b: &mut Builder, better: CmpFPredicate, lhs: Value, rhs: Value) -> Value {
    let ty = b.ty(lhs);
    let best = pick_float(b, better, lhs, rhs, rhs);
    let negate = |b: &mut Builder, value| b.simple(arith::NegF::DEF, ty, &[value]);
    // A sum of zeros is -0 only if both are.
    let opposite = negate(b, lhs);
    let same = cmpf(b, CmpFPredicate::Oeq, lhs, rhs);
    let best_zero = if better == CmpFPredicate::Ugt {
        b.binary(arith::AddF::DEF, lhs, rhs)
    } else {
        let greater = b.binary(arith::SubF::DEF, opposite, rhs);
        negate(b, greater)
    };
    let is_zero = cmpf(b, CmpFPredicate::Oeq, lhs, opposite);
    let are_zeros = b.binary(arith::AndI::DEF, same, is_zero);
    select(b, are_zeros, best_zero, best)
}

/// The `better` of two floats, which is `lhs` if either is NaN; but `rhs` if `tested` is NaN.
fn pick_float(
    b: &mut Builder,
    better: CmpFPredicate,
    lhs: Value,
    rhs: Value,
    tested: Value,
) -> Value {
    let is_better = cmpf(b, better, lhs, rhs);
    let best = select(b, is_better, lhs, rhs);
    let is_nan = cmpf(b, CmpFPredicate::Uno, tested, tested);
    select(b, is_nan, rhs, best)
}

/// The power of two that `scale` stands for, as a float of the type `ty`.
fn scale_as(b: &mut Builder, mut scale: Value, ty: Type) -> Option<Value> {
    let cx = b.cx;
    let own = b.ty(scale).scalar(cx);
    let exponent = cx.intern_type(TypeData::Float(FloatKind::from_name("f8E8M0FNU")?));
    let fits = b.ty(scale).shape(cx) == ty.shape(cx) && ty.scalar(cx).bit_width(cx) > Some(8);
    (fits && (own == exponent || own.bit_width(cx) >= Some(16))).then_some(())?;
    if own != exponent {
        scale = arith::TruncF::build(b, ty.with_element(cx, exponent), scale);
    }
    Some(arith::ExtF::build(b, ty, scale))
}

fn is_scale(cx: &Context, ty: Type) -> bool {
    ty.scalar(cx).float_kind(cx).is_some_and(|kind| Some(kind) == FloatKind::from_name("f8E8M0FNU"))
}

/// A cast of each element to the scalar type `to`.
fn cast(b: &mut Builder, def: &'static OpDef, value: Value, to: Type) -> Value {
    b.simple(def, b.ty(value).with_element(b.cx, to), &[value])
}

/// A float as another, by whichever cast that takes.
fn resized(b: &mut Builder, value: Value, to: Type) -> Value {
    match b.ty(value).scalar(b.cx).bit_width(b.cx).cmp(&to.bit_width(b.cx)) {
        std::cmp::Ordering::Less => cast(b, arith::ExtF::DEF, value, to),
        std::cmp::Ordering::Equal => value,
        std::cmp::Ordering::Greater => cast(b, arith::TruncF::DEF, value, to),
    }
}

/// The bits of a narrow float, moved up by `shift` in an i32.
fn raised_bits(b: &mut Builder, bits: Value, shift: i64) -> Value {
    let wide = cast(b, arith::ExtUI::DEF, bits, Type::I32);
    b.binary_with(arith::ShLI::DEF, wide, shift)
}

fn extend(b: &mut Builder, input: Value, to: Type, formats: Formats) -> Option<Value> {
    let cx = b.cx;
    let from = b.ty(input);
    let bits = if formats.bf16 && (from.scalar(cx), to.scalar(cx)) == (Type::BF16, Type::F32) {
        let bits = cast(b, arith::Bitcast::DEF, input, Type::I16);
        raised_bits(b, bits, 16)
    } else if formats.scale && is_scale(cx, from) {
        let bits = cast(b, arith::Bitcast::DEF, input, Type::I8);
        let raised = raised_bits(b, bits, F32_MANTISSA_BITS);
        let [narrow_nan, wide_nan] = [(bits, -1), (raised, i32::MAX.into())]
            .map(|(like, nan)| int_constant(b, b.ty(like), nan));
        let is_nan = cmpi(b, CmpIPredicate::Eq, bits, narrow_nan);
        select(b, is_nan, wide_nan, raised)
    } else {
        return None;
    };
    let float = cast(b, arith::Bitcast::DEF, bits, Type::F32);
    Some(resized(b, float, to.scalar(cx)))
}

fn truncate(b: &mut Builder, input: Value, to: Type, formats: Formats) -> Option<Value> {
    let cx = b.cx;
    let bits = if formats.bf16 && (b.ty(input).scalar(cx), to.scalar(cx)) == (Type::F32, Type::BF16)
    {
        bf16_bits(b, input)
    } else if formats.scale && is_scale(cx, to) {
        let float = resized(b, input, Type::F32);
        let bits = cast(b, arith::Bitcast::DEF, float, Type::I32);
        let exponent = b.binary_with(arith::ShRUI::DEF, bits, F32_MANTISSA_BITS);
        cast(b, arith::TruncI::DEF, exponent, Type::I8)
    } else {
        return None;
    };
    Some(arith::Bitcast::build(b, to, bits))
}

/// Rounds to the nearest even by adding just under half a unit, or half if the kept part is odd.
fn bf16_bits(b: &mut Builder, input: Value) -> Value {
    const QUIET_NAN: i64 = 0x7FC0;
    let is_nan = cmpf(b, CmpFPredicate::Une, input, input);
    let bits = cast(b, arith::Bitcast::DEF, input, Type::I32);
    let kept = b.binary_with(arith::ShRUI::DEF, bits, 16);
    let odd = b.binary_with(arith::AndI::DEF, kept, 1);
    let bias = b.binary_with(arith::AddI::DEF, odd, 0x7FFF);
    let biased = b.binary(arith::AddI::DEF, bits, bias);
    let rounded = b.binary_with(arith::ShRUI::DEF, biased, 16);
    let narrow = cast(b, arith::TruncI::DEF, rounded, Type::I16);
    let nan = int_constant(b, b.ty(narrow), QUIET_NAN);
    select(b, is_nan, nan, narrow)
}
