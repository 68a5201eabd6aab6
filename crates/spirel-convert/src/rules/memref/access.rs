//! Loads and stores of numbers and vectors. The memref, its indices and the value are old.

use spirel_ir::Op;
use spirel_ir::grammar::MemoryAccess;

use super::address::{Address, Buffer, atomic_scope};
use super::{ATOMIC_ORDER, image};
use crate::prelude::*;
use crate::types::{Container, MemoryLayout, lanes, width};

/// A load for `result`, in which `read` gives what is stored at one address, in a given type.
#[inline]
pub fn load_with(
    lw: &mut Lowering,
    memref: Value,
    indices: &[Value],
    result: Value,
    read: impl Fn(&mut Lowering, Address, Type) -> Value,
) -> Lowered {
    let layout = lw.lay_out(memref)?;
    let ty = lw.converted_type(result);
    if is_texel(lw, layout, memref, result) {
        return image::load(lw, memref, indices, ty);
    }
    let buffer = Buffer::new(lw, memref, layout)?;
    let is_split = is_split(lw, layout, ty)?;
    let element = buffer.element(lw, indices);
    if !is_split {
        return Ok(read(lw, element, ty));
    }
    let first = first_lane(lw, element, ty);
    Ok(lw.by_lane(ty, |lw, lane| {
        let index = lw.fold_with(IntOp::Add, first, lane);
        read(lw, element.with_index(index), ty.scalar(lw.cx))
    }))
}

/// A store of `value`, in which `write` stores a new value at one address.
#[inline]
pub fn store_with(
    lw: &mut Lowering,
    value: Value,
    memref: Value,
    indices: &[Value],
    write: impl Fn(&mut Lowering, Address, Value),
) -> Lowered<()> {
    let layout = lw.lay_out(memref)?;
    let ty = lw.converted_type(value);
    if is_texel(lw, layout, memref, value) {
        return image::store(lw, value, memref, indices);
    }
    let buffer = Buffer::new(lw, memref, layout)?;
    let is_split = is_split(lw, layout, ty)?;
    if layout.packed_bits.is_some() {
        atomic_scope(layout.class)?;
    }
    let value = lw.operand(value);
    let element = buffer.element(lw, indices);
    if !is_split {
        write(lw, element, value);
        return Ok(());
    }
    let first = first_lane(lw, element, ty);
    for lane in 0..lanes(lw.cx, ty) {
        let index = lw.fold_with(IntOp::Add, first, lane);
        let part = lw.lane(value, lane);
        write(lw, element.with_index(index), part);
    }
    Ok(())
}

fn is_texel(lw: &Lowering, layout: MemoryLayout, memref: Value, value: Value) -> bool {
    layout.container == Container::Image
        && lw.old.ty(memref).element(lw.cx) == Some(lw.old.ty(value))
}

/// Whether each lane of a value of the type `ty` takes an access of its own.
#[inline]
fn is_split(lw: &Lowering, layout: MemoryLayout, ty: Type) -> Lowered<bool> {
    let cx = lw.cx;
    if layout.packed_bits.is_some() && !layout.cell.is_int(cx) {
        let cell = cx.show(layout.cell);
        refuse!("without the storage capability, its elements lie packed in {cell}");
    }
    if layout.cell == ty {
        return Ok(false);
    }
    let cell_lanes = lanes(cx, layout.cell);
    if cell_lanes > 1 && cell_lanes != lanes(cx, ty) {
        refuse!("the memref holds vectors of another length");
    }
    Ok(lanes(cx, ty) > cell_lanes)
}

/// The index of the first lane of a vector of the type `ty` at `element`.
fn first_lane(lw: &mut Lowering, element: Address, ty: Type) -> Value {
    let lanes_per_element = if element.layout.splits_lanes { lanes(lw.cx, ty) } else { 1 };
    lw.fold_with(IntOp::Mul, element.index, lanes_per_element)
}

/// What a source op says about its access.
#[derive(Clone, Copy)]
pub struct Hints {
    pub nontemporal: bool,
    pub alignment: Option<i64>,
}

impl Hints {
    /// Passes them on, and states the alignment that a physical address needs.
    fn apply(self, lw: &mut Lowering, layout: MemoryLayout, access: Op) {
        let cx = lw.cx;
        let is_physical = layout.class == StorageClass::PhysicalStorageBuffer;
        let natural = is_physical.then(|| i64::from(width(cx, layout.cell) / 8));
        let stated = self.alignment.filter(|&bytes| i32::try_from(bytes).is_ok());
        let mut flags = MemoryAccess(0);
        if let Some(bytes) = stated.or(natural) {
            flags = MemoryAccess::Aligned;
            lw.set_attr(access, "alignment", Some(cx.int(Type::I32, bytes)));
        }
        if self.nontemporal {
            flags = flags | MemoryAccess::Nontemporal;
        }
        if flags != MemoryAccess(0) {
            lw.set_attr(access, "memory_access", Some(cx.enum_attr(flags)));
        }
    }
}

/// The pointer to a cell, found by a signed division as in MLIR.
fn pointer(lw: &mut Lowering, address: Address) -> Value {
    let per_cell = address.layout.numbers_per_cell(lw);
    let cell_index = lw.fold_with(IntOp::SDiv, address.index, per_cell);
    address.cell_pointer(lw, cell_index)
}

/// The load of MLIR's passes.
pub fn load(
    lw: &mut Lowering,
    memref: Value,
    indices: &[Value],
    result: Value,
    hints: Hints,
) -> Lowered {
    load_with(lw, memref, indices, result, |lw, address, ty| {
        let pointer = pointer(lw, address);
        let cell = lw.load(pointer);
        hints.apply(lw, address.layout, lw.definition(cell));
        let Some(field) = address.field(lw) else { return lw.reinterpret(cell, ty) };
        // Code that MLIR has converted may count on the sign being extended.
        let low = field.lowered(lw, cell);
        let unsigned = lw.extend_low_bits(low, field.bits, Extension::Zero);
        let signed = lw.extend_low_bits(unsigned, field.bits, Extension::Sign);
        match ty {
            Type::I1 => lw.compare_with(spirv::IEqual::DEF, signed, 1),
            _ => lw.reinterpret(signed, ty),
        }
    })
}

/// The store of MLIR's passes.
pub fn store(
    lw: &mut Lowering,
    value: Value,
    memref: Value,
    indices: &[Value],
    hints: Hints,
) -> Lowered<()> {
    store_with(lw, value, memref, indices, |lw, address, value| {
        let pointer = pointer(lw, address);
        if let Some(field) = address.field(lw) {
            return field.store(lw, pointer, value, ATOMIC_ORDER);
        }
        let cell = lw.reinterpret(value, address.layout.cell);
        let store = spirv::Store::build(lw, pointer, cell);
        hints.apply(lw, address.layout, store);
    })
}
