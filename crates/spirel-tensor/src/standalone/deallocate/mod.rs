//! Frees the buffers of a function that has no tensors, by ownership.
//!
//! Each memref that control flow hands on has a flag beside it, which says whether its receiver
//! owns it. A block frees what it owns at its end, but for what it hands on. A function borrows its
//! arguments, and its caller owns its results. Most buffers are never handed on, and need none of this.

mod local;

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::{Emit, Mixed, ToValue, Values, arith, bufferization, cf, memref};
use spirel_ir::interfaces::EffectKind;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::types::TypeList;
use spirel_ir::{
    Block, Body, Builder, Cfg, Context, DYNAMIC, Op, OpRef, Position, Region, RegionRef, Result,
    Trait, Type, Value, ensure,
};
use spirel_transforms::canonicalize;

use crate::buffers::size_of;
use crate::decompose::buffers;

pub static DEALLOCATE: Pass = Pass {
    anchor: Some("func.func"),
    options: &[PassOption::new(
        "private-function-dynamic-ownership",
        OptionKind::Flag,
        "false",
        "Has no effect: a function clones each result that it does not own.",
    )],
    ..Pass::new(
        "buffer-deallocation-pipeline",
        "Frees each buffer after its last use, or if it is handed on, at the end of the last block that owns it, unless the program frees it itself.",
        |run| deallocate(run.cx, run.body()),
    )
};

pub static BUFFERIZATION_TO_MEMREF: Pass = Pass::new(
    "convert-bufferization-to-memref",
    "Rewrites `bufferization.clone` and `bufferization.dealloc` as ops of `memref`.",
    |run| {
        let wanted = |op: OpRef| {
            matches!(op.kind(), bufferization::CloneOp::KIND | bufferization::Dealloc::KIND)
        };
        run.rewrite_each(wanted, to_memref_ops)
    },
);

fn to_memref_ops(b: &mut Builder, op: Op) -> Result {
    let is_clone = b.op(op).kind() == bufferization::CloneOp::KIND;
    let results = if is_clone { buffers::clone(b, op)? } else { buffers::dealloc(b, op)? };
    b.replace_op(op, &results);
    Ok(())
}

fn deallocate(cx: &Context, body: &mut Body) -> Result {
    let Some(entry) = body.entry().map(|entry| entry.id) else { return Ok(()) };
    let mut b = Builder::at_end(cx, body, entry);
    for op in b.all_ops() {
        if b.op(op).kind() == memref::Realloc::KIND {
            b.go_before(op);
            expand_realloc(&mut b, op);
        }
    }
    let mut unmanaged = unmanaged_buffers(&b)?;
    local::free_after_last_use(&mut b, &mut unmanaged);
    let mut deallocator =
        Deallocator { unmanaged, owned: FxHashMap::default(), live_in: FxHashMap::default(), b };
    deallocator.run();
    for op in body.all_ops() {
        if body.op(op).kind() == bufferization::Dealloc::KIND {
            to_memref_ops(&mut Builder::before(cx, body, op), op)?;
        }
    }
    // Most flags are constants.
    canonicalize(cx, body, true);
    Ok(())
}

/// Leaves the old buffer to be freed like any other.
fn expand_realloc(b: &mut Builder, op: Op) {
    let cx = b.cx;
    let realloc = memref::Realloc(b.op(op));
    let old = realloc.source();
    let ty = realloc.result_type();
    let size = realloc.dynamic_result_size();
    let new = memref::Alloc::build(b, ty, size.as_slice(), &[]);
    let [old_size, new_size] = [old, new].map(|buffer| size_of(b, buffer, 0).to_value(b));
    let kept = [Mixed::Dynamic(b.binary(arith::MinUI::DEF, old_size, new_size))];
    let whole = ty.as_memref(cx).expect("it gives a memref");
    let part =
        cx.memref_type(&[DYNAMIC], whole.element, Some(cx.strided_layout(0, &[1])), whole.space);
    let [source, target] = [old, new].map(|buffer| {
        memref::SubView::build_mixed(
            b,
            part,
            buffer,
            [&[Mixed::Static(0)], &kept, &[Mixed::Static(1)]],
        )
    });
    memref::CopyOp::build(b, source, target);
    b.replace_op(op, &[new]);
}

/// The buffers that the program frees itself, or that it puts where they cannot be followed.
fn unmanaged_buffers(body: &Body) -> Result<FxHashSet<Value>> {
    let mut unmanaged = FxHashSet::default();
    for op in body.attached_ops() {
        for freed in op.effects().filter(|effect| effect.kind == EffectKind::Free) {
            let root = body.alias_root(freed.buffer);
            ensure!(
                body.defining_op(root)
                    .is_some_and(|it| it.has(Trait::Allocates) || it.as_call().is_some()),
                op,
                "frees a buffer that may have another owner; leave all freeing to this pass, or none"
            );
            unmanaged.insert(root);
        }
        let escaping = match op.kind() {
            memref::Store::KIND => memref::Store(op).value(),
            bufferization::ToTensor::KIND => bufferization::ToTensor(op).buffer(),
            _ => continue,
        };
        unmanaged.insert(body.alias_root(escaping));
    }
    Ok(unmanaged)
}

/// Whether the memrefs that `op` gives must be freed.
fn gives_ownership(op: OpRef) -> bool {
    matches!(op.kind(), memref::Alloc::KIND | bufferization::CloneOp::KIND)
        || op.as_call().is_some()
}

/// A memref, and whether its block must free it.
#[derive(Clone, Copy)]
struct Holding {
    memref: Value,
    is_owned: Value,
}

struct Deallocator<'a> {
    b: Builder<'a>,
    unmanaged: FxHashSet<Value>,
    owned: FxHashMap<Block, Vec<Holding>>,
    /// The memrefs that a block or one after it uses, and that another block of its region defines.
    live_in: FxHashMap<Block, Values>,
}

impl Deallocator<'_> {
    fn run(&mut self) {
        for op in self.b.all_ops() {
            self.b.go_before(op);
            self.note_results(op);
        }
        let mut regions = self.b.roots().to_vec();
        self.b.walk(&mut |op| {
            regions.extend(op.regions().filter(|_| op.nested().is_none()).map(|region| region.id));
        });
        regions.into_iter().for_each(|region| self.free_in(region));
    }

    fn memrefs(&self, values: impl IntoIterator<Item = Value>) -> Values {
        values.into_iter().filter(|&value| self.b.ty(value).is_memref(self.b.cx)).collect()
    }

    fn memref_arguments(&self, block: Block) -> Values {
        self.memrefs(self.b.block(block).arguments().iter().copied())
    }

    fn flag(&mut self, value: bool) -> Value {
        arith::int_constant(&mut self.b, Type::I1, value.into())
    }

    fn hold(&mut self, block: Block, memref: Value, is_owned: Value) {
        self.owned.entry(block).or_default().push(Holding { memref, is_owned });
    }

    /// Gives `block` an argument for the flag of each of `memrefs`.
    fn receive(&mut self, block: Block, memrefs: &[Value]) {
        for &memref in memrefs {
            let is_owned = self.b.body.add_argument(block, Type::I1, self.b.loc);
            self.hold(block, memref, is_owned);
        }
    }

    fn note_results(&mut self, id: Op) {
        let op = self.b.op(id);
        if op.def().region_branch.is_some() {
            return self.add_flags(id);
        }
        if gives_ownership(op) {
            for memref in self.memrefs(op.results()) {
                if !self.unmanaged.contains(&memref) {
                    let yes = self.flag(true);
                    self.hold(self.b.position.block, memref, yes);
                }
            }
        }
    }

    /// Gives a region-branch op a flag beside each memref. What enters it is only lent.
    fn add_flags(&mut self, op: Op) {
        let block = self.b.position.block;
        let entering = self.b.op(op).entry_operands().unwrap_or_default();
        let lent = self.memrefs(entering.iter().copied()).len();
        if lent > 0 {
            let no = self.flag(false);
            self.b.append_operands(op, &Values::from_elem(no, lent));
        }
        let entries = self.b.op(op).regions().filter_map(|region| Some(region.entry()?.id));
        for entry in entries.collect::<Vec<_>>() {
            self.receive(entry, &self.memref_arguments(entry));
        }
        let count = self.memrefs(self.b.op(op).results()).len();
        if count > 0 {
            let op = self.b.append_results(op, &TypeList::from_elem(Type::I1, count));
            let results = self.b.results_of(op);
            let flags = &results[results.len() - count..];
            for (memref, &is_owned) in self.memrefs(results.iter().copied()).into_iter().zip(flags)
            {
                self.hold(block, memref, is_owned);
            }
        }
    }

    fn free_in(&mut self, region: Region) {
        let blocks: Vec<Block> = self.b.region(region).blocks().map(|block| block.id).collect();
        if blocks.len() > 1 {
            self.live_in.extend(live_in_memrefs(self.b.region(region)));
        }
        for &block in blocks.iter().skip(1) {
            let mut received = self.memref_arguments(block);
            received.extend(self.live_in.get(&block).into_iter().flatten().copied());
            self.receive(block, &received);
        }
        for block in blocks {
            let terminator = self.b.block(block).last().filter(|last| last.has(Trait::Terminator));
            let Some(terminator) = terminator.map(|terminator| terminator.id) else { continue };
            let owned = self.owned.remove(&block).unwrap_or_default();
            self.b.go_before(terminator);
            match self.b.op(terminator).successors().len() {
                0 => self.leave(terminator, &owned),
                1 => self.jump(terminator, &owned),
                _ => self
                    .split_edges(terminator)
                    .into_iter()
                    .for_each(|jump| self.jump(jump, &owned)),
            }
        }
    }

    /// Frees all of `owned` that none of `retained` refers to, and returns the flags of those.
    fn release(&mut self, owned: &[Holding], retained: &[Value]) -> Values {
        if owned.is_empty() {
            return retained.iter().map(|_| self.flag(false)).collect();
        }
        let buffers: Values = owned.iter().map(|it| base_buffer(&mut self.b, it.memref)).collect();
        let conditions: Values = owned.iter().map(|it| it.is_owned).collect();
        let types = TypeList::from_elem(Type::I1, retained.len());
        let op =
            bufferization::Dealloc::build(&mut self.b, &types, &buffers, &conditions, retained);
        self.b.results_of(op)
    }

    /// Ends a block that leaves its region.
    fn leave(&mut self, terminator: Op, owned: &[Holding]) {
        let retained = self.memrefs(self.b.op(terminator).operands().iter().copied());
        let flags = self.release(owned, &retained);
        if self.b.op(terminator).forwarded_operands().is_some() {
            self.b.append_operands(terminator, &flags);
        } else if self.b.op(terminator).is_return() {
            let b = &mut self.b;
            for (memref, is_owned) in retained.into_iter().zip(flags) {
                let ty = b.ty(memref);
                let result = b.if_else(is_owned, &[ty], |b, is_owned| {
                    let own = if is_owned {
                        memref
                    } else {
                        bufferization::CloneOp::build(b, ty, memref)
                    };
                    Values::from_elem(own, 1)
                });
                b.replace_uses_if(memref, result[0], |user| user.id == terminator);
            }
        }
    }

    /// Ends a block that has one successor.
    fn jump(&mut self, jump: Op, owned: &[Holding]) {
        self.b.go_before(jump);
        let op = self.b.op(jump);
        let mut retained = self.memrefs(op.successor_operands(0).iter().copied());
        retained.extend(self.live_in.get(&op.successors()[0]).into_iter().flatten().copied());
        let flags = self.release(owned, &retained);
        self.b.append_successor_operands(jump, |_| &flags);
    }

    /// Gives each edge of `branch` a block of its own, and returns the jumps in those.
    fn split_edges(&mut self, branch: Op) -> Vec<Op> {
        let b = &mut self.b;
        let home = b.block(b.position.block);
        let region = home.region().expect("the block is in a region").id;
        let next = home.next().map(|next| next.id);
        let mut jumps = Vec::new();
        for index in 0..b.op(branch).successors().len() {
            let target = b.op(branch).successors()[index];
            let passed = Values::from_slice(b.op(branch).successor_operands(index));
            let edge = b.new_block();
            b.place_block(edge, region, next);
            jumps.push(b.at(Position::end(edge), |b| cf::Branch::build(b, &passed, target)));
            b.set_successor(branch, index, edge);
        }
        // Only what it chooses by is left.
        for group in 1..b.op(branch).def().operands.len() {
            b.set_operand_group(branch, group, &[]);
        }
        if b.op(branch).kind() == cf::Switch::KIND {
            b.set(branch, cf::Switch::PROPS.case_operand_segments, &vec![0; jumps.len() - 1]);
        }
        jumps
    }
}

/// A memref that starts where the allocation behind `view` does.
fn base_buffer(b: &mut Builder, view: Value) -> Value {
    let cx = b.cx;
    let strided =
        b.ty(view).as_memref(cx).filter(|ty| ty.layout.is_some() && ty.strides(cx).is_some());
    let Some(ty) = strided else { return view };
    let base = cx.memref_type(&[], ty.element, None, ty.space);
    let numbers = TypeList::from_elem(Type::INDEX, 2 * ty.rank());
    let metadata = memref::ExtractStridedMetadata::build(b, base, Type::INDEX, &numbers, view);
    memref::ExtractStridedMetadata(b.op(metadata)).base_buffer()
}

fn live_in_memrefs(region: RegionRef) -> FxHashMap<Block, Values> {
    let body = region.body;
    let cfg = Cfg::of(region);
    let number_of = |user: OpRef| {
        [user].into_iter().chain(user.ancestors()).find_map(|op| cfg.number(op.block()?.id))
    };
    let mut live_in = FxHashMap::<Block, Values>::default();
    for home in region.blocks() {
        let defined = home.arguments().iter().copied().chain(home.ops().flat_map(OpRef::results));
        for memref in defined.filter(|&value| body.ty(value).is_memref(body.cx())) {
            let mut unvisited: Vec<u32> = body.users(memref).filter_map(number_of).collect();
            while let Some(number) = unvisited.pop() {
                let block = cfg.blocks[number as usize];
                let live = live_in.entry(block).or_default();
                if block != home.id && live.last() != Some(&memref) {
                    live.push(memref);
                    unvisited.extend(&cfg.predecessors[number as usize]);
                }
            }
        }
    }
    live_in
}
