//! The global variables that an entry point lists.

use crate::extended::{AnyOp, arguments_of};
use crate::{AddressOf, EntryPoint, FunctionCall, GlobalVariable};
use rustc_hash::{FxHashMap, FxHashSet};
use spirel_ir::SymbolTable;
use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::{StorageClass, Version};
use spirel_ir::prelude::*;

/// Makes each entry point list what `version` demands: the inputs and outputs that it uses, and
/// from 1.4 on its other variables too. `module` is the body of a `spirv.module`.
pub(super) fn fit_interfaces(module: &mut Body, version: Version) {
    let ops = module.entry().into_iter().flat_map(|block| block.ops());
    let functions = ops.clone().filter(|op| op.has_regions()).collect();
    let of_function =
        module.cx().map_parallel(functions, module.weight(), |op| (op.id, names_in(op)));
    let uses = Uses {
        module,
        symbols: SymbolTable::of(module),
        of_function: of_function.into_iter().collect(),
    };
    let entries = ops.filter_map(OpRef::cast);
    let fitted: Vec<_> =
        entries.map(|entry: EntryPoint| (entry.id, uses.interface(entry, version))).collect();
    for (entry, interface) in fitted {
        module.set_prop(entry, EntryPoint::PROPS.interface, interface);
    }
}

struct Uses<'a> {
    module: &'a Body,
    symbols: SymbolTable,
    /// The variables and functions that each function names itself.
    of_function: FxHashMap<Op, Vec<Attr>>,
}

impl Uses<'_> {
    fn interface(&self, entry: EntryPoint, version: Version) -> AttrList {
        let mut names = entry.interface();
        let mut seen = FxHashSet::default();
        let mut interface = AttrList::new();
        names.push(entry.function());
        let mut next = 0;
        while let Some(&name) = names.get(next) {
            next += 1;
            let Some(op) = self.symbols.lookup(self.module, name).filter(|_| seen.insert(name))
            else {
                continue;
            };
            match op.cast::<GlobalVariable>() {
                Some(variable) if version >= Version::V1_4 || is_input_or_output(variable) => {
                    interface.push(name)
                }
                Some(_) => {}
                None => match self.of_function.get(&op.id) {
                    Some(used) => names.extend_from_slice(used),
                    None => names.extend(names_in(op)),
                },
            }
        }
        interface
    }
}

fn is_input_or_output(variable: GlobalVariable) -> bool {
    matches!(
        variable.ty().as_pointer(variable.cx()),
        Some((_, StorageClass::Input | StorageClass::Output))
    )
}

fn names_in(function: OpRef) -> Vec<Attr> {
    let mut names = Vec::new();
    function.walk_deep(&mut |op| match op.kind() {
        AddressOf::KIND => names.push(AddressOf(op).variable()),
        FunctionCall::KIND => names.push(FunctionCall(op).callee()),
        AnyOp::KIND => {
            names.extend(arguments_of(op).iter().filter_map(|it| it.as_flat_symbol(op.cx())))
        }
        _ => {}
    });
    names
}
