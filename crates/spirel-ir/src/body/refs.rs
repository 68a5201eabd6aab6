//! Handles paired with their body, for reading. They cross into nested bodies on the way down.

use std::iter::successors;
use std::ops::Range;

use super::{Block, Body, Extra, Op, OpData, Region, Value, ValueRange};
use crate::def::prop::{Prop, PropType};
use crate::{Attr, Context, Diagnostic, Loc, OpDef, OpKind, Trait, Type, View, builtin};

#[derive(Clone, Copy)]
pub struct OpRef<'a> {
    pub body: &'a Body,
    pub id: Op,
}

#[derive(Clone, Copy)]
pub struct BlockRef<'a> {
    pub body: &'a Body,
    pub id: Block,
}

#[derive(Clone, Copy)]
pub struct RegionRef<'a> {
    pub body: &'a Body,
    pub id: Region,
}

impl<'a> OpRef<'a> {
    #[inline]
    fn data(self) -> &'a OpData {
        &self.body.ops[self.id]
    }

    #[inline]
    fn extra(self) -> &'a Extra {
        &self.body.extras[self.data().extra as usize]
    }

    /// If so, it has no region, successor or segment.
    #[inline]
    pub(crate) fn is_plain(self) -> bool {
        self.data().extra == 0
    }

    #[inline]
    pub fn cx(self) -> &'a Context {
        &self.body.cx
    }

    #[inline]
    pub fn def(self) -> &'static OpDef {
        self.data().def
    }

    #[inline]
    pub fn kind(self) -> OpKind {
        self.data().kind
    }

    pub fn name(self) -> &'a str {
        match self.cast::<builtin::Unregistered>() {
            Some(op) => op.op_name().as_str(self.cx()).unwrap_or_default(),
            None => self.def().name,
        }
    }

    #[inline]
    pub fn has(self, wanted: Trait) -> bool {
        self.def().has(wanted)
    }

    #[inline]
    pub fn cast<V: View<'a>>(self) -> Option<V> {
        (self.kind() == V::KIND).then(|| V::wrap(self))
    }

    #[inline]
    pub fn loc(self) -> Loc {
        self.data().loc
    }

    /// An error at this op, which begins with its name.
    #[cold]
    pub fn error(self, message: impl std::fmt::Display) -> Diagnostic {
        self.loc().error(format!("`{}` {message}", self.name()))
    }

    #[inline]
    pub fn operands(self) -> &'a [Value] {
        &self.body.operands[self.data().operands.range()]
    }

    #[inline]
    pub fn operand(self, index: usize) -> Value {
        self.operands()[index]
    }

    #[inline]
    pub fn operand_type(self, index: usize) -> Type {
        self.body.ty(self.operand(index))
    }

    #[inline]
    pub fn operand_types(self) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.types_of(self.operands())
    }

    /// The type of a value of this op's body.
    #[inline]
    pub fn ty(self, value: Value) -> Type {
        self.body.ty(value)
    }

    #[inline]
    pub fn types_of(self, values: &[Value]) -> impl ExactSizeIterator<Item = Type> + Clone {
        values.iter().map(move |&value| self.body.ty(value))
    }

    #[inline]
    pub fn segments(self) -> &'a [u32] {
        &self.extra().segments
    }

    /// Where the declared operand group number `group` lies among the operands.
    #[inline(always)]
    pub fn operand_range(self, group: usize) -> Range<usize> {
        let def = self.def();
        let length = self.data().operands.length as usize;
        def.operand_layout.range(group, def.operands.len(), length, || self.segments())
    }

    #[inline(always)]
    pub fn operand_group(self, group: usize) -> &'a [Value] {
        &self.operands()[self.operand_range(group)]
    }

    #[inline]
    pub fn results(self) -> ValueRange {
        let run = self.data().results;
        ValueRange(run.start..run.start + run.length)
    }

    #[inline]
    pub fn result(self, index: usize) -> Value {
        self.results().nth(index).expect("the op has that result")
    }

    /// The type of the first result.
    #[inline]
    pub fn result_type(self) -> Type {
        self.body.ty(self.result(0))
    }

    #[inline]
    pub fn result_types(self) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.results().map(move |value| self.body.ty(value))
    }

    #[inline(always)]
    pub fn result_group(self, group: usize) -> ValueRange {
        let def = self.def();
        let run = self.data().results;
        let range = def.result_layout.range(group, def.results.len(), run.length as usize, || &[]);
        ValueRange(run.start + range.start as u32..run.start + range.end as u32)
    }

    /// Whether any result is used.
    #[inline]
    pub fn is_used(self) -> bool {
        self.results().any(|result| self.body.is_used(result))
    }

    /// The stored properties, in the order of their declaration.
    #[inline]
    pub fn props(self) -> &'a [Option<Attr>] {
        &self.body.props[self.data().first_prop as usize..][..self.def().props.len()]
    }

    #[inline]
    pub fn get<T: PropType>(self, prop: Prop<T>) -> T::Value<'a> {
        T::decode(self.cx(), self.body.props[self.data().first_prop as usize + prop.index])
    }

    /// The dictionary of attributes that are not properties.
    #[inline]
    pub fn attrs(self) -> Attr {
        self.data().attrs
    }

    /// The property or attribute that MLIR calls `name`. Views are quicker for properties.
    #[inline(always)]
    pub fn attr(self, name: &str) -> Option<Attr> {
        match self.def().prop_index(name) {
            Some(index) => self.props()[index],
            None => self.attrs().entry(self.cx(), name),
        }
    }

    /// The name that it defines, as a string.
    pub fn symbol_name(self) -> Option<Attr> {
        let name = match self.def().name_prop {
            Some(index) => self.props()[usize::from(index)],
            None => self.attrs().entry(self.cx(), "sym_name"),
        };
        name.filter(|name| name.as_bytes(self.cx()).is_some())
    }

    #[inline]
    pub fn successors(self) -> &'a [Block] {
        if self.is_plain() { &[] } else { &self.extra().successors }
    }

    /// The operands that become the arguments of successor number `index`.
    pub fn successor_operands(self, index: usize) -> &'a [Value] {
        self.def().successor_operands.map_or(&[], |range| &self.operands()[range(self, index)])
    }

    /// The body that holds the regions of an isolated op.
    #[inline]
    pub fn nested(self) -> Option<&'a Body> {
        self.extra().nested.as_deref()
    }

    #[inline]
    pub fn regions(
        self,
    ) -> impl ExactSizeIterator<Item = RegionRef<'a>> + DoubleEndedIterator + Clone {
        let (body, regions) = match self.nested() {
            Some(nested) => (nested, nested.roots()),
            None => (self.body, &self.extra().regions[..]),
        };
        regions.iter().map(move |&id| RegionRef { body, id })
    }

    pub fn region(self, index: usize) -> RegionRef<'a> {
        self.regions().nth(index).expect("the op has that region")
    }

    #[inline]
    pub fn region_count(self) -> usize {
        self.regions().len()
    }

    #[inline]
    pub fn has_regions(self) -> bool {
        !self.is_plain() && self.region_count() != 0
    }

    /// Whether it is in a block; not so once it is erased.
    #[inline]
    pub fn is_attached(self) -> bool {
        self.data().parent.is_some()
    }

    #[inline]
    pub fn block(self) -> Option<BlockRef<'a>> {
        self.data().parent.map(|id| self.body.block(id))
    }

    /// The op around it; none at the top of a body.
    #[inline]
    pub fn parent(self) -> Option<OpRef<'a>> {
        self.block()?.parent()
    }

    /// The ops around it in its own body, from the inside out.
    pub fn ancestors(self) -> impl Iterator<Item = OpRef<'a>> {
        successors(self.parent(), |op| op.parent())
    }

    #[inline]
    pub fn next(self) -> Option<OpRef<'a>> {
        self.data().next.map(|id| self.body.op(id))
    }

    #[inline]
    pub fn prev(self) -> Option<OpRef<'a>> {
        self.data().prev.map(|id| self.body.op(id))
    }

    /// Visits this op and all in it, each before those in its regions, nested bodies included.
    pub fn walk_deep(self, visit: &mut impl FnMut(OpRef<'a>)) {
        visit(self);
        for block in self.regions().flat_map(RegionRef::blocks) {
            for op in block.ops() {
                if op.is_plain() { visit(op) } else { op.walk_deep(visit) }
            }
        }
    }
}

impl<'a> BlockRef<'a> {
    #[inline]
    pub fn arguments(self) -> &'a [Value] {
        &self.body.blocks[self.id].arguments
    }

    pub fn argument_types(self) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.arguments().iter().map(move |&value| self.body.ty(value))
    }

    #[inline]
    pub fn first(self) -> Option<OpRef<'a>> {
        self.body.blocks[self.id].first.map(|id| self.body.op(id))
    }

    /// The last op: in verified IR, the terminator if the block needs one.
    #[inline]
    pub fn last(self) -> Option<OpRef<'a>> {
        self.body.blocks[self.id].last.map(|id| self.body.op(id))
    }

    #[inline]
    pub fn ops(self) -> impl Iterator<Item = OpRef<'a>> + Clone {
        let body = self.body;
        let mut next = self.body.blocks[self.id].first;
        std::iter::from_fn(move || {
            let id = next.expand()?;
            next = body.ops[id].next;
            Some(body.op(id))
        })
    }

    #[inline]
    pub fn successors(self) -> &'a [Block] {
        self.last().map_or(&[], OpRef::successors)
    }

    #[inline]
    pub fn next(self) -> Option<BlockRef<'a>> {
        self.body.blocks[self.id].next.map(|id| self.body.block(id))
    }

    pub fn prev(self) -> Option<BlockRef<'a>> {
        self.body.blocks[self.id].prev.map(|id| self.body.block(id))
    }

    #[inline]
    pub fn region(self) -> Option<RegionRef<'a>> {
        self.body.blocks[self.id].parent.map(|id| self.body.region(id))
    }

    /// The op around it; none at the top of a body.
    #[inline]
    pub fn parent(self) -> Option<OpRef<'a>> {
        self.region()?.parent()
    }
}

impl<'a> RegionRef<'a> {
    #[inline]
    pub fn entry(self) -> Option<BlockRef<'a>> {
        self.body.regions[self.id].first.map(|id| self.body.block(id))
    }

    pub fn last(self) -> Option<BlockRef<'a>> {
        self.body.regions[self.id].last.map(|id| self.body.block(id))
    }

    /// The entry block of a region that is known to have one.
    pub fn block(self) -> BlockRef<'a> {
        self.entry().expect("the region has a block")
    }

    #[inline]
    pub fn blocks(self) -> impl Iterator<Item = BlockRef<'a>> + Clone {
        successors(self.entry(), |block| block.next())
    }

    pub fn is_empty(self) -> bool {
        self.entry().is_none()
    }

    pub fn has_one_block(self) -> bool {
        self.entry().is_some_and(|entry| entry.next().is_none())
    }

    /// The arguments of the entry block.
    pub fn arguments(self) -> &'a [Value] {
        self.entry().map_or(&[], BlockRef::arguments)
    }

    /// The op that has it; none for a root of a body.
    #[inline]
    pub fn parent(self) -> Option<OpRef<'a>> {
        self.body.regions[self.id].parent.map(|id| self.body.op(id))
    }

    /// Visits every op in it, each before those in its regions. Nested bodies are not entered.
    pub fn walk(self, visit: &mut impl FnMut(OpRef<'a>)) {
        for block in self.blocks() {
            for op in block.ops() {
                visit(op);
                if !op.is_plain() {
                    op.extra()
                        .regions
                        .iter()
                        .for_each(|&region| self.body.region(region).walk(visit));
                }
            }
        }
    }
}
