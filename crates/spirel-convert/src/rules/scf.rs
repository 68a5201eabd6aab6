//! The `scf` dialect.

use smallvec::SmallVec;
use spirel_dialects::scf;
use spirel_ir::types::TypeList;
use spirel_ir::{Block, Position};

use crate::driver::Table;
use crate::prelude::*;

pub static SCF: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        scf::For => for_loop::<Variables>(lw, op),
        scf::While => while_loop::<Variables>(lw, op),
        scf::If => branch::<Variables>(lw, op),
        scf::IndexSwitch => switch::<Variables>(lw, op),
        scf::ExecuteRegion if op.contents().has_one_block() => {
            lw.inline(op.contents().block(), &[])?
        },
    }
}

/// How the results of an op leave the construct that it becomes.
pub trait Exit: Sized {
    /// Runs first, before the construct.
    fn prepare(lw: &mut Lowering, op: OpRef) -> Lowered<Self>;
    /// Runs where `results` may be the final ones. Returns those that the merge block must yield.
    fn leave<'v>(&self, lw: &mut Lowering, results: &'v [Value]) -> &'v [Value];
    /// Runs after the construct, given its results. Returns those of the op.
    fn receive(self, lw: &mut Lowering, merged: Values) -> Values;
}

/// A variable for each result, since MLIR 22 cannot serialize nested constructs with results.
struct Variables(Values);

impl Exit for Variables {
    fn prepare(lw: &mut Lowering, op: OpRef) -> Lowered<Self> {
        let declare = |result| {
            let ty = lw.converted_type(result);
            lw.variable(ty, None)
        };
        Ok(Self(op.results().map(declare).collect()))
    }

    fn leave<'v>(&self, lw: &mut Lowering, results: &'v [Value]) -> &'v [Value] {
        for (&variable, &result) in self.0.iter().zip(results) {
            spirv::Store::build(lw, variable, result);
        }
        &[]
    }

    fn receive(self, lw: &mut Lowering, _: Values) -> Values {
        self.0.into_iter().map(|variable| lw.load(variable)).collect()
    }
}

pub fn for_loop<E: Exit>(lw: &mut Lowering, op: scf::For) -> Lowered<Values> {
    if op.ty(op.step()) == Type::I1 {
        refuse!("a loop cannot count in one bit");
    }
    let exit = E::prepare(lw, *op)?;
    let less = if op.unsigned_cmp() { spirv::ULessThan::DEF } else { spirv::SLessThan::DEF };
    let extension = if op.unsigned_cmp() { Extension::Zero } else { Extension::Sign };
    let start = lw.extended(op.lower_bound(), extension);
    let end = lw.extended(op.upper_bound(), extension);
    let step = lw.extended(op.step(), extension);
    let mut initial = lw.operands(op.init_args());
    initial.insert(0, start);

    let (construct, carried) = lw.open_loop(&initial);
    let (&counter, results) = carried.split_first().expect("it carries its counter");
    // In the header, so that a loop with no iteration gives its initial values.
    let merged = exit.leave(lw, results);
    let continues = lw.compare(less, [counter, end]);
    lw.continue_if(&construct, continues);
    let mut next = lw.inline(op.body(), &carried)?;
    next.insert(0, lw.emit(spirv::IAdd::DEF, [counter, step]));
    let merged = lw.close_loop(construct, &next, merged);
    Ok(exit.receive(lw, merged))
}

pub fn while_loop<E: Exit>(lw: &mut Lowering, op: scf::While) -> Lowered<Values> {
    let exit = E::prepare(lw, *op)?;
    let initial = lw.operands(op.inits());
    let (construct, carried) = lw.open_loop(&initial);
    let tested = lw.inline(op.before().block(), &carried)?;
    let (&continues, forwarded) = tested.split_first().expect("it has a condition");
    let merged = exit.leave(lw, forwarded);
    // The test dominates both the body and the merge block, so neither takes arguments.
    lw.continue_if(&construct, continues);
    let next = lw.inline(op.after().block(), forwarded)?;
    let merged = lw.close_loop(construct, &next, merged);
    Ok(exit.receive(lw, merged))
}

/// A selection with an arm for each region. `choose` ends its header, given their blocks.
fn selection(
    lw: &mut Lowering,
    op: OpRef,
    exit: impl Exit,
    choose: impl FnOnce(&mut Lowering, &[Block]),
) -> Lowered<Values> {
    let construct = lw.open_selection();
    let mut arms = SmallVec::<[Block; 4]>::new();
    let mut merged_types = TypeList::new();
    for region in op.regions() {
        // A missing `else` goes straight to the merge block.
        let Some(old) = region.entry() else {
            arms.push(construct.merge);
            continue;
        };
        let arm = lw.add_arm(&construct);
        arms.push(arm);
        lw.position = Position::end(arm);
        let yielded = lw.inline(old, &[])?;
        let merged = exit.leave(lw, &yielded);
        merged_types = merged.iter().map(|&value| lw.ty(value)).collect();
        spirv::Branch::build(lw, merged, construct.merge);
    }
    lw.position = Position::end(construct.header);
    choose(lw, &arms);
    let merged = lw.close_selection(construct, &merged_types);
    Ok(exit.receive(lw, merged))
}

pub fn branch<E: Exit>(lw: &mut Lowering, op: scf::If) -> Lowered<Values> {
    let exit = E::prepare(lw, *op)?;
    let condition = lw.operand(op.condition());
    selection(lw, *op, exit, |lw, arms| {
        let &[then, otherwise] = arms else { unreachable!("`scf.if` has two regions") };
        spirv::BranchConditional::build(lw, condition, &[], &[], then, otherwise);
    })
}

pub fn switch<E: Exit>(lw: &mut Lowering, op: scf::IndexSwitch) -> Lowered<Values> {
    let cx = lw.cx;
    let ty = lw.index_type();
    let cases = op.cases();
    if let Some(case) = cases.iter().find(|&&case| cx.int(ty, case).as_int(cx) != Some(case)) {
        refuse!("the case {case} does not fit the 32 bits of an index");
    }
    let exit = E::prepare(lw, *op)?;
    let selector = lw.operand(op.arg());
    selection(lw, *op, exit, |lw, arms| {
        let (&default, targets) = arms.split_first().expect("the default region comes first");
        let operand_counts = vec![0; cases.len()];
        let switch =
            spirv::Switch::build(lw, selector, &[], &[], &operand_counts, default, targets);
        if !cases.is_empty() {
            let literals = cases.iter().map(|&case| cx.int(ty, case));
            let literals = cx.dense(cx.vector_type(&[cases.len() as i64], ty), literals);
            lw.set_attr(switch, "literals", Some(literals));
        }
    })
}
