//! Walking and rewriting a [`Module`], for passes of your own.
//!
//! Ops, types and attributes go by the names and the text that they have in MLIR's generic form.
//!
//! ```
//! let mut module = spirel::Module::parse(
//!     "func.func @f(%x: i32) -> i32 {
//!        %y = arith.addi %x, %x : i32
//!        return %y : i32
//!      }",
//! )?;
//! module.rewrite(|rewriter| {
//!     let op = rewriter.op();
//!     if let ("arith.addi", &[x, y]) = (op.name(), &op.operands()[..]) && x == y {
//!         let one = rewriter.insert("arith.constant", &[], &["i32"], &[("value", "1 : i32")])?;
//!         let doubled = rewriter.insert("arith.shli", &[x, one[0]], &["i32"], &[])?;
//!         rewriter.replace(&doubled)?;
//!     }
//!     Ok(())
//! })?;
//! assert!(module.to_string().contains("arith.shli"));
//! # Ok::<(), spirel::Error>(())
//! ```

mod rewriter;

use std::fmt;

use spirel_ir::{Body, OpRef, Source};

pub use self::rewriter::Rewriter;
use crate::{Error, Module};

/// An op of a module.
#[derive(Clone, Copy)]
pub struct Op<'a> {
    op: OpRef<'a>,
    source: &'a Source,
}

/// A result of an op, or an argument of a block. It has a meaning only within its own function,
/// and during the walk that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    value: spirel_ir::Value,
    /// The address of its body, which stays in place during a walk.
    body: usize,
}

impl Value {
    fn new(body: &Body, value: spirel_ir::Value) -> Self {
        Self { value, body: std::ptr::from_ref(body).addr() }
    }

    fn within(self, body: &Body) -> Option<spirel_ir::Value> {
        (self == Self::new(body, self.value) && self.value.index() < body.value_bound())
            .then_some(self.value)
    }
}

impl Module {
    /// Visits every op, each before those in its regions.
    pub fn walk(&self, mut visit: impl FnMut(Op<'_>)) {
        self.ir.op().walk_deep(&mut |op| visit(Op { op, source: &self.source }));
    }
}

impl<'a> Op<'a> {
    /// Its name, such as `arith.addf`.
    pub fn name(self) -> &'a str {
        self.op.name()
    }

    /// Its operands, in order.
    pub fn operands(self) -> Vec<Value> {
        self.op.operands().iter().map(|&value| Value::new(self.op.body, value)).collect()
    }

    /// Its results, in order.
    pub fn results(self) -> Vec<Value> {
        self.op.results().map(|value| Value::new(self.op.body, value)).collect()
    }

    /// The text of one of its properties or attributes, such as `1 : i32`.
    pub fn attribute(self, name: &str) -> Option<String> {
        self.op.attr(name).map(|attr| self.op.cx().text_of(attr))
    }

    /// The op around it, within its function.
    pub fn parent(self) -> Option<Op<'a>> {
        self.op.parent().map(|op| Op { op, ..self })
    }

    /// The ops that are directly in its regions, in order.
    pub fn children(self) -> Vec<Op<'a>> {
        let ops =
            self.op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
        ops.map(|op| Op { op, ..self }).collect()
    }

    /// The text of the type of a value of this op's function.
    pub fn type_of(self, value: Value) -> Option<String> {
        value.within(self.op.body).map(|value| self.op.cx().text_of(self.op.ty(value)))
    }

    /// The op that defines a value of this op's function; none for an argument.
    pub fn definition_of(self, value: Value) -> Option<Op<'a>> {
        let op =
            self.op.body.defining_op(value.within(self.op.body)?).filter(|op| op.is_attached())?;
        Some(Op { op, ..self })
    }

    /// The op of each use of a value of this op's function.
    pub fn users_of(self, value: Value) -> Vec<Op<'a>> {
        let users =
            value.within(self.op.body).into_iter().flat_map(|value| self.op.body.users(value));
        users.map(|op| Op { op, ..self }).collect()
    }

    /// An error at its place in the source.
    pub fn error(self, message: impl fmt::Display) -> Error {
        Error::at(&self.op.error(message), self.op.cx(), self.source)
    }
}

impl fmt::Debug for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Op").field(&self.name()).finish()
    }
}
