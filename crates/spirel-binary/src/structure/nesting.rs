//! Which construct each block lies in.

use rustc_hash::FxHashMap;
use spirel_ir::grammar::SelectionControl;
use spirel_ir::prelude::*;
use spirel_ir::{MAX_NESTING, Position};
use spirel_spirv as spirv;

use super::{Construct, FUNCTION, Header, Shape, Structurer};
use crate::edges::branch;
use crate::notes;

/// Leaves room for the modules and the function around the constructs, and for types in them.
const MAX_DEPTH: usize = MAX_NESTING - 32;

impl Structurer<'_> {
    pub(super) fn nest(&mut self, headers: Vec<Header>) -> Result {
        for block in self.b.body.region(self.b.roots()[0]).blocks() {
            self.places[block.id.index()].has_phis = !block.arguments().is_empty();
        }
        let entrances: FxHashMap<_, _> = headers
            .iter()
            .filter_map(|header| Some((header.block, self.add_entrance(header)?)))
            .collect();
        let outer = |block: Block| entrances.get(&block).copied().unwrap_or(block);
        let mut by_head = FxHashMap::default();
        for mut header in headers {
            header.merge = outer(header.merge);
            if let Shape::Loop { continue_target, .. } = &mut header.shape
                && *continue_target != header.block
            {
                *continue_target = outer(*continue_target);
            }
            by_head.insert(outer(header.block), header);
        }
        self.traverse(&by_head, &entrances)?;
        self.collect_members();
        Ok(())
    }

    /// Puts a block before a loop's header, for the edges that come from outside the loop.
    fn add_entrance(&mut self, header: &Header) -> Option<Block> {
        let Shape::Loop { parameters, .. } = header.shape else { return None };
        let entrance = self.b.new_block();
        let region = self.b.roots()[0];
        self.b.place_block(entrance, region, Some(header.block));
        (self.b.position, self.b.loc) = (Position::end(entrance), header.loc);
        let arguments = self.copy_arguments(header.block, entrance);
        let op = branch(&mut self.b, None, &[(header.block, arguments)]);
        if parameters.is_some() {
            self.b.set_attr(op, notes::LOOP_PARAMETERS, parameters);
        }
        Some(entrance)
    }

    /// A header is met before its merge block, so the first construct to claim a block is its own.
    fn traverse(
        &mut self,
        by_head: &FxHashMap<Block, Header>,
        entrances: &FxHashMap<Block, Block>,
    ) -> Result {
        let entry = self.entry;
        let mut pending = Vec::new();
        let shape = Shape::Selection(SelectionControl::None);
        let header = Header { block: entry, merge: entry, shape, loc: Loc::UNKNOWN };
        self.constructs.push(Construct { head: entry, header, parent: FUNCTION, depth: 0 });
        self.claim(entry, FUNCTION, Loc::UNKNOWN, &mut pending)?;
        while let Some((block, mut construct)) = pending.pop() {
            if let Some(&header) = by_head.get(&block) {
                construct = self.open(block, header, construct, &mut pending)?;
            }
            let op = self.terminator(block).id;
            let loc = self.terminator(block).loc();
            for index in 0..self.b.op(op).successors().len() {
                let mut target = self.b.op(op).successors()[index];
                if let Some(&entrance) = entrances.get(&target)
                    && !self.home(target).is_some_and(|home| self.is_within(construct, home))
                {
                    target = entrance;
                    self.b.set_successor(op, index, entrance);
                }
                self.claim(target, construct, loc, &mut pending)?;
            }
        }
        Ok(())
    }

    fn open(
        &mut self,
        head: Block,
        header: Header,
        parent: usize,
        pending: &mut Vec<(Block, usize)>,
    ) -> Result<usize> {
        let construct = self.constructs.len();
        let depth = self.constructs[parent].depth + 1;
        ensure!(depth <= MAX_DEPTH, header.loc, "control flow nests over {MAX_DEPTH} deep");
        self.constructs.push(Construct { head, header, parent, depth });
        self.claim(header.merge, parent, header.loc, pending)?;
        if let Shape::Loop { continue_target, .. } = header.shape {
            self.claim(header.block, construct, header.loc, pending)?;
            self.claim(continue_target, construct, header.loc, pending)?;
            let is_own = self.home(header.block) == Some(construct);
            ensure!(is_own, header.loc, "the loop's header belongs to another construct");
        }
        Ok(construct)
    }

    fn claim(
        &mut self,
        block: Block,
        construct: usize,
        loc: Loc,
        pending: &mut Vec<(Block, usize)>,
    ) -> Result {
        match self.home(block) {
            Some(home) => {
                ensure!(block != self.entry, loc, "no branch may go to a function's first block");
                let is_around = self.is_within(construct, home);
                ensure!(
                    is_around,
                    loc,
                    "this enters a selection or a loop other than at its header"
                );
            }
            None => {
                self.place(block).home = Some(construct);
                pending.push((block, construct));
            }
        }
        Ok(())
    }

    fn collect_members(&mut self) {
        self.members = vec![Vec::new(); self.constructs.len()];
        let root = self.b.region(self.b.roots()[0]);
        let blocks: Vec<_> = root.blocks().map(|block| block.id).collect();
        for (rank, block) in (0..).zip(blocks) {
            let home = self.home(block);
            self.place(block).rank = if home.is_some() { rank } else { u32::MAX };
            if home.is_some() || self.keep_dead(block) {
                let home = *self.place(block).home.get_or_insert(FUNCTION);
                self.members[home].push(block);
            }
        }
    }

    /// A block that nothing reaches keeps its ops, at the function's end, and leads nowhere.
    fn keep_dead(&mut self, block: Block) -> bool {
        let last = self.terminator(block);
        if last.prev().is_none() && self.b.block(block).arguments().is_empty() {
            self.b.erase_block(block);
            return false;
        }
        if !last.successors().is_empty() {
            let last = last.id;
            self.b.go_before(last);
            spirv::Unreachable::build(&mut self.b);
            self.b.erase(last);
        }
        true
    }
}
