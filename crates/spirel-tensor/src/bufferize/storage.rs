//! Who may write a buffer, and who frees it.

use smallvec::SmallVec;
use spirel_dialects::{bufferization, memref, tensor};
use spirel_ir::{Op, Value};

use super::analysis::for_each_use;
use super::{Bufferizer, Extent, buffer_type};
use crate::buffers::{allocate, copy, sizes_of};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct StorageId(usize);

/// The memory behind some tensors.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    ownership: Ownership,
    /// The live tensors in it, and the storages that are part of it.
    holders: u32,
    /// What it is a part of, or stands for within a region.
    parent: Option<StorageId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ownership {
    /// It is this allocation, which is ours to overwrite, to hand on or to free.
    Owned(Value),
    /// It may be overwritten, but must stay where it is.
    Lent,
    /// An output of `scf.forall`, of which an iteration may overwrite only its own slice.
    Shared,
    ReadOnly,
}

#[derive(Clone, Copy)]
pub(super) struct Tensor {
    pub buffer: Value,
    pub storage: StorageId,
    /// Whether the buffer has all of the storage, and no layout.
    pub is_whole: bool,
}

#[derive(Default)]
pub(super) struct Storages {
    all: Vec<Storage>,
    /// For each: whether a tensor that is not tracked may be in it, for as long as the function runs.
    is_pinned: Vec<bool>,
}

/// Some storages as they were before a branch.
pub(super) struct Snapshot(SmallVec<[(StorageId, Storage); 4]>);

impl Storages {
    pub fn add(&mut self, ownership: Ownership, parent: Option<StorageId>) -> StorageId {
        if let Some(parent) = parent {
            self.hold(parent);
        }
        self.all.push(Storage { ownership, holders: 0, parent });
        self.is_pinned.push(false);
        StorageId(self.all.len() - 1)
    }

    pub fn hold(&mut self, storage: StorageId) {
        self.all[storage.0].holders += 1;
    }

    pub fn pin(&mut self, storage: StorageId) {
        for id in self.lineage(storage) {
            self.is_pinned[id.0] = true;
        }
    }

    pub fn ownership(&self, storage: StorageId) -> Ownership {
        self.all[storage.0].ownership
    }

    pub fn make_read_only(&mut self, storage: StorageId) {
        self.all[storage.0].ownership = Ownership::ReadOnly;
    }

    /// Whether it has `count` holders, and no others that are not counted.
    pub fn is_held_by(&self, storage: StorageId, count: u32) -> bool {
        self.all[storage.0].holders == count && !self.is_pinned[storage.0]
    }

    /// `storage`, and all that it is a part of.
    pub fn lineage(&self, storage: StorageId) -> SmallVec<[StorageId; 4]> {
        std::iter::successors(Some(storage), |id| self.all[id.0].parent).collect()
    }

    pub fn snapshot(&self, storages: impl Iterator<Item = StorageId>) -> Snapshot {
        let related = storages.flat_map(|storage| self.lineage(storage));
        Snapshot(related.map(|id| (id, self.all[id.0])).collect())
    }

    pub fn restore(&mut self, snapshot: &Snapshot) {
        for &(id, storage) in &snapshot.0 {
            self.all[id.0] = storage;
        }
    }

    /// Takes one holder away, and returns the allocation that nothing needs any more.
    pub fn release(&mut self, id: StorageId) -> Option<Value> {
        let storage = &mut self.all[id.0];
        storage.holders -= 1;
        if storage.holders > 0 || self.is_pinned[id.0] {
            return None;
        }
        match (storage.ownership, storage.parent) {
            (Ownership::Owned(allocation), _) => Some(allocation),
            (_, parent) => self.release(parent?),
        }
    }
}

impl Bufferizer<'_, '_> {
    pub(super) fn is_tensor(&self, value: Value) -> bool {
        self.tensors.contains_key(&value)
    }

    /// What stands for `value`, which is itself unless it is a tensor.
    pub(super) fn buffer(&self, value: Value) -> Value {
        self.tensors.get(&value).map_or(value, |tensor| tensor.buffer)
    }

    pub(super) fn define(&mut self, value: Value, tensor: Tensor) {
        self.storages.hold(tensor.storage);
        self.tensors.insert(value, tensor);
    }

    /// A tensor that is all of a new allocation.
    pub(super) fn owned(&mut self, buffer: Value) -> Tensor {
        Tensor {
            buffer,
            storage: self.storages.add(Ownership::Owned(buffer), None),
            is_whole: true,
        }
    }

    /// Turns a block argument or a result into its own buffer.
    pub(super) fn adopt(&mut self, value: Value, ownership: Ownership) {
        let ty = buffer_type(self.b.cx, self.b.ty(value));
        self.b.set_type(value, ty);
        let storage = self.storages.add(ownership, None);
        self.define(value, Tensor { buffer: value, storage, is_whole: true });
    }

    /// The same for one that was handed over with [`Self::take`].
    pub(super) fn receive(&mut self, value: Value) {
        let is_ranked = self.b.ty(value).rank(self.b.cx).is_some();
        self.adopt(value, if is_ranked { Ownership::Owned(value) } else { Ownership::ReadOnly });
    }

    /// Ends the life of a tensor. If that frees memory, the op for it goes where the builder stands.
    pub(super) fn release(&mut self, tensor: Value) {
        self.release_storage(self.tensors[&tensor].storage);
    }

    pub(super) fn release_storage(&mut self, storage: StorageId) {
        if let Some(allocation) = self.storages.release(storage)
            && self.extent == Extent::Whole
        {
            memref::Dealloc::build(&mut self.b, allocation);
        }
    }

    /// Whether no one will miss the elements of `tensor` after `op`, which has `uses` of it that
    /// can share a buffer.
    pub(super) fn may_overwrite(&self, op: Op, tensor: Value, uses: usize) -> bool {
        let storage = self.tensors[&tensor].storage;
        let mut all_uses = 0;
        for_each_use(self.b.op(op), &mut |value| all_uses += usize::from(value == tensor));
        matches!(self.storages.ownership(storage), Ownership::Owned(_) | Ownership::Lent)
            && self.storages.is_held_by(storage, 1)
            && all_uses == uses
            && self.dying_at(op).contains(&tensor)
    }

    /// A tensor with the elements of `tensor`, which `op` may overwrite.
    pub(super) fn writable(&mut self, op: Op, tensor: Value) -> Tensor {
        if self.may_overwrite(op, tensor, 1) {
            self.tensors[&tensor]
        } else {
            self.duplicate(tensor)
        }
    }

    /// A new tensor of the same sizes, with no elements yet.
    pub(super) fn allocate_like(&mut self, tensor: Value) -> Tensor {
        let cx = self.b.cx;
        let original = self.buffer(tensor);
        let sizes = sizes_of(&mut self.b, original);
        let ty = buffer_type(cx, self.b.ty(tensor));
        let buffer = allocate(&mut self.b, ty, &sizes);
        self.owned(buffer)
    }

    pub(super) fn duplicate(&mut self, tensor: Value) -> Tensor {
        let new = self.allocate_like(tensor);
        let allocation = self.b.defined_by::<bufferization::AllocTensor>(tensor);
        let is_undefined = self.b.defined_by::<tensor::Empty>(tensor).is_some()
            || allocation.is_some_and(|allocation| allocation.copy().is_none());
        if !is_undefined {
            let original = self.buffer(tensor);
            copy(&mut self.b, original, new.buffer);
        }
        new
    }

    /// A whole allocation with the elements of `tensor`, which `op` hands to a new owner.
    pub(super) fn take(&mut self, op: Op, tensor: Value) -> Value {
        let current = self.tensors[&tensor];
        if self.b.ty(tensor).rank(self.b.cx).is_none() {
            // With no rank it cannot be copied, so both sides leave it alone from now on.
            self.storages.pin(current.storage);
            return current.buffer;
        }
        let is_owned = matches!(self.storages.ownership(current.storage), Ownership::Owned(_));
        if is_owned && current.is_whole && self.may_overwrite(op, tensor, 1) {
            self.storages.make_read_only(current.storage);
            return current.buffer;
        }
        self.duplicate(tensor).buffer
    }

    /// `tensor` with no layout. If that is a copy, it has no holder yet.
    pub(super) fn packed(&mut self, tensor: Value) -> Tensor {
        let current = self.tensors[&tensor];
        let memref = self.b.ty(current.buffer).as_memref(self.b.cx);
        if memref.is_some_and(|memref| memref.layout.is_some()) {
            self.duplicate(tensor)
        } else {
            current
        }
    }
}
