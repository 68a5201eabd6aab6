//! Pieces of syntax that ops of several families share.

use spirel_ir::attrs::AttrList;
use spirel_ir::def::prop::{Form, Prop};
use spirel_ir::grammar::MemoryAccess;
use spirel_ir::prelude::*;
use spirel_ir::text::{Arg, Directive};

use crate::props::Alignment;

pub(crate) const UNARY: &str = "$operand `:` type($operand) attr-dict";
pub(crate) const UNIFORM: &str = "operands attr-dict `:` type($result)";

/// An enumerant in quotes.
pub(crate) fn quoted<E: Enumeration>(p: &mut Parser) -> Result<E> {
    expect_quote(p, E::DEF.name)?;
    p.enumerant()
}

fn expect_quote(p: &Parser, enumeration: &str) -> Result {
    if p.peek() == b'"' {
        Ok(())
    } else {
        Err(p.expected(&format!("a value of `{enumeration}` in quotes")))
    }
}

/// A space, and an enumerant in quotes.
pub(crate) fn print_quoted<'p, 'a>(
    p: &'p mut Printer<'a>,
    value: impl Enumeration,
) -> &'p mut Printer<'a> {
    p.text(" \"").enumerant(value).text("\"")
}

/// A property that is an enumerant in quotes.
pub(crate) const QUOTED: Directive =
    Directive { name: "Quoted", parse: parse_quoted_prop, print: print_quoted_prop };

/// `["Flag|Flag"]` for an optional property, or nothing.
pub(crate) const FLAGS: Directive = Directive {
    name: "Flags",
    parse: |p, draft, args| {
        if p.at("[") { p.between("[", "]", |p| parse_quoted_prop(p, draft, args)) } else { Ok(()) }
    },
    print: |p, op, args| {
        if op.props()[args[0].index()].is_some() {
            print_quoted_prop(p.text("["), op, args);
            p.text("]");
        }
    },
};

fn parse_quoted_prop(p: &mut Parser, draft: &mut Draft, args: &[Arg]) -> Result {
    let at = args[0].index();
    let Form::Enum(def) = draft.state.def.props[at].kind.form else {
        unreachable!("the directive is for enumerations")
    };
    expect_quote(p, def.name)?;
    draft.state.props[at] = Some(p.cx.intern_attr(AttrData::Enum(def, p.enum_bits(def)?)));
    Ok(())
}

fn print_quoted_prop(p: &mut Printer, op: OpRef, args: &[Arg]) {
    if let Some(&AttrData::Enum(def, bits)) =
        op.props()[args[0].index()].map(|attr| attr.data(p.cx))
    {
        p.text("\"").enum_cases(def, bits).text("\"");
    }
}

/// The items of an array property, each after a comma: symbol references or i32 numbers.
pub(crate) const TRAILING: Directive = Directive {
    name: "Trailing",
    parse: |p, draft, args| {
        let mut items = AttrList::new();
        while p.eat(",") {
            items.push(p.attr_of_type(Some(Type::I32))?);
        }
        draft.state.props[args[0].index()] = Some(p.cx.array(items));
        Ok(())
    },
    print: |p, op, args| {
        items(op, args[0]).iter().for_each(|&item| _ = p.text(", ").untyped_attr(item))
    },
};

/// `@a, @b` for an array property.
pub(crate) const SYMBOLS: Directive = Directive {
    name: "Symbols",
    parse: |p, draft, args| {
        let mut items = AttrList::new();
        if !p.at(")") {
            p.separated(|p| p.symbol_ref().map(|item| items.push(item)))?;
        }
        draft.state.props[args[0].index()] = Some(p.cx.array(items));
        Ok(())
    },
    print: |p, op, args| _ = p.separated(items(op, args[0]).iter().copied(), Printer::attr),
};

fn items(op: OpRef<'_>, array: Arg) -> &[Attr] {
    op.props()[array.index()].and_then(|attr| attr.as_array(op.cx())).unwrap_or_default()
}

/// The two properties that describe one access to memory.
pub(crate) struct AccessProps(pub Prop<Option<MemoryAccess>>, pub Prop<Option<Alignment>>);

impl AccessProps {
    /// `["Volatile|Aligned", 4]`, or nothing.
    pub fn parse(self, p: &mut Parser, state: &mut OpState) -> Result {
        if !p.eat("[") {
            return Ok(());
        }
        let access: MemoryAccess = quoted(p)?;
        state.set(p.cx, self.0, Some(access));
        if access.contains(MemoryAccess::Aligned) {
            p.expect(",")?;
            p.prop(state, self.1)?;
        }
        p.expect("]")
    }

    pub fn print(self, p: &mut Printer, op: OpRef) {
        let Some(access) = op.get(self.0) else { return };
        p.text(" [\"").enumerant(access).text("\"");
        if let Some(bytes) = op.get(self.1) {
            p.text(", ").number(bytes);
        }
        p.text("]");
    }
}
