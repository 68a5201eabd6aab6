//! The converted types of old values, each worked out once.

use rustc_hash::FxHashMap;
use spirel_dialects::arith;
use spirel_ir::{OpRef, Trait, Type, Value};

use super::Lowering;
use crate::refusal::{Lowered, refuse};
use crate::types::{MemoryLayout, Usage};

#[derive(Default)]
pub(super) struct TypeCache {
    types: FxHashMap<Type, Type>,
    layouts: FxHashMap<(Type, Usage), MemoryLayout>,
    /// The layout of each old memref, which saves looking its usage up.
    pub memrefs: FxHashMap<Value, MemoryLayout>,
}

impl Lowering<'_> {
    /// Refuses an op with an operand or a result that has no SPIR-V type. The rules run after
    /// this, so for them `operand` and `result_type` cannot fail.
    pub fn check_types(&mut self, op: OpRef) -> Lowered<()> {
        for &operand in op.operands() {
            self.check_type(op, operand)?;
        }
        for result in op.results() {
            self.check_type(op, result)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn check_type(&mut self, op: OpRef, value: Value) -> Lowered<()> {
        match self.common_type(self.old.ty(value)) {
            Some(_) => Ok(()),
            None => self.check_other_type(op, value),
        }
    }

    #[inline(never)]
    fn check_other_type(&mut self, op: OpRef, value: Value) -> Lowered<()> {
        if op.has(Trait::Elementwise) {
            let ty = op.ty(value);
            // A tensor becomes an array, and a memref a pointer.
            if ty.is_tensor(self.cx) {
                refuse!("SPIR-V has no arithmetic on tensors");
            }
            if ty.is_memref(self.cx) && op.kind() != arith::Select::KIND {
                refuse!("SPIR-V casts numbers, not memrefs");
            }
        }
        self.convert_type_of(value)?;
        Ok(())
    }

    /// What one of the most frequent types becomes, on any target.
    #[inline]
    fn common_type(&self, ty: Type) -> Option<Type> {
        match ty {
            Type::I1 | Type::I32 | Type::F32 => Some(ty),
            Type::INDEX if self.index_type() == Type::I32 => Some(Type::I32),
            _ => None,
        }
    }

    /// What `index` becomes.
    #[inline]
    pub fn index_type(&self) -> Type {
        self.conversion.options.index
    }

    #[inline]
    pub fn convert_type(&mut self, ty: Type) -> Lowered<Type> {
        match self.common_type(ty) {
            Some(converted) => Ok(converted),
            None => self.convert_other_type(ty),
        }
    }

    #[inline(never)]
    fn convert_other_type(&mut self, ty: Type) -> Lowered<Type> {
        if let Some(&known) = self.cache.types.get(&ty) {
            return Ok(known);
        }
        let converted = self.conversion.convert_type(self.cx, ty)?;
        self.cache.types.insert(ty, converted);
        Ok(converted)
    }

    /// The converted type of an old value; that of a memref can depend on its uses.
    #[inline(never)]
    pub fn convert_type_of(&mut self, old: Value) -> Lowered<Type> {
        let ty = self.old.ty(old);
        if ty.as_memref(self.cx).is_some() {
            Ok(self.lay_out(old)?.variable)
        } else {
            self.convert_type(ty)
        }
    }

    /// The converted type of an old value that has passed `check_types`.
    #[inline]
    pub fn converted_type(&mut self, old: Value) -> Type {
        match self.common_type(self.old.ty(old)) {
            Some(ty) => ty,
            None => self.convert_type_of(old).expect("types are checked before a rule runs"),
        }
    }

    /// The converted type of the first result.
    #[inline]
    pub fn result_type(&mut self, op: OpRef) -> Type {
        self.converted_type(op.result(0))
    }

    /// How the old memref `memref` lies in memory.
    pub fn lay_out(&mut self, memref: Value) -> Lowered<MemoryLayout> {
        if let Some(&layout) = self.cache.memrefs.get(&memref) {
            return Ok(layout);
        }
        let ty = self.old.ty(memref);
        let usage = self.usage.of_memref(memref);
        let layout = match self.cache.layouts.get(&(ty, usage)) {
            Some(&layout) => layout,
            None => self.conversion.lay_out(self.cx, ty, usage)?,
        };
        self.cache.layouts.insert((ty, usage), layout);
        self.cache.memrefs.insert(memref, layout);
        Ok(layout)
    }
}
