//! The control-flow graph of a region, and its dominator tree.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Block, RegionRef};

/// The blocks that a region's entry reaches, numbered in reverse postorder: the entry is 0.
pub struct Cfg {
    pub blocks: Vec<Block>,
    pub predecessors: Vec<SmallVec<[u32; 2]>>,
    numbers: FxHashMap<Block, u32>,
}

impl Cfg {
    pub fn of(region: RegionRef) -> Self {
        let successors = |block| region.body.block(block).successors();
        let (mut blocks, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut stack: Vec<_> =
            region.entry().iter().map(|entry| (entry.id, entry.successors())).collect();
        numbers.extend(region.entry().map(|entry| (entry.id, 0)));
        // The last successor goes first, so that the first comes first in the final order.
        while let Some((block, unvisited)) = stack.last_mut() {
            match unvisited.split_off_last() {
                Some(&next) if numbers.insert(next, 0).is_none() => {
                    stack.push((next, successors(next)))
                }
                Some(_) => {}
                None => {
                    blocks.push(*block);
                    stack.pop();
                }
            }
        }
        blocks.reverse();
        numbers.extend(blocks.iter().copied().zip(0..));
        let mut predecessors = vec![SmallVec::new(); blocks.len()];
        for (number, &block) in (0..).zip(&blocks) {
            successors(block)
                .iter()
                .for_each(|next| predecessors[numbers[next] as usize].push(number));
        }
        Self { blocks, predecessors, numbers }
    }

    /// None for a block that is never reached.
    pub fn number(&self, block: Block) -> Option<u32> {
        self.numbers.get(&block).copied()
    }
}

/// Dominance between the nodes of a graph that is numbered in reverse postorder.
pub struct DominatorTree {
    parents: Vec<u32>,
    /// Each node's place in a preorder walk of the tree, and the size of its subtree.
    spans: Vec<(u32, u32)>,
}

impl DominatorTree {
    /// By the iteration of Cooper, Harvey and Kennedy.
    pub fn new(predecessors: &[SmallVec<[u32; 2]>]) -> Self {
        const UNKNOWN: u32 = u32::MAX;
        let count = predecessors.len();
        let mut parents: Vec<_> =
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
        let mut spans = vec![(0, 1); count];
        (1..count).rev().for_each(|node| spans[parents[node] as usize].1 += spans[node].1);
        let mut next_free = vec![1; count];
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
        let ((start, size), (place, _)) = (self.spans[a as usize], self.spans[b as usize]);
        (start..start + size).contains(&place)
    }

    /// All nodes, each directly before those that it dominates.
    pub fn preorder(&self) -> Vec<u32> {
        let mut order = vec![0; self.spans.len()];
        (0..).zip(&self.spans).for_each(|(node, span)| order[span.0 as usize] = node);
        order
    }
}

fn meet(parents: &[u32], mut a: u32, mut b: u32) -> u32 {
    while a != b {
        let later = if a > b { &mut a } else { &mut b };
        *later = parents[*later as usize];
    }
    a
}
