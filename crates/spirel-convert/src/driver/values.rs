//! What each old value has become, with a cast where a use wants another type.

use std::mem::{replace, take};

use rustc_hash::FxHashMap;
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::{Body, Op, Position, Type, Value};

use super::{Lowering, Values};
use crate::refusal::Lowered;

pub(super) struct ValueMap {
    new: Vec<Option<Value>>,
    casts: FxHashMap<(Value, Type), Value>,
    cast_ops: Vec<Op>,
    /// Old values that were used before their definition, each with what stands in for it.
    early: Vec<(Value, Value)>,
}

impl ValueMap {
    pub fn new(old: &Body) -> Self {
        let new = vec![None; old.value_bound()];
        Self { new, casts: FxHashMap::default(), cast_ops: Vec::new(), early: Vec::new() }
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
    pub fn operand(&mut self, old: Value) -> Lowered {
        match self.map.new[old.index()] {
            Some(new) if self.is_exact() => Ok(new),
            _ => {
                let ty = self.convert_type(self.old.ty(old))?;
                Ok(self.value_as(old, ty))
            }
        }
    }

    pub fn operands(&mut self, old: &[Value]) -> Lowered<Values> {
        let mut values = Values::new();
        for &value in old {
            values.push(self.operand(value)?);
        }
        Ok(values)
    }

    /// The old value `old`, in whichever type it has now.
    pub(super) fn latest(&mut self, old: Value) -> Value {
        self.map.new[old.index()].unwrap_or_else(|| self.value_as(old, self.old.ty(old)))
    }

    pub fn value_as(&mut self, old: Value, ty: Type) -> Value {
        let Some(new) = self.map.new[old.index()] else {
            let stand_in = self.placeholder(ty);
            self.map.early.push((old, stand_in));
            return stand_in;
        };
        if self.ty(new) == ty { new } else { self.cast(new, ty) }
    }

    /// A cast stands right after its input, so that all uses can share it.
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
        self.map.cast_ops.push(op);
        cast
    }

    /// Runs `convert` with the body of the isolated op `op` as the old one.
    pub fn inside<R>(&mut self, op: Op, convert: impl FnOnce(&mut Self) -> R) -> R {
        let Some(inner) = self.old.op(op).nested() else { return convert(self) };
        let outer = (
            replace(&mut self.old, inner),
            replace(&mut self.map.new, vec![None; inner.value_bound()]),
            replace(&mut self.blocks, vec![None; inner.block_bound()]),
            take(&mut self.survey),
        );
        let converted = convert(self);
        (self.old, self.map.new, self.blocks, self.survey) = outer;
        converted
    }

    pub(super) fn finish_values(&mut self) {
        // Later ones first: an old value may have become a stand-in that was made for another.
        for (old, stand_in) in take(&mut self.map.early).into_iter().rev() {
            let value = self.value_as(old, self.ty(stand_in));
            self.replace_uses(stand_in, value);
        }
        for op in take(&mut self.map.cast_ops) {
            if !self.op(op).is_used() && self.op(op).is_attached() {
                self.erase(op);
            }
        }
    }
}
