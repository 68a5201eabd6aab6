//! Ops that touch a memref at some indices.

use crate::affine::AffineMap;
use crate::{Body, Op, OpDef, OpRef, Type, Value};

/// Which elements an access touches, starting from the one at its indices.
#[derive(Clone, Copy)]
pub enum Footprint {
    /// Only that one.
    Element,
    /// A box along the trailing dimensions, with the shape of the vector type that this gives.
    Vector(fn(OpRef) -> Type),
    /// A box along dimensions that the op chooses, which is cut off where the memref ends.
    Transfer,
    /// Others at distances in memory that the op states, whatever the memref's shape.
    Address,
    /// Others that depend on the values of a mask or of more indices.
    Scattered,
}

/// An access as it is declared.
#[derive(Clone, Copy)]
pub struct AccessDef {
    /// The group of operands that is the memref. The next group is its indices.
    pub memref_group: usize,
    pub footprint: Footprint,
}

impl OpDef {
    /// It touches the group of operands `memref` at the indices that the next group has.
    /// An op may have two accesses. `reads` and `writes` say what it does there.
    pub const fn access(&mut self, (memref, footprint): (&str, Footprint)) -> &mut Self {
        let free = if self.accesses[0].is_none() { 0 } else { 1 };
        assert!(self.accesses[free].is_none(), "an op has at most two accesses");
        self.accesses[free] =
            Some(AccessDef { memref_group: self.group_number(memref), footprint });
        self
    }
}

/// One access of one op.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub op: OpRef<'a>,
    pub def: AccessDef,
}

impl AccessDef {
    pub fn indices_group(self) -> usize {
        self.memref_group + 1
    }

    /// Has this access of `op` touch `memref` at `indices` instead.
    pub fn redirect(self, body: &mut Body, op: Op, memref: Value, indices: &[Value]) {
        let position = body.op(op).operand_range(self.memref_group).start;
        body.set_operand(op, position, memref);
        body.set_operand_group(op, self.indices_group(), indices);
    }
}

impl<'a> Access<'a> {
    /// What is accessed. For a few ops of the vector dialect it may be a tensor.
    #[inline]
    pub fn memref(self) -> Value {
        self.op.operand_group(self.def.memref_group)[0]
    }

    /// The indices, or the inputs of the [`access_map`](Self::access_map) if there is one.
    #[inline]
    pub fn indices(self) -> &'a [Value] {
        self.op.operand_group(self.def.indices_group())
    }

    pub fn access_map(self) -> Option<&'a AffineMap> {
        self.op.def().access_map.map(|access_map| access_map(self.op))
    }

    /// Whether it touches just the element that its index operands name.
    #[inline]
    pub fn is_one_element(self) -> bool {
        matches!(self.def.footprint, Footprint::Element) && self.op.def().access_map.is_none()
    }
}

impl<'a> OpRef<'a> {
    #[inline]
    pub fn accesses(self) -> impl Iterator<Item = Access<'a>> {
        self.def().accesses.iter().map_while(move |&def| Some(Access { op: self, def: def? }))
    }

    /// Its access, if it has exactly one.
    #[inline]
    pub fn as_access(self) -> Option<Access<'a>> {
        match self.def().accesses {
            [Some(def), None] => Some(Access { op: self, def }),
            _ => None,
        }
    }
}
