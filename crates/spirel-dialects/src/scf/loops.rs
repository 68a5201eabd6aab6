//! Loops whose iterations run in order.

use smallvec::smallvec;
use spirel_ir::BlockRef;
use spirel_ir::interfaces::{
    LoopLike, LoopRange, LoopRanges, RegionBranch, RegionPoint, RegionPoints,
};
use spirel_ir::prelude::*;

use super::Yield;
use super::simplify::simplify_for;
use crate::Mixed;
use crate::rules::{check_types, check_yields, terminator};
use crate::syntax::{
    Arguments, Assignments, parse_carried, print_assignments, print_results_in_parentheses,
};

ops! {
    family LOOPS;

    shape {
        operands {
            lower_bound: SIGNLESS_OR_INDEX,
            upper_bound: SIGNLESS_OR_INDEX,
            step: SIGNLESS_OR_INDEX,
            init_args: [ANY],
        }
        options { unsigned_cmp = "unsignedCmp": prop::Flag }
        results { outputs: [ANY] }
        regions { contents: ONE_BLOCK }
    }
    /// Counts from `lower_bound` to just below `upper_bound`, and carries values along.
    op For = "scf.for" {
        traits: [RecursiveEffects, AllocationScope],
        loop_like: &LoopLike {
            induction_vars: |op| &For(op).body().arguments()[..1],
            ranges: for_ranges,
            is_parallel: false,
        },
        region_branch: &RegionBranch::repeating(|op| For(op).init_args()),
        types: &[Same("lower_bound upper_bound step")],
        implicit_terminator: "scf.yield",
        parse: parse_for,
        print: print_for,
        verify: |_, op| check_carried(op, op.operand_type(0), For(op).init_args()),
        verify_regions: check_yields,
        canonicalize: simplify_for,
    }

    shape {
        operands { inits: [ANY] }
        results { outputs: [ANY] }
        regions { before: ONE_BLOCK, after: ONE_BLOCK }
    }
    /// Runs `before` and `after` in turn, until the condition that ends `before` fails.
    op While = "scf.while" {
        traits: [RecursiveEffects],
        loop_like: &LoopLike::UNCOUNTED,
        region_branch: &RegionBranch {
            successors: while_successors,
            entry_operands: |op| While(op).inits(),
        },
        parse: parse_while,
        print: print_while,
        verify_regions: verify_while,
    }

    shape { operands { condition: BOOL, args: [ANY] } }
    /// Hands `args` to the `after` region if `condition` holds, and else to the loop's results.
    op Condition = "scf.condition" {
        traits: [Pure, Terminator],
        forwards: |op| Condition(op).args(),
        chooses: |_, condition| condition.as_bool().map(|holds| usize::from(!holds)),
        parents: &["scf.while"],
        syntax: "`(` $condition `)` attr-dict ($args^ `:` type($args))?",
    }
}

impl<'a> For<'a> {
    pub fn body(self) -> BlockRef<'a> {
        self.contents().block()
    }

    pub fn induction_var(self) -> Value {
        self.body().arguments()[0]
    }

    /// The carried values as an iteration sees them.
    pub fn iter_args(self) -> &'a [Value] {
        &self.body().arguments()[1..]
    }

    /// The carried values as an iteration leaves them.
    pub fn yielded(self) -> &'a [Value] {
        terminator(self.body()).operands()
    }
}

impl<'a> While<'a> {
    /// The op that ends `before`.
    pub fn condition_op(self) -> Condition<'a> {
        Condition(terminator(self.before().block()))
    }

    /// The op that ends `after`.
    pub fn yield_op(self) -> Yield<'a> {
        Yield(terminator(self.after().block()))
    }
}

fn for_ranges(op: OpRef) -> Option<LoopRanges> {
    let this = For(op);
    let range = LoopRange {
        lower: Mixed::Dynamic(this.lower_bound()),
        upper: Mixed::Dynamic(this.upper_bound()),
        step: Mixed::Dynamic(this.step()),
        is_unsigned: this.unsigned_cmp(),
    };
    Some(smallvec![range])
}

fn while_successors(_: OpRef, from: RegionPoint) -> RegionPoints {
    const BEFORE: RegionPoint = RegionPoint::Region(0);
    const AFTER: RegionPoint = RegionPoint::Region(1);
    if from == BEFORE { smallvec![AFTER, RegionPoint::Outside] } else { smallvec![BEFORE] }
}

fn parse_for(p: &mut Parser, state: &mut OpState) -> Result {
    state.set(p.cx, For::PROPS.unsigned_cmp, p.eat("unsigned"));
    let mut arguments = Arguments::from_slice(&[p.argument_name()?.with_type(Type::INDEX)]);
    let mut after = |token| p.expect(token).and_then(|()| p.operand());
    let bounds = [after("=")?, after("to")?, after("step")?];
    let inits = parse_carried(p, state, "iter_args", &mut arguments)?;
    if p.at(":") {
        arguments[0].ty = p.colon_type()?;
    }
    state.operands = p.resolve_as(&bounds, arguments[0].ty)?;
    state.operands.extend(inits);
    p.region(state, &arguments)?;
    p.attr_dict(state)
}

fn print_for(p: &mut Printer, op: OpRef) {
    let this = For(op);
    p.text(if this.unsigned_cmp() { " unsigned " } else { " " }).value(this.induction_var());
    p.text(" = ").value(this.lower_bound()).text(" to ").value(this.upper_bound());
    p.text(" step ").value(this.step());
    print_iter_args(p, op, this.init_args());
    if op.operand_type(0) != Type::INDEX {
        p.text("  : ").ty(op.operand_type(0));
    }
    p.text(" ")
        .region(op, this.contents(), RegionStyle::UNLABELLED)
        .attr_dict(op, &["unsignedCmp"]);
}

/// ` iter_args(%a = %b) -> (types)`, if a counting loop carries values.
pub(crate) fn print_iter_args(p: &mut Printer, op: OpRef, inits: &[Value]) {
    if !inits.is_empty() {
        print_assignments(p.text(" iter_args"), &op.region(0).arguments()[1..], inits);
        print_results_in_parentheses(p, op);
    }
}

/// Checks the results and the arguments of a counting loop against its first values.
pub(crate) fn check_carried(op: OpRef, counter: Type, inits: &[Value]) -> Result {
    check_types(op, "its results", op.result_types(), op.types_of(inits))?;
    let wanted = [counter].into_iter().chain(op.result_types());
    check_types(op, "the arguments of its body", op.region(0).block().argument_types(), wanted)
}

fn parse_while(p: &mut Parser, state: &mut OpState) -> Result {
    let assignments = if p.at("(") { Assignments::parse(p)? } else { Assignments::default() };
    p.expect(":")?;
    let mut arguments = Arguments::new();
    let (inputs, results) = p.function_type()?;
    (state.operands, state.results) =
        (assignments.resolve(p, &inputs, &mut arguments, state.loc)?, results);
    p.region(state, &arguments)?;
    p.expect("do")?;
    p.region(state, &[])?;
    p.attr_dict_with_keyword(state)
}

fn print_while(p: &mut Printer, op: OpRef) {
    let this = While(op);
    if !this.inits().is_empty() {
        print_assignments(p.text(" "), this.before().arguments(), this.inits());
    }
    p.text(" : ").function_type(op.operand_types(), op.result_types());
    p.text(" ").region(op, this.before(), RegionStyle::UNLABELLED);
    p.text(" do ").region(op, this.after(), RegionStyle::LABELLED).attr_dict_with_keyword(op, &[]);
}

fn verify_while(_: &Verifier, op: OpRef) -> Result {
    let this = While(op);
    let inputs = op.operand_types();
    let results = op.result_types();
    let condition = this.condition_op();
    let end = this.yield_op();
    ensure!(
        condition.kind() == Condition::KIND,
        op,
        "must end its first region with `scf.condition`"
    );
    ensure!(end.kind() == Yield::KIND, op, "must end its second region with `scf.yield`");
    let before = this.before().block();
    let after = this.after().block();
    check_types(op, "the arguments of its first region", before.argument_types(), inputs.clone())?;
    check_types(op, "the values that it yields", end.operand_types(), inputs)?;
    check_types(op, "the arguments of its second region", after.argument_types(), results.clone())?;
    check_types(op, "the values after its condition", op.types_of(condition.args()), results)
}
