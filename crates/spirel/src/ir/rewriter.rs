//! Editing a module one op at a time.

use std::fmt;

use spirel_ir::def::Layout;
use spirel_ir::text::{Parser, parse_fragment};
use spirel_ir::{Attr, Body, OpDef, OpState, Position, check_shape};

use super::{Op, Value, Walk};
use crate::{Error, ErrorKind, Module, Result};

/// Stands at one op of a module that [`Module::rewrite`] is visiting.
pub struct Rewriter<'a> {
    body: &'a mut Body,
    op: spirel_ir::Op,
    walk: &'a Walk<'a>,
    /// What takes the place of the op, once the visit to it is over.
    replacement: Option<Vec<spirel_ir::Value>>,
}

impl Module {
    /// Visits every op in the module, each before those in its regions, and lets `visit` edit around
    /// it. New ops are not visited.
    ///
    /// If `visit` fails, or the result does not verify, nothing has changed.
    pub fn rewrite(
        &mut self,
        mut visit: impl FnMut(&mut Rewriter<'_>) -> Result<()>,
    ) -> Result<()> {
        let mut ir = self.ir.clone();
        rewrite_body(ir.contents_mut(), &Walk::new(&self.source), &mut visit)?;
        *self = Self::verified(ir, self.source.clone())?;
        Ok(())
    }
}

fn rewrite_body(
    body: &mut Body,
    walk: &Walk,
    visit: &mut dyn FnMut(&mut Rewriter<'_>) -> Result<()>,
) -> Result<()> {
    for op in body.all_ops() {
        if !body.op(op).is_attached() {
            continue;
        }
        let mut rewriter = Rewriter { body, op, walk, replacement: None };
        visit(&mut rewriter)?;
        match rewriter.replacement {
            Some(values) => body.replace_op(op, &values),
            None if body.op(op).nested().is_some() => {
                rewrite_body(body.nested_mut(op), walk, visit)?
            }
            None => {}
        }
    }
    Ok(())
}

fn is_segment_sizes(def: &OpDef, name: &str) -> bool {
    matches!(name, "operandSegmentSizes" | "operand_segment_sizes")
        && def.operand_layout == Layout::Segmented
}

impl Rewriter<'_> {
    /// The op being visited.
    pub fn op(&self) -> Op<'_> {
        Op { op: self.body.op(self.op), walk: self.walk }
    }

    /// Adds an op with no regions before this one, and returns its results. Types and attributes
    /// are text, as in the generic form; so are `operandSegmentSizes`, for an op that has those.
    pub fn insert(
        &mut self,
        name: &str,
        operands: &[Value],
        result_types: &[&str],
        attributes: &[(&str, &str)],
    ) -> Result<Vec<Value>> {
        let cx = self.body.cx().clone();
        let here = self.body.op(self.op);
        let def = cx
            .registry()
            .op(name)
            .filter(|def| def.regions.is_empty() && def.successors.is_empty());
        let def = def.ok_or_else(|| {
            self.refuse(format!("`{name}` is no op without regions and successors"))
        })?;
        let position = Position::before(here);
        let mut state = OpState::new(def, here.loc());
        state.operands = self.own(operands)?.into();
        for text in result_types {
            state.results.push(
                parse_fragment(&cx, text, Parser::ty)
                    .map_err(|error| self.refuse(error.message()))?,
            );
        }
        for &(name, text) in attributes {
            let attr = self.attribute(text)?;
            if is_segment_sizes(def, name) {
                let sizes = attr
                    .as_dense_array(&cx)
                    .and_then(|all| all.iter().map(|&size| size.try_into().ok()).collect());
                state.segments = sizes.ok_or_else(|| {
                    self.refuse(format!("`{name}` must be an `array<i32>` of sizes"))
                })?;
            } else {
                state.set_named(&cx, name, attr);
            }
        }
        let op = self.body.create(&mut state);
        if let Err(error) = check_shape(self.body.op(op)) {
            self.body.erase(op);
            return Err(self.refuse(error.message()));
        }
        self.body.place(op, position);
        Ok(Op { op: self.body.op(op), walk: self.walk }.results())
    }

    /// Has `values` take the place of the op's results, and removes the op when its visit ends.
    /// For an op with no results, `&[]` just removes it.
    pub fn replace(&mut self, values: &[Value]) -> Result<()> {
        let wanted = self.body.op(self.op).results().len();
        if values.len() != wanted {
            return Err(self.refuse(format!(
                "it has {wanted} results, but {} values are given",
                values.len()
            )));
        }
        self.replacement = Some(self.own(values)?);
        Ok(())
    }

    /// Replaces the op's operand number `index`.
    pub fn set_operand(&mut self, index: usize, value: Value) -> Result<()> {
        if index >= self.body.op(self.op).operands().len() {
            return Err(self.refuse(format!("it has no operand {index}")));
        }
        let value = self.own(&[value])?[0];
        self.body.set_operand(self.op, index, value);
        Ok(())
    }

    /// Sets a property or an attribute of the op from its text, or removes it.
    pub fn set_attribute(&mut self, name: &str, text: Option<&str>) -> Result<()> {
        if is_segment_sizes(self.body.op(self.op).def(), name) {
            return Err(self.refuse(format!("only a new op can have other `{name}`")));
        }
        let op = self.body.op(self.op);
        let value = text.map(|text| self.attribute(text)).transpose()?;
        let old = op.attr(name);
        let kind = op.def().prop_index(name).map(|at| op.def().props[at].kind);
        let value =
            value.and_then(|value| kind.map_or(Some(value), |kind| kind.normalize(op.cx(), value)));
        self.body.set_attr(self.op, name, value);
        check_shape(self.body.op(self.op)).map_err(|error| {
            self.body.set_attr(self.op, name, old);
            self.refuse(error.message())
        })
    }

    fn attribute(&self, text: &str) -> Result<Attr> {
        parse_fragment(self.body.cx(), text, Parser::attr)
            .map_err(|error| self.refuse(error.message()))
    }

    fn own(&self, values: &[Value]) -> Result<Vec<spirel_ir::Value>> {
        let own =
            values.iter().map(|value| self.walk.find(self.body, *value)).collect::<Option<_>>();
        own.ok_or_else(|| self.refuse("a value is from another function, or another walk"))
    }

    fn refuse(&self, why: impl fmt::Display) -> Error {
        self.op().error(format!("cannot be rewritten so: {why}")).with_kind(ErrorKind::Invalid)
    }
}

impl fmt::Debug for Rewriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Rewriter").field(&self.op()).finish()
    }
}
