//! Checks that each use of a value lies where its definition dominates.

use smallvec::SmallVec;

use crate::builtin::Unregistered;
use crate::{BlockRef, Body, Cfg, DominatorTree, OpRef, RegionRef, Result, Trait, Value};

/// The values that are in scope at the op being visited.
struct Scope {
    visible: Vec<bool>,
    /// The same values, in the order in which they came into scope.
    stack: Vec<Value>,
}

pub(super) fn check_body(owner: OpRef, body: &Body) -> Result {
    let mut scope = Scope::new(body);
    owner.regions().try_for_each(|region| scope.check_region(owner, region))
}

/// Checks the regions of a top-level op that has no body of its own.
pub(super) fn check_top(op: OpRef) -> Result {
    if op.nested().is_some() { Ok(()) } else { check_body(op, op.body) }
}

impl Scope {
    fn new(body: &Body) -> Self {
        Self {
            visible: vec![false; body.value_bound()],
            stack: Vec::with_capacity(body.value_bound()),
        }
    }

    #[inline]
    fn define(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            if !std::mem::replace(&mut self.visible[value.index()], true) {
                self.stack.push(value);
            }
        }
    }

    fn define_all(&mut self, block: BlockRef) {
        self.define(block.arguments().iter().copied().chain(block.ops().flat_map(OpRef::results)));
    }

    fn leave(&mut self, depth: usize) {
        self.stack.drain(depth..).for_each(|value| self.visible[value.index()] = false);
    }

    fn check_region(&mut self, owner: OpRef, region: RegionRef) -> Result {
        let depth = self.stack.len();
        if region.has_one_block() {
            if owner.has(Trait::GraphRegions) || owner.kind() == Unregistered::KIND {
                self.define_all(region.block());
            }
            self.check_block(region.block())?;
        } else if !region.is_empty() {
            self.check_graph(region)?;
        }
        self.leave(depth);
        Ok(())
    }

    fn check_graph(&mut self, region: RegionRef) -> Result {
        let cfg = Cfg::of(region);
        let tree = DominatorTree::new(&cfg.predecessors);
        // For each node, how many values are in scope at its end.
        let mut depths = SmallVec::<[usize; 8]>::from_elem(0, cfg.blocks.len());
        for node in tree.preorder() {
            if let Some(parent) = tree.parent(node) {
                self.leave(depths[parent as usize]);
            }
            self.check_block(region.body.block(cfg.blocks[node as usize]))?;
            depths[node as usize] = self.stack.len();
        }
        if cfg.reaches_all() {
            return Ok(());
        }
        // Every block dominates one that is never reached.
        region.blocks().for_each(|block| self.define_all(block));
        let mut unreached = region.blocks().filter(|block| cfg.number(block.id).is_none());
        unreached.try_for_each(|block| self.check_block(block))
    }

    fn check_block(&mut self, block: BlockRef) -> Result {
        self.define(block.arguments().iter().copied());
        for op in block.ops() {
            if let Some(index) = op.operands().iter().position(|value| !self.visible[value.index()])
            {
                let error =
                    op.error(format!("uses its operand {index} where that may not be defined yet"));
                return Err(
                    error.with_note(op.body.value_loc(op.operand(index)), "it is defined here")
                );
            }
            let results = op.results();
            if !op.is_plain() && op.nested().is_none() {
                op.regions().try_for_each(|region| self.check_region(op, region))?;
            }
            self.define(results);
        }
        Ok(())
    }
}
