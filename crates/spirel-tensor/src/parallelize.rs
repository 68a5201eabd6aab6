//! Makes `scf.parallel` the one form of a parallel loop, with as many dimensions as it can have.

use spirel_dialects::{Mixed, ToValue, Values, scf};
use spirel_ir::interfaces::{Loop, LoopRange};
use spirel_ir::{Body, Builder, Context, Op, OpRef, Position, Type, Value};

use crate::dependence::is_parallel;
use crate::overlap::Overlap;

pub fn parallelize(cx: &Context, body: &mut Body, has_own_buffers: bool, overlap: Overlap) {
    let is_chosen = |op: OpRef| {
        op.kind() == scf::Parallel::KIND
            || op.as_loop().filter(|&it| fits_parallel_op(it)).is_some_and(|candidate| {
                candidate.is_parallel() || is_parallel(candidate, has_own_buffers, overlap)
            })
    };
    let chosen: Vec<_> = body.all_ops().into_iter().filter(|&op| is_chosen(body.op(op))).collect();
    for op in chosen.into_iter().rev() {
        let b = &mut Builder::before(cx, body, op);
        let parallel = if b.op(op).kind() == scf::Parallel::KIND { op } else { to_parallel(b, op) };
        merge_inner(b, parallel);
    }
}

/// Whether an `scf.parallel` can count as this loop does, and take over its block.
fn fits_parallel_op(candidate: Loop) -> bool {
    let op = candidate.op;
    op.results().len() == 0
        && op.types_of(candidate.induction_vars()).all(|ty| ty == Type::INDEX)
        && candidate.ranges().is_some_and(|ranges| ranges.iter().all(|range| !range.is_unsigned))
}

/// Replaces a counted loop with no results by an `scf.parallel`.
pub fn to_parallel(b: &mut Builder, op: Op) -> Op {
    let ranges = b.op(op).as_loop().and_then(Loop::ranges).expect("the loop has plain bounds");
    let mut values = |field: fn(&LoopRange) -> Mixed| -> Values {
        ranges.iter().map(|range| field(range).to_value(b)).collect()
    };
    let bounds = [values(|it| it.lower), values(|it| it.upper), values(|it| it.step)];
    let block = b.op(op).region(0).block();
    let end = block.last().expect("a block has a terminator").id;
    let block = block.id;
    b.erase(end);
    b.at(Position::end(block), |b| scf::Reduce::build(b, &[]));
    adopt(b, &bounds, block, op)
}

/// Replaces `old` by a loop over `bounds` that has `block`.
fn adopt(b: &mut Builder, bounds: &[Values; 3], block: spirel_ir::Block, old: Op) -> Op {
    b.go_before(old);
    let new = scf::Parallel::build(b, &[], &bounds[0], &bounds[1], &bounds[2], &[]);
    let region = b.op(new).region(0).id;
    b.place_block(block, region, None);
    b.erase(old);
    new
}

/// Takes in a parallel loop that is all of the body, if its bounds are the same in all iterations.
fn merge_inner(b: &mut Builder, outer: Op) {
    let op = scf::Parallel(b.op(outer));
    let block = b.op(outer).region(0).block();
    let is_pure =
        |op: &OpRef| op.has(spirel_ir::Trait::Pure) && !op.has(spirel_ir::Trait::Terminator);
    let first = block
        .ops()
        .find(|op| !is_pure(op))
        .filter(|op| op.next().is_some_and(|end| end.next().is_none()));
    let Some(inner) = first.and_then(OpRef::cast::<scf::Parallel>) else { return };
    let is_invariant =
        |&bound: &Value| b.defining_block(bound).is_some_and(|home| home.id != block.id);
    if op.outputs().len() + inner.outputs().len() > 0 || !inner.operands().iter().all(is_invariant)
    {
        return;
    }
    let bounds = [0, 1, 2]
        .map(|at| op.operand_group(at).iter().chain(inner.operand_group(at)).copied().collect());
    let inner_block = inner.contents().block();
    let count = inner.induction_vars().len();
    let loc = inner.loc();
    let end = inner.reduce_op().id;
    let inner_block = inner_block.id;
    let inner = inner.id;
    let block = block.id;
    let counters: Values = (0..count).map(|_| b.add_argument(block, Type::INDEX, loc)).collect();
    let position = Position::before(b.op(inner));
    b.erase(end);
    b.inline_block(inner_block, position, &counters);
    b.erase(inner);
    adopt(b, &bounds, block, outer);
}
