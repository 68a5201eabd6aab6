//! Constant tensors as globals.

use rustc_hash::FxHashMap;
use spirel_dialects::memref;
use spirel_ir::{Attr, Builder, Context, SymbolTable, Type};

pub(super) struct Constants {
    symbols: SymbolTable,
    /// By the value, which has its type in it.
    names: FxHashMap<Attr, Attr>,
    undeclared: Vec<Global>,
}

struct Global {
    name: Attr,
    ty: Type,
    value: Attr,
}

impl Constants {
    pub fn new(symbols: SymbolTable) -> Self {
        Self { symbols, names: FxHashMap::default(), undeclared: Vec::new() }
    }

    /// The name of the global of the memref type `ty` that holds `value`.
    pub fn name(&mut self, cx: &Context, ty: Type, value: Attr) -> Attr {
        let number = self.names.len();
        *self.names.entry(value).or_insert_with(|| {
            let name = self.symbols.unused_name(cx, &format!("constant_{number}"));
            self.undeclared.push(Global { name, ty, value });
            name
        })
    }

    /// Adds the globals that were named since the last call where `b` stands.
    pub fn declare_new(&mut self, b: &mut Builder) {
        for Global { name, ty, value } in self.undeclared.drain(..) {
            let global = memref::Global::build(b, name, ty);
            b.set(global, memref::Global::PROPS.sym_visibility, Some(b.cx.string("private")));
            b.set(global, memref::Global::PROPS.initial_value, Some(value));
            b.set(global, memref::Global::PROPS.constant, true);
        }
    }
}
