//! What the operands and the regions of these ops must be.

use std::ops::RangeInclusive;

use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use super::{Attention, Scan, Scatter, Sort, TopK, Yield};
use crate::rules::{
    all_may_be_equal, are_distinct_below, check_compatible_shapes, check_count, check_dimension,
    check_same_element, check_tensors_or_memrefs, check_types, check_updated_tensors, element_of,
    may_be_equal, shape_of, terminator,
};

fn check_operands(op: OpRef, inputs: RangeInclusive<usize>, outputs: usize) -> Result {
    let found = op.destination_range().start;
    check_count(op, "inputs", found, found.clamp(*inputs.start(), *inputs.end()))?;
    check_count(op, "outputs", op.destinations().len(), outputs)?;
    check_tensors_or_memrefs(op)?;
    check_updated_tensors(op)
}

/// Checks that the region takes two elements of each of `operands`, and yields one `result`.
fn check_region(op: OpRef, operands: &[Value], result: Type) -> Result {
    let block = op.region(0).block();
    let pairs = operands.iter().flat_map(|&operand| [element_of(op, operand); 2]);
    check_types(op, "the arguments of its region", block.argument_types(), pairs)?;
    let end = terminator(block);
    ensure!(end.kind() == Yield::KIND, op, "must end its region with `tm_tensor.yield`");
    check_types(end, "its operands", end.operand_types(), [result].into_iter())
}

fn check_shape(op: OpRef, what: &str, value: Value, wanted: &[i64]) -> Result {
    let cx = op.cx();
    ensure!(
        all_may_be_equal(shape_of(op, value), wanted),
        op,
        "needs the shape of {} for its {what}, not {}",
        cx.show(cx.tensor_type(wanted, element_of(op, value))),
        cx.show(op.ty(value))
    );
    Ok(())
}

fn check_integers(op: OpRef, indices: Value) -> Result {
    let fits = (SIGNLESS_OR_INDEX.accepts)(op.cx(), element_of(op, indices));
    ensure!(fits, op, "needs signless integers as indices");
    Ok(())
}

pub(super) fn verify_scan(_: &Verifier, op: OpRef) -> Result {
    check_operands(op, 1..=1, 2)?;
    let scan = Scan(op);
    check_dimension(op, scan.input(), scan.dimension())?;
    check_same_element(op, scan.input(), scan.output())?;
    check_same_element(op, scan.input(), scan.accumulator())?;
    check_compatible_shapes(op, scan.input(), scan.output())?;
    let mut others = Shape::from_slice(shape_of(op, scan.input()));
    others.remove(scan.dimension() as usize);
    check_shape(op, "accumulator", scan.accumulator(), &others)?;
    check_region(op, &[scan.input()], element_of(op, scan.input()))
}

pub(super) fn verify_scatter(_: &Verifier, op: OpRef) -> Result {
    check_operands(op, 2..=2, 1)?;
    let scatter = Scatter(op);
    check_same_element(op, scatter.updates(), scatter.original())?;
    check_integers(op, scatter.indices())?;
    let original = shape_of(op, scatter.original());
    let rank = original.len();
    let &[rows, depth] = shape_of(op, scatter.indices()) else {
        return Err(op.error("needs a matrix of indices"));
    };
    ensure!(
        (0..=rank as i64).contains(&depth),
        op,
        "needs a static number of indices in a row, at most {rank}"
    );
    if let Some(dims) = scatter.dimension_map() {
        check_count(op, "entries in `dimension_map`", dims.len(), depth as usize)?;
        ensure!(
            are_distinct_below(dims, rank),
            op,
            "needs distinct dimensions below {rank} as `dimension_map`"
        );
    }
    let Some((&count, slice)) = shape_of(op, scatter.updates()).split_first() else {
        return Err(op.error("needs a dimension that counts its updates"));
    };
    ensure!(may_be_equal(count, rows), op, "has {count} updates, but {rows} rows of indices");
    let leading = rank.checked_sub(slice.len());
    let leading =
        leading.ok_or_else(|| op.error("has updates of a higher rank than its output"))?;
    let indexed = scatter.indexed_dims();
    if let Some(dim) = (0..leading).find(|dim| !indexed.contains(dim)) {
        return Err(op.error(format!("has neither indices nor updates along dimension {dim}")));
    }
    let fits = |(&part, &whole): (&i64, &i64)| part <= whole || may_be_equal(part, whole);
    ensure!(
        slice.iter().zip(&original[leading..]).all(fits),
        op,
        "has updates that are larger than its output"
    );
    check_region(op, &[scatter.original()], element_of(op, scatter.original()))
}

pub(super) fn verify_sort(_: &Verifier, op: OpRef) -> Result {
    let sort = Sort(op);
    let outputs = sort.outputs();
    check_operands(op, 0..=0, outputs.len().max(1))?;
    check_dimension(op, outputs[0], sort.dimension())?;
    outputs.iter().try_for_each(|&output| check_compatible_shapes(op, outputs[0], output))?;
    check_region(op, outputs, Type::I1)
}

pub(super) fn verify_top_k(_: &Verifier, op: OpRef) -> Result {
    check_operands(op, 1..=2, 2)?;
    let top_k = TopK(op);
    check_dimension(op, top_k.values(), top_k.dimension())?;
    check_same_element(op, top_k.values(), top_k.output_values())?;
    check_integers(op, top_k.output_indices())?;
    if let Some(indices) = top_k.indices() {
        check_same_element(op, indices, top_k.output_indices())?;
        check_compatible_shapes(op, indices, top_k.values())?;
    }
    let mut shape = Shape::from_slice(shape_of(op, top_k.values()));
    shape[top_k.dimension() as usize] = DYNAMIC;
    check_shape(op, "first output", top_k.output_values(), &shape)?;
    check_compatible_shapes(op, top_k.output_values(), top_k.output_indices())?;
    check_region(op, &[top_k.values()], Type::I1)
}

pub(super) fn verify_attention(v: &Verifier, op: OpRef) -> Result {
    check_operands(op, 3..=4, 1)?;
    let attention = Attention(op);
    let element = element_of(op, attention.query());
    ensure!(element.is_float(v.cx), op, "needs floats");
    let is_scale_valid = attention.scale().is_none_or(|scale| scale.as_float(v.cx).is_some());
    ensure!(is_scale_valid, op, "needs a float as `scale`");
    let shapes =
        [attention.query(), attention.key(), attention.value()].map(|input| shape_of(op, input));
    let [&[ref batch @ .., queries, depth], &[.., keys, _], &[.., _, width]] = shapes else {
        return Err(op.error("needs a query, a key and a value of rank 2 or more"));
    };
    let batch_of = |rows, columns| batch.iter().copied().chain([rows, columns]).collect::<Shape>();
    for (what, value, shape) in [
        ("key", attention.key(), batch_of(keys, depth)),
        ("value", attention.value(), batch_of(keys, width)),
        ("output", attention.output(), batch_of(queries, width)),
    ] {
        check_same_element(op, attention.query(), value)?;
        check_shape(op, what, value, &shape)?;
    }
    let Some(mask) = attention.mask() else { return Ok(()) };
    let mask_element = element_of(op, mask);
    ensure!(
        mask_element == Type::I1 || mask_element.is_float(v.cx),
        op,
        "needs a mask of i1 or of floats"
    );
    check_shape(op, "mask", mask, &batch_of(queries, keys))
}
