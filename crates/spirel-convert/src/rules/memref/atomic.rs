//! Atomic updates: one instruction where there is one, else a compare-and-swap loop.

use spirel_dialects::arith::AtomicRMWKind;
use spirel_dialects::memref::{AtomicRMW, GenericAtomicRMW};
use spirel_ir::Result;
use spirel_ir::grammar::{MemorySemantics, Scope};

use super::address::{Buffer, Field, atomic_scope};
use super::image::Image;
use crate::prelude::*;
use crate::types::Container;

fn instruction(kind: AtomicRMWKind) -> Option<&'static OpDef> {
    use AtomicRMWKind::*;
    Some(match kind {
        AddI => spirv::AtomicIAdd::DEF,
        MaxS => spirv::AtomicSMax::DEF,
        MaxU => spirv::AtomicUMax::DEF,
        MinS => spirv::AtomicSMin::DEF,
        MinU => spirv::AtomicUMin::DEF,
        AndI => spirv::AtomicAnd::DEF,
        OrI => spirv::AtomicOr::DEF,
        XOrI => spirv::AtomicXor::DEF,
        Assign => spirv::AtomicExchange::DEF,
        AddF => spirv::EXTAtomicFAdd::DEF,
        _ => return None,
    })
}

pub fn combine(lw: &mut Lowering, op: AtomicRMW, order: MemorySemantics) -> Lowered {
    // `assign` combines nothing.
    let kind = op.kind().combiner().map(Binary::of_combiner).transpose()?;
    if kind.is_some_and(Binary::is_float) {
        lw.check_float(op.value())?;
    }
    let ty = lw.result_type(*op);
    let memory = Memory::new(lw, op.memref(), op.result(), order)?;
    let has_instruction = op.kind() != AtomicRMWKind::AddF
        || memory.cell == ty && lw.conversion.adds_atomically(ty, memory.class);
    let instruction = instruction(op.kind())
        .filter(|_| has_instruction && !memory.is_packed && memory.scope.is_some());
    if instruction.is_none() {
        memory.check_update(lw)?;
    }

    let extension = kind.map_or(Extension::Any, Binary::extension);
    let value = lw.extended(op.value(), extension);
    let element = memory.element(lw, op.indices());
    if let Some(def) = instruction {
        let operand = lw.reinterpret(value, memory.cell);
        let before = element.apply(lw, def, operand);
        return Ok(lw.reinterpret(before, ty));
    }
    Ok(element.update(lw, ty, |lw, current| {
        let Some(kind) = kind else { return Ok(value) };
        let current = lw.extend(current, op.result_type(), extension);
        Ok(lw.apply(kind, current, value, FastMath::NONE))
    })?)
}

pub fn generic(lw: &mut Lowering, op: GenericAtomicRMW, order: MemorySemantics) -> Lowered {
    let ty = lw.result_type(*op);
    let memory = Memory::new(lw, op.memref(), op.result(), order)?;
    memory.check_update(lw)?;
    let element = memory.element(lw, op.indices());
    let body = op.atomic_body().block();
    Ok(element.update(lw, ty, |lw, current| Ok(lw.inline(body, &[current])?[0]))?)
}

/// A memref that can be updated. To make one builds nothing.
struct Memory {
    storage: Storage,
    cell: Type,
    class: StorageClass,
    is_packed: bool,
    /// None if no other thread can reach it.
    scope: Option<Scope>,
    order: MemorySemantics,
}

enum Storage {
    Buffer(Buffer),
    Image(Image),
}

/// The element that is updated.
struct Element<'a> {
    memory: &'a Memory,
    pointer: Value,
    field: Option<Field>,
}

impl Memory {
    /// For the old `memref`, in an op that gives the old `result`.
    fn new(
        lw: &mut Lowering,
        memref: Value,
        result: Value,
        order: MemorySemantics,
    ) -> Lowered<Self> {
        let layout = lw.lay_out(memref)?;
        let element = lw.old.ty(result);
        if lw.old.ty(memref).element(lw.cx) != Some(element) {
            refuse!("its elements are emulated in memory, which no atomic update supports");
        }
        let storage = if layout.container == Container::Image {
            if element != Type::I32 {
                refuse!("only a texel of one 32-bit integer can be updated atomically");
            }
            Storage::Image(Image::for_writing(lw, memref)?)
        } else {
            Storage::Buffer(Buffer::new(lw, memref, layout)?)
        };
        let cell = match &storage {
            Storage::Image(image) => image.sampled_type,
            Storage::Buffer(_) => layout.cell,
        };
        let is_packed = layout.packed_bits.is_some();
        let is_private = layout.class == StorageClass::Function && !is_packed;
        let scope = if is_private { None } else { Some(atomic_scope(layout.class)?) };
        if !is_private && cell == Type::I64 {
            lw.conversion.require(Capability::Int64Atomics)?;
        }
        Ok(Self { storage, cell, class: layout.class, is_packed, scope, order })
    }

    /// Refuses unless `Element::update` can be used.
    fn check_update(&self, lw: &Lowering) -> Lowered<()> {
        if self.scope.is_some() && self.cell.int_width(lw.cx).is_none_or(|bits| bits < 32) {
            refuse!("there is no compare-and-swap for {}", lw.cx.show(self.cell));
        }
        Ok(())
    }

    fn element(&self, lw: &mut Lowering, indices: &[Value]) -> Element<'_> {
        match &self.storage {
            Storage::Image(image) => {
                Element { memory: self, pointer: image.texel_pointer(lw, indices), field: None }
            }
            Storage::Buffer(buffer) => {
                let address = buffer.element(lw, indices);
                Element { memory: self, pointer: address.pointer(lw), field: address.field(lw) }
            }
        }
    }
}

impl Element<'_> {
    /// The atomic instruction `def`, which gives what the cell held.
    fn apply(&self, lw: &mut Lowering, def: &'static OpDef, operand: Value) -> Value {
        let cx = lw.cx;
        let scope = self.memory.scope.expect("only shared memory takes atomic instructions");
        let before = lw.simple(def, self.memory.cell, &[self.pointer, operand]);
        lw.decorate(before, "memory_scope", cx.enum_attr(scope));
        lw.decorate(before, "semantics", cx.enum_attr(self.memory.order));
        before
    }

    /// Replaces the element, a `ty`, by what `compute` makes of it, and returns what it was.
    fn update(
        &self,
        lw: &mut Lowering,
        ty: Type,
        compute: impl FnOnce(&mut Lowering, Value) -> Result<Value>,
    ) -> Result<Value> {
        let Memory { cell, scope, order, .. } = *self.memory;
        let guess = self.peek(lw);
        let Some(scope) = scope else {
            let before = lw.reinterpret(guess, ty);
            let after = compute(lw, before)?;
            let after = lw.reinterpret(after, cell);
            spirv::Store::build(lw, self.pointer, after);
            return Ok(before);
        };
        // Each attempt that fails has found what the cell holds, which the next one expects.
        let (attempts, carried) = lw.open_loop(&[guess]);
        let expected = carried[0];
        let before = match self.field {
            Some(field) => field.extract(lw, expected, ty),
            None => lw.reinterpret(expected, ty),
        };
        let after = compute(lw, before)?;
        let wanted = match self.field {
            Some(field) => field.insert(lw, expected, after),
            None => lw.reinterpret(after, cell),
        };
        // A failed attempt writes nothing, so it has nothing to release.
        let on_failure = MemorySemantics(0);
        let found = spirv::AtomicCompareExchange::build(
            lw,
            cell,
            self.pointer,
            wanted,
            expected,
            scope,
            order,
            on_failure,
        );
        let has_failed = lw.compare(spirv::INotEqual::DEF, [found, expected]);
        lw.continue_if(&attempts, has_failed);
        Ok(lw.close_loop(attempts, &[found], &[before])[0])
    }

    /// What the cell holds now. A texel can be reached only by atomic instructions.
    fn peek(&self, lw: &mut Lowering) -> Value {
        if self.memory.class != StorageClass::Image {
            return lw.load(self.pointer);
        }
        let zero = lw.int(self.memory.cell, 0);
        self.apply(lw, spirv::AtomicOr::DEF, zero)
    }
}
