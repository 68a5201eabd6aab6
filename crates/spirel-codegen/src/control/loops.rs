//! The loops of a control-flow graph, and where each block goes when it is made structured.

use smallvec::SmallVec;
use spirel_ir::{Cfg, DominatorTree};

/// Nodes are numbered as in the [`Cfg`].
pub(super) struct Nesting {
    /// For each node, the header of the innermost loop that it is in. A header is in its own.
    loops: Vec<Option<u32>>,
    /// For each header, that of the loop around its own.
    outer_loops: Vec<Option<u32>>,
    /// For each node, those that follow it in the same loop, in order.
    pub followers: Vec<SmallVec<[u32; 2]>>,
    /// For each header, the nodes that follow its whole loop, in order.
    pub exits: Vec<SmallVec<[u32; 2]>>,
}

impl Nesting {
    /// Fails with the node from which a loop is entered in its middle, if there is one.
    pub fn of(cfg: &Cfg) -> Result<Self, u32> {
        let tree = DominatorTree::new(&cfg.predecessors);
        let count = cfg.blocks.len();
        let lists = || vec![SmallVec::new(); count];
        let mut nesting = Self {
            loops: vec![None; count],
            outer_loops: vec![None; count],
            followers: lists(),
            exits: lists(),
        };
        for header in (0..count as u32).rev() {
            let latches =
                cfg.predecessors[header as usize].iter().copied().filter(|&from| from >= header);
            match latches.clone().find(|&latch| !tree.dominates(header, latch)) {
                Some(latch) => return Err(latch),
                None => nesting.claim_loop(cfg, header, latches.collect()),
            }
        }
        for node in 1..count as u32 {
            let dominator = tree.parent(node).unwrap_or_default();
            match nesting
                .loops_around(dominator)
                .take_while(|&header| !nesting.is_in(node, header))
                .last()
            {
                Some(left) => nesting.exits[left as usize].push(node),
                None => nesting.followers[dominator as usize].push(node),
            }
        }
        Ok(nesting)
    }

    /// Walks back from the latches to the header. Inner loops are claimed already, and are jumped.
    fn claim_loop(&mut self, cfg: &Cfg, header: u32, mut unvisited: Vec<u32>) {
        if !unvisited.is_empty() {
            self.loops[header as usize] = Some(header);
        }
        while let Some(node) = unvisited.pop() {
            let first = match self.loops_around(node).last() {
                Some(outermost) if outermost == header => continue,
                Some(inner) => {
                    self.outer_loops[inner as usize] = Some(header);
                    inner
                }
                None => {
                    self.loops[node as usize] = Some(header);
                    node
                }
            };
            unvisited.extend(cfg.predecessors[first as usize].iter().filter(|&&from| from < first));
        }
    }

    fn loops_around(&self, node: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.loops[node as usize], |&header| {
            self.outer_loops[header as usize]
        })
    }

    fn is_in(&self, node: u32, header: u32) -> bool {
        self.loops_around(node).any(|around| around == header)
    }

    pub fn is_header(&self, node: u32) -> bool {
        self.loops[node as usize] == Some(node)
    }

    /// Whether the way from one node to another leaves a loop.
    pub fn leaves_loop(&self, from: u32, to: u32) -> bool {
        self.loops[from as usize].is_some_and(|header| !self.is_in(to, header))
    }
}
