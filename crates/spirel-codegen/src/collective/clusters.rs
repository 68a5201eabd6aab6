//! Reductions over clusters that the device's subgroups hold, but that it has no instruction for.

use spirel_dialects::arith;
use spirel_dialects::gpu::{self, AllReduceOperation, ShuffleMode};
use spirel_ir::grammar::Capability;
use spirel_ir::{Body, Builder, Op, Type};
use spirel_math::{Num, SharedBuilder};

use super::needs::Site;
use super::uniform::Uniformity;
use crate::vector::neutral_element;

#[derive(Clone, Copy)]
struct Cluster {
    size: i64,
    stride: i64,
    operation: AllReduceOperation,
}

/// Rewrites `id`, if it is such a reduction.
pub(super) fn fit(body: &mut Body, id: Op, site: &Site, uniformity: &Uniformity) {
    let cx = &body.cx().clone();
    let Some(op) = body.op(id).cast::<gpu::SubgroupReduce>() else { return };
    let Some(size) = op.cluster_size() else { return };
    let cluster = Cluster { size, stride: op.cluster_stride(), operation: op.op() };
    let span = size.saturating_mul(cluster.stride);
    if cluster.stride == 1 && size >= site.threads {
        // It has all threads, and may be larger than the subgroup, which SPIR-V does not allow.
        return body.set_prop(id, gpu::SubgroupReduce::PROPS.cluster_size, None);
    }
    if cluster.stride == 1 && site.target.allows(Capability::GroupNonUniformClustered) {
        return;
    }
    let is_full = (op.uniform() || uniformity.reaches_all(op.0)) && site.threads % span == 0;
    let value = op.value();
    let b = &SharedBuilder::new(Builder::before(cx, body, id));
    let value = Num { b, value };
    let total = if is_full && site.target.allows(Capability::GroupNonUniformShuffle) {
        cluster.butterfly(value)
    } else {
        cluster.one_by_one(value)
    };
    b.borrow_mut().replace_op(id, &[total.value]);
}

impl Cluster {
    /// Each step doubles the lanes that are combined. All of them must be active.
    fn butterfly<'a, 'b>(self, value: Num<'a, 'b>) -> Num<'a, 'b> {
        let combiner = self.operation.combining_kind().combiner(value.is_float());
        let width = subgroup_size(value).cast(arith::IndexCast::DEF, Type::I32);
        (0..self.size.ilog2()).fold(value, |partial, level| {
            let distance = width.constant(self.stride << level);
            let other = partial.build(|b| {
                let ty = b.ty(partial.value);
                let op = gpu::Shuffle::build(
                    b,
                    ty,
                    Type::I1,
                    partial.value,
                    distance.value,
                    width.value,
                    ShuffleMode::Xor,
                );
                gpu::Shuffle(b.op(op)).shuffle_result()
            });
            partial.with(combiner, other)
        })
    }

    /// The whole subgroup reduces each cluster in turn, to which the other lanes add nothing. That
    /// holds whichever lanes are active.
    fn one_by_one<'a, 'b>(self, value: Num<'a, 'b>) -> Num<'a, 'b> {
        let ty = value.ty();
        let neutral = match self.operation {
            AllReduceOperation::Add if value.is_float() => value.constant(-0.0),
            operation => value.build(|b| neutral_element(b, operation.combining_kind(), ty)),
        };
        let lane = value.build(|b| b.simple(gpu::LaneId::DEF, Type::INDEX, &[]));
        let size_bits = i64::from(self.size.ilog2());
        let own = ((lane >> size_bits) & -self.stride) | (lane & (self.stride - 1));
        let clusters = (subgroup_size(value) >> size_bits).with(arith::MaxUI::DEF, self.stride);
        let [total] = clusters.times([value], |cluster, [total]| {
            let is_own = own.equals(cluster);
            let share = neutral.unless(is_own, value);
            let reduced =
                share.build(|b| gpu::SubgroupReduce::build(b, ty, share.value, self.operation));
            [total.unless(is_own, reduced)]
        });
        total
    }
}

fn subgroup_size<'a, 'b>(beside: Num<'a, 'b>) -> Num<'a, 'b> {
    beside.build(|b| b.simple(gpu::SubgroupSize::DEF, Type::INDEX, &[]))
}
