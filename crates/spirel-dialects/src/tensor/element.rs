//! Single elements and sizes.

use spirel_ir::prelude::*;

use crate::rules::{ANY_TENSOR, check_indices};
use crate::syntax::name_after_op;

const WITH_DIMENSIONS: Constraint = Constraint::new("a tensor whose rank is not 0", |cx, ty| {
    ty.is_tensor(cx) && ty.rank(cx) != Some(0)
});

ops! {
    family ELEMENTS;

    shape { operands { tensor: TENSOR, indices: [INDEX] } results { result: ANY } }
    /// Reads an element.
    op Extract = "tensor.extract" {
        traits: [NoEffect],
        types: &[Derived("result", "tensor", ELEMENT)],
        syntax: "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
        names: |namer, op| namer.name(op.result(0), "extracted"),
        verify: |_, op| check_indices(op, Extract(op).tensor(), Extract(op).indices()),
    }

    shape { operands { scalar: ANY, dest: TENSOR, indices: [INDEX] } results { result: TENSOR } }
    /// A tensor with one element replaced.
    op Insert = "tensor.insert" {
        traits: [NoEffect],
        updates: "dest",
        types: &[Same("dest result"), Derived("scalar", "dest", ELEMENT)],
        syntax: "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)",
        names: |namer, op| namer.name(op.result(0), "inserted"),
        verify: |_, op| check_indices(op, Insert(op).dest(), Insert(op).indices()),
    }

    shape { operands { source: WITH_DIMENSIONS, index: INDEX } results { result: INDEX } }
    /// The size of a dimension.
    op Dim = "tensor.dim" {
        traits: [NoEffect],
        syntax: "attr-dict $source `,` $index `:` type($source)",
        names: name_after_op,
    }

    shape { operands { tensor: ANY_TENSOR } results { result: INDEX } }
    /// The number of dimensions.
    op Rank = "tensor.rank" {
        traits: [Pure],
        syntax: "$tensor attr-dict `:` type($tensor)",
        names: name_after_op,
    }
}
