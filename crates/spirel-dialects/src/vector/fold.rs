//! Elements that are known, and ops that change nothing.

use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use super::{Broadcast, Extract, FromElements, Insert, Shuffle, Transpose};
use crate::mixed::{Mixed, MixedList};
use crate::rules::{fold_same_type, shape_of};

/// No larger constant is built, unless it is a splat.
const MOST_ELEMENTS: i64 = 256;
/// How many `vector.insert` ops are passed on the way to an element, which keeps folding linear.
const MOST_INSERTS: usize = 64;

/// Where the elements at a constant position start, in row-major order.
fn start_of(shape: &[i64], position: &[i64]) -> Option<usize> {
    let indices = position.iter().copied().chain(std::iter::repeat(0));
    let step = |start: usize, (&size, index): (&i64, i64)| {
        start.checked_mul(size as usize)?.checked_add(usize::try_from(index).ok()?)
    };
    shape.iter().zip(indices).try_fold(0, step)
}

fn small_count(cx: &Context, ty: Type) -> Option<usize> {
    let count = if ty.is_vector(cx) { ty.element_count(cx)? } else { 1 };
    (count <= MOST_ELEMENTS && !ty.is_scalable(cx)).then_some(count as usize)
}

/// The element at a row-major position of a constant vector, or a constant scalar itself.
fn constant_element(body: &Body, value: Value, at: usize) -> Option<Attr> {
    let constant = body.constant(value)?;
    constant
        .as_dense(body.cx())
        .map(|dense| dense.element(body.cx(), at))
        .or(constant.as_splat(body.cx()))
}

/// The result of `op` as a constant, from its element at each row-major position.
fn constant_result(op: OpRef, element: impl Fn(usize) -> Option<Attr>) -> Option<Folded> {
    let cx = op.cx();
    let ty = op.result_type();
    let elements: Vec<_> = (0..small_count(cx, ty)?).map(element).collect::<Option<_>>()?;
    Some(Folded::Constant(if ty.is_vector(cx) { cx.dense(ty, elements) } else { elements[0] }))
}

/// The result of an op that only moves elements, if those of its first operand are all one
/// constant.
fn fold_splat(op: OpRef) -> Option<Folded> {
    let scalar = op.body.constant(op.operand(0))?.as_splat(op.cx())?;
    Some(Folded::Constant(op.cx().splat(op.result_type(), scalar)))
}

/// The fold of `vector.broadcast` and `vector.extract_strided_slice`.
pub(super) fn fold_uniform(op: OpRef) -> Option<Folded> {
    fold_same_type(op).or_else(|| fold_splat(op))
}

/// The fold of `vector.bitcast`, which finds a cast that undoes another.
pub(super) fn fold_cast(op: OpRef) -> Option<Folded> {
    let earlier = op.body.defining_op(op.operand(0)).filter(|earlier| earlier.kind() == op.kind());
    let origin = earlier
        .map(|earlier| earlier.operand(0))
        .filter(|&origin| op.ty(origin) == op.result_type());
    fold_same_type(op).or(origin.map(Folded::Value))
}

pub(super) fn fold_shape_cast(op: OpRef) -> Option<Folded> {
    let reshaped = || constant_result(op, |at| constant_element(op.body, op.operand(0), at));
    fold_cast(op).or_else(|| fold_splat(op)).or_else(reshaped)
}

pub(super) fn fold_transpose(op: OpRef) -> Option<Folded> {
    if Transpose(op).permutation().is_sorted() { fold_same_type(op) } else { fold_splat(op) }
}

pub(super) fn fold_from_elements(op: OpRef) -> Option<Folded> {
    constant_result(op, |at| op.body.constant(op.operand(at))?.as_splat(op.cx()))
}

pub(super) fn fold_shuffle(op: OpRef) -> Option<Folded> {
    let this = Shuffle(op);
    let first = *shape_of(op, op.operand(0)).first()?;
    let copies = |&(value, start): &(Value, i64)| {
        op.ty(value) == op.result_type()
            && this.mask().iter().zip(start..).all(|(&index, wanted)| index == wanted)
    };
    let copied = [(this.v1(), 0), (this.v2(), first)].into_iter().find(copies);
    let element = |at: usize| {
        let index = usize::try_from(this.mask()[at]).ok()?;
        let (value, at) =
            index.checked_sub(first as usize).map_or((this.v1(), index), |at| (this.v2(), at));
        constant_element(op.body, value, at)
    };
    let is_row = shape_of(op, this.v1()).len() == 1;
    copied
        .map(|(value, _)| Folded::Value(value))
        .or_else(|| is_row.then(|| constant_result(op, element))?)
}

pub(super) fn fold_extract(op: OpRef) -> Option<Folded> {
    let this = Extract(op);
    let body = op.body;
    let ty = op.result_type();
    let mut source = this.source();
    let position = this.static_position();
    let repeated = body
        .defined_by::<Broadcast>(source)
        .map(Broadcast::source)
        .filter(|&part| op.ty(part) == ty);
    if let Some(folded) = repeated.map(Folded::Value).or_else(|| fold_uniform(op)) {
        return Some(folded);
    }
    let start = start_of(shape_of(op, source), position)?;
    for _ in 0..MOST_INSERTS {
        let Some(insert) = body.defined_by::<Insert>(source) else { break };
        if insert.static_position() == position && insert.operand_type(0) == ty {
            return Some(Folded::Value(insert.value_to_store()));
        }
        let misses = insert
            .static_position()
            .iter()
            .zip(position)
            .any(|(&other, &index)| other >= 0 && other != index);
        source = misses.then(|| insert.dest())?;
    }
    match body.defined_by::<FromElements>(source) {
        Some(parts) if !ty.is_vector(op.cx()) => Some(Folded::Value(parts.elements()[start])),
        _ => constant_result(op, |at| constant_element(body, source, start + at)),
    }
}

pub(super) fn fold_insert(op: OpRef) -> Option<Folded> {
    let this = Insert(op);
    fold_same_type(op).or_else(|| {
        let start = start_of(shape_of(op, this.dest()), this.static_position())?;
        let inside = start..start + small_count(op.cx(), op.operand_type(0))?;
        constant_result(op, |at| {
            if inside.contains(&at) {
                constant_element(op.body, this.value_to_store(), at - start)
            } else {
                constant_element(op.body, this.dest(), at)
            }
        })
    })
}

/// Moves the constants among the indices of `vector.extract` or `vector.insert` into its position.
pub(super) fn inline_position(b: &mut Builder, op: Op) -> bool {
    let this = b.op(op);
    let (group, old) = match this.cast::<Insert>() {
        Some(insert) => (2, insert.position()),
        None => (1, Extract(this).position()),
    };
    let shape = Shape::from_slice(shape_of(this, this.operand(group - 1)));
    let inlined = |(&index, &size): (&Mixed, &i64)| {
        index
            .folded(b)
            .as_static()
            .filter(|number| (0..size).contains(number))
            .map_or(index, Mixed::Static)
    };
    let new: MixedList = old.iter().zip(&shape).map(inlined).collect();
    if new != old {
        let (constants, operands) = Mixed::split(&new);
        b.set_operand_group(op, group, &operands);
        b.set_prop(op, Extract::PROPS.static_position, &constants);
    }
    new != old
}
