//! Sizes that are known, and views and casts that change nothing.

use spirel_ir::prelude::*;

use super::{Alloc, Alloca, Cast, CollapseShape, ExpandShape, SubView, ViewOp};
use crate::mixed::{Mixed, MixedList};
use crate::rules::shape_of;

/// The sizes of a memref, if the op that gives it states them.
fn stated_sizes(body: &Body, memref: Value) -> Option<MixedList> {
    let op = body.defining_op(memref)?;
    let dynamic = match op.kind() {
        Alloc::KIND | Alloca::KIND => Alloc(op).dynamic_sizes(),
        ViewOp::KIND => ViewOp(op).sizes(),
        _ => return body.alias(memref)?.map().sizes(),
    };
    Some(Mixed::list(shape_of(op, memref), dynamic))
}

/// The size of one dimension of a memref, if no op is needed to find it.
pub fn known_size(body: &Body, memref: Value, dim: usize) -> Option<Mixed> {
    match *body.ty(memref).shape(body.cx())?.get(dim)? {
        DYNAMIC => Some(stated_sizes(body, memref)?[dim]),
        size => Some(Mixed::Static(size)),
    }
}

pub(super) fn fold_dim(op: OpRef) -> Option<Folded> {
    let dim = usize::try_from(op.body.constant_int(op.operand(1))?).ok()?;
    Some(match known_size(op.body, op.operand(0), dim)? {
        Mixed::Static(size) => Folded::Constant(op.cx().int(Type::INDEX, size)),
        Mixed::Dynamic(size) => Folded::Value(size),
    })
}

pub(super) fn fold_rank(op: OpRef) -> Option<Folded> {
    let rank = op.operand_type(0).rank(op.cx())?;
    Some(Folded::Constant(op.cx().int(Type::INDEX, rank as i64)))
}

pub(super) fn fold_subview(op: OpRef) -> Option<Folded> {
    let this = SubView(op);
    let ty = op.result_type();
    let is_whole = ty == op.operand_type(0)
        && this.operands().len() == 1
        && this.static_offsets().iter().all(|&offset| offset == 0)
        && this.static_strides().iter().all(|&stride| stride == 1);
    is_whole.then(|| Folded::Value(this.source()))
}

/// A reshape to the type that its source has, or that the source of its inverse has.
pub(super) fn fold_reshape(op: OpRef) -> Option<Folded> {
    let is_reshape = |op: &OpRef| matches!(op.kind(), ExpandShape::KIND | CollapseShape::KIND);
    let earlier =
        op.body.defining_op(op.operand(0)).filter(is_reshape).map(|earlier| earlier.operand(0));
    // Two sizes that are unknown may have been shared out in another way.
    let is_unique = crate::rules::count_dynamic(shape_of(op, op.result(0))) < 2;
    let mut sources = [op.operand(0)].into_iter().chain(earlier.filter(|_| is_unique));
    sources.find(|&source| op.ty(source) == op.result_type()).map(Folded::Value)
}

/// Has an op that takes any ranked memref use the source of a `memref.cast` directly.
pub(super) fn bypass_cast(b: &mut Builder, op: Op) -> bool {
    let is_ranked = |source: &Value| b.ty(*source).rank(b.cx).is_some_and(|rank| rank > 0);
    let source_of = |(at, &operand): (usize, &Value)| {
        let is_stored = at == 0 && b.op(op).kind() == super::Store::KIND;
        Some((
            at,
            b.defined_by::<Cast>(operand)
                .filter(|_| !is_stored)
                .map(Cast::source)
                .filter(is_ranked)?,
        ))
    };
    let found = b.op(op).operands().iter().enumerate().find_map(source_of);
    found.map(|(at, source)| b.set_operand(op, at, source)).is_some()
}
