//! Each op on wide integers, in terms of their halves.

use smallvec::{SmallVec, smallvec};
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Values, gpu, index, math, ub, vector};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Op, OpDef, OpKind, OpRef, OpState, Type, Value};
use spirel_math::Sign::{self, Signed, Unsigned};
use spirel_math::{Num, Wide};

use super::Splitter;
use super::packing::{Splitting, join, take_apart};

/// What stands for one result.
enum Computed<'a, 'b> {
    Halves(Wide<'a, 'b>),
    Whole(Num<'a, 'b>),
}

use Computed::{Halves, Whole};

/// Whether [`Splitter::compute`] knows the op.
pub(super) fn can_compute(op: OpRef, splitting: Splitting) -> bool {
    let cx = op.cx();
    let fits = |ty: Type| {
        let is_too_wide = ty.scalar(cx).int_width(cx) > Some(2 * splitting.half_width(cx));
        !is_too_wide && splitting.has_wide_numbers(cx, ty) == splitting.is_wide(cx, ty)
    };
    let has_odd_width = |ty: Type| {
        !splitting.is_wide(cx, ty) && ty.scalar(cx).int_width(cx) > Some(splitting.half_width(cx))
    };
    let is_known = match op.kind() {
        arith::Constant::KIND => {
            let value = arith::Constant(op).value();
            value.as_int(cx).is_some() || value.as_dense(cx).is_some()
        }
        UnrealizedCast::KIND => UnrealizedCast(op).changes_only_signedness(),
        index::CastS::KIND | index::CastU::KIND => true,
        math::AbsI::KIND
        | math::CountLeadingZeros::KIND
        | math::CountTrailingZeros::KIND
        | math::CtPop::KIND => true,
        kind => op.def().dialect() == "arith" || only_moves(kind),
    };
    is_known && op.operand_types().chain(op.result_types()).all(|ty| fits(ty) && !has_odd_width(ty))
}

/// Whether the op treats all bits alike, so that it can be done to each half.
fn only_moves(kind: OpKind) -> bool {
    matches!(
        kind,
        arith::AndI::KIND
            | arith::OrI::KIND
            | arith::XOrI::KIND
            | arith::Select::KIND
            | ub::Poison::KIND
            | gpu::Shuffle::KIND
            | gpu::Rotate::KIND
            | gpu::SubgroupBroadcast::KIND
            | vector::Broadcast::KIND
            | vector::Extract::KIND
            | vector::ExtractStridedSlice::KIND
            | vector::FromElements::KIND
            | vector::Insert::KIND
            | vector::InsertStridedSlice::KIND
            | vector::ShapeCast::KIND
            | vector::Shuffle::KIND
            | vector::ToElements::KIND
            | vector::Transpose::KIND
    )
}

/// How the op reads its operands, where that matters.
fn sign_of(op: OpRef) -> Sign {
    use CmpIPredicate::{Sge, Sgt, Sle, Slt};
    match op.kind() {
        arith::CmpI::KIND if matches!(arith::CmpI(op).predicate(), Slt | Sle | Sgt | Sge) => Signed,
        arith::DivSI::KIND
        | arith::RemSI::KIND
        | arith::CeilDivSI::KIND
        | arith::FloorDivSI::KIND
        | arith::MinSI::KIND
        | arith::MaxSI::KIND
        | arith::ShRSI::KIND
        | arith::MulSIExtended::KIND
        | arith::ExtSI::KIND
        | arith::SIToFP::KIND
        | arith::IndexCast::KIND
        | index::CastS::KIND
        | math::AbsI::KIND => Signed,
        _ => Unsigned,
    }
}

fn extension(sign: Sign) -> &'static OpDef {
    if sign == Signed { arith::ExtSI::DEF } else { arith::ExtUI::DEF }
}

fn index_cast(sign: Sign) -> &'static OpDef {
    if sign == Signed { arith::IndexCast::DEF } else { arith::IndexCastUI::DEF }
}

impl<'a, 'b> Splitter<'a, 'b> {
    /// Builds what stands for the results of `id`.
    pub(super) fn compute(&mut self, id: Op) {
        let b = self.b.borrow();
        let op = b.op(id);
        let kind = op.kind();
        let sign = sign_of(op);
        let operands = Values::from_slice(op.operands());
        let results = op.results();
        let to = op.result_type();
        let predicate = op.cast::<arith::CmpI>().map(arith::CmpI::predicate);
        drop(b);

        let computed = match (&operands[..], predicate) {
            _ if only_moves(kind) => self.on_each_half(id),
            ([], _) => smallvec![Halves(self.constant(id))],
            (&[input], _) if self.is_wide(input) => smallvec![self.unary(kind, sign, input, to)],
            (&[input], _) => smallvec![Halves(self.widen(kind, sign, self.num(input)))],
            (&[left, right], Some(predicate)) => {
                let [left, right] = [left, right].map(|operand| self.extended(operand, sign));
                smallvec![Whole(compare(predicate, sign, left, right))]
            }
            (&[left, right], None) => self.binary(kind, sign, left, right),
            _ => unreachable!("no other op on integers has more operands"),
        };
        for (old, computed) in results.zip(computed) {
            match computed {
                Halves(Wide { low, high }) => _ = self.halves.insert(old, [low.value, high.value]),
                Whole(new) => _ = self.replacements.insert(old, new.value),
            }
        }
    }

    /// The bits of the high half that the type of `old` does not use.
    fn spare_bits(&self, old: Value) -> i64 {
        let width = self.original[old.index()].scalar(self.cx).int_width(self.cx);
        (2 * self.splitting.half_width(self.cx) - width.expect("it is an integer")).into()
    }

    /// The halves of `old`, with the spare bits filled.
    fn extended(&self, old: Value, sign: Sign) -> Wide<'a, 'b> {
        let wide = self.wide(old);
        let high = match (self.spare_bits(old), sign) {
            (0, _) => wide.high,
            (spare, Signed) => (wide.high << spare).shift_signed(spare),
            (spare, Unsigned) => wide.high << spare >> spare,
        };
        Wide { high, ..wide }
    }

    fn on_each_half(&self, id: Op) -> SmallVec<[Computed<'a, 'b>; 2]> {
        let results = self.b.borrow().op(id).results();
        let [mut low, mut high] = [(); 2].map(|()| OpState::of(self.b.borrow().op(id)));
        for (low, high) in low.operands.iter_mut().zip(&mut high.operands) {
            if self.is_wide(*low) {
                let wide = self.wide(*low);
                *low = wide.low.value;
                *high = wide.high.value;
            }
        }
        let [low, high] = [low, high].map(|mut state| {
            for ty in state.results.iter_mut().filter(|ty| self.splitting.is_wide(self.cx, **ty)) {
                *ty = ty.with_element(self.cx, self.splitting.half);
            }
            let mut b = self.b.borrow_mut();
            let copy = b.insert(&mut state);
            b.op(copy).results().map(|result| self.num(result))
        });
        let pair = |(old, (low, high))| {
            if self.is_wide(old) { Halves(Wide { low, high }) } else { Whole(low) }
        };
        results.zip(low.zip(high)).map(pair).collect()
    }

    fn constant(&self, id: Op) -> Wide<'a, 'b> {
        let cx = self.cx;
        let half = self.splitting.half;
        let b = &mut self.b.borrow_mut();
        let value = arith::Constant(b.op(id)).value();
        let ty = b.op(id).result_type().with_element(cx, half);
        let [low, high] = [0, self.splitting.half_width(cx)].map(|shift| {
            let part = |bits: u64| cx.int(half, (bits >> shift) as i64);
            let parts = match (value.as_dense(cx), ty.element_count(cx)) {
                (Some(dense), Some(count)) => {
                    let count = if dense.is_splat() { 1 } else { count as usize };
                    cx.dense(ty, (0..count).map(|at| part(dense.bits(at))))
                }
                _ => part(value.as_bits(cx).expect("it is an integer")),
            };
            self.num(arith::constant(b, parts))
        });
        Wide { low, high }
    }

    /// A cast of what is not wide.
    fn widen(&self, kind: OpKind, sign: Sign, input: Num<'a, 'b>) -> Wide<'a, 'b> {
        let half = self.splitting.half;
        match kind {
            arith::Bitcast::KIND => take_apart(input, half),
            arith::FPToSI::KIND | arith::FPToUI::KIND => Wide::from_float(input, half),
            arith::ExtSI::KIND | arith::ExtUI::KIND => {
                Wide::extend(input.cast(extension(sign), half), sign)
            }
            _ => {
                let low = input.cast(index_cast(sign), half);
                if self.splitting.is_kernel {
                    return Wide::extend(low, sign);
                }
                // Two shifts, since an `index` may be no wider than a half.
                let shift = if sign == Signed { arith::ShRSI::DEF } else { arith::ShRUI::DEF };
                let rest = input.with(shift, i64::from(low.width()) - 1).with(shift, 1_i64);
                Wide { low, high: rest.cast(index_cast(sign), half) }
            }
        }
    }

    fn unary(&self, kind: OpKind, sign: Sign, input: Value, to: Type) -> Computed<'a, 'b> {
        let x = self.extended(input, sign);
        let spare = self.spare_bits(input);
        let scalar = to.scalar(self.cx);
        let count = |count| Halves(Wide::extend(count, Unsigned));
        match kind {
            math::AbsI::KIND => Halves(x.abs()),
            math::CountLeadingZeros::KIND => count(x.leading_zeros() - spare),
            math::CountTrailingZeros::KIND => {
                let width = 2 * i64::from(x.low.width()) - spare;
                count(x.trailing_zeros().with(arith::MinUI::DEF, width))
            }
            math::CtPop::KIND => {
                count(x.low.apply(math::CtPop::DEF) + x.high.apply(math::CtPop::DEF))
            }
            arith::SIToFP::KIND | arith::UIToFP::KIND => Whole(x.to_float(scalar, sign)),
            // It changes no bit that counts.
            _ if self.splitting.is_wide(self.cx, to) => Halves(x),
            arith::Bitcast::KIND => Whole(join(x, to)),
            arith::TruncI::KIND => Whole(x.low.cast(arith::TruncI::DEF, scalar)),
            _ => {
                let low = x.low.cast(arith::IndexCastUI::DEF, scalar);
                if self.splitting.is_kernel {
                    return Whole(low);
                }
                let high = x.high.cast(index_cast(sign), scalar);
                Whole(low | (high << (i64::from(x.low.width()) - 1) << 1_i64))
            }
        }
    }

    fn binary(
        &self,
        kind: OpKind,
        sign: Sign,
        left: Value,
        right: Value,
    ) -> SmallVec<[Computed<'a, 'b>; 2]> {
        let spare = self.spare_bits(left);
        let [x, y] = [left, right].map(|operand| self.extended(operand, sign));
        let result = match kind {
            arith::AddI::KIND => x + y,
            arith::SubI::KIND => x - y,
            arith::MulI::KIND => x * y,
            arith::ShLI::KIND => x.shift_left(y.low),
            arith::ShRSI::KIND | arith::ShRUI::KIND => x.shift_right(y.low, sign),
            arith::MinSI::KIND | arith::MinUI::KIND => x.unless(y.below(x, sign), y),
            arith::MaxSI::KIND | arith::MaxUI::KIND => x.unless(x.below(y, sign), y),
            arith::DivSI::KIND | arith::DivUI::KIND => x.divide(y, sign)[0],
            arith::RemSI::KIND | arith::RemUI::KIND => x.divide(y, sign)[1],
            arith::CeilDivSI::KIND | arith::CeilDivUI::KIND => rounded_quotient(x, y, sign, 1),
            arith::FloorDivSI::KIND => rounded_quotient(x, y, sign, -1),
            arith::AddUIExtended::KIND => {
                let [x, sum] = [x, x + y].map(|number| number.shift_left(x.low.constant(spare)));
                let low = sum.shift_right(x.low.constant(spare), Unsigned);
                return smallvec![Halves(low), Whole(sum.below(x, Unsigned))];
            }
            arith::MulSIExtended::KIND | arith::MulUIExtended::KIND => {
                // With one factor at the top of its halves, the high part begins with the next.
                let raised = x.shift_left(x.low.constant(spare));
                return smallvec![Halves(x * y), Halves(raised.high_product(y, sign))];
            }
            _ => unreachable!("`arith` has no other op on two integers"),
        };
        smallvec![Halves(result)]
    }
}

fn compare<'a, 'b>(
    predicate: CmpIPredicate,
    sign: Sign,
    x: Wide<'a, 'b>,
    y: Wide<'a, 'b>,
) -> Num<'a, 'b> {
    use CmpIPredicate::*;
    match predicate {
        Eq => x.equals(y),
        Ne => !x.equals(y),
        Slt | Ult => x.below(y, sign),
        Sgt | Ugt => y.below(x, sign),
        Sle | Ule => !y.below(x, sign),
        Sge | Uge => !x.below(y, sign),
    }
}

/// The quotient, rounded up if `step` is 1 and down if it is -1.
fn rounded_quotient<'a, 'b>(
    x: Wide<'a, 'b>,
    y: Wide<'a, 'b>,
    sign: Sign,
    step: i64,
) -> Wide<'a, 'b> {
    let [quotient, remainder] = x.divide(y, sign);
    let mut needs_step = !remainder.equals(x.constant(0));
    // Division truncates toward zero, so only a quotient on the far side of zero needs a step.
    if sign == Signed {
        let is_negative = x.is_negative() ^ y.is_negative();
        needs_step = needs_step & if step > 0 { !is_negative } else { is_negative };
    }
    quotient.unless(needs_step, quotient + x.constant(step))
}
