//! Parallel loops as workgroups and threads.

use spirel_dialects::gpu::{LoopDimMap, Processor};
use spirel_dialects::scf;
use spirel_ir::affine::AffineMap;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{Body, Builder, Context, Op, OpRef, Result, Trait};

use super::launch::{Dim, HARDWARE, Launch, for_each_host_body, is_on_host};
use super::ordered::{parallel_to_for, splice};

const MAPPING: &str = "mapping";
const AXES: usize = 3;

pub static MAP_TO_GPU: Pass = Pass {
    options: &[PassOption::new(
        "mapping-policy",
        OptionKind::Choice(&["outermost-first", "innermost-first"]),
        "outermost-first",
        "Which dimension of a loop goes along x.",
    )],
    ..Pass::new(
        "gpu-map-parallel-loops",
        "Notes on each outermost `scf.parallel` that workgroups run it, and on one directly in that, that threads do.",
        |run| {
            let is_reversed = run.options.text("mapping-policy") == "innermost-first";
            for_each_host_body(run, &|cx, body| {
                map_loops(cx, body, is_reversed);
                Ok(())
            })
        },
    )
};

pub static PARALLEL_TO_GPU: Pass = Pass::new(
    "convert-parallel-loops-to-gpu",
    "Makes a `gpu.launch` of each `scf.parallel` that has such a mapping and no reduction.",
    |run| {
        for_each_host_body(run, &|cx, body| {
            for op in body.all_ops() {
                let nest = body.op(op);
                if nest.is_attached() && is_on_host(nest) && can_spread(nest) {
                    launch(&mut Builder::before(cx, body, op), op)?;
                }
            }
            Ok(())
        })
    },
);

fn is_parallel(op: &OpRef) -> bool {
    op.kind() == scf::Parallel::KIND
}

fn map_loops(cx: &Context, body: &mut Body, is_reversed: bool) {
    let identity = AffineMap::identity(cx, 1);
    for id in body.all_ops() {
        let op = body.op(id);
        if !is_parallel(&op) || !is_on_host(op) || mapping_of(cx, op).is_some() {
            continue;
        }
        let level = op.ancestors().filter(is_parallel).count();
        let rank = scf::Parallel(op).step().len();
        let entry = |dim: usize| {
            let axis = if is_reversed { rank - 1 - dim } else { dim };
            let processor = HARDWARE.get(level * AXES + axis).filter(|_| axis < AXES);
            LoopDimMap::make(
                cx,
                processor.copied().unwrap_or(Processor::Sequential),
                &identity,
                &identity,
            )
        };
        body.set_attr(id, MAPPING, Some(cx.array((0..rank).map(entry))));
    }
}

/// An entry for each dimension, if `op` is a parallel loop that is mapped.
fn mapping_of<'c>(cx: &'c Context, op: OpRef) -> Option<Vec<LoopDimMap<'c>>> {
    let rank = op.cast::<scf::Parallel>()?.step().len();
    let entries = op.attr(MAPPING)?.as_array(cx).filter(|entries| entries.len() == rank)?;
    entries.iter().map(|&entry| LoopDimMap::get(cx, entry)).collect()
}

fn can_spread(op: OpRef) -> bool {
    op.results().len() == 0 && mapping_of(op.cx(), op).is_some()
}

fn launch(b: &mut Builder, root: Op) -> Result {
    let cx = b.cx;
    let mut launch = Launch::enter_new(b);
    let mut next = Some(root);
    while let Some(op) = next {
        let nest = scf::Parallel(b.op(op));
        let mapping = mapping_of(cx, nest.0).expect("the loop is mapped");
        let mut dims = Vec::new();
        for ((&counter, range), entry) in
            nest.induction_vars().iter().zip(nest.ranges()).zip(mapping)
        {
            let maps = Some([entry.map(), entry.bound()])
                .filter(|maps| !maps.iter().all(|it| it.is_identity(cx)));
            dims.push(Dim { counter, range, processor: entry.processor(), maps });
        }
        let block = nest.contents().block().id;
        next = only_inner_loop(nest);

        launch.enter(b, &dims)?;
        splice(b, block, &[]);
        b.erase(op);
        next.into_iter().for_each(|inner| b.go_before(inner));
    }

    // One thread runs all of any other loop.
    let mut others = Vec::new();
    b.op(launch.op()).region(0).walk(&mut |op| others.extend(is_parallel(&op).then_some(op.id)));
    others.into_iter().rev().for_each(|op| parallel_to_for(b, op));
    Ok(())
}

/// The loop in `outer` that more threads can share. Each of those repeats the rest of the body, so
/// that must not touch memory.
fn only_inner_loop(outer: scf::Parallel) -> Option<Op> {
    let ops = outer.contents().block().ops();
    let mut with_effects = ops.filter(|op| !op.effects_satisfy(&|op| op.has(Trait::NoEffect)));
    let inner = with_effects.next().filter(|&inner| can_spread(inner))?;
    with_effects.next().is_none().then_some(inner.id)
}
