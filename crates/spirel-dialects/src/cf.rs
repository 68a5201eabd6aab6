//! The `cf` dialect: branches between blocks.

use std::ops::Range;

use spirel_ir::Dialect;
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use crate::rules::{check_count, check_type};
use crate::syntax::Values;

pub static DIALECT: Dialect = Dialect { families: &[CF], ..Dialect::named("cf") };

ops! {
    family CF;

    shape { operands { arg: BOOL } props { msg: prop::Str } }
    /// Stops the program with a message unless `arg` holds.
    op Assert = "cf.assert" {
        syntax: "$arg `,` $msg attr-dict",
        canonicalize: simplify_assert,
        traits: [SideEffects],
    }

    shape { operands { dest_operands: [ANY] } successors { dest: BLOCK } }
    /// Goes to a block.
    op Branch = "cf.br" {
        traits: [Pure, Terminator],
        syntax: "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict",
        successor_operands: |op, _| op.operand_range(0),
    }

    shape {
        operands { condition: BOOL, true_dest_operands: [ANY], false_dest_operands: [ANY] }
        options { branch_weights: Option<prop::I32s> }
        successors { true_dest: BLOCK, false_dest: BLOCK }
    }
    /// Goes to one of two blocks.
    op CondBranch = "cf.cond_br" {
        traits: [Pure, Terminator],
        syntax: "$condition (`weights` `(` $branch_weights^ `)`)? \
            `,` $true_dest (`(` $true_dest_operands^ `:` type($true_dest_operands) `)`)? \
            `,` $false_dest (`(` $false_dest_operands^ \
            `:` type($false_dest_operands) `)`)? attr-dict",
        successor_operands: |op, successor| op.operand_range(1 + successor),
        chooses: |_, condition| condition.as_bool().map(|holds| usize::from(!holds)),
        verify: verify_weights,
        canonicalize: simplify_cond_branch,
    }

    shape {
        operands { flag: INT, default_operands: [ANY], case_operands: [ANY] }
        props { case_operand_segments: prop::I32s }
        options { case_values: Option<prop::Constant> }
        successors { default_destination: BLOCK, case_destinations: [BLOCK] }
    }
    /// Goes to the block that is listed for the value of `flag`.
    op Switch = "cf.switch" {
        traits: [Pure, Terminator],
        parse: parse_switch,
        print: print_switch,
        successor_operands: switch_operands,
        chooses: |op, flag| {
            flag.as_int(op.cx())?;
            Some(Switch(op).cases().position(|case| case == flag).map_or(0, |case| case + 1))
        },
        verify: verify_switch,
    }
}

impl Switch<'_> {
    /// The constant of each case, in the order of their destinations.
    pub fn cases(self) -> impl Iterator<Item = Attr> {
        let cx = self.cx();
        let count = self.case_destinations().len();
        let values = self.case_values().and_then(|values| values.as_dense(cx));
        values.into_iter().flat_map(move |values| (0..count).map(move |at| values.element(cx, at)))
    }
}

fn simplify_assert(b: &mut Builder, op: Op) -> bool {
    (b.constant(b.op(op).operand(0)) == Some(Attr::TRUE)).then(|| b.erase(op)).is_some()
}

fn simplify_cond_branch(b: &mut Builder, op: Op) -> bool {
    let this = b.op(op);
    let Some(holds) = b.constant(this.operand(0)).and_then(Attr::as_bool) else { return false };
    let taken = usize::from(!holds);
    let target = this.successors()[taken];
    let passed = Values::from_slice(this.successor_operands(taken));
    Branch::build(b, &passed, target);
    b.erase(op);
    true
}

fn switch_operands(op: OpRef, successor: usize) -> Range<usize> {
    let all = op.operand_range(2);
    let lengths = Switch(op).case_operand_segments();
    let end_of = |cases| {
        let lengths = lengths.iter().take(cases);
        all.start + lengths.map(|&length| length.max(0) as usize).sum::<usize>()
    };
    match successor {
        0 => op.operand_range(1),
        _ if all.is_empty() => all,
        _ => end_of(successor - 1)..end_of(successor),
    }
}

fn parse_switch(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let flag = p.operand()?;
    let ty = p.colon_type()?;
    ensure!(ty.is_int(cx), flag.loc, "expected an integer, but found {}", cx.show(ty));
    state.add_group(p.resolve(flag, ty)?);
    [",", "[", "default", ":"].into_iter().try_for_each(|token| p.expect(token))?;
    let (default, passed) = p.successor_with_operands()?;
    state.successors.push(default);
    state.add_group(&passed[..]);
    let mut values = Vec::new();
    let mut lengths = Shape::new();
    let mut operands = Values::new();
    while p.eat(",") {
        values.push(cx.int(ty, p.integer::<i128>()? as i64));
        p.expect(":")?;
        let (block, passed) = p.successor_with_operands()?;
        state.successors.push(block);
        lengths.push(passed.len() as i64);
        operands.extend(passed);
    }
    p.expect("]")?;
    state.add_group(&operands[..]);
    state.set(cx, Switch::PROPS.case_operand_segments, &lengths);
    if !values.is_empty() {
        let ty = cx.vector_type(&[values.len() as i64], ty);
        state.set(cx, Switch::PROPS.case_values, Some(cx.dense(ty, values)));
    }
    p.attr_dict(state)
}

fn print_switch(p: &mut Printer, op: OpRef) {
    p.text(" ").value(op.operand(0)).text(" : ").ty(op.operand_type(0)).text(", [");
    p.indented(|p| {
        p.newline().text("default: ").successor_with_operands(op, 0);
        for (at, value) in Switch(op).cases().enumerate() {
            p.text(",").newline().number(value.as_bits(op.cx()).unwrap_or(u64::MAX));
            p.text(": ").successor_with_operands(op, at + 1);
        }
    });
    if op.successors().len() > 1 {
        p.newline();
    }
    p.text("]").attr_dict(op, &["case_values", "case_operand_segments"]);
}

fn verify_weights(_: &Verifier, op: OpRef) -> Result {
    let Some(weights @ [_, ..]) = CondBranch(op).branch_weights() else { return Ok(()) };
    ensure!(weights.iter().any(|&weight| weight != 0), op, "needs a weight that is not zero");
    check_count(op, "weights", weights.len(), 2)
}

fn verify_switch(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let switch = Switch(op);
    let cases = switch.case_destinations().len();
    let lengths = switch.case_operand_segments();
    let fits = lengths.iter().all(|&length| length >= 0)
        && lengths.iter().sum::<i64>() == switch.case_operands().len() as i64;
    ensure!(fits, op, "needs `case_operand_segments` that add up to the operands of its cases");
    check_count(op, "`case_operand_segments`", lengths.len(), cases)?;
    let Some(values) = switch.case_values() else { return check_count(op, "cases", 0, cases) };
    let values = values.as_dense(cx).ok_or_else(|| op.error("needs dense `case_values`"))?.ty();
    check_type(op, "the type of its cases", values.scalar(cx), op.operand_type(0))?;
    check_count(op, "cases", values.element_count(cx).unwrap_or(0) as usize, cases)
}
