//! Structured control flow: selections and loops as regions.

use spirel_ir::interfaces::{LoopLike, RegionBranch};
use grammar::{LoopControl, SelectionControl};
use spirel_ir::BlockRef;

use super::function::check_types;
use crate::Branch;
use crate::prelude::*;

ops! {
    family STRUCTURED_OPS;

    shape {
        props { selection_control: SelectionControl }
        results { outputs: [ANY] }
        regions { contents: ANY_BLOCKS }
    }
    /// A header block that branches, the blocks of its arms, and last the merge block.
    op Selection = "spirv.mlir.selection" {
        traits: [PositionalBlocks],
        region_branch: &RegionBranch::ONE_OF,
        parse: parse_construct::<SelectionControl>,
        print: print_construct::<SelectionControl>,
        verify: in_function,
        verify_regions: verify_selection,
        canonicalize: folds::select_stored_value,
    }

    shape {
        props { loop_control: LoopControl }
        results { outputs: [ANY] }
        regions { contents: ANY_BLOCKS }
    }
    /// An entry block, the header, the body, the continue block, and last the merge block.
    op Loop = "spirv.mlir.loop" {
        traits: [PositionalBlocks],
        loop_like: &LoopLike::UNCOUNTED,
        // Its back edge is a branch between blocks, so the region itself is entered once.
        region_branch: &RegionBranch::ONE_OF,
        parse: parse_construct::<LoopControl>,
        print: print_construct::<LoopControl>,
        verify: in_function,
        verify_regions: verify_loop,
    }

    shape { operands { values: [ANY] } }
    /// Ends a selection or a loop with its results.
    op Merge = "spirv.mlir.merge" {
        traits: [Pure, Terminator, ReturnLike],
        parents: &["spirv.mlir.selection", "spirv.mlir.loop"],
        syntax: "attr-dict ($values^ `:` type($values))?",
    }
}

fn parse_construct<Control: Enumeration>(p: &mut Parser, state: &mut OpState) -> Result {
    let control = if p.eat("control") { p.between("(", ")", Parser::enumerant)? } else { Control::from_bits(0) };
    state.props[0] = Some(p.cx.enum_attr(control));
    if p.eat("->") {
        state.results = p.types()?;
    }
    p.attr_dict_with_keyword(state)?;
    p.plain_region(state, &[]).map(drop)
}

fn print_construct<Control: Enumeration>(p: &mut Printer, op: OpRef) {
    let control = op.props()[0].and_then(|attr| attr.as_enum::<Control>(p.cx));
    if let Some(control) = control.filter(|control| control.bits() != 0) {
        p.text(" control(").enumerant(control).text(")");
    }
    if op.results().len() > 0 {
        p.text(" -> ").types(op.result_types());
    }
    p.attr_dict_with_keyword(op, &[op.def().props[0].name]);
    p.text(" ").region(op, op.region(0), RegionStyle::UNLABELLED);
}

/// Checks that the last block, and no other, merges. Returns the block before it.
fn check_merge<'a>(op: OpRef, last: BlockRef<'a>) -> Result<BlockRef<'a>> {
    let Some(merge) = last.first().and_then(OpRef::cast::<Merge>) else {
        return Err(op.error("must end with a block that holds only a `spirv.mlir.merge`"));
    };
    let mut ends = op.region(0).blocks().filter_map(BlockRef::last);
    let is_alone = ends.all(|end| end.id == merge.id || end.kind() != Merge::KIND);
    ensure!(is_alone, op, "may have a `spirv.mlir.merge` only in its last block");
    let results: spirel_ir::types::TypeList = op.result_types().collect();
    check_types(merge.0, "yields", &results, merge.operand_types())?;
    last.prev().ok_or_else(|| op.error("needs a block before its merge block"))
}

fn verify_selection(_: &Verifier, op: OpRef) -> Result {
    op.region(0).last().map_or(Ok(()), |last| check_merge(op, last).map(drop))
}

fn verify_loop(_: &Verifier, op: OpRef) -> Result {
    let Some(last) = op.region(0).last() else { return Ok(()) };
    let latch = check_merge(op, last)?;
    let entry = op.region(0).block();
    let Some(header) = entry.next().filter(|header| header.id != last.id) else {
        return Err(op.error("needs a header block after its entry block"));
    };
    let enters = entry.first().and_then(OpRef::cast::<Branch>).is_some_and(|it| it.target() == header.id);
    ensure!(enters, op, "must have only a `spirv.Branch` to the header in its entry block");
    ensure!(latch.id != header.id, op, "needs a continue block after its header");
    let goes_back = |block: BlockRef| block.successors().contains(&header.id);
    ensure!(goes_back(latch), op, "must branch to the header from its last block but one, the continue block");
    let mut body = op.region(0).blocks().skip(2).take_while(|block| block.id != latch.id);
    ensure!(!body.any(goes_back), op, "may branch to its header only from the entry and continue blocks");
    Ok(())
}
