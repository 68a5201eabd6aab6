//! The control-flow graph of a region, and its dominator tree.

use smallvec::{SmallVec, smallvec};

use crate::{Block, RegionRef};

/// One item for each block. Most regions have few, and so need no allocation.
type PerBlock<T> = SmallVec<[T; 8]>;

const UNKNOWN: u32 = u32::MAX;

/// The blocks that a region's entry reaches, numbered in reverse postorder: the entry is 0.
pub struct Cfg {
    pub blocks: PerBlock<Block>,
    pub predecessors: PerBlock<SmallVec<[u32; 2]>>,
    /// All blocks of the region in order of their handles, with their numbers.
    numbers: PerBlock<(Block, u32)>,
}

impl Cfg {
    pub fn of(region: RegionRef) -> Self {
        let successors = |block| region.body.block(block).successors();
        let mut cfg = Self {
            blocks: PerBlock::new(),
            predecessors: PerBlock::new(),
            numbers: region.blocks().map(|block| (block.id, UNKNOWN)).collect(),
        };
        cfg.numbers.sort_unstable_by_key(|entry| entry.0);
        let mut stack = PerBlock::new();
        if let Some(entry) = region.entry() {
            cfg.set_number(entry.id, 0);
            stack.push((entry.id, entry.successors()));
        }
        // The last successor goes first, so that the first comes first in the final order.
        while let Some((block, unvisited)) = stack.last_mut() {
            match unvisited.split_off_last() {
                Some(&next) if cfg.set_number(next, 0) => stack.push((next, successors(next))),
                Some(_) => {}
                None => {
                    cfg.blocks.push(*block);
                    stack.pop();
                }
            }
        }
        cfg.blocks.reverse();
        for number in 0..cfg.blocks.len() {
            cfg.set_number(cfg.blocks[number], number as u32);
            cfg.predecessors.push(SmallVec::new());
        }
        for (number, &block) in (0..).zip(&cfg.blocks) {
            for &next in successors(block) {
                if let Some(next) = cfg.number(next) {
                    cfg.predecessors[next as usize].push(number);
                }
            }
        }
        cfg
    }

    #[inline]
    fn place_of(&self, block: Block) -> Option<usize> {
        self.numbers.binary_search_by_key(&block, |entry| entry.0).ok()
    }

    /// Says whether `block` is in the region, and had no number yet.
    #[inline]
    fn set_number(&mut self, block: Block, number: u32) -> bool {
        let earlier =
            self.place_of(block).map(|at| std::mem::replace(&mut self.numbers[at].1, number));
        earlier == Some(UNKNOWN)
    }

    /// None for a block that is never reached.
    #[inline]
    pub fn number(&self, block: Block) -> Option<u32> {
        Some(self.numbers[self.place_of(block)?].1).filter(|&number| number != UNKNOWN)
    }

    pub fn reaches_all(&self) -> bool {
        self.blocks.len() == self.numbers.len()
    }
}

/// Dominance between the nodes of a graph that is numbered in reverse postorder.
pub struct DominatorTree {
    parents: PerBlock<u32>,
    /// Each node's place in a preorder walk of the tree, and the size of its subtree.
    spans: PerBlock<(u32, u32)>,
}

impl DominatorTree {
    /// By the iteration of Cooper, Harvey and Kennedy.
    pub fn new(predecessors: &[SmallVec<[u32; 2]>]) -> Self {
        let count = predecessors.len();
        let mut parents: PerBlock<_> =
            (0..count).map(|node| if node == 0 { 0 } else { UNKNOWN }).collect();
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for node in 1..count {
                // Late predecessors first: along a chain, each step then climbs only a little.
                let known =
                    predecessors[node].iter().rev().filter(|&&p| parents[p as usize] != UNKNOWN);
                let parent = known.copied().reduce(|a, b| meet(&parents, a, b)).unwrap_or(UNKNOWN);
                changed |= std::mem::replace(&mut parents[node], parent) != parent;
            }
        }
        let mut spans: PerBlock<(u32, u32)> = smallvec![(0, 1); count];
        (1..count).rev().for_each(|node| spans[parents[node] as usize].1 += spans[node].1);
        let mut next_free: PerBlock<_> = smallvec![1; count];
        for node in 1..count {
            let parent = parents[node] as usize;
            spans[node].0 = spans[parent].0 + next_free[parent];
            next_free[parent] += spans[node].1;
        }
        Self { parents, spans }
    }

    /// The immediate dominator; the entry has none.
    pub fn parent(&self, node: u32) -> Option<u32> {
        (node != 0).then(|| self.parents[node as usize])
    }

    /// Whether every path to `b` goes through `a`. A node dominates itself.
    pub fn dominates(&self, a: u32, b: u32) -> bool {
        let (start, size) = self.spans[a as usize];
        let (place, _) = self.spans[b as usize];
        (start..start + size).contains(&place)
    }

    /// All nodes, each directly before those that it dominates.
    pub fn preorder(&self) -> impl Iterator<Item = u32> + use<> {
        let mut order: PerBlock<_> = smallvec![0; self.spans.len()];
        (0..).zip(&self.spans).for_each(|(node, span)| order[span.0 as usize] = node);
        order.into_iter()
    }
}

fn meet(parents: &[u32], mut a: u32, mut b: u32) -> u32 {
    while a != b {
        let later = if a > b { &mut a } else { &mut b };
        *later = parents[*later as usize];
    }
    a
}
