//! Reductions across a subgroup or a workgroup.

use spirel_dialects::gpu::{AllReduce, AllReduceOperation, SubgroupReduce};
use spirel_ir::grammar::{BuiltIn, GroupOperation, MemorySemantics, Scope};

use super::lanes::{own_lane, read_lane};
use super::{barrier, built_in, size_type, subgroup_word};
use crate::driver::Global;
use crate::prelude::*;
use crate::rules::scf::yielded;
use crate::types::array_type;

fn combiner(kind: AllReduceOperation, op: OpRef) -> Lowered<Binary> {
    Binary::of_combiner(
        kind.combining_kind().combiner(op.result_type().scalar(op.cx()).is_float(op.cx())),
    )
}

/// The instruction for the active lanes, and the one for a group in which all take part.
fn instructions(kind: Binary, on_bools: bool) -> (&'static OpDef, Option<&'static OpDef>) {
    use Binary::*;
    use spirv::*;
    match kind {
        And | Mul | MinU | MaxS if on_bools => (GroupNonUniformLogicalAnd::DEF, None),
        Or | MaxU | MinS if on_bools => (GroupNonUniformLogicalOr::DEF, None),
        _ if on_bools => (GroupNonUniformLogicalXor::DEF, None),
        Add => (GroupNonUniformIAdd::DEF, Some(GroupIAdd::DEF)),
        AddF => (GroupNonUniformFAdd::DEF, Some(GroupFAdd::DEF)),
        Mul => (GroupNonUniformIMul::DEF, Some(GroupIMulKHR::DEF)),
        MulF => (GroupNonUniformFMul::DEF, Some(GroupFMulKHR::DEF)),
        MinU => (GroupNonUniformUMin::DEF, Some(GroupUMin::DEF)),
        MinS => (GroupNonUniformSMin::DEF, Some(GroupSMin::DEF)),
        MaxU => (GroupNonUniformUMax::DEF, Some(GroupUMax::DEF)),
        MaxS => (GroupNonUniformSMax::DEF, Some(GroupSMax::DEF)),
        MinNum | Minimum => (GroupNonUniformFMin::DEF, Some(GroupFMin::DEF)),
        MaxNum | Maximum => (GroupNonUniformFMax::DEF, Some(GroupFMax::DEF)),
        And => (GroupNonUniformBitwiseAnd::DEF, None),
        Or => (GroupNonUniformBitwiseOr::DEF, None),
        _ => (GroupNonUniformBitwiseXor::DEF, None),
    }
}

/// The lanes that one instruction reduces over.
#[derive(Clone, Copy)]
enum Group {
    Active(Scope),
    Uniform(Scope),
    Cluster(i64),
}

impl Group {
    fn of(scope: Scope, is_uniform: bool) -> Self {
        if is_uniform { Self::Uniform(scope) } else { Self::Active(scope) }
    }

    fn reduce(self, lw: &mut Lowering, kind: Binary, value: Value) -> Value {
        let cx = lw.cx;
        let (active, uniform) = instructions(kind, lw.is_bool(value));
        let (reduced, scope, operation) = match self {
            Self::Active(scope) => (lw.emit(active, [value]), scope, GroupOperation::Reduce),
            Self::Uniform(scope) => {
                (lw.emit(uniform.unwrap_or(active), [value]), scope, GroupOperation::Reduce)
            }
            Self::Cluster(size) => {
                let size = lw.int(Type::I32, size);
                (lw.emit(active, [value, size]), Scope::Subgroup, GroupOperation::ClusteredReduce)
            }
        };
        lw.decorate(reduced, "execution_scope", cx.enum_attr(scope));
        lw.decorate(reduced, "group_operation", cx.enum_attr(operation));
        reduced
    }
}

pub(super) fn across_subgroup(
    lw: &mut Lowering,
    kind: Binary,
    value: Value,
    cluster: Option<i64>,
) -> Lowered {
    let (group, capability) = match cluster {
        Some(size) => (Group::Cluster(size), Capability::GroupNonUniformClustered),
        None => (Group::Active(Scope::Subgroup), Capability::GroupNonUniformArithmetic),
    };
    let reduced = group.reduce(lw, kind, value);
    if !lw.is_exact() {
        return Ok(reduced);
    }
    lw.settings.require(capability)?;
    let of_signs = match kind {
        Binary::Minimum => Binary::Or,
        Binary::Maximum => Binary::And,
        _ => return Ok(reduced),
    };
    // The instructions skip a NaN, and take the two zeros for equal.
    let is_nan = lw.test(spirv::IsNan::DEF, [value]);
    let has_sign = lw.has_sign(value);
    let any_nan = group.reduce(lw, Binary::Or, is_nan);
    let is_negative = group.reduce(lw, of_signs, has_sign);
    let size = lw.abs(reduced);
    let negated = lw.emit(spirv::FNegate::DEF, [size]);
    let signed = lw.select(is_negative, negated, size);
    let nan = lw.float(lw.ty(value), f64::NAN);
    Ok(lw.select(any_nan, nan, signed))
}

pub fn subgroup(lw: &mut Lowering, op: SubgroupReduce) -> Lowered {
    let kind = combiner(op.op(), *op)?;
    let value = lw.read(op.value(), kind.readings().0)?;
    match (op.cluster_size(), op.cluster_stride()) {
        (None, _) if !lw.is_exact() => {
            Ok(Group::of(Scope::Subgroup, op.uniform()).reduce(lw, kind, value))
        }
        (cluster @ None, _) | (cluster, 1) => across_subgroup(lw, kind, value, cluster),
        (Some(size), stride) => (0..size.max(1).ilog2()).try_fold(value, |sum, level| {
            let lane = own_lane(lw)?;
            let partner = lw.emit_with(spirv::BitwiseXor::DEF, lane, stride << level);
            let other = read_lane(lw, sum, partner)?;
            Ok(lw.apply(kind, sum, other, FastMath::NONE))
        }),
    }
}

/// Vulkan reduces within subgroups only, so the partial results meet in workgroup memory.
pub fn workgroup(lw: &mut Lowering, op: AllReduce) -> Lowered {
    let kind = op.op().map(|kind| combiner(kind, *op)).transpose()?;
    let value = lw.read(op.value(), kind.map_or(Reading::Bits, |kind| kind.readings().0))?;
    if let Some(kind) = kind.filter(|_| !lw.is_exact()) {
        return Ok(Group::of(Scope::Workgroup, op.uniform()).reduce(lw, kind, value));
    }
    if !op.region(0).is_empty() && !op.region(0).has_one_block() {
        refuse!("its region has several blocks");
    }
    let threads = lw.workgroup_size.and_then(|size| size.into_iter().try_fold(1, i64::checked_mul));
    let Some(threads) = threads else { refuse!("the size of the workgroup is not known") };
    let partials = Partials::declare(lw, lw.ty(value), threads)?;
    let has_subgroups =
        !lw.settings.opencl && lw.settings.allows(Capability::GroupNonUniformArithmetic);
    let count = if let Some(kind) = kind.filter(|_| has_subgroups) {
        let partial = across_subgroup(lw, kind, value, None)?;
        let slot = subgroup_word(lw, BuiltIn::SubgroupId)?;
        let is_elected = spirv::GroupNonUniformElect::build(lw, Type::I1, Scope::Subgroup);
        lw.only_if(is_elected, |lw| partials.store(lw, slot, partial));
        subgroup_word(lw, BuiltIn::NumSubgroups)?
    } else {
        let slot = built_in(lw, BuiltIn::LocalInvocationIndex, size_type(lw))?;
        partials.store(lw, slot, value);
        lw.int(Type::I32, threads)
    };
    barrier(lw, MemorySemantics(0));
    let total = partials.fold(lw, count, |lw, operands| match kind {
        Some(kind) => Ok(lw.apply(kind, operands[0], operands[1], FastMath::NONE)),
        None => Ok(lw.inside(op.id, |lw| yielded(lw, op.region(0).block(), &operands))?[0]),
    })?;
    // In a loop, a quick thread would otherwise overwrite what a slow one has yet to read.
    barrier(lw, MemorySemantics(0));
    Ok(total)
}

/// An array in workgroup memory.
struct Partials {
    array: Value,
    slot_pointer: Type,
}

impl Partials {
    fn declare(lw: &mut Lowering, ty: Type, length: i64) -> Lowered<Self> {
        let [array, slot_pointer] = [array_type(lw.cx, ty, length, 0)?, ty]
            .map(|pointee| lw.cx.pointer_type(pointee, StorageClass::Workgroup));
        Ok(Self { array: lw.address_of(Global::Workgroup, array)?, slot_pointer })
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
        combine: impl FnOnce(&mut Lowering, [Value; 2]) -> Lowered,
    ) -> Lowered {
        let zero = lw.int(Type::I32, 0);
        let one = lw.int(Type::I32, 1);
        let first = self.load(lw, zero);
        let (construct, carried) = lw.open_loop(&[one, first]);
        let index = carried[0];
        let total = carried[1];
        let goes_on = lw.test(spirv::ULessThan::DEF, [index, count]);
        lw.continue_if(&construct, goes_on, &[]);
        let partial = self.load(lw, index);
        let next = [lw.emit(spirv::IAdd::DEF, [index, one]), combine(lw, [total, partial])?];
        Ok(lw.close_loop(construct, &next, &[total])[0])
    }
}
