//! From the indices of an element to its cell, and to its bits in that cell.

use spirel_ir::DYNAMIC;
use spirel_ir::grammar::{MemorySemantics, Scope};
use spirel_ir::types::Strides;

use crate::emit::low_bits;
use crate::prelude::*;
use crate::types::{Container, MemoryLayout, width};

/// An old memref whose elements can be addressed. To make one builds nothing.
pub struct Buffer {
    memref: Value,
    pub layout: MemoryLayout,
    /// None if the only index is the position of the element.
    strides: Option<Strides>,
}

/// Where a number or a vector is stored.
#[derive(Clone, Copy)]
pub struct Address {
    pub layout: MemoryLayout,
    base: Value,
    /// Counted in what is stored on its own: elements, or the lanes of split ones.
    pub index: Value,
}

/// The bits of a number that shares its cell with others.
#[derive(Clone, Copy)]
pub struct Field {
    pub bits: u32,
    shift: Value,
    cell: Type,
    class: StorageClass,
}

/// The threads that can reach memory of this class, if it has atomic instructions.
pub fn atomic_scope(class: StorageClass) -> Lowered<Scope> {
    match class {
        StorageClass::Workgroup => Ok(Scope::Workgroup),
        StorageClass::StorageBuffer | StorageClass::CrossWorkgroup | StorageClass::Image => {
            Ok(Scope::Device)
        }
        _ => refuse!("it needs an atomic instruction, and there is none for {class:?} memory"),
    }
}

impl Buffer {
    #[inline]
    pub fn new(lw: &mut Lowering, memref: Value, layout: MemoryLayout) -> Lowered<Self> {
        let cx = lw.cx;
        if layout.container == Container::Image {
            refuse!("an image is accessed a texel at a time");
        }
        if layout.is_identity {
            return Ok(Self { memref, layout, strides: None });
        }
        // An access with no index still needs constants of that type.
        lw.convert_type(Type::INDEX)?;
        match lw.old.ty(memref).as_memref(cx).and_then(|memref| memref.strides(cx)) {
            Some(known) if known.offset != DYNAMIC && !known.strides.contains(&DYNAMIC) => {
                Ok(Self { memref, layout, strides: Some(known) })
            }
            _ => refuse!("the memref's strides and offset must be static"),
        }
    }

    /// The element at the old `indices`.
    #[inline]
    pub fn element(&self, lw: &mut Lowering, indices: &[Value]) -> Address {
        let base = lw.value_as(self.memref, self.layout.variable);
        let index = match &self.strides {
            Some(known) => lw.linearize(indices, &known.strides, known.offset),
            None => lw.operand(indices[0]),
        };
        Address { layout: self.layout, base, index }
    }
}

impl MemoryLayout {
    pub fn numbers_per_cell(self, lw: &Lowering) -> i64 {
        self.packed_bits.map_or(1, |bits| (width(lw.cx, self.cell) / bits).into())
    }
}

impl Address {
    pub fn with_index(self, index: Value) -> Self {
        Self { index, ..self }
    }

    /// The pointer to its cell.
    #[inline]
    pub fn pointer(self, lw: &mut Lowering) -> Value {
        let cell_index = lw.fold_with(IntOp::UDiv, self.index, self.layout.numbers_per_cell(lw));
        self.cell_pointer(lw, cell_index)
    }

    /// The pointer to the cell number `cell_index` of the same buffer.
    pub fn cell_pointer(self, lw: &mut Lowering, cell_index: Value) -> Value {
        let ty = self.layout.cell_pointer;
        match self.layout.container {
            Container::Struct => {
                let member = lw.int(lw.index_type(), 0);
                lw.simple(spirv::AccessChain::DEF, ty, &[self.base, member, cell_index])
            }
            Container::Cell => lw.simple(spirv::PtrAccessChain::DEF, ty, &[self.base, cell_index]),
            _ => lw.simple(spirv::AccessChain::DEF, ty, &[self.base, cell_index]),
        }
    }

    /// Which bits of its cell are its own, if it shares the cell. The first has the lowest.
    #[inline]
    pub fn field(self, lw: &mut Lowering) -> Option<Field> {
        let bits = self.layout.packed_bits?;
        let position = lw.fold_with(IntOp::UMod, self.index, self.layout.numbers_per_cell(lw));
        let shift = lw.fold_with(IntOp::Mul, position, bits.into());
        Some(Field { bits, shift, cell: self.layout.cell, class: self.layout.class })
    }
}

impl Field {
    /// `cell` with this field in its lowest bits, and its neighbours above.
    pub fn lowered(self, lw: &mut Lowering, cell: Value) -> Value {
        lw.fold(IntOp::ShiftRightArithmetic, cell, self.shift)
    }

    /// The `ty` that this field of `cell` holds.
    pub fn extract(self, lw: &mut Lowering, cell: Value, ty: Type) -> Value {
        let mut low = self.lowered(lw, cell);
        // A boolean is a test for zero, in which the neighbours would count.
        if ty == Type::I1 {
            low = lw.extend_low_bits(low, self.bits, Extension::Zero);
        }
        lw.reinterpret(low, ty)
    }

    /// `cell` with `value` in this field.
    pub fn insert(self, lw: &mut Lowering, cell: Value, value: Value) -> Value {
        let others = self.mask_of_others(lw);
        let own = self.placed(lw, value);
        let kept = lw.emit(spirv::BitwiseAnd::DEF, [cell, others]);
        lw.emit(spirv::BitwiseOr::DEF, [kept, own])
    }

    /// Clears the field and then sets it, atomically: other threads may be writing its neighbours.
    pub fn store(self, lw: &mut Lowering, pointer: Value, value: Value, order: MemorySemantics) {
        let scope = atomic_scope(self.class).expect("a store checks its storage class first");
        let others = self.mask_of_others(lw);
        let own = self.placed(lw, value);
        spirv::AtomicAnd::build(lw, self.cell, pointer, others, scope, order);
        spirv::AtomicOr::build(lw, self.cell, pointer, own, scope, order);
    }

    fn mask_of_others(self, lw: &mut Lowering) -> Value {
        let ones = lw.int(self.cell, low_bits(self.bits));
        let own = lw.fold(IntOp::ShiftLeft, ones, self.shift);
        lw.fold_not(own)
    }

    /// A cell that holds `value` here, and zeros elsewhere.
    fn placed(self, lw: &mut Lowering, value: Value) -> Value {
        let has_no_spare_bits = lw.ty(value).int_width(lw.cx).is_some_and(|bits| bits <= self.bits);
        let mut low = lw.reinterpret(value, self.cell);
        if !has_no_spare_bits {
            low = lw.extend_low_bits(low, self.bits, Extension::Zero);
        }
        lw.fold(IntOp::ShiftLeft, low, self.shift)
    }
}
