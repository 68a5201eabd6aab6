//! The ops of a subgroup, and `gpu.all_reduce`, through workgroup memory.
//!
//! An emulated subgroup is a run of threads in their linear order. The last one may be short.

use spirel_dialects::gpu::{self, ShuffleMode};
use spirel_dialects::{Values, arith};
use spirel_ir::{Builder, Mapping, Op, OpRef, Trait, Type, Value};
use spirel_math::Num;

use super::workgroup::{Slot, Workgroup};

/// Whether all threads must reach the op that stands for `op`.
pub(super) fn needs_barriers(op: OpRef) -> bool {
    op.has(Trait::Convergent)
}

/// Replaces `id`, for subgroups of `size` lanes of which those in `mask` are active.
pub(super) fn rewrite(workgroup: &mut Workgroup, id: Op, size: i64, mask: Option<Value>) {
    let (kind, operands) = workgroup.build(|b| {
        b.go_before(id);
        (b.op(id).kind(), Values::from_slice(b.op(id).operands()))
    });
    let thread = workgroup.thread;
    let threads = workgroup.threads;
    let lane = thread.with(arith::RemUI::DEF, size);
    let mask = mask.map(|mask| workgroup.num(mask));
    let operand = |at: usize| Num { value: operands[at], ..thread };
    let mut subgroup = Subgroup { workgroup, size, lane, mask };

    let results: &[Num] = match kind {
        gpu::LaneId::KIND => &[lane],
        gpu::SubgroupId::KIND => &[thread.with(arith::DivUI::DEF, size)],
        gpu::SubgroupSize::KIND => &[thread.constant(size)],
        gpu::NumSubgroups::KIND => &[thread.constant((threads + size - 1) / size)],
        gpu::Shuffle::KIND => &subgroup.shuffle(id, operand(0), operand(1), operand(2)),
        gpu::Rotate::KIND => &subgroup.rotate(id, operand(0)),
        gpu::SubgroupBroadcast::KIND if operands.len() > 1 => {
            &[subgroup.read_lane(operand(0), operand(1).cast(arith::IndexCastUI::DEF, Type::INDEX))]
        }
        gpu::SubgroupBroadcast::KIND => {
            let all = Members { first: thread - lane, stride: 1, count: size };
            &[subgroup.reduce(operand(0), all, |first, _| first)]
        }
        gpu::SubgroupReduce::KIND => &[subgroup.reduce_cluster(id, operand(0))],
        _ => {
            let all = Members { first: thread.constant(0_i64), stride: 1, count: threads };
            &[subgroup.reduce(operand(0), all, |total, next| combine(id, total, next))]
        }
    };
    let results: Values = results.iter().map(|result| result.value).collect();
    workgroup.build(|b| b.replace_op(id, &results));
}

/// The subgroup of one thread, at one op.
struct Subgroup<'w, 'a, 'b> {
    workgroup: &'w mut Workgroup<'a, 'b>,
    size: i64,
    lane: Num<'a, 'b>,
    mask: Option<Num<'a, 'b>>,
}

/// Some threads, by their numbers in the workgroup. The last of them may not exist.
struct Members<'a, 'b> {
    first: Num<'a, 'b>,
    stride: i64,
    count: i64,
}

impl<'a, 'b> Subgroup<'_, 'a, 'b> {
    /// What `value` is in the lane `source`, or in this one if there is no such lane.
    fn read_lane(&mut self, value: Num<'a, 'b>, source: Num<'a, 'b>) -> Num<'a, 'b> {
        let workgroup = &mut *self.workgroup;
        let other = workgroup.thread - self.lane + source;
        let exists = source.below_unsigned(self.size) & other.below_unsigned(workgroup.threads);
        let buffer = workgroup.publish(value, Slot::Value);
        workgroup.barrier();
        let found = workgroup.read(buffer, workgroup.thread.unless(exists, other));
        // A quick thread would otherwise overwrite what a slow one has yet to read.
        workgroup.barrier();
        found
    }

    fn shuffle(
        &mut self,
        id: Op,
        value: Num<'a, 'b>,
        offset: Num<'a, 'b>,
        width: Num<'a, 'b>,
    ) -> [Num<'a, 'b>; 2] {
        let [offset, width] = [offset, width].map(|it| it.cast(arith::IndexCast::DEF, Type::INDEX));
        let source = match self.workgroup.build(|b| gpu::Shuffle(b.op(id)).mode()) {
            ShuffleMode::Xor => self.lane ^ offset,
            ShuffleMode::Up => self.lane - offset,
            ShuffleMode::Down => self.lane + offset,
            ShuffleMode::Idx => offset,
        };
        let is_valid = source.below_unsigned(width);
        [self.read_lane(value, self.lane.unless(is_valid, source)), is_valid]
    }

    fn rotate(&mut self, id: Op, value: Num<'a, 'b>) -> [Num<'a, 'b>; 2] {
        let offset = self.workgroup.build(|b| gpu::Rotate(b.op(id)).offset());
        let width = self.workgroup.build(|b| gpu::Rotate(b.op(id)).width());
        let source = (self.lane & -width) | ((self.lane + offset) & (width - 1));
        [self.read_lane(value, source), self.lane.below_unsigned(width)]
    }

    fn reduce_cluster(&mut self, id: Op, value: Num<'a, 'b>) -> Num<'a, 'b> {
        let size = self.workgroup.build(|b| gpu::SubgroupReduce(b.op(id)).cluster_size());
        let stride = self.workgroup.build(|b| gpu::SubgroupReduce(b.op(id)).cluster_stride());
        let count = size.unwrap_or(self.size).min(self.size / stride).max(1);
        // The bits of a lane's number that tell the members of a cluster apart.
        let first = self.workgroup.thread - (self.lane & ((count - 1) * stride));
        self.reduce(value, Members { first, stride, count }, |total, next| combine(id, total, next))
    }

    /// Combines the values of the active `members` in order, so that all get the same result.
    fn reduce(
        &mut self,
        value: Num<'a, 'b>,
        members: Members<'a, 'b>,
        combine: impl FnOnce(Num<'a, 'b>, Num<'a, 'b>) -> Num<'a, 'b>,
    ) -> Num<'a, 'b> {
        let workgroup = &mut *self.workgroup;
        let values = workgroup.publish(value, Slot::Value);
        let flags = (self.mask)
            .map(|mask| workgroup.publish(mask.cast(arith::ExtUI::DEF, Type::I32), Slot::IsActive));
        workgroup.barrier();
        let count = workgroup.thread.constant(members.count.min(workgroup.threads));
        let start = [value, value.int(Type::I1, 0)];
        let [total, _] = count.times(start, |round, [total, has_begun]| {
            let member = members.first + round * members.stride;
            let exists = member.below_unsigned(workgroup.threads);
            let member = workgroup.thread.unless(exists, member);
            let counts =
                flags.map_or(exists, |flags| exists & workgroup.read(flags, member).differs(0_i64));
            let next = workgroup.read(values, member);
            let [total] = (counts & has_begun)
                .branch(|| [combine(total, next)], [total.unless(counts, next)]);
            [total, has_begun | counts]
        });
        workgroup.barrier();
        total
    }
}

/// What the reduction `id` makes of two values.
fn combine<'a, 'b>(id: Op, total: Num<'a, 'b>, next: Num<'a, 'b>) -> Num<'a, 'b> {
    let operation = {
        let b = total.b.borrow();
        match b.op(id).cast::<gpu::AllReduce>() {
            Some(reduce) => reduce.op(),
            None => Some(gpu::SubgroupReduce(b.op(id)).op()),
        }
    };
    match operation {
        Some(operation) => total.with(operation.combining_kind().combiner(total.is_float()), next),
        None => total.build(|b| inline_region(b, id, [total.value, next.value])),
    }
}

/// Builds the ops of the region of a `gpu.all_reduce`, which it loses.
fn inline_region(b: &mut Builder, id: Op, arguments: [Value; 2]) -> Value {
    let region = b.replace_nested(id, None).expect("the op is isolated");
    let block = region.entry().expect("the op has a region");
    let terminator = block.last().expect("a block has a terminator");
    let mut mapping = Mapping::default();
    mapping.values.extend(block.arguments().iter().copied().zip(arguments));
    for op in block.ops().filter(|op| op.id != terminator.id) {
        b.body.copy_op(Some(&region), op.id, b.position, &mut mapping);
    }
    mapping.value(terminator.operand(0))
}
