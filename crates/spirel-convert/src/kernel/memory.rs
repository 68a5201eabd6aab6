//! Loads and stores with no more ops than the element needs, and globals.

use spirel_dialects::memref;
use spirel_ir::grammar::MemorySemantics;

use crate::driver::Invariant;
use crate::prelude::*;
use crate::rules::memref::{load_with, store_with};

/// An atomic that orders no other access.
pub const RELAXED: MemorySemantics = MemorySemantics(0);

/// The hints are dropped: Vulkan needs no alignment here, and `Nontemporal` needs SPIR-V 1.4.
pub fn load(lw: &mut Lowering, op: memref::Load) -> Lowered {
    load_with(lw, op.memref(), op.indices(), op.result(), |lw, address, ty| {
        let pointer = address.pointer(lw);
        let cell = lw.load(pointer);
        match address.field(lw) {
            Some(field) => field.extract(lw, cell, ty),
            None => lw.reinterpret(cell, ty),
        }
    })
}

pub fn store(lw: &mut Lowering, op: memref::Store) -> Lowered<()> {
    let class = lw.lay_out(op.memref())?.class;
    if matches!(class, StorageClass::PushConstant | StorageClass::Uniform) {
        refuse!("{class:?} memory can only be read");
    }
    store_with(lw, op.value(), op.memref(), op.indices(), |lw, address, value| {
        let pointer = address.pointer(lw);
        match address.field(lw) {
            Some(field) => field.store(lw, pointer, value, RELAXED),
            None => {
                let cell = lw.reinterpret(value, address.layout.cell);
                spirv::Store::build(lw, pointer, cell);
            }
        }
    })
}

/// Refuses an op that would give a pointer, which Vulkan lets a kernel only derive from a variable.
pub fn refuse_pointers(op: OpRef) -> Lowered<()> {
    if op.result_types().any(|ty| ty.is_memref(op.cx())) {
        refuse!("a pointer cannot be chosen while the kernel runs");
    }
    Ok(())
}

/// No two kernels share workgroup or private memory, so each has its own variable for a global.
pub fn global(lw: &mut Lowering, op: memref::GetGlobal) -> Lowered {
    let key = Invariant::Global(op.name());
    if let Some(variable) = lw.invariant(key) {
        return Ok(variable);
    }
    let global = lw.module.and_then(|module| module.table.lookup(module.body, op.name()));
    let contents = global.and_then(|global| global.cast::<memref::Global>()?.initial_value());
    // A unit stands for `uninitialized`.
    let Some(contents) = contents.filter(|&contents| contents != Attr::UNIT) else {
        let ty = lw.check_allocation(op.result())?;
        return Ok(lw.once(key, |lw| lw.allocate(ty)));
    };
    let Some((array, StorageClass::Function)) = lw.result_type(*op).as_pointer(lw.cx) else {
        refuse!("a global with contents must be `constant`, or else be passed as an argument");
    };
    let contents = lw.convert_constant(array, contents)?;
    Ok(lw.once(key, |lw| lw.variable(array, Some(contents))))
}
