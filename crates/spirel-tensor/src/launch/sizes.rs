//! Workgroup sizes that are arithmetic on constants, as the passes that map loops leave them.

use rustc_hash::FxHashSet;
use spirel_dialects::gpu;
use spirel_ir::rewrite::fold;
use spirel_ir::{Body, Builder, Context, OpRef, Value};

/// Folds the ops that the workgroup size of a launch comes from, and no others.
pub fn fold_workgroup_sizes(cx: &Context, body: &mut Body) {
    let size_of = |op: OpRef| match op.kind() {
        gpu::Launch::KIND => Some(gpu::Launch(op).block_size()),
        gpu::LaunchFunc::KIND => Some(gpu::LaunchFunc(op).block_size()),
        _ => None,
    };
    let mut unvisited: Vec<Value> = body.attached_ops().filter_map(size_of).flatten().collect();
    let mut sources = FxHashSet::default();
    while let Some(value) = unvisited.pop() {
        let source = body.defining_op(value).filter(|op| op.def().fold.is_some());
        if let Some(source) = source.filter(|source| sources.insert(source.id)) {
            unvisited.extend_from_slice(source.operands());
        }
    }
    if sources.is_empty() {
        return;
    }
    for op in body.all_ops().into_iter().filter(|op| sources.contains(op)) {
        fold(&mut Builder::before(cx, body, op), op);
    }
}
