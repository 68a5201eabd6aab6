//! Where each tensor dies, and which tensor each is an update of.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::{Values, tensor};
use spirel_ir::interfaces::Slice;
use spirel_ir::{BlockRef, Body, Op, OpRef, RegionRef, Value};

/// The last use of each tensor of one block. A use in a region counts as one by the op around it.
pub(super) struct Deaths {
    /// The arguments, and the tensors moved in, that the block does not use.
    pub at_start: Values,
    at_op: FxHashMap<Op, Values>,
}

impl Deaths {
    /// A tensor that another block of the region uses never dies.
    pub fn of(
        block: BlockRef,
        moved_in: &[Value],
        has_siblings: bool,
        is_tensor: &dyn Fn(Value) -> bool,
    ) -> Self {
        let body = block.body;
        let is_here = |op: OpRef| op.block().is_some_and(|home| home.id == block.id);
        let stays_here = |value: Value| {
            !has_siblings
                || body.users(value).all(|user| is_here(user) || user.ancestors().any(is_here))
        };
        let defined = block.arguments().iter().copied().chain(block.ops().flat_map(OpRef::results));
        let mut alive: FxHashSet<Value> = defined
            .filter(|&value| is_tensor(value) && stays_here(value))
            .chain(moved_in.iter().copied())
            .collect();

        let mut at_op = FxHashMap::<Op, Values>::default();
        for op in std::iter::successors(block.last(), |op| op.prev()) {
            if alive.is_empty() {
                break;
            }
            let mut dying: Values = op.results().filter(|result| alive.remove(result)).collect();
            for_each_use(op, &mut |value| {
                if alive.remove(&value) {
                    dying.push(value);
                }
            });
            if !dying.is_empty() {
                at_op.insert(op.id, dying);
            }
        }
        let unused = block.arguments().iter().chain(moved_in).filter(|value| alive.contains(value));
        Self { at_start: unused.copied().collect(), at_op }
    }

    pub fn at(&self, op: Op) -> Values {
        self.at_op.get(&op).cloned().unwrap_or_default()
    }
}

/// Visits the operands of `op`, and of all in it that is of the same body.
pub(super) fn for_each_use(op: OpRef, visit: &mut impl FnMut(Value)) {
    op.operands().iter().copied().for_each(&mut *visit);
    if op.nested().is_none() {
        for region in op.regions() {
            region.walk(&mut |inner| inner.operands().iter().copied().for_each(&mut *visit));
        }
    }
}

/// Which tensors are made from others by updates alone, and so can have their buffers.
#[derive(Default)]
pub(super) struct Origins {
    /// The first tensor of such a chain, as far back as that runs within one block.
    first: FxHashMap<Value, Value>,
    /// For a slice that is updated and put back where it came from: the op that puts it back.
    put_back_by: FxHashMap<Value, Op>,
    /// The results of loops and branches that update one tensor on all paths, and that tensor.
    updated: FxHashMap<Value, Value>,
}

impl Origins {
    pub fn of(body: &Body) -> Self {
        let mut origins = Self::default();
        body.roots().iter().for_each(|&root| origins.visit(body.region(root)));
        origins
    }

    pub fn put_back_by(&self, slice: Value) -> Option<Op> {
        self.put_back_by.get(&slice).copied()
    }

    pub fn updated_by(&self, result: Value) -> Option<Value> {
        self.updated.get(&result).copied()
    }

    pub fn first(&self, tensor: Value) -> Value {
        self.first.get(&tensor).copied().unwrap_or(tensor)
    }

    fn visit(&mut self, region: RegionRef) {
        for op in region.blocks().flat_map(BlockRef::ops) {
            if op.nested().is_none() {
                op.regions().for_each(|region| self.visit(region));
            }
            let is_tensor = |value: &Value| op.ty(*value).is_tensor(op.cx());
            let destinations = op.destinations().iter().copied().filter(is_tensor);
            for (result, destination) in op.results().zip(destinations) {
                self.link(op, result, destination);
            }
            for (position, result) in
                op.results().enumerate().filter(|(_, result)| is_tensor(result))
            {
                if let Some(updated) = self.updated_in_regions(op, position) {
                    self.updated.insert(result, updated);
                    self.link(op, result, updated);
                }
            }
            if matches!(op.kind(), tensor::InsertSlice::KIND | tensor::ParallelInsertSlice::KIND) {
                self.note_put_back(op);
            }
        }
    }

    fn link(&mut self, op: OpRef, result: Value, earlier: Value) {
        let home = op.body.defining_block(earlier).map(|block| block.id);
        let is_here = home == op.block().map(|block| block.id);
        self.first.insert(result, if is_here { self.first(earlier) } else { earlier });
    }

    fn updated_in_regions(&self, op: OpRef, position: usize) -> Option<Value> {
        let inits = op.entry_operands()?;
        // The first of the chain that each region yields, with the block that yields it.
        let yielded = |region: RegionRef<'_>| {
            let block = region.entry().filter(|_| region.has_one_block())?;
            let values = block.last()?.forwarded_operands()?;
            let value = *values.get(position).filter(|_| values.len() == op.results().len())?;
            let is_here = op.body.defining_block(value).is_some_and(|home| home.id == block.id);
            Some(if is_here { self.first(value) } else { value })
        };
        if op.as_loop().is_some() {
            let keeps_its_own = |region: RegionRef| {
                let own = region.arguments().len().checked_sub(inits.len());
                let carried = own.and_then(|own| region.arguments().get(own + position));
                carried.is_some_and(|&carried| yielded(region) == Some(carried))
            };
            let init = *inits.get(position).filter(|_| inits.len() == op.results().len())?;
            return op.regions().all(keeps_its_own).then_some(init);
        }
        let first = yielded(op.regions().next()?)?;
        let is_outside =
            op.body.defining_block(first)?.parent().is_none_or(|owner| owner.id != op.id);
        (is_outside && op.regions().all(|region| yielded(region) == Some(first))).then_some(first)
    }

    fn note_put_back(&mut self, insert: OpRef) {
        let &[part, whole, ..] = insert.operands() else { return };
        let slice = self.first(part);
        let Some(extract) = insert.body.defined_by::<tensor::ExtractSlice>(slice) else { return };
        let is_same_box =
            are_same(&tensor::slice_of(extract.0, slice), &tensor::slice_of(insert, part));
        if extract.source() == whole && is_same_box {
            self.put_back_by.insert(slice, insert.id);
        }
    }
}

fn are_same(a: &Slice, b: &Slice) -> bool {
    a.offsets == b.offsets && a.sizes == b.sizes && a.strides == b.strides
}
