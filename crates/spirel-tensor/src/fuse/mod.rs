//! Fusion on tensors, where there is no aliasing to prove.
//!
//! Most ops on tensors are a formula for one element, given its indices: a [`Producer`]. To fuse one
//! is to put its formula where another would have read its result. `plan` decides which results are
//! stored, and `emit` builds one `linalg.generic` for each, with all that is not stored inside it.
//! Its loops are all parallel, and its reductions are `scf.for`s in its region.

mod attention;
mod emit;
mod index;
mod linear;
mod payload;
mod plan;
mod producer;
mod sizes;
mod softmax;

use rustc_hash::FxHashMap;
use spirel_dialects::{cf, gpu};
use spirel_ir::rewrite::remove_dead_ops;
use spirel_ir::{Block, Body, Builder, Context, Op, OpRef, RegionRef, Value};

use self::payload::LiveValues;
use self::plan::Fate;
use self::producer::Producer;
use self::sizes::Sizes;

/// The producers of one block, in its order.
#[derive(Default)]
struct Graph {
    producers: Vec<Producer>,
    by_op: FxHashMap<Op, usize>,
}

impl Graph {
    /// The number of the producer of `value`, if it has one in this block.
    fn producer_of(&self, body: &Body, value: Value) -> Option<usize> {
        self.by_op.get(&body.defining_op(value)?.id).copied()
    }
}

/// Fuses in each block of a host function. A kernel reads at most `most_buffers` tensors.
pub fn fuse(cx: &Context, body: &mut Body, most_buffers: usize) {
    let mut blocks = Vec::new();
    for &root in body.roots() {
        collect_host_blocks(body.region(root), &mut blocks);
    }
    let mut live = LiveValues::default();
    for block in blocks {
        fuse_block(&mut Builder::at_end(cx, body, block), block, &mut live, most_buffers);
    }
    remove_dead_ops(body);
}

/// Inner blocks come first, so that an outer one sees what those still read.
fn collect_host_blocks(region: RegionRef, blocks: &mut Vec<Block>) {
    for block in region.blocks() {
        for op in block.ops().filter(|&op| op.has_regions() && !runs_on_device(op)) {
            op.regions().for_each(|region| collect_host_blocks(region, blocks));
        }
        blocks.push(block.id);
    }
}

/// Whether the regions of `op` are the work of one thread, or are another body.
pub(crate) fn runs_on_device(op: OpRef) -> bool {
    op.as_loop().is_some_and(|repeated| repeated.is_parallel())
        || op.kind() == gpu::Launch::KIND
        || op.nested().is_some()
        || payload::has_payload(op)
}

fn fuse_block(b: &mut Builder, block: Block, live: &mut LiveValues, most_buffers: usize) {
    let cx = b.cx;
    let gives_tensor = |op: &OpRef| op.result_types().any(|ty| ty.is_tensor(cx));
    let matters = |op: &OpRef| gives_tensor(op) || op.kind() == cf::Assert::KIND;
    let ops: Vec<Op> = b.block(block).ops().filter(matters).map(|op| op.id).collect();
    let mut graph = Graph::default();
    let mut sizes = Sizes::default();
    for op in ops {
        b.go_before(op);
        if let Some(assertion) = b.op(op).cast() {
            sizes.assume(assertion);
        } else if let Some(mut producer) = Producer::of(b, op, &mut sizes, live) {
            softmax::absorb(b, &graph, &sizes, &mut producer);
            sizes.define(b, op, &producer.sizes);
            graph.by_op.insert(op, graph.producers.len());
            graph.producers.push(producer);
        }
    }

    let plan = plan::plan(b, &graph, live, most_buffers);
    let mut replacements = Vec::new();
    for (number, decision) in plan.iter().enumerate() {
        if decision.fate == Fate::Stored {
            emit::emit_kernel(b, &graph, &plan, live, number, &mut replacements);
        }
    }
    // Only now, since each kernel was built from the ops as they were.
    for (old, new) in replacements {
        b.replace_uses(old, new);
    }
    for (producer, decision) in graph.producers.iter().zip(&plan).rev() {
        if decision.fate != Fate::Kept {
            b.erase(producer.op);
        }
    }
}
