//! Unrolls the loops that are hardly longer without their counter, test and branches.

use std::cmp::Reverse;

use spirel_dialects::{Mixed, Values, arith};
use spirel_ir::{Body, Builder, Context, Mapping, Op, OpRef};

/// About how many instructions a loop has besides its body.
const LOOP_OVERHEAD: u64 = 12;

/// The values that an induction variable takes.
struct Iterations {
    start: u64,
    step: u64,
    count: u64,
}

pub(crate) fn unroll_small_loops(cx: &Context, body: &mut Body) {
    let mut loops: Vec<Op> = body.ops_of(|def| def.loop_like.is_some()).map(|op| op.id).collect();
    // From the inside out, as an outer loop may qualify once its inner one is gone.
    loops.sort_by_cached_key(|&op| Reverse(body.op(op).ancestors().count()));
    for op in loops {
        if let Some(iterations) = constant_iterations(body.op(op))
            && is_worth_unrolling(body.op(op), iterations.count)
        {
            unroll(&mut Builder::before(cx, body, op), op, &iterations);
        }
    }
}

/// None unless `op` is a loop around one block, which counts between constants and carries values.
fn constant_iterations(op: OpRef) -> Option<Iterations> {
    let (_, range) = op.as_loop()?.single_range()?;
    if op.entry_operands().is_none() || op.region_count() != 1 || !op.region(0).has_one_block() {
        return None;
    }
    // What is not negative is the same number, whether the loop reads it as signed or not.
    let number = |bound: Mixed| u32::try_from(bound.folded(op.body).as_static()?).ok();
    let start = u64::from(number(range.lower)?);
    let end = u64::from(number(range.upper)?);
    let step = u64::from(number(range.step).filter(|&step| step > 0)?);
    Some(Iterations { start, step, count: end.saturating_sub(start).div_ceil(step) })
}

fn is_worth_unrolling(op: OpRef, trip_count: u64) -> bool {
    let mut added_ops = 0;
    let all_but_terminator = op.region(0).block().ops().filter(|inner| inner.next().is_some());
    for inner in all_but_terminator {
        added_ops += trip_count.saturating_sub(1);
        if inner.has_regions() || added_ops > LOOP_OVERHEAD {
            return false;
        }
    }
    trip_count <= LOOP_OVERHEAD
}

fn unroll(b: &mut Builder, id: Op, iterations: &Iterations) {
    let op = b.op(id);
    let block = op.region(0).block();
    let arguments = Values::from_slice(block.arguments());
    let (&induction_var, iter_args) = arguments.split_first().expect("the loop counts");
    let mut carried = Values::from_slice(op.entry_operands().expect("the loop carries values"));
    let mut steps: Vec<Op> = block.ops().map(|inner| inner.id).collect();
    let terminator = steps.pop().expect("a block has a terminator");
    let mut mapping = Mapping::default();
    for iteration in 0..iterations.count {
        let number = iterations.start + iteration * iterations.step;
        let number = arith::int_constant(b, b.ty(induction_var), number as i64);
        mapping.values.insert(induction_var, number);
        mapping.values.extend(iter_args.iter().copied().zip(carried));
        for &step in &steps {
            b.body.copy_op(None, step, b.position, &mut mapping);
        }
        let yielded = b.op(terminator).forwarded_operands().expect("the body yields to the loop");
        carried = yielded.iter().map(|&value| mapping.value(value)).collect();
    }
    b.replace_op(id, &carried);
}
