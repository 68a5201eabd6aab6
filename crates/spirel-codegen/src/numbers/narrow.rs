//! Number types that the target lacks, computed exactly in wider ones.
//!
//! An integer is held with zeros above its bits. A bf16 is held as the `f32` of the same value, and
//! rounded after each op. In memory both keep their own size.

use spirel_dialects::Values;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{gpu, index, math, memref, scf, ub, vector};
use spirel_ir::{Attr, Body, Builder, Context, Op, OpDef, Trait, Type, Value};

use super::num::{Num, Shared};

/// The narrow integer types that a target can compute in.
#[derive(Clone, Copy, Debug)]
pub struct NativeWidths {
    pub int8: bool,
    pub int16: bool,
}

impl NativeWidths {
    /// The type that stands in for a number, or for a vector of numbers.
    fn container(self, cx: &Context, ty: Type) -> Type {
        let wide = match (ty.scalar(cx), ty.scalar(cx).int_width(cx)) {
            (Type::BF16, _) => Type::F32,
            (_, Some(8)) if self.int8 => return ty,
            (_, Some(16)) if self.int16 => return ty,
            (_, Some(2..=31)) => Type::I32,
            (_, Some(33..=63)) => Type::I64,
            _ => return ty,
        };
        ty.with_element(cx, wide)
    }
}

/// A memref of bf16 as one of the bits; any other type as it is.
pub(super) fn without_bfloat_buffer(cx: &Context, ty: Type) -> Type {
    match ty
        .as_memref(cx)
        .map(|memref| memref.element)
        .filter(|element| element.scalar(cx) == Type::BF16)
    {
        Some(element) => ty.with_element(cx, element.with_element(cx, Type::I16)),
        None => ty,
    }
}

pub(crate) fn widen(cx: &Context, body: &mut Body, widths: NativeWidths) {
    let Some(original) =
        super::retype(body, |ty| without_bfloat_buffer(cx, widths.container(cx, ty)))
    else {
        return;
    };
    let Some(entry) = body.entry().map(|entry| entry.id) else { return };
    // Each op keeps the operands that it has now, whatever its neighbours are replaced by.
    let narrow: Vec<_> = body
        .all_ops()
        .into_iter()
        .filter_map(|id| {
            let op = body.op(id);
            let values = op.operands().iter().copied().chain(op.results());
            let is_changed = values.clone().any(|value| original[value.index()] != body.ty(value));
            is_changed.then(|| {
                (
                    id,
                    values
                        .map(|value| original[value.index()].scalar(cx))
                        .collect::<spirel_ir::types::TypeList>(),
                )
            })
        })
        .collect();
    let b = Shared::new(Builder::at_end(cx, body, entry));
    for (op, types) in narrow {
        b.borrow_mut().go_before(op);
        let (operands, results) = types.split_at(b.borrow().op(op).operands().len());
        Widened { b: &b, op, operands, results }.repair();
    }
}

/// An op whose values have their wide types by now, with the element types that they had.
struct Widened<'a, 'b> {
    b: &'a Shared<'b>,
    op: Op,
    operands: &'a [Type],
    results: &'a [Type],
}

impl<'a, 'b> Widened<'a, 'b> {
    fn repair(&self) {
        let kind = self.b.borrow().op(self.op).kind();
        let def = self.b.borrow().op(self.op).def();
        match kind {
            arith::Constant::KIND => self.constant(),
            arith::ExtSI::KIND | arith::IndexCast::KIND | index::CastS::KIND => {
                self.replace(&[self.resized(self.signed(0), true)])
            }
            arith::ExtUI::KIND
            | arith::IndexCastUI::KIND
            | index::CastU::KIND
            | arith::TruncI::KIND => self.replace(&[self.resized(self.operand(0), false)]),
            arith::ExtF::KIND | arith::TruncF::KIND => self.replace(&[self.converted_float()]),
            arith::Bitcast::KIND => self.bitcast(),
            arith::AddUIExtended::KIND => {
                let sum = self.operand(0) + self.operand(1);
                self.replace(&[
                    sum,
                    sum.with(arith::ShRUI::DEF, self.bits(self.results[0])).differs(0_i64),
                ]);
            }
            arith::MulSIExtended::KIND | arith::MulUIExtended::KIND => {
                self.extended_product(kind == arith::MulSIExtended::KIND)
            }
            math::CountLeadingZeros::KIND => {
                let x = self.operand(0);
                self.replace(&[x.apply(def) - (i64::from(x.width()) - self.bits(self.results[0]))]);
            }
            math::CountTrailingZeros::KIND => {
                self.replace(&[(self.operand(0) | 1_i64 << self.bits(self.results[0])).apply(def)])
            }
            scf::For::KIND => self.counted_loop(),
            memref::GenericAtomicRMW::KIND | memref::AtomicYield::KIND | ub::Poison::KIND => {}
            _ if def.has(Trait::Elementwise) || is_reduction(kind) => self.arithmetic(),
            memref::Load::KIND
            | memref::Store::KIND
            | memref::AtomicRMW::KIND
            | vector::BitCast::KIND => self.keep_narrow(),
            _ => {}
        }
    }

    fn operand(&self, at: usize) -> Num<'a, 'b> {
        Num { b: self.b, value: self.b.borrow().op(self.op).operand(at) }
    }

    fn result(&self, at: usize) -> Num<'a, 'b> {
        Num { b: self.b, value: self.b.borrow().op(self.op).result(at) }
    }

    fn bits(&self, ty: Type) -> i64 {
        ty.bit_width(self.b.borrow().cx).unwrap_or(0).into()
    }

    /// An operand, with its sign bit copied upward.
    fn signed(&self, at: usize) -> Num<'a, 'b> {
        let x = self.operand(at);
        match i64::from(x.width()) - self.bits(self.operands[at]) {
            spare @ 1.. if self.operands[at] != Type::BF16 => {
                x.with(arith::ShLI::DEF, spare).with(arith::ShRSI::DEF, spare)
            }
            _ => x,
        }
    }

    /// `x` as a value of the type `narrow` is held.
    fn normalized(&self, x: Num<'a, 'b>, narrow: Type) -> Num<'a, 'b> {
        match narrow {
            _ if x.scalar() == narrow => x,
            Type::BF16 => {
                let bits = x.cast(arith::Bitcast::DEF, Type::I32);
                let nearest_even =
                    bits + 0x7FFF_i64 + (bits.with(arith::ShRUI::DEF, 16_i64) & 1_i64);
                (nearest_even.unless(x.is_nan(), bits | 0x40_0000_i64) & !0xFFFF_i64)
                    .cast(arith::Bitcast::DEF, Type::F32)
            }
            _ => x & ((1_u64 << self.bits(narrow)) - 1) as i64,
        }
    }

    fn replace(&self, values: &[Num<'a, 'b>]) {
        let values: Values = values
            .iter()
            .zip(self.results)
            .map(|(&x, &narrow)| self.normalized(x, narrow).value)
            .collect();
        self.b.borrow_mut().replace_op(self.op, &values);
    }

    /// Has the users of a result take what `adjust` makes of it.
    fn follow(&self, at: usize, adjust: impl FnOnce(Num<'a, 'b>) -> Num<'a, 'b>) {
        let result = self.result(at);
        let first_new = self.b.borrow().op_bound();
        let after = spirel_ir::Position::after(self.b.borrow().op(self.op));
        self.b.borrow_mut().position = after;
        let adjusted = adjust(result).value;
        self.b
            .borrow_mut()
            .replace_uses_if(result.value, adjusted, |user| user.id.index() < first_new);
    }

    fn set_operand(&self, at: usize, x: Num) {
        self.b.borrow_mut().set_operand(self.op, at, x.value);
    }

    fn constant(&self) {
        let mut b = self.b.borrow_mut();
        let cx = b.cx;
        let ty = b.op(self.op).result_type();
        let value = arith::Constant(b.op(self.op)).value();
        let widen = |element: Attr| match element.as_float(cx) {
            Some(number) => cx.float(Type::F32, number),
            None => cx.int(ty.scalar(cx), element.as_bits(cx).unwrap_or(0) as i64),
        };
        let lanes = ty.element_count(cx).unwrap_or(0) as usize;
        let wide = value.as_dense(cx).map_or_else(
            || widen(value),
            |dense| cx.dense(ty, (0..lanes).map(|at| widen(dense.element(cx, at)))),
        );
        b.set_prop(self.op, arith::Constant::PROPS.value, wide);
    }

    fn resized(&self, x: Num<'a, 'b>, signed: bool) -> Num<'a, 'b> {
        let to = self.result(0).scalar();
        let def: &OpDef = match (x.scalar() == Type::INDEX || to == Type::INDEX, signed) {
            (true, true) => arith::IndexCast::DEF,
            (true, false) => arith::IndexCastUI::DEF,
            _ if self.bits(to) < x.width().into() => arith::TruncI::DEF,
            (false, true) => arith::ExtSI::DEF,
            (false, false) => arith::ExtUI::DEF,
        };
        x.cast(def, to)
    }

    /// An `f64` goes to `f32` rounded to odd, so that rounding again to bf16 does no harm.
    fn converted_float(&self) -> Num<'a, 'b> {
        let x = self.operand(0);
        let to = self.result(0).scalar();
        if !x.is_double() {
            return x.cast(arith::ExtF::DEF, to);
        }
        let near = x.cast(arith::TruncF::DEF, to);
        let back = near.cast(arith::ExtF::DEF, Type::F64);
        let bits = near.cast(arith::Bitcast::DEF, Type::I32);
        let odd = bits.unless(back.abs().above(x.abs()), bits - 1_i64) | 1_i64;
        odd.unless(back.equals(x), bits).cast(arith::Bitcast::DEF, to)
    }

    /// The bits that a value held in `x` has in memory, in the low bits of an integer.
    fn stored_bits(x: Num<'a, 'b>, narrow: Type) -> Num<'a, 'b> {
        if narrow == Type::BF16 {
            x.cast(arith::Bitcast::DEF, Type::I32).with(arith::ShRUI::DEF, 16_i64)
        } else {
            x
        }
    }

    fn from_stored_bits(bits: Num<'a, 'b>, narrow: Type) -> Num<'a, 'b> {
        if narrow == Type::BF16 {
            bits.with(arith::ShLI::DEF, 16_i64).cast(arith::Bitcast::DEF, Type::F32)
        } else {
            bits
        }
    }

    fn bitcast(&self) {
        let from = self.operands[0];
        let to = self.results[0];
        let held_in = self.result(0).scalar();
        let mut x = Self::stored_bits(self.operand(0), from);
        if x.width() == 16 {
            x = x.cast(arith::Bitcast::DEF, Type::I16).cast(arith::ExtUI::DEF, Type::I32);
        }
        let result = if held_in == to {
            x.cast(arith::TruncI::DEF, Type::I16).cast(arith::Bitcast::DEF, to)
        } else {
            Self::from_stored_bits(x, to)
        };
        self.b.borrow_mut().replace_op(self.op, &[result.value]);
    }

    fn extended_product(&self, signed: bool) {
        let bits = self.bits(self.results[0]);
        let work = if bits <= 16 { Type::I32 } else { Type::I64 };
        let extend = if signed { arith::ExtSI::DEF } else { arith::ExtUI::DEF };
        let [x, y] = [0, 1].map(|at| if signed { self.signed(at) } else { self.operand(at) });
        if bits < 32 {
            let product = x.cast(extend, work) * y.cast(extend, work);
            return self.replace(
                &[product, product.with(arith::ShRUI::DEF, bits)]
                    .map(|half| half.cast(arith::TruncI::DEF, Type::I32)),
            );
        }
        [x, y].into_iter().enumerate().for_each(|(at, operand)| self.set_operand(at, operand));
        let low = self.result(0);
        let first_new = self.b.borrow().op_bound();
        self.follow(1, |high| {
            self.normalized(
                high.with(arith::ShLI::DEF, 64 - bits) | low.with(arith::ShRUI::DEF, bits),
                self.results[1],
            )
        });
        let kept = self.normalized(low, self.results[0]).value;
        self.b.borrow_mut().replace_uses_if(low.value, kept, |user| user.id.index() < first_new);
    }

    /// The bounds are compared as signed, and the counter is held like any other value.
    fn counted_loop(&self) {
        if self.operand(0).scalar() == self.operands[0]
            || scf::For(self.b.borrow().op(self.op)).unsigned_cmp()
        {
            return;
        }
        (0..3).for_each(|at| self.set_operand(at, self.signed(at)));
        let block = self.b.borrow().op(self.op).region(0).block().id;
        let counter = scf::For(self.b.borrow().op(self.op)).induction_var();
        let start = spirel_ir::Position::start(&self.b.borrow(), block);
        let first_new = self.b.borrow().op_bound();
        self.b.borrow_mut().position = start;
        let held = self.normalized(Num { b: self.b, value: counter }, self.operands[0]).value;
        self.b.borrow_mut().replace_uses_if(counter, held, |user| user.id.index() < first_new);
    }

    fn arithmetic(&self) {
        let (is_signed, is_choice) = {
            let b = self.b.borrow();
            (
                reads_signed(b.op(self.op)),
                matches!(
                    b.op(self.op).kind(),
                    arith::Select::KIND | arith::AndI::KIND | arith::OrI::KIND
                ),
            )
        };
        (0..self.operands.len())
            .filter(|_| is_signed)
            .for_each(|at| self.set_operand(at, self.signed(at)));
        (0..self.results.len())
            .filter(|_| !is_choice)
            .for_each(|at| self.follow(at, |x| self.normalized(x, self.results[at])));
    }

    /// Gives the op its own types back, with conversions around it.
    fn keep_narrow(&self) {
        let cx = self.b.borrow().cx;
        let in_memory = |ty| if ty == Type::BF16 { Type::I16 } else { ty };
        for (at, &narrow) in self
            .operands
            .iter()
            .enumerate()
            .filter(|&(at, &ty)| !ty.is_memref(cx) && self.operand(at).scalar() != ty)
        {
            self.set_operand(
                at,
                Self::stored_bits(self.operand(at), narrow)
                    .cast(arith::TruncI::DEF, in_memory(narrow)),
            );
        }
        for (at, &narrow) in self
            .results
            .iter()
            .enumerate()
            .filter(|&(at, &ty)| !ty.is_memref(cx) && self.result(at).scalar() != ty)
        {
            let result: Value = self.result(at).value;
            let wide = if self.bits(narrow) > 32 { Type::I64 } else { Type::I32 };
            let ty = self.result(at).ty().with_element(cx, in_memory(narrow));
            self.b.borrow_mut().set_type(result, ty);
            self.follow(at, |x| Self::from_stored_bits(x.cast(arith::ExtUI::DEF, wide), narrow));
        }
    }
}

fn is_reduction(kind: spirel_ir::OpKind) -> bool {
    matches!(
        kind,
        vector::Reduction::KIND
            | vector::FMA::KIND
            | gpu::SubgroupReduce::KIND
            | gpu::AllReduce::KIND
    )
}

fn reads_signed(op: spirel_ir::OpRef) -> bool {
    use CmpIPredicate::{Sge, Sgt, Sle, Slt};
    use gpu::AllReduceOperation::{MaxSI, MinSI};
    match op.kind() {
        arith::CmpI::KIND => matches!(arith::CmpI(op).predicate(), Slt | Sle | Sgt | Sge),
        arith::DivSI::KIND
        | arith::RemSI::KIND
        | arith::CeilDivSI::KIND
        | arith::FloorDivSI::KIND => true,
        arith::MaxSI::KIND
        | arith::MinSI::KIND
        | arith::ShRSI::KIND
        | arith::SIToFP::KIND
        | math::AbsI::KIND => true,
        vector::Reduction::KIND => matches!(
            vector::Reduction(op).kind(),
            vector::CombiningKind::MaxSI | vector::CombiningKind::MinSI
        ),
        gpu::SubgroupReduce::KIND | gpu::AllReduce::KIND => {
            matches!(op.attr("op").and_then(|attr| attr.as_enum(op.cx())), Some(MaxSI | MinSI))
        }
        _ => false,
    }
}
