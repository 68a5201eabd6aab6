//! Loops as kernels of one thread, for a program in which nothing is parallel.

use rustc_hash::FxHashSet;
use spirel_dialects::{Emit, gpu, memref};
use spirel_ir::{Body, Builder, Context, Op, OpRef, Position, Type};

use super::Support;
use super::reduce::allocate_each;
use crate::buffers::load;

/// The ids and the sizes of a launch, for its workgroups and its threads along three axes.
const LAUNCH_ARGUMENTS: [Type; 12] = [Type::INDEX; 12];

/// Puts each outermost loop that a device can run in a `gpu.launch`.
pub fn launch_sequential(cx: &Context, body: &mut Body, support: &Support) {
    let mut chosen = FxHashSet::default();
    let mut loops = body.all_ops();
    loops.retain(|&id| {
        let op = body.op(id);
        op.as_loop().is_some_and(|it| !it.is_parallel())
            && op.result_types().all(|ty| ty.is_scalar(cx))
            && !op.ancestors().any(|outer| chosen.contains(&outer.id))
            && can_run_all(op, support)
            && chosen.insert(id)
    });
    for op in loops {
        launch_alone(&mut Builder::before(cx, body, op), op);
    }
}

fn can_run_all(op: OpRef, support: &Support) -> bool {
    let mut can = true;
    op.regions().for_each(|region| region.walk(&mut |op| can = can && support.can_run(op)));
    can
}

/// The results of the loop come back in a buffer each.
fn launch_alone(b: &mut Builder, op: Op) {
    let results = b.results_of(op);
    let cells = allocate_each(b, &results, &[]);
    b.at(Position::after(b.op(op)), |b| {
        for (&result, &cell) in results.iter().zip(&cells) {
            let loaded = load(b, cell, &[]);
            b.replace_uses(result, loaded);
        }
    });
    let one = b.index(1);
    let launch =
        gpu::Launch::build(b, None, &[], one, one, one, one, one, one, None, None, None, None);
    b.fill_region(launch, 0, &LAUNCH_ARGUMENTS, |b, _| {
        b.body.place(op, b.position);
        for (&result, &cell) in results.iter().zip(&cells) {
            memref::Store::build(b, result, cell, &[]);
        }
        gpu::TerminatorOp::build(b);
    });
}
