//! The start of a function: constants, built-in variables and allocations, each built once.

use rustc_hash::{FxBuildHasher, FxHashMap};
use spirel_ir::grammar::BuiltIn;
use spirel_ir::{Attr, Block, Op, Position, Type, Value};

use super::Lowering;

/// Names a value that is the same all through a function.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Invariant {
    Int(Type, i64),
    Constant(Type, Attr),
    /// A vector with this new value in each lane.
    Splat(Type, Value),
    BuiltIn(BuiltIn),
    BuiltInLane(BuiltIn, i64),
    /// The variable for the `memref.global` of this name.
    Global(Attr),
}

#[derive(Default)]
pub(super) struct Prologue {
    /// The entry block of the region; none for a region with no block.
    block: Option<Block>,
    last: Option<Op>,
    values: FxHashMap<Invariant, Value>,
}

impl Prologue {
    pub fn new(block: Option<Block>, capacity: usize) -> Self {
        let values = FxHashMap::with_capacity_and_hasher(capacity, FxBuildHasher);
        Self { block, last: None, values }
    }

    pub fn last(&self) -> Option<Op> {
        self.last
    }

    /// Each value in the prologue of a piece that this has already, with the one that this has.
    pub fn repeats_in(&self, piece: &Self) -> FxHashMap<Value, Value> {
        let (splats, others): (Vec<_>, Vec<_>) =
            piece.values.iter().partition(|(key, _)| matches!(key, Invariant::Splat(..)));
        let mut repeats = FxHashMap::default();
        // A splat is a repeat only if its scalar is one.
        for (&key, &value) in others.into_iter().chain(splats) {
            let key = key.renumbered(|scalar| repeats.get(&scalar).copied());
            repeats.extend(key.and_then(|key| Some((value, *self.values.get(&key)?))));
        }
        repeats
    }

    /// Notes the invariants of a piece that has been appended.
    pub fn learn_from(&mut self, piece: Self, renumber: impl Fn(Value) -> Value) {
        for (key, value) in piece.values {
            let key = key.renumbered(|scalar| Some(renumber(scalar)));
            self.values.extend(key.map(|key| (key, renumber(value))));
        }
    }
}

impl Invariant {
    /// The key for the same value in another body, if that has what it is made of.
    fn renumbered(self, renumber: impl Fn(Value) -> Option<Value>) -> Option<Self> {
        match self {
            Self::Splat(ty, scalar) => Some(Self::Splat(ty, renumber(scalar)?)),
            other => Some(other),
        }
    }
}

impl Lowering<'_> {
    fn end_of_prologue(&self) -> Position {
        let block = self.prologue.block.expect("an op is converted inside a block");
        match self.prologue.last {
            Some(last) => Position::after(self.op(last)),
            None => Position::start(self, block),
        }
    }

    pub(super) fn move_to_prologue(&mut self, op: Op) {
        self.detach(op);
        let position = self.end_of_prologue();
        self.place(op, position);
        self.prologue.last = Some(op);
    }

    /// Runs `build` at the end of the prologue.
    pub fn in_prologue(&mut self, build: impl FnOnce(&mut Self) -> Value) -> Value {
        let position = self.end_of_prologue();
        let outer = std::mem::replace(&mut self.position, position);
        let built = build(self);
        self.position = outer;
        let last = match position.before {
            Some(next) => self.op(next).prev(),
            None => self.block(position.block).last(),
        };
        self.prologue.last = last.map(|op| op.id);
        built
    }

    /// The value for `key`, if it has been built.
    #[inline]
    pub fn invariant(&self, key: Invariant) -> Option<Value> {
        self.prologue.values.get(&key).copied()
    }

    /// The value for `key`. The first call has `build` add it to the prologue.
    #[inline]
    pub fn once(&mut self, key: Invariant, build: impl FnOnce(&mut Self) -> Value) -> Value {
        if let Some(value) = self.invariant(key) {
            return value;
        }
        let value = self.in_prologue(build);
        self.prologue.values.insert(key, value);
        value
    }
}
