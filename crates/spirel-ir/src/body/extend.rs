//! Having control flow hand on more values than it did.

use smallvec::SmallVec;

use super::{Block, Body, Op, OpState, Value};
use crate::def::Arity;
use crate::{Position, Type};

/// On a branch with a list of successors: how many operands it has for each.
const CASE_SEGMENTS: &str = "case_operand_segments";

impl Body {
    /// Adds `values` to the last group of operands.
    pub fn append_operands(&mut self, op: Op, values: &[Value]) {
        let group = self.op(op).def().operands.len() - 1;
        let old = self.op(op).operand_group(group);
        let all: SmallVec<[Value; 8]> = old.iter().chain(values).copied().collect();
        self.set_operand_group(op, group, &all);
    }

    /// Has the branch `op` hand each successor what `extra` gives for it too. Its last groups of
    /// operands must be those for its groups of successors.
    pub fn append_successor_operands<'v>(&mut self, op: Op, extra: impl Fn(Block) -> &'v [Value]) {
        let branch = self.op(op);
        let def = branch.def();
        let slots = def.successors;
        let mut groups = vec![Vec::new(); slots.len()];
        let mut case_lengths = Vec::new();
        for (index, &target) in branch.successors().iter().enumerate() {
            let slot = index.min(slots.len() - 1);
            let old = branch.successor_operands(index);
            groups[slot].extend(old.iter().chain(extra(target)));
            if slots[slot].arity != Arity::One {
                case_lengths.push((old.len() + extra(target).len()) as i64);
            }
        }
        for (group, values) in (def.operands.len() - slots.len()..).zip(&groups) {
            self.set_operand_group(op, group, values);
        }
        if !case_lengths.is_empty() {
            let lengths = self.cx.dense_array(Type::I32, &case_lengths);
            self.set_attr(op, CASE_SEGMENTS, Some(lengths));
        }
    }

    /// Replaces `op`, which is not isolated, by one that has results of these `types` too.
    /// An empty region, which stood for doing nothing, gets a block that can yield them.
    pub fn append_results(&mut self, op: Op, types: &[Type]) -> Op {
        let mut state = OpState::of(self.op(op));
        state.results.extend_from_slice(types);
        for index in 0..self.op(op).region_count() {
            let old = self.op(op).region(index).id;
            let new = self.new_region();
            self.move_blocks(old, new, None);
            let terminator = state.def.implicit_terminator.filter(|_| self.region(new).is_empty());
            if let Some(def) = terminator.and_then(|name| self.cx.registry().op(name)) {
                let block = self.add_block(new);
                let terminator = self.create(&mut OpState::new(def, state.loc));
                self.place(terminator, Position::end(block));
            }
            state.regions.push(new);
        }
        let new = self.create(&mut state);
        self.place(new, Position::before(self.op(op)));
        let results: SmallVec<[Value; 4]> = self.op(new).results().collect();
        self.replace_op(op, &results);
        new
    }
}
