//! The `scf` dialect.

use smallvec::SmallVec;
use spirel_dialects::scf;
use spirel_ir::types::TypeList;
use spirel_ir::{Block, BlockRef, Position, RegionRef};

use crate::prelude::*;

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    match op.kind() {
        scf::For::KIND => counted_loop(lw, scf::For(op)),
        scf::While::KIND => while_loop(lw, scf::While(op)),
        scf::If::KIND => branch(lw, scf::If(op)),
        scf::IndexSwitch::KIND => switch(lw, scf::IndexSwitch(op)),
        scf::ExecuteRegion::KIND if op.region(0).has_one_block() => {
            lw.beyond_mlir()?;
            yielded(lw, op.region(0).block(), &[])
        }
        _ => Err(Refusal::NoRule),
    }
}

/// How results leave a construct: through variables as in MLIR, or else from its merge block.
struct Results {
    merged: TypeList,
    variables: Values,
}

impl Results {
    fn of(lw: &mut Lowering, op: OpRef) -> Lowered<Self> {
        if lw.is_exact() && op.result_types().any(|ty| ty.is_memref(lw.cx)) {
            refuse!("a pointer cannot be chosen while the kernel runs");
        }
        let mut merged: TypeList =
            op.result_types().map(|ty| lw.convert_type(ty)).collect::<Lowered<_>>()?;
        let mut variables = Values::new();
        if !lw.is_exact() {
            variables.extend(merged.drain(..).map(|ty| lw.variable(ty, None)));
        }
        Ok(Self { merged, variables })
    }

    /// Stores `values`, or else returns them for the merge block.
    fn pass<'v>(&self, lw: &mut Lowering, values: &'v [Value]) -> &'v [Value] {
        for (&variable, &value) in self.variables.iter().zip(values) {
            spirv::Store::build(lw, variable, value);
        }
        &values[..self.merged.len()]
    }

    fn receive(&self, lw: &mut Lowering, mut merged: Values) -> Values {
        merged.extend(self.variables.iter().map(|&variable| lw.load(variable)));
        merged
    }
}

/// Converts the ops of `block` here, and returns what its terminator passes on.
pub fn yielded(lw: &mut Lowering, block: BlockRef, arguments: &[Value]) -> Lowered<Values> {
    let terminator = lw.inline(block, arguments)?;
    Ok(lw.operands(terminator.operands()).map_err(|why| why.at(terminator))?)
}

fn counted_loop(lw: &mut Lowering, op: scf::For) -> Lowered<Values> {
    let (less, reading) = if op.unsigned_cmp() {
        (spirv::ULessThan::DEF, Reading::Unsigned)
    } else {
        (spirv::SLessThan::DEF, Reading::Signed)
    };
    if op.ty(op.step()) == Type::I1 {
        refuse!("a loop cannot count in one bit");
    }
    let end = lw.read(op.upper_bound(), reading)?;
    let step = lw.read(op.step(), reading)?;
    let mut initial = lw.operands(op.init_args())?;
    initial.insert(0, lw.read(op.lower_bound(), reading)?);
    let results = Results::of(lw, *op)?;
    // A loop that makes no iteration gives its initial values.
    let bounds = [op.lower_bound(), op.upper_bound()].map(|bound| op.0.body.constant_int(bound));
    if !matches!(bounds, [Some(start @ 0..), Some(end)] if start < end) {
        results.pass(lw, &initial[1..]);
    }

    let (construct, carried) = lw.open_loop(&initial);
    let goes_on = lw.test(less, [carried[0], end]);
    lw.continue_if(&construct, goes_on, &[]);
    let mut next = yielded(lw, op.body(), &carried)?;
    let merged = &carried[1..][..results.pass(lw, &next).len()];
    next.insert(0, lw.emit(spirv::IAdd::DEF, [carried[0], step]));
    let merged = lw.close_loop(construct, &next, merged);
    Ok(results.receive(lw, merged))
}

fn while_loop(lw: &mut Lowering, op: scf::While) -> Lowered<Values> {
    let initial = lw.operands(op.inits())?;
    let results = Results::of(lw, *op)?;
    let (construct, carried) = lw.open_loop(&initial);
    let tested = yielded(lw, op.before().block(), &carried)?;
    let goes_on = tested[0];
    let forwarded = &tested[1..];
    let merged = results.pass(lw, forwarded);
    // The test dominates the body, so only MLIR's form has the body take arguments.
    let mut received = lw.continue_if(&construct, goes_on, &forwarded[merged.len()..]);
    received.extend_from_slice(merged);
    let next = yielded(lw, op.after().block(), &received)?;
    let merged = lw.close_loop(construct, &next, merged);
    Ok(results.receive(lw, merged))
}

/// A selection with an arm for each region. `choose` ends its header, given their blocks.
fn selection(
    lw: &mut Lowering,
    op: OpRef,
    choose: impl FnOnce(&mut Lowering, &[Block]),
) -> Lowered<Values> {
    let results = Results::of(lw, op)?;
    let construct = lw.open_selection();
    let mut arms = SmallVec::<[Block; 4]>::new();
    for region in op.regions().map(RegionRef::entry) {
        let Some(old) = region else {
            arms.push(construct.merge);
            continue;
        };
        let arm = lw.add_arm(&construct);
        arms.push(arm);
        lw.position = Position::end(arm);
        let values = yielded(lw, old, &[])?;
        let merged = results.pass(lw, &values);
        spirv::Branch::build(lw, merged, construct.merge);
    }
    lw.position = Position::end(construct.header);
    choose(lw, &arms);
    let merged = lw.close_selection(construct, &results.merged);
    Ok(results.receive(lw, merged))
}

fn branch(lw: &mut Lowering, op: scf::If) -> Lowered<Values> {
    let condition = lw.operand(op.condition())?;
    selection(lw, *op, |lw, arms| {
        spirv::BranchConditional::build(lw, condition, &[], &[], arms[0], arms[1]);
    })
}

fn switch(lw: &mut Lowering, op: scf::IndexSwitch) -> Lowered<Values> {
    lw.beyond_mlir()?;
    let cx = lw.cx;
    let ty = lw.settings.index;
    let selector = lw.operand(op.arg())?;
    let cases = op.cases();
    if let Some(case) = cases.iter().find(|&&case| cx.int(ty, case).as_int(cx) != Some(case)) {
        refuse!("the case {case} does not fit the 32 bits of an index");
    }
    selection(lw, *op, |lw, arms| {
        let segments = vec![0; cases.len()];
        let switch = spirv::Switch::build(lw, selector, &[], &[], &segments, arms[0], &arms[1..]);
        let literals = cases.iter().map(|&case| cx.int(ty, case));
        let make = || cx.dense(cx.vector_type(&[cases.len() as i64], ty), literals);
        lw.set_attr(switch, "literals", (!cases.is_empty()).then(make));
    })
}
