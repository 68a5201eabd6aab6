//! What each old value has become, with a cast where a use wants another type.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Body, Op, Position, Type, Value};

use super::{Lowering, Values};

pub(super) struct ValueMap {
    new: Vec<Option<Value>>,
    casts: FxHashMap<(Value, Type), Value>,
    /// Old values that were used before their definition, each with what stands in for it.
    early: Vec<(Value, Value)>,
}

impl ValueMap {
    pub fn new(old: &Body) -> Self {
        let new = vec![None; old.value_bound()];
        Self { new, casts: FxHashMap::default(), early: Vec::new() }
    }
}

impl Lowering<'_> {
    #[inline]
    pub fn define(&mut self, old: impl IntoIterator<Item = Value>, new: &[Value]) {
        for (old, &new) in old.into_iter().zip(new) {
            self.map.new[old.index()] = Some(new);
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

    /// The old value `old`, in whichever type it has now.
    pub fn latest(&mut self, old: Value) -> Value {
        self.map.new[old.index()].unwrap_or_else(|| self.value_as(old, self.old.ty(old)))
    }

    /// The old value `old`, in the type `ty`.
    #[inline(always)]
    pub fn value_as(&mut self, old: Value, ty: Type) -> Value {
        match self.map.new[old.index()] {
            Some(new) if self.ty(new) == ty => new,
            Some(new) => self.cast(new, ty),
            None => self.stand_in(old, ty),
        }
    }

    /// A block may come before the one that dominates it, and so a use before its definition.
    #[cold]
    fn stand_in(&mut self, old: Value, ty: Type) -> Value {
        let stand_in = self.placeholder(ty);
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
        let values = replace(&mut self.map.new, vec![None; inner.value_bound()]);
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
