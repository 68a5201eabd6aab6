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
use std::sync::atomic::{AtomicU64, Ordering};

use spirel_ir::{BlockRef, Body, OpRef, Source};

pub use self::rewriter::Rewriter;
use crate::{Error, Location, Module};

/// An op of a module.
#[derive(Clone, Copy)]
pub struct Op<'a> {
    op: OpRef<'a>,
    walk: &'a Walk<'a>,
}

/// A result of an op, or an argument of a block. It has a meaning only within its own function,
/// and during the walk that gave it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    value: spirel_ir::Value,
    /// The address of its body, which stays in place during a walk.
    body: usize,
    walk: u64,
}

/// One visit to all ops of a module.
struct Walk<'a> {
    source: &'a Source,
    /// Tells its values from those of other walks.
    id: u64,
}

impl<'a> Walk<'a> {
    fn new(source: &'a Source) -> Self {
        static WALKS: AtomicU64 = AtomicU64::new(0);
        Self { source, id: WALKS.fetch_add(1, Ordering::Relaxed) }
    }

    fn wrap(&self, body: &Body, value: spirel_ir::Value) -> Value {
        Value { value, body: std::ptr::from_ref(body).addr(), walk: self.id }
    }

    /// `value` as `body` knows it, if it is from there.
    fn find(&self, body: &Body, value: Value) -> Option<spirel_ir::Value> {
        Some(value.value)
            .filter(|&own| value == self.wrap(body, own) && own.index() < body.value_bound())
    }
}

/// Lets `visit` see `op` as a user does.
pub(crate) fn with_op(op: OpRef, source: &Source, visit: impl FnOnce(Op<'_>)) {
    visit(Op { op, walk: &Walk::new(source) });
}

impl Module {
    /// Visits every op, each before those in its regions.
    pub fn walk(&self, mut visit: impl FnMut(Op<'_>)) {
        let walk = Walk::new(&self.source);
        self.ir.op().walk_deep(&mut |op| visit(Op { op, walk: &walk }));
    }
}

impl<'a> Op<'a> {
    /// Its name, such as `arith.addf`.
    pub fn name(self) -> &'a str {
        self.op.name()
    }

    /// Its operands, in order.
    pub fn operands(self) -> Vec<Value> {
        self.op.operands().iter().map(|&value| self.walk.wrap(self.op.body, value)).collect()
    }

    /// Its results, in order.
    pub fn results(self) -> Vec<Value> {
        self.op.results().map(|value| self.walk.wrap(self.op.body, value)).collect()
    }

    /// The arguments of the blocks in its regions, in order: a function's parameters, or a loop's
    /// index and what it carries.
    pub fn block_arguments(self) -> Vec<Value> {
        let blocks = self.op.regions().flat_map(|region| region.blocks());
        let of = |block: BlockRef<'a>| {
            block.arguments().iter().map(move |&value| self.walk.wrap(block.body, value))
        };
        blocks.flat_map(of).collect()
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
        self.find(value).map(|(body, value)| self.op.cx().text_of(body.ty(value)))
    }

    /// The op that defines a value of this op's function; none for an argument.
    pub fn definition_of(self, value: Value) -> Option<Op<'a>> {
        let (body, value) = self.find(value)?;
        body.defining_op(value).filter(|op| op.is_attached()).map(|op| Op { op, ..self })
    }

    /// The op of each use of a value of this op's function.
    pub fn users_of(self, value: Value) -> Vec<Op<'a>> {
        let users = self.find(value).into_iter().flat_map(|(body, value)| body.users(value));
        users.map(|op| Op { op, ..self }).collect()
    }

    /// Its place in the source, if it came from text.
    pub fn location(self) -> Option<Location> {
        Location::of(self.op.loc(), self.op.cx(), self.walk.source)
    }

    /// An error at its place in the source.
    pub fn error(self, message: impl fmt::Display) -> Error {
        Error::at(&self.op.error(message), self.op.cx(), self.walk.source)
    }

    /// Looks in the function that it is in, and in the one that it is.
    fn find(self, value: Value) -> Option<(&'a Body, spirel_ir::Value)> {
        let mut bodies = [self.op.body].into_iter().chain(self.op.nested());
        bodies.find_map(|body| Some((body, self.walk.find(body, value)?)))
    }
}

impl fmt::Debug for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_tuple("Op").field(&self.name()).finish()
    }
}

/// The op and all in it, as MLIR text.
impl fmt::Display for Op<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&spirel_ir::text::print(self.op, &Default::default()))
    }
}
