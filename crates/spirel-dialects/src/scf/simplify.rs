//! Regions that are known to run once, or never.

use spirel_ir::prelude::*;
use spirel_ir::{BlockRef, Position};

use super::{ExecuteRegion, For, If, IndexSwitch};
use crate::rules::terminator;
use crate::syntax::Values;

/// Replaces `op` by one run of `block`, or by nothing if there is none.
fn run_once(b: &mut Builder, op: Op, block: Option<Block>, arguments: &[Value]) -> bool {
    let mut results = Values::new();
    if let Some(block) = block {
        let end = terminator(b.block(block)).id;
        let position = Position::before(b.op(op));
        b.inline_block(block, position, arguments);
        results.extend_from_slice(b.op(end).operands());
        b.erase(end);
    }
    b.replace_op(op, &results);
    true
}

pub(super) fn simplify_if(b: &mut Builder, op: Op) -> bool {
    let this = If(b.op(op));
    let Some(holds) = b.constant(this.condition()).and_then(Attr::as_bool) else { return false };
    let block = this.region(usize::from(!holds)).entry().map(|block| block.id);
    run_once(b, op, block, &[])
}

pub(super) fn simplify_switch(b: &mut Builder, op: Op) -> bool {
    let this = IndexSwitch(b.op(op));
    let Some(value) = b.constant_int(this.arg()) else { return false };
    let region = this.cases().iter().position(|&case| case == value).map_or(0, |case| case + 1);
    let block = this.region(region).block().id;
    run_once(b, op, Some(block), &[])
}

pub(super) fn simplify_execute(b: &mut Builder, op: Op) -> bool {
    let this = ExecuteRegion(b.op(op));
    let yields = |block: &BlockRef| block.next().is_none() && terminator(*block).has(ReturnLike);
    let block =
        this.contents().entry().filter(yields).filter(|_| !this.no_inline()).map(|block| block.id);
    block.is_some() && run_once(b, op, block, &[])
}

impl For<'_> {
    /// How often its body runs, if its bounds and step are constants.
    pub fn trip_count(self) -> Option<u64> {
        let number = |value| {
            let constant = self.body.constant(value)?;
            if self.unsigned_cmp() {
                constant.as_bits(self.cx()).map(i128::from)
            } else {
                constant.as_int(self.cx()).map(i128::from)
            }
        };
        let span = (number(self.upper_bound())? - number(self.lower_bound())?).max(0);
        let step = u64::try_from(number(self.step())?).ok().filter(|&step| step > 0)?;
        Some(u64::try_from(span).ok()?.div_ceil(step))
    }
}

pub(super) fn simplify_for(b: &mut Builder, op: Op) -> bool {
    let this = For(b.op(op));
    let trips = if this.lower_bound() == this.upper_bound() { Some(0) } else { this.trip_count() };
    if !matches!(trips, Some(0 | 1)) {
        return forward_unchanged(b, op);
    }
    let arguments: Values =
        [this.lower_bound()].into_iter().chain(this.init_args().iter().copied()).collect();
    let block = this.body().id;
    if trips == Some(1) {
        return run_once(b, op, Some(block), &arguments);
    }
    b.replace_op(op, &arguments[1..]);
    true
}

/// Has the first value of what a loop carries along unchanged used in its place.
fn forward_unchanged(b: &mut Builder, op: Op) -> bool {
    let mut changed = false;
    for at in 0..b.op(op).results().len() {
        let this = For(b.op(op));
        let first = this.init_args()[at];
        let argument = this.iter_args()[at];
        let result = this.result(at);
        if [first, argument].contains(&this.yielded()[at])
            && (b.is_used(argument) || b.is_used(result))
        {
            b.replace_uses(argument, first);
            b.replace_uses(result, first);
            changed = true;
        }
    }
    changed
}
