//! The edges that leave a construct: all go to its merge block, and part again after its op.

use smallvec::{SmallVec, smallvec};
use spirel_ir::prelude::*;
use spirel_ir::{Position, Region};
use spirel_spirv as spirv;

use super::Structurer;
use super::escapes::Reach;
use crate::edges::{Values, branch, passed_values, set_edges};

/// Structured control flow has four: the merge block, and the ends of a switch, a loop and an
/// iteration. Kernels may have a few more.
const MAX_TARGETS: usize = 8;

/// A block whose terminator leaves the construct, for one target.
struct Exit {
    source: Block,
    /// The number of the target.
    target: usize,
    /// All edges of the terminator, as they were.
    edges: SmallVec<[(Block, Values); 2]>,
}

/// Where the construct's edges lead. The first is its merge block, and each other has a flag.
type Targets = SmallVec<[Block; 4]>;

impl Structurer<'_> {
    /// Ends the region with a merge block, adds the op, and branches on its flags.
    pub(super) fn close(
        &mut self,
        construct: usize,
        region: Region,
        blocks: &[Block],
        mut state: OpState,
    ) -> Result {
        let head = self.constructs[construct].head;
        let header = self.constructs[construct].header;
        let merge = self.new_block(construct, head);
        self.b.place_block(merge, region, None);
        let mut targets = smallvec![header.merge];
        let mut exits = Vec::new();
        for &block in blocks {
            self.find_exits(construct, block, merge, &mut targets, &mut exits)?;
        }

        let mut yielded = Values::new();
        for (number, &target) in targets.iter().enumerate() {
            if number > 0 {
                yielded.push(self.b.add_argument(merge, Type::I1, header.loc));
            }
            yielded.extend(self.copy_arguments(target, merge));
        }
        self.place(header.merge).has_phis = false;
        let escapes = self.escapes(construct, blocks);
        let mut reach = Reach::new(region, header.block);
        let mut partial = Values::new();
        for &value in &escapes {
            if reach.reaches(self.b.body, value, merge) {
                yielded.push(value);
            } else {
                let ty = self.b.ty(value);
                yielded.push(self.b.add_argument(merge, ty, header.loc));
                partial.push(value);
            }
        }
        for exit in exits {
            let mut values = self.exit_values(&exit, &targets);
            for &value in &partial {
                let is_defined = reach.reaches(self.b.body, value, exit.source);
                values.push(if is_defined { value } else { self.undef(self.b.ty(value)) });
            }
            self.redirect(exit, merge, &values);
        }

        (self.b.position, self.b.loc) = (Position::end(merge), header.loc);
        spirv::Merge::build(&mut self.b, &yielded);
        state.results.extend(yielded.iter().map(|&value| self.b.ty(value)));
        self.b.position = Position::end(head);
        let op = self.b.insert(&mut state);
        let results: Values = self.b.op(op).results().collect();
        let (passed, escaped) = results.split_at(results.len() - escapes.len());
        for (&value, &result) in escapes.iter().zip(escaped) {
            self.replace_outside(construct, value, result);
        }
        self.dispatch(construct, &targets, passed);
        Ok(())
    }

    /// Records how `block` leaves the construct, and points those edges at `merge` for now.
    fn find_exits(
        &mut self,
        construct: usize,
        block: Block,
        merge: Block,
        targets: &mut Targets,
        exits: &mut Vec<Exit>,
    ) -> Result {
        let last = self.terminator(block);
        let leaves = |target: &Block| self.home(*target) != Some(construct);
        let mut own = Targets::new();
        for &target in last.successors().iter().filter(|target| leaves(target)) {
            if !targets.contains(&target) {
                let fits = targets.len() < MAX_TARGETS;
                ensure!(fits, last.loc(), "this leaves a construct in no structured way");
                targets.push(target);
            }
            if !own.contains(&target) {
                own.push(target);
            }
        }
        let number = |target: Block| targets.iter().position(|&other| other == target).unwrap_or(0);
        let Some(direct) = own.iter().copied().min_by_key(|&target| number(target)) else {
            return Ok(());
        };
        let edges =
            last.successors().iter().copied().zip(passed_values(last).map(Values::from_slice));
        let op = last.id;
        let mut exit = Exit { source: block, target: number(direct), edges: edges.collect() };
        // A phi cannot tell two edges from one block apart.
        for other in own.into_iter().filter(|&other| other != direct) {
            exits.push(self.detour(construct, &mut exit, (other, number(other)), merge));
        }
        for (index, &(target, _)) in exit.edges.iter().enumerate() {
            self.b.set_successor(op, index, if target == direct { merge } else { target });
        }
        exits.push(exit);
        Ok(())
    }

    /// Sends the edges of `exit` to this numbered target through a new block, which then exits.
    fn detour(
        &mut self,
        construct: usize,
        exit: &mut Exit,
        (target, number): (Block, usize),
        merge: Block,
    ) -> Exit {
        let block = self.new_block(construct, exit.source);
        let merge_block = self.b.block(merge);
        let region = merge_block.region().expect("the merge block is placed").id;
        // In a loop, the block before the merge block must stay there.
        let before = merge_block
            .prev()
            .filter(|previous| previous.prev().is_some())
            .map_or(merge, |latch| latch.id);
        self.b.place_block(block, region, Some(before));
        let mut values = Values::new();
        for edge in exit.edges.iter_mut().filter(|edge| edge.0 == target) {
            values = std::mem::replace(edge, (block, Values::new())).1;
        }
        self.b.position = Position::end(block);
        branch(&mut self.b, None, &[(merge, values.clone())]);
        Exit { source: block, target: number, edges: smallvec![(target, values)] }
    }

    /// For each target its flag and its arguments, which are undefined for all but one.
    fn exit_values(&mut self, exit: &Exit, targets: &Targets) -> Values {
        let mut values = Values::new();
        for (number, &target) in targets.iter().enumerate() {
            if number > 0 {
                values.push(self.flag(number == exit.target));
            }
            match exit.edges.iter().find(|edge| edge.0 == target) {
                Some((_, passed)) => values.extend_from_slice(passed),
                None => {
                    let types: SmallVec<[Type; 4]> =
                        self.b.block(target).argument_types().collect();
                    values.extend(types.into_iter().map(|ty| self.undef(ty)));
                }
            }
        }
        values
    }

    /// Builds the terminator of `exit` again, with `values` on its edges to `merge`.
    fn redirect(&mut self, mut exit: Exit, merge: Block, values: &Values) {
        let old = self.terminator(exit.source);
        for (edge, _) in
            exit.edges.iter_mut().zip(old.successors()).filter(|(_, now)| **now == merge)
        {
            *edge = (merge, values.clone());
        }
        let selector = (old.kind() != spirv::Branch::KIND).then(|| old.operand(0));
        let mut state = OpState::of(old);
        let old = old.id;
        set_edges(self.b.cx, &mut state, selector, &exit.edges);
        self.b.erase(old);
        self.b.position = Position::end(exit.source);
        self.b.insert(&mut state);
    }

    /// Goes on from the construct's op to the target whose flag is set, or else to the first.
    fn dispatch(&mut self, construct: usize, targets: &Targets, mut results: &[Value]) {
        let head = self.constructs[construct].head;
        let parent = self.constructs[construct].parent;
        let mut take =
            |count: usize| Values::from_slice(results.split_off(..count).unwrap_or_default());
        let onward = (targets[0], take(self.b.block(targets[0]).arguments().len()));
        let Some((&last, others)) = targets[1..].split_last() else {
            branch(&mut self.b, None, &[onward]);
            return;
        };
        for &target in others {
            let flag = take(1)[0];
            let values = take(self.b.block(target).arguments().len());
            let next = self.new_block(parent, head);
            self.members[parent].push(next);
            branch(&mut self.b, Some(flag), &[(target, values), (next, Values::new())]);
            self.b.position = Position::end(next);
        }
        let flag = take(1)[0];
        let values = take(self.b.block(last).arguments().len());
        branch(&mut self.b, Some(flag), &[(last, values), onward]);
    }
}
