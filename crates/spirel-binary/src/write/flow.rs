//! Blocks, branches, selections and loops.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_ir::grammar::{Opcode, Version};
use spirel_ir::prelude::*;
use spirel_ir::{BlockRef, Cfg, RegionRef};
use spirel_spirv as spirv;
use spirel_spirv::extended::scalar_words;

use super::Writer;
use super::section::Words;
use crate::layout::word_of;
use crate::notes;

const MAX_CASES: usize = 16_383;

/// A branch to a block that has arguments.
pub(super) struct Edge<'a> {
    pub target: Block,
    /// The label of the block of the binary that it leaves.
    pub source: u32,
    pub values: &'a [Value],
}

/// A merge instruction, which stands directly before the terminator of a header.
type Merge<'m> = Option<(Opcode, &'m [u32])>;

type Blocks<'a> = SmallVec<[BlockRef<'a>; 8]>;

impl<'a> Writer<'a> {
    pub(super) fn function_blocks(&mut self, region: RegionRef<'a>) -> Result {
        let label = self.new_id();
        let function = &mut self.function;
        (function.first_label, function.label, function.line) = (label, label, None);
        let blocks = self.ordered(region, None, 0);
        self.contents(blocks[0], None)?;
        blocks[1..].iter().try_for_each(|&block| self.block(block, None))
    }

    /// The blocks of a region, each after those that dominate it. The `last` ones stay last.
    fn ordered(&mut self, region: RegionRef<'a>, header: Option<Block>, last: usize) -> Blocks<'a> {
        let blocks: Blocks = region.blocks().collect();
        // Labels ascend in the order of the text, so they tell which way a branch goes.
        for block in &blocks[1..] {
            self.function.labels[block.id.index()] = self.new_id();
        }
        let label = |block: Block| self.function.labels[block.index()];
        let goes_forward = |from: &BlockRef| {
            from.successors().iter().all(|&to| label(to) > label(from.id) || Some(to) == header)
        };
        if blocks.iter().all(goes_forward) {
            return blocks;
        }
        let cfg = Cfg::of(region);
        let (free, fixed) = blocks.split_at(blocks.len() - last);
        let mut sorted = Blocks::from_slice(free);
        sorted.sort_by_key(|block| cfg.number(block.id).unwrap_or(u32::MAX));
        sorted.extend_from_slice(fixed);
        sorted
    }

    fn open_label(&mut self, label: u32) {
        self.function.code.add(Opcode::Label, [label]);
        (self.function.label, self.function.line) = (label, None);
    }

    /// Ends the open block with a branch to a new one.
    fn fall_through(&mut self) {
        let label = self.new_id();
        self.function.code.add(Opcode::Branch, [label]);
        self.open_label(label);
    }

    fn open_block(&mut self, block: BlockRef) -> Result {
        self.open_label(self.function.labels[block.id.index()]);
        if !block.arguments().is_empty() {
            self.function.phi_sites.push((self.function.code.len(), block.id));
        }
        for &argument in block.arguments() {
            let id = self.new_id();
            self.define(argument, id);
            self.name_from(id, block.body.value_loc(argument), None)?;
        }
        Ok(())
    }

    fn block(&mut self, block: BlockRef<'a>, merge: Merge) -> Result {
        self.open_block(block)?;
        self.contents(block, merge)
    }

    fn contents(&mut self, block: BlockRef<'a>, merge: Merge) -> Result {
        for op in block.ops() {
            match op.successors() {
                [] => self.op(op)?,
                _ => self.branch(op, merge)?,
            }
        }
        Ok(())
    }

    pub(super) fn selection(&mut self, op: OpRef<'a>) -> Result {
        if op.region(0).is_empty() {
            return Ok(());
        }
        let blocks = self.ordered(op.region(0), None, 1);
        let [header, inner @ .., merge] = &blocks[..] else {
            return Err(op.error("needs a header block and a merge block"));
        };
        let operands =
            [self.function.labels[merge.id.index()], spirv::Selection(op).selection_control().0];
        let chooses = header.last().is_some_and(|last| {
            matches!(last.kind(), spirv::BranchConditional::KIND | spirv::Switch::KIND)
        });
        self.fall_through();
        self.contents(*header, chooses.then_some((Opcode::SelectionMerge, &operands)))?;
        inner.iter().try_for_each(|&block| self.block(block, None))?;
        self.merge(op, *merge)
    }

    pub(super) fn structured_loop(&mut self, op: OpRef<'a>) -> Result {
        let cx = self.cx;
        let region = op.region(0);
        let Some(header) = region.entry().and_then(BlockRef::next) else { return Ok(()) };
        let blocks = self.ordered(region, Some(header.id), 2);
        let [entry, _, inner @ .., latch, merge] = &blocks[..] else {
            return Err(op.error("needs an entry, a header, a continue block and a merge block"));
        };
        let label = |block: &BlockRef| self.function.labels[block.id.index()];
        let mut operands =
            Words::from_slice(&[label(merge), label(latch), spirv::Loop(op).loop_control().0]);
        let parameters =
            entry.last().and_then(|branch| branch.attr(notes::LOOP_PARAMETERS)?.as_array(cx));
        operands.extend(parameters.unwrap_or_default().iter().map(|&number| word_of(cx, number)));
        self.check_loop_parameters(op, &operands[2..])?;
        self.contents(*entry, None)?;
        self.open_block(header)?;
        // The back edge must reach the very block that declares the loop.
        let is_whole =
            header.ops().all(|op| !matches!(op.kind(), spirv::Selection::KIND | spirv::Loop::KIND))
                && header.last().is_some_and(|last| {
                    matches!(last.kind(), spirv::Branch::KIND | spirv::BranchConditional::KIND)
                });
        if !is_whole {
            self.function.code.add_any(Opcode::LoopMerge, &operands, op.loc())?;
            self.fall_through();
        }
        self.contents(header, is_whole.then_some((Opcode::LoopMerge, &operands)))?;
        inner.iter().chain([latch]).try_for_each(|&block| self.block(block, None))?;
        self.merge(op, *merge)
    }

    fn check_loop_parameters(&self, op: OpRef, control: &[u32]) -> Result {
        let bits = spirel_ir::grammar::Kind::LoopControl.enumerants_of(control[0]);
        let wanted = bits.map(|bit| bit.parameters().len()).sum::<usize>();
        let given = control.len() - 1;
        let name = notes::LOOP_PARAMETERS;
        ensure!(given >= wanted, op, "needs {wanted} numbers in `{name}` on its first branch");
        Ok(())
    }

    /// Opens the merge block of `op`, in which the ops after it go on.
    fn merge(&mut self, op: OpRef, block: BlockRef) -> Result {
        self.open_block(block)?;
        let yielded = block.last().map_or(&[][..], OpRef::operands);
        for (result, &value) in op.results().zip(yielded) {
            let id = self.value(value)?;
            self.define(result, id);
        }
        Ok(())
    }

    fn branch(&mut self, op: OpRef<'a>, merge: Merge) -> Result {
        self.loc = op.loc();
        self.mark_line()?;
        let mut detours = Vec::new();
        let labels = self.edge_labels(op, &mut detours);
        let (opcode, operands) = match op.kind() {
            spirv::Branch::KIND => (Opcode::Branch, labels),
            spirv::BranchConditional::KIND => {
                let mut words =
                    Words::from_slice(&[self.value(op.operand(0))?, labels[0], labels[1]]);
                let weights = op.props()[0].and_then(|weights| weights.as_array(self.cx));
                words.extend(
                    weights.unwrap_or_default().iter().map(|&weight| word_of(self.cx, weight)),
                );
                (Opcode::BranchConditional, words)
            }
            spirv::Switch::KIND => (Opcode::Switch, self.switch_operands(op, &labels)?),
            _ => return Err(op.error("is no instruction of SPIR-V; convert it first")),
        };
        if let Some((opcode, operands)) = merge {
            self.function.code.add_any(opcode, operands, self.loc)?;
        }
        self.function.code.add_any(opcode, &operands, self.loc)?;
        for (label, target, values) in detours {
            self.open_label(label);
            let target = self.edge(target, values);
            self.function.code.add(Opcode::Branch, [target]);
        }
        Ok(())
    }

    /// Records an edge from the open block, and returns its target's label.
    fn edge(&mut self, target: Block, values: &'a [Value]) -> u32 {
        if !values.is_empty() {
            self.function.edges.push(Edge { target, source: self.function.label, values });
        }
        self.function.labels[target.index()]
    }

    /// The label for each successor. A phi cannot tell two edges from one block apart, so the
    /// second makes a detour through a block of its own.
    fn edge_labels(
        &mut self,
        op: OpRef<'a>,
        detours: &mut Vec<(u32, Block, &'a [Value])>,
    ) -> Words {
        let targets = op.successors();
        if matches!(targets, [_]) || matches!(targets, [first, second] if first != second) {
            return (0..targets.len())
                .map(|at| self.edge(targets[at], op.successor_operands(at)))
                .collect();
        }
        let must_differ =
            self.version >= Version::V1_6 && op.kind() == spirv::BranchConditional::KIND;
        let mut seen = FxHashMap::default();
        let label_of = |(&target, values): (&Block, &'a [Value])| match *seen
            .entry(target)
            .or_insert(None)
        {
            None => {
                seen.insert(target, Some(values));
                self.edge(target, values)
            }
            Some(first) if first == values && !must_differ => self.function.labels[target.index()],
            Some(_) => {
                detours.push((self.new_id(), target, values));
                self.bound - 1
            }
        };
        targets.iter().zip(crate::edges::passed_values(op)).map(label_of).collect()
    }

    fn switch_operands(&mut self, op: OpRef, labels: &[u32]) -> Result<Words> {
        let cx = self.cx;
        let selector_type = op.operand_type(0);
        self.limit(labels.len() - 1, MAX_CASES, "cases in a switch")?;
        let mut words = Words::from_slice(&[self.value(op.operand(0))?, labels[0]]);
        let literals = op.attr("literals").and_then(|literals| literals.as_dense(cx));
        for (index, &label) in labels[1..].iter().enumerate() {
            let literal =
                literals.map(|literals| cx.scalar_from_bits(selector_type, literals.bits(index)));
            words.extend(
                literal.and_then(|literal| scalar_words(cx, literal)).into_iter().flatten(),
            );
            words.push(label);
        }
        Ok(words)
    }
}
