//! The same elements under another shape.

use spirel_ir::interfaces::ViewLike;
use spirel_ir::prelude::*;

use crate::memref::{Groups, Reassociation};
use crate::mixed::check_list;
use crate::rules::{all_may_be_equal, check_count, check_same_element, may_be_equal, shape_of};
use crate::syntax::name_after_op;

const ANY_TENSOR: Constraint = Constraint::new("a tensor", |cx, ty| ty.is_tensor(cx));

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
            may_be_equal(product, size),
            op,
            "pairs {product} elements with a dimension of {size}"
        );
    }
    Ok(())
}
