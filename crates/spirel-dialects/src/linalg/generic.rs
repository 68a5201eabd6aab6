//! The ops whose region the user writes, and those that only move elements.

use spirel_ir::interfaces::Structured;
use spirel_ir::prelude::*;

use super::structured::STRUCTURED;
use super::syntax::{name_arguments, parse_compact, parse_generic, print_compact, print_generic};
use super::verify::{verify_compact, verify_structured};
use crate::rules::SHAPED;

ops! {
    family GENERIC;

    shape {
        operands { inputs: [ANY], outputs: [SHAPED] }
        props { indexing_maps: prop::Array, iterator_types: prop::Array }
        options { doc: Option<prop::Str>, library_call: Option<prop::Str> }
        results { result_tensors: [TENSOR] }
        regions { contents: ONE_BLOCK }
    }
    /// Runs its region at each point of a nest of loops, on the elements that its maps choose.
    op Generic = "linalg.generic" {
        structured: &STRUCTURED,
        parse: parse_generic,
        print: print_generic,
        names: name_arguments,
        verify_regions: verify_structured,
    }

    shape {
        operands { inputs: [SHAPED], init: SHAPED }
        results { result_tensors: [TENSOR] }
        regions { contents: ONE_BLOCK }
        with {
            structured: &STRUCTURED,
            parse: parse_compact,
            print: print_compact,
            names: name_arguments,
            verify: verify_compact,
            verify_regions: verify_structured,
        }
    }
    /// Runs its region on the elements at each position.
    op Map = "linalg.map";

    shape {
        operands { inputs_and_inits: [SHAPED] }
        props { dimensions: prop::I64s }
        results { result_tensors: [TENSOR] }
        regions { contents: ONE_BLOCK }
        with {
            structured: &STRUCTURED,
            parse: parse_compact,
            print: print_compact,
            names: name_arguments,
            verify: verify_compact,
            verify_regions: verify_structured,
        }
    }
    /// Combines the elements along some dimensions.
    op Reduce = "linalg.reduce";
    /// Repeats the input along some new dimensions.
    op Broadcast = "linalg.broadcast";

    shape {
        operands { input: SHAPED, init: SHAPED }
        props { permutation: prop::I64s }
        results { result_tensors: [TENSOR] }
        regions { contents: ONE_BLOCK }
        with {
            structured: &STRUCTURED,
            parse: parse_compact,
            print: print_compact,
            names: name_arguments,
            verify: verify_compact,
            verify_regions: verify_structured,
        }
    }
    /// Permutes the dimensions.
    op Transpose = "linalg.transpose";

    shape { operands { values: [ANY] } }
    /// Gives the new element of each output.
    op Yield = "linalg.yield" {
        traits: [Pure, Terminator, ReturnLike],
        syntax: "attr-dict ($values^ `:` type($values))?",
        verify: |_, op| around(op).map(drop),
    }

    shape { props { dim: prop::I64 } results { result: INDEX } }
    /// The counter of one loop of the op around it.
    op Index = "linalg.index" {
        traits: [NoEffect],
        syntax: "$dim attr-dict `:` type($result)",
        verify: verify_index,
    }
}

fn around(op: OpRef<'_>) -> Result<OpRef<'_>> {
    let parent = op.parent().filter(|parent| parent.is_structured());
    parent.ok_or_else(|| op.error("must be directly in a linalg op"))
}

fn verify_index(_: &Verifier, op: OpRef) -> Result {
    let loops = Structured::of(around(op)?)?.iterators.len();
    let dim = Index(op).dim();
    ensure!((0..loops as i64).contains(&dim), op, "names loop {dim}, but there are {loops}");
    Ok(())
}
