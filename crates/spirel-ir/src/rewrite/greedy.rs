//! Rewriting from a worklist, until no fold or pattern applies.

use rustc_hash::FxHashMap;

use super::fold;
use crate::{Attr, Block, Body, Builder, Context, Op, OpKind, OpRef, Position, Trait, Type, Value};

/// Stops patterns that undo each other, far above what any that converge need.
const VISITS_PER_OP: usize = 1000;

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
    let is_top = |op: &OpRef| op.parent().is_none_or(|parent| parent.has(Trait::KeepsConstants));
    let top = [constant].into_iter().chain(constant.ancestors()).find(is_top)?;
    Some(top.block()?.region()?.entry()?.id)
}
