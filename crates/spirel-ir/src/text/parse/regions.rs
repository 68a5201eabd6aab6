//! Regions, blocks, and the names of values.

use std::collections::hash_map::Entry;
use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parser;
use crate::{Attr, Block, Body, Builder, Loc, OpState, Region, Result, Trait, Type, Value, ensure};

/// `%name` or `%name#index`, before it is looked up.
#[derive(Clone, Copy, Debug)]
pub struct OperandName<'s> {
    pub name: &'s str,
    pub index: u32,
    pub loc: Loc,
}

pub type OperandNames<'s> = SmallVec<[OperandName<'s>; 4]>;

/// An argument that an op's syntax declares for its region.
#[derive(Clone, Copy, Debug)]
pub struct Argument<'s> {
    pub name: &'s str,
    pub ty: Type,
    /// A dictionary.
    pub attrs: Attr,
    pub loc: Loc,
}

impl<'s> OperandName<'s> {
    /// This name as that of a region's argument.
    pub fn with_type(self, ty: Type) -> Argument<'s> {
        Argument { name: self.name, ty, attrs: Attr::EMPTY_DICT, loc: self.loc }
    }
}

/// A result's number, its placeholder, and the place of its first use.
type EarlyUse = (u32, Value, Loc);

/// The names that are in scope in the body being read.
#[derive(Default)]
pub(super) struct Scopes<'s> {
    /// The first of the values that each name stands for, and their number.
    values: FxHashMap<&'s str, (Value, u32)>,
    /// The same names, in the order of their definition.
    defined: Vec<&'s str>,
    /// Placeholders for values that were used before their definition.
    pending: FxHashMap<&'s str, SmallVec<[EarlyUse; 1]>>,
    /// The blocks of the current region; with the place of the first use, until one is defined.
    blocks: FxHashMap<&'s str, (Block, Option<Loc>)>,
}

/// What to go back to after a region.
pub(super) struct OuterScope<'s> {
    defined: usize,
    blocks: FxHashMap<&'s str, (Block, Option<Loc>)>,
}

impl<'s> Parser<'s> {
    pub fn at_operand(&self) -> bool {
        self.peek() == b'%'
    }

    #[inline]
    pub fn operand(&mut self) -> Result<OperandName<'s>> {
        if !self.at_operand() {
            return Err(self.expected("a value such as `%0`"));
        }
        let (loc, name, mut index) = (self.loc(), self.sigil_name()?, 0);
        if self.peek() == b'#' && self.peek_at(1).is_ascii_digit() {
            self.at += 1;
            index = self.integer()?;
        }
        Ok(OperandName { name, index, loc })
    }

    /// The name that is given to an argument of a region.
    pub fn argument_name(&mut self) -> Result<OperandName<'s>> {
        if !self.at_operand() {
            return Err(self.expected("a name such as `%i`"));
        }
        Ok(OperandName { loc: self.loc(), name: self.sigil_name()?, index: 0 })
    }

    /// Any number of operands, with commas between them.
    pub fn operands(&mut self) -> Result<OperandNames<'s>> {
        let mut names = OperandNames::new();
        if self.at_operand() {
            self.separated(|p| p.operand().map(|name| names.push(name)))?;
        }
        Ok(names)
    }

    pub fn operands_in(&mut self, open: &str, close: &str) -> Result<OperandNames<'s>> {
        self.between(open, close, Self::operands)
    }

    /// The type of the value that `operand` names, if that is defined already.
    pub fn known_type(&self, operand: OperandName<'s>) -> Option<Type> {
        let &(first, count) = self.scopes.values.get(operand.name)?;
        (operand.index < count)
            .then(|| self.body.ty(Value::from_u32(first.as_u32() + operand.index)))
    }

    /// The value that `operand` names, which must have the type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: OperandName<'s>, ty: Type) -> Result<Value> {
        let OperandName { name, index, loc } = operand;
        let value = match self.scopes.values.get(name) {
            Some(&(first, count)) => {
                ensure!(
                    index < count,
                    loc,
                    "`{name}` stands for {count} values, so it has no #{index}"
                );
                Value::from_u32(first.as_u32() + index)
            }
            None => self.placeholder(operand, ty),
        };
        if self.body.ty(value) != ty {
            let (used, has) = (self.cx.show(ty), self.cx.show(self.body.ty(value)));
            let error =
                loc.error(format!("`{name}` is used as {used} here, but its type is {has}"));
            let origin = self.body.value_loc(value);
            return Err(if origin == Loc::UNKNOWN {
                error
            } else {
                error.with_note(origin, "it is defined here")
            });
        }
        Ok(value)
    }

    /// The values that `names` name, which must have these types.
    pub fn resolve_all(
        &mut self,
        names: &[OperandName<'s>],
        types: &[Type],
        loc: Loc,
    ) -> Result<SmallVec<[Value; 8]>> {
        ensure!(
            names.len() == types.len(),
            loc,
            "there are {} operands, but {} types",
            names.len(),
            types.len()
        );
        names.iter().zip(types).map(|(&name, &ty)| self.resolve(name, ty)).collect()
    }

    /// The values that `names` name, which must all have the type `ty`.
    pub fn resolve_as(
        &mut self,
        names: &[OperandName<'s>],
        ty: Type,
    ) -> Result<SmallVec<[Value; 8]>> {
        names.iter().map(|&name| self.resolve(name, ty)).collect()
    }

    #[cold]
    fn placeholder(&mut self, operand: OperandName<'s>, ty: Type) -> Value {
        let uses = self.scopes.pending.entry(operand.name).or_default();
        if let Some(&(_, value, _)) = uses.iter().find(|(index, ..)| *index == operand.index) {
            return value;
        }
        let value = self.body.placeholder(ty);
        uses.push((operand.index, value, operand.loc));
        value
    }

    /// Gives `name` to `count` consecutive values.
    #[inline]
    pub(super) fn define(&mut self, name: &'s str, first: Value, count: u32, loc: Loc) -> Result {
        match self.scopes.values.entry(name) {
            Entry::Vacant(entry) => _ = entry.insert((first, count)),
            Entry::Occupied(entry) => {
                let earlier = self.body.value_loc(entry.get().0);
                return Err(loc
                    .error(format!("`{name}` is defined twice"))
                    .with_note(earlier, "the first definition is here"));
            }
        }
        self.scopes.defined.push(name);
        if self.scopes.pending.is_empty() {
            return Ok(());
        }
        for (index, placeholder, used) in self.scopes.pending.remove(name).unwrap_or_default() {
            let value =
                self.resolve(OperandName { name, index, loc: used }, self.body.ty(placeholder))?;
            self.body.replace_uses(placeholder, value);
        }
        Ok(())
    }

    pub(super) fn check_all_defined(&self) -> Result {
        let uses = self
            .scopes
            .pending
            .iter()
            .flat_map(|(name, uses)| uses.iter().map(move |used| (used.2, name)));
        match uses.min_by_key(|(loc, _)| loc.offset(self.cx)) {
            Some((loc, name)) => Err(loc.error(format!("`{name}` is not defined here"))),
            None => Ok(()),
        }
    }

    /// `%name: type`, with attributes if `with_attrs`, and a location.
    pub fn argument(&mut self, with_attrs: bool) -> Result<Argument<'s>> {
        let (name, ty) = (self.argument_name()?, self.colon_type()?);
        let attrs = if with_attrs { self.optional_dict()? } else { Attr::EMPTY_DICT };
        Ok(Argument { attrs, loc: self.trailing_location(name.loc)?, ..name.with_type(ty) })
    }

    /// `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        if self.peek() != b'^' {
            return Err(self.expected("a block such as `^bb1`"));
        }
        let (loc, name) = (self.loc(), self.sigil_name()?);
        Ok(self.scopes.blocks.entry(name).or_insert_with(|| (self.body.new_block(), Some(loc))).0)
    }

    /// `^name`, or `^name(%a, %b : i32, i32)`.
    pub fn successor_with_operands(&mut self) -> Result<(Block, SmallVec<[Value; 8]>)> {
        let (block, loc) = (self.successor()?, self.loc());
        if !self.at("(") {
            return Ok((block, SmallVec::new()));
        }
        self.between("(", ")", |p| {
            let names = p.operands()?;
            let types = if names.is_empty() {
                SmallVec::new()
            } else {
                p.expect(":").and_then(|()| p.types())?
            };
            Ok((block, p.resolve_all(&names, &types, loc)?))
        })
    }

    pub(super) fn open_scope(&mut self) -> OuterScope<'s> {
        OuterScope { defined: self.scopes.defined.len(), blocks: take(&mut self.scopes.blocks) }
    }

    pub(super) fn close_scope(&mut self, outer: OuterScope<'s>) -> Result {
        let Scopes { values, defined, blocks, .. } = &mut self.scopes;
        if outer.defined == 0 {
            defined.clear();
            values.clear();
        }
        defined.drain(outer.defined..).for_each(|name| _ = values.remove(name));
        let missing = replace(blocks, outer.blocks)
            .into_iter()
            .filter_map(|(name, (_, used))| Some((used?, name)));
        match missing.min_by_key(|(loc, _)| loc.offset(self.cx)) {
            Some((loc, name)) => {
                Err(loc.error(format!("there is no block `{name}` in this region")))
            }
            None => Ok(()),
        }
    }

    /// Adds a region with no block to the op.
    pub fn empty_region(&mut self, state: &mut OpState) -> Region {
        if state.def.has(Trait::Isolated) {
            return state.nested.get_or_insert_with(|| Box::new(Body::new(self.cx))).add_root();
        }
        state.regions.push(self.body.new_region());
        state.regions[state.regions.len() - 1]
    }

    /// Reads `{ ... }` as the op's next region, whose entry block has `arguments`.
    /// An op that has an implicit terminator, or needs none, gets its block if that is left out.
    pub fn region(&mut self, state: &mut OpState, arguments: &[Argument<'s>]) -> Result<Region> {
        let region = self.plain_region(state, arguments)?;
        let (cx, def) = (self.cx, state.def);
        let terminator = def.implicit_terminator.and_then(|name| cx.registry().op(name));
        if terminator.is_some() || def.has(Trait::NoTerminator) {
            let body = state.nested.as_deref_mut().unwrap_or(&mut self.body);
            let block = body
                .region(region)
                .last()
                .map(|block| block.id)
                .unwrap_or_else(|| body.add_block(region));
            let is_closed = body.block(block).last().is_some_and(|op| op.has(Trait::Terminator));
            if let Some(terminator) = terminator.filter(|_| !is_closed) {
                let mut b = Builder::at_end(cx, body, block);
                let op = b.insert(&mut OpState::new(terminator, state.loc));
                let regions = b.op(op).regions().len();
                (0..regions).for_each(|at| b.fill_region(op, at, &[], |_, _| ()));
            }
        }
        Ok(region)
    }

    /// Reads a region, and adds nothing to it.
    pub fn plain_region(
        &mut self,
        state: &mut OpState,
        arguments: &[Argument<'s>],
    ) -> Result<Region> {
        let region = self.empty_region(state);
        let outer_dialect =
            replace(&mut self.default_dialect, state.def.default_dialect.unwrap_or(""));
        match &mut state.nested {
            None => self.nested(|p| p.blocks(region, arguments, false))?,
            Some(nested) => {
                let outer = take(&mut self.scopes);
                std::mem::swap(&mut self.body, nested);
                self.nested(|p| p.blocks(region, arguments, state.def.has(Trait::HoldsSymbols)))?;
                self.check_all_defined().map_err(|error| match outer.values.is_empty() {
                    true => error,
                    false => error
                        .with_note(state.loc, "values from outside this op cannot be used in it"),
                })?;
                std::mem::swap(&mut self.body, nested);
                self.scopes = outer;
            }
        }
        self.default_dialect = outer_dialect;
        Ok(region)
    }

    fn blocks(
        &mut self,
        region: Region,
        arguments: &[Argument<'s>],
        mut has_functions: bool,
    ) -> Result {
        self.expect("{")?;
        let outer = self.open_scope();
        let mut block = None;
        if !arguments.is_empty() || !matches!(self.peek(), b'}' | b'^') {
            ensure!(
                self.peek() != b'^',
                self.loc(),
                "the op has named this block's arguments, so it takes no label"
            );
            let entry = *block.insert(self.body.add_block(region));
            arguments.iter().try_for_each(|argument| self.add_argument(entry, argument))?;
        }
        while !self.eat("}") {
            match block {
                Some(block) if self.peek() != b'^' => {
                    has_functions = has_functions && !self.read_ahead(block);
                    self.operation(block)?;
                }
                _ => block = Some(self.block_header(region)?),
            }
        }
        self.close_scope(outer)
    }

    fn add_argument(&mut self, block: Block, argument: &Argument<'s>) -> Result {
        let value = self.body.add_argument(block, argument.ty, argument.loc);
        self.define(argument.name, value, 1, argument.loc)
    }

    fn block_header(&mut self, region: Region) -> Result<Block> {
        let (loc, name) = (self.loc(), self.sigil_name()?);
        let (block, used) =
            self.scopes.blocks.entry(name).or_insert_with(|| (self.body.new_block(), Some(loc)));
        ensure!(used.take().is_some(), loc, "the block `{name}` is defined twice");
        let block = *block;
        self.body.place_block(block, region, None);
        if self.at("(") {
            self.list("(", ")", |p| {
                p.argument(false).and_then(|argument| p.add_argument(block, &argument))
            })?;
        }
        self.expect(":")?;
        Ok(block)
    }
}
