//! Folds that look through composites, choices and casts.

use spirel_ir::prelude::*;

use super::integer::{Lanes, Reading};
use crate::{Bitcast, CompositeConstruct, CompositeExtract, CompositeInsert, Select, types};

/// How many inserts an extract looks through. Without a bound, a long chain would take quadratic time.
const MOST_INSERTS: usize = 64;

pub(crate) fn extract(op: OpRef) -> Option<Folded> {
    let cx = op.cx();
    let path = CompositeExtract(op).indices();
    let mut whole = op.operand(0);
    for _ in 0..MOST_INSERTS {
        let Some(insert) = op.body.defined_by::<CompositeInsert>(whole) else { break };
        let written = insert.indices();
        if written == path {
            return Some(Folded::Value(insert.object()));
        } else if written.starts_with(&path) || path.starts_with(&written) {
            return None;
        }
        whole = insert.composite();
    }
    if let (Some(construct), &[index]) =
        (op.body.defined_by::<CompositeConstruct>(whole), &path[..])
    {
        let members = construct.constituents();
        let is_one_each = types::member_count(cx, op.ty(whole)) == Some(members.len() as u32);
        return is_one_each.then(|| Folded::Value(members[index as usize]));
    }
    constant_part(cx, op.body.constant(whole)?, op.ty(whole), &path).map(Folded::Constant)
}

/// The part at `path` of a constant of type `ty`; of a dense one, only a scalar.
fn constant_part(cx: &Context, value: Attr, mut ty: Type, path: &[u32]) -> Option<Attr> {
    let Some((&first, rest)) = path.split_first() else { return Some(value) };
    if let Some(items) = value.as_array(cx) {
        return constant_part(
            cx,
            *items.get(first as usize)?,
            types::member_type(cx, ty, first)?,
            rest,
        );
    }
    let dense = value.as_dense(cx)?;
    let mut position = 0_usize;
    for &index in path {
        position = position
            .checked_mul(types::member_count(cx, ty)? as usize)?
            .checked_add(index as usize)?;
        ty = types::member_type(cx, ty, index)?;
    }
    ty.is_scalar(cx).then(|| dense.element(cx, position))
}

pub(crate) fn select(op: OpRef) -> Option<Folded> {
    let cx = op.cx();
    let yes = Select(op).true_value();
    let no = Select(op).false_value();
    if yes == no {
        return Some(Folded::Value(yes));
    }
    let condition = Lanes::of(op, 0)?;
    if condition.are(-1) || condition.are(0) {
        return Some(Folded::Value(if condition.are(0) { no } else { yes }));
    }
    let arms = [op.body.constant(no)?.as_dense(cx)?, op.body.constant(yes)?.as_dense(cx)?];
    let pick =
        |lane| arms[condition.get(lane, Reading::Unsigned) as usize].element(cx, lane as usize);
    Some(Folded::Constant(
        cx.dense(op.result_type(), (0..types::component_count(cx, op.result_type())).map(pick)),
    ))
}

pub(crate) fn bitcast(op: OpRef) -> Option<Folded> {
    let origin = op.body.defined_by::<Bitcast>(op.operand(0))?.operand();
    (op.ty(origin) == op.result_type()).then_some(Folded::Value(origin))
}
