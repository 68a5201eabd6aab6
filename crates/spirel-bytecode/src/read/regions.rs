//! Regions, blocks, and the numbers of values.
//!
//! A region numbers the values that are directly in it, in order, after those of the regions around
//! it. Numbers start again from zero in an op that the file marks as isolated.

use std::mem::{replace, swap};
use std::ops::Range;

use smallvec::SmallVec;
use spirel_ir::def::Arity;
use spirel_ir::{
    Block, Body, Loc, MAX_NESTING, OpState, Region, Result, Trait, Type, Value, ensure,
};

use super::ops::skip_use_list_orders;
use super::{Cursor, OpReader};
use crate::format::{Section, since};

/// The values of all regions that are open.
#[derive(Default)]
pub struct Values {
    /// A value that is used before it is defined has a placeholder here until then.
    slots: Vec<Option<Value>>,
    /// The slot of the value with the number zero.
    origin: usize,
    /// The first slot of the body being read. The file's idea of which ops are isolated may differ
    /// from that of their declarations, so this need not be `origin`.
    body_start: usize,
    /// The slots of the innermost region that are still to be defined.
    undefined: Range<usize>,
}

impl Values {
    /// The value whose number comes next.
    #[inline]
    pub fn operand(&mut self, body: &mut Body, at: &mut Cursor) -> Result<Value> {
        let slot = self.origin + at.index(self.slots.len() - self.origin, "value")?;
        ensure!(slot >= self.body_start, at, "a value is used in an op that is isolated from it");
        Ok(*self.slots[slot].get_or_insert_with(|| body.placeholder(Type::NONE)))
    }

    #[inline]
    pub fn define(&mut self, body: &mut Body, value: Value, at: &Cursor) -> Result {
        let slot = self.undefined.next();
        let slot = slot.ok_or_else(|| at.error("a region has more values than it states"))?;
        if let Some(placeholder) = self.slots[slot].replace(value) {
            body.replace_uses(placeholder, value);
        }
        Ok(())
    }
}

impl OpReader<'_> {
    /// Reads the op's regions, if the file `has_any`.
    #[inline]
    pub(super) fn regions(
        &mut self,
        at: &mut Cursor,
        has_any: bool,
        state: &mut OpState,
    ) -> Result {
        let (count, is_isolated) = if has_any { at.flagged()? } else { (0, false) };
        let def = state.def;
        let needed = def.regions.iter().filter(|slot| slot.arity == Arity::One).count() as u64;
        ensure!(
            count >= needed,
            state.loc,
            "`{}` takes {needed} regions, but has {count}",
            def.name
        );
        if count == 0 {
            return Ok(());
        }
        if !is_isolated {
            return self.regions_in_their_body(at, count, state);
        }
        let outer_origin = replace(&mut self.values.origin, self.values.slots.len());
        if self.version >= since::NESTED_SECTIONS {
            let mut section = at.nested_section(Section::Ops)?;
            self.regions_in_their_body(&mut section, count, state)?;
            section.finish("an op's regions")?;
        } else {
            self.regions_in_their_body(at, count, state)?;
        }
        self.values.origin = outer_origin;
        Ok(())
    }

    fn regions_in_their_body(
        &mut self,
        at: &mut Cursor,
        count: u64,
        state: &mut OpState,
    ) -> Result {
        let count = at.check_count(count)?;
        ensure!(self.depth < MAX_NESTING, state.loc, "this is nested more than {MAX_NESTING} deep");
        if !state.def.has(Trait::Isolated) {
            for _ in 0..count {
                let region = self.body.new_region();
                state.regions.push(region);
                self.region(at, region)?;
            }
            return Ok(());
        }

        let is_function = state.def.has(Trait::FunctionLike);
        let nested = state.nested.insert(Box::new(Body::new(self.entries.cx)));
        if is_function {
            nested.borrow_room();
        }
        swap(&mut self.body, nested);
        let outer_start = replace(&mut self.values.body_start, self.values.slots.len());
        for _ in 0..count {
            let region = self.body.add_root();
            self.region(at, region)?;
        }
        self.values.body_start = outer_start;
        swap(&mut self.body, nested);
        if is_function {
            nested.settle();
        }
        Ok(())
    }

    /// The numbers of blocks and of values, then the blocks.
    fn region(&mut self, at: &mut Cursor, region: Region) -> Result {
        let block_count = self.spend(at)?;
        if block_count == 0 {
            return Ok(());
        }
        let start = self.values.slots.len();
        let end = start + self.spend(at)?;
        self.values.slots.resize(end, None);
        let outer_undefined = replace(&mut self.values.undefined, start..end);

        let blocks: SmallVec<[Block; 4]> =
            (0..block_count).map(|_| self.body.add_block(region)).collect();
        self.depth += 1;
        for &block in &blocks {
            self.block(at, block, &blocks)?;
        }
        self.depth -= 1;

        // So no placeholder is left.
        ensure!(self.values.undefined.is_empty(), at, "a region has fewer values than it states");
        self.values.undefined = outer_undefined;
        self.values.slots.truncate(start);
        Ok(())
    }

    /// A count of blocks or values, which are allocated before they are read.
    fn spend(&mut self, at: &mut Cursor) -> Result<usize> {
        let count = at.count()?;
        let left = self.budget.checked_sub(count);
        self.budget = left.ok_or_else(|| at.error("regions state more than the file can hold"))?;
        Ok(count)
    }

    pub(super) fn block(&mut self, at: &mut Cursor, block: Block, siblings: &[Block]) -> Result {
        let (op_count, has_arguments) = at.flagged()?;
        if has_arguments {
            self.arguments(at, block)?;
        }
        for _ in 0..at.check_count(op_count)? {
            self.op(at, block, siblings)?;
        }
        Ok(())
    }

    fn arguments(&mut self, at: &mut Cursor, block: Block) -> Result {
        let count = at.count()?;
        for _ in 0..count {
            let (ty, has_location) = at.flagged_if(self.version >= since::OPTIONAL_LOCATIONS)?;
            let ty = self.entries.type_at(ty, at)?;
            let loc = if has_location == Some(false) { Loc::UNKNOWN } else { self.loc(at)? };
            let argument = self.body.add_argument(block, ty, loc);
            self.values.define(&mut self.body, argument, at)?;
        }
        if self.version >= since::USE_LIST_ORDERS && at.byte()? != 0 {
            skip_use_list_orders(at, count)?;
        }
        Ok(())
    }
}
