//! Rewriting from a worklist, until no fold or pattern applies.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::{
    Attr, Block, Body, Builder, Cfg, Context, Op, OpKind, OpRef, Position, Region, Trait, Type,
    Value,
};

use crate::fold::fold;

/// Stops patterns that undo each other, far above what any that converge need.
const VISITS_PER_OP: usize = 1000;

pub static CANONICALIZE: Pass = Pass {
    options: &[
        PassOption::new(
            "region-simplify",
            OptionKind::Choice(&["disabled", "normal", "aggressive"]),
            "normal",
            "Whether blocks that are never reached are removed.",
        ),
        PassOption::new(
            "top-down",
            OptionKind::Flag,
            "true",
            "Has no effect: ops are visited in order.",
        ),
        PassOption::new(
            "max-iterations",
            OptionKind::Number,
            "10",
            "Has no effect: it runs until nothing changes.",
        ),
        PassOption::new("max-num-rewrites", OptionKind::Number, "-1", "Has no effect."),
        PassOption::new("test-convergence", OptionKind::Flag, "false", "Has no effect."),
    ],
    ..Pass::new(
        "canonicalize",
        "Folds constants, applies each op's own simplifications and removes dead ops.",
        |run| {
            let prunes = run.options.text("region-simplify") != "disabled";
            run.body().for_each_body(&|cx, body| {
                canonicalize(cx, body, prunes);
                Ok(())
            })
        },
    )
};

pub(crate) fn canonicalize(cx: &Context, body: &mut Body, prunes_blocks: bool) {
    loop {
        rewrite_greedily(cx, body, |b, op| {
            b.op(op).def().canonicalize.is_some_and(|rewrite| rewrite(b, op))
        });
        if !prunes_blocks || !remove_unreached_blocks(body) {
            return;
        }
    }
}

/// Folds, removes dead ops, and applies `pattern` wherever it says that it changed something.
/// The builder stands before the op. Constants are merged, and move to the start of their function.
pub fn rewrite_greedily(
    cx: &Context,
    body: &mut Body,
    mut pattern: impl FnMut(&mut Builder, Op) -> bool,
) {
    let mut worklist = body.all_ops();
    let Some(&first) = worklist.first() else { return };
    worklist.reverse();
    let mut listed = vec![true; body.op_bound()];
    let mut constants = Constants::default();
    let mut visits = worklist.len().saturating_mul(VISITS_PER_OP);
    body.record_changes(true);
    let b = &mut Builder::before(cx, body, first);
    while let Some(op) = worklist.pop().filter(|_| visits > 0) {
        visits -= 1;
        listed[op.index()] = false;
        if !b.op(op).is_attached() || b.op(op).parent().is_some_and(|it| it.has(Trait::Sealed)) {
            continue;
        } else if b.op(op).is_dead() {
            b.erase(op);
        } else if b.op(op).has(Trait::ConstantLike) {
            constants.merge(b, op);
        } else if fold(b, op).is_none() {
            b.go_before(op);
            pattern(b, op);
        }
        listed.resize(b.op_bound(), false);
        worklist.extend(
            b.drain_changes().filter(|op| !std::mem::replace(&mut listed[op.index()], true)),
        );
    }
    body.record_changes(false);
}

#[derive(Default)]
struct Constants {
    known: FxHashMap<(Block, OpKind, Option<Attr>, Type), Value>,
    /// The last constant that was moved to each block; the next goes after it.
    last: FxHashMap<Block, Op>,
}

impl Constants {
    fn merge(&mut self, body: &mut Body, op: Op) {
        let constant = body.op(op);
        let Some(home) = home_of(constant) else { return };
        let key = (
            home,
            constant.kind(),
            constant.props().first().copied().flatten(),
            constant.result_type(),
        );
        let value = constant.result(0);
        let is_live = |value: &Value| body.defining_op(*value).is_some_and(OpRef::is_attached);
        match self.known.get(&key).copied().filter(is_live) {
            Some(earlier) if earlier == value => {}
            Some(earlier) => body.replace_op(op, &[earlier]),
            None => {
                body.detach(op);
                let previous = self
                    .last
                    .insert(home, op)
                    .map(|last| body.op(last))
                    .filter(|last| last.is_attached());
                body.place(op, previous.map_or(Position::start(body, home), Position::after));
                self.known.insert(key, value);
            }
        }
    }
}

/// The entry block that a constant moves to. It stays in an op whose region runs elsewhere.
fn home_of(constant: OpRef) -> Option<Block> {
    let keeps_constants =
        |op: OpRef| matches!(op.def().name, "gpu.launch" | "builtin.unregistered");
    let top = [constant]
        .into_iter()
        .chain(constant.ancestors())
        .find(|op| op.parent().is_none_or(keeps_constants))?;
    Some(top.block()?.region()?.entry()?.id)
}

/// Says whether there were any. Structured ops keep theirs, which have a role by their position.
fn remove_unreached_blocks(body: &mut Body) -> bool {
    let mut regions: SmallVec<[Region; 8]> = body.roots().into();
    body.walk(&mut |op| {
        if op.nested().is_none() && op.has_regions() && op.def().dialect() != "spirv" {
            regions.extend(op.regions().map(|region| region.id));
        }
    });
    let mut unreached = Vec::new();
    for region in regions
        .into_iter()
        .map(|id| body.region(id))
        .filter(|region| region.blocks().nth(1).is_some())
    {
        let cfg = Cfg::of(region);
        unreached.extend(
            region.blocks().map(|block| block.id).filter(|&block| cfg.number(block).is_none()),
        );
    }
    unreached.iter().for_each(|&block| body.erase_block(block));
    !unreached.is_empty()
}
