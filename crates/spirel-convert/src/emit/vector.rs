//! Vectors and their lanes. A scalar counts as a vector of one.

use crate::prelude::*;
use crate::types::lanes;

impl Lowering<'_> {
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

    pub fn lane(&mut self, value: Value, index: i64) -> Value {
        match self.ty(value).element(self.cx) {
            Some(ty) => self.extract(ty, value, index),
            None => value,
        }
    }

    /// A value of type `ty` with what `build` gives for each lane.
    pub fn by_lane(&mut self, ty: Type, mut build: impl FnMut(&mut Self, i64) -> Value) -> Value {
        let parts: Values = (0..lanes(self.cx, ty)).map(|lane| build(self, lane)).collect();
        self.construct(ty, &parts)
    }

    pub fn shuffle(&mut self, ty: Type, first: Value, second: Value, picks: &[i64]) -> Value {
        let components = picks.iter().map(|&pick| pick as u32).collect();
        spirv::VectorShuffle::build(self, ty, first, second, components)
    }
}
