//! Leaves `scf.if`, `scf.for`, `scf.while` and `scf.index_switch` as the only control flow.

mod counted;
mod loops;
mod structure;
mod unroll;

use spirel_dialects::{Emit, ToValue, Values, cf, gpu, scf};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::types::TypeList;
use spirel_ir::{Body, Builder, Context, Op, OpDef, OpState, Position, Result, Type, Value};

pub(crate) use self::counted::count_in_while;
use self::structure::structure;
pub(crate) use self::unroll::unroll_small_loops;

/// Makes a function one block, which ends in the op `exit` with values of the types `results`.
pub fn structure_function(
    cx: &Context,
    body: &mut Body,
    exit: &'static OpDef,
    results: &[Type],
) -> Result {
    let Some(entry) = body.entry() else { return Ok(()) };
    if entry.next().is_none() && entry.last().is_none_or(|last| last.kind() == exit.kind) {
        return Ok(());
    }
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
pub(crate) fn dissolve(cx: &Context, body: &mut Body) -> Result {
    let ops = body.find_ops(|def| match def.kind {
        scf::For::KIND | scf::If::KIND => false,
        cf::Assert::KIND | UnrealizedCast::KIND => true,
        _ => !def.regions.is_empty(),
    });
    // From the inside out, so that a region is structured before it moves into the one around it.
    for id in ops.into_iter().rev() {
        let op = body.op(id);
        match op.kind() {
            scf::Parallel::KIND => serialize_parallel(&mut Builder::before(cx, body, id), id),
            scf::Forall::KIND if op.results().len() == 0 => {
                serialize_forall(&mut Builder::before(cx, body, id), id)
            }
            // A kernel has no way to stop and report.
            cf::Assert::KIND => body.erase(id),
            UnrealizedCast::KIND => cancel_cast(body, id),
            gpu::AllReduce::KIND => {
                let ty = op.result_type();
                let region = body.nested_mut(id);
                structure_function(cx, region, gpu::Yield::DEF, &[ty])?;
                dissolve(cx, region)?;
            }
            _ if op.only_wraps_region() => {
                let region = op.region(0).id;
                let types: TypeList = op.result_types().collect();
                let results = structure(&mut Builder::before(cx, body, id), region, &types)?;
                body.replace_op(id, &results);
            }
            _ => {}
        }
    }
    Ok(())
}

/// Removes a cast that undoes earlier ones, or that only such casts have used.
fn cancel_cast(body: &mut Body, id: Op) {
    if let Some(originals) = UnrealizedCast(body.op(id)).originals().map(Values::from_slice) {
        body.replace_op(id, &originals);
    } else if !body.op(id).is_used() {
        body.erase(id);
    }
}

/// The lower bound, upper bound and step of each dimension of a parallel loop.
fn range_values(b: &mut Builder, op: Op) -> Vec<[Value; 3]> {
    let ranges = b.op(op).as_loop().and_then(|it| it.ranges()).expect("the loop has plain bounds");
    let entries = ranges.into_iter().map(|range| [range.lower, range.upper, range.step]);
    entries.map(|entries| entries.map(|entry| entry.to_value(b))).collect()
}

/// Within one thread, a parallel loop runs in order.
fn serialize_parallel(b: &mut Builder, op: Op) {
    let ranges = range_values(b, op);
    let parallel = scf::Parallel(b.op(op));
    let block = parallel.contents().block().id;
    let reduce = parallel.reduce_op().id;
    let inits = Values::from_slice(parallel.init_vals());
    let results = b.loop_nest(&ranges, &inits, |b, induction_vars, carried| {
        b.body.inline_block(block, b.position, induction_vars);
        let reductions = carried.iter().enumerate();
        let combined =
            reductions.map(|(index, &so_far)| inline_reduction(b, reduce, index, so_far)).collect();
        b.erase(reduce);
        combined
    });
    b.replace_op(op, &results);
}

/// Combines one value of an `scf.reduce` with `so_far`, by the ops of its region.
fn inline_reduction(b: &mut Builder, reduce: Op, index: usize, so_far: Value) -> Value {
    let reduce = scf::Reduce(b.op(reduce));
    let value = reduce.values()[index];
    let combiner = reduce.region(index).block();
    let terminator = combiner.last().expect("a block has a terminator").id;
    let combiner = combiner.id;
    b.body.inline_block(combiner, b.position, &[so_far, value]);
    // Read only now, as it may have been one of the arguments.
    let combined = scf::ReduceReturn(b.op(terminator)).value();
    b.erase(terminator);
    combined
}

fn serialize_forall(b: &mut Builder, op: Op) {
    let ranges = range_values(b, op);
    let block = scf::Forall(b.op(op)).contents().block();
    let terminator = block.last().expect("a block has a terminator").id;
    let block = block.id;
    b.erase(terminator);
    b.loop_nest(&ranges, &[], |b, induction_vars, _| {
        b.body.inline_block(block, b.position, induction_vars);
        Values::new()
    });
    b.erase(op);
}
