//! Nests of `affine.for`s as workgroups and threads.

use spirel_dialects::affine::{self, evaluate_map};
use spirel_dialects::gpu::Processor;
use spirel_dialects::{Emit, Mixed, Values, arith};
use spirel_ir::affine::AffineMap;
use spirel_ir::interfaces::{Access, LoopRange};
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{Builder, Op, OpDef, OpRef, Result, Value};

use super::launch::{Dim, HARDWARE, Launch, for_each_host_body, is_defined_outside};
use super::ordered::splice;

const COUNTS: OptionKind = OptionKind::Choice(&["0", "1", "2", "3"]);

pub static AFFINE_TO_GPU: Pass = Pass {
    options: &[
        PassOption::new(
            "gpu-block-dims",
            COUNTS,
            "1",
            "How many of the outer loops workgroups run.",
        ),
        PassOption::new(
            "gpu-thread-dims",
            COUNTS,
            "1",
            "How many of the loops in those threads run.",
        ),
    ],
    ..Pass::new(
        "convert-affine-for-to-gpu",
        "Makes a `gpu.launch` of each `affine.for` that is directly in a function. Its outer loops are taken to be parallel, up to one that carries a value or stores to one place in all iterations.",
        |run| {
            let (blocks, threads) = HARDWARE.split_at(3);
            let blocks = &blocks[..run.options.number("gpu-block-dims") as usize];
            let threads = &threads[..run.options.number("gpu-thread-dims") as usize];
            let processors = [blocks, threads].concat();
            for_each_host_body(run, &|cx, body| {
                for op in body.all_ops() {
                    let root = body.op(op);
                    if root.is_attached()
                        && root.parent().is_none()
                        && root.kind() == affine::For::KIND
                    {
                        launch(&mut Builder::before(cx, body, op), op, &processors)?;
                    }
                }
                Ok(())
            })
        },
    )
};

fn launch(b: &mut Builder, root: Op, processors: &[Processor]) -> Result {
    let nest =
        std::iter::successors(Some(affine::For(b.op(root))), |&outer| only_inner_loop(outer));
    let nest = nest.take(processors.len()).take_while(|&it| can_spread(it, b.op(root)));
    let loops: Vec<Op> = nest.map(|it| it.id).collect();
    let Some(&innermost) = loops.last() else { return Ok(()) };

    let mut dims = Vec::new();
    for (&op, &processor) in loops.iter().zip(processors) {
        let counter = affine::For(b.op(op)).induction_var();
        dims.push(Dim { counter, range: range_of(b, op)?, processor, maps: None });
    }
    Launch::enter_new(b).enter(b, &dims)?;
    let block = affine::For(b.op(innermost)).body().id;
    splice(b, block, &[]);
    b.erase(root);
    Ok(())
}

fn only_inner_loop(outer: affine::For) -> Option<affine::For> {
    let first = outer.body().first()?;
    first.cast().filter(|_| first.next().is_some_and(|terminator| terminator.next().is_none()))
}

fn can_spread(candidate: affine::For, root: OpRef) -> bool {
    let mut is_reduction = false;
    candidate.contents().walk(&mut |op| {
        let store = op
            .as_access()
            .filter(|it| op.may_write() && is_defined_outside(candidate.0, it.memref()));
        is_reduction |= store.is_some_and(|store| ignores(store, candidate));
    });
    !is_reduction
        && candidate.inits().is_empty()
        && candidate.operands().iter().all(|&input| is_defined_outside(root, input))
}

/// Whether `access` is known to touch the same elements in each iteration of `around`.
fn ignores(access: Access, around: affine::For) -> bool {
    let cx = around.cx();
    let body = around.0.body;
    let counter = around.induction_var();
    let is_unrelated = |value: Value| {
        let inner_loop =
            body.defining_block(value).and_then(|it| it.parent()?.cast::<affine::For>());
        let counts_alike = inner_loop.is_some_and(|inner| {
            inner.induction_var() == value
                && inner.operands().iter().all(|&it| is_defined_outside(around.0, it))
        });
        value != counter
            && (counts_alike
                || body.constant(value).is_some()
                || is_defined_outside(around.0, value))
    };
    let is_input_used = |position: usize| {
        let Some(map) = access.access_map().filter(|map| position < map.dims as usize) else {
            return true;
        };
        let mut is_used = false;
        for result in &map.results {
            result.substitute(cx, &mut |leaf| {
                is_used |= leaf.as_dim(cx) == Some(position as u32);
                leaf
            });
        }
        is_used
    };
    let mut inputs = access.indices().iter().enumerate();
    inputs.all(|(position, &input)| !is_input_used(position) || is_unrelated(input))
}

fn range_of(b: &mut Builder, op: Op) -> Result<LoopRange> {
    let this = affine::For(b.op(op));
    let step = Mixed::Static(this.step());
    let lower_map = this.lower_bound_map().clone();
    let upper_map = this.upper_bound_map().clone();
    let lower_inputs = Values::from_slice(this.lower_bound_operands());
    let upper_inputs = Values::from_slice(this.upper_bound_operands());
    let lower = bound(b, &lower_map, &lower_inputs, arith::MaxSI::DEF)?;
    let upper = bound(b, &upper_map, &upper_inputs, arith::MinSI::DEF)?;
    Ok(LoopRange::signed(lower, upper, step))
}

/// The result of `map`, or the one of several that `choice` picks.
fn bound(
    b: &mut Builder,
    map: &AffineMap,
    inputs: &[Value],
    choice: &'static OpDef,
) -> Result<Mixed> {
    if let Some(plain) = affine::plain_bound(b.cx, map, &map.results, inputs) {
        return Ok(plain);
    }
    let results = evaluate_map(b, map, inputs)?;
    let chosen = results.into_iter().reduce(|so_far, next| b.binary(choice, so_far, next));
    Ok(Mixed::Dynamic(chosen.expect("a bound has a result")))
}
