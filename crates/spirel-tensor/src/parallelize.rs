//! Makes `scf.parallel` the one form of a parallel loop, with as many dimensions as it can have.

use spirel_dialects::ToValue;
use spirel_dialects::Values;
use spirel_dialects::scf;
use spirel_ir::{Body, Builder, Context, Op, OpRef, Position, Type, Value};

use crate::dependence::is_parallel;

pub fn parallelize(cx: &Context, body: &mut Body, has_own_buffers: bool) {
    let is_chosen = |op: OpRef| match op.cast::<scf::For>() {
        Some(counted) => {
            op.operand_type(0) == Type::INDEX
                && !counted.unsigned_cmp()
                && is_parallel(counted, has_own_buffers)
        }
        None => matches!(op.kind(), scf::Forall::KIND | scf::Parallel::KIND),
    };
    let chosen: Vec<_> = body.all_ops().into_iter().filter(|&op| is_chosen(body.op(op))).collect();
    for op in chosen.into_iter().rev() {
        let b = &mut Builder::before(cx, body, op);
        let parallel = if b.op(op).kind() == scf::Parallel::KIND { op } else { to_parallel(b, op) };
        merge_inner(b, parallel);
    }
}

fn to_parallel(b: &mut Builder, op: Op) -> Op {
    let bounds: [Values; 3] = match b.op(op).cast::<scf::Forall>().map(scf::Forall::bounds) {
        Some(bounds) => {
            bounds.map(|list| list.into_iter().map(|bound| bound.to_value(b)).collect())
        }
        None => [0, 1, 2].map(|at| Values::from_slice(&[b.op(op).operand(at)])),
    };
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
