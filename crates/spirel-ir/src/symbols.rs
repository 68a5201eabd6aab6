//! Finding ops by the names that they define.

use rustc_hash::FxHashMap;

use crate::{Attr, AttrData, Body, Context, Op, OpRef, Result};

/// The symbols directly in a module-like op, by name. Build it once, outside any loop over ops.
#[derive(Clone, Debug, Default)]
pub struct SymbolTable {
    ops: FxHashMap<Attr, Op>,
}

impl SymbolTable {
    /// The table of the op that owns `body`. Of two ops with one name, it holds the first.
    pub fn of(body: &Body) -> Self {
        Self::with_first_clash(body).0
    }

    pub(crate) fn with_first_clash(body: &Body) -> (Self, Result) {
        let mut table = Self::default();
        let mut clash = Ok(());
        table.ops.reserve(body.op_bound());
        for op in body.entry().into_iter().flat_map(|block| block.ops()) {
            let Some(name) = op.symbol_name() else { continue };
            let first = *table.ops.entry(name).or_insert(op.id);
            if first != op.id && clash.is_ok() {
                let name = body.cx().show_symbol(name);
                let error = op.loc().error(format!("the symbol `{name}` is defined twice"));
                clash = Err(error.with_note(body.op(first).loc(), "the first definition is here"));
            }
        }
        (table, clash)
    }

    /// The op that defines the string `name`.
    pub fn get(&self, name: Attr) -> Option<Op> {
        self.ops.get(&name).copied()
    }

    pub fn lookup<'a>(&self, body: &'a Body, name: Attr) -> Option<OpRef<'a>> {
        self.get(name).map(|op| body.op(op))
    }

    /// `stem`, or else the first of `stem_1`, `stem_2`, ... that names no symbol.
    pub fn unused_name(&self, cx: &Context, stem: &str) -> Attr {
        let mut name = cx.string(stem);
        let mut count = 0;
        while self.ops.contains_key(&name) {
            count += 1;
            name = cx.string(&format!("{stem}_{count}"));
        }
        name
    }

    pub fn insert(&mut self, name: Attr, op: Op) {
        self.ops.insert(name, op);
    }

    pub fn remove(&mut self, name: Attr) {
        self.ops.remove(&name);
    }
}

/// Visits the path of each symbol reference in `attr`.
pub fn for_each_reference(cx: &Context, attr: Attr, visit: &mut dyn FnMut(&[Attr])) {
    match &*attr.view(cx) {
        AttrData::SymbolRef(path) => visit(path),
        other => other.for_each_part(|_| (), |part| for_each_reference(cx, part, visit)),
    }
}
