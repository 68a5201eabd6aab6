//! Slices at coordinates that another tensor holds.

use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use crate::rules::{check_same_element, shape_of};
use crate::syntax::name_after_op;

const COORDINATES: Constraint = Constraint::new("a ranked tensor of integers", |cx, ty| {
    (TENSOR.accepts)(cx, ty) && (SIGNLESS_OR_INDEX.accepts)(cx, ty.scalar(cx))
});

ops! {
    family GATHER;

    shape {
        operands { source: TENSOR, indices: COORDINATES }
        props { gather_dims: prop::I64s }
        options { unique: prop::Flag }
        results { result: TENSOR }
    }
    /// A slice for each row of `indices`, which holds its position along `gather_dims`.
    op Gather = "tensor.gather" {
        traits: [NoEffect],
        syntax: "$source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)? \
                 attr-dict `:` functional-type(operands, results)",
        names: name_after_op,
        verify: verify_gather,
    }

    shape {
        operands { source: TENSOR, dest: TENSOR, indices: COORDINATES }
        props { scatter_dims: prop::I64s }
        options { unique: prop::Flag }
        results { result: TENSOR }
    }
    /// A tensor with such slices replaced.
    op Scatter = "tensor.scatter" {
        traits: [NoEffect],
        updates: "dest",
        types: &[Same("dest result")],
        syntax: "$source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` \
                 (`unique` $unique^)? attr-dict `:` functional-type(operands, results)",
        names: name_after_op,
        verify: verify_scatter,
    }
}

fn verify_gather(_: &Verifier, op: OpRef) -> Result {
    let gather = Gather(op);
    check_slices(op, gather.result(), gather.source(), gather.indices(), gather.gather_dims())
}

fn verify_scatter(_: &Verifier, op: OpRef) -> Result {
    let scatter = Scatter(op);
    ensure!(scatter.unique(), op, "must promise `unique` indices");
    check_slices(op, scatter.source(), scatter.dest(), scatter.indices(), scatter.scatter_dims())
}

/// `slices` has the dimensions of `indices` but the last, and then those of `whole`. Of the latter,
/// `dims` all have size 1 or are all left out.
fn check_slices(op: OpRef, slices: Value, whole: Value, indices: Value, dims: &[i64]) -> Result {
    check_same_element(op, slices, whole)?;
    let sizes = shape_of(op, whole);
    let rank = sizes.len();
    let are_valid = !dims.is_empty()
        && dims.is_sorted_by(|a, b| a < b)
        && dims.iter().all(|dim| (0..rank as i64).contains(dim));
    ensure!(are_valid, op, "needs one or more ascending dimensions below {rank}");
    let count = dims.len() as i64;
    let Some((_, batch)) = shape_of(op, indices).split_last().filter(|&(&last, _)| last == count)
    else {
        return Err(op.error(format!("needs indices whose last size is {count}")));
    };
    let shape_with = |indexed_size: Option<i64>| -> Shape {
        let size = |(dim, &size)| if dims.contains(&dim) { indexed_size } else { Some(size) };
        batch.iter().copied().chain((0..).zip(sizes).filter_map(size)).collect()
    };
    let found = shape_of(op, slices);
    let full = shape_with(Some(1));
    let cx = op.cx();
    ensure!(
        *found == *full || *found == *shape_with(None),
        op,
        "needs {} for its slices, or that without the dimensions that it indexes",
        cx.show(cx.tensor_type(&full, op.ty(whole).scalar(cx)))
    );
    Ok(())
}
