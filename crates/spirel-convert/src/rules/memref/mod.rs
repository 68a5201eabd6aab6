//! The `memref` dialect: allocations and casts here, accesses in the modules below.

mod access;
mod address;
pub mod atomic;
mod image;

use spirel_dialects::memref;
use spirel_ir::DYNAMIC;
use spirel_ir::grammar::MemorySemantics;

pub use self::access::{Hints, load, load_with, store, store_with};
pub use self::address::Buffer;
use crate::driver::{Replacement, Table};
use crate::prelude::*;
use crate::types::Container;

pub static MEMREF: Table = Table::new(lower);

/// The memory order that MLIR's passes give every atomic.
const ATOMIC_ORDER: MemorySemantics = MemorySemantics::AcquireRelease;

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        memref::Load => {
            let hints = Hints { nontemporal: op.nontemporal(), alignment: op.alignment() };
            load(lw, op.memref(), op.indices(), op.result(), hints)
        },
        memref::Store => {
            let hints = Hints { nontemporal: op.nontemporal(), alignment: op.alignment() };
            store(lw, op.value(), op.memref(), op.indices(), hints)
        },
        memref::AtomicRMW => atomic::combine(lw, op, ATOMIC_ORDER),
        memref::GenericAtomicRMW => atomic::generic(lw, op, ATOMIC_ORDER),

        memref::Alloc => allocate(lw, op.memref()),
        memref::Alloca => allocate(lw, op.memref()),
        // A variable lives as long as its function or its workgroup.
        memref::Dealloc => lw.check_allocation(op.memref()).map(drop),

        memref::Cast => lw.same_value(*op, op.source()),
        memref::MemorySpaceCast => cast_class(lw, op),
        memref::ReinterpretCast => offset_pointer(lw, op),
        memref::ExtractAlignedPointerAsIndex => pointer_to_index(lw, *op),

        _ => match op.kind() {
            memref::SubView::KIND | memref::ExpandShape::KIND | memref::CollapseShape::KIND => {
                refuse_view().into_values()
            }
            _ => Err(Refusal::NoRule),
        },
    }
}

pub fn refuse_view() -> Lowered<()> {
    refuse!("SPIR-V has no views, and this one was not folded into the accesses through it")
}

fn allocate(lw: &mut Lowering, memref: Value) -> Lowered {
    let ty = lw.check_allocation(memref)?;
    Ok(lw.allocate(ty))
}

/// Casts through the generic address space, which only OpenCL has.
fn cast_class(lw: &mut Lowering, op: memref::MemorySpaceCast) -> Lowered {
    lw.conversion.require(Capability::Kernel)?;
    let cx = lw.cx;
    let from = lw.converted_type(op.source());
    let to = lw.result_type(*op);
    if from == to {
        return Ok(lw.operand(op.source()));
    }
    let Some(pointee) = to.pointee(cx).filter(|&pointee| from.pointee(cx) == Some(pointee)) else {
        refuse!("the two memory spaces lay the elements out differently");
    };
    lw.conversion.require(Capability::GenericPointer)?;
    let pointer = lw.operand(op.source());
    let generic = cx.pointer_type(pointee, StorageClass::Generic);
    let generic = lw.convert(spirv::PtrCastToGeneric::DEF, generic, pointer);
    Ok(lw.convert(spirv::GenericCastToPtr::DEF, to, generic))
}

fn offset_pointer(lw: &mut Lowering, op: memref::ReinterpretCast) -> Lowered {
    let known_offset = match op.static_offsets() {
        [DYNAMIC] => op.body.constant_int(op.offsets()[0]),
        fixed => fixed.first().copied(),
    };
    if known_offset == Some(0) {
        return lw.same_value(*op, op.source());
    }
    if lw.lay_out(op.source())?.container != Container::Cell {
        refuse!("only OpenCL's pointer to a first element can be moved by an offset");
    }
    lw.convert_type(Type::INDEX)?;
    let pointer = lw.same_value(*op, op.source())?;
    let offset = match known_offset {
        Some(offset) => lw.int(lw.index_type(), offset),
        None => lw.operand(op.offsets()[0]),
    };
    Ok(lw.emit(spirv::InBoundsPtrAccessChain::DEF, [pointer, offset]))
}

fn pointer_to_index(lw: &mut Lowering, op: OpRef) -> Lowered {
    if !lw.conversion.allows(Capability::PhysicalStorageBufferAddresses) {
        lw.conversion.require(Capability::Addresses)?;
    }
    Ok(lw.one_to_one(op, spirv::ConvertPtrToU::DEF))
}
