//! Making and freeing buffers.

use spirel_ir::interfaces::RegionBranch;
use spirel_ir::prelude::*;

use super::{ONE_DIMENSIONAL, check_no_layouts, check_same_storage, memref_of};
use crate::rules::{Alignment, check_count, check_yields, count_dynamic};
use crate::syntax::{name_after_op, print_results_in_parentheses};

ops! {
    family ALLOC;

    shape {
        operands { dynamic_sizes: [INDEX], symbol_operands: [INDEX] }
        options { alignment: Option<Alignment> }
        results { memref: MEMREF }
        with {
            allocates: "memref",
            syntax: "`(` $dynamic_sizes `)` (`` `[` $symbol_operands^ `]`)? attr-dict \
                     `:` type($memref)",
            names: name_after_op,
        }
    }
    /// A new buffer, which lasts until it is freed.
    op Alloc = "memref.alloc" { verify: verify_alloc }
    /// A new buffer, which lasts until the function or loop iteration around it ends.
    op Alloca = "memref.alloca" { verify: verify_alloca, local_variable: &super::variable::ALLOCA }

    shape { operands { memref: ANY_MEMREF } }
    /// Frees a buffer.
    op Dealloc = "memref.dealloc" {
        frees: "memref",
        syntax: "$memref attr-dict `:` type($memref)",
    }

    shape {
        operands { source: ONE_DIMENSIONAL, dynamic_result_size: (INDEX?) }
        options { alignment: Option<Alignment> }
        results { result: ONE_DIMENSIONAL }
    }
    /// Moves the elements of a buffer to one of another size, and frees it.
    op Realloc = "memref.realloc" {
        reads: "source",
        frees: "source",
        allocates: "result",
        syntax: "$source (`(` $dynamic_result_size^ `)`)? attr-dict \
                 `:` type($source) `to` type($result)",
        verify: verify_realloc,
    }

    shape { results { outputs: [ANY] } regions { body_region: ONE_BLOCK } }
    /// Runs a region, and then frees what `memref.alloca` allocated in it.
    op AllocaScope = "memref.alloca_scope" {
        traits: [RecursiveEffects, AllocationScope, NoRegionArguments],
        region_branch: &RegionBranch::ONE_OF,
        implicit_terminator: "memref.alloca_scope.return",
        parse: parse_scope,
        print: print_scope,
        verify_regions: check_yields,
    }

    shape { operands { values: [ANY] } }
    /// Ends such a region with its results.
    op AllocaScopeReturn = "memref.alloca_scope.return" {
        traits: [Pure, Terminator, ReturnLike],
        parents: &["memref.alloca_scope"],
        syntax: "attr-dict ($values^ `:` type($values))?",
    }
}

fn parse_scope(p: &mut Parser, state: &mut OpState) -> Result {
    state.results = p.optional_arrow_types()?;
    p.region(state, &[])?;
    p.attr_dict(state)
}

fn print_scope(p: &mut Printer, op: OpRef) {
    print_results_in_parentheses(p.text(" "), op);
    p.text(" ").region(op, op.region(0), RegionStyle::UNLABELLED).attr_dict(op, &[]);
}

/// Checks that `sizes` has one operand for each `?` in the shape of the result.
pub(super) fn check_sizes(op: OpRef, sizes: &[Value]) -> Result {
    check_count(op, "sizes", sizes.len(), count_dynamic(&memref_of(op, op.result(0)).shape))
}

/// Checks that an allocation has an operand for all that its type leaves open.
pub(crate) fn check_allocation(op: OpRef, sizes: &[Value], symbols: &[Value]) -> Result {
    let wanted = match memref_of(op, op.result(0)).layout.map(|layout| layout.data(op.cx())) {
        Some(AttrData::AffineMap(map)) => map.symbols as usize,
        Some(AttrData::Strided(layout)) => {
            count_dynamic(&layout.strides) + count_dynamic(&[layout.offset])
        }
        _ => 0,
    };
    check_sizes(op, sizes)?;
    check_count(op, "symbols for its layout", symbols.len(), wanted)
}

fn verify_alloc(_: &Verifier, op: OpRef) -> Result {
    check_allocation(op, op.operand_group(0), op.operand_group(1))
}

fn verify_alloca(v: &Verifier, op: OpRef) -> Result {
    let is_freed = v.ancestors(op).any(|outer| outer.has(AllocationScope));
    ensure!(is_freed, op, "must be in an op that frees it, such as a function");
    verify_alloc(v, op)
}

fn verify_realloc(_: &Verifier, op: OpRef) -> Result {
    check_no_layouts(op)?;
    check_same_storage(op)?;
    check_sizes(op, op.operand_group(1))
}
