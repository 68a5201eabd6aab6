//! Turns tensors into memrefs, in place where that is safe, and frees what is dead.
//!
//! It is one walk forward, with the rules of moves and borrows. Each tensor has a buffer in some
//! [`Storage`](storage::Storage), which counts the live tensors in it. An op may overwrite a tensor
//! that dies there and is alone in its storage; else it gets a copy. A storage is freed when its last
//! tensor dies. A function borrows its arguments, and its caller owns its results.

mod analysis;
mod constants;
mod control;
mod ops;
mod storage;
mod structured;

use rustc_hash::FxHashMap;
use spirel_dialects::affine::lower_affine;
use spirel_dialects::{Emit, Values, arith, memref};
use spirel_ir::types::TypeList;
use spirel_ir::{
    Block, Body, Builder, Cfg, Context, DominatorTree, Op, OpRef, Position, Region, Result,
    SymbolTable, Type, TypeData, Value,
};

use self::analysis::{Deaths, Origins};
use self::constants::Constants;
use self::control::FixedBuffers;
use self::storage::{Ownership, StorageId, Storages, Tensor};
pub use self::structured::{inline_payload, loop_lengths, lower_structured};
use crate::overlap::Overlap;

/// How far bufferization goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    /// Structured and affine ops become loops, and what is dead is freed.
    Whole,
    /// Only tensors change, as in MLIR's pass. If unknown ops are allowed, they keep theirs.
    TensorsOnly { allows_unknown_ops: bool },
}

struct Bufferizer<'a, 'b> {
    b: Builder<'a>,
    extent: Extent,
    constants: &'b mut Constants,
    overlap: Overlap,
    origins: Origins,
    /// By the value that each was before.
    tensors: FxHashMap<Value, Tensor>,
    storages: Storages,
    /// Of each loop and branch that is being rewritten.
    fixed: FxHashMap<Op, FixedBuffers>,
    /// The slices that are updated where they lie, each with the storage that stands for its box.
    in_place_slices: FxHashMap<Value, StorageId>,
    /// Of each block that is being rewritten, from the outside in.
    deaths: Vec<Deaths>,
    /// By the number of each op that was there at the start.
    is_done: Vec<bool>,
    /// Erased at the end, since the tensors that they give are still the keys to their buffers.
    replaced: Vec<Op>,
    /// Likewise, each by its block and its position, the last of a block first.
    dropped_arguments: Vec<(Block, usize)>,
    /// Whether one thread of a kernel may run the block, where memory can have only a static size
    /// and is the same in each iteration.
    is_on_device: bool,
}

pub fn buffer_type(cx: &Context, ty: Type) -> Type {
    match ty.data(cx) {
        TypeData::Tensor { shape, element, .. } => cx.memref_type(shape, *element, None, None),
        TypeData::UnrankedTensor(element) => {
            cx.intern_type(TypeData::UnrankedMemRef { element: *element, space: None })
        }
        _ => ty,
    }
}

/// Whether a function has a tensor or a structured op.
pub fn needs_bufferizing(function: OpRef) -> bool {
    let cx = function.cx();
    let is_tensor = |ty: &Type| ty.is_tensor(cx);
    let signature = function.signature();
    signature.is_some_and(|ty| ty.inputs.iter().chain(&ty.results).any(is_tensor))
        || function.nested().is_some_and(|body| {
            let gives_tensor = |op: OpRef| op.result_types().any(|ty| is_tensor(&ty));
            body.ops_of(|def| def.structured.is_some()).next().is_some()
                || body.has_type(|ty| is_tensor(&ty)) && body.attached_ops().any(gives_tensor)
        })
}

/// Rids the `functions` of `module` of tensors.
pub fn bufferize(
    cx: &Context,
    module: &mut Body,
    functions: &[Op],
    is_on_device: bool,
    extent: Extent,
) -> Result {
    let needed = cx.map_parallel(functions.to_vec(), module.weight(), |op| {
        needs_bufferizing(module.op(op)).then_some(op)
    });
    if needed.iter().all(Option::is_none) {
        return Ok(());
    }
    let overlap = Overlap::of(functions.iter().map(|&function| module.op(function)));
    let mut constants = Constants::new(SymbolTable::of(module));
    for function in needed.into_iter().flatten() {
        if let Some(signature) = module.op(function).signature() {
            let [inputs, results] = [&signature.inputs, &signature.results]
                .map(|types| types.iter().map(|&ty| buffer_type(cx, ty)).collect::<TypeList>());
            let signature = cx.type_attr(cx.function_type(&inputs, &results));
            module.set_attr(function, "function_type", Some(signature));
        }
        bufferize_body(
            cx,
            module.nested_mut(function),
            &mut constants,
            overlap,
            is_on_device,
            extent,
        )?;
        constants.declare_new(&mut Builder::before(cx, module, function));
    }
    Ok(())
}

fn bufferize_body(
    cx: &Context,
    body: &mut Body,
    constants: &mut Constants,
    overlap: Overlap,
    is_on_device: bool,
    extent: Extent,
) -> Result {
    let Some(entry) = body.entry().map(|entry| entry.id) else { return Ok(()) };
    let carries_tensor =
        |op: OpRef| op.def().dialect() == "affine" && op.result_types().any(|ty| ty.is_tensor(cx));
    if extent == Extent::Whole || body.attached_ops().any(carries_tensor) {
        lower_affine(cx, body, &body.all_ops())?;
    }
    selects_to_branches(cx, body);
    let root = body.roots()[0];
    let mut bufferizer = Bufferizer {
        extent,
        constants,
        overlap,
        origins: Origins::of(body),
        tensors: FxHashMap::default(),
        storages: Storages::default(),
        deaths: Vec::new(),
        is_done: vec![false; body.op_bound()],
        replaced: Vec::new(),
        dropped_arguments: Vec::new(),
        fixed: FxHashMap::default(),
        in_place_slices: FxHashMap::default(),
        is_on_device,
        b: Builder::at_end(cx, body, entry),
    };
    bufferizer.region(root, &[])?;
    for &op in bufferizer.replaced.iter().rev() {
        bufferizer.b.erase(op);
    }
    for (block, position) in bufferizer.dropped_arguments {
        body.remove_argument(block, position);
    }
    remove_unused_allocations(body);
    Ok(())
}

/// An empty tensor that served only as the shape of others leaves an allocation that is only freed.
fn remove_unused_allocations(body: &mut Body) {
    let allocations = body.all_of::<memref::Alloc>();
    let is_only_freed = |op: &memref::Alloc| {
        body.users(op.memref()).all(|user| user.kind() == memref::Dealloc::KIND)
    };
    let mut unused = Vec::new();
    for allocation in allocations.filter(is_only_freed) {
        unused.extend(body.users(allocation.memref()).map(|user| user.id));
        unused.push(allocation.id);
    }
    unused.into_iter().for_each(|op| body.erase(op));
}

/// A choice between two whole tensors is control flow, for which there are rules of ownership.
fn selects_to_branches(cx: &Context, body: &mut Body) {
    let chooses_tensor =
        |op: &arith::Select| op.operand_type(0) == Type::I1 && op.result_type().is_tensor(cx);
    let selects = body.attached_ops().filter_map(OpRef::cast).filter(chooses_tensor);
    let selects: Vec<_> = selects.map(|op| (op.id, Values::from_slice(op.operands()))).collect();
    for (op, operands) in selects {
        let &[condition, if_true, if_false] = &operands[..] else { unreachable!("it is verified") };
        let b = &mut Builder::before(cx, body, op);
        let chosen = b.if_else(condition, &[b.ty(if_true)], |_, holds| {
            Values::from_slice(&[if holds { if_true } else { if_false }])
        });
        b.replace_op(op, &chosen);
    }
}

impl Bufferizer<'_, '_> {
    /// Rewrites a region. The tensors `moved_in` from outside die in it, if it has only one block.
    fn region(&mut self, region: Region, moved_in: &[Value]) -> Result {
        let region = self.b.region(region);
        if region.is_empty() {
            return Ok(());
        }
        if region.has_one_block() {
            return self.block(region.block().id, moved_in, false);
        }
        // A definition must be met before its uses.
        let cfg = Cfg::of(region);
        let order = DominatorTree::new(&cfg.predecessors).preorder();
        let mut unreached = cfg.blocks.iter().copied().map(Some).collect::<Vec<_>>();
        let reached: Vec<Block> =
            order.into_iter().filter_map(|node| unreached[node as usize].take()).collect();
        for block in reached.into_iter().chain(unreached.into_iter().flatten()) {
            self.block(block, &[], true)?;
        }
        Ok(())
    }

    fn block(&mut self, block: Block, moved_in: &[Value], has_siblings: bool) -> Result {
        // An argument that no op has given a buffer is one of a function, or of a branch.
        for argument in Values::from_slice(self.b.block(block).arguments()) {
            if self.b.ty(argument).is_tensor(self.b.cx) && !self.is_tensor(argument) {
                self.adopt(argument, Ownership::ReadOnly);
            }
        }
        let is_tensor = |value: Value| {
            self.tensors.contains_key(&value) || self.b.ty(value).is_tensor(self.b.cx)
        };
        let deaths = Deaths::of(self.b.block(block), moved_in, has_siblings, &is_tensor);
        let ops: Vec<Op> = self.b.block(block).ops().map(|op| op.id).collect();
        self.b.position = Position::start(self.b.body, block);
        for &unused in &deaths.at_start {
            self.release(unused);
        }

        self.deaths.push(deaths);
        for op in ops {
            let next = self.b.op(op).next().map(|next| next.id);
            self.b.go_before(op);
            let dying = self.rewrite(op)?;
            if let Some(is_done) = self.is_done.get_mut(op.index()) {
                *is_done = true;
            }
            // Nothing can follow a terminator, and what that hands on is moved or copied by now.
            self.b.position = Position { block, before: Some(next.unwrap_or(op)) };
            dying.into_iter().for_each(|tensor| self.release(tensor));
        }
        self.deaths.pop();
        Ok(())
    }

    /// The tensors of the block that are last used by `op`, or that it gives and nothing uses.
    fn dying_at(&self, op: Op) -> Values {
        self.deaths.last().map(|deaths| deaths.at(op)).unwrap_or_default()
    }
}
