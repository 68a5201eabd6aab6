//! Masks, and running an op under one.

use spirel_ir::Position;
use spirel_ir::prelude::*;

use super::{
    Contraction, Dim, Gather, MASK, MultiDimReduction, OuterProduct, Reduction, TransferRead,
    TransferWrite, dims_of, vector_of,
};
use crate::rules::{check_count, check_type, check_yields};

const ANY_MASK: Constraint =
    Constraint::new("a vector of i1", |cx, ty| ty.is_vector(cx) && ty.scalar(cx) == Type::I1);

ops! {
    family MASKS;

    shape { operands { sizes: [INDEX] } results { result: ANY_MASK } }
    /// A mask that is set in a box of these sizes, from the first element on.
    op CreateMask = "vector.create_mask" {
        traits: [Pure],
        syntax: "$sizes attr-dict `:` type($result)",
        verify: |_, op| check_size_count(op, op.operands().len()),
    }

    shape { props { mask_dim_sizes: prop::I64s } results { result: ANY_MASK } }
    /// The same for constant sizes.
    op ConstantMask = "vector.constant_mask" {
        traits: [Pure],
        syntax: "$mask_dim_sizes attr-dict `:` type($result)",
        verify: verify_constant_mask,
    }

    shape {
        operands { mask: MASK, passthru: (ANY?) }
        results { outputs: [ANY] }
        regions { mask_region: ONE_BLOCK }
    }
    /// Runs the op in its region on the elements for which `mask` is set.
    op Mask = "vector.mask" {
        traits: [RecursiveEffects, NoRegionArguments],
        implicit_terminator: "vector.yield",
        parse: parse_mask,
        print: print_mask,
        verify_regions: verify_mask,
    }

    shape { operands { values: [ANY] } }
    /// Ends the region of `vector.mask`.
    op Yield = "vector.yield" {
        traits: [Pure, Terminator, ReturnLike],
        syntax: "attr-dict ($values^ `:` type($values))?",
    }
}

impl<'a> Mask<'a> {
    /// The op that it masks; none if its region only yields.
    pub fn masked_op(self) -> Option<OpRef<'a>> {
        self.mask_region().block().first().filter(|op| op.kind() != Yield::KIND)
    }
}

/// A mask of rank 0 has one size too.
fn check_size_count(op: OpRef, count: usize) -> Result {
    check_count(op, "sizes", count, op.result_type().rank(op.cx()).unwrap_or(0).max(1))
}

fn verify_constant_mask(v: &Verifier, op: OpRef) -> Result {
    let sizes = ConstantMask(op).mask_dim_sizes();
    let dims = dims_of(v.cx, op.result_type());
    check_size_count(op, sizes.len())?;
    for (&size, dim) in sizes.iter().zip(dims.into_iter().chain([Dim::UNIT])) {
        ensure!(
            (0..=dim.size).contains(&size),
            op,
            "needs a size from 0 to {}, not {size}",
            dim.size
        );
        let is_whole = !dim.is_scalable || size == 0 || size == dim.size;
        ensure!(is_whole, op, "can set only all or none of a scalable dimension");
    }
    let is_consistent = !sizes.contains(&0) || sizes.iter().all(|&size| size == 0);
    ensure!(is_consistent, op, "has a size of 0, so all of its sizes must be 0");
    Ok(())
}

fn parse_mask(p: &mut Parser, state: &mut OpState) -> Result {
    let mask = p.operand()?;
    let passthru = p.eat(",").then(|| p.operand()).transpose()?;
    let region = p.plain_region(state, &[])?;
    let block = p.body.region(region).entry().map(|block| block.id);
    let block = block.unwrap_or_else(|| p.body.add_block(region));
    let last = p.body.block(block).last();
    if last.is_none_or(|last| last.kind() != Yield::KIND) {
        let results: Vec<_> = last.into_iter().flat_map(OpRef::results).collect();
        let position = Position::end(block);
        let loc = state.loc;
        Yield::build(&mut Builder { cx: p.cx, body: &mut p.body, position, loc }, &results);
    }
    p.attr_dict(state)?;
    let mask_type = p.colon_type()?;
    state.results = p.optional_arrow_types()?;
    state.add_group(p.resolve(mask, mask_type)?);
    if let Some(passthru) = passthru {
        let ty =
            state.results.first().ok_or_else(|| passthru.loc.error("a passthru needs a result"))?;
        state.operands.push(p.resolve(passthru, *ty)?);
    }
    Ok(())
}

fn print_mask(p: &mut Printer, op: OpRef) {
    p.text(" ").values(op.operands()).text(" { ");
    op.region(0).block().first().into_iter().for_each(|inner| p.op_without_results(inner));
    p.text(" }").attr_dict(op, &[]).text(" : ").ty(op.operand_type(0));
    if op.results().len() > 0 {
        p.text(" -> ").types(op.result_types());
    }
}

/// The type of mask that `op` can run under, if any.
fn mask_type_for(op: OpRef) -> Option<Type> {
    let cx = op.cx();
    let of_shape = |ty: Type| ty.with_element(cx, Type::I1);
    Some(match op.kind() {
        Reduction::KIND | MultiDimReduction::KIND => of_shape(op.operand_type(0)),
        OuterProduct::KIND | Gather::KIND => of_shape(op.result_type()),
        Contraction::KIND => vector_of(cx, &Contraction(op).iteration_dims().ok()?, Type::I1),
        TransferRead::KIND | TransferWrite::KIND => super::Transfer::of(op)?.mask_type(cx),
        _ => return None,
    })
}

fn verify_mask(v: &Verifier, op: OpRef) -> Result {
    let this = Mask(op);
    let block = op.region(0).block();
    ensure!(block.ops().nth(2).is_none(), op, "can mask only one op");
    check_yields(v, op)?;
    let Some(inner) = this.masked_op() else { return Ok(()) };
    let wanted =
        mask_type_for(inner).ok_or_else(|| op.error(format!("cannot mask `{}`", inner.name())))?;
    let yielded = crate::rules::terminator(block).operands();
    ensure!(
        inner.results().eq(yielded.iter().copied()),
        op,
        "must yield the results of the op that it masks"
    );
    check_type(op, "its mask", op.operand_type(0), wanted)?;
    let Some(passthru) = this.passthru() else { return Ok(()) };
    ensure!(
        matches!(inner.kind(), Gather::KIND | TransferRead::KIND),
        op,
        "takes no passthru for `{}`",
        inner.name()
    );
    check_type(op, "its passthru", op.ty(passthru), op.result_type())
}
