//! Building the SPIR-V that several rules need. All values here are of the new body.

mod binary;
mod constants;
mod control;
mod float;
mod integer;
mod nan;

use rustc_hash::{FxBuildHasher, FxHashMap};
use spirel_dialects::arith;
use spirel_ir::grammar::{BuiltIn, Version};
use spirel_ir::{Folded, Op, Position, Trait};

pub use self::binary::Binary;
pub use self::integer::Reading;
use crate::prelude::*;
use crate::types::lanes;

pub type FastMath = arith::FastMath;

/// What an exact conversion builds once for each function, at its start.
pub struct Shared {
    last: Option<Op>,
    values: FxHashMap<Key, Value>,
    no_contraction: Option<Attr>,
}

impl Shared {
    pub fn with_capacity(values: usize) -> Self {
        Self {
            last: None,
            values: FxHashMap::with_capacity_and_hasher(values, FxBuildHasher),
            no_contraction: None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Key {
    Int(Type, i64),
    Constant(Type, Attr),
    BuiltIn(BuiltIn),
    BuiltInLane(BuiltIn, i64),
    /// What stands for this old value.
    Root(Value),
}

impl Lowering<'_> {
    /// Runs `build` at the start of the function if the conversion is exact, and else here.
    pub fn hoisted(&mut self, build: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        let Some(entry) = self.entry().filter(|_| self.is_exact()).map(|block| block.id) else {
            return build(self);
        };
        let position = match self.shared.last {
            Some(last) => Position::after(self.op(last)),
            None => Position::start(self, entry),
        };
        let outer = std::mem::replace(&mut self.position, position);
        let built = build(self);
        self.position = outer;
        let last = position.before.map_or(self.block(entry).last(), |next| self.op(next).prev());
        self.shared.last = last.map(|op| op.id);
        built
    }

    /// Like `hoisted`, but an exact conversion builds each key only once.
    #[inline]
    pub fn once(&mut self, key: Key, build: impl FnOnce(&mut Self) -> Lowered) -> Lowered {
        if !self.is_exact() {
            return build(self);
        }
        if let Some(&value) = self.shared.values.get(&key) {
            return Ok(value);
        }
        let value = self.hoisted(build)?;
        self.shared.values.insert(key, value);
        Ok(value)
    }

    /// One of two instructions, by the extended set that the target has.
    pub fn gl_or_cl(&self, gl: &'static OpDef, cl: &'static OpDef) -> &'static OpDef {
        if self.settings.opencl { cl } else { gl }
    }

    /// An op whose result has the type of its first operand.
    #[inline]
    pub fn emit<const N: usize>(&mut self, def: &'static OpDef, operands: [Value; N]) -> Value {
        let ty = self.ty(operands[0]);
        self.simple(def, ty, &operands)
    }

    /// An op that gives a boolean for each lane.
    pub fn test<const N: usize>(&mut self, def: &'static OpDef, operands: [Value; N]) -> Value {
        let ty = self.like(operands[0], Type::I1);
        self.simple(def, ty, &operands)
    }

    /// `emit` with the constant `number` as the second operand.
    pub fn emit_with(&mut self, def: &'static OpDef, value: Value, number: i64) -> Value {
        let number = self.int(self.ty(value), number);
        self.emit(def, [value, number])
    }

    /// `test` with the constant `number` as the second operand.
    pub fn test_with(&mut self, def: &'static OpDef, value: Value, number: i64) -> Value {
        let number = self.int(self.ty(value), number);
        self.test(def, [value, number])
    }

    /// `emit`, unless the op folds away.
    pub fn folded<const N: usize>(
        &mut self,
        def: &'static OpDef,
        mut operands: [Value; N],
    ) -> Value {
        if def.has(Trait::Commutative) {
            operands.sort_by_key(|&operand| self.body.constant(operand).is_some());
        }
        let value = self.emit(def, operands);
        let op = self.definition(value);
        let Some(folded) = def.fold.and_then(|fold| fold(self.op(op))) else { return value };
        self.erase(op);
        match folded {
            Folded::Value(value) => value,
            Folded::Constant(constant) => self.constant(self.ty(value), constant),
        }
    }

    /// `folded` with the constant `number` as the second operand.
    pub fn folded_with(&mut self, def: &'static OpDef, value: Value, number: i64) -> Value {
        let number = self.int(self.ty(value), number);
        self.folded(def, [value, number])
    }

    /// `scalar`, or a vector of it with as many lanes as `value`.
    pub fn like(&self, value: Value, scalar: Type) -> Type {
        self.ty(value).with_element(self.cx, scalar)
    }

    pub fn is_bool(&self, value: Value) -> bool {
        self.ty(value).scalar(self.cx) == Type::I1
    }

    pub fn select(&mut self, mut condition: Value, then: Value, otherwise: Value) -> Value {
        let ty = self.ty(then);
        if self.is_exact() && self.settings.target.version < Version::V1_4 {
            condition = self.splat(self.like(then, Type::I1), condition);
        }
        self.simple(spirv::Select::DEF, ty, &[condition, then, otherwise])
    }

    /// A vector of type `ty` with `value` in each lane, unless `value` has that type already.
    pub fn splat(&mut self, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty {
            return value;
        }
        let parts: Values = smallvec![value; lanes(self.cx, ty) as usize];
        self.construct(ty, &parts)
    }

    /// A vector of `parts`, or the only one if `ty` is its type.
    pub fn construct(&mut self, ty: Type, parts: &[Value]) -> Value {
        match *parts {
            [only] if self.ty(only) == ty => only,
            _ => self.simple(spirv::CompositeConstruct::DEF, ty, parts),
        }
    }

    pub fn extract(&mut self, ty: Type, composite: Value, index: i64) -> Value {
        spirv::CompositeExtract::build(self, ty, composite, smallvec![index as u32])
    }

    pub fn insert_at(&mut self, part: Value, composite: Value, index: i64) -> Value {
        let ty = self.ty(composite);
        spirv::CompositeInsert::build(self, ty, part, composite, smallvec![index as u32])
    }

    /// A lane of a vector; a scalar is its own only lane.
    pub fn lane(&mut self, value: Value, index: i64) -> Value {
        match self.ty(value).element(self.cx) {
            Some(ty) => self.extract(ty, value, index),
            None => value,
        }
    }

    /// A value of type `ty` with what `build` gives for each lane.
    pub fn by_lane(
        &mut self,
        ty: Type,
        mut build: impl FnMut(&mut Self, i64) -> Lowered,
    ) -> Lowered {
        let parts = (0..lanes(self.cx, ty)).map(|lane| build(self, lane));
        let parts = parts.collect::<Lowered<Values>>()?;
        Ok(self.construct(ty, &parts))
    }

    pub fn shuffle(&mut self, ty: Type, first: Value, second: Value, picks: &[i64]) -> Value {
        spirv::VectorShuffle::build(
            self,
            ty,
            first,
            second,
            picks.iter().map(|&pick| pick as u32).collect(),
        )
    }

    /// Applies the conversion `def`, unless `value` has the type already.
    pub fn convert(&mut self, def: &'static OpDef, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty { value } else { self.simple(def, ty, &[value]) }
    }

    pub fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        self.convert(spirv::Bitcast::DEF, ty, value)
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        let ty = self.ty(pointer).pointee(self.cx).expect("only a pointer is loaded from");
        spirv::Load::build(self, ty, pointer)
    }

    /// A variable that belongs to the function.
    pub fn variable(&mut self, pointee: Type, initializer: Option<Value>) -> Value {
        let ty = self.cx.pointer_type(pointee, StorageClass::Function);
        spirv::Variable::build(self, ty, initializer, StorageClass::Function)
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.simple(spirv::Undef::DEF, ty, &[])
    }

    /// Gives the op that defines `result` an attribute, which becomes a decoration.
    pub fn decorate(&mut self, result: Value, name: &str, value: Attr) {
        let op = self.definition(result);
        self.set_attr(op, name, Some(value));
    }
}

pub fn fast_math(op: OpRef) -> FastMath {
    if op.props().iter().all(Option::is_none) {
        return FastMath::NONE;
    }
    op.attr("fastmath").and_then(|flags| flags.as_enum(op.cx())).unwrap_or_default()
}
