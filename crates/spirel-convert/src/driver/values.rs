//! What each old value has become, with a cast where a use wants another type.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Attr, Body, Op, PackedOption, Position, Type, Value};

use super::pieces::Constants;
use super::{Lowering, Values};

#[derive(Default)]
pub(super) struct ValueMap {
    new: Vec<PackedOption<Value>>,
    casts: FxHashMap<(Value, Type), Value>,
    /// Old values that were used before their definition, each with what stands in for it.
    early: Vec<(Value, Value)>,
    /// In a piece of a function, the stand-ins for constants.
    constants: Constants,
}

impl ValueMap {
    pub fn new(old: &Body) -> Self {
        let new = vec![None.into(); old.value_bound()];
        Self { new, ..Self::default() }
    }

    #[inline]
    pub fn get(&self, old: Value) -> Option<Value> {
        self.new[old.index()].expand()
    }

    pub fn has_casts(&self) -> bool {
        !self.casts.is_empty()
    }

    /// Ends a piece, and forgets all that the next one could ask for. Gives the old values that have
    /// stand-ins, and those of the `results`, each with its new value.
    pub fn end_piece(&mut self, results: impl Iterator<Item = Value>) -> [Vec<(Value, Value)>; 2] {
        let stand_ins = take(&mut self.early);
        for &(old, _) in &stand_ins {
            self.new[old.index()] = None.into();
        }
        self.constants.clear();
        let results = results.filter_map(|old| Some((old, self.new[old.index()].take()?)));
        [stand_ins, results.collect()]
    }
}

impl Lowering<'_> {
    #[inline]
    pub fn define(&mut self, old: impl IntoIterator<Item = Value>, new: &[Value]) {
        for (old, &new) in old.into_iter().zip(new) {
            self.map.new[old.index()] = new.into();
        }
    }

    /// The old value `old`, in its converted type.
    #[inline]
    pub fn operand(&mut self, old: Value) -> Value {
        let ty = self.converted_type(old);
        self.value_as(old, ty)
    }

    pub fn operands(&mut self, old: &[Value]) -> Values {
        old.iter().map(|&value| self.operand(value)).collect()
    }

    /// The constant that the new value `value` is. A rule asks this and not the body, which does
    /// not know what a stand-in stands for.
    #[inline]
    pub fn known_constant(&self, value: Value) -> Option<Attr> {
        self.body.constant(value).or_else(|| self.map.constants.get(&value).copied())
    }

    #[inline]
    pub fn constant_int(&self, value: Value) -> Option<i64> {
        self.known_constant(value)?.as_int(self.cx)
    }

    /// The old value `old`, in whichever type it has now.
    pub fn latest(&mut self, old: Value) -> Value {
        self.map.get(old).unwrap_or_else(|| self.value_as(old, self.old.ty(old)))
    }

    /// The old value `old`, in the type `ty`.
    #[inline(always)]
    pub fn value_as(&mut self, old: Value, ty: Type) -> Value {
        match self.map.get(old) {
            Some(new) if self.ty(new) == ty => new,
            Some(new) => self.cast(new, ty),
            None => self.stand_in(old, ty),
        }
    }

    /// A block may come before the one that dominates it, and so a use before its definition.
    /// And a piece of a function lacks all that comes before it.
    #[cold]
    fn stand_in(&mut self, old: Value, ty: Type) -> Value {
        let stand_in = self.placeholder(ty);
        if let Some(outer) = self.outer_constants {
            self.define([old], &[stand_in]);
            self.map.constants.extend(outer.get(&old).map(|&value| (stand_in, value)));
        }
        self.map.early.push((old, stand_in));
        stand_in
    }

    /// A cast stands right after its input, so that all uses can share it.
    #[inline(never)]
    fn cast(&mut self, value: Value, ty: Type) -> Value {
        if let Some(&cast) = self.map.casts.get(&(value, ty)) {
            return cast;
        }
        let position = match (self.defining_op(value), self.defining_block(value)) {
            (Some(op), _) => Position::after(op),
            (None, Some(block)) => Position::start(self, block.id),
            (None, None) => self.position,
        };
        let op = self.at(position, |b| UnrealizedCast::build(b, &[ty], &[value]));
        let cast = self.op(op).result(0);
        self.map.casts.insert((value, ty), cast);
        cast
    }

    /// Runs `convert` with the body of the isolated op `op` as the old one.
    pub fn inside<R>(&mut self, op: Op, convert: impl FnOnce(&mut Self) -> R) -> R {
        let Some(inner) = self.old.op(op).nested() else { return convert(self) };
        let old = replace(&mut self.old, inner);
        let values = replace(&mut self.map.new, vec![None.into(); inner.value_bound()]);
        let blocks = replace(&mut self.blocks, vec![None; inner.block_bound()]);
        let usage = take(&mut self.usage);
        let memrefs = take(&mut self.cache.memrefs);
        let converted = convert(self);
        self.old = old;
        self.map.new = values;
        self.blocks = blocks;
        self.usage = usage;
        self.cache.memrefs = memrefs;
        converted
    }

    /// Resolves the uses that came before their definitions.
    pub(super) fn finish_values(&mut self) {
        // Later ones first: an old value may have become a stand-in that was made for another.
        for (old, stand_in) in take(&mut self.map.early).into_iter().rev() {
            let value = self.value_as(old, self.ty(stand_in));
            self.replace_uses(stand_in, value);
        }
    }
}
