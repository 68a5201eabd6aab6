//! Unrolls the loops that are hardly longer without their counter, test and branches.

use spirel_dialects::Values;
use spirel_dialects::{arith, scf};
use spirel_ir::{Body, Builder, Context, Mapping, Op};

/// About how many instructions a loop has besides its body.
const LOOP_OPS: u64 = 12;

pub(crate) fn unroll_small_loops(cx: &Context, body: &mut Body, ops: &[Op]) {
    for &op in ops.iter().rev() {
        let counters =
            body.op(op).cast::<scf::For>().filter(|it| it.is_attached()).and_then(few_counters);
        if let Some(counters) = counters {
            unroll(&mut Builder::before(cx, body, op), op, counters);
        }
    }
}

/// The values that the counter takes, if the loop is one to unroll.
fn few_counters(op: scf::For) -> Option<impl Iterator<Item = i64> + use<>> {
    // What is not negative is the same number, whether the loop reads it as signed or not.
    let number = |value| u32::try_from(op.0.body.constant_int(value)?).ok().map(u64::from);
    let start = number(op.lower_bound())?;
    let end = number(op.upper_bound())?;
    let step = number(op.step()).filter(|&step| step > 0)?;
    let rounds = end.saturating_sub(start).div_ceil(step);
    let mut added = 0;
    for inner in op.body().ops().filter(|inner| inner.next().is_some()) {
        added += rounds.saturating_sub(1);
        if inner.has_regions() || added > LOOP_OPS {
            return None;
        }
    }
    (rounds <= LOOP_OPS).then(|| (0..rounds).map(move |round| (start + round * step) as i64))
}

fn unroll(b: &mut Builder, id: Op, counters: impl Iterator<Item = i64>) {
    let op = scf::For(b.op(id));
    let arguments = Values::from_slice(op.body().arguments());
    let mut carried = Values::from_slice(op.init_args());
    let mut steps: Vec<Op> = op.body().ops().map(|inner| inner.id).collect();
    let end = steps.pop().expect("a block has a terminator");
    let mut map = Mapping::default();
    for counter in counters {
        let counter = arith::int_constant(b, b.ty(arguments[0]), counter);
        map.values.extend(arguments.iter().copied().zip([counter].into_iter().chain(carried)));
        for &step in &steps {
            b.body.copy_op(None, step, b.position, &mut map);
        }
        carried = b.op(end).operands().iter().map(|&value| map.value(value)).collect();
    }
    b.replace_op(id, &carried);
}
