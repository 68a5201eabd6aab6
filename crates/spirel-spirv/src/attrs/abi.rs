//! The attributes that tie a kernel and its arguments to the client API.

use spirel_ir::def::Fields;
use spirel_ir::grammar::StorageClass;
use spirel_ir::prelude::*;

/// The attribute of a function that holds an [`EntryPointAbi`].
pub const ENTRY_POINT_ABI: &str = "spirv.entry_point_abi";
/// The attribute of an argument that holds an [`InterfaceVarAbi`].
pub const INTERFACE_VAR_ABI: &str = "spirv.interface_var_abi";

records! {
    /// Makes a function an entry point, and says how it is launched.
    attr EntryPointAbi = "spirv.entry_point_abi" {
        workgroup_size: Option<prop::I32s>,
        subgroup_size: Option<prop::I32>,
        target_width: Option<prop::I32>,
    };
    /// Where an argument is bound: `#spirv.interface_var_abi<(0, 1), Uniform>`.
    attr InterfaceVarAbi = "spirv.interface_var_abi" {
        descriptor_set: prop::I32, binding: prop::I32, storage_class: Option<StorageClass>,
    } with { parse: parse_interface, print: print_interface };
}

fn parse_interface(p: &mut Parser, fields: &mut Fields) -> Result {
    for (field, opener) in fields.iter_mut().zip([&["<", "("][..], &[","]]) {
        opener.iter().try_for_each(|token| p.expect(token))?;
        *field = Some(p.cx.int(Type::I32, p.integer::<u32>()?.into()));
    }
    p.expect(")")?;
    if p.eat(",") {
        fields[2] = Some(p.cx.enum_attr(p.enumerant::<StorageClass>()?));
    }
    p.expect(">")
}

fn print_interface(p: &mut Printer, fields: &Fields) {
    let abi = InterfaceVarAbi(p.cx, fields);
    write!(p, "<({}, {})", abi.descriptor_set() as u32, abi.binding() as u32);
    if let Some(class) = abi.storage_class() {
        p.text(", ").enumerant(class);
    }
    p.text(">");
}
