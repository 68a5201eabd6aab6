//! Folding, sharing of equal ops and hoisting out of loops, all in one walk; then dead ops go.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;
use spirel_dialects::{affine, scf};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::{
    Block, Body, Builder, Cfg, Context, DominatorTree, Op, OpRef, Position, Region, Result, Trait,
};

use spirel_ir::rewrite::{fold, remove_dead_ops};

pub static CSE: Pass = Pass::new(
    "cse",
    "Replaces an op by an equal one that dominates it, and removes dead ops.",
    |run| Simplify { share: true, ..Simplify::NOTHING }.run_pass(run),
);

pub static HOIST_INVARIANTS: Pass = Pass::new(
    "loop-invariant-code-motion",
    "Moves pure ops out of the loops that their operands are defined outside of.",
    |run| Simplify { hoist: true, ..Simplify::NOTHING }.run_pass(run),
);

/// What to do to a body.
#[derive(Clone, Copy)]
pub struct Simplify {
    /// Also gathers constants at the start of the body.
    pub fold: bool,
    pub share: bool,
    pub hoist: bool,
}

impl Simplify {
    const NOTHING: Self = Self { fold: false, share: false, hoist: false };
    pub const ALL: Self = Self { fold: true, share: true, hoist: true };

    fn run_pass(self, run: &mut PassRun) -> Result {
        run.body().for_each_body(&|cx, body| {
            self.run(cx, body);
            Ok(())
        })
    }

    pub fn run(self, cx: &Context, body: &mut Body) {
        let Some(entry) = body.entry().map(|entry| entry.id) else { return };
        let mut walk = Walk {
            options: self,
            entry,
            seen: HashTable::with_capacity(body.op_bound().min(1 << 16)),
            blocks: vec![BlockState::default(); body.block_bound()],
            loops: Vec::new(),
            writes: 0,
            b: Builder::at_end(cx, body, entry),
        };
        (0..walk.b.roots().len()).for_each(|at| walk.region(walk.b.roots()[at], 0));
        if self.share {
            remove_dead_ops(body);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    /// Whether it dominates the op being visited.
    is_open: bool,
    /// The number of loops around it.
    depth: u16,
}

struct Seen {
    hash: u64,
    op: Op,
    writes: u32,
}

struct Walk<'a> {
    b: Builder<'a>,
    options: Simplify,
    entry: Block,
    /// Ops whose blocks are closed stay in it, until an equal one takes their place.
    seen: HashTable<Seen>,
    blocks: Vec<BlockState>,
    /// The loops around the op being visited, from the outside in.
    loops: Vec<Op>,
    /// Counts the ops so far that may have written memory.
    writes: u32,
}

impl Walk<'_> {
    /// No op leaves the first `floor` loops, as that would take it out of a branch too.
    fn region(&mut self, region: Region, floor: usize) {
        let region = self.b.region(region);
        if region.has_one_block() {
            let block = region.block().id;
            self.block(block, floor);
            self.blocks[block.index()].is_open = false;
            return;
        }
        let cfg = Cfg::of(region);
        let tree = DominatorTree::new(&cfg.predecessors);
        let mut path = Vec::new();
        for node in tree.preorder() {
            while let Some(done) = path.pop_if(|&mut last| !tree.dominates(last, node)) {
                self.blocks[cfg.blocks[done as usize].index()].is_open = false;
            }
            path.push(node);
            self.block(cfg.blocks[node as usize], self.loops.len());
        }
        path.into_iter()
            .for_each(|node| self.blocks[cfg.blocks[node as usize].index()].is_open = false);
    }

    fn block(&mut self, block: Block, floor: usize) {
        self.blocks[block.index()] = BlockState { is_open: true, depth: self.loops.len() as u16 };
        let mut next = self.b.block(block).first().map(|op| op.id);
        while let Some(op) = next {
            next = self.b.op(op).next().map(|op| op.id);
            if self.b.op(op).has_regions() {
                self.holder(op, floor);
            } else {
                self.leaf(op, floor);
            }
        }
    }

    fn holder(&mut self, id: Op, floor: usize) {
        let op = self.b.op(id);
        if op.has(Trait::Sealed) {
            return;
        }
        self.writes += u32::from(!op.has(Trait::RecursiveEffects) && !op.has(Trait::NoEffect));
        let is_loop = matches!(
            op.kind(),
            scf::For::KIND
                | scf::While::KIND
                | scf::Parallel::KIND
                | scf::Forall::KIND
                | affine::For::KIND
                | affine::Parallel::KIND
        );
        let regions = if op.nested().is_some() { 0 } else { op.regions().len() };
        let depth = self.loops.len();
        self.loops.extend(is_loop.then_some(id));
        (0..regions).for_each(|at| {
            self.region(self.b.op(id).region(at).id, if is_loop { floor } else { depth })
        });
        self.loops.truncate(depth);
    }

    fn leaf(&mut self, mut id: Op, floor: usize) {
        let first_new = self.b.op_bound();
        if let Some(value) = self.options.fold.then(|| fold(&mut self.b, id)).flatten() {
            match self.b.defining_op(value).filter(|op| op.id.index() >= first_new) {
                Some(constant) => id = constant.id,
                None => return,
            }
        }
        let op = self.b.op(id);
        let only_reads = op.has(Trait::NoEffect)
            || op.has(Trait::Reads) && !op.has(Trait::Writes) && !op.has(Trait::Allocates);
        self.writes += u32::from(!only_reads);
        if !only_reads || op.has(Trait::Terminator) || op.results().len() == 0 {
            return;
        }
        if self.options.fold && op.has(Trait::ConstantLike) {
            if !self.share(id) {
                self.b.detach(id);
                let start = Position::start(&self.b, self.entry);
                self.b.place(id, start);
            }
        } else if !(self.options.share && self.share(id))
            && self.options.hoist
            && floor < self.loops.len()
        {
            self.hoist(id, floor);
        }
    }

    /// Replaces the op by an equal one and says so, or else remembers it.
    fn share(&mut self, id: Op) -> bool {
        let body = &*self.b.body;
        let op = self.b.body.op(id);
        let new = Seen { hash: hash_of(op), op: id, writes: self.writes };
        let is_equal = |seen: &Seen| seen.hash == new.hash && are_equal(body.op(seen.op), op);
        let mut entry = match self.seen.entry(new.hash, is_equal, |seen| seen.hash) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => {
                entry.insert(new);
                return false;
            }
        };
        let earlier = body.op(entry.get().op);
        let is_available = earlier.block().is_some_and(|block| {
            if depends_on_its_place(op) {
                op.block().is_some_and(|own| own.id == block.id)
                    && entry.get().writes == self.writes
            } else {
                self.blocks[block.id.index()].is_open
            }
        });
        if is_available {
            op.results()
                .zip(earlier.results())
                .for_each(|(old, new)| self.b.replace_uses(old, new));
            self.b.erase(id);
        } else {
            *entry.get_mut() = new;
        }
        is_available
    }

    fn hoist(&mut self, id: Op, floor: usize) {
        let op = self.b.op(id);
        let blocks = op.operands().iter().filter_map(|&value| self.b.defining_block(value));
        let depth = blocks
            .map(|block| usize::from(self.blocks[block.id.index()].depth))
            .fold(floor, usize::max);
        if let Some(&outermost) =
            self.loops.get(depth).filter(|_| op.has(Trait::Pure) && !depends_on_its_place(op))
        {
            let position = Position::before(self.b.op(outermost));
            self.b.place(id, position);
        }
    }
}

/// Whether its result depends on memory, or on which other threads are there with it.
fn depends_on_its_place(op: OpRef) -> bool {
    let def = op.def();
    !op.has(Trait::NoEffect)
        || !op.operands().is_empty()
            && (def.dialect() == "gpu" || def.name.starts_with("spirv.Group"))
}

fn hash_of(op: OpRef) -> u64 {
    let mut hasher = FxHasher::default();
    (op.kind(), op.result_type()).hash(&mut hasher);
    op.props().iter().flatten().for_each(|attr| attr.hash(&mut hasher));
    match *op.operands() {
        [a, b] if op.has(Trait::Commutative) => (a.min(b), a.max(b)).hash(&mut hasher),
        ref operands => operands.iter().for_each(|operand| operand.hash(&mut hasher)),
    }
    hasher.finish()
}

fn are_equal(a: OpRef, b: OpRef) -> bool {
    let swapped = || {
        a.has(Trait::Commutative)
            && a.operands().len() == 2
            && a.operands().iter().rev().eq(b.operands())
    };
    (a.kind(), a.props(), a.attrs(), a.segments()) == (b.kind(), b.props(), b.attrs(), b.segments())
        && (a.operands() == b.operands() || swapped())
        && a.result_types().eq(b.result_types())
}
