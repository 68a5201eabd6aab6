//! Regions, blocks, and the names of values.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Parser;
use super::bindings::Binding;
use crate::{
    Attr, Block, Body, Builder, Diagnostic, Loc, OpDef, OpState, Region, Result, Trait, Type,
    Value, ensure,
};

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

/// The names in the body being read that wait for their definition, and those of blocks.
#[derive(Default)]
pub(super) struct Scopes<'s> {
    /// Placeholders for values that were used before their definition.
    pending: FxHashMap<&'s str, SmallVec<[EarlyUse; 1]>>,
    /// The blocks of the current region; with the place of the first use, until one is defined.
    blocks: FxHashMap<&'s str, (Block, Option<Loc>)>,
}

impl<'s> Scopes<'s> {
    /// The names that were used before their definition, with their placeholders.
    pub fn early_uses(&self) -> impl Iterator<Item = (OperandName<'s>, Value)> {
        self.pending.iter().flat_map(|(&name, uses)| {
            uses.iter().map(move |&(index, value, loc)| (OperandName { name, index, loc }, value))
        })
    }

    pub fn has_blocks(&self) -> bool {
        !self.blocks.is_empty()
    }
}

/// What to go back to after a region.
pub(super) struct OuterScope<'s> {
    values: u32,
    blocks: FxHashMap<&'s str, (Block, Option<Loc>)>,
}

impl<'s> Parser<'s> {
    #[inline]
    pub fn at_operand(&self) -> bool {
        self.peek() == b'%'
    }

    #[inline]
    pub fn operand(&mut self) -> Result<OperandName<'s>> {
        if !self.at_operand() {
            return Err(self.expected("a value such as `%0`"));
        }
        let loc = self.loc();
        let name = self.sigil_name()?;
        let mut index = 0;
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

    /// The value that `operand` names, if that is defined already.
    #[inline]
    pub(super) fn known_value(&self, operand: OperandName<'s>) -> Option<Value> {
        let found = self.bindings.get(operand.name).filter(|found| operand.index < found.count)?;
        Some(Value::from_u32(found.first.as_u32() + operand.index))
    }

    /// Reads an operand, if it names a value that is defined or has a placeholder already.
    #[inline]
    pub(in crate::text) fn known_operand(&mut self) -> Option<Value> {
        // Most are a number, which is worked out as it is read.
        if let [b'%', b'1'..=b'9', ..] = self.rest() {
            let mut number = 0;
            let mut length = 1;
            while let digit @ b'0'..=b'9' = self.peek_at(length)
                && length < 10
            {
                number = number * 10 + usize::from(digit - b'0');
                length += 1;
            }
            if !matches!(self.peek_at(length), b'0'..=b'9' | b'#')
                && let Some(found) = self.bindings.get_numbered(number)
            {
                self.advance(length);
                return (self.peek() != b'#').then_some(found.first);
            }
        }
        self.other_known_operand()
    }

    fn other_known_operand(&mut self) -> Option<Value> {
        let operand = self.at_operand().then(|| self.operand())?.ok()?;
        self.known_value(operand).or_else(|| self.known_placeholder(operand))
    }

    fn known_placeholder(&self, operand: OperandName<'s>) -> Option<Value> {
        let mut uses = self.scopes.pending.get(operand.name)?.iter();
        uses.find(|(index, ..)| *index == operand.index).map(|&(_, value, _)| value)
    }

    /// The type of the value that `operand` names, if that is defined already.
    pub fn known_type(&self, operand: OperandName<'s>) -> Option<Type> {
        self.known_value(operand).map(|value| self.body.ty(value))
    }

    /// The value that `operand` names, which must have the type `ty`.
    #[inline]
    pub fn resolve(&mut self, operand: OperandName<'s>, ty: Type) -> Result<Value> {
        match self.known_value(operand) {
            Some(value) if self.body.ty(value) == ty => Ok(value),
            _ => self.resolve_early_or_wrong(operand, ty),
        }
    }

    #[cold]
    fn resolve_early_or_wrong(&mut self, operand: OperandName<'s>, ty: Type) -> Result<Value> {
        let OperandName { name, index, loc } = operand;
        let value = match self.bindings.get(name) {
            Some(Binding { first, count, .. }) => {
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
            let used = self.cx.show(ty);
            let has = self.cx.show(self.body.ty(value));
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
        let mut values = SmallVec::new();
        for (&name, &ty) in names.iter().zip(types) {
            values.push(self.resolve(name, ty)?);
        }
        Ok(values)
    }

    /// The values that `names` name, which must all have the type `ty`.
    pub fn resolve_as(
        &mut self,
        names: &[OperandName<'s>],
        ty: Type,
    ) -> Result<SmallVec<[Value; 8]>> {
        let mut values = SmallVec::new();
        for &name in names {
            values.push(self.resolve(name, ty)?);
        }
        Ok(values)
    }

    #[cold]
    fn placeholder(&mut self, operand: OperandName<'s>, ty: Type) -> Value {
        if let Some(value) = self.known_placeholder(operand) {
            return value;
        }
        let value = self.body.placeholder(ty);
        let uses = self.scopes.pending.entry(operand.name).or_default();
        uses.push((operand.index, value, operand.loc));
        value
    }

    /// Gives `name` to `count` consecutive values.
    #[inline]
    pub(super) fn define(&mut self, name: &'s str, first: Value, count: u32, loc: Loc) -> Result {
        match self.bindings.define(name, first, count) {
            Ok(()) if self.scopes.pending.is_empty() => Ok(()),
            Ok(()) => self.resolve_early_uses(name),
            Err(earlier) => Err(self.defined_twice(name, loc, earlier)),
        }
    }

    #[cold]
    fn defined_twice(&self, name: &str, loc: Loc, earlier: Value) -> Diagnostic {
        loc.error(format!("`{name}` is defined twice"))
            .with_note(self.body.value_loc(earlier), "the first definition is here")
    }

    fn resolve_early_uses(&mut self, name: &'s str) -> Result {
        for (index, placeholder, used) in self.scopes.pending.remove(name).unwrap_or_default() {
            let value =
                self.resolve(OperandName { name, index, loc: used }, self.body.ty(placeholder))?;
            self.body.replace_uses(placeholder, value);
        }
        Ok(())
    }

    pub(super) fn check_all_defined(&self) -> Result {
        let names = self.scopes.early_uses().map(|(name, _)| name);
        match names.min_by_key(|name| name.loc.offset(self.cx)) {
            Some(OperandName { name, loc, .. }) => {
                Err(loc.error(format!("`{name}` is not defined here")))
            }
            None => Ok(()),
        }
    }

    /// `%name: type`, with attributes if `with_attrs`, and a location.
    pub fn argument(&mut self, with_attrs: bool) -> Result<Argument<'s>> {
        let name = self.argument_name()?;
        let ty = self.colon_type()?;
        let attrs = if with_attrs { self.optional_dict()? } else { Attr::EMPTY_DICT };
        Ok(Argument { attrs, loc: self.trailing_location(name.loc)?, ..name.with_type(ty) })
    }

    /// `^name`.
    pub fn successor(&mut self) -> Result<Block> {
        if self.peek() != b'^' {
            return Err(self.expected("a block such as `^bb1`"));
        }
        let loc = self.loc();
        let name = self.sigil_name()?;
        Ok(self.scopes.blocks.entry(name).or_insert_with(|| (self.body.new_block(), Some(loc))).0)
    }

    /// `^name`, or `^name(%a, %b : i32, i32)`.
    pub fn successor_with_operands(&mut self) -> Result<(Block, SmallVec<[Value; 8]>)> {
        let block = self.successor()?;
        let loc = self.loc();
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
        OuterScope { values: self.bindings.enter_region(), blocks: take(&mut self.scopes.blocks) }
    }

    pub(super) fn close_scope(&mut self, outer: OuterScope<'s>) -> Result {
        self.bindings.leave_region(outer.values);
        let missing = replace(&mut self.scopes.blocks, outer.blocks)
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
        let cx = self.cx;
        let def = state.def;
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
            None => self.nested(|p| p.blocks(region, arguments, None))?,
            Some(nested) => {
                let outer = take(&mut self.scopes);
                let outer_body = self.bindings.enter_body();
                let is_function = state.def.has(Trait::FunctionLike);
                if is_function {
                    nested.borrow_room();
                }
                std::mem::swap(&mut self.body, nested);
                self.nested(|p| p.blocks(region, arguments, Some(state.def)))?;
                self.check_all_defined().map_err(|error| {
                    if outer_body.defined == 0 {
                        error
                    } else {
                        error.with_note(
                            state.loc,
                            "values from outside this op cannot be used in it",
                        )
                    }
                })?;
                std::mem::swap(&mut self.body, nested);
                self.scopes = outer;
                self.bindings.leave_body(outer_body);
                if is_function {
                    nested.settle();
                }
            }
        }
        self.default_dialect = outer_dialect;
        Ok(region)
    }

    /// `owner` is the op whose body this is, if the region is a root.
    fn blocks(
        &mut self,
        region: Region,
        arguments: &[Argument<'s>],
        owner: Option<&OpDef>,
    ) -> Result {
        let mut has_functions = owner.is_some_and(|def| def.has(Trait::HoldsSymbols));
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
            if owner.is_some_and(|def| def.has(Trait::FunctionLike)) {
                self.read_split(entry)?;
            }
        }
        while !self.eat("}") {
            match block {
                Some(block) if self.peek() != b'^' => {
                    if has_functions && self.read_ahead(block) {
                        has_functions = false;
                    } else {
                        self.operation(block)?;
                    }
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
        let loc = self.loc();
        let name = self.sigil_name()?;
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
