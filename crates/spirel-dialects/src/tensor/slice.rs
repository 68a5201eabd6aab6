//! Strided parts of tensors.

use spirel_ir::interfaces::{DimList, Slice, ViewLike, ViewMap};
use spirel_ir::prelude::*;

use crate::mixed::check_list;
use crate::rules::{check_count, check_same_element, shape_of};
use crate::{Mixed, MixedList};

macro_rules! with_lists {
    ($head:literal, $tail:literal) => {
        concat!(
            $head,
            " `` custom<DynamicIndexList>($offsets, $static_offsets) custom<DynamicIndexList>($sizes, $static_sizes) \
             custom<DynamicIndexList>($strides, $static_strides) attr-dict `:` ",
            $tail
        )
    };
}

ops! {
    family SLICE;

    shape {
        operands { source: TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX] }
        props { static_offsets: prop::I64s, static_sizes: prop::I64s, static_strides: prop::I64s }
        results { result: TENSOR }
    }
    /// A part of a tensor, which may leave out dimensions of size 1.
    op ExtractSlice = "tensor.extract_slice" {
        traits: [Pure],
        view_like: &ViewLike::new(|op| ViewMap::Slice(slice_of(op, op.result(0)))),
        syntax: with_lists!("$source", "type($source) `to` type($result)"),
        names: |namer, op| namer.name(op.result(0), "extracted_slice"),
        verify: |_, op| verify_slice(op, op.operand(0), op.result(0)),
    }

    shape {
        operands { source: TENSOR, dest: TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX] }
        props { static_offsets: prop::I64s, static_sizes: prop::I64s, static_strides: prop::I64s }
        results { result: TENSOR }
    }
    /// A tensor with such a part replaced.
    op InsertSlice = "tensor.insert_slice" {
        traits: [Pure],
        updates: "dest",
        types: &[Same("dest result")],
        syntax: with_lists!("$source `into` $dest", "type($source) `into` type($dest)"),
        names: |namer, op| namer.name(op.result(0), "inserted_slice"),
        verify: |_, op| verify_slice(op, op.operand(1), op.operand(0)),
    }

    shape {
        operands { source: TENSOR, dest: TENSOR, offsets: [INDEX], sizes: [INDEX], strides: [INDEX] }
        props { static_offsets: prop::I64s, static_sizes: prop::I64s, static_strides: prop::I64s }
    }
    /// Replaces such a part of a tensor that the iterations of `scf.forall` share.
    op ParallelInsertSlice = "tensor.parallel_insert_slice" {
        parents: &["scf.forall.in_parallel"],
        syntax: with_lists!("$source `into` $dest", "type($source) `into` type($dest)"),
        verify: |_, op| verify_slice(op, op.operand(1), op.operand(0)),
    }
}

/// The constants and the operands of the offsets, the sizes and the strides of one of these ops.
fn parts(op: OpRef<'_>) -> [(&[i64], &[Value]); 3] {
    let first = op.def().operands.len() - 3;
    let constants = |at: usize| {
        op.props()[at].and_then(|attr| attr.as_dense_array(op.cx())).unwrap_or_default()
    };
    [0, 1, 2].map(|at| (constants(at), op.operand_group(first + at)))
}

/// The offsets, the sizes and the strides of one of these ops.
fn slice_lists(op: OpRef) -> [MixedList; 3] {
    parts(op).map(|(constants, operands)| Mixed::list(constants, operands))
}

/// Where one of these ops has `part`, its source or its result, in the whole tensor.
pub fn slice_of(op: OpRef, part: Value) -> Slice {
    let [offsets, sizes, strides] = slice_lists(op);
    let kept = kept_dims(&sizes, shape_of(op, part)).expect("the slice is verified");
    Slice { offsets, sizes, strides, kept }
}

/// The dimensions of the whole that a slice of the shape `slice` keeps, if it fits these sizes.
fn kept_dims(sizes: &[Mixed], slice: &[i64]) -> Option<DimList> {
    let mut kept = DimList::new();
    for (dim, size) in sizes.iter().map(|size| size.as_static().unwrap_or(DYNAMIC)).enumerate() {
        match slice.get(kept.len()) {
            Some(&wanted) if wanted == size => kept.push(dim),
            _ if size == 1 => {}
            _ => return None,
        }
    }
    (kept.len() == slice.len()).then_some(kept)
}

fn verify_slice(op: OpRef, whole: Value, slice: Value) -> Result {
    check_same_element(op, whole, slice)?;
    let shape = shape_of(op, whole);
    let [offsets, sizes, strides] = parts(op).map(|part| part.0);
    for (what, (constants, operands)) in ["offsets", "sizes", "strides"].into_iter().zip(parts(op))
    {
        check_count(op, what, constants.len(), shape.len())?;
        check_list(op, what, constants, operands)?;
    }
    let fits = kept_dims(&slice_lists(op)[1], shape_of(op, slice)).is_some();
    ensure!(fits, op, "has sizes that do not make {}", op.cx().show(op.ty(slice)));
    for (dim, &length) in shape.iter().enumerate() {
        let numbers = [length, offsets[dim], sizes[dim], strides[dim]];
        let [length, offset, size, stride] = numbers.map(i128::from);
        let is_inside =
            [offset, offset + (size - 1) * stride].iter().all(|end| (0..length).contains(end));
        ensure!(
            numbers.contains(&DYNAMIC) || size == 0 || is_inside,
            op,
            "reaches outside dimension {dim}"
        );
    }
    Ok(())
}
