//! Buffers that belong to a module.

use spirel_ir::prelude::*;
use spirel_ir::prop_types;
use spirel_ir::text::{Arg, Directive};

use crate::rules::{Alignment, check_type};

prop_types! {
    /// The type of a global.
    StaticMemRef<'a>: Type = "a memref type of static shape", Full,
        |cx, attr| attr.as_type(cx).filter(|&ty| is_static_memref(cx, ty)),
        |cx, ty| cx.type_attr(ty);
}

const STATIC_MEMREF: Constraint = Constraint::new("a memref of static shape", is_static_memref);

ops! {
    family GLOBAL;

    shape {
        props { sym_name: prop::SymbolName, memref_type = "type": StaticMemRef }
        options {
            sym_visibility: Option<prop::Str>,
            initial_value: Option<prop::Any>,
            constant: prop::Flag,
            alignment: Option<Alignment>,
        }
    }
    /// A named buffer. An `initial_value` of `unit` leaves it uninitialized; with none it is
    /// external.
    op Global = "memref.global" {
        traits: [DefinesSymbol],
        syntax: "($sym_visibility^)? (`constant` $constant^)? $sym_name \
                 `:` custom<TypeAndValue>($memref_type, $initial_value) attr-dict",
        directives: &[
            Directive { name: "TypeAndValue", parse: parse_contents, print: print_contents },
        ],
        verify: verify_global,
    }

    shape { props { name: prop::FlatSymbol } results { result: STATIC_MEMREF } }
    /// The buffer that a `memref.global` names.
    op GetGlobal = "memref.get_global" {
        traits: [Pure],
        global: |op| GetGlobal(op).name(),
        syntax: "$name `:` type($result) attr-dict",
        verify: verify_get_global,
    }
}

fn is_static_memref(cx: &Context, ty: Type) -> bool {
    ty.as_memref(cx).is_some_and(|memref| memref.has_static_shape())
}

/// The type of the constant that fills a memref.
fn contents_type(cx: &Context, memref: Type) -> Option<Type> {
    memref.as_memref(cx).map(|memref| cx.tensor_type(&memref.shape, memref.element))
}

fn parse_contents(p: &mut Parser, draft: &mut Draft, _: &[Arg]) -> Result {
    let cx = p.cx;
    let loc = p.loc();
    let ty = p.ty()?;
    ensure!(
        is_static_memref(cx, ty),
        loc,
        "expected a memref of static shape, but found {}",
        cx.show(ty)
    );
    draft.state.set(cx, Global::PROPS.memref_type, ty);
    if p.eat("=") {
        let value = if p.eat("uninitialized") {
            Attr::UNIT
        } else {
            p.attr_of_type(contents_type(cx, ty))?
        };
        draft.state.set(cx, Global::PROPS.initial_value, Some(value));
    }
    Ok(())
}

fn print_contents(p: &mut Printer, op: OpRef, _: &[Arg]) {
    p.ty(Global(op).memref_type());
    match Global(op).initial_value() {
        None => p,
        Some(Attr::UNIT) => p.text(" = uninitialized"),
        Some(value) => p.text(" = ").untyped_attr(value),
    };
}

fn verify_global(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let global = Global(op);
    let Some(value) = global.initial_value().filter(|&value| value != Attr::UNIT) else {
        return Ok(());
    };
    let form = |ty: Type| (ty.shape(cx), ty.element(cx));
    ensure!(
        value.as_bytes(cx).is_none() && value.ty(cx).map(form) == Some(form(global.memref_type())),
        op,
        "needs elements that fill {}, not {}",
        cx.show(global.memref_type()),
        cx.show(value)
    );
    Ok(())
}

fn verify_get_global(v: &Verifier, op: OpRef) -> Result {
    let name = GetGlobal(op).name();
    let global = v.lookup(&[name]).and_then(OpRef::cast::<Global>).ok_or_else(|| {
        op.error(format!(
            "refers to `{}`, which is no `memref.global` here",
            v.cx.show_symbol(name)
        ))
    })?;
    check_type(op, "its type", op.result_type(), global.memref_type())
}
