//! Moving the blocks of a construct into the region of a new op.

use spirel_ir::prelude::*;
use spirel_ir::{Position, Region};
use spirel_spirv as spirv;

use super::{FUNCTION, Shape, Structurer};
use crate::edges::{Values, branch};

impl Structurer<'_> {
    /// Turns a construct into an op. Those in it are ops already.
    pub(super) fn enclose(&mut self, construct: usize) -> Result {
        let head = self.constructs[construct].head;
        let header = self.constructs[construct].header;
        self.b.loc = header.loc;
        let entry = self.new_block(construct, head);
        let choice = self.terminator(head).id;
        self.b.place(choice, Position::end(entry));

        let mut blocks = self.take_members(construct);
        blocks.insert(0, entry);
        let mut state = match header.shape {
            Shape::Selection(control) => {
                self.join_chains(construct, &mut blocks, &[entry], None);
                let mut state = OpState::new(spirv::Selection::DEF, header.loc);
                state.set(self.b.cx, spirv::Selection::PROPS.selection_control, control);
                state
            }
            Shape::Loop { control, continue_target, .. } => {
                self.join_chains(
                    construct,
                    &mut blocks,
                    &[entry, header.block],
                    Some(continue_target),
                );
                self.arrange_loop(construct, &mut blocks, header.block, continue_target);
                let mut state = OpState::new(spirv::Loop::DEF, header.loc);
                state.set(self.b.cx, spirv::Loop::PROPS.loop_control, control);
                state
            }
        };
        let region = self.b.new_region();
        self.fill(region, &blocks);
        state.regions.push(region);
        self.close(construct, region, &blocks, state)
    }

    pub(super) fn finish_function(&mut self) {
        let mut blocks = self.take_members(FUNCTION);
        self.join_chains(FUNCTION, &mut blocks, &[], None);
        self.fill(self.b.roots()[0], &blocks);
    }

    fn take_members(&mut self, construct: usize) -> Vec<Block> {
        let mut blocks = std::mem::take(&mut self.members[construct]);
        blocks.sort_by_key(|block| self.places[block.index()].rank);
        blocks
    }

    fn fill(&mut self, region: Region, blocks: &[Block]) {
        blocks.iter().for_each(|&block| self.b.place_block(block, region, None));
    }

    /// Joins each block with a successor that only it leads to. The `fixed` blocks stay as they
    /// are, and `start` stays the start of a block.
    fn join_chains(
        &mut self,
        construct: usize,
        blocks: &mut Vec<Block>,
        fixed: &[Block],
        start: Option<Block>,
    ) {
        for &block in blocks.iter() {
            for &target in self.b.body.block(block).successors() {
                let place = &mut self.places[target.index()];
                place.predecessors += u32::from(place.home == Some(construct));
            }
        }
        for &block in blocks.iter().filter(|block| !fixed.contains(block)) {
            while let Some(last) = self.b.block(block).last()
                && let (spirv::Branch::KIND, &[next]) = (last.kind(), last.successors())
                && self.home(next) == Some(construct)
                && self.places[next.index()].predecessors == 1
                && !self.places[next.index()].has_phis
                && !(next == block || Some(next) == start || fixed.contains(&next))
            {
                let values = Values::from_slice(last.operands());
                let last = last.id;
                self.b.erase(last);
                self.b.inline_block(next, Position::end(block), &values);
            }
        }
        blocks.retain(|&block| self.b.block(block).last().is_some());
    }

    /// Puts the header second, and last the one block that branches back to it.
    fn arrange_loop(
        &mut self,
        construct: usize,
        blocks: &mut Vec<Block>,
        header: Block,
        continue_target: Block,
    ) {
        let goes_back = |block: &Block| self.b.block(*block).successors().contains(&header);
        let sources: Vec<_> = blocks[1..].iter().copied().filter(goes_back).collect();
        let latch = match sources[..] {
            [latch] if latch != header && continue_target != header => latch,
            _ => self.add_latch(construct, header, &sources),
        };
        blocks.retain(|&block| block != header && block != latch);
        blocks.insert(1, header);
        blocks.push(latch);
    }

    /// Sends the back edges of `sources` through a new block.
    fn add_latch(&mut self, construct: usize, header: Block, sources: &[Block]) -> Block {
        let latch = self.new_block(construct, header);
        let arguments = self.copy_arguments(header, latch);
        self.b.position = Position::end(latch);
        branch(&mut self.b, None, &[(header, arguments)]);
        for &source in sources {
            let op = self.terminator(source).id;
            for index in 0..self.b.op(op).successors().len() {
                if self.b.op(op).successors()[index] == header {
                    self.b.set_successor(op, index, latch);
                }
            }
        }
        latch
    }
}
