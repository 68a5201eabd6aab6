//! Sums of products whose indexing maps the user states.

use spirel_ir::affine::{AffineExpr, AffineMap};
use spirel_ir::interfaces::Structured;
use spirel_ir::prelude::*;

use super::named::description;
use super::payload::Payload;
use super::structured::STRUCTURED;
use super::syntax::{parse_named_operands, parse_stated_maps, print_with_maps};
use super::verify::{check_operand_counts, verify_named, verify_structured};
use super::{Matmul, TypeFn};
use crate::rules::{SHAPED, is_projected_permutation};

ops! {
    family CONTRACTION;

    shape {
        operands { inputs: [ANY], outputs: [SHAPED] }
        props { indexing_maps: prop::Array }
        options { cast: Option<TypeFn> }
        results { result_tensors: [TENSOR] }
        regions { contents: ONE_BLOCK }
    }
    /// Multiplies two inputs, and adds the products to the output along the loops that it lacks.
    op Contract = "linalg.contract" {
        structured: &STRUCTURED,
        parse: parse_contract,
        print: |p, op| print_with_maps(p, op, None),
        verify: verify_contract,
        verify_regions: verify_structured,
    }
}

fn parse_contract(p: &mut Parser, state: &mut OpState) -> Result {
    if !p.at("indexing_maps") {
        return Err(p.expected("`indexing_maps`"));
    }
    parse_stated_maps(p, state)?;
    parse_named_operands(p, state, 2, Payload::MultiplyAdd)
}

/// The maps of the two factors and of the output.
fn three_maps(op: OpRef) -> Result<[AffineMap; 3]> {
    let maps = Structured::of(op)?.maps;
    let fit = |map: &AffineMap| is_projected_permutation(op.cx(), map, false);
    ensure!(maps.iter().all(fit), op, "needs maps whose results are distinct dimensions");
    let mut maps = maps.into_iter();
    Ok(std::array::from_fn(|_| maps.next().expect("each of the three operands has a map")))
}

fn verify_contract(v: &Verifier, op: OpRef) -> Result {
    check_operand_counts(op, 2)?;
    let maps = three_maps(op)?;
    let mut is_contracting = false;
    for dim in 0..maps[2].dims {
        let induction_var = v.cx.affine_dim(dim);
        let [in_left, in_right, in_output] =
            maps.each_ref().map(|map| map.results.contains(&induction_var));
        ensure!(
            in_output || in_left && in_right,
            op,
            "must index its output or both its inputs with loop {dim}"
        );
        is_contracting |= !in_output;
    }
    ensure!(is_contracting, op, "needs a loop that its output lacks, to sum along");
    Ok(())
}

/// The maps that a matmul states may transpose an input, or repeat it along any loop but `k`.
pub(super) fn verify_matmul(v: &Verifier, op: OpRef) -> Result {
    verify_named(v, op)?;
    let stated = three_maps(op)?;
    let usual = description(op.kind()).indices.maps(v.cx, 0, &[]);
    let k = v.cx.affine_dim(usual[2].dims - 1);
    for input in 0..2 {
        let stated = &stated[input].results;
        let usual = &usual[input].results;
        let batch_rank = usual.len() - 2;
        let is_transposed = stated.len() == usual.len()
            && stated[..batch_rank] == usual[..batch_rank]
            && stated.iter().all(|index| usual.contains(index));
        let is_repeated = stated.contains(&k) && is_subsequence(stated, usual);
        ensure!(
            is_transposed || is_repeated,
            op,
            "may only transpose its input {input}, or repeat it along loops other than the last"
        );
    }
    // Only the plain product may give its result transposed.
    let output_fits = if op.kind() == Matmul::KIND {
        stated[2].dims == usual[2].dims && !stated[2].results.contains(&k)
    } else {
        stated[2] == usual[2]
    };
    ensure!(output_fits, op, "has a map that does not fit the output of a product of matrices");
    Ok(())
}

fn is_subsequence(part: &[AffineExpr], whole: &[AffineExpr]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|index| rest.any(|other| other == index))
}
