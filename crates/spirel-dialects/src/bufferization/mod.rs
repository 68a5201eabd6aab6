//! The `bufferization` dialect: where tensors meet buffers.

mod buffers;
mod tensors;

use spirel_ir::interfaces::EffectKind;
use spirel_ir::prelude::*;
use spirel_ir::{Dialect, NamedAttr};

pub use self::{buffers::*, tensors::*};

pub static DIALECT: Dialect = Dialect {
    families: &[TENSORS, BUFFERS],
    verify_attrs: Some(verify_attrs),
    verify_signature_attr: Some(verify_signature_attr),
    renamed: &[("bufferization.to_memref", "`bufferization.to_buffer`")],
    ..Dialect::named("bufferization")
};

fn verify_attrs(v: &Verifier, op: OpRef) -> Result {
    let entries = op.attrs().as_dict(v.cx).into_iter().flatten();
    let names = entries.filter_map(|entry| entry.name.as_str(v.cx));
    for name in names.filter(|name| name.starts_with("bufferization.")) {
        ensure!(
            name == "bufferization.manual_deallocation",
            op,
            "has the unknown attribute `{name}`"
        );
        let manages_memory = !op.def().has_known_effects()
            || op
                .effects()
                .any(|effect| matches!(effect.kind, EffectKind::Allocate | EffectKind::Free));
        ensure!(manages_memory, op, "neither allocates nor frees, so it takes no `{name}`");
    }
    Ok(())
}

fn verify_signature_attr(function: OpRef, _: Type, entry: NamedAttr, of_result: bool) -> Result {
    let cx = function.cx();
    let Some(name) = entry.name.as_str(cx).filter(|_| !of_result) else { return Ok(()) };
    let (fits, wanted) = match name {
        "bufferization.writable" => {
            ensure!(
                !function.region(0).is_empty(),
                function,
                "has no body, so it takes no `{name}`"
            );
            (entry.value.as_bool().is_some(), "`true` or `false`")
        }
        "bufferization.access" => (
            matches!(entry.value.as_str(cx), Some("none" | "read" | "write" | "read-write")),
            "\"none\", \"read\", \"write\" or \"read-write\"",
        ),
        "bufferization.buffer_layout" => (
            matches!(entry.value.data(cx), AttrData::AffineMap(_) | AttrData::Strided(..)),
            "the layout of a memref",
        ),
        _ => {
            return Err(
                function.error(format!("has the unknown attribute `{name}` on an argument"))
            );
        }
    };
    ensure!(fits, function, "needs {wanted} as `{name}`");
    Ok(())
}
