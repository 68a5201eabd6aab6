//! The ops at which the threads of a subgroup or a workgroup meet.

use spirel_dialects::gpu::{self, ShuffleMode};
use spirel_ir::{OpRef, Result};

use super::reduce::Combiner;
use crate::code::{Member, Scope, Slot, Slots, Step};
use crate::translate::{Count, Translator};
use crate::workgroup::MAX_THREADS;

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.kind() {
        gpu::Barrier::KIND => meet(t, Scope::Workgroup, |_| {}),
        gpu::AllReduce::KIND => match gpu::AllReduce(op).op() {
            Some(kind) => reduce(t, op, Scope::Workgroup, kind, |_| 0)?,
            None => reduce_with_region(t, op)?,
        },
        gpu::SubgroupReduce::KIND => {
            let this = gpu::SubgroupReduce(op);
            let size = this.cluster_size().map_or(usize::MAX, |size| size as usize);
            let stride = this.cluster_stride() as usize;
            reduce(t, op, Scope::Subgroup, this.op(), move |lane| {
                lane / stride / size * stride + lane % stride
            })?;
        }
        gpu::Shuffle::KIND => {
            let mode = gpu::Shuffle(op).mode();
            let offset = t.slot(op.operand(1));
            let width = t.slot(op.operand(2));
            exchange(t, op, move |member| {
                let lane = member.lane as i64;
                let offset = member.slots[offset];
                let width = member.slots[width];
                let source = match mode {
                    ShuffleMode::Xor => lane ^ offset,
                    ShuffleMode::Down => lane + offset,
                    ShuffleMode::Up => lane - offset,
                    ShuffleMode::Idx => offset,
                };
                (0..width).contains(&source).then_some(source)
            });
        }
        gpu::Rotate::KIND => {
            let offset = gpu::Rotate(op).offset();
            let width = gpu::Rotate(op).width();
            exchange(t, op, move |member| {
                Some(member.lane as i64)
                    .filter(|&lane| lane < width)
                    .map(|lane| (lane + offset) % width)
            });
        }
        gpu::SubgroupBroadcast::KIND => {
            let lane = gpu::SubgroupBroadcast(op).lane().map(|lane| t.slot(lane));
            let value = t.slots(op.operand(0));
            let result = t.slots(op.result(0));
            meet(t, Scope::Subgroup, move |members| {
                let named = members.iter().find(|member| {
                    lane.is_some_and(|lane| member.slots[lane] == member.lane as i64)
                });
                let value = named.unwrap_or(&members[0]).slots[value.clone()].to_vec();
                members
                    .iter_mut()
                    .for_each(|member| member.slots[result.clone()].copy_from_slice(&value));
            });
        }
        _ => super::matrix::translate(t, op)?,
    }
    Ok(())
}

fn meet<'a>(
    t: &mut Translator<'a, '_>,
    scope: Scope,
    exchange: impl Fn(&mut [Member]) + Send + Sync + 'a,
) {
    t.push(Step::Meet(scope, Box::new(exchange)));
}

/// Gives all threads of the subgroup what the first active one has in `slots`.
pub(super) fn share(t: &mut Translator, slots: Slots) {
    meet(t, Scope::Subgroup, move |members| {
        if let [first, others @ ..] = members {
            others.iter_mut().for_each(|other| {
                other.slots[slots.clone()].copy_from_slice(&first.slots[slots.clone()])
            });
        }
    });
}

/// A slot that is true in the first active thread of each subgroup.
pub(super) fn elect(t: &mut Translator) -> Slot {
    let is_first = t.fresh(1).start;
    meet(t, Scope::Subgroup, move |members| {
        members
            .iter_mut()
            .enumerate()
            .for_each(|(at, member)| member.slots[is_first] = (at == 0).into())
    });
    is_first
}

/// Gives each thread the value of the lane that `source` names, and whether there is such a lane.
fn exchange<'a>(
    t: &mut Translator<'a, '_>,
    op: OpRef,
    source: impl Fn(&Member) -> Option<i64> + Send + Sync + 'a,
) {
    let value = t.slots(op.operand(0));
    let result = t.slot(op.result(0));
    let is_valid = t.slot(op.result(1));
    meet(t, Scope::Subgroup, move |members| {
        for to in 0..members.len() {
            let lane = source(&members[to]);
            let from = lane
                .and_then(|lane| {
                    members.binary_search_by_key(&lane, |member| member.lane as i64).ok()
                })
                .unwrap_or(to);
            value
                .clone()
                .enumerate()
                .for_each(|(at, slot)| members[to].slots[result + at] = members[from].slots[slot]);
            members[to].slots[is_valid] = -i64::from(lane.is_some());
        }
    });
}

/// Combines the values of the threads that `cluster` gives one number, which is at most their lane.
fn reduce<'a>(
    t: &mut Translator<'a, '_>,
    op: OpRef,
    scope: Scope,
    kind: gpu::AllReduceOperation,
    cluster: impl Fn(usize) -> usize + Send + Sync + 'a,
) -> Result {
    let combiner = Combiner::new(op, kind.combining_kind(), t.number(op.operand(0))?)?;
    let values = t.slots(op.operand(0));
    let results = t.slots(op.result(0));
    meet(t, scope, move |members| {
        for (value, result) in values.clone().zip(results.clone()) {
            let mut totals = vec![None; members.last().map_or(0, |last| last.lane + 1)];
            for Member { lane, slots } in &*members {
                let total = &mut totals[cluster(*lane)];
                *total =
                    Some(total.map_or(slots[value], |total| combiner.apply(total, slots[value])));
            }
            members.iter_mut().for_each(|member| {
                member.slots[result] = totals[cluster(member.lane)].unwrap_or(0)
            });
        }
    });
    Ok(())
}

/// Each thread gets the values of all, and combines them itself.
fn reduce_with_region<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let value = t.slot(op.operand(0));
    let total = t.slot(op.result(0));
    let all = t.fresh(MAX_THREADS as usize).start;
    let count = t.fresh(1).start;
    let variable = t.fresh(1).start;
    let one = t.constant(1);
    meet(t, Scope::Workgroup, move |members| {
        let values: Vec<_> = members.iter().map(|member| member.slots[value]).collect();
        for Member { slots, .. } in members {
            slots[all..][..values.len()].copy_from_slice(&values);
            (slots[total], slots[count]) = (values[0], values.len() as i64);
        }
    });
    let combine = t.program.number(op, t.side);
    let callee = t.constant(combine);
    let next = t.fresh(1).start;
    t.loops(&[Count { variable, lower: one, upper: count, step: one, unsigned: None }], |t| {
        t.compute(move |slots| slots[next] = slots[all + slots[variable] as usize]);
        t.push(Step::Call { callee, arguments: vec![total, next], results: vec![total] });
        Ok(())
    })
}
