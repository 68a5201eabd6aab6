//! Memrefs that control flow carries, as the numbers that their types leave open.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};
use spirel_dialects::{Emit, Mixed, ToValue, Values, arith};
use spirel_ir::types::TypeList;
use spirel_ir::{Block, DYNAMIC, Op, OpState, Result, Type, Value};

use super::Flattener;
use super::descriptor::{Descriptor, static_layout};

/// The [`Descriptor::fields`] that a type fixes, with [`DYNAMIC`] for those that are carried.
type StaticFields = SmallVec<[i64; 10]>;

impl Descriptor {
    fn fields(&self) -> impl Iterator<Item = Mixed> {
        let lists = self.sizes.iter().chain(&self.strides).copied();
        [self.buffer, self.first_byte, self.offset].into_iter().chain(lists)
    }

    fn from_fields(fields: &[Mixed]) -> Self {
        let &[buffer, first_byte, offset, ref lists @ ..] = fields else {
            unreachable!("each descriptor has a buffer, a first byte and an offset")
        };
        let (sizes, strides) = lists.split_at(lists.len() / 2);
        Self { buffer, first_byte, offset, sizes: sizes.into(), strides: strides.into() }
    }
}

fn carried_count(fields: &[i64]) -> usize {
    fields.iter().filter(|&&field| field == DYNAMIC).count()
}

impl Flattener<'_> {
    fn static_fields(&mut self, value: Value) -> Result<StaticFields> {
        let cx = self.b.cx;
        let ty = self.b.ty(value);
        let no_strides = || {
            let ty = cx.show(ty);
            self.b.loc.error(format!("control flow cannot carry {ty}, which has no strides"))
        };
        let memref = ty.as_memref(cx).ok_or_else(no_strides)?;
        let layout = static_layout(cx, memref).ok_or_else(no_strides)?;
        let buffers = self.alias_sets.buffers(value);
        let buffer = if buffers.len() > 1 { DYNAMIC } else { 0 };
        let is_viewed = buffers.iter().any(|buffer| self.viewed_bytes.contains_key(buffer));
        let first_byte = if is_viewed { DYNAMIC } else { 0 };
        let mut fields: StaticFields = smallvec![buffer, first_byte, layout.offset];
        fields.extend_from_slice(&memref.shape);
        fields.extend_from_slice(&layout.strides);
        Ok(fields)
    }

    /// `values`, with each memref replaced by its carried numbers.
    fn unpack(&mut self, values: &[Value]) -> Result<Values> {
        let mut unpacked = Values::new();
        for &value in values {
            if !self.is_memref(value) {
                unpacked.push(value);
                continue;
            }
            let fixed = self.static_fields(value)?;
            for (field, fixed) in self.descriptor(value)?.fields().zip(fixed) {
                if fixed == DYNAMIC {
                    unpacked.push(field.to_value(&mut self.b));
                }
            }
        }
        Ok(unpacked)
    }

    fn unpacked_types(&mut self, values: &[Value]) -> Result<TypeList> {
        let mut types = TypeList::new();
        for &value in values {
            if self.is_memref(value) {
                let count = carried_count(&self.static_fields(value)?);
                types.extend(std::iter::repeat_n(Type::INDEX, count));
            } else {
                types.push(self.b.ty(value));
            }
        }
        Ok(types)
    }

    /// The inverse of `unpack`: has `unpacked` stand for `values` from here on.
    fn pack(&mut self, values: &[Value], mut unpacked: &[Value]) -> Result {
        for &value in values {
            if self.is_memref(value) {
                let fixed = self.static_fields(value)?;
                let carried =
                    unpacked.split_off(..carried_count(&fixed)).expect("each field is unpacked");
                let descriptor = Descriptor::from_fields(&Mixed::list(&fixed, carried));
                self.descriptors[value] = Some(Rc::new(descriptor));
            } else {
                let new = unpacked.split_off_first().expect("each value is unpacked");
                self.b.replace_uses(value, *new);
            }
        }
        Ok(())
    }

    pub(super) fn unpack_operands(&mut self, op: Op) -> Result {
        for group in 0..self.b.op(op).def().operands.len() {
            let old = Values::from_slice(self.b.op(op).operand_group(group));
            let new = self.unpack(&old)?;
            if new != old {
                self.b.set_operand_group(op, group, &new);
            }
        }
        Ok(())
    }

    /// Rebuilds a region-branch op with numbers in place of its memrefs, as the results of an op
    /// cannot change. Its terminators come later in the walk.
    pub(super) fn carry_through_regions(&mut self, op: Op) -> Result {
        self.unpack_operands(op)?;
        let mut state = OpState::of(self.b.op(op));
        let results = self.b.results_of(op);
        state.results = self.unpacked_types(&results)?;
        for index in 0..self.b.op(op).region_count() {
            let old = self.b.op(op).region(index).id;
            let new = self.b.new_region();
            self.b.move_blocks(old, new, None);
            if let Some(entry) = self.b.region(new).entry() {
                self.unpack_arguments(entry.id)?;
            }
            state.regions.push(new);
        }
        let new = self.b.insert(&mut state);
        self.pack(&results, &self.b.results_of(new))?;
        self.b.erase(op);
        Ok(())
    }

    fn unpack_arguments(&mut self, block: Block) -> Result {
        let old = Values::from_slice(self.b.block(block).arguments());
        let loc = self.b.loc;
        let types = self.unpacked_types(&old)?;
        let new: Values = types.into_iter().map(|ty| self.b.add_argument(block, ty, loc)).collect();
        self.pack(&old, &new)?;
        for index in (0..old.len()).rev() {
            self.b.remove_argument(block, index);
        }
        Ok(())
    }

    pub(super) fn carry_through_select(&mut self, op: Op) -> Result {
        let select = arith::Select(self.b.op(op));
        let condition = select.condition();
        let if_true = select.true_value();
        let if_false = select.false_value();
        let result = select.result();
        let pairs = self.unpack(&[if_true])?.into_iter().zip(self.unpack(&[if_false])?);
        let chosen: Values = pairs
            .map(|(if_true, if_false)| arith::select(&mut self.b, condition, if_true, if_false))
            .collect();
        self.b.erase(op);
        self.pack(&[result], &chosen)
    }

    /// Any numbers will do for a memref that is never touched.
    pub(super) fn carry_poison(&mut self, op: Op) -> Result {
        let results = self.b.results_of(op);
        let zeros: Values =
            self.unpacked_types(&results)?.iter().map(|_| self.b.index(0)).collect();
        self.b.erase(op);
        self.pack(&results, &zeros)
    }
}
