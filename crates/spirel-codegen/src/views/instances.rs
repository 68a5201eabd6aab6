//! Allocations in loops whose memory a later iteration can still reach.
//!
//! A kernel cannot allocate while it runs. But memory of an earlier iteration can only be reached
//! through what the loops carry, so one instance more than those values always leaves one free.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Mixed, MixedList, ToValue, Values, memref};
use spirel_ir::grammar::StorageClass;
use spirel_ir::{Op, OpRef, Result, ensure};

use super::access::MOST_CHOICES;
use super::buffers::{flatten_definition, for_each_memref_flow, storage_class};
use super::{Descriptor, Flattener};

/// The buffers of such an allocation.
pub(super) struct Instances {
    /// The arguments of the loops around it that may refer to one of them.
    holders: Values,
    /// Their numbers in their alias set.
    numbers: MixedList,
    /// Where the memref is in any of them.
    descriptor: Descriptor,
}

/// The arguments of the regions around `definition` that its result may come back to.
pub(super) fn holders_of(definition: OpRef) -> Values {
    if definition.kind() == memref::GetGlobal::KIND || definition.parent().is_none() {
        return Values::new();
    }
    let mut reached = FxHashSet::default();
    let mut work = vec![definition.result(0)];
    while let Some(memref) = work.pop() {
        for user in definition.body.users(memref) {
            for_each_memref_flow(user, |from, to| {
                if from == memref && reached.insert(to) {
                    work.push(to);
                }
            });
        }
    }
    let blocks = std::iter::once(definition).chain(definition.ancestors()).filter_map(OpRef::block);
    let arguments = blocks.flat_map(|block| block.arguments()).copied();
    arguments.filter(|argument| reached.contains(argument)).collect()
}

impl Flattener<'_> {
    /// Builds the buffers of the allocation `id`, which has these `holders`.
    pub(super) fn add_instances(&mut self, id: Op, holders: Values) -> Result {
        let op = self.b.op(id);
        let result = op.result(0);
        let class = storage_class(op.cx(), memref::space_of(op.cx(), op.ty(result)));
        // No thread knows how many iterations behind the others are.
        ensure!(
            class != Some(StorageClass::Workgroup),
            op,
            "needs new workgroup memory in each iteration, as the loop carries it; allocate the buffers before the loop, and swap them"
        );
        ensure!(
            holders.len() < MOST_CHOICES,
            op,
            "is carried by {} values of the loops around it, but a kernel allows at most {}",
            holders.len(),
            MOST_CHOICES - 1
        );
        let (first, descriptor) = flatten_definition(&mut self.b, id)?;
        let mut numbers = MixedList::from_elem(self.alias_sets.add_buffer(result, first), 1);
        for _ in &holders {
            let (flat, _) = flatten_definition(&mut self.b, id)?;
            numbers.push(self.alias_sets.add_buffer(result, flat));
        }
        self.instances.insert(id, Instances { holders, numbers, descriptor });
        Ok(())
    }

    /// Replaces the allocation `id` by the choice of an instance that no holder refers to.
    pub(super) fn choose_instance(&mut self, id: Op) -> Result {
        let Instances { holders, numbers, descriptor } =
            self.instances.remove(&id).expect("any other allocation is erased already");
        let mut held = Values::new();
        for holder in holders {
            held.push(self.descriptor(holder)?.buffer.to_value(&mut self.b));
        }
        let b = &mut self.b;
        // The first is the free one if all others are held.
        let mut chosen = numbers[0].to_value(b);
        for number in &numbers[1..] {
            let candidate = number.to_value(b);
            let mut choice = candidate;
            for &held in &held {
                let is_held = arith::cmpi(b, CmpIPredicate::Eq, held, candidate);
                choice = arith::select(b, is_held, chosen, choice);
            }
            chosen = choice;
        }
        let descriptor = Descriptor { buffer: Mixed::Dynamic(chosen), ..descriptor };
        self.descriptors[b.op(id).result(0)] = Some(Rc::new(descriptor));
        b.erase(id);
        Ok(())
    }
}
