//! The references that a frame holds to tensors.
//!
//! A tensor has the slots of a packed memref. The first of them holds a reference to the buffer, or
//! is 0. Any number of tensors share a buffer, and only the last one may write to it.

use spirel_ir::{OpRef, Value};

use super::Translator;
use super::liveness::TensorList;
use crate::code::Slot;
use crate::{BufferId, Descriptor};

impl Translator<'_, '_> {
    pub fn is_tensor(&self, value: Value) -> bool {
        self.ty(value).is_tensor(self.cx)
    }

    /// The tensors among the operands of `op` that nothing needs once it has read them.
    pub fn consumed_by(&self, op: OpRef) -> TensorList {
        self.liveness.consumed.get(&op.id).cloned().unwrap_or_default()
    }

    /// Gives up the references of the tensors among `values`.
    pub fn release(&mut self, values: &[Value]) {
        let tensors = values.iter().filter(|&&value| self.is_tensor(value));
        self.release_slots(tensors.map(|&tensor| self.slot(tensor)).collect());
    }

    /// Gives up the tensors that `op` has used last.
    pub fn release_after(&mut self, op: OpRef) {
        if let Some(dead) = self.liveness.dead_after.get(&op.id).cloned() {
            self.release(&dead);
        }
    }

    fn release_slots(&mut self, tensors: Vec<Slot>) {
        if !tensors.is_empty() {
            self.act(move |env| {
                tensors.iter().for_each(|&tensor| env.release_tensor(tensor));
                Ok(())
            });
        }
    }

    /// Where the tensors among `values` start, if these lie one after the other in `slots`.
    fn tensors_in(&self, slots: &[Slot], values: &[Value]) -> Vec<Slot> {
        let mut tensors = Vec::new();
        let mut position = 0;
        for &value in values {
            if self.is_tensor(value) {
                tensors.push(slots[position]);
            }
            position += self.slots(value).len();
        }
        tensors
    }

    /// Slots from which another frame can take `values`, with a reference for each tensor. The
    /// tensors in `dead` then give up theirs.
    pub fn export(&mut self, values: &[Value], dead: &[Value]) -> Vec<Slot> {
        let mut slots = self.all(values);
        if values.iter().any(|&value| self.is_tensor(value)) {
            let copies = self.fresh(slots.len());
            self.copy(copies.clone(), slots);
            slots = copies.collect();
            let tensors = self.tensors_in(&slots, values);
            self.act(move |env| {
                tensors.iter().for_each(|&tensor| env.memory.retain(BufferId(env.slots[tensor])));
                Ok(())
            });
        }
        self.release(dead);
        slots
    }

    /// Copies `values` as if all at once, since the two sides may overlap. The tensors in `dead`
    /// give up their references first, as they may be among what is assigned to.
    pub fn assign(&mut self, to: Vec<Slot>, values: &[Value], dead: &[Value]) {
        let from = self.export(values, dead);
        self.release_slots(self.tensors_in(&to, values));
        let between = self.fresh(from.len());
        self.copy(between.clone().chain(to), from.into_iter().chain(between));
    }

    /// The memref or tensor that `op` writes to update `destination`. For a tensor that is
    /// `result`: the same buffer if nothing else will read it, and else a copy.
    pub fn writable(&mut self, op: OpRef, destination: Value, result: Option<Value>) -> Value {
        let Some(result) = result else { return destination };
        let uses = op.operands().iter().filter(|&&operand| operand == destination).count();
        let is_last_use = uses == 1 && self.consumed_by(op).contains(&destination);
        let source = self.slot(destination);
        let target = self.slots(result);
        self.act(move |env| {
            let old = env.view(source).descriptor();
            env.memory.retain(old.buffer);
            if is_last_use {
                env.release_tensor(source);
            }
            let buffer = env.memory.unshare(old.buffer).map_err(|message| env.fault(message))?;
            env.set_tensor(target.clone(), &Descriptor { buffer, ..old })
        });
        result
    }

    /// [`Self::writable`] for each destination of `op`.
    pub fn destinations(&mut self, op: OpRef) -> Vec<Value> {
        let mut results = op.results();
        let writable = |&destination: &Value| {
            let result = if self.is_tensor(destination) { results.next() } else { None };
            self.writable(op, destination, result)
        };
        op.destinations().iter().map(writable).collect()
    }
}
