//! The rewrite driver: folding, patterns, and the removal of dead ops.

mod fold;
mod greedy;

pub use self::fold::fold;
pub use self::greedy::rewrite_greedily;
use crate::Body;

/// Erases the ops whose results are unused and that have no effect.
pub fn remove_dead_ops(body: &mut Body) {
    for op in body.all_ops().into_iter().rev() {
        if body.op(op).is_dead() {
            body.erase(op);
        }
    }
}
