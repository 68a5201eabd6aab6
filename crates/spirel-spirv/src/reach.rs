//! What an entry point reaches: the variables that it, or anything that it calls, refers to.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::SymbolTable;
use spirel_ir::prelude::*;

use crate::extended::{AnyOp, arguments_of};
use crate::{AddressOf, FunctionCall, GlobalVariable};

/// The references among the symbols of a `spirv.module`. Build it once for all entry points.
pub struct References<'a> {
    module: &'a Body,
    symbols: SymbolTable,
    /// The symbols that each function names itself.
    direct: FxHashMap<Op, Vec<Attr>>,
}

impl<'a> References<'a> {
    /// `module` is the body of a `spirv.module`.
    pub fn of(module: &'a Body) -> Self {
        let members = module.entry().into_iter().flat_map(|block| block.ops());
        let functions = members.filter(|op| op.has_regions()).collect();
        let direct =
            module.cx().map_parallel(functions, module.weight(), |op| (op.id, names_in(op)));
        Self::with_names(module, direct)
    }

    /// The same for a caller that knows already what some functions name.
    pub(crate) fn with_names(module: &'a Body, direct: Vec<(Op, Vec<Attr>)>) -> Self {
        Self { module, symbols: SymbolTable::of(module), direct: direct.into_iter().collect() }
    }

    pub fn symbol(&self, name: Attr) -> Option<OpRef<'a>> {
        self.symbols.lookup(self.module, name)
    }

    /// The variables among `roots` and those that the other roots reach, each once, the nearest first.
    pub fn variables(&self, roots: impl IntoIterator<Item = Attr>) -> Vec<GlobalVariable<'a>> {
        let mut queue: Vec<Attr> = roots.into_iter().collect();
        let mut seen = FxHashSet::default();
        let mut variables = Vec::new();
        let mut next = 0;
        while let Some(&name) = queue.get(next) {
            next += 1;
            let Some(symbol) = self.symbol(name).filter(|_| seen.insert(name)) else { continue };
            if let Some(variable) = symbol.cast::<GlobalVariable>() {
                variables.push(variable);
            } else if let Some(names) = self.direct.get(&symbol.id) {
                queue.extend_from_slice(names);
            } else {
                queue.extend(names_in(symbol));
            }
        }
        variables
    }
}

/// The symbols that a function names itself.
fn names_in(function: OpRef) -> Vec<Attr> {
    let mut names = Vec::new();
    function.walk_deep(&mut |op| add_names(op, &mut names));
    names
}

/// Adds the variables and the functions that `op` itself names.
#[inline(always)]
pub(crate) fn add_names(op: OpRef, names: &mut Vec<Attr>) {
    match op.kind() {
        AddressOf::KIND => names.push(AddressOf(op).variable()),
        FunctionCall::KIND => names.push(FunctionCall(op).callee()),
        AnyOp::KIND => add_named_arguments(op, names),
        _ => {}
    }
}

#[inline(never)]
fn add_named_arguments(op: OpRef, names: &mut Vec<Attr>) {
    names.extend(arguments_of(op).iter().filter_map(|it| it.as_flat_symbol(op.cx())));
}
