//! Softmax, which is several nests of loops and so not a structured op.

use spirel_ir::prelude::*;

use crate::rules::{
    SHAPED, check_compatible_shapes, check_dimension, check_same_element, check_updated_tensors,
};

ops! {
    family SOFTMAX;

    shape {
        operands { input: SHAPED, output: SHAPED }
        props { dimension: prop::I64 }
        results { result_tensors: [TENSOR] }
    }
    /// The exponentials of the input, each divided by their sum along one dimension.
    op Softmax = "linalg.softmax" {
        reads: "input",
        writes: "output",
        updates: "output",
        syntax: "attr-dict `dimension` `(` $dimension `)` `ins` `(` $input `:` type($input) `)` \
                 `outs` `(` $output `:` type($output) `)` (`->` type($result_tensors)^)?",
        verify: verify_softmax,
    }
}

fn verify_softmax(_: &Verifier, op: OpRef) -> Result {
    let softmax = Softmax(op);
    check_same_element(op, softmax.input(), softmax.output())?;
    check_compatible_shapes(op, softmax.input(), softmax.output())?;
    check_dimension(op, softmax.input(), softmax.dimension())?;
    check_updated_tensors(op)
}
