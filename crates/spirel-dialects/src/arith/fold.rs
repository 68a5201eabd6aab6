//! Constant operands, and the identities that need no new op.

use smallvec::SmallVec;
use spirel_ir::FloatKind;
use spirel_ir::attrs::extend_bits;
use spirel_ir::prelude::*;

use super::*;

/// The elements of a folded constant. Beyond this, only splats are folded.
const MOST_ELEMENTS: i64 = 1 << 12;

/// The fold of every op of the dialect that has one result.
pub(super) fn fold(op: OpRef) -> Option<Folded> {
    if op.kind() == Select::KIND {
        return select_identity(Select(op)).map(Folded::Value).or_else(|| evaluate(op, compute));
    }
    evaluate(op, compute).or_else(|| match *op.operands() {
        [operand] => inverse_operand(op, operand).map(Folded::Value),
        [left, right] if left == right => same_operands(op, left),
        [left, right] => constant_identity(op, left, right).or_else(|| undone(op, left, right)),
        _ => None,
    })
}

/// The bits of one element of an op's result, given its types and the bits of its operands.
type Compute = fn(OpRef, Number, Number, &[u64]) -> Option<u64>;

/// Folds an elementwise op whose operands are all constant.
pub(crate) fn evaluate(op: OpRef, compute: Compute) -> Option<Folded> {
    let mut constants = SmallVec::<[Attr; 3]>::new();
    for &operand in op.operands() {
        constants.push(op.body.constant(operand)?);
    }
    let cx = op.cx();
    let ty = op.result_type();
    let from = op.operand_type(0).scalar(cx);
    let to = ty.scalar(cx);
    let element = |at: usize| {
        let bits = |attr: &Attr| match attr.as_dense(cx) {
            Some(dense) => (dense.element_bytes(0).len() <= 8).then(|| dense.bits(at)),
            None => attr.as_bits(cx),
        };
        let bits: SmallVec<[u64; 3]> = constants.iter().map(bits).collect::<Option<_>>()?;
        Some(cx.scalar_from_bits(to, scalar(op, compute, from, to, &bits)?))
    };
    let count = if to == ty { 1 } else { ty.element_count(cx).filter(|&count| count > 0)? };
    // To ask whether weights are a splat would copy them.
    let is_resource = |attr: &Attr| matches!(attr.data(cx), spirel_ir::AttrData::DenseResource(..));
    if count > MOST_ELEMENTS && constants.iter().any(is_resource) {
        return None;
    }
    if constants.iter().all(|attr| attr.as_dense(cx).is_none_or(|dense| dense.is_splat())) {
        return Some(Folded::Constant(cx.splat(ty, element(0)?)));
    }
    let count = Some(count).filter(|&count| count <= MOST_ELEMENTS)? as usize;
    let elements: SmallVec<[Attr; 8]> = (0..count).map(element).collect::<Option<_>>()?;
    Some(Folded::Constant(cx.dense(ty, elements)))
}

/// The bits of one element of the result. A target decides whether `index` has 32 or 64 bits, so
/// with that type an op folds only if both give one answer.
fn scalar(op: OpRef, compute: Compute, from: Type, to: Type, operands: &[u64]) -> Option<u64> {
    let cx = op.cx();
    let with_index_of = |bits: u32| {
        let width = |ty: Type| {
            if ty == Type::INDEX {
                Some(bits)
            } else {
                ty.bit_width(cx).filter(|width| (1..=64).contains(width))
            }
        };
        let input = Number { width: width(from)?, float: from.float_kind(cx) };
        let output = Number { width: width(to)?, float: to.float_kind(cx) };
        Some((compute(op, input, output, operands)?, output.width))
    };
    let (wide, _) = with_index_of(64)?;
    if from != Type::INDEX && to != Type::INDEX {
        return Some(wide);
    }
    let (narrow, width) = with_index_of(32)?;
    (extend_bits((wide ^ narrow) as i64, width, false) == 0).then_some(wide)
}

#[derive(Clone, Copy)]
pub(crate) struct Number {
    pub width: u32,
    pub float: Option<FloatKind>,
}

fn compute(op: OpRef, from: Number, to: Number, operands: &[u64]) -> Option<u64> {
    let signed = |at: usize| extend_bits(operands[at] as i64, from.width, true);
    let unsigned = |at: usize| extend_bits(operands[at] as i64, from.width, false) as u64;
    let float = |at: usize| Some(from.float?.decode(operands[at].into()));
    let rounded = |value: f64| Some(to.float?.encode(value) as u64);
    // A wider integer would be rounded twice on its way through `f64`.
    let converted =
        |value: i128| rounded(Some(value).filter(|value| value.abs() <= 1 << 53)? as f64);
    let truncated =
        |low: f64, high: f64| float(0).map(f64::trunc).filter(|value| (low..high).contains(value));
    let half = 2_f64.powi(to.width as i32 - 1);
    match op.kind() {
        Select::KIND => Some(operands[if operands[0] == 0 { 2 } else { 1 }]),
        Bitcast::KIND | TruncI::KIND => Some(operands[0]),
        ExtSI::KIND | IndexCast::KIND => Some(signed(0) as u64),
        ExtUI::KIND | IndexCastUI::KIND => Some(unsigned(0)),
        SIToFP::KIND => converted(signed(0).into()),
        UIToFP::KIND => converted(unsigned(0).into()),
        FPToSI::KIND => Some(truncated(-half, half)? as i64 as u64),
        FPToUI::KIND => Some(truncated(0.0, 2.0 * half)? as u64),
        ExtF::KIND => rounded(float(0)?),
        TruncF::KIND if TruncF(op).roundingmode().is_none() => rounded(float(0)?),
        NegF::KIND => rounded(-float(0)?),
        CmpI::KIND => Some(CmpI(op).predicate().holds(signed(0), signed(1)).into()),
        CmpF::KIND => Some(compare_floats(CmpF(op).predicate(), float(0)?, float(1)?).into()),
        _ if operands.len() != 2 => None,
        kind if from.float.is_some() => rounded(float_binary(kind, float(0)?, float(1)?)?),
        kind => {
            integer_binary(kind, from.width, (signed(0), signed(1)), (unsigned(0), unsigned(1)))
        }
    }
}

pub(crate) fn integer_binary(
    kind: spirel_ir::OpKind,
    width: u32,
    (a, b): (i64, i64),
    (x, y): (u64, u64),
) -> Option<u64> {
    use spirel_ir::affine::BinaryOp::{CeilDiv, FloorDiv};
    let fits = |quotient: &i64| extend_bits(*quotient, width, true) == *quotient;
    let shift = (y < width.into()).then_some(y);
    let signed = match kind {
        AddI::KIND => a.wrapping_add(b),
        SubI::KIND => a.wrapping_sub(b),
        MulI::KIND => a.wrapping_mul(b),
        DivSI::KIND => a.checked_div(b).filter(fits)?,
        CeilDivSI::KIND => CeilDiv.apply(a, b).filter(fits)?,
        FloorDivSI::KIND => FloorDiv.apply(a, b).filter(fits)?,
        RemSI::KIND => a.checked_rem(b)?,
        AndI::KIND => a & b,
        OrI::KIND => a | b,
        XOrI::KIND => a ^ b,
        MaxSI::KIND => a.max(b),
        MinSI::KIND => a.min(b),
        ShLI::KIND => a << shift?,
        ShRSI::KIND => a >> shift?,
        ShRUI::KIND => return Some(x >> shift?),
        DivUI::KIND => return x.checked_div(y),
        CeilDivUI::KIND => return (y != 0).then(|| x.div_ceil(y)),
        RemUI::KIND => return x.checked_rem(y),
        MaxUI::KIND => return Some(x.max(y)),
        MinUI::KIND => return Some(x.min(y)),
        _ => return None,
    };
    Some(signed as u64)
}

/// `f64` has over twice the digits of the narrower formats, so rounding twice does no harm.
fn float_binary(kind: spirel_ir::OpKind, a: f64, b: f64) -> Option<f64> {
    let has_nan = a.is_nan() || b.is_nan();
    Some(match kind {
        AddF::KIND => a + b,
        SubF::KIND => a - b,
        MulF::KIND => a * b,
        DivF::KIND => a / b,
        RemF::KIND => a % b,
        MaximumF::KIND | MinimumF::KIND if has_nan => f64::NAN,
        MaxNumF::KIND | MinNumF::KIND if has_nan => a.max(b),
        MaximumF::KIND | MaxNumF::KIND => std::cmp::max_by(a, b, f64::total_cmp),
        MinimumF::KIND | MinNumF::KIND => std::cmp::min_by(a, b, f64::total_cmp),
        _ => return None,
    })
}

fn compare_floats(predicate: CmpFPredicate, a: f64, b: f64) -> bool {
    use CmpFPredicate::*;
    use std::cmp::Ordering::{Equal, Greater, Less};
    match a.partial_cmp(&b) {
        None => matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True),
        Some(Less) => matches!(predicate, Olt | Ole | One | Ord | Ult | Ule | Une | True),
        Some(Equal) => matches!(predicate, Oeq | Oge | Ole | Ord | Ueq | Uge | Ule | True),
        Some(Greater) => matches!(predicate, Ogt | Oge | One | Ord | Ugt | Uge | Une | True),
    }
}

fn integer(op: OpRef, value: i64) -> Option<Folded> {
    let cx = op.cx();
    let ty = op.result_type();
    let is_static = ty.scalar(cx) == ty || ty.element_count(cx).is_some();
    is_static.then(|| Folded::Constant(cx.splat(ty, cx.int(ty.scalar(cx), value))))
}

fn same_operands(op: OpRef, operand: Value) -> Option<Folded> {
    match op.kind() {
        SubI::KIND | XOrI::KIND => integer(op, 0),
        CmpI::KIND => integer(op, CmpI(op).predicate().holds(0, 0).into()),
        AndI::KIND | OrI::KIND | MaxSI::KIND | MaxUI::KIND | MinSI::KIND | MinUI::KIND => {
            Some(Folded::Value(operand))
        }
        MaximumF::KIND | MinimumF::KIND | MaxNumF::KIND | MinNumF::KIND => {
            Some(Folded::Value(operand))
        }
        _ => None,
    }
}

fn constant_identity(op: OpRef, left: Value, right: Value) -> Option<Folded> {
    let cx = op.cx();
    let constant = op.body.constant(right)?.as_splat(op.cx())?;
    let keep_left = Some(Folded::Value(left));
    let keep_right = Some(Folded::Value(right));
    if let Some(value) = constant.as_float(cx) {
        let is_neutral = match op.kind() {
            AddF::KIND => value == 0.0 && value.is_sign_negative(),
            SubF::KIND => value == 0.0 && value.is_sign_positive(),
            MulF::KIND | DivF::KIND => value == 1.0,
            MaximumF::KIND => value == f64::NEG_INFINITY,
            MinimumF::KIND => value == f64::INFINITY,
            MaxNumF::KIND | MinNumF::KIND => value.is_nan(),
            _ => false,
        };
        return keep_left.filter(|_| is_neutral);
    }
    match (op.kind(), constant.as_int(cx)?) {
        (AddI::KIND | SubI::KIND | OrI::KIND | XOrI::KIND | MaxUI::KIND, 0) => keep_left,
        (ShLI::KIND | ShRSI::KIND | ShRUI::KIND, 0) | (AndI::KIND | MinUI::KIND, -1) => keep_left,
        (MulI::KIND | DivSI::KIND | DivUI::KIND, 1) => keep_left,
        (CeilDivSI::KIND | CeilDivUI::KIND | FloorDivSI::KIND, 1) => keep_left,
        (MulI::KIND | AndI::KIND | MinUI::KIND, 0) | (OrI::KIND | MaxUI::KIND, -1) => keep_right,
        (RemSI::KIND | RemUI::KIND, 1) => integer(op, 0),
        (CmpI::KIND, _) if CmpI(op).predicate() == CmpIPredicate::Eq => {
            chosen_if(op, left, constant)
        }
        _ => None,
    }
}

/// `select(c, k, other) == k` as `c`.
fn chosen_if(op: OpRef, left: Value, constant: Attr) -> Option<Folded> {
    let select =
        op.body.defined_by::<Select>(left).filter(|_| constant.ty(op.cx()) == Some(op.ty(left)))?;
    let if_true = op.body.constant(select.true_value())?;
    let if_false = op.body.constant(select.false_value())?;
    let differs = if_false
        .as_int(op.cx())
        .zip(constant.as_int(op.cx()))
        .is_some_and(|(a, b)| a as i32 != b as i32);
    (if_true == constant && differs).then(|| Folded::Value(select.condition()))
}

/// `(a + b) - b` and the like, as `a`.
fn undone(op: OpRef, left: Value, right: Value) -> Option<Folded> {
    let inverse = match op.kind() {
        AddI::KIND => SubI::KIND,
        SubI::KIND => AddI::KIND,
        XOrI::KIND => XOrI::KIND,
        _ => return None,
    };
    let without = |outer: Value, part: Value| {
        let inner = op.body.defining_op(outer).filter(|inner| inner.kind() == inverse)?;
        let from_left =
            (inner.operand(0) == part && inner.has(Trait::Commutative)).then(|| inner.operand(1));
        (inner.operand(1) == part).then(|| inner.operand(0)).or(from_left)
    };
    without(left, right)
        .or_else(|| without(right, left).filter(|_| op.has(Trait::Commutative)))
        .map(Folded::Value)
}

/// The value before a conversion that this one takes back with no loss.
fn inverse_operand(op: OpRef, operand: Value) -> Option<Value> {
    if op.kind() == Bitcast::KIND && op.ty(operand) == op.result_type() {
        return Some(operand);
    }
    let inner = op.body.defining_op(operand)?;
    let fits_index =
        || op.result_type().scalar(op.cx()).int_width(op.cx()).is_some_and(|width| width <= 32);
    let is_inverse = match (inner.kind(), op.kind()) {
        (ExtSI::KIND | ExtUI::KIND, TruncI::KIND) | (ExtF::KIND, TruncF::KIND) => true,
        (NegF::KIND, NegF::KIND) | (Bitcast::KIND, Bitcast::KIND) => true,
        (IndexCast::KIND | IndexCastUI::KIND, IndexCast::KIND | IndexCastUI::KIND) => fits_index(),
        _ => false,
    };
    (is_inverse && inner.operand_type(0) == op.result_type()).then(|| inner.operand(0))
}

fn select_identity(op: Select) -> Option<Value> {
    let truth = |value| op.body.constant(value)?.as_splat(op.cx())?.as_bool();
    let condition = op.condition();
    let if_true = op.true_value();
    let if_false = op.false_value();
    match truth(condition) {
        Some(true) => Some(if_true),
        Some(false) => Some(if_false),
        None if if_true == if_false || crate::ub::is_poison(op.body, if_false) => Some(if_true),
        None if crate::ub::is_poison(op.body, if_true) => Some(if_false),
        None => {
            let is_condition = (truth(if_true), truth(if_false)) == (Some(true), Some(false));
            (is_condition && op.ty(condition) == op.result_type()).then_some(condition)
        }
    }
}
