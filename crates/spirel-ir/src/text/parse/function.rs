//! The syntax that function-like ops share.

use super::{Argument, Parser};
use crate::{Attr, OpState, Result, Type, ensure};

/// `(%a: i32 {attrs}) -> (f32 {attrs})`.
#[derive(Default)]
pub struct Signature<'s> {
    /// Their names are empty in a declaration that gives only types.
    pub arguments: Vec<Argument<'s>>,
    /// Each with its dictionary.
    pub results: Vec<(Type, Attr)>,
}

impl Signature<'_> {
    pub fn has_names(&self) -> bool {
        self.arguments.first().is_some_and(|first| !first.name.is_empty())
    }
}

impl<'s> Parser<'s> {
    /// Reads a signature, and sets the op's `function_type`, `arg_attrs` and `res_attrs`.
    pub fn signature(&mut self, state: &mut OpState) -> Result<Signature<'s>> {
        let cx = self.cx;
        let mut signature = Signature::default();
        self.list("(", ")", |p| {
            let loc = p.loc();
            let named = p.at_operand();
            let alike = signature.arguments.is_empty() || signature.has_names() == named;
            ensure!(alike, loc, "either all arguments have names, or none");
            signature.arguments.push(if named {
                p.argument(true)?
            } else {
                Argument {
                    name: "",
                    ty: p.ty()?,
                    attrs: p.optional_dict()?,
                    loc: p.trailing_location(loc)?,
                }
            });
            Ok(())
        })?;
        let results = &mut signature.results;
        if self.eat("->") {
            if self.at("(") {
                self.list("(", ")", |p| {
                    results.push((p.ty()?, p.optional_dict()?));
                    Ok(())
                })?;
            } else {
                results.push((self.ty()?, Attr::EMPTY_DICT));
            }
        }
        let (inputs, input_attrs): (Vec<_>, Vec<_>) =
            signature.arguments.iter().map(|a| (a.ty, a.attrs)).unzip();
        let (results, result_attrs): (Vec<_>, Vec<_>) = results.iter().copied().unzip();
        state.set_named(cx, "function_type", cx.type_attr(cx.function_type(&inputs, &results)));
        for (name, dicts) in [("arg_attrs", input_attrs), ("res_attrs", result_attrs)] {
            if dicts.iter().any(|&dict| dict != Attr::EMPTY_DICT) {
                state.set_named(cx, name, cx.array(dicts));
            }
        }
        Ok(signature)
    }

    /// The body of a function, or an empty region if none follows.
    pub fn function_body(&mut self, state: &mut OpState, signature: &Signature<'s>) -> Result {
        if !self.at("{") {
            self.empty_region(state);
            return Ok(());
        }
        let loc = self.loc();
        let arguments = if signature.has_names() { &signature.arguments[..] } else { &[] };
        let region = self.plain_region(state, arguments)?;
        let is_empty = state.nested.as_deref().unwrap_or(&self.body).region(region).is_empty();
        ensure!(!is_empty, loc, "a function's body cannot be empty; a declaration has no braces");
        Ok(())
    }
}
