//! Structured control flow. The builder moves into a construct as it opens, and out as it closes.

use spirel_ir::grammar::{LoopControl, SelectionControl};
use spirel_ir::types::TypeList;
use spirel_ir::{Block, OpState, Position, Region};

use crate::prelude::*;

/// A `spirv.mlir.loop` or `spirv.mlir.selection` that is being built.
pub struct Construct {
    region: Region,
    outer: Position,
    pub header: Block,
    /// It joins the region last.
    pub merge: Block,
}

impl Lowering<'_> {
    /// Opens a selection, at the end of its header.
    pub fn open_selection(&mut self) -> Construct {
        let region = self.new_region();
        let merge = self.new_block();
        let header = self.add_block(region);
        let outer = std::mem::replace(&mut self.position, Position::end(header));
        Construct { region, outer, header, merge }
    }

    pub fn add_arm(&mut self, construct: &Construct) -> Block {
        self.add_block(construct.region)
    }

    /// Closes a selection whose arms all pass values of these types to the merge block.
    pub fn close_selection(&mut self, construct: Construct, types: &[Type]) -> Values {
        let merge = construct.merge;
        let loc = self.loc;
        let results: Values = types.iter().map(|&ty| self.add_argument(merge, ty, loc)).collect();
        let mut state = OpState::new(spirv::Selection::DEF, loc);
        state.set(self.cx, spirv::Selection::PROPS.selection_control, SelectionControl(0));
        self.close(construct, state, &results)
    }

    /// Has `build` add ops that run only where `condition` holds.
    pub fn only_if(&mut self, condition: Value, build: impl FnOnce(&mut Self)) {
        let selection = self.open_selection();
        let arm = self.add_arm(&selection);
        spirv::BranchConditional::build(self, condition, &[], &[], arm, selection.merge);
        self.position = Position::end(arm);
        build(self);
        spirv::Branch::build(self, &[], selection.merge);
        self.close_selection(selection, &[]);
    }

    /// Opens a loop, in its header, and returns the values that it carries.
    pub fn open_loop(&mut self, initial: &[Value]) -> (Construct, Values) {
        let mut construct = self.open_selection();
        let types: TypeList = initial.iter().map(|&value| self.ty(value)).collect();
        let header = self.block_with(construct.region, types);
        let carried = Values::from_slice(self.block(header).arguments());
        spirv::Branch::build(self, initial, header);
        construct.header = header;
        self.position = Position::end(header);
        (construct, carried)
    }

    /// Leaves the loop unless `condition` holds, and moves into its body.
    pub fn continue_if(&mut self, construct: &Construct, condition: Value) {
        let header = self.block(construct.header);
        // A header must be one block in the binary, so what has control flow moves out of it.
        if header.ops().any(|op| op.has_regions()) {
            let start = Position::start(self, construct.header);
            let rest = self.split_block(start);
            self.position = Position::end(construct.header);
            spirv::Branch::build(self, &[], rest);
            self.position = Position::end(rest);
        }
        let body = self.add_arm(construct);
        spirv::BranchConditional::build(self, condition, &[], &[], body, construct.merge);
        self.position = Position::end(body);
    }

    /// Ends the body with the `next` carried values. `results` were defined before the test.
    pub fn close_loop(
        &mut self,
        construct: Construct,
        next: &[Value],
        results: &[Value],
    ) -> Values {
        // The last block is the continue construct. Drivers do best with one that is empty.
        let latch = self.add_arm(&construct);
        spirv::Branch::build(self, &[], latch);
        self.position = Position::end(latch);
        spirv::Branch::build(self, next, construct.header);
        let mut state = OpState::new(spirv::Loop::DEF, self.loc);
        state.set(self.cx, spirv::Loop::PROPS.loop_control, LoopControl(0));
        self.close(construct, state, results)
    }

    fn close(&mut self, construct: Construct, mut state: OpState, results: &[Value]) -> Values {
        self.place_block(construct.merge, construct.region, None);
        self.position = Position::end(construct.merge);
        spirv::Merge::build(self, results);
        self.position = construct.outer;
        state.results.extend(results.iter().map(|&result| self.ty(result)));
        state.regions.push(construct.region);
        let op = self.insert(&mut state);
        self.op(op).results().collect()
    }
}
