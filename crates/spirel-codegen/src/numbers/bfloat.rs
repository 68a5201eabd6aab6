//! `bf16` on a target that lacks it.
//!
//! A `bf16` is the upper half of an `f32`. So a value is held as the `f32` of the same number and
//! rounded after each op, and memory holds that half as an `i16`.

use smallvec::SmallVec;
use spirel_dialects::{arith, gpu, memref, vector};
use spirel_ir::{Attr, Body, Builder, Context, Op, OpRef, Position, Trait, Type, Value};
use spirel_math::{Num, SharedBuilder};

use super::retype::retype;

/// The bits of an `f32` that a `bf16` lacks.
const DROPPED_BITS: i64 = 16;
/// The bit of an `f32` that makes a NaN quiet.
const QUIET_BIT: i64 = 0x40_0000;

/// The type that stands in for `ty`.
fn without_bfloat(cx: &Context, ty: Type) -> Type {
    match ty.as_memref(cx).map(|memref| memref.element) {
        Some(element) if element.scalar(cx) == Type::BF16 => {
            ty.with_element(cx, element.with_element(cx, Type::I16))
        }
        None if ty.scalar(cx) == Type::BF16 => ty.with_element(cx, Type::F32),
        _ => ty,
    }
}

pub(crate) fn emulate(cx: &Context, body: &mut Body) {
    let Some(original) = retype(body, |ty| without_bfloat(cx, ty)) else { return };
    let Some(entry) = body.entry().map(|entry| entry.id) else { return };
    let was_bfloat = |value: Value| {
        let ty = original[value.index()];
        !ty.is_memref(cx) && ty.scalar(cx) == Type::BF16
    };
    // Noted before any repair, since those make values that `original` does not know.
    let note = |id| {
        let op = body.op(id);
        let operands = (0..op.operands().len()).filter(|&at| was_bfloat(op.operand(at)));
        let retyped = Retyped {
            op: id,
            bfloat_operands: operands.collect(),
            bfloat_results: op.results().filter(|&result| was_bfloat(result)).collect(),
        };
        let is_affected = retyped.bfloat_operands.len() + retyped.bfloat_results.len() > 0;
        is_affected.then_some(retyped)
    };
    let affected: Vec<_> = body.all_ops().into_iter().filter_map(note).collect();
    let b = SharedBuilder::new(Builder::at_end(cx, body, entry));
    for retyped in affected {
        b.borrow_mut().go_before(retyped.op);
        retyped.repair(&b);
    }
}

/// An op that has `f32` where it had `bf16`.
struct Retyped {
    op: Op,
    /// The positions of those operands.
    bfloat_operands: SmallVec<[usize; 4]>,
    bfloat_results: SmallVec<[Value; 2]>,
}

impl Retyped {
    fn repair(&self, b: &SharedBuilder) {
        let kind = b.borrow().op(self.op).kind();
        let computes = computes(b.borrow().op(self.op));
        match kind {
            arith::Constant::KIND => widen_constant(&mut b.borrow_mut(), self.op),
            arith::ExtF::KIND => self.replace_cast(b, |x, to| x.cast(arith::ExtF::DEF, to)),
            arith::TruncF::KIND => self.replace_cast(b, |x, _| round(to_single(x))),
            arith::Bitcast::KIND => self.replace_cast(b, |x, to| self.bitcast(x, to)),
            memref::Load::KIND
            | memref::Store::KIND
            | memref::AtomicRMW::KIND
            | vector::BitCast::KIND => self.pass_bits(b),
            _ if computes => {
                for &result in &self.bfloat_results {
                    self.adjust_result(Num { b, value: result }, round);
                }
            }
            _ => {}
        }
    }

    /// Replaces a cast by what `convert` makes of its operand and its result's element type.
    fn replace_cast<'a, 'b>(
        &self,
        b: &'a SharedBuilder<'b>,
        convert: impl FnOnce(Num<'a, 'b>, Type) -> Num<'a, 'b>,
    ) {
        let input = Num { b, value: b.borrow().op(self.op).operand(0) };
        let result = Num { b, value: b.borrow().op(self.op).result(0) };
        let converted = convert(input, result.scalar());
        b.borrow_mut().replace_op(self.op, &[converted.value]);
    }

    fn bitcast<'a, 'b>(&self, x: Num<'a, 'b>, to: Type) -> Num<'a, 'b> {
        let bits = if self.bfloat_operands.is_empty() {
            x.cast(arith::Bitcast::DEF, Type::I16)
        } else {
            to_bits(x)
        };
        if self.bfloat_results.is_empty() {
            bits.cast(arith::Bitcast::DEF, to)
        } else {
            from_bits(bits)
        }
    }

    /// Has the op take and give the 16 bits of each `bf16`.
    fn pass_bits(&self, b: &SharedBuilder) {
        for &at in &self.bfloat_operands {
            let operand = Num { b, value: b.borrow().op(self.op).operand(at) };
            let bits = to_bits(operand);
            b.borrow_mut().set_operand(self.op, at, bits.value);
        }
        for &value in &self.bfloat_results {
            let result = Num { b, value };
            let ty = result.ty().with_element(b.borrow().cx, Type::I16);
            b.borrow_mut().set_type(value, ty);
            self.adjust_result(result, from_bits);
        }
    }

    /// Has the users of `result` take what `adjust` makes of it.
    fn adjust_result<'a, 'b>(&self, result: Num<'a, 'b>, adjust: fn(Num<'a, 'b>) -> Num<'a, 'b>) {
        let b = result.b;
        let first_new = b.borrow().op_bound();
        let after = Position::after(b.borrow().op(self.op));
        b.borrow_mut().position = after;
        let adjusted = adjust(result).value;
        let is_old = |user: OpRef| user.id.index() < first_new;
        b.borrow_mut().replace_uses_if(result.value, adjusted, is_old);
    }
}

/// Whether the op can give a number that is no `bf16`, as against moving one.
fn computes(op: OpRef) -> bool {
    match op.kind() {
        arith::Select::KIND => false,
        vector::Reduction::KIND | gpu::SubgroupReduce::KIND | gpu::AllReduce::KIND => true,
        _ => op.has(Trait::Elementwise),
    }
}

fn widen_constant(b: &mut Builder, op: Op) {
    let cx = b.cx;
    let ty = b.op(op).result_type();
    let value = arith::Constant(b.op(op)).value();
    let widen = |number: Attr| cx.float(Type::F32, number.as_float(cx).expect("it is a bf16"));
    let wide = match value.as_dense(cx).zip(ty.element_count(cx)) {
        Some((dense, lanes)) => {
            cx.dense(ty, (0..lanes as usize).map(|lane| widen(dense.element(cx, lane))))
        }
        None => widen(value),
    };
    b.set_prop(op, arith::Constant::PROPS.value, wide);
}

/// The nearest `bf16`, ties to even: adds just under half a unit, or half if the kept part is odd.
fn round<'a, 'b>(x: Num<'a, 'b>) -> Num<'a, 'b> {
    let bits = x.cast(arith::Bitcast::DEF, Type::I32);
    let is_odd = bits.with(arith::ShRUI::DEF, DROPPED_BITS) & 1_i64;
    let biased = bits + 0x7FFF_i64 + is_odd;
    // A NaN must neither carry into the sign nor lose all of its payload.
    let kept = biased.unless(x.is_nan(), bits | QUIET_BIT) & (-1_i64 << DROPPED_BITS);
    kept.cast(arith::Bitcast::DEF, Type::F32)
}

/// An `f32` that rounds to the same `bf16` as `x`. An `f64` is rounded to odd, after which
/// a second rounding is that of the original (Boldo and Melquiond).
fn to_single<'a, 'b>(x: Num<'a, 'b>) -> Num<'a, 'b> {
    if !x.is_double() {
        return x;
    }
    let nearest = x.cast(arith::TruncF::DEF, Type::F32);
    let back = nearest.cast(arith::ExtF::DEF, Type::F64);
    let bits = nearest.cast(arith::Bitcast::DEF, Type::I32);
    let truncated = bits.unless(back.abs().above(x.abs()), bits - 1_i64);
    (truncated | 1_i64).unless(back.equals(x), bits).cast(arith::Bitcast::DEF, Type::F32)
}

fn to_bits<'a, 'b>(x: Num<'a, 'b>) -> Num<'a, 'b> {
    let word = x.cast(arith::Bitcast::DEF, Type::I32);
    word.with(arith::ShRUI::DEF, DROPPED_BITS).cast(arith::TruncI::DEF, Type::I16)
}

fn from_bits<'a, 'b>(bits: Num<'a, 'b>) -> Num<'a, 'b> {
    let word = bits.cast(arith::ExtUI::DEF, Type::I32);
    word.with(arith::ShLI::DEF, DROPPED_BITS).cast(arith::Bitcast::DEF, Type::F32)
}
