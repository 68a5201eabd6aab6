//! The ops that end a block without leaving the function with a result.

use std::ops::Range;

use spirel_ir::interfaces::FunctionExit;
use smallvec::{SmallVec, smallvec};

use crate::prelude::*;

ops! {
    family BRANCH_OPS;

    shape {
        operands { target_operands: [VALUE] }
        successors { target: BLOCK }
    }
    /// Goes to a block.
    op Branch = "spirv.Branch" {
        opcode: Opcode::Branch,
        traits: [Pure, Terminator],
        syntax: "$target (`(` $target_operands^ `:` type($target_operands) `)`)? attr-dict",
        successor_operands: |op, _| 0..op.operands().len(),
        verify: in_function,
    }

    shape {
        operands { condition: BOOL, true_target_operands: [VALUE], false_target_operands: [VALUE] }
        options { branch_weights: Option<props::Words> }
        successors { true_target: BLOCK, false_target: BLOCK }
    }
    /// Goes to one of two blocks.
    op BranchConditional = "spirv.BranchConditional" {
        opcode: Opcode::BranchConditional,
        traits: [Pure, Terminator],
        parse: parse_conditional,
        print: print_conditional,
        successor_operands: |op, index| op.operand_range(1 + index),
        chooses: |_, condition| condition.as_bool().map(|holds| usize::from(!holds)),
        verify: verify_conditional,
    }

    shape {
        operands { selector: INTEGER, default_operands: [ANY], target_operands: [ANY] }
        props { case_operand_segments: prop::I32s }
        options { literals: Option<prop::Constant> }
        successors { default_target: BLOCK, targets: [BLOCK] }
    }
    /// Goes to the block whose literal equals the selector, or else to the default.
    op Switch = "spirv.Switch" {
        opcode: Opcode::Switch,
        traits: [Pure, Terminator],
        parse: parse_switch,
        print: print_switch,
        successor_operands: switch_operands,
        chooses: |op, selector| {
            let selector = selector.as_bits(op.cx())?;
            Some(Switch(op).cases().position(|case| case == selector).map_or(0, |case| case + 1))
        },
        verify: verify_switch,
    }

    shape { with { traits: [Terminator], syntax: "attr-dict" } }
    /// Promises that its block never runs.
    op Unreachable = "spirv.Unreachable" { opcode: Opcode::Unreachable, verify: verify_unreachable }
    /// Discards the fragment, and ends the invocation.
    op Kill = "spirv.Kill" {
        opcode: Opcode::Kill,
        function_exit: FunctionExit::Abort,
    }
}

fn parse_conditional(p: &mut Parser, state: &mut OpState) -> Result {
    let condition = p.operand()?;
    state.add_group(p.resolve(condition, Type::I1)?);
    if p.eat("[") {
        let weights: [i64; 2] = [p.integer()?, (p.expect(",")?, p.integer()?).1];
        let fits = weights.iter().all(|&weight| u32::try_from(weight).is_ok());
        ensure!(fits, state.loc, "the weight of a branch must be from 0 to {}", u32::MAX);
        state.set(p.cx, BranchConditional::PROPS.branch_weights, Some(weights.map(|w| w as u32)[..].into()));
        p.expect("]")?;
    }
    for _ in 0..2 {
        p.expect(",")?;
        let (target, operands) = p.successor_with_operands()?;
        state.successors.push(target);
        state.add_group(&operands[..]);
    }
    p.attr_dict(state)
}

fn print_conditional(p: &mut Printer, op: OpRef) {
    p.text(" ").value(op.operand(0));
    if let Some(weights) = BranchConditional(op).branch_weights() {
        p.text(" [").separated(weights, Printer::number).text("]");
    }
    p.text(", ").successor_with_operands(op, 0).text(", ").successor_with_operands(op, 1);
    p.attr_dict(op, &["branch_weights"]);
}

fn verify_conditional(v: &Verifier, op: OpRef) -> Result {
    if let Some(weights) = BranchConditional(op).branch_weights() {
        expect_count(op, "weights", 2, weights.len() as u32)?;
        ensure!(weights[..] != [0, 0], op, "needs a weight that is not 0");
    }
    in_function(v, op)
}

impl Switch<'_> {
    /// The literal of each case, zero-extended.
    pub fn cases(self) -> impl Iterator<Item = u64> {
        let literals = self.literals().and_then(|attr| attr.as_dense(self.0.cx()));
        (0..self.targets().len()).filter_map(move |at| Some(literals?.bits(at)))
    }

    /// The `literals` for cases of a selector of type `ty`.
    pub fn literals_of(cx: &Context, ty: Type, cases: &[u64]) -> Option<Attr> {
        let all = cases.iter().map(|&case| cx.int(ty, case as i64));
        (!cases.is_empty()).then(|| cx.dense(cx.vector_type(&[cases.len() as i64], ty), all))
    }
}

fn parse_switch(p: &mut Parser, state: &mut OpState) -> Result {
    let selector = p.operand()?;
    let ty = p.colon_type()?;
    ensure!(types::is_int(p.cx, ty), state.loc, "a selector must be {}, not {}", INTEGER.what, p.cx.show(ty));
    state.add_group(p.resolve(selector, ty)?);
    [",", "[", "default", ":"].iter().try_for_each(|token| p.expect(token))?;
    let (default, operands) = p.successor_with_operands()?;
    state.successors = smallvec![default];
    state.add_group(&operands[..]);
    let mut cases = Vec::new();
    let mut lengths = Vec::new();
    let mut passed = SmallVec::<[Value; 8]>::new();
    while p.eat(",") {
        cases.push(parse_case(p, ty)?);
        let (target, operands) = p.successor_with_operands()?;
        state.successors.push(target);
        lengths.push(operands.len() as i64);
        passed.extend(operands);
    }
    state.add_group(&passed[..]);
    state.set(p.cx, Switch::PROPS.case_operand_segments, &lengths);
    state.set(p.cx, Switch::PROPS.literals, Switch::literals_of(p.cx, ty, &cases));
    p.expect("]")?;
    p.attr_dict(state)
}

/// `7:`, a number that fits `ty` with or without a sign.
fn parse_case(p: &mut Parser, ty: Type) -> Result<u64> {
    let loc = p.loc();
    let case = p.integer::<i128>()?;
    let bits = ty.int_width(p.cx).unwrap_or(64);
    ensure!((-1 << (bits - 1)..1 << bits).contains(&case), loc, "{case} does not fit {}", p.cx.show(ty));
    p.expect(":").map(|()| case as u64)
}

fn print_switch(p: &mut Printer, op: OpRef) {
    p.text(" ").value(op.operand(0)).text(" : ").ty(op.operand_type(0)).text(", [").indented(|p| {
        p.newline().text("default: ").successor_with_operands(op, 0);
        for (at, case) in Switch(op).cases().enumerate() {
            p.text(",").newline().number(case).text(": ").successor_with_operands(op, at + 1);
        }
    });
    if !Switch(op).targets().is_empty() {
        p.newline();
    }
    p.text("]").attr_dict(op, &["literals", "case_operand_segments"]);
}

fn switch_operands(op: OpRef, index: usize) -> Range<usize> {
    let Some(case) = index.checked_sub(1) else { return op.operand_range(1) };
    let lengths = Switch(op).case_operand_segments();
    let all = op.operand_range(2);
    if all.is_empty() {
        return all;
    }
    let length = |&length: &i64| length as u32 as usize;
    let start = all.start + lengths.iter().take(case).map(length).sum::<usize>();
    start..start + lengths.get(case).map_or(0, length)
}

fn verify_switch(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let switch = Switch(op);
    let lengths = switch.case_operand_segments();
    let targets = switch.targets().len() as u32;
    let mut count = 0;
    if let Some(literals) = switch.literals() {
        let ty = literals.as_dense(cx).ok_or_else(|| op.error("needs `dense` integers as its literals"))?.ty();
        expect_type(op, "the type of its literals", op.operand_type(0), ty.scalar(cx))?;
        count = ty.element_count(cx).unwrap_or(0).try_into().unwrap_or(u32::MAX);
    }
    expect_count(op, "literals", targets, count)?;
    expect_count(op, "`case_operand_segments`", targets, lengths.len() as u32)?;
    let adds_up = lengths.iter().sum::<i64>() == switch.target_operands().len() as i64;
    ensure!(adds_up, op, "has `case_operand_segments` that do not add up to its operands");
    in_function(v, op)
}

fn verify_unreachable(v: &Verifier, op: OpRef) -> Result {
    ensure!(op.block().is_some_and(|block| block.prev().is_some()), op, "is in an entry block, which does run");
    in_function(v, op)
}
