//! Reductions across a subgroup or a workgroup.

use spirel_dialects::gpu::{AllReduce, AllReduceOperation, SubgroupReduce};
use spirel_ir::Result;
use spirel_ir::grammar::{BuiltIn, Scope};

use super::barrier;
use super::group::Group;
use super::ids::{built_in, own_lane, subgroup_count};
use super::lanes::{read_lane, require_shuffles};
use crate::driver::Global;
use crate::prelude::*;
use crate::types::array_type;

/// What `operation` computes on the old `value`.
fn combiner(lw: &mut Lowering, operation: AllReduceOperation, value: Value) -> Lowered<Binary> {
    let is_float = lw.old.ty(value).scalar(lw.cx).is_float(lw.cx);
    if is_float {
        lw.check_float(value)?;
    }
    Binary::of_combiner(operation.combining_kind().combiner(is_float))
}

/// One instruction, as in MLIR, unless the op has clusters.
pub(super) fn subgroup_reduce(lw: &mut Lowering, op: SubgroupReduce) -> Lowered {
    if op.cluster_size().is_some() {
        return across_lanes(lw, op);
    }
    let kind = combiner(lw, op.op(), op.value())?;
    let value = lw.extended(op.value(), kind.extension());
    Ok(Group::new(Scope::Subgroup, op.uniform()).instruction(lw, kind, value))
}

/// One instruction, as in MLIR, unless a region says how to combine.
pub(super) fn all_reduce(lw: &mut Lowering, op: AllReduce) -> Lowered {
    let Some(operation) = op.op() else { return through_memory(lw, op) };
    let kind = combiner(lw, operation, op.value())?;
    let value = lw.extended(op.value(), kind.extension());
    Ok(Group::new(Scope::Workgroup, op.uniform()).instruction(lw, kind, value))
}

/// A reduction over the active lanes that keeps NaNs and the sign of zero.
pub fn across_lanes(lw: &mut Lowering, op: SubgroupReduce) -> Lowered {
    let kind = combiner(lw, op.op(), op.value())?;
    let Some(size) = op.cluster_size().filter(|_| op.cluster_stride() != 1) else {
        let group = Group::subgroup(lw, op.cluster_size())?;
        let value = lw.extended(op.value(), kind.extension());
        return Ok(group.reduce(lw, kind, value));
    };
    // No instruction has a stride. In a butterfly, each step doubles the lanes that are combined.
    require_shuffles(lw)?;
    let mut partial = lw.extended(op.value(), kind.extension());
    for level in 0..size.max(1).ilog2() {
        let lane = own_lane(lw);
        let partner = lw.emit_with(spirv::BitwiseXor::DEF, lane, op.cluster_stride() << level);
        let other = read_lane(lw, partial, partner);
        partial = lw.apply(kind, partial, other, FastMath::NONE);
    }
    Ok(partial)
}

/// Vulkan reduces within subgroups only, so the partial results meet in workgroup memory.
pub fn through_memory(lw: &mut Lowering, op: AllReduce) -> Lowered {
    let kind = op.op().map(|operation| combiner(lw, operation, op.value())).transpose()?;
    let region = op.contents();
    if !region.is_empty() && !region.has_one_block() {
        refuse!("its region has several blocks");
    }
    let threads = lw.workgroup_size.and_then(|size| size.into_iter().try_fold(1, i64::checked_mul));
    let Some(threads) = threads else { refuse!("the size of the workgroup is not known") };
    let ty = lw.result_type(*op);
    let partials = Partials::declare(lw, ty, threads)?;

    let value = lw.extended(op.value(), kind.map_or(Extension::Any, Binary::extension));
    let subgroup = Group::subgroup(lw, None).ok().filter(|_| !lw.is_opencl());
    let count = if let Some((kind, subgroup)) = kind.zip(subgroup) {
        let partial = subgroup.reduce(lw, kind, value);
        let slot = built_in(lw, BuiltIn::SubgroupId, Type::I32);
        let is_elected = spirv::GroupNonUniformElect::build(lw, Type::I1, Scope::Subgroup);
        lw.only_if(is_elected, |lw| partials.store(lw, slot, partial));
        subgroup_count(lw)
    } else {
        let slot = built_in(lw, BuiltIn::LocalInvocationIndex, lw.conversion.size_type());
        partials.store(lw, slot, value);
        lw.int(Type::I32, threads)
    };
    barrier::for_workgroup_memory(lw);
    let total = partials.fold(lw, count, |lw, total, partial| match kind {
        Some(kind) => Ok(lw.apply(kind, total, partial, FastMath::NONE)),
        None => Ok(lw.inside(op.id, |lw| lw.inline(region.block(), &[total, partial]))?[0]),
    })?;
    // In a loop, a quick thread would otherwise overwrite what a slow one has yet to read.
    barrier::for_workgroup_memory(lw);
    Ok(total)
}

/// An array in workgroup memory.
struct Partials {
    array: Value,
    slot_pointer: Type,
}

impl Partials {
    fn declare(lw: &mut Lowering, ty: Type, length: i64) -> Lowered<Self> {
        let cx = lw.cx;
        lw.require_module()?;
        let array = array_type(cx, ty, length, 0)?;
        let pointer_to = |pointee| cx.pointer_type(pointee, StorageClass::Workgroup);
        let array = lw.address_of(Global::Workgroup, pointer_to(array));
        Ok(Self { array, slot_pointer: pointer_to(ty) })
    }

    fn store(&self, lw: &mut Lowering, index: Value, value: Value) {
        let slot = lw.simple(spirv::AccessChain::DEF, self.slot_pointer, &[self.array, index]);
        spirv::Store::build(lw, slot, value);
    }

    fn load(&self, lw: &mut Lowering, index: Value) -> Value {
        let slot = lw.simple(spirv::AccessChain::DEF, self.slot_pointer, &[self.array, index]);
        lw.load(slot)
    }

    /// Combines the first `count` in order, so that all threads get the same result.
    fn fold(
        &self,
        lw: &mut Lowering,
        count: Value,
        combine: impl FnOnce(&mut Lowering, Value, Value) -> Result<Value>,
    ) -> Result<Value> {
        let zero = lw.int(Type::I32, 0);
        let one = lw.int(Type::I32, 1);
        let first = self.load(lw, zero);
        let (construct, carried) = lw.open_loop(&[one, first]);
        let [index, total] = carried[..] else { unreachable!("the loop carries two values") };
        let continues = lw.compare(spirv::ULessThan::DEF, [index, count]);
        lw.continue_if(&construct, continues);
        let partial = self.load(lw, index);
        let next_index = lw.emit(spirv::IAdd::DEF, [index, one]);
        let next_total = combine(lw, total, partial)?;
        Ok(lw.close_loop(construct, &[next_index, next_total], &[total])[0])
    }
}
