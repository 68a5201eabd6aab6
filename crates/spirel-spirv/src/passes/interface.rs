//! The global variables that an entry point lists.

use spirel_ir::attrs::AttrList;
use spirel_ir::grammar::{StorageClass, Version};
use spirel_ir::prelude::*;

use crate::{EntryPoint, GlobalVariable, References};

/// Makes each entry point list what `version` demands: the inputs and outputs that it uses, and
/// from 1.4 on its other variables too. `module` is the body of a `spirv.module`. `names` has what
/// some of its functions name, if the caller knows that.
pub(super) fn fit_interfaces(module: &mut Body, version: Version, names: Vec<(Op, Vec<Attr>)>) {
    let references = References::with_names(module, names);
    let members = module.entry().into_iter().flat_map(|block| block.ops());
    let entries = members.filter_map(OpRef::cast::<EntryPoint>).collect();
    let fitted = module.cx().map_parallel(entries, module.op_bound(), |entry| {
        // What it lists already stays, used or not.
        let roots = entry.interface().into_iter().chain([entry.function()]);
        let interface: AttrList = references
            .variables(roots)
            .into_iter()
            .filter(|&variable| version >= Version::V1_4 || is_input_or_output(variable))
            .map(GlobalVariable::sym_name)
            .collect();
        (entry.id, interface)
    });
    for (entry, interface) in fitted {
        module.set_prop(entry, EntryPoint::PROPS.interface, interface);
    }
}

fn is_input_or_output(variable: GlobalVariable) -> bool {
    matches!(
        variable.ty().as_pointer(variable.cx()),
        Some((_, StorageClass::Input | StorageClass::Output))
    )
}
