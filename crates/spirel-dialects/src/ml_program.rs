//! The globals of the `ml_program` dialect, which hold the weights and the state of a model.

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

use crate::rules::check_type;

pub static DIALECT: Dialect =
    Dialect { families: &[GLOBALS], is_partial: true, ..Dialect::named("ml_program") };

const VISIBILITIES: [&str; 3] = ["public", "private", "nested"];

ops! {
    family GLOBALS;

    shape {
        props { sym_name: prop::SymbolName, global_type = "type": prop::AnyType }
        options { is_mutable: prop::Flag, value: Option<prop::Any>, sym_visibility: Option<prop::Str> }
    }
    /// A named value, which keeps what is stored in it from one call to the next.
    op Global = "ml_program.global" {
        traits: [DefinesSymbol],
        parse: parse_global,
        print: print_global,
        verify: verify_global,
    }

    shape {
        props { global: prop::SymbolPath }
        results { result: ANY }
        with { syntax: "$global `:` type($result) attr-dict", names: name_after_global }
    }
    /// The value that a global has now.
    op GlobalLoad = "ml_program.global_load" {
        traits: [SideEffects],
        verify: |v, op| accessed(v, op, GlobalLoad(op).global(), op.result_type()).map(drop),
    }
    /// The value of a global that is not mutable.
    op GlobalLoadConst = "ml_program.global_load_const" { traits: [Pure], verify: verify_load_const }

    shape { operands { value: ANY } props { global: prop::SymbolPath } }
    /// Gives a mutable global a new value.
    op GlobalStore = "ml_program.global_store" {
        traits: [SideEffects],
        syntax: "$global `=` $value `:` type($value) attr-dict",
        verify: verify_store,
    }
}

fn parse_global(p: &mut Parser, state: &mut OpState) -> Result {
    let cx = p.cx;
    let props = Global::PROPS;
    let visibility = VISIBILITIES.into_iter().find(|word| p.eat(word));
    let visibility = visibility.ok_or_else(|| p.expected("`public`, `private` or `nested`"))?;
    state.set(cx, props.sym_visibility, Some(cx.string(visibility)));
    state.set(cx, props.is_mutable, p.eat("mutable"));
    state.set(cx, props.sym_name, p.symbol_name()?);
    if p.at("(") {
        state.set(cx, props.value, Some(p.between("(", ")", Parser::attr)?));
    }
    state.set(cx, props.global_type, p.colon_type()?);
    p.attr_dict(state)
}

fn print_global(p: &mut Printer, op: OpRef) {
    let global = Global(op);
    let visibility = global.sym_visibility().and_then(|word| word.as_str(op.cx()));
    p.text(" ").text(visibility.unwrap_or("public"));
    p.text(if global.is_mutable() { " mutable " } else { " " }).symbol(global.sym_name());
    if let Some(value) = global.value() {
        p.text("(").attr(value).text(")");
    }
    p.text(" : ").ty(global.global_type());
    p.attr_dict(op, &["sym_name", "type", "is_mutable", "value", "sym_visibility"]);
}

fn name_after_global(namer: &mut Namer, op: OpRef) {
    // Both loads have the same property.
    if let Some(name) = GlobalLoad(op).global().last().and_then(|name| name.as_str(op.cx())) {
        namer.name(op.result(0), name);
    }
}

fn verify_global(_: &Verifier, op: OpRef) -> Result {
    let global = Global(op);
    ensure!(
        global.is_mutable() || global.value().is_some(),
        op,
        "is not mutable, so it needs a value"
    );
    Ok(())
}

/// The global at `path`, which must have the type `ty`.
fn accessed<'a>(v: &Verifier<'a>, op: OpRef, path: &[Attr], ty: Type) -> Result<Global<'a>> {
    let global = v.lookup(path).and_then(OpRef::cast::<Global>).ok_or_else(|| {
        let name = v.cx.show_symbol(path[path.len() - 1]);
        op.error(format!("refers to `{name}`, which is no `ml_program.global` here"))
    })?;
    check_type(op, "its type", ty, global.global_type())?;
    Ok(global)
}

fn verify_load_const(v: &Verifier, op: OpRef) -> Result {
    let global = accessed(v, op, GlobalLoadConst(op).global(), op.result_type())?;
    ensure!(!global.is_mutable(), op, "cannot read a mutable global");
    Ok(())
}

fn verify_store(v: &Verifier, op: OpRef) -> Result {
    let store = GlobalStore(op);
    let global = accessed(v, op, store.global(), op.ty(store.value()))?;
    ensure!(global.is_mutable(), op, "cannot change a global that is not mutable");
    Ok(())
}
