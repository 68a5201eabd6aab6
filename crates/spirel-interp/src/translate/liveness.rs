//! Where each tensor is used for the last time. There its reference is given up, so that its buffer
//! can be freed or updated in place.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use spirel_dialects::{affine, scf, vector};
use spirel_ir::{Block, BlockRef, Op, OpRef, RegionRef, Value};

type Tensors = FxHashSet<Value>;
pub(super) type TensorList = SmallVec<[Value; 4]>;

#[derive(Default)]
pub(super) struct Liveness {
    /// The tensors that may be held on entry to a block, but are not used from there on.
    pub dead_at_entry: FxHashMap<Block, TensorList>,
    /// The tensors that an op uses last, or defines in vain.
    pub dead_after: FxHashMap<Op, TensorList>,
    /// Those among them that are its operands, and that its regions do not use.
    pub consumed: FxHashMap<Op, TensorList>,
}

impl Liveness {
    /// `owns_arguments` is false if the arguments of `region` are only lent to it.
    pub fn of(region: RegionRef, owns_arguments: bool) -> Self {
        let mut liveness = Self::default();
        let lent = if owns_arguments { &[] } else { region.arguments() };
        liveness.analyze(region, &[], lent);
        liveness
    }

    /// `inherited` are the tensors from outside that nothing uses after `region`.
    fn analyze(&mut self, region: RegionRef, inherited: &[Value], lent: &[Value]) {
        let cx = region.body.cx();
        let mut owned: Tensors = inherited.iter().copied().collect();
        for block in region.blocks() {
            let results = block.ops().flat_map(OpRef::results);
            let defined = block.arguments().iter().copied().chain(results);
            owned.extend(defined.filter(|&value| region.body.ty(value).is_tensor(cx)));
        }
        owned.retain(|tensor| !lent.contains(tensor));

        let live_out = live_out(region, &owned);
        let mut arriving = FxHashMap::<Block, Tensors>::default();
        if let Some(entry) = region.entry() {
            arriving.entry(entry.id).or_default().extend(inherited);
        }
        for block in region.blocks() {
            for &successor in block.successors() {
                arriving.entry(successor).or_default().extend(&live_out[&block.id]);
            }
        }
        for block in region.blocks() {
            let mut live = live_out[&block.id].clone();
            for op in backwards(block) {
                self.step_over(op, &owned, &mut live);
            }
            let arguments = block.arguments().iter().filter(|argument| owned.contains(argument));
            let held = arriving.get(&block.id).into_iter().flatten().chain(arguments);
            let dead = held.copied().filter(|tensor| !live.contains(tensor));
            insert_unless_empty(&mut self.dead_at_entry, block.id, dead.collect());
        }
    }

    /// Turns `live` from the tensors that are live after `op` to those that are live before it.
    fn step_over(&mut self, op: OpRef, owned: &Tensors, live: &mut Tensors) {
        let unused = op.results().filter(|result| owned.contains(result) && !live.remove(result));
        let unused: TensorList = unused.collect();
        let mut dead = TensorList::new();
        let mut note_use = |tensor, dead: &mut TensorList| {
            if owned.contains(&tensor) && live.insert(tensor) {
                dead.push(tensor);
            }
        };
        for_each_inner_use(op, |tensor| note_use(tensor, &mut dead));
        let inner_count = dead.len();
        op.operands().iter().for_each(|&tensor| note_use(tensor, &mut dead));
        insert_unless_empty(&mut self.consumed, op.id, dead[inner_count..].into());

        if op.nested().is_none() {
            // A region that runs again would miss what it has given up.
            let inherited = if runs_one_region_once(op) { &dead[..] } else { &[] };
            op.regions().for_each(|region| self.analyze(region, inherited, &[]));
        }
        dead.extend(unused);
        insert_unless_empty(&mut self.dead_after, op.id, dead);
    }
}

fn runs_one_region_once(op: OpRef) -> bool {
    op.only_wraps_region()
        || matches!(
            op.kind(),
            scf::If::KIND | scf::IndexSwitch::KIND | affine::If::KIND | vector::Mask::KIND
        )
}

/// For each block, those of `owned` that are live at its end: the usual backward data flow.
fn live_out(region: RegionRef, owned: &Tensors) -> FxHashMap<Block, Tensors> {
    let mut live_out: FxHashMap<_, _> =
        region.blocks().map(|block| (block.id, Tensors::default())).collect();
    let mut predecessors = FxHashMap::<Block, Vec<BlockRef>>::default();
    for block in region.blocks() {
        for &successor in block.successors() {
            predecessors.entry(successor).or_default().push(block);
        }
    }
    let mut work: Vec<_> = region.blocks().collect();
    while let Some(block) = work.pop() {
        let Some(predecessors) = predecessors.get(&block.id) else { continue };
        let live_in = live_in(block, owned, live_out[&block.id].clone());
        for &predecessor in predecessors {
            let live = live_out.entry(predecessor.id).or_default();
            if !live_in.is_subset(live) {
                live.extend(&live_in);
                work.push(predecessor);
            }
        }
    }
    live_out
}

fn live_in(block: BlockRef, owned: &Tensors, mut live: Tensors) -> Tensors {
    for op in backwards(block) {
        op.results().for_each(|result| _ = live.remove(&result));
        live.extend(op.operands().iter().filter(|operand| owned.contains(operand)));
        for_each_inner_use(op, |tensor| live.extend(owned.get(&tensor)));
    }
    block.arguments().iter().for_each(|argument| _ = live.remove(argument));
    live
}

fn backwards(block: BlockRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    std::iter::successors(block.last(), |op| op.prev())
}

/// Visits the operands of all ops in the regions of `op`.
fn for_each_inner_use(op: OpRef, mut visit: impl FnMut(Value)) {
    for region in op.regions().filter(|_| op.nested().is_none()) {
        region.walk(&mut |inner| inner.operands().iter().copied().for_each(&mut visit));
    }
}

fn insert_unless_empty<K: Eq + std::hash::Hash>(
    map: &mut FxHashMap<K, TensorList>,
    key: K,
    tensors: TensorList,
) {
    if !tensors.is_empty() {
        map.insert(key, tensors);
    }
}
