//! The rules that follow from a structured op's loops, operands and maps.

use smallvec::SmallVec;
use spirel_ir::affine::AffineExpr;
use spirel_ir::interfaces::Structured;
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use super::named::description;
use super::structured::{input_count, maps_of};
use super::syntax::MEMOIZED_MAPS;
use super::{Fill, Reduce, Yield};
use crate::rules::{
    check_count, check_tensors_or_memrefs, check_type, check_types, check_updated_tensors,
    element_of, terminator,
};

/// Checks that `op` has so many inputs, and one output.
pub(super) fn check_operand_counts(op: OpRef, inputs: usize) -> Result {
    check_count(op, "inputs", input_count(op), inputs)?;
    check_count(op, "outputs", op.destinations().len(), 1)
}

pub(super) fn verify_named(_: &Verifier, op: OpRef) -> Result {
    check_operand_counts(op, description(op.kind()).indices.input_count())
}

pub(super) fn verify_fill(v: &Verifier, op: OpRef) -> Result {
    verify_named(v, op)?;
    let fill = Fill(op);
    check_type(op, "its value", op.ty(fill.inputs()[0]), element_of(op, fill.outputs()[0]))
}

/// `map`, `reduce`, `transpose` and `broadcast` need the very same sizes along each loop, where
/// the other ops let a dynamic size stand for a static one.
pub(super) fn verify_compact(v: &Verifier, op: OpRef) -> Result {
    if let Some(reduce) = op.cast::<Reduce>() {
        ensure!(reduce.dimensions().is_sorted(), op, "needs ascending dimensions");
    }
    check_arguments(op)?;
    let structured = Structured::of(op)?;
    let lengths = loop_lengths(&structured)?;
    for (operand, map) in structured.maps.iter().enumerate() {
        let length = |index: &AffineExpr| index.as_dim(v.cx).map(|dim| lengths[dim as usize]);
        let sizes = shape(op, operand).iter().copied().map(Some);
        ensure!(
            map.results.iter().map(length).eq(sizes),
            op,
            "has an operand {operand} whose sizes are not those of the operands before it"
        );
    }
    Ok(())
}

pub(super) fn verify_structured(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let structured = Structured::of(op)?;
    check_updated_tensors(op)?;
    check_tensors_or_memrefs(op)?;
    check_yield(op)?;
    check_arguments(op)?;
    if let Some(memoized) = op.attr(MEMOIZED_MAPS) {
        // MLIR would follow these, and so compute something else.
        ensure!(
            maps_of(cx, memoized).as_ref() == Some(&structured.maps),
            op,
            "has `{MEMOIZED_MAPS}` that are not its maps"
        );
    }
    let lengths = loop_lengths(&structured)?;
    for (operand, map) in structured.maps.iter().enumerate() {
        for (at, (&index, &size)) in map.results.iter().zip(shape(op, operand)).enumerate() {
            ensure!(
                size == DYNAMIC || stays_inside(cx, index, &lengths, size),
                op,
                "has loops that do not fit dimension {at} of its operand {operand}, of size {size}"
            );
        }
    }
    Ok(())
}

/// A vector is one element here, as a scalar is.
fn shape(op: OpRef<'_>, operand: usize) -> &[i64] {
    let ty = op.operand_type(operand);
    ty.shape(op.cx()).filter(|_| !ty.is_vector(op.cx())).unwrap_or(&[])
}

/// What the region of `op` sees of an operand of the type `ty`.
fn element(op: OpRef, ty: Type) -> Type {
    if ty.is_vector(op.cx()) { ty } else { ty.element(op.cx()).unwrap_or(ty) }
}

fn check_arguments(op: OpRef) -> Result {
    let elements = op.operand_types().map(|ty| element(op, ty));
    check_types(op, "the arguments of its region", op.region(0).block().argument_types(), elements)
}

fn check_yield(op: OpRef) -> Result {
    let end = terminator(op.region(0).block());
    ensure!(end.kind() == Yield::KIND, op, "must end its region with `linalg.yield`");
    let elements = op.types_of(op.destinations()).map(|ty| element(op, ty));
    check_types(end, "its operands", end.operand_types(), elements)
}

/// The length of each loop, which the first operand that it indexes gives.
fn loop_lengths(structured: &Structured) -> Result<Shape> {
    let op = structured.op;
    let loops = structured.iterators.len();
    let mut lengths = SmallVec::<[Option<i64>; 12]>::from_elem(None, loops);
    for (operand, map) in structured.maps.iter().enumerate() {
        ensure!(
            map.dims as usize == loops && map.symbols == 0,
            op,
            "has {loops} loops, which its map {operand} must take, and no symbols"
        );
        let shape = shape(op, operand);
        ensure!(
            shape.len() == map.results.len(),
            op,
            "indexes its operand {operand} with {} numbers, but that has rank {}",
            map.results.len(),
            shape.len()
        );
        for (index, &size) in map.results.iter().zip(shape) {
            if let Some(dim) = index.as_dim(op.cx()) {
                lengths[dim as usize].get_or_insert(size);
            }
        }
    }
    let lengths: Option<Shape> = lengths.into_iter().collect();
    lengths.ok_or_else(|| op.error("has a loop whose length no operand gives"))
}

/// Whether an index stays in a dimension, as far as the lengths of the loops are known.
fn stays_inside(cx: &Context, index: AffineExpr, lengths: &[i64], size: i64) -> bool {
    if let Some(dim) = index.as_dim(cx) {
        return [size, DYNAMIC].contains(&lengths[dim as usize]);
    }
    if lengths.iter().any(|&length| length == DYNAMIC || length == 0) {
        return true;
    }
    let first = Shape::from_elem(0, lengths.len());
    let last: Shape = lengths.iter().map(|length| length - 1).collect();
    [first, last]
        .iter()
        .all(|point| index.evaluate(cx, point, &[]).is_some_and(|index| (0..size).contains(&index)))
}
