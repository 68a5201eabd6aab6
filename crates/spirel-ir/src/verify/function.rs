//! The rules that all function-like ops share.

use crate::{OpRef, Result, Type, ensure};

pub(super) fn check(op: OpRef) -> Result {
    let cx = op.cx();
    let Some(signature) = op.signature() else { return Ok(()) };
    check_attrs(op, "arg_attrs", &signature.inputs, false)?;
    check_attrs(op, "res_attrs", &signature.results, true)?;
    let Some(entry) = op.region(0).entry() else { return Ok(()) };
    // A GPU function's block has its attributions as further arguments.
    let matches =
        entry.argument_types().take(signature.inputs.len()).eq(signature.inputs.iter().copied());
    ensure!(
        matches,
        op,
        "takes ({}), but its entry block takes ({})",
        cx.show_types(signature.inputs.iter().copied()),
        cx.show_types(entry.argument_types())
    );
    Ok(())
}

fn check_attrs(op: OpRef, name: &str, types: &[Type], of_results: bool) -> Result {
    let cx = op.cx();
    let Some(dicts) = op.attr(name).and_then(|attr| attr.as_array(cx)) else { return Ok(()) };
    ensure!(
        dicts.len() == types.len(),
        op,
        "needs {} entries in `{name}`, not {}",
        types.len(),
        dicts.len()
    );
    for (dict, &ty) in dicts.iter().zip(types) {
        for &entry in dict.as_dict(cx).unwrap_or_default() {
            let prefixed = entry.name.as_bytes(cx).is_some_and(|name| name.contains(&b'.'));
            ensure!(
                prefixed,
                op,
                "has {} in its signature, a name with no dialect",
                cx.show(entry.name)
            );
            if let Some(verify) =
                cx.dialect_of_attr(entry.name).and_then(|d| d.verify_signature_attr)
            {
                verify(op, ty, entry, of_results)?;
            }
        }
    }
    Ok(())
}
