//! Storage for ops, values, blocks and regions: flat vectors with linked lists by index.

mod append;
mod census;
mod clone;
mod constants;
mod create;
mod edit;
mod extend;
mod fetch;
mod refs;
mod room;
mod state;

use std::ops::Range;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, entity_impl};
use smallvec::SmallVec;

use self::census::Census;
pub use self::clone::Mapping;
pub use self::refs::{BlockRef, OpRef, RegionRef};
pub use self::state::{OpParts, OpState};
use crate::{Attr, Context, Loc, OpDef, Trait, Type, builtin};

macro_rules! entities {
    ($($(#[$doc:meta])* $name:ident $prefix:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(u32);
        entity_impl!($name, $prefix);

        impl $name {
            /// A small number, for dense side tables.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

entities! {
    /// An op of a [`Body`].
    Op "op";
    /// An op's result or a block's argument.
    Value "value";
    Block "block";
    Region "region";
}

/// The end of a list of uses.
const NONE: u32 = u32::MAX;

/// All that is inside one op that is isolated from above, so that a thread can own it.
///
/// Handles are valid only in the body that gave them out. Erased items keep their slots.
#[derive(Clone)]
pub struct Body {
    cx: Context,
    ops: PrimaryMap<Op, OpData>,
    values: PrimaryMap<Value, ValueData>,
    blocks: PrimaryMap<Block, BlockData>,
    regions: PrimaryMap<Region, RegionData>,
    /// Each op's operands are a run of this, and `links` runs alongside.
    operands: Vec<Value>,
    links: Vec<UseLink>,
    props: Vec<Option<Attr>>,
    /// Entry 0 is empty, and shared by all ops that need none.
    extras: Vec<Extra>,
    roots: SmallVec<[Region; 1]>,
    census: Census,
    constants: Option<constants::ConstantPool>,
    journal: Option<Vec<Op>>,
}

#[derive(Clone, Copy)]
struct Run {
    start: u32,
    length: u32,
}

impl Run {
    #[inline]
    fn of(range: Range<usize>) -> Self {
        Self { start: range.start as u32, length: (range.end - range.start) as u32 }
    }

    #[inline]
    fn range(self) -> Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

#[derive(Clone)]
struct OpData {
    def: &'static OpDef,
    loc: Loc,
    parent: PackedOption<Block>,
    prev: PackedOption<Op>,
    next: PackedOption<Op>,
    operands: Run,
    results: Run,
    first_prop: u32,
    attrs: Attr,
    extra: u32,
    /// A copy of the definition's, which saves a load in every `match`.
    kind: crate::OpKind,
}

/// What only few ops have.
#[derive(Clone, Default)]
struct Extra {
    owner: PackedOption<Op>,
    segments: SmallVec<[u32; 4]>,
    regions: SmallVec<[Region; 4]>,
    successors: SmallVec<[Block; 4]>,
    nested: Option<Box<Body>>,
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    owner: Owner,
    first_use: u32,
}

#[derive(Clone, Copy)]
enum Owner {
    Op(Op),
    Block(Block),
    /// It stands in for a value whose definition is still to come.
    Pending,
}

#[derive(Clone, Copy)]
struct UseLink {
    user: Op,
    prev: u32,
    next: u32,
}

#[derive(Clone, Default)]
struct BlockData {
    parent: PackedOption<Region>,
    prev: PackedOption<Block>,
    next: PackedOption<Block>,
    first: PackedOption<Op>,
    last: PackedOption<Op>,
    arguments: SmallVec<[Value; 4]>,
    argument_locs: SmallVec<[Loc; 4]>,
}

#[derive(Clone, Default)]
struct RegionData {
    parent: PackedOption<Op>,
    first: PackedOption<Block>,
    last: PackedOption<Block>,
}

/// One operand of one op.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Use {
    pub op: Op,
    pub index: usize,
}

/// Some results of one op.
#[derive(Clone, Debug)]
pub struct ValueRange(Range<u32>);

impl Iterator for ValueRange {
    type Item = Value;

    #[inline]
    fn next(&mut self) -> Option<Value> {
        self.0.next().map(Value)
    }

    #[inline]
    fn nth(&mut self, n: usize) -> Option<Value> {
        self.0.nth(n).map(Value)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl DoubleEndedIterator for ValueRange {
    fn next_back(&mut self) -> Option<Value> {
        self.0.next_back().map(Value)
    }
}

impl ExactSizeIterator for ValueRange {}

impl Body {
    /// A body with no region yet.
    pub fn new(cx: &Context) -> Self {
        Self {
            cx: cx.clone(),
            ops: PrimaryMap::new(),
            values: PrimaryMap::new(),
            blocks: PrimaryMap::new(),
            regions: PrimaryMap::new(),
            operands: Vec::new(),
            links: Vec::new(),
            props: Vec::new(),
            extras: vec![Extra::default()],
            roots: SmallVec::new(),
            census: Census::default(),
            constants: None,
            journal: None,
        }
    }

    #[inline]
    pub fn cx(&self) -> &Context {
        &self.cx
    }

    #[inline]
    pub fn op(&self, id: Op) -> OpRef<'_> {
        OpRef { body: self, id }
    }

    #[inline]
    pub fn block(&self, id: Block) -> BlockRef<'_> {
        BlockRef { body: self, id }
    }

    #[inline]
    pub fn region(&self, id: Region) -> RegionRef<'_> {
        RegionRef { body: self, id }
    }

    /// The regions of the op that owns this body.
    #[inline]
    pub fn roots(&self) -> &[Region] {
        &self.roots
    }

    /// The first block of the first root region: a module's contents, or a function's entry.
    #[inline]
    pub fn entry(&self) -> Option<BlockRef<'_>> {
        self.region(*self.roots.first()?).entry()
    }

    /// One more than the highest index of an op; the size for a side table.
    #[inline]
    pub fn op_bound(&self) -> usize {
        self.ops.len()
    }

    pub fn value_bound(&self) -> usize {
        self.values.len()
    }

    /// Every value that it has ever had.
    pub fn values(&self) -> ValueRange {
        ValueRange(0..self.values.len() as u32)
    }

    pub fn block_bound(&self) -> usize {
        self.blocks.len()
    }

    /// About how many ops it has, nested bodies included: a measure of work.
    pub fn weight(&self) -> usize {
        let extras = if self.census.has_isolated { &self.extras[..] } else { &[] };
        let nested = extras.iter().filter_map(|extra| extra.nested.as_deref());
        self.ops.len() + nested.map(Body::weight).sum::<usize>()
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<OpRef<'_>> {
        match self.values[value].owner {
            Owner::Op(op) => Some(self.op(op)),
            _ => None,
        }
    }

    /// The op that defines `value`, if it is of the kind `V`.
    #[inline]
    pub fn defined_by<'a, V: crate::View<'a>>(&'a self, value: Value) -> Option<V> {
        self.defining_op(value)?.cast()
    }

    /// The block that has `value` as an argument, or holds the op that defines it.
    #[inline]
    pub fn defining_block(&self, value: Value) -> Option<BlockRef<'_>> {
        match self.values[value].owner {
            Owner::Op(op) => self.op(op).block(),
            Owner::Block(block) => Some(self.block(block)),
            Owner::Pending => None,
        }
    }

    /// Which result of its op, or which argument of its block, `value` is.
    pub fn position(&self, value: Value) -> usize {
        match self.values[value].owner {
            Owner::Op(op) => (value.0 - self.ops[op].results.start) as usize,
            // Arguments are only ever appended, so their numbers ascend.
            Owner::Block(block) => {
                self.blocks[block].arguments.partition_point(|&other| other < value)
            }
            Owner::Pending => 0,
        }
    }

    pub fn value_loc(&self, value: Value) -> Loc {
        match self.values[value].owner {
            Owner::Op(op) => self.ops[op].loc,
            Owner::Block(block) => self.blocks[block].argument_locs[self.position(value)],
            Owner::Pending => Loc::UNKNOWN,
        }
    }

    /// The attribute that `value` is, if a constant op defines it.
    #[inline]
    pub fn constant(&self, value: Value) -> Option<Attr> {
        self.defining_op(value)
            .filter(|op| op.has(Trait::ConstantLike))?
            .props()
            .first()
            .copied()?
    }

    /// The number that `value` is, if it is a scalar integer constant.
    #[inline]
    pub fn constant_int(&self, value: Value) -> Option<i64> {
        self.constant(value)?.as_int(&self.cx)
    }

    #[inline]
    pub fn is_used(&self, value: Value) -> bool {
        self.values[value].first_use != NONE
    }

    pub fn has_one_use(&self, value: Value) -> bool {
        self.is_used(value) && self.uses(value).nth(1).is_none()
    }

    /// The uses of `value`, the latest first.
    pub fn uses(&self, value: Value) -> impl Iterator<Item = Use> {
        let present = |at: u32| (at != NONE).then_some(at);
        let first = present(self.values[value].first_use);
        std::iter::successors(first, move |&at| present(self.links[at as usize].next)).map(|at| {
            let op = self.links[at as usize].user;
            Use { op, index: (at - self.ops[op].operands.start) as usize }
        })
    }

    /// The op of each use of `value`.
    pub fn users(&self, value: Value) -> impl Iterator<Item = OpRef<'_>> {
        self.uses(value).map(|used| self.op(used.op))
    }

    /// Every op of this body, each before those in its regions. Nested bodies are not entered.
    /// The list is a snapshot, so the caller may edit; see [`OpRef::is_attached`].
    pub fn all_ops(&self) -> Vec<Op> {
        let mut ops = Vec::with_capacity(self.ops.len());
        self.walk(&mut |op| ops.push(op.id));
        ops
    }

    /// The ops that are in a block, in the order of their creation. It is quicker than a walk.
    pub fn attached_ops(&self) -> impl DoubleEndedIterator<Item = OpRef<'_>> {
        self.ops.iter().filter(|(_, data)| data.parent.is_some()).map(|(id, _)| self.op(id))
    }

    /// The bodies of the isolated ops in this one, with their ops, in the order of their creation.
    pub fn nested_bodies_mut(&mut self) -> impl Iterator<Item = (Op, &mut Body)> {
        let extras = if self.census.has_isolated { &mut self.extras[..] } else { &mut [] };
        extras
            .iter_mut()
            .filter_map(|extra| Some((extra.owner.expand()?, extra.nested.as_deref_mut()?)))
    }

    /// Edits each body nested in this one, on all cores and from the inside out, then this one.
    pub fn for_each_body(
        &mut self,
        edit: &(impl Fn(&Context, &mut Body) -> crate::Result + Sync),
    ) -> crate::Result {
        let cx = self.cx.clone();
        let weight = self.weight();
        let nested = self.nested_bodies_mut().map(|(_, body)| body).collect();
        cx.map_parallel(nested, weight, |body| body.for_each_body(edit))
            .into_iter()
            .collect::<crate::Result>()?;
        edit(&cx, self)
    }

    /// Visits every op of this body, each before those in its regions.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(OpRef<'a>)) {
        self.roots.iter().for_each(|&root| self.region(root).walk(visit));
    }
}

/// A whole input: one top-level op, usually a `builtin.module`.
#[derive(Clone)]
pub struct Module {
    /// Its entry block holds the op and nothing else.
    pub body: Body,
}

impl Module {
    /// A module that is the op that `build` adds.
    pub fn build(cx: &Context, build: impl FnOnce(&mut crate::Builder)) -> Self {
        let mut body = Body::new(cx);
        let region = body.add_root();
        let block = body.add_block(region);
        build(&mut crate::Builder::at_end(cx, &mut body, block));
        Self { body }
    }

    /// A `builtin.module` that holds an empty block.
    pub fn empty(cx: &Context) -> Self {
        Self::build(cx, |b| {
            let module = builtin::ModuleOp::build(b);
            let inner = b.nested_mut(module);
            inner.add_block(inner.roots[0]);
        })
    }

    pub fn op(&self) -> OpRef<'_> {
        self.body.entry().and_then(BlockRef::first).expect("a module has its op")
    }

    pub fn cx(&self) -> &Context {
        self.body.cx()
    }

    /// The body that holds what is in the op.
    pub fn contents_mut(&mut self) -> &mut Body {
        let op = self.op().id;
        let is_isolated = self.op().nested().is_some();
        if is_isolated { self.body.nested_mut(op) } else { &mut self.body }
    }
}
