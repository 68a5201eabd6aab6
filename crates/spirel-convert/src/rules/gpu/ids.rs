//! The built-in variables that number threads, subgroups and workgroups.

use spirel_dialects::gpu::Dimension;
use spirel_ir::grammar::BuiltIn;

use crate::driver::{Global, Invariant};
use crate::prelude::*;

/// The value of a built-in variable of the type `ty`. The rule has called `require_module`.
pub(super) fn built_in(lw: &mut Lowering, which: BuiltIn, ty: Type) -> Value {
    lw.once(Invariant::BuiltIn(which), |lw| {
        let pointer = lw.cx.pointer_type(ty, StorageClass::Input);
        let address = lw.address_of(Global::BuiltIn(which), pointer);
        lw.load(address)
    })
}

/// The thread's number in its subgroup, as an `i32`.
pub(super) fn own_lane(lw: &mut Lowering) -> Value {
    built_in(lw, BuiltIn::SubgroupLocalInvocationId, Type::I32)
}

pub(super) fn along(lw: &mut Lowering, which: BuiltIn, dimension: Dimension) -> Lowered {
    lw.require_module()?;
    let ty = lw.cx.vector_type(&[3], lw.conversion.size_type());
    let all = built_in(lw, which, ty);
    let lane = dimension as i64;
    Ok(lw.once(Invariant::BuiltInLane(which, lane), |lw| {
        let id = lw.lane(all, lane);
        lw.resize(id, lw.index_type(), Extension::Zero)
    }))
}

pub(super) fn workgroup_size(lw: &mut Lowering, dimension: Dimension) -> Lowered {
    match lw.workgroup_size {
        Some(size) => Ok(lw.int(lw.index_type(), size[dimension as usize])),
        None => along(lw, BuiltIn::WorkgroupSize, dimension),
    }
}

/// The subgroups of the workgroup, as an `i32`. Mesa 22 does not count a last one that is not full.
pub fn subgroup_count(lw: &mut Lowering) -> Value {
    /// No subgroup has more lanes.
    const LARGEST: i64 = 128;
    let reported = built_in(lw, BuiltIn::NumSubgroups, Type::I32);
    let threads = lw.workgroup_size.map(|size| size.into_iter().fold(1, i64::wrapping_mul));
    let Some(threads) = threads.filter(|threads| threads % LARGEST != 0) else { return reported };
    let size = built_in(lw, BuiltIn::SubgroupSize, Type::I32);
    let padded = lw.emit_with(spirv::IAdd::DEF, size, threads - 1);
    let needed = lw.emit(spirv::UDiv::DEF, [padded, size]);
    lw.apply(Binary::MaxU, reported, needed, FastMath::NONE)
}

/// A built-in variable about subgroups, as an `index`. These have 32 bits on OpenCL too.
pub fn subgroup_index(lw: &mut Lowering, which: BuiltIn) -> Lowered {
    lw.require_module()?;
    let word = built_in(lw, which, Type::I32);
    Ok(lw.resize(word, lw.index_type(), Extension::Zero))
}
