//! Joins SPIR-V modules into one.

use crate::{self as spirv, Vce};
use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::pass::Pass;
use spirel_ir::prelude::*;
use spirel_ir::{Mapping, OpKind, Position};

pub static LINK_MODULES: Pass = Pass {
    aliases: &["test-spirv-module-combiner"],
    anchor: Some("builtin.module"),
    ..Pass::new(
        "spirv-link-modules",
        "Joins all `spirv.module`s into one. Symbols that clash get new names, and equal resources, built-ins and specialization constants become one.",
        |run| link_modules(run.cx, run.body()),
    )
};

/// A new name for each of some symbols.
pub(super) type Renames = FxHashMap<Attr, Attr>;

struct Symbol<'a> {
    /// The position of its module among those that are joined.
    module: usize,
    op: OpRef<'a>,
    old_name: Attr,
    name: Attr,
}

/// Joins the `spirv.module`s that are directly in `outer`.
pub fn link_modules(cx: &Context, outer: &mut Body) -> Result {
    let ops = outer.entry().into_iter().flat_map(|block| block.ops());
    let modules: Vec<spirv::Module> = ops.filter_map(OpRef::cast).collect();
    let Some(&first) = modules.first() else { return Ok(()) };
    let models = |module: spirv::Module| (module.addressing_model(), module.memory_model());
    if let Some(odd) = modules.iter().find(|&&module| models(module) != models(first)) {
        let error =
            odd.error("cannot be joined with a module of another addressing or memory model");
        return Err(error.with_note(first.loc(), "that module is here"));
    }

    let mut joined = Body::new(cx);
    let region = joined.add_root();
    let end = Position::end(joined.add_block(region));
    for (module, (renames, repeats)) in modules.iter().zip(resolve(cx, &modules)) {
        let mut mapping = Mapping::default();
        for op in contents(*module).filter(|op| !repeats.contains(&op.id)) {
            let copy = joined.copy_op(Some(op.body), op.id, end, &mut mapping);
            rename_in(cx, &mut joined, copy, &renames);
        }
    }

    let mut state = OpState { nested: Some(Box::new(joined)), ..OpState::of(first.0) };
    state.set(cx, spirv::Module::PROPS.sym_name, None);
    state.set(cx, spirv::Module::PROPS.vce_triple, joint_needs(cx, &modules));
    let ids: Vec<_> = modules.iter().map(|module| module.id).collect();
    Builder::before(cx, outer, ids[0]).insert(&mut state);
    ids.into_iter().for_each(|id| outer.erase(id));
    Ok(())
}

fn contents(module: spirv::Module<'_>) -> impl Iterator<Item = OpRef<'_>> {
    module.contents().blocks().flat_map(|block| block.ops())
}

/// All that any of the modules requires, if each says what it does.
fn joint_needs(cx: &Context, modules: &[spirv::Module]) -> Option<Attr> {
    let all: Vec<_> =
        modules.iter().map(|module| Vce::get(cx, module.vce_triple()?)).collect::<Option<_>>()?;
    Some(Vce::union(cx, &all))
}

/// The symbols of all modules, with names that differ. A function keeps its name if it can.
fn name_symbols<'a>(cx: &Context, modules: &[spirv::Module<'a>]) -> Vec<Symbol<'a>> {
    let mut symbols = Vec::new();
    for (module, ops) in modules.iter().map(|&module| contents(module)).enumerate() {
        symbols.extend(ops.filter_map(|op| {
            op.symbol_name().map(|name| Symbol { module, op, old_name: name, name })
        }));
    }
    let mut taken: FxHashSet<_> = symbols.iter().map(|symbol| symbol.name).collect();
    let mut holders = FxHashMap::default();
    let mut losers = Vec::new();
    for (at, symbol) in symbols.iter().enumerate() {
        let holder = holders.entry(symbol.name).or_insert(at);
        if *holder != at {
            let keeps = symbols[*holder].op.kind() == spirv::Func::KIND;
            losers.push((symbol.module, if keeps { at } else { std::mem::replace(holder, at) }));
        }
    }
    losers.sort_unstable();
    let mut numbers = 1_usize..;
    for (_, at) in losers {
        let stem = symbols[at].name.as_str(cx).unwrap_or_default();
        let fresh = numbers
            .by_ref()
            .map(|number| cx.string(&format!("{stem}_{number}")))
            .find(|&name| taken.insert(name));
        symbols[at].name = fresh.expect("the numbers do not end");
    }
    symbols
}

/// All but the name of a symbol that is the same as any equal one: a resource, a built-in or
/// a specialization constant.
fn identity(op: OpRef) -> Option<(OpKind, Vec<Option<Attr>>, Attr)> {
    let has = |name| op.attr(name).is_some();
    let is_shared = has("binding") && has("descriptor_set")
        || has("built_in")
        || op.kind() == spirv::SpecConstant::KIND;
    let props = op.props().iter().zip(op.def().props).filter(|(_, def)| def.name != "sym_name");
    (is_shared && !has("initializer"))
        .then(|| (op.kind(), props.map(|(&value, _)| value).collect(), op.attrs()))
}

/// For each module, the new names of its symbols and the ops that repeat an earlier one.
fn resolve(cx: &Context, modules: &[spirv::Module]) -> Vec<(Renames, FxHashSet<Op>)> {
    let mut plans = vec![<(Renames, FxHashSet<Op>)>::default(); modules.len()];
    let mut firsts = FxHashMap::default();
    for symbol in name_symbols(cx, modules) {
        let name = identity(symbol.op)
            .map_or(symbol.name, |key| *firsts.entry(key).or_insert(symbol.name));
        let (renames, repeats) = &mut plans[symbol.module];
        if name != symbol.name {
            repeats.insert(symbol.op.id);
        }
        if name != symbol.old_name {
            renames.insert(symbol.old_name, name);
        }
    }
    plans
}

/// `attr` with the new names in its symbol references.
fn renamed(cx: &Context, attr: Attr, renames: &Renames) -> Attr {
    match attr.data(cx) {
        AttrData::Array(items) => cx.array(items.iter().map(|&item| renamed(cx, item, renames))),
        AttrData::Dict(entries) => cx.dict(entries.iter().map(|&entry| spirel_ir::NamedAttr {
            value: renamed(cx, entry.value, renames),
            ..entry
        })),
        _ => attr
            .as_flat_symbol(cx)
            .and_then(|name| renames.get(&name))
            .map_or(attr, |&name| cx.symbol_ref(name)),
    }
}

/// Applies `renames` to the symbol that `op` defines, and to those that it and all in it name.
pub(super) fn rename_in(cx: &Context, body: &mut Body, op: Op, renames: &Renames) {
    if renames.is_empty() {
        return;
    }
    if let Some(&name) = body.op(op).symbol_name().and_then(|name| renames.get(&name)) {
        body.set_attr(op, "sym_name", Some(name));
    }
    for at in 0..body.op(op).props().len() {
        body.set_prop_at(op, at, body.op(op).props()[at].map(|attr| renamed(cx, attr, renames)));
    }
    if body.op(op).attrs() != Attr::EMPTY_DICT {
        body.set_attrs(op, renamed(cx, body.op(op).attrs(), renames));
    }
    if body.op(op).nested().is_some() {
        let nested = body.nested_mut(op);
        nested.all_ops().into_iter().for_each(|inner| rename_in(cx, nested, inner, renames));
    }
}
