//! Ops that MLIR's passes add to settle who frees a buffer.

use spirel_ir::prelude::*;

use crate::rules::{check_compatible_shapes, check_count, check_same_element};

ops! {
    family BUFFERS;

    shape { operands { input: ANY_MEMREF } results { output: ANY_MEMREF } }
    /// A new buffer with the same contents.
    op CloneOp = "bufferization.clone" {
        // It fills what it allocates, which no effect on a result can say.
        traits: [SideEffects],
        reads: "input",
        allocates: "output",
        syntax: "$input attr-dict `:` type($input) `to` type($output)",
        verify: verify_clone,
    }

    shape {
        operands { memrefs: [ANY_MEMREF], conditions: [BOOL], retained: [ANY_MEMREF] }
        results { updated_conditions: [BOOL] }
    }
    /// Frees each buffer whose condition holds, once, unless a `retained` memref is a view of it.
    /// For each of those, it says whether it kept such a buffer from being freed.
    op Dealloc = "bufferization.dealloc" {
        frees: "memrefs",
        syntax: "(` ` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)? \
                 (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict",
        infer: infer_conditions,
        verify: verify_dealloc,
    }
}

fn verify_clone(_: &Verifier, op: OpRef) -> Result {
    let clone = CloneOp(op);
    check_same_element(op, clone.input(), clone.output())?;
    check_compatible_shapes(op, clone.input(), clone.output())
}

fn infer_conditions(_: &Body, state: &mut OpState) -> Result {
    let retained = *state.segments.last().expect("the op has groups of operands");
    state.results = (0..retained).map(|_| Type::I1).collect();
    Ok(())
}

fn verify_dealloc(_: &Verifier, op: OpRef) -> Result {
    let dealloc = Dealloc(op);
    check_count(op, "conditions", dealloc.conditions().len(), dealloc.memrefs().len())?;
    check_count(op, "results", op.results().len(), dealloc.retained().len())
}
