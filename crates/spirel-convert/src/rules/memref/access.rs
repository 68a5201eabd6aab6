//! Loads and stores, of whole cells or of the numbers that share one.

use spirel_ir::grammar::{MemoryAccess, MemorySemantics, Scope};
use spirel_ir::{DYNAMIC, Op};

use super::image;
use crate::prelude::*;
use crate::types::{Container, Layout, lanes, width};

/// Where a number or a vector is stored.
#[derive(Clone, Copy)]
pub struct Place {
    pub layout: Layout,
    base: Value,
    /// Counted in what is stored on its own: elements, or the lanes of split ones.
    index: Value,
}

/// `offset` plus the old `indices` times their strides.
pub fn linearize(lw: &mut Lowering, indices: &[Value], strides: &[i64], offset: i64) -> Lowered {
    let ty = lw.convert_type(Type::INDEX)?;
    let start = lw.int(ty, offset);
    indices.iter().zip(strides).try_fold(start, |sum, (&index, &stride)| {
        let index = lw.operand(index)?;
        let term = lw.folded_with(spirv::IMul::DEF, index, stride);
        Ok(lw.folded(spirv::IAdd::DEF, [term, sum]))
    })
}

impl Place {
    /// The element of the old `memref` at the old `indices`.
    pub fn of(lw: &mut Lowering, memref: Value, indices: &[Value]) -> Lowered<Self> {
        let cx = lw.cx;
        let layout = lw.layout(memref)?;
        let base = lw.operand(memref)?;
        if layout.container == Container::Image {
            refuse!("an image is accessed a texel at a time");
        }
        if layout.is_identity {
            return Ok(Self { layout, base, index: lw.operand(indices[0])? });
        }
        match lw.old.ty(memref).as_memref(cx).and_then(|memref| memref.strides(cx)) {
            Some(known) if known.offset != DYNAMIC && !known.strides.contains(&DYNAMIC) => {
                let index = linearize(lw, indices, &known.strides, known.offset)?;
                Ok(Self { layout, base, index })
            }
            _ => refuse!("the memref's strides and offset must be static"),
        }
    }

    /// The place of the first lane of a value of type `ty`, and whether each has its own.
    fn first_lane(self, lw: &mut Lowering, ty: Type) -> Lowered<(Self, bool)> {
        let count = lanes(lw.cx, ty);
        let cell_lanes = lanes(lw.cx, self.layout.cell);
        if self.layout.packed_bits.is_some() && !self.layout.cell.is_int(lw.cx) {
            let cell = lw.cx.show(self.layout.cell);
            refuse!("without the storage capability, its elements lie packed in {cell}");
        }
        if cell_lanes > 1 && cell_lanes != count {
            refuse!("the memref holds vectors of another length");
        }
        let index = if self.layout.splits_lanes {
            lw.folded_with(spirv::IMul::DEF, self.index, count)
        } else {
            self.index
        };
        Ok((Self { index, ..self }, count > cell_lanes))
    }

    fn advanced(self, lw: &mut Lowering, distance: i64) -> Self {
        Self { index: lw.folded_with(spirv::IAdd::DEF, self.index, distance), ..self }
    }

    pub fn numbers_per_cell(self, lw: &Lowering) -> i64 {
        self.layout.packed_bits.map_or(1, |bits| (width(lw.cx, self.layout.cell) / bits).into())
    }

    /// The pointer to its cell.
    pub fn pointer(self, lw: &mut Lowering) -> Value {
        let ty = self.layout.cell_pointer;
        let mut index = self.index;
        if self.layout.packed_bits.is_some() {
            let divide = if lw.is_exact() { spirv::UDiv::DEF } else { spirv::SDiv::DEF };
            index = lw.folded_with(divide, index, self.numbers_per_cell(lw));
        }
        match self.layout.container {
            Container::Struct => {
                let member = lw.int(lw.settings.index, 0);
                lw.simple(spirv::AccessChain::DEF, ty, &[self.base, member, index])
            }
            Container::Cell => lw.simple(spirv::PtrAccessChain::DEF, ty, &[self.base, index]),
            _ => lw.simple(spirv::AccessChain::DEF, ty, &[self.base, index]),
        }
    }

    /// Which bits of its cell are its own, if it shares the cell.
    pub(super) fn field(self, lw: &mut Lowering) -> Option<Field> {
        let bits = self.layout.packed_bits?;
        let position = lw.folded_with(spirv::UMod::DEF, self.index, self.numbers_per_cell(lw));
        let shift = lw.folded_with(spirv::IMul::DEF, position, bits.into());
        Some(Field { bits, shift, cell: self.layout.cell })
    }

    fn read(self, lw: &mut Lowering, op: OpRef, ty: Type) -> Value {
        let pointer = self.pointer(lw);
        let cell = spirv::Load::build(lw, self.layout.cell, pointer);
        self.describe_access(lw, op, lw.definition(cell));
        let field = self.field(lw);
        Field::extract(lw, field, cell, ty)
    }

    fn write(self, lw: &mut Lowering, op: OpRef, value: Value) -> Lowered<()> {
        let Some(field) = self.field(lw) else {
            let pointer = self.pointer(lw);
            let cell = lw.reinterpret(value, self.layout.cell);
            let store = spirv::Store::build(lw, pointer, cell);
            self.describe_access(lw, op, store);
            return Ok(());
        };
        // Other threads may be writing the rest of the cell.
        let scope = scope(self.layout.class)?;
        let order = atomic_order(lw);
        let others = field.others(lw);
        let own = field.placed(lw, value);
        let pointer = self.pointer(lw);
        spirv::AtomicAnd::build(lw, field.cell, pointer, others, scope, order);
        spirv::AtomicOr::build(lw, field.cell, pointer, own, scope, order);
        Ok(())
    }

    /// Passes on the hints of `op`, and states the alignment that a physical address needs.
    fn describe_access(self, lw: &mut Lowering, op: OpRef, access: Op) {
        if lw.is_exact() {
            return;
        }
        let cx = lw.cx;
        let is_physical = self.layout.class == StorageClass::PhysicalStorageBuffer;
        let natural = i64::from(width(cx, self.layout.cell) / 8);
        // On a vector op, the hint is about the first lane only.
        let stated = op.attr("alignment").filter(|_| op.def().dialect() == "memref");
        let stated = stated.and_then(|bytes| bytes.as_int(cx)).filter(|&bytes| bytes < 1 << 31);
        let mut flags = MemoryAccess(0);
        if let Some(bytes) = stated.or(is_physical.then_some(natural)) {
            flags = MemoryAccess::Aligned;
            lw.set_attr(access, "alignment", Some(cx.int(Type::I32, bytes)));
        }
        if op.attr("nontemporal") == Some(Attr::TRUE) {
            flags = flags | MemoryAccess::Nontemporal;
        }
        lw.set_attr(access, "memory_access", (flags.0 != 0).then(|| cx.enum_attr(flags)));
    }
}

/// Some bits of a cell.
#[derive(Clone, Copy)]
pub(super) struct Field {
    bits: u32,
    shift: Value,
    cell: Type,
}

impl Field {
    /// The `ty` that is in a field of `cell`, or else in all of it.
    pub fn extract(lw: &mut Lowering, field: Option<Self>, cell: Value, ty: Type) -> Value {
        let Some(Self { bits, shift, .. }) = field else { return lw.reinterpret(cell, ty) };
        let mut low = lw.folded(spirv::ShiftRightArithmetic::DEF, [cell, shift]);
        if ty == Type::I1 || !lw.is_exact() {
            low = lw.extend_low_bits(low, bits, Reading::Unsigned);
        }
        if lw.is_exact() {
            return lw.reinterpret(low, ty);
        }
        // Code that MLIR has converted may count on the sign being extended.
        let low = lw.extend_low_bits(low, bits, Reading::Signed);
        match ty {
            Type::I1 => lw.test_with(spirv::IEqual::DEF, low, 1),
            _ => lw.reinterpret(low, ty),
        }
    }

    /// The mask of the rest of the cell.
    pub fn others(self, lw: &mut Lowering) -> Value {
        let ones = lw.int(self.cell, (1 << self.bits) - 1);
        let own = lw.folded(spirv::ShiftLeftLogical::DEF, [ones, self.shift]);
        lw.folded(spirv::Not::DEF, [own])
    }

    /// A cell that holds `value` here, and zeros elsewhere.
    pub fn placed(self, lw: &mut Lowering, value: Value) -> Value {
        let is_clean = lw.ty(value).int_width(lw.cx).is_some_and(|bits| bits <= self.bits);
        let mut low = lw.reinterpret(value, self.cell);
        if !is_clean {
            low = lw.extend_low_bits(low, self.bits, Reading::Unsigned);
        }
        lw.folded(spirv::ShiftLeftLogical::DEF, [low, self.shift])
    }
}

/// The threads that can reach memory of this class.
pub(super) fn scope(class: StorageClass) -> Lowered<Scope> {
    match class {
        StorageClass::Workgroup => Ok(Scope::Workgroup),
        StorageClass::StorageBuffer | StorageClass::CrossWorkgroup | StorageClass::Image => {
            Ok(Scope::Device)
        }
        _ => refuse!("it needs an atomic instruction, and there is none for {class:?} memory"),
    }
}

/// MLIR asks for an order but names no memory to order, which Vulkan does not allow.
pub(super) fn atomic_order(lw: &Lowering) -> MemorySemantics {
    if lw.is_exact() { MemorySemantics(0) } else { MemorySemantics::AcquireRelease }
}

/// `memref.load` and `vector.load`.
pub fn load(lw: &mut Lowering, op: OpRef) -> Lowered {
    let memref = op.operand(0);
    let indices = &op.operands()[1..];
    if op.kind() == spirel_dialects::memref::Load::KIND
        && lw.layout(memref)?.container == Container::Image
    {
        return image::load(lw, op, memref, indices);
    }
    let ty = lw.result_type(op)?;
    match Place::of(lw, memref, indices)?.first_lane(lw, ty)? {
        (place, false) => Ok(place.read(lw, op, ty)),
        (first, true) => {
            lw.by_lane(ty, |lw, lane| Ok(first.advanced(lw, lane).read(lw, op, ty.scalar(op.cx()))))
        }
    }
}

/// `memref.store` and `vector.store`.
pub fn store(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let memref = op.operand(1);
    let indices = &op.operands()[2..];
    let class = lw.layout(memref)?.class;
    if op.kind() == spirel_dialects::memref::Store::KIND && class == StorageClass::Image {
        return image::store(lw, op.operand(0), memref, indices).map(|()| Values::new());
    }
    if lw.is_exact() && [StorageClass::PushConstant, StorageClass::Uniform].contains(&class) {
        refuse!("{class:?} memory can only be read");
    }
    let value = lw.operand(op.operand(0))?;
    let ty = lw.ty(value);
    match Place::of(lw, memref, indices)?.first_lane(lw, ty)? {
        (place, false) => place.write(lw, op, value)?,
        (first, true) => {
            for lane in 0..lanes(lw.cx, ty) {
                let place = first.advanced(lw, lane);
                let part = lw.lane(value, lane);
                place.write(lw, op, part)?;
            }
        }
    }
    Ok(Values::new())
}
