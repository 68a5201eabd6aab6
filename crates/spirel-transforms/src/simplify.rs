//! Folding, common subexpression elimination (CSE) and loop-invariant code motion (LICM).
//!
//! All three happen in one walk in dominance order, so each op sees the final form of its operands.

use std::hash::{Hash, Hasher};

use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use rustc_hash::FxHasher;
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::rewrite::{fold, remove_dead_ops};
use spirel_ir::{
    Block, Body, Builder, Cfg, Context, DominatorTree, Op, OpRef, Position, Region, Result, Trait,
};

/// The table of known ops starts no larger than this, as a huge body may repeat itself a lot.
const MOST_RESERVED_ENTRIES: usize = 50_000;

pub static CSE: Pass = Pass::new(
    "cse",
    "Replaces an op by an equal one that dominates it, and removes dead ops.",
    |run| Simplify { cse: true, ..Simplify::NOTHING }.run_pass(run),
);

pub static LICM: Pass = Pass::new(
    "loop-invariant-code-motion",
    "Moves pure ops out of the loops that their operands are defined outside of.",
    |run| Simplify { licm: true, ..Simplify::NOTHING }.run_pass(run),
);

/// What to do to a body.
#[derive(Clone, Copy)]
pub struct Simplify {
    /// Also gathers constants at the start of the body.
    pub fold: bool,
    /// Also removes dead ops.
    pub cse: bool,
    pub licm: bool,
}

impl Simplify {
    const NOTHING: Self = Self { fold: false, cse: false, licm: false };
    pub const ALL: Self = Self { fold: true, cse: true, licm: true };

    fn run_pass(self, run: &mut PassRun) -> Result {
        run.body().for_each_body(&|cx, body| {
            self.run(cx, body);
            Ok(())
        })
    }

    pub fn run(self, cx: &Context, body: &mut Body) {
        let Some(entry) = body.entry().map(|entry| entry.id) else { return };
        let mut simplifier = Simplifier {
            options: self,
            entry,
            known: HashTable::with_capacity(body.op_bound().min(MOST_RESERVED_ENTRIES)),
            blocks: vec![BlockState::default(); body.block_bound()],
            loops: Vec::new(),
            recent: HashTable::new(),
            b: Builder::at_end(cx, body, entry),
        };
        for index in 0..simplifier.b.roots().len() {
            simplifier.visit_region(simplifier.b.roots()[index], 0);
        }
        if self.cse {
            remove_dead_ops(body);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct BlockState {
    /// Whether it dominates the op being visited.
    dominates: bool,
    /// The number of loops around it.
    loop_depth: u16,
}

/// An op that later ones may be replaced by.
struct KnownOp {
    hash: u32,
    op: Op,
}

impl KnownOp {
    /// The table reads both ends of 64 bits. To keep only 32 makes it half as large.
    fn table_hash(&self) -> u64 {
        u64::from(self.hash) << 32 | u64::from(self.hash)
    }
}

struct Simplifier<'a> {
    b: Builder<'a>,
    options: Simplify,
    entry: Block,
    /// An op stays here after its block has ceased to dominate, until an equal one takes its place.
    /// That is cheaper than a table with scopes.
    known: HashTable<KnownOp>,
    /// The same for ops that depend on their place, since memory may last have been written.
    recent: HashTable<KnownOp>,
    blocks: Vec<BlockState>,
    /// The loops around the op being visited, from the outside in.
    loops: Vec<Op>,
}

// In all of these, no op may leave the outermost `min_depth` loops, as that would take it out of a
// branch too, and so run it where it was not needed.
impl Simplifier<'_> {
    fn visit_region(&mut self, region: Region, min_depth: usize) {
        let region = self.b.region(region);
        if region.has_one_block() {
            let block = region.block().id;
            self.visit_block(block, min_depth);
            self.leave(block);
            return;
        }
        let cfg = Cfg::of(region);
        let tree = DominatorTree::new(&cfg.predecessors);
        // The path from the root of the dominator tree to the block being visited.
        let mut path = Vec::new();
        for node in tree.preorder() {
            while let Some(finished) = path.pop_if(|&mut last| !tree.dominates(last, node)) {
                self.leave(cfg.blocks[finished as usize]);
            }
            path.push(node);
            // Any of several blocks may be skipped, so nothing is hoisted out of one.
            self.visit_block(cfg.blocks[node as usize], self.loops.len());
        }
        for node in path {
            self.leave(cfg.blocks[node as usize]);
        }
    }

    fn leave(&mut self, block: Block) {
        self.blocks[block.index()].dominates = false;
    }

    fn visit_block(&mut self, block: Block, min_depth: usize) {
        let loop_depth = self.loops.len() as u16;
        self.blocks[block.index()] = BlockState { dominates: true, loop_depth };
        let mut next = self.b.block(block).first().map(|op| op.id);
        while let Some(op) = next {
            // The visit may erase or move the op.
            next = self.b.op(op).next().map(|op| op.id);
            if self.b.op(op).has_regions() {
                self.visit_regions_of(op, min_depth);
            } else {
                self.visit_leaf(op, min_depth);
            }
        }
    }

    fn visit_regions_of(&mut self, id: Op, min_depth: usize) {
        let op = self.b.op(id);
        if op.has(Trait::Sealed) {
            return;
        }
        if op.may_write() {
            forget(&mut self.recent);
        }
        if op.nested().is_some() {
            // An isolated op has a body of its own, which gets a run of its own.
            return;
        }
        let depth = self.loops.len();
        let is_loop = op.as_loop().is_some();
        let inner_min_depth = if is_loop { min_depth } else { depth };
        self.loops.extend(is_loop.then_some(id));
        for index in 0..op.region_count() {
            self.visit_region(self.b.op(id).region(index).id, inner_min_depth);
        }
        self.loops.truncate(depth);
    }

    fn visit_leaf(&mut self, mut id: Op, min_depth: usize) {
        let first_new = self.b.op_bound();
        if self.options.fold
            && let Some(value) = fold(&mut self.b, id)
        {
            // An older op was visited already, but a constant that the fold made was not.
            match self.b.defining_op(value).filter(|op| op.id.index() >= first_new) {
                Some(constant) => id = constant.id,
                None => return,
            }
        }
        let op = self.b.op(id);
        if op.may_write() || op.has(Trait::Allocates) {
            forget(&mut self.recent);
            return;
        }
        if op.has(Trait::Terminator) || op.results().len() == 0 {
            return;
        }
        if self.options.fold && op.has(Trait::ConstantLike) {
            self.gather_constant(id);
            return;
        }
        if self.options.cse && self.replace_by_equal(id) {
            return;
        }
        if self.options.licm && min_depth < self.loops.len() {
            self.hoist(id, min_depth);
        }
    }

    /// At the start of the body, a constant dominates all that are equal to it.
    fn gather_constant(&mut self, id: Op) {
        if !self.replace_by_equal(id) {
            self.b.detach(id);
            let start = Position::start(&self.b, self.entry);
            self.b.place(id, start);
        }
    }

    /// Replaces the op by an equal one and says so, or else remembers it.
    fn replace_by_equal(&mut self, id: Op) -> bool {
        let body = &*self.b.body;
        let op = body.op(id);
        let new = KnownOp { hash: hash_of(op), op: id };
        let is_equal = |known: &KnownOp| known.hash == new.hash && are_equal(body.op(known.op), op);
        let table = if depends_on_its_place(op) { &mut self.recent } else { &mut self.known };
        let mut entry = match table.entry(new.table_hash(), is_equal, KnownOp::table_hash) {
            Entry::Occupied(entry) => entry,
            Entry::Vacant(entry) => {
                entry.insert(new);
                return false;
            }
        };
        let earlier = body.op(entry.get().op);
        let is_available = earlier.block().is_some_and(|block| {
            if depends_on_its_place(op) {
                // In another block, a loop may come round to it after a write that is yet to be
                // visited, or fewer threads may be active.
                op.block().is_some_and(|own| own.id == block.id)
            } else {
                self.blocks[block.id.index()].dominates
            }
        });
        if !is_available {
            *entry.get_mut() = new;
            return false;
        }
        for (old, new) in op.results().zip(earlier.results()) {
            self.b.replace_uses(old, new);
        }
        self.b.erase(id);
        true
    }

    /// Moves the op before the outermost loop that defines none of its operands.
    fn hoist(&mut self, id: Op, min_depth: usize) {
        let op = self.b.op(id);
        // A loop may run no iteration, so the op must be safe to run where it would not have run.
        if !op.has(Trait::Pure) || depends_on_its_place(op) {
            return;
        }
        let homes = op.operands().iter().filter_map(|&value| self.b.defining_block(value));
        let depths = homes.map(|block| usize::from(self.blocks[block.id.index()].loop_depth));
        if let Some(&outermost) = self.loops.get(depths.fold(min_depth, usize::max)) {
            let position = Position::before(self.b.op(outermost));
            self.b.place(id, position);
        }
    }
}

/// To clear a table takes as long as it has ever been, so a long one is replaced.
fn forget(table: &mut HashTable<KnownOp>) {
    if table.capacity() > 256 { *table = HashTable::new() } else { table.clear() }
}

/// Whether its result depends on memory, or on which other threads are there with it.
fn depends_on_its_place(op: OpRef) -> bool {
    !op.has(Trait::NoEffect) || op.has(Trait::Convergent)
}

fn hash_of(op: OpRef) -> u32 {
    let mut hasher = FxHasher::default();
    (op.kind(), op.result_type()).hash(&mut hasher);
    op.props().iter().flatten().for_each(|attr| attr.hash(&mut hasher));
    match *op.operands() {
        // Both orders are equal, so they must hash alike.
        [lhs, rhs] if op.has(Trait::Commutative) => (lhs.min(rhs), lhs.max(rhs)).hash(&mut hasher),
        ref operands => operands.iter().for_each(|operand| operand.hash(&mut hasher)),
    }
    hasher.finish() as u32
}

fn are_equal(a: OpRef, b: OpRef) -> bool {
    let are_swapped = || {
        a.has(Trait::Commutative)
            && a.operands().len() == 2
            && a.operands().iter().rev().eq(b.operands())
    };
    a.kind() == b.kind()
        && a.props() == b.props()
        && a.attrs() == b.attrs()
        && a.segments() == b.segments()
        && (a.operands() == b.operands() || are_swapped())
        && a.result_types().eq(b.result_types())
}
