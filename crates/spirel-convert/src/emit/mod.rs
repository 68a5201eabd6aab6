//! Building the SPIR-V that several rules need. Values here are of the new body, unless named old.

mod binary;
mod constants;
mod control;
mod float;
mod fold;
mod integer;
mod memory;
mod nan;
mod narrow;
mod vector;

use spirel_dialects::arith;
use spirel_ir::grammar::Version;

pub use self::binary::Binary;
pub use self::fold::IntOp;
pub use self::narrow::{Extension, low_bits};
use crate::prelude::*;

pub type FastMath = arith::FastMath;

impl Lowering<'_> {
    /// One of two instructions, by the extended set that the target has.
    pub fn gl_or_cl(&self, gl: &'static OpDef, cl: &'static OpDef) -> &'static OpDef {
        if self.is_opencl() { cl } else { gl }
    }

    /// The instruction `def` on the old op's own operands.
    pub fn one_to_one(&mut self, op: OpRef, def: &'static OpDef) -> Value {
        let ty = self.result_type(op);
        let operands = self.operands(op.operands());
        self.simple(def, ty, &operands)
    }

    /// The only operand of an old cast, if that converts to the type of its result.
    pub fn same_value(&mut self, op: OpRef, source: Value) -> Lowered {
        if self.converted_type(source) != self.result_type(op) {
            refuse!("its operand and its result convert to different types");
        }
        Ok(self.operand(source))
    }

    /// An op whose result has the type of its first operand.
    #[inline]
    pub fn emit<const N: usize>(&mut self, def: &'static OpDef, operands: [Value; N]) -> Value {
        let ty = self.ty(operands[0]);
        self.simple(def, ty, &operands)
    }

    /// `emit` with the constant `number` as the second operand.
    pub fn emit_with(&mut self, def: &'static OpDef, value: Value, number: i64) -> Value {
        let number = self.int(self.ty(value), number);
        self.emit(def, [value, number])
    }

    /// An op that gives a boolean for each lane.
    pub fn compare(&mut self, def: &'static OpDef, operands: [Value; 2]) -> Value {
        let ty = self.shaped_like(operands[0], Type::I1);
        self.simple(def, ty, &operands)
    }

    /// `compare` with the constant `number` as the second operand.
    pub fn compare_with(&mut self, def: &'static OpDef, value: Value, number: i64) -> Value {
        let number = self.int(self.ty(value), number);
        self.compare(def, [value, number])
    }

    /// `scalar`, or a vector of it with as many lanes as `value`.
    pub fn shaped_like(&self, value: Value, scalar: Type) -> Type {
        self.ty(value).with_element(self.cx, scalar)
    }

    pub fn is_bool(&self, value: Value) -> bool {
        self.ty(value).scalar(self.cx) == Type::I1
    }

    pub fn select(&mut self, mut condition: Value, then: Value, otherwise: Value) -> Value {
        let ty = self.ty(then);
        // Before SPIR-V 1.4, vectors need a condition for each lane.
        if self.conversion.target.version < Version::V1_4 && ty.is_vector(self.cx) {
            condition = self.splat(self.shaped_like(then, Type::I1), condition);
        }
        self.simple(spirv::Select::DEF, ty, &[condition, then, otherwise])
    }

    /// Applies the conversion `def`, unless `value` has the type already.
    pub fn convert(&mut self, def: &'static OpDef, ty: Type, value: Value) -> Value {
        if self.ty(value) == ty { value } else { self.simple(def, ty, &[value]) }
    }

    pub fn bitcast(&mut self, ty: Type, value: Value) -> Value {
        self.convert(spirv::Bitcast::DEF, ty, value)
    }

    pub fn undef(&mut self, ty: Type) -> Value {
        self.simple(spirv::Undef::DEF, ty, &[])
    }

    /// Gives the op that defines `result` a property, or an attribute that becomes a decoration.
    pub fn decorate(&mut self, result: Value, name: &str, value: Attr) {
        let op = self.definition(result);
        self.set_attr(op, name, Some(value));
    }
}
