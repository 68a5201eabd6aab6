//! The buffers that never leave their block.

use rustc_hash::FxHashSet;
use spirel_dialects::{gpu, memref};
use spirel_ir::{Body, Builder, Op, OpRef, Position, Trait, Value};

use super::{base_buffer, gives_ownership};

/// Frees each such buffer that is not among `unmanaged`, and adds it to those.
pub(super) fn free_after_last_use(b: &mut Builder, unmanaged: &mut FxHashSet<Value>) {
    let ops = b.all_ops();
    let mut order = vec![0; b.op_bound()];
    for (number, op) in ops.iter().enumerate() {
        order[op.index()] = number;
    }
    let mut last_uses = Vec::new();
    for op in ops.into_iter().map(|op| b.op(op)).filter(|&op| gives_ownership(op)) {
        // Two results of one call may be one buffer.
        let mut memrefs = op.results().filter(|&result| op.ty(result).is_memref(b.cx));
        if let (Some(buffer), None) = (memrefs.next(), memrefs.next())
            && !unmanaged.contains(&buffer)
            && let Some(users) = users_in_block(b, op, buffer)
        {
            let last = users.into_iter().max_by_key(|user| order[user.index()]);
            last_uses.push((buffer, last.unwrap_or(op.id)));
        }
    }
    for (buffer, last) in last_uses {
        b.go_before(last);
        b.position = Position::after(b.op(last));
        let base = base_buffer(b, buffer);
        memref::Dealloc::build(b, base);
        unmanaged.insert(buffer);
    }
}

/// The ops of the block of `source` that use `buffer` or a view of it, themselves or in their
/// regions. None if anything may refer to it after those.
fn users_in_block(body: &Body, source: OpRef, buffer: Value) -> Option<Vec<Op>> {
    let home = source.block()?.id;
    let is_here = |op: &OpRef| op.block().is_some_and(|block| block.id == home);
    let mut users = Vec::new();
    let mut views = vec![buffer];
    while let Some(view) = views.pop() {
        for user in body.users(view) {
            if user.def().view_like.is_some() {
                let is_its_view =
                    |&result: &Value| body.alias(result).is_some_and(|it| it.source == view);
                views.extend(user.results().filter(is_its_view));
            } else if !only_borrows(user) {
                return None;
            }
            let around = || [user].into_iter().chain(user.ancestors());
            let outer = around().find(is_here)?;
            if outer.has(Trait::Terminator) || around().any(is_asynchronous) {
                return None;
            }
            users.push(outer.id);
        }
    }
    Some(users)
}

/// Whether `op` is done with its memrefs when it ends.
fn only_borrows(op: OpRef) -> bool {
    let def = op.def();
    matches!(op.kind(), memref::Dim::KIND | memref::Rank::KIND | gpu::LaunchFunc::KIND)
        || op.as_call().is_some()
        || def.touches_memory() && def.has_known_effects()
}

fn is_asynchronous(op: OpRef) -> bool {
    op.result_types().any(|ty| gpu::AsyncToken::get(op.cx(), ty).is_some())
}
