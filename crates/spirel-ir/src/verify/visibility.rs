//! Checks that each use of a value lies where its definition dominates.

use cranelift_entity::packed_option::PackedOption;

use crate::builtin::Unregistered;
use crate::{
    Block, BlockRef, Body, Cfg, Diagnostic, DominatorTree, OpRef, RegionRef, Result, Trait, Value,
};

/// What is in scope at the op being visited.
struct Scope {
    /// For each value, its block, once the visit has passed its definition.
    homes: Vec<PackedOption<Block>>,
    nodes: Vec<Node>,
    /// The blocks that dominate the op, from the outside in.
    path: Vec<Block>,
}

/// A block, in the dominator tree of its region.
#[derive(Clone, Copy, Default)]
struct Node {
    parent: Option<Block>,
    is_on_path: bool,
    is_placed: bool,
}

pub(super) fn check_body(owner: OpRef, body: &Body) -> Result {
    let mut scope = Scope {
        homes: vec![None.into(); body.value_bound()],
        nodes: vec![Node::default(); body.block_bound()],
        path: Vec::with_capacity(16),
    };
    owner.regions().try_for_each(|region| scope.check_region(owner, region))
}

/// Checks the regions of a top-level op that has no body of its own.
pub(super) fn check_top(op: OpRef) -> Result {
    if op.nested().is_some() { Ok(()) } else { check_body(op, op.body) }
}

impl Scope {
    #[inline]
    fn define(&mut self, home: Block, values: impl IntoIterator<Item = Value>) {
        for value in values {
            self.homes[value.index()] = home.into();
        }
    }

    fn define_all(&mut self, block: BlockRef) {
        self.define(block.id, block.arguments().iter().copied());
        self.define(block.id, block.ops().flat_map(OpRef::results));
    }

    #[inline]
    fn is_visible(&self, value: Value) -> bool {
        self.homes[value.index()].expand().is_some_and(|home| self.nodes[home.index()].is_on_path)
    }

    fn enter(&mut self, block: Block) {
        self.nodes[block.index()].is_on_path = true;
        self.path.push(block);
    }

    /// Shortens the path until it ends in `last`, or has only `depth` blocks.
    fn leave(&mut self, last: Option<Block>, depth: usize) {
        while self.path.len() > depth
            && let Some(left) = self.path.pop_if(|&mut block| Some(block) != last)
        {
            self.nodes[left.index()].is_on_path = false;
        }
    }

    fn check_region(&mut self, owner: OpRef, region: RegionRef) -> Result {
        let depth = self.path.len();
        if region.has_one_block() {
            if owner.has(Trait::GraphRegions) || owner.kind() == Unregistered::KIND {
                self.define_all(region.block());
            }
            self.enter(region.block().id);
            self.check_block(region.block())?;
        } else if self.place_in_order(region) {
            for block in region.blocks() {
                self.leave(self.nodes[block.id.index()].parent, depth);
                self.enter(block.id);
                self.check_block(block)?;
            }
        } else {
            self.leave(None, depth);
            self.check_graph(region)?;
        }
        self.leave(None, depth);
        Ok(())
    }

    /// Gives each block its parent in one pass. That succeeds if the blocks stand in a preorder of
    /// their dominator tree, as those of structured code do.
    fn place_in_order(&mut self, region: RegionRef) -> bool {
        let depth = self.path.len();
        for block in region.blocks() {
            let node = &mut self.nodes[block.id.index()];
            node.is_placed = true;
            let parent = node.parent;
            self.leave(parent, depth);
            if self.path.len() == depth && block.prev().is_some() {
                return false;
            }
            self.enter(block.id);
            for &next in block.successors() {
                let is_at_home =
                    region.body.block(next).region().is_some_and(|it| it.id == region.id);
                let Node { parent, is_on_path, is_placed } = self.nodes[next.index()];
                // An edge back to a dominator changes nothing. Any other edge back may.
                if !is_at_home || is_placed && !is_on_path {
                    return false;
                } else if !is_placed {
                    self.nodes[next.index()].parent =
                        self.nearest_on_path(parent.unwrap_or(block.id));
                }
            }
        }
        true
    }

    fn nearest_on_path(&self, block: Block) -> Option<Block> {
        let mut dominators = std::iter::successors(Some(block), |it| self.nodes[it.index()].parent);
        dominators.find(|it| self.nodes[it.index()].is_on_path)
    }

    fn check_graph(&mut self, region: RegionRef) -> Result {
        let depth = self.path.len();
        let cfg = Cfg::of(region);
        let tree = DominatorTree::new(&cfg.predecessors);
        for node in tree.preorder() {
            let block = cfg.blocks[node as usize];
            self.leave(tree.parent(node).map(|parent| cfg.blocks[parent as usize]), depth);
            self.enter(block);
            self.check_block(region.body.block(block))?;
        }
        if cfg.reaches_all() {
            return Ok(());
        }
        // Every block dominates one that is never reached.
        for block in region.blocks() {
            self.define_all(block);
            self.enter(block.id);
        }
        let mut unreached = region.blocks().filter(|block| cfg.number(block.id).is_none());
        unreached.try_for_each(|block| self.check_block(block))
    }

    fn check_block(&mut self, block: BlockRef) -> Result {
        self.define(block.id, block.arguments().iter().copied());
        for op in block.ops() {
            if let Some(index) = op.operands().iter().position(|&value| !self.is_visible(value)) {
                return Err(not_visible(op, index));
            }
            if !op.is_plain() && op.nested().is_none() {
                op.regions().try_for_each(|region| self.check_region(op, region))?;
            }
            self.define(block.id, op.results());
        }
        Ok(())
    }
}

#[cold]
fn not_visible(op: OpRef, index: usize) -> Diagnostic {
    op.error(format!("uses its operand {index} where that may not be defined yet"))
        .with_note(op.body.value_loc(op.operand(index)), "it is defined here")
}
