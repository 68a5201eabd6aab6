//! A cursor for adding ops to a body, and for rewriting it.

use std::ops::{Deref, DerefMut};

use crate::def::prop::{Prop, PropType};
use crate::{Block, Body, Context, Loc, Op, OpDef, OpParts, OpRef, OpState, Region, Type, Value};

/// A place between two ops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub block: Block,
    /// None at the end of the block.
    pub before: Option<Op>,
}

impl Position {
    pub fn end(block: Block) -> Self {
        Self { block, before: None }
    }

    pub fn start(body: &Body, block: Block) -> Self {
        Self { block, before: body.block(block).first().map(|op| op.id) }
    }

    #[inline]
    pub fn before(op: OpRef) -> Self {
        Self { block: op.block().expect("the op is in a block").id, before: Some(op.id) }
    }

    pub fn after(op: OpRef) -> Self {
        Self { before: op.next().map(|next| next.id), ..Self::before(op) }
    }
}

/// Adds ops at `position`, with the location `loc`. It has all the editing methods of its body.
pub struct Builder<'a> {
    /// Apart from the body, so that types and attributes can be read across edits.
    pub cx: &'a Context,
    pub body: &'a mut Body,
    /// Must be set again before the next op is added, if the op that follows it is erased or moved.
    pub position: Position,
    pub loc: Loc,
}

/// An op, or the result that stands for it: what `build` returns.
pub trait Built {
    fn op(self, body: &Body) -> Op;
}

impl Built for Op {
    fn op(self, _: &Body) -> Op {
        self
    }
}

impl Built for Value {
    fn op(self, body: &Body) -> Op {
        body.defining_op(self).expect("the value is a result").id
    }
}

impl<'a> Builder<'a> {
    pub fn at_end(cx: &'a Context, body: &'a mut Body, block: Block) -> Self {
        Self { cx, body, position: Position::end(block), loc: Loc::UNKNOWN }
    }

    /// A builder that stands before `op`, with its location.
    pub fn before(cx: &'a Context, body: &'a mut Body, op: Op) -> Self {
        let position = Position::before(body.op(op));
        let loc = body.op(op).loc();
        Self { cx, body, position, loc }
    }

    /// Moves before `op`, and takes its location.
    #[inline]
    pub fn go_before(&mut self, op: Op) {
        (self.position, self.loc) = (Position::before(self.op(op)), self.op(op).loc());
    }

    /// Runs `build` at `position`, then comes back.
    pub fn at<R>(&mut self, position: Position, build: impl FnOnce(&mut Self) -> R) -> R {
        let outer = std::mem::replace(&mut self.position, position);
        let built = build(self);
        self.position = outer;
        built
    }

    pub fn insert(&mut self, state: &mut OpState) -> Op {
        let op = self.body.create(state);
        self.body.attach(op, self.position);
        op
    }

    /// Adds an op whose kind is known only at run time, and that has no region and needs no property.
    pub fn simple(&mut self, def: &'static OpDef, ty: Type, operands: &[Value]) -> Value {
        let parts =
            OpParts { results: &[&[ty]], operands: &[operands], props: &[], successors: &[] };
        let result = Value::from_u32(self.value_bound() as u32);
        let op = self.body.create_plain(def, self.loc, &parts);
        self.body.attach(op, self.position);
        result
    }

    /// Adds an op with empty regions: what each view's `build` does.
    pub fn compose(&mut self, def: &'static OpDef, parts: &OpParts) -> Op {
        let op = self.body.compose(def, self.loc, parts);
        self.body.attach(op, self.position);
        op
    }

    /// Sets a property of what `build` returned.
    pub fn set<T: PropType>(&mut self, built: impl Built, prop: Prop<T>, value: T::Value<'_>) {
        self.body.set_prop(built.op(self.body), prop, value);
    }

    /// Appends a block that has arguments of these types.
    pub fn block_with(&mut self, region: Region, types: impl IntoIterator<Item = Type>) -> Block {
        let block = self.body.add_block(region);
        for ty in types {
            self.body.add_argument(block, ty, self.loc);
        }
        block
    }

    /// Appends a block to a region of `op`, and has `fill` add its ops, given its arguments.
    pub fn fill_region<R>(
        &mut self,
        op: impl Built,
        index: usize,
        types: &[Type],
        fill: impl FnOnce(&mut Self, &[Value]) -> R,
    ) -> R {
        let region = self.op(op.op(self.body)).region(index).id;
        let block = self.block_with(region, types.iter().copied());
        let arguments = smallvec::SmallVec::<[Value; 4]>::from_slice(self.block(block).arguments());
        self.at(Position::end(block), |b| fill(b, &arguments))
    }
}

impl Deref for Builder<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Builder<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}
