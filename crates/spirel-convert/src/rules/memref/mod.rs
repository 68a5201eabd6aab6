//! The `memref` dialect: allocations, globals and casts here, accesses in the modules below.

mod access;
mod atomic;
mod image;

use spirel_dialects::memref;
use spirel_ir::DYNAMIC;

pub use self::access::{Place, linearize, load, store};
use super::vector::same_value;
use crate::driver::Global;
use crate::emit::Key;
use crate::prelude::*;
use crate::types::Container;

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let value = match op.kind() {
        memref::Load::KIND => load(lw, op),
        memref::Store::KIND => return store(lw, op),
        memref::AtomicRMW::KIND => atomic::combine(lw, memref::AtomicRMW(op)),
        memref::GenericAtomicRMW::KIND => atomic::generic(lw, memref::GenericAtomicRMW(op)),
        memref::Alloc::KIND => allocate_in(lw, op.result(0), StorageClass::Workgroup),
        memref::Alloca::KIND => allocate_in(lw, op.result(0), StorageClass::Function),
        memref::Dealloc::KIND => {
            check_class(lw, op.operand(0), StorageClass::Workgroup)?;
            return check_allocation(lw, op.operand(0)).map(|()| Values::new());
        }
        memref::GetGlobal::KIND if lw.is_exact() => global(lw, memref::GetGlobal(op)),
        memref::Cast::KIND if !lw.is_exact() => same_value(lw, op),
        memref::MemorySpaceCast::KIND => cast_class(lw, op),
        memref::ReinterpretCast::KIND if !lw.is_exact() => {
            offset_pointer(lw, memref::ReinterpretCast(op))
        }
        memref::ExtractAlignedPointerAsIndex::KIND if !lw.is_exact() => address(lw, op),
        memref::Cast::KIND
        | memref::ReinterpretCast::KIND
        | memref::SubView::KIND
        | memref::ExpandShape::KIND
        | memref::CollapseShape::KIND => {
            refuse!("SPIR-V has no views, and this one was not folded into the accesses through it")
        }
        _ => Err(Refusal::NoRule),
    };
    value.map(one)
}

/// MLIR ties each kind of allocation to one storage class.
fn check_class(lw: &mut Lowering, memref: Value, class: StorageClass) -> Lowered<()> {
    if lw.layout(memref)?.class == class { Ok(()) } else { lw.beyond_mlir() }
}

fn allocate_in(lw: &mut Lowering, memref: Value, class: StorageClass) -> Lowered {
    check_class(lw, memref, class)?;
    allocate(lw, memref)
}

/// Whether a kernel can have a variable for the old value `memref`.
pub fn check_allocation(lw: &mut Lowering, memref: Value) -> Lowered<()> {
    if lw.old.ty(memref).element_count(lw.cx).is_none() {
        refuse!("its size is dynamic, but a variable's size is fixed before the kernel runs");
    }
    match lw.layout(memref)?.class {
        StorageClass::Workgroup | StorageClass::Function => Ok(()),
        class => refuse!("a kernel allocates in Workgroup or Function memory, not in {class:?}"),
    }
}

/// A variable for the old value `memref`.
pub fn allocate(lw: &mut Lowering, memref: Value) -> Lowered {
    check_allocation(lw, memref)?;
    let ty = lw.layout(memref)?.variable;
    lw.hoisted(|lw| match ty.as_pointer(lw.cx) {
        Some((pointee, StorageClass::Function)) => Ok(lw.variable(pointee, None)),
        _ => lw.address_of(Global::Workgroup, ty),
    })
}

/// No two kernels share workgroup or private memory, so each has its own variable for a global.
fn global(lw: &mut Lowering, op: memref::GetGlobal) -> Lowered {
    let cx = lw.cx;
    let root = lw.survey.root(op.0.result(0));
    let global = lw.module.and_then(|module| module.table.lookup(module.body, op.name()));
    let contents = global.and_then(|global| global.attr("initial_value"));
    let Some(contents) = contents.filter(|&contents| contents != Attr::UNIT) else {
        return lw.once(Key::Root(root), |lw| allocate(lw, root));
    };
    let Some((array, StorageClass::Function)) = lw.layout(root)?.variable.as_pointer(cx) else {
        refuse!("a global with contents must be `constant`, or else be passed as an argument");
    };
    lw.once(Key::Root(root), |lw| {
        let contents = lw.convert_constant(array, contents)?;
        Ok(lw.variable(array, Some(contents)))
    })
}

/// Casts through the generic address space, which only OpenCL has.
fn cast_class(lw: &mut Lowering, op: OpRef) -> Lowered {
    lw.settings.require(Capability::Kernel)?;
    let cx = lw.cx;
    let ty = lw.result_type(op)?;
    let pointer = lw.operand(op.operand(0))?;
    let Some(pointee) = ty.pointee(cx).filter(|&to| lw.ty(pointer).pointee(cx) == Some(to)) else {
        refuse!("the two memory spaces lay the elements out differently");
    };
    if lw.ty(pointer) == ty {
        return Ok(pointer);
    }
    lw.settings.require(Capability::GenericPointer)?;
    let generic = cx.pointer_type(pointee, StorageClass::Generic);
    let generic = lw.convert(spirv::PtrCastToGeneric::DEF, generic, pointer);
    Ok(lw.convert(spirv::GenericCastToPtr::DEF, ty, generic))
}

fn offset_pointer(lw: &mut Lowering, op: memref::ReinterpretCast) -> Lowered {
    let pointer = same_value(lw, *op)?;
    let offset = match op.static_offsets() {
        [DYNAMIC] => op.body.constant_int(op.offsets()[0]),
        fixed => fixed.first().copied(),
    };
    let offset = match offset {
        Some(0) => return Ok(pointer),
        _ if lw.layout(op.operand(0))?.container != Container::Cell => {
            refuse!("only OpenCL's pointer to a first element can be moved by an offset")
        }
        Some(offset) => lw.int(lw.settings.index, offset),
        None => lw.operand(op.offsets()[0])?,
    };
    Ok(lw.emit(spirv::InBoundsPtrAccessChain::DEF, [pointer, offset]))
}

fn address(lw: &mut Lowering, op: OpRef) -> Lowered {
    if !lw.settings.allows(Capability::PhysicalStorageBufferAddresses) {
        lw.settings.require(Capability::Addresses)?;
    }
    super::arith::one_to_one(lw, op, spirv::ConvertPtrToU::DEF)
}
