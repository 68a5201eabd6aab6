//! Folds of ops on integers and booleans. What SPIR-V leaves undefined is not folded.

use spirel_ir::attrs::extend_bits;
use spirel_ir::prelude::*;

use crate::types;

/// How an op reads the bits of its operands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reading {
    Signed,
    Unsigned,
}

/// A constant operand: a scalar, or the components of a vector or a cooperative matrix.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a> {
    cx: &'a Context,
    attr: Attr,
    width: u32,
}

impl<'a> Lanes<'a> {
    pub fn of(op: OpRef<'a>, operand: usize) -> Option<Self> {
        let cx = op.cx();
        let attr = op.body.constant(op.operand(operand))?;
        let width = types::number_in(cx, op.operand_type(operand)).int_width(cx)?;
        matches!(&*attr.view(cx), AttrData::Int(..) | AttrData::Dense(_)).then_some(Self {
            cx,
            attr,
            width,
        })
    }

    fn is_uniform(self) -> bool {
        self.attr.as_dense(self.cx).is_none_or(|dense| dense.is_splat())
    }

    pub fn get(self, lane: u32, reading: Reading) -> i128 {
        let dense = self.attr.as_dense(self.cx).map(|dense| dense.bits(lane as usize));
        let bits = dense.or_else(|| self.attr.as_bits(self.cx)).unwrap_or(0);
        match reading {
            Reading::Signed => extend_bits(bits as i64, self.width, true).into(),
            Reading::Unsigned => bits.into(),
        }
    }

    /// Whether every lane holds `number`, where -1 is all ones and so also true.
    pub fn are(self, number: i64) -> bool {
        self.is_uniform() && self.get(0, Reading::Signed) == number.into()
    }
}

/// `number` in every lane of `ty`.
pub(super) fn uniform(cx: &Context, ty: Type, number: i64) -> Attr {
    cx.splat(ty, cx.int(types::number_in(cx, ty), number))
}

/// The constant of type `ty` that `compute` makes of the lanes of two constant operands, given
/// those and their width. An op with one operand has it as both.
pub(super) fn evaluate(
    op: OpRef,
    ty: Type,
    reading: Reading,
    compute: impl Fn(i128, i128, u32) -> Option<i128>,
) -> Option<Attr> {
    let cx = op.cx();
    let lhs = Lanes::of(op, 0)?;
    let rhs = Lanes::of(op, op.operands().len() - 1)?;
    let lane =
        |at| compute(lhs.get(at, reading), rhs.get(at, reading), lhs.width).map(|it| it as i64);
    if lhs.is_uniform() && rhs.is_uniform() {
        return Some(uniform(cx, ty, lane(0)?));
    }
    let (element, length) = types::as_vector(cx, ty)?;
    let lanes: Option<Vec<_>> = (0..length).map(|at| Some(cx.int(element, lane(at)?))).collect();
    Some(cx.dense(ty, lanes?))
}

/// What can be said of `x op y` without knowing `x`.
#[derive(Clone, Copy)]
enum Law {
    /// It is `x` if `y` is this.
    Identity(i64),
    /// If `y` is the first, it is the second.
    Forces(i64, i64),
    /// `x op x` is this.
    OnItself(i64),
    /// `x op x` is `x`.
    Idempotent,
    /// The op has one operand, and undoes itself.
    Involution,
}

impl Law {
    fn apply(self, op: OpRef) -> Option<Folded> {
        let x = op.operand(0);
        let y = op.operands().get(1).copied();
        let y_is = |number| Lanes::of(op, 1).is_some_and(|lanes| lanes.are(number));
        let constant = |number| Folded::Constant(uniform(op.cx(), op.result_type(), number));
        match self {
            Law::Identity(number) => y_is(number).then_some(Folded::Value(x)),
            Law::Forces(number, result) => y_is(number).then(|| constant(result)),
            Law::OnItself(result) => (y == Some(x)).then(|| constant(result)),
            Law::Idempotent => (y == Some(x)).then_some(Folded::Value(x)),
            Law::Involution => {
                let inner = op.body.defining_op(x).filter(|inner| inner.kind() == op.kind());
                inner.map(|inner| Folded::Value(inner.operand(0)))
            }
        }
    }
}

/// Whether a signed division is defined.
fn can_divide(x: i128, y: i128, width: u32) -> bool {
    y != 0 && (y != -1 || x != -1 << (width - 1))
}

/// A shift's distance, if it is less than the width.
fn distance(y: i128, width: u32) -> Option<u32> {
    u32::try_from(y).ok().filter(|&bits| bits < width)
}

macro_rules! folds {
    ($($name:ident: $reading:ident, $laws:expr, $compute:expr;)*) => {$(
        pub(crate) fn $name(op: OpRef) -> Option<Folded> {
            use Law::*;
            let by_law = $laws.into_iter().find_map(|law: Law| law.apply(op));
            by_law.or_else(|| evaluate(op, op.result_type(), Reading::$reading, $compute).map(Folded::Constant))
        }
    )*};
}

folds! {
    add: Signed, [Identity(0)], |x, y, _| Some(x + y);
    subtract: Signed, [OnItself(0)], |x, y, _| Some(x - y);
    multiply: Signed, [Forces(0, 0), Identity(1)], |x, y, _| Some(x * y);
    negate: Signed, [Involution], |x, _, _| Some(-x);
    signed_divide: Signed, [Identity(1)], |x, y, width| can_divide(x, y, width).then(|| x / y);
    signed_remainder: Signed, [Forces(1, 0)], |x, y, width| can_divide(x, y, width).then(|| x % y);
    signed_modulo: Signed, [Forces(1, 0)], |x, y, width| can_divide(x, y, width).then(|| (x % y + y) % y);
    unsigned_divide: Unsigned, [Identity(1)], |x, y, _| x.checked_div(y);
    unsigned_modulo: Unsigned, [Forces(1, 0)], |x, y, _| x.checked_rem(y);

    and: Signed, [Idempotent, Forces(0, 0), Identity(-1)], |x, y, _| Some(x & y);
    or: Signed, [Idempotent, Identity(0), Forces(-1, -1)], |x, y, _| Some(x | y);
    xor: Signed, [Identity(0), OnItself(0)], |x, y, _| Some(x ^ y);
    not: Signed, [Involution], |x, _, _| Some(!x);
    shift_left: Unsigned, [Identity(0)], |x, y, width| Some(x << distance(y, width)?);
    shift_right: Unsigned, [Identity(0)], |x, y, width| Some(x >> distance(y, width)?);
    signed_shift_right: Signed, [Identity(0)], |x, y, width| Some(x >> distance(y, width)?);

    equal: Signed, [OnItself(1)], |x, y, _| Some((x == y).into());
    not_equal: Signed, [OnItself(0)], |x, y, _| Some((x != y).into());
    signed_less: Signed, [OnItself(0)], |x, y, _| Some((x < y).into());
    signed_at_most: Signed, [OnItself(1)], |x, y, _| Some((x <= y).into());
    signed_greater: Signed, [OnItself(0)], |x, y, _| Some((x > y).into());
    signed_at_least: Signed, [OnItself(1)], |x, y, _| Some((x >= y).into());
    unsigned_less: Unsigned, [OnItself(0)], |x, y, _| Some((x < y).into());
    unsigned_at_most: Unsigned, [OnItself(1)], |x, y, _| Some((x <= y).into());
    unsigned_greater: Unsigned, [OnItself(0)], |x, y, _| Some((x > y).into());
    unsigned_at_least: Unsigned, [OnItself(1)], |x, y, _| Some((x >= y).into());
}
