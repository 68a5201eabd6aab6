//! Leaves `scf.if`, `scf.for`, `scf.while` and `scf.index_switch` as the only control flow.

mod loops;
mod structure;
mod unroll;

use spirel_dialects::ToValue;
use spirel_dialects::{Emit, Values};
use spirel_dialects::{cf, gpu, memref, scf};
use spirel_ir::types::TypeList;
use spirel_ir::{Body, Builder, Context, Op, OpDef, OpState, Position, Result, Type};

use self::structure::structure;
pub(crate) use self::unroll::unroll_small_loops;

/// Makes a function one block, which ends in the op `exit` with values of the types `results`.
pub fn structure_function(
    cx: &Context,
    body: &mut Body,
    exit: &'static OpDef,
    results: &[Type],
) -> Result {
    let Some(entry) = body.entry().filter(|entry| {
        entry.next().is_some() || entry.last().is_some_and(|op| op.kind() != exit.kind)
    }) else {
        return Ok(());
    };
    let entry = entry.id;
    let root = body.roots()[0];
    let blocks = body.new_region();
    // The function keeps its entry block, which has its arguments; the ops move on.
    let b = &mut Builder::at_end(cx, body, entry);
    b.loc = b.block(entry).first().map_or(b.loc, |op| op.loc());
    let start = Position::start(b, entry);
    b.split_block(start);
    b.move_blocks(root, blocks, None);
    b.place_block(entry, root, None);
    let operands = structure(b, blocks, results)?;
    b.insert(&mut OpState {
        operands: operands.into_iter().collect(),
        ..OpState::new(exit, b.loc)
    });
    Ok(())
}

/// Dissolves the ops that only wrap a region, and those that a GPU has no use for.
pub(crate) fn dissolve(cx: &Context, body: &mut Body, ops: &[Op]) -> Result {
    for &op in ops.iter().rev() {
        match body.op(op).kind() {
            scf::ExecuteRegion::KIND | memref::AllocaScope::KIND => {
                let region = body.op(op).region(0).id;
                let types: TypeList = body.op(op).result_types().collect();
                let results = structure(&mut Builder::before(cx, body, op), region, &types)?;
                body.replace_op(op, &results);
            }
            scf::Parallel::KIND => serialize_parallel(&mut Builder::before(cx, body, op), op),
            scf::Forall::KIND if body.op(op).results().len() == 0 => {
                serialize_forall(&mut Builder::before(cx, body, op), op)
            }
            cf::Assert::KIND => body.erase(op),
            gpu::AllReduce::KIND => {
                let ty = body.op(op).result_type();
                structure_function(cx, body.nested_mut(op), gpu::Yield::DEF, &[ty])?;
            }
            _ => {}
        }
    }
    Ok(())
}

/// Within one thread, a parallel loop runs in order.
fn serialize_parallel(b: &mut Builder, op: Op) {
    let parallel = scf::Parallel(b.op(op));
    let bounds = parallel.lower_bound().iter().zip(parallel.upper_bound()).zip(parallel.step());
    let ranges: Vec<_> = bounds.map(|((&lower, &upper), &step)| [lower, upper, step]).collect();
    let block = parallel.contents().block().id;
    let reduce = parallel.reduce_op().id;
    let inits = Values::from_slice(parallel.init_vals());
    let results = b.loop_nest(&ranges, &inits, |b, counters, carried| {
        b.body.inline_block(block, b.position, counters);
        let combine = |(at, &so_far)| {
            let combiner = b.op(reduce).region(at).block();
            let value = b.op(reduce).operand(at);
            let end = combiner.last().expect("a block has a terminator").id;
            let combiner = combiner.id;
            b.body.inline_block(combiner, b.position, &[so_far, value]);
            let combined = b.op(end).operand(0);
            b.erase(end);
            combined
        };
        let combined = carried.iter().enumerate().map(combine).collect();
        b.erase(reduce);
        combined
    });
    b.replace_op(op, &results);
}

fn serialize_forall(b: &mut Builder, op: Op) {
    let forall = scf::Forall(b.op(op));
    let bounds = forall.bounds();
    let block = forall.contents().block();
    let end = block.last().expect("a block has a terminator").id;
    let block = block.id;
    let ranges: Vec<_> = (0..bounds[0].len())
        .map(|dim| bounds.each_ref().map(|list| list[dim].to_value(b)))
        .collect();
    b.erase(end);
    b.loop_nest(&ranges, &[], |b, counters, _| {
        b.body.inline_block(block, b.position, counters);
        Values::new()
    });
    b.erase(op);
}
