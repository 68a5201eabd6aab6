//! The `ub` dialect: values and places whose use is undefined.

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

pub static DIALECT: Dialect = Dialect {
    families: &[UB],
    attrs: &[PoisonAttr::DEF],
    constant: Some(materialize),
    ..Dialect::named("ub")
};

records! {
    /// `#ub.poison`, the constant that `ub.poison` is.
    attr PoisonAttr = "ub.poison" {};
}

ops! {
    family UB;

    shape { props { value: PoisonAttr<'static> } results { result: ANY } }
    /// A value that nothing may depend on.
    op Poison = "ub.poison" {
        traits: [Pure, ConstantLike],
        parse: parse_poison,
        print: print_poison,
    }

    shape {}
    /// Ends a block that never runs.
    op Unreachable = "ub.unreachable" { traits: [Terminator], syntax: "attr-dict" }
}

/// Builds a poison value.
pub fn poison(b: &mut Builder, ty: Type) -> Value {
    Poison::build(b, ty, PoisonAttr::make(b.cx))
}

pub fn is_poison(body: &Body, value: Value) -> bool {
    body.defined_by::<Poison>(value).is_some()
}

pub(crate) fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    PoisonAttr::get(b.cx, value).map(|_| Poison::build(b, ty, value))
}

fn parse_poison(p: &mut Parser, state: &mut OpState) -> Result {
    p.attr_dict(state)?;
    let value = if p.at("<") { p.between("<", ">", Parser::attr)? } else { PoisonAttr::make(p.cx) };
    state.set(p.cx, Poison::PROPS.value, value);
    p.colon_type().map(|ty| state.results.push(ty))
}

fn print_poison(p: &mut Printer, op: OpRef) {
    p.attr_dict(op, &["value"]).text(" : ").ty(op.result_type());
}
