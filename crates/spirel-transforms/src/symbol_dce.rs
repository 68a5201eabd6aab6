//! Removing private symbols that nothing refers to.

use rustc_hash::FxHashSet;
use spirel_ir::pass::Pass;
use spirel_ir::{Attr, Body, OpRef, SymbolTable, Trait, for_each_reference};

pub static SYMBOL_DCE: Pass = Pass::new(
    "symbol-dce",
    "Removes the private functions and globals that nothing public leads to.",
    |run| {
        let holds_symbols = run.op().has(Trait::HoldsSymbols);
        if holds_symbols {
            remove_unused_symbols(run.body(), &|_| true, &FxHashSet::default());
        }
        Ok(())
    },
);

/// Removes those private symbols of a module that are `eligible`, and of the modules in it.
/// `wanted` are the names that outer references reach in for.
pub(crate) fn remove_unused_symbols(
    body: &mut Body,
    eligible: &dyn Fn(OpRef) -> bool,
    wanted: &FxHashSet<Attr>,
) {
    let cx = body.cx().clone();
    let table = SymbolTable::of(body);
    let is_removable = |op: OpRef| {
        let is_hidden =
            op.attr("sym_visibility").is_some_and(|word| word.as_str(&cx) == Some("private"));
        is_hidden && eligible(op) && op.symbol_name().is_some_and(|name| !wanted.contains(&name))
    };
    let ops: Vec<_> =
        body.entry().into_iter().flat_map(|block| block.ops()).map(|op| op.id).collect();
    let mut unvisited: Vec<_> =
        ops.iter().copied().filter(|&op| !is_removable(body.op(op))).collect();
    let mut live: FxHashSet<_> = unvisited.iter().copied().collect();
    let mut inner = wanted.clone();
    while let Some(op) = unvisited.pop() {
        body.op(op).walk_deep(&mut |op| {
            for &attr in op.props().iter().flatten().chain([&op.attrs()]) {
                for_each_reference(&cx, attr, &mut |path| {
                    unvisited.extend(table.get(path[0]).filter(|&target| live.insert(target)));
                    inner.extend(&path[1..]);
                });
            }
        });
    }
    for op in ops {
        if !live.contains(&op) {
            body.erase(op);
        } else if body.op(op).has(Trait::HoldsSymbols) {
            remove_unused_symbols(body.nested_mut(op), eligible, &inner);
        }
    }
}
