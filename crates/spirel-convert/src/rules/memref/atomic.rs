//! Atomic updates: one instruction where there is one, else a compare-and-swap loop.

use spirel_dialects::arith::AtomicRMWKind;
use spirel_dialects::memref::{AtomicRMW, GenericAtomicRMW};
use spirel_ir::grammar::MemorySemantics;

use super::access::{Field, Place, atomic_order, scope};
use super::image;
use crate::prelude::*;
use crate::rules::scf::yielded;
use crate::types::Container;

/// The cell that is updated.
struct Target {
    pointer: Value,
    cell: Type,
    class: StorageClass,
    field: Option<Field>,
}

pub fn combine(lw: &mut Lowering, op: AtomicRMW) -> Lowered {
    use AtomicRMWKind::*;
    let instruction = match op.kind() {
        AddI => Some(spirv::AtomicIAdd::DEF),
        MaxS => Some(spirv::AtomicSMax::DEF),
        MaxU => Some(spirv::AtomicUMax::DEF),
        MinS => Some(spirv::AtomicSMin::DEF),
        MinU => Some(spirv::AtomicUMin::DEF),
        AndI => Some(spirv::AtomicAnd::DEF),
        OrI => Some(spirv::AtomicOr::DEF),
        XOrI => lw.beyond_mlir().map(|()| Some(spirv::AtomicXor::DEF))?,
        Assign => lw.beyond_mlir().map(|()| Some(spirv::AtomicExchange::DEF))?,
        AddF => lw.beyond_mlir().map(|()| Some(spirv::EXTAtomicFAdd::DEF))?,
        _ => lw.beyond_mlir().map(|()| None)?,
    };
    let kind = op.kind().combiner().map(Binary::of_combiner).transpose()?;
    let reading = kind.map_or(Reading::Bits, |kind| kind.readings().0);
    let ty = lw.result_type(*op)?;
    let value = lw.read(op.value(), reading)?;
    let target = Target::of(lw, op.memref(), op.indices())?;
    let fits = target.field.is_none()
        && target.class != StorageClass::Function
        && (op.kind() != AddF
            || target.cell == ty && lw.settings.adds_atomically(ty, target.class));
    if let Some(def) = instruction.filter(|_| fits) {
        let operand = lw.reinterpret(value, target.cell);
        let before = target.apply(lw, def, operand)?;
        return Ok(lw.reinterpret(before, ty));
    }
    target.update(lw, ty, |lw, current| {
        let current = lw.extend(current, op.result_type(), reading);
        Ok(kind.map_or(value, |kind| lw.apply(kind, current, value, FastMath::NONE)))
    })
}

pub fn generic(lw: &mut Lowering, op: GenericAtomicRMW) -> Lowered {
    lw.beyond_mlir()?;
    let ty = lw.result_type(*op)?;
    let target = Target::of(lw, op.memref(), op.indices())?;
    target.update(lw, ty, |lw, current| Ok(yielded(lw, op.atomic_body().block(), &[current])?[0]))
}

impl Target {
    fn of(lw: &mut Lowering, memref: Value, indices: &[Value]) -> Lowered<Self> {
        let cx = lw.cx;
        let layout = lw.layout(memref)?;
        let (pointer, field) = if layout.container == Container::Image {
            (image::texel_pointer(lw, memref, indices)?, None)
        } else {
            let place = Place::of(lw, memref, indices)?;
            (place.pointer(lw), place.field(lw))
        };
        let cell = lw.ty(pointer).pointee(cx).unwrap_or(layout.cell);
        if lw.is_exact() && layout.class != StorageClass::Function && cell == Type::I64 {
            lw.settings.require(Capability::Int64Atomics)?;
        }
        Ok(Self { pointer, cell, class: layout.class, field })
    }

    /// The atomic instruction `def`, which gives what the cell held.
    fn apply(&self, lw: &mut Lowering, def: &'static OpDef, operand: Value) -> Lowered {
        let cx = lw.cx;
        let scope = scope(self.class)?;
        let order = atomic_order(lw);
        let before = lw.simple(def, self.cell, &[self.pointer, operand]);
        lw.decorate(before, "memory_scope", cx.enum_attr(scope));
        lw.decorate(before, "semantics", cx.enum_attr(order));
        Ok(before)
    }

    /// Replaces the element, a `ty`, by what `compute` makes of it, and returns what it was.
    fn update(
        &self,
        lw: &mut Lowering,
        ty: Type,
        compute: impl FnOnce(&mut Lowering, Value) -> Lowered,
    ) -> Lowered {
        if self.class == StorageClass::Function && self.field.is_none() {
            let cell = lw.load(self.pointer);
            let before = lw.reinterpret(cell, ty);
            let after = compute(lw, before)?;
            let after = lw.reinterpret(after, self.cell);
            spirv::Store::build(lw, self.pointer, after);
            return Ok(before);
        }
        if self.cell.int_width(lw.cx).is_none_or(|bits| bits < 32) {
            refuse!("there is no compare-and-swap for {}", lw.cx.show(self.cell));
        }
        let guess = self.peek(lw)?;
        let (attempts, carried) = lw.open_loop(&[guess]);
        let before = Field::extract(lw, self.field, carried[0], ty);
        let after = compute(lw, before)?;
        let found = self.swap(lw, carried[0], after)?;
        let has_failed = lw.test(spirv::INotEqual::DEF, [found, carried[0]]);
        lw.continue_if(&attempts, has_failed, &[]);
        Ok(lw.close_loop(attempts, &[found], &[before])[0])
    }

    /// What the cell holds now. A texel can be reached only by atomic instructions.
    fn peek(&self, lw: &mut Lowering) -> Lowered {
        if self.class != StorageClass::Image {
            return Ok(lw.load(self.pointer));
        }
        let zero = lw.int(self.cell, 0);
        self.apply(lw, spirv::AtomicOr::DEF, zero)
    }

    /// Stores `element` if the cell holds `expected`, and returns what it held.
    fn swap(&self, lw: &mut Lowering, expected: Value, element: Value) -> Lowered {
        let wanted = match self.field {
            Some(field) => {
                let others = field.others(lw);
                let own = field.placed(lw, element);
                let kept = lw.emit(spirv::BitwiseAnd::DEF, [expected, others]);
                lw.emit(spirv::BitwiseOr::DEF, [kept, own])
            }
            None => lw.reinterpret(element, self.cell),
        };
        let scope = scope(self.class)?;
        let order = atomic_order(lw);
        let relaxed = MemorySemantics(0);
        Ok(spirv::AtomicCompareExchange::build(
            lw,
            self.cell,
            self.pointer,
            wanted,
            expected,
            scope,
            order,
            relaxed,
        ))
    }
}
