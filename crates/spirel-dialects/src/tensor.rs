//! The `tensor` dialect: arrays that are values.

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

use crate::rules::check_indices;

pub static DIALECT: Dialect = Dialect {
    families: &[OPS],
    constant: Some(crate::arith::materialize),
    ..Dialect::named("tensor")
};

ops! {
    family OPS;

    shape { operands { tensor: TENSOR, indices: [INDEX] } results { result: ANY } }
    /// Reads an element.
    op Extract = "tensor.extract" {
        traits: [NoEffect],
        types: &[Derived("result", "tensor", ELEMENT)],
        syntax: "$tensor `[` $indices `]` attr-dict `:` type($tensor)",
        names: |namer, op| namer.name(op.result(0), "extracted"),
        verify: |_, op| check_indices(op, Extract(op).tensor(), Extract(op).indices()),
    }
}
