//! Rewrites to canonical forms.

use smallvec::SmallVec;
use spirel_ir::BlockRef;
use spirel_ir::prelude::*;

use super::integer::{Lanes, Reading, evaluate, uniform};
use crate as spirv;

/// Makes one access chain of a chain into a chain.
pub(crate) fn join_chains(b: &mut Builder, op: Op) -> bool {
    let outer = spirv::AccessChain(b.op(op));
    let Some(inner) = b.defined_by::<spirv::AccessChain>(outer.base_ptr()) else { return false };
    let joined: SmallVec<[Value; 8]> =
        inner.operands().iter().chain(outer.indices()).copied().collect();
    b.set_operands(op, &joined);
    true
}

pub(crate) fn join_bitcasts(b: &mut Builder, op: Op) -> bool {
    let origin = b.defined_by::<spirv::Bitcast>(b.op(op).operand(0)).map(spirv::Bitcast::operand);
    let origin = origin.filter(|&origin| b.ty(origin) != b.op(op).result_type());
    origin.map(|origin| b.set_operand(op, 0, origin)).is_some()
}

/// `(x % 32) % 4` is `x % 4`.
pub(crate) fn join_remainders(b: &mut Builder, op: Op) -> bool {
    let outer = b.op(op);
    let Some(inner) = b.defined_by::<spirv::UMod>(outer.operand(0)) else { return false };
    let Some((first, second)) = Lanes::of(inner.0, 1).zip(Lanes::of(outer, 1)) else {
        return false;
    };
    let divides = |lane| {
        first.get(lane, Reading::Unsigned).checked_rem(second.get(lane, Reading::Unsigned))
            == Some(0)
    };
    let applies = (0..spirv::types::component_count(b.cx, outer.result_type())).all(divides);
    let x = inner.operand1();
    applies.then(|| b.set_operand(op, 0, x)).is_some()
}

/// Turns the negation of an equality into an inequality, and the other way round.
pub(crate) fn negate_comparison(b: &mut Builder, op: Op) -> bool {
    let Some(inner) = b.defining_op(b.op(op).operand(0)) else { return false };
    let opposite = match inner.kind() {
        spirv::IEqual::KIND => spirv::INotEqual::DEF,
        spirv::INotEqual::KIND => spirv::IEqual::DEF,
        spirv::LogicalEqual::KIND => spirv::LogicalNotEqual::DEF,
        spirv::LogicalNotEqual::KIND => spirv::LogicalEqual::DEF,
        _ => return false,
    };
    let ty = inner.result_type();
    let operands = [inner.operand(0), inner.operand(1)];
    let negation = b.simple(opposite, ty, &operands);
    b.replace_op(op, &[negation]);
    true
}

/// Computes both halves of an extended sum or product of constants, and sees through 0 and 1.
pub(crate) fn simplify_extended(b: &mut Builder, id: Op) -> bool {
    let cx = b.cx;
    let op = b.op(id);
    let pair = op.result_type();
    let half = op.operand_type(0);
    let x = op.operand(0);
    let is_sum = op.kind() == spirv::IAddCarry::KIND;
    let Some(y) = Lanes::of(op, 1) else { return false };
    let reading =
        if op.kind() == spirv::SMulExtended::KIND { Reading::Signed } else { Reading::Unsigned };
    let whole = |x: i128, y: i128| if is_sum { x + y } else { x.wrapping_mul(y) };
    let halves = [0, 1]
        .map(|at| evaluate(op, half, reading, |x, y, width| Some(whole(x, y) >> (at * width))));
    let is_zero = y.are(0);
    let keeps_x = y.are((!is_sum).into()) && reading == Reading::Unsigned;
    let result = if is_zero || keeps_x {
        let zero = spirv::Constant::build(b, half, uniform(cx, half, 0));
        spirv::CompositeConstruct::build(b, pair, &[if keeps_x { x } else { zero }, zero])
    } else if let [Some(low), Some(high)] = halves {
        let start = spirv::Undef::build(b, pair);
        [(0, low), (1, high)].into_iter().fold(start, |partial, (at, value)| {
            let member = spirv::Constant::build(b, half, value);
            spirv::CompositeInsert::build(b, pair, member, partial, [at][..].into())
        })
    } else {
        return false;
    };
    b.replace_op(id, &[result]);
    true
}

/// The store of an arm that does nothing else before it goes to `merge`.
fn only_store<'a>(arm: BlockRef<'a>, merge: BlockRef) -> Option<spirv::Store<'a>> {
    let store = arm.first()?.cast::<spirv::Store>()?;
    let leaves = store.next()?.cast::<spirv::Branch>()?.target() == merge.id;
    (leaves && arm.arguments().is_empty()).then_some(store)
}

/// The condition and the stores of a selection whose two arms just store through one pointer.
fn two_stores(selection: OpRef<'_>) -> Option<(Value, [spirv::Store<'_>; 2])> {
    let region = selection.region(0);
    let branch = region.entry()?.first()?.cast::<spirv::BranchConditional>()?;
    let [yes, no] = [branch.true_target(), branch.false_target()]
        .map(|arm| only_store(branch.body.block(arm), region.last()?));
    let yes = yes?;
    let no = no?;
    let are_alike = yes.ptr() == no.ptr() && yes.props() == no.props() && yes.attrs() == no.attrs();
    let can_select = (spirv::constraints::SCALARS.accepts)(selection.cx(), yes.operand_type(1));
    let is_all = region.blocks().count() == 4 && selection.results().len() == 0;
    (are_alike && can_select && is_all).then_some((branch.condition(), [yes, no]))
}

/// Replaces such a selection by one store of a `spirv.Select`.
pub(crate) fn select_stored_value(b: &mut Builder, op: Op) -> bool {
    let Some((mut condition, [yes, no])) = two_stores(b.op(op)) else { return false };
    let mut store = OpState::of(yes.0);
    let ty = yes.operand_type(1);
    let yes = yes.value();
    let no = no.value();
    // One condition for a whole vector takes SPIR-V 1.4, and the module's version is not in sight.
    if ty.is_vector(b.cx) {
        let count = spirv::types::component_count(b.cx, ty) as usize;
        let copies = SmallVec::<[Value; 4]>::from_elem(condition, count);
        condition = spirv::CompositeConstruct::build(b, ty.with_element(b.cx, Type::I1), &copies);
    }
    store.operands[1] = spirv::Select::build(b, ty, condition, yes, no);
    b.insert(&mut store);
    b.erase(op);
    true
}
