//! The rules that `compile` prefers to those of the dialects, each with its reason.

use spirel_dialects::{arith, cf, func, gpu, memref, scf, vector};
use spirel_ir::grammar::BuiltIn;

use super::memory::{self, RELAXED, refuse_pointers};
use super::phis::Phis;
use super::{library, printf, rounding};
use crate::driver::{Replacement, Table};
use crate::prelude::*;
use crate::rules::gpu::{ids, lanes, reduce};
use crate::rules::memref::atomic;
use crate::rules::scf::{branch, for_loop, switch, while_loop};
use crate::rules::{casts, reduction};

pub static KERNEL: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    if lw.is_opencl()
        && let Some(function) = library::function_for(op.kind())
    {
        return library::call(lw, op, function).into_values();
    }
    rules! { lw, op,
        // An overflow is poison in MLIR but undefined behaviour in SPIR-V, so the flags that
        // promise none are dropped.
        arith::AddI => lw.binary(*op, Binary::Add),
        arith::SubI => lw.binary(*op, Binary::Sub),
        arith::MulI => lw.binary(*op, Binary::Mul),
        arith::ShLI => lw.binary(*op, Binary::Shl),

        // No other code counts on the spare bits of an emulated integer.
        arith::TruncI => casts::resize(lw, *op, op.input(), Extension::Any),
        memref::Load => memory::load(lw, op),
        memref::Store => memory::store(lw, op),
        memref::GetGlobal => memory::global(lw, op),

        // A phi is shorter than a variable, and leaves the driver nothing to promote.
        scf::For => for_loop::<Phis>(lw, op),
        scf::While => while_loop::<Phis>(lw, op),
        scf::If => branch::<Phis>(lw, op),
        scf::IndexSwitch => switch::<Phis>(lw, op),

        // MLIR asks for an order but names no memory to order, which Vulkan does not allow.
        memref::AtomicRMW => atomic::combine(lw, op, RELAXED),
        memref::GenericAtomicRMW => atomic::generic(lw, op, RELAXED),

        // Vulkan allows `FPRoundingMode` only on what is stored straight away.
        arith::TruncF if op.roundingmode().is_some() && !lw.is_opencl() => {
            rounding::truncate(lw, op)
        },

        // `OpDot` adds in any order, and may fuse.
        vector::Reduction if !reduction::allows_dot(op) => reduction::in_order(lw, op),

        // Vector legalization has left none but those that `--spirel-form-dot-products` makes.
        vector::Contraction => reduction::dot_of_bytes(lw, op),

        // MLIR's single instructions hold only for one size of subgroup, skip NaNs, or reduce
        // across a workgroup, which Vulkan cannot.
        gpu::Shuffle => lanes::shuffle_by_index(lw, op),
        gpu::Rotate => lanes::rotate_by_index(lw, op),
        gpu::SubgroupReduce => reduce::across_lanes(lw, op),
        gpu::AllReduce => reduce::through_memory(lw, op),

        // MLIR does not ask whether the target has subgroups.
        gpu::LaneId => subgroup_built_in(lw, BuiltIn::SubgroupLocalInvocationId),
        gpu::SubgroupId => subgroup_built_in(lw, BuiltIn::SubgroupId),
        gpu::NumSubgroups => subgroup_built_in(lw, BuiltIn::NumSubgroups),
        gpu::SubgroupSize => subgroup_built_in(lw, BuiltIn::SubgroupSize),

        // MLIR has only OpenCL's instruction.
        gpu::Printf if !lw.is_opencl() => printf::debug_printf(lw, op),

        _ => refuse_unprepared(op).into_values(),
    }
}

fn subgroup_built_in(lw: &mut Lowering, which: BuiltIn) -> Lowered {
    if !lw.is_opencl() {
        lw.conversion.require(Capability::GroupNonUniform)?;
    }
    let reported = ids::subgroup_index(lw, which)?;
    Ok(if which == BuiltIn::NumSubgroups { ids::subgroup_count(lw) } else { reported })
}

/// Refuses what should have been removed before conversion, and would give an invalid binary.
#[inline]
fn refuse_unprepared(op: OpRef) -> Lowered<()> {
    match op.kind() {
        func::Call::KIND => refuse!("its callee could not be inlined"),
        cf::Branch::KIND | cf::CondBranch::KIND => {
            refuse!("the control flow around it could not be structured")
        }
        memref::Cast::KIND | memref::ReinterpretCast::KIND => crate::rules::memref::refuse_view(),
        memref::ExtractAlignedPointerAsIndex::KIND => refuse!("a buffer has no address"),
        arith::Select::KIND => refuse_pointers(op).and(Err(Refusal::NoRule)),
        _ => Err(Refusal::NoRule),
    }
}
