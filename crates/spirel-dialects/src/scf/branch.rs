//! Regions that run at most once.

use rustc_hash::FxHashSet;
use spirel_ir::interfaces::RegionBranch;
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use super::simplify::{simplify_execute, simplify_if, simplify_switch};
use crate::rules::{check_count, check_yields};
use crate::syntax::{
    parse_branches, parse_value, print_branches, print_results, print_results_in_parentheses,
};

ops! {
    family BRANCH;

    shape {
        operands { condition: BOOL }
        results { outputs: [ANY] }
        regions { then_region: ONE_BLOCK, else_region: AT_MOST_ONE_BLOCK }
    }
    /// Runs one of two regions.
    op If = "scf.if" {
        traits: [RecursiveEffects, NoRegionArguments],
        region_branch: &RegionBranch::ONE_OF,
        implicit_terminator: "scf.yield",
        chooses: |_, condition| condition.as_bool().map(|holds| usize::from(!holds)),
        parse: parse_if,
        print: print_if,
        verify: verify_if,
        verify_regions: check_yields,
        canonicalize: simplify_if,
    }

    shape {
        operands { arg: INDEX }
        props { cases: prop::I64s }
        results { outputs: [ANY] }
        regions { default_region: ONE_BLOCK, case_regions: [ONE_BLOCK] }
    }
    /// Runs the region that is listed for the value of `arg`.
    op IndexSwitch = "scf.index_switch" {
        traits: [RecursiveEffects, NoRegionArguments],
        region_branch: &RegionBranch::ONE_OF,
        implicit_terminator: "scf.yield",
        chooses: |op, arg| {
            let arg = arg.as_int(op.cx())?;
            let case = IndexSwitch(op).cases().iter().position(|&case| case == arg);
            Some(case.map_or(0, |case| case + 1))
        },
        parse: parse_switch,
        print: print_switch,
        verify: verify_switch,
        verify_regions: check_yields,
        canonicalize: simplify_switch,
    }

    shape {
        options { no_inline: prop::Flag }
        results { outputs: [ANY] }
        regions { contents: ANY_BLOCKS }
    }
    /// Runs a region, which may have several blocks.
    op ExecuteRegion = "scf.execute_region" {
        traits: [RecursiveEffects, NoRegionArguments, FreeControlFlow],
        region_branch: &RegionBranch::ONE_OF,
        parse: parse_execute,
        print: print_execute,
        verify: verify_execute,
        verify_regions: check_yields,
        canonicalize: simplify_execute,
    }

    shape { operands { values: [ANY] } }
    /// Ends a region, and hands values to the op around it.
    op Yield = "scf.yield" {
        traits: [Pure, Terminator, ReturnLike],
        parents: &["scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while"],
        syntax: "attr-dict ($values^ `:` type($values))?",
    }
}

fn parse_if(p: &mut Parser, state: &mut OpState) -> Result {
    state.add_group(parse_value(p, Type::I1)?);
    parse_branches(p, state)
}

fn print_if(p: &mut Printer, op: OpRef) {
    print_results_in_parentheses(p.text(" ").value(op.operand(0)), op);
    print_branches(p, op, &[]);
}

/// Checks that a conditional with results has both of its regions.
pub(crate) fn verify_if(_: &Verifier, op: OpRef) -> Result {
    ensure!(
        op.results().len() == 0 || !op.region(1).is_empty(),
        op,
        "has results, so it needs an `else`"
    );
    Ok(())
}

fn parse_switch(p: &mut Parser, state: &mut OpState) -> Result {
    state.add_group(parse_value(p, Type::INDEX)?);
    p.attr_dict(state)?;
    if p.eat("->") {
        state.results = p.types()?;
    }
    let mut cases = Shape::new();
    while p.eat("case") {
        cases.push(p.integer()?);
        p.region(state, &[])?;
    }
    p.expect("default")?;
    p.region(state, &[])?;
    state.regions.rotate_right(1);
    state.set(p.cx, IndexSwitch::PROPS.cases, &cases);
    Ok(())
}

fn print_switch(p: &mut Printer, op: OpRef) {
    let switch = IndexSwitch(op);
    p.text(" ").value(switch.arg()).attr_dict(op, &["cases"]);
    if switch.outputs().len() > 0 {
        p.text(" -> ").types(op.result_types());
    }
    p.text(" ");
    for (&case, region) in switch.cases().iter().zip(switch.case_regions()) {
        p.newline().text("case ").number(case).text(" ");
        p.region(op, region, crate::syntax::WITH_TERMINATOR);
    }
    p.newline().text("default ").region(op, switch.default_region(), RegionStyle::UNLABELLED);
}

fn verify_switch(_: &Verifier, op: OpRef) -> Result {
    let cases = IndexSwitch(op).cases();
    let mut seen = FxHashSet::default();
    if let Some(case) = cases.iter().find(|&case| !seen.insert(case)) {
        return Err(op.error(format!("has the case {case} twice")));
    }
    check_count(op, "case regions", IndexSwitch(op).case_regions().len(), cases.len())
}

fn parse_execute(p: &mut Parser, state: &mut OpState) -> Result {
    state.results = p.optional_arrow_types()?;
    state.set(p.cx, ExecuteRegion::PROPS.no_inline, p.eat("no_inline"));
    p.region(state, &[])?;
    p.attr_dict(state)
}

fn print_execute(p: &mut Printer, op: OpRef) {
    print_results(p, op);
    p.text(if ExecuteRegion(op).no_inline() { " no_inline " } else { " " });
    p.region(op, op.region(0), RegionStyle::UNLABELLED).attr_dict(op, &["no_inline"]);
}

fn verify_execute(_: &Verifier, op: OpRef) -> Result {
    ensure!(!op.region(0).is_empty(), op, "needs a block in its region");
    Ok(())
}
