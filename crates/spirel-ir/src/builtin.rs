//! The builtin dialect.

use crate::prelude::*;
use crate::types::FunctionType;
use crate::{Dialect, NamedAttr};

pub static DIALECT: Dialect = Dialect { families: &[BUILTIN], ..Dialect::named("builtin") };

ops! {
    family BUILTIN;

    shape {
        options { sym_name: Option<prop::SymbolName>, sym_visibility: Option<prop::Str> }
        regions { contents: ONE_BLOCK }
    }
    /// Holds functions, globals and other modules.
    op ModuleOp = "builtin.module" {
        traits: [Isolated, NoTerminator, NoRegionArguments, GraphRegions, HoldsSymbols, DefinesSymbol, AffineScope],
        default_dialect: "builtin",
        syntax: "($sym_name^)? attr-dict-with-keyword $contents",
        verify: verify_module,
    }

    shape {
        operands { inputs: [ANY] }
        results { outputs: [ANY] }
    }
    /// Stands where a partial conversion has left the two sides of a value with different types.
    op UnrealizedCast = "builtin.unrealized_conversion_cast" {
        traits: [Pure],
        syntax: "($inputs^ `:` type($inputs))? `to` type($outputs) attr-dict",
        verify: verify_cast,
        fold: fold_cast,
    }
}

ops! {
    family UNREGISTERED;

    shape {
        operands { inputs: [ANY] }
        props { op_name: prop::Str }
        options { properties: Option<prop::Any> }
        results { outputs: [ANY] }
        regions { bodies: [ANY_BLOCKS] }
        successors { targets: [BLOCK] }
    }
    /// Any op of a dialect that is not known. It has only the generic form.
    op Unregistered = "builtin.unregistered" { traits: [KeepsConstants] }
}

fn verify_module(v: &Verifier, op: OpRef) -> Result {
    let has_dialect =
        |entry: &&NamedAttr| entry.name.as_bytes(v.cx).is_some_and(|name| name.contains(&b'.'));
    match op.attrs().as_dict(v.cx).unwrap_or_default().iter().find(|entry| !has_dialect(entry)) {
        Some(odd) => Err(
            op.error(format!("has the attribute {}, a name with no dialect", v.cx.show(odd.name)))
        ),
        None => Ok(()),
    }
}

fn verify_cast(_: &Verifier, op: OpRef) -> Result {
    ensure!(op.results().len() > 0, op, "needs a result");
    Ok(())
}

fn fold_cast(op: OpRef) -> Option<Folded> {
    match *UnrealizedCast(op).originals()? {
        [original] => Some(Folded::Value(original)),
        _ => None,
    }
}

impl<'a> UnrealizedCast<'a> {
    /// The values that a chain of casts has started from, if this one gives their types back.
    pub fn originals(self) -> Option<&'a [crate::Value]> {
        // A graph region may hold a ring of casts.
        const LONGEST_CHAIN: usize = 64;
        let op = self.0;
        let mut inputs = op.operands();
        for _ in 0..LONGEST_CHAIN {
            if inputs.iter().map(|&input| op.ty(input)).eq(op.result_types()) {
                return Some(inputs);
            }
            let earlier = op.body.defined_by::<UnrealizedCast>(*inputs.first()?)?.0;
            if !earlier.results().eq(inputs.iter().copied()) {
                return None;
            }
            inputs = earlier.operands();
        }
        None
    }

    /// Whether it only gives an integer, or each in a vector, another signedness.
    pub fn changes_only_signedness(self) -> bool {
        let op = self.0;
        let cx = op.cx();
        let (&[input], 1) = (op.operands(), op.results().len()) else { return false };
        let from = op.ty(input);
        let to = op.result_type();
        let width =
            |ty: crate::Type| if ty.is_vector(cx) { ty.scalar(cx) } else { ty }.int_width(cx);
        from.shape(cx) == to.shape(cx) && width(from).is_some() && width(from) == width(to)
    }
}

impl<'a> OpRef<'a> {
    /// The type of a function-like op.
    pub fn signature(self) -> Option<&'a FunctionType> {
        self.attr("function_type")?.as_type(self.cx())?.as_function(self.cx())
    }

    /// The dictionary on an argument of a function-like op.
    pub fn argument_attrs(self, index: usize) -> Attr {
        let dicts = self.attr("arg_attrs").and_then(|attr| attr.as_array(self.cx()));
        dicts.and_then(|dicts| dicts.get(index).copied()).unwrap_or(Attr::EMPTY_DICT)
    }
}
