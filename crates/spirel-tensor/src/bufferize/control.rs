//! Tensors that flow through calls, loops and branches.
//!
//! A region can get and give a tensor in two ways. Either the allocation itself is handed over, or
//! the tensor has one *fixed* buffer outside the op, and is no operand of the control flow any more.

use smallvec::SmallVec;
use spirel_dialects::{Emit, Values, scf, tensor};
use spirel_ir::{Block, Op, OpState, Position, Region, Result, Value};

use super::Bufferizer;
use super::storage::{Ownership, Tensor};
use crate::buffers::copy;
use crate::fuse::runs_on_device;

/// For each value that flows through an op, its fixed buffer if it has one.
pub(super) type FixedBuffers = SmallVec<[Option<Tensor>; 4]>;

impl Bufferizer<'_, '_> {
    /// The callee borrows its arguments, and hands over its results.
    pub(super) fn call(&mut self, op: Op) {
        let cx = self.b.cx;
        let gives_unranked =
            self.b.op(op).result_types().any(|ty| ty.is_tensor(cx) && ty.rank(cx).is_none());
        let mut borrowed = SmallVec::<[_; 4]>::new();
        for (position, operand) in
            Values::from_slice(self.b.op(op).operands()).into_iter().enumerate()
        {
            if self.is_tensor(operand) {
                let argument = self.packed(operand);
                self.storages.hold(argument.storage);
                if gives_unranked {
                    self.storages.pin(argument.storage);
                }
                self.b.set_operand(op, position, argument.buffer);
                borrowed.push(argument.storage);
            }
        }
        self.receive_results(op);
        self.b.position = Position::after(self.b.op(op));
        borrowed.into_iter().for_each(|storage| self.release_storage(storage));
    }

    /// A jump to another block, whose arguments are read-only. What it passes is never freed.
    pub(super) fn jump(&mut self, op: Op) {
        for (position, operand) in
            Values::from_slice(self.b.op(op).operands()).into_iter().enumerate()
        {
            if self.is_tensor(operand) {
                let passed = self.packed(operand);
                self.storages.pin(passed.storage);
                self.b.set_operand(op, position, passed.buffer);
            }
        }
    }

    /// A terminator that leaves a function or a region.
    pub(super) fn hand_over(&mut self, op: Op) {
        let fixed = self.b.op(op).parent().and_then(|owner| self.fixed.get(&owner.id).cloned());
        let fixed = fixed.unwrap_or_default();
        let operands = Values::from_slice(self.b.op(op).operands());
        let forwarded = self.b.op(op).forwarded_operands().map_or(operands.len(), <[_]>::len);
        let own = operands.len() - forwarded;
        let fixed_at = |position: usize| *fixed.get(position.checked_sub(own)?)?;

        // All is read before any fixed buffer is written, since two may trade their tensors.
        let mut kept = Values::new();
        let mut copies = SmallVec::<[(Tensor, Value); 2]>::new();
        for (position, &operand) in operands.iter().enumerate() {
            let Some(target) = fixed_at(position) else {
                kept.push(if self.is_tensor(operand) { self.take(op, operand) } else { operand });
                continue;
            };
            let mut source = self.tensors[&operand];
            if source.buffer == target.buffer {
                continue;
            }
            let lineage = self.storages.lineage(source.storage);
            if fixed.iter().flatten().any(|other| lineage.contains(&other.storage)) {
                source = self.duplicate(operand);
            }
            self.storages.hold(source.storage);
            copies.push((source, target.buffer));
        }
        for (source, target) in copies {
            copy(&mut self.b, source.buffer, target);
            self.release_storage(source.storage);
        }
        self.b.set_operands(op, &kept);
    }

    pub(super) fn repeat(&mut self, op: Op) -> Result {
        let cx = self.b.cx;
        let this = self.b.op(op);
        let inits = Values::from_slice(this.entry_operands().unwrap_or_default());
        let results = self.b.results_of(op);
        let first_init = this.operands().len() - inits.len();
        // An `scf.while` may give other values than it takes.
        let is_regular = this
            .types_of(&inits)
            .map(|ty| super::buffer_type(cx, ty))
            .eq(this.result_types().map(|ty| super::buffer_type(cx, ty)));

        let mut fixed = FixedBuffers::new();
        let mut operands = Values::from_slice(&this.operands()[..first_init]);
        for (position, &init) in inits.iter().enumerate() {
            let stays = is_regular && self.is_tensor(init) && {
                let result = results[position];
                let has_static_size = self.b.ty(result).element_count(cx).is_some();
                self.origins.updated_by(result).is_some() || self.is_on_device && has_static_size
            };
            if stays {
                let buffer = self.writable(op, init);
                self.storages.hold(buffer.storage);
                fixed.push(Some(buffer));
            } else {
                operands.push(if self.is_tensor(init) { self.take(op, init) } else { init });
                fixed.push(None);
            }
        }
        self.b.set_operands(op, &operands);

        self.fixed.insert(op, fixed.clone());
        for region in self.regions_of(op) {
            let block = self.b.region(region).block().id;
            let arguments = Values::from_slice(self.b.block(block).arguments());
            let own = arguments.len().saturating_sub(fixed.len());
            for (position, &argument) in arguments.iter().enumerate() {
                match position.checked_sub(own).and_then(|carried| fixed[carried]) {
                    Some(buffer) => self.lend(argument, buffer, Ownership::Lent),
                    None if self.b.ty(argument).is_tensor(cx) => self.receive(argument),
                    None => {}
                }
            }
            self.region(region, &[])?;
            self.drop_fixed_arguments(block, own, &fixed);
        }
        self.finish_region_op(op, &fixed);
        Ok(())
    }

    /// An op that runs one of its regions. Returns the tensors that are still to be released.
    pub(super) fn branch(&mut self, op: Op) -> Result<Values> {
        let results = self.b.results_of(op);
        let mut dying = self.dying_at(op);
        let regions = self.regions_of(op);
        // Where each path is one block, each can overwrite or free what is last used in any.
        let mut moved_in = Values::new();
        if regions.iter().all(|&region| self.b.region(region).has_one_block()) {
            moved_in.extend(dying.iter().copied().filter(|tensor| !results.contains(tensor)));
            dying.retain(|tensor| results.contains(tensor));
        }

        let mut fixed = FixedBuffers::new();
        for &result in &results {
            let updated = self.origins.updated_by(result).filter(|tensor| {
                let Some(&Tensor { storage, .. }) = self.tensors.get(tensor) else { return false };
                moved_in.contains(tensor)
                    && self.storages.is_held_by(storage, 1)
                    && matches!(self.storages.ownership(storage), Ownership::Owned(_) | Ownership::Lent)
                    // Two results may both be updates of one tensor, and only one can have its buffer.
                    && fixed.iter().flatten().all(|other| other.buffer != self.buffer(*tensor))
            });
            fixed.push(updated.map(|tensor| {
                let buffer = self.tensors[&tensor];
                // Its place among the holders passes to the result.
                self.lend(tensor, buffer, Ownership::Lent);
                buffer
            }));
        }

        self.fixed.insert(op, fixed.clone());
        let before =
            self.storages.snapshot(moved_in.iter().map(|tensor| self.tensors[tensor].storage));
        let tensors: SmallVec<[Tensor; 4]> =
            moved_in.iter().map(|tensor| self.tensors[tensor]).collect();
        for region in regions {
            self.storages.restore(&before);
            self.tensors.extend(moved_in.iter().copied().zip(tensors.iter().copied()));
            self.region(region, &moved_in)?;
        }
        self.finish_region_op(op, &fixed);
        Ok(dying)
    }

    /// The iterations write their slices straight into the shared buffers.
    pub(super) fn forall(&mut self, op: Op) -> Result {
        let forall = scf::Forall(self.b.op(op));
        let block = forall.contents().block().id;
        let counters = forall.induction_vars().len();
        let outputs = Values::from_slice(forall.shared_outs());
        let mut fixed = FixedBuffers::new();
        for (position, &output) in outputs.iter().enumerate() {
            let buffer = self.writable(op, output);
            self.storages.hold(buffer.storage);
            let argument = self.b.block(block).arguments()[counters + position];
            self.lend(argument, buffer, Ownership::Shared);
            fixed.push(Some(buffer));
        }
        let group = self.b.op(op).def().operands.len() - 1;
        self.b.set_operand_group(op, group, &[]);
        self.plain_regions(op)?;
        self.drop_fixed_arguments(block, counters, &fixed);
        self.finish_region_op(op, &fixed);
        Ok(())
    }

    /// The terminator of an `scf.forall`.
    pub(super) fn put_back_in_parallel(&mut self, op: Op) -> Result {
        let inserts: SmallVec<[Op; 2]> =
            self.b.op(op).region(0).block().ops().map(|op| op.id).collect();
        let mut parts = SmallVec::<[Option<Tensor>; 2]>::new();
        for &insert in &inserts {
            let Some(this) = self.b.op(insert).cast::<tensor::ParallelInsertSlice>() else {
                return Err(self.b.op(insert).error("cannot be run on tensors; give it memrefs"));
            };
            let source = this.source();
            if self.is_in_its_place(insert) {
                parts.push(None);
                continue;
            }
            // A view of a shared buffer must be read before any slice of that is written.
            let lineage = self.storages.lineage(self.tensors[&source].storage);
            let is_shared =
                lineage.iter().any(|&id| self.storages.ownership(id) == Ownership::Shared);
            let part = if is_shared { self.duplicate(source) } else { self.tensors[&source] };
            self.storages.hold(part.storage);
            parts.push(Some(part));
        }
        for (insert, part) in inserts.into_iter().zip(parts) {
            if let Some(part) = part {
                let this = tensor::ParallelInsertSlice(self.b.op(insert));
                let slice = tensor::slice_of(this.0, this.source());
                let whole = self.buffer(this.dest());
                crate::buffers::insert_slice(&mut self.b, &slice, part.buffer, whole);
                self.release_storage(part.storage);
            }
            self.b.erase(insert);
        }
        Ok(())
    }

    /// Rewrites the regions of an op that passes no tensor into them. They only borrow from outside.
    pub(super) fn plain_regions(&mut self, op: Op) -> Result {
        let was_on_device = self.is_on_device;
        self.is_on_device |= runs_on_device(self.b.op(op));
        for region in self.regions_of(op) {
            self.region(region, &[])?;
        }
        self.is_on_device = was_on_device;
        self.b.go_before(op);
        Ok(())
    }

    fn regions_of(&self, op: Op) -> SmallVec<[Region; 2]> {
        self.b.op(op).regions().map(|region| region.id).collect()
    }

    /// Gives `value` the buffer of `lender`, in a storage that counts only the holders in a region.
    fn lend(&mut self, value: Value, lender: Tensor, ownership: Ownership) {
        let storage = self.storages.add(ownership, Some(lender.storage));
        self.define(value, Tensor { storage, ..lender });
    }

    fn drop_fixed_arguments(&mut self, block: Block, first: usize, fixed: &FixedBuffers) {
        for position in (0..fixed.len()).rev().filter(|&position| fixed[position].is_some()) {
            self.dropped_arguments.push((block, first + position));
        }
    }

    fn receive_results(&mut self, op: Op) {
        for result in self.b.results_of(op) {
            if self.b.ty(result).is_tensor(self.b.cx) {
                self.receive(result);
            }
        }
    }

    /// Gives the results their buffers. The op holds each fixed one until then.
    fn finish_region_op(&mut self, op: Op, fixed: &FixedBuffers) {
        self.fixed.remove(&op);
        if fixed.iter().all(Option::is_none) {
            return self.receive_results(op);
        }
        let results = self.b.results_of(op);
        let mut state = OpState::of(self.b.op(op));
        state.results.clear();
        for (&result, _) in results.iter().zip(fixed).filter(|(_, fixed)| fixed.is_none()) {
            state.results.push(super::buffer_type(self.b.cx, self.b.ty(result)));
        }
        for old in self.regions_of(op) {
            let new = self.b.new_region();
            self.b.move_blocks(old, new, None);
            state.regions.push(new);
        }
        self.b.go_before(op);
        let new = self.b.insert(&mut state);

        let mut new_results = self.b.op(new).results();
        for (&result, &fixed) in results.iter().zip(fixed) {
            if let Some(buffer) = fixed {
                self.tensors.insert(result, buffer);
                continue;
            }
            let value = new_results.next().expect("it has each result that is not fixed");
            if !self.b.ty(result).is_tensor(self.b.cx) {
                self.b.replace_uses(result, value);
            } else if self.b.ty(result).rank(self.b.cx).is_some() {
                let owned = self.owned(value);
                self.define(result, owned);
            } else {
                let storage = self.storages.add(Ownership::ReadOnly, None);
                self.define(result, Tensor { buffer: value, storage, is_whole: true });
            }
        }
        self.replaced.push(op);
    }
}
