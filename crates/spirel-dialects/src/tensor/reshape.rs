//! The same elements under another shape.

use spirel_ir::interfaces::{ViewLike, ViewMap};
use spirel_ir::prelude::*;

use crate::memref::{Groups, Reassociation};
use crate::mixed::check_list;
use crate::rules::{
    ANY_TENSOR, INT_OR_FLOAT, all_may_be_equal, check_compatible_shapes, check_count,
    check_same_element, element_of, shape_of,
};
use crate::syntax::name_after_op;

const NUMBERS: Constraint = Constraint::new("a tensor of integers or floats", |cx, ty| {
    ty.is_tensor(cx) && (INT_OR_FLOAT.accepts)(cx, ty.scalar(cx))
});
const SIZES: Constraint = Constraint::new("a tensor of rank 1 that holds integers", |cx, ty| {
    ty.is_tensor(cx) && ty.rank(cx) == Some(1) && (SIGNLESS_OR_INDEX.accepts)(cx, ty.scalar(cx))
});

ops! {
    family RESHAPE;

    shape { operands { source: ANY_TENSOR } results { dest: ANY_TENSOR } }
    /// Tells more or less of a tensor's shape.
    op Cast = "tensor.cast" {
        traits: [Pure],
        view_like: &ViewLike::IDENTITY,
        syntax: "$source attr-dict `:` type($source) `to` type($dest)",
        names: name_after_op,
        verify: verify_cast,
    }

    shape { operands { source: NUMBERS } results { dest: NUMBERS } }
    /// Reads the bits of each element as another type of the same width.
    op Bitcast = "tensor.bitcast" {
        traits: [Pure],
        syntax: "$source attr-dict `:` type($source) `to` type($dest)",
        verify: verify_bitcast,
    }

    shape { operands { source: ANY_TENSOR, shape: SIZES } results { result: ANY_TENSOR } }
    /// The same elements in row-major order, with the sizes that `shape` holds.
    op Reshape = "tensor.reshape" {
        traits: [Pure],
        view_like: &ViewLike::new(|op| ViewMap::Reshape { shape: Reshape(op).shape() }),
        syntax: "$source `(` $shape `)` attr-dict `:` functional-type(operands, results)",
        names: name_after_op,
        verify: verify_reshape,
    }

    shape { operands { src: TENSOR } props { reassociation: Reassociation } results { result: TENSOR } }
    /// Merges each group of dimensions into one.
    op CollapseShape = "tensor.collapse_shape" {
        traits: [Pure],
        view_like: &ViewLike::new(crate::memref::collapse_map),
        syntax: "$src $reassociation attr-dict `:` type($src) `into` type($result)",
        names: |namer, op| namer.name(op.result(0), "collapsed"),
        verify: |_, op| check_groups(op, &CollapseShape(op).reassociation(), op.operand(0), op.result(0)),
    }

    shape {
        operands { src: TENSOR, output_shape: [INDEX] }
        props { reassociation: Reassociation, static_output_shape: prop::I64s }
        results { result: TENSOR }
    }
    /// Splits each dimension into a group.
    op ExpandShape = "tensor.expand_shape" {
        traits: [Pure],
        view_like: &ViewLike::new(crate::memref::expand_map),
        syntax: "$src $reassociation `output_shape` custom<DynamicIndexList>($output_shape, $static_output_shape) \
                 attr-dict `:` type($src) `into` type($result)",
        names: |namer, op| namer.name(op.result(0), "expanded"),
        verify: verify_expand,
    }
}

fn verify_cast(v: &Verifier, op: OpRef) -> Result {
    check_same_element(op, op.operand(0), op.result(0))?;
    let shapes = op.operand_type(0).shape(v.cx).zip(op.result_type().shape(v.cx));
    let fits = shapes.is_none_or(|(from, to)| all_may_be_equal(from, to));
    ensure!(
        fits,
        op,
        "cannot make {} of {}",
        v.cx.show(op.result_type()),
        v.cx.show(op.operand_type(0))
    );
    Ok(())
}

fn verify_bitcast(v: &Verifier, op: OpRef) -> Result {
    let bitcast = Bitcast(op);
    let width = |tensor| element_of(op, tensor).bit_width(v.cx);
    ensure!(
        width(bitcast.source()) == width(bitcast.dest()),
        op,
        "must keep the width of an element"
    );
    check_compatible_shapes(op, bitcast.source(), bitcast.dest())
}

fn verify_reshape(v: &Verifier, op: OpRef) -> Result {
    let reshape = Reshape(op);
    check_same_element(op, reshape.source(), reshape.result())?;
    let Some(rank) = op.result_type().rank(v.cx) else { return Ok(()) };
    ensure!(
        shape_of(op, reshape.shape()) == [rank as i64],
        op,
        "needs a shape of {rank} sizes, one for each dimension of its result"
    );
    let count = |tensor| op.ty(tensor).element_count(v.cx);
    if let Some((from, to)) = count(reshape.source()).zip(count(reshape.result())) {
        ensure!(from == to, op, "cannot make {to} elements of {from}");
    }
    Ok(())
}

fn verify_expand(_: &Verifier, op: OpRef) -> Result {
    let expand = ExpandShape(op);
    check_list(op, "output shape", expand.static_output_shape(), expand.output_shape())?;
    let fits = all_may_be_equal(expand.static_output_shape(), shape_of(op, expand.result()));
    ensure!(fits, op, "has an output shape that is not that of its result");
    check_groups(op, &expand.reassociation(), expand.result(), expand.src())
}

fn check_groups(op: OpRef, groups: &Groups, expanded: Value, collapsed: Value) -> Result {
    check_same_element(op, expanded, collapsed)?;
    let expanded = shape_of(op, expanded);
    let collapsed = shape_of(op, collapsed);
    check_count(op, "groups", groups.len(), collapsed.len())?;
    match groups.last() {
        Some(last) => check_count(op, "dimensions in its groups", last.end, expanded.len())?,
        None => ensure!(
            expanded.iter().all(|&size| size == 1),
            op,
            "can drop only dimensions of size 1"
        ),
    }
    for (group, &size) in groups.iter().zip(collapsed) {
        let parts = &expanded[group.clone()];
        let product = if parts.contains(&DYNAMIC) {
            DYNAMIC
        } else {
            parts.iter().copied().fold(1, i64::saturating_mul)
        };
        ensure!(
            (product == DYNAMIC) == (size == DYNAMIC),
            op,
            "must pair a dynamic size with a group that has one, and with no other"
        );
        ensure!(product == size, op, "pairs {product} elements with a dimension of {size}");
    }
    Ok(())
}
