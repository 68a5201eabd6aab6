//! Copying ops, within a body or from another one.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Block, Body, Op, OpState, Region, Value};
use crate::Position;

/// What the values and blocks of an original are in its copy. Others stay as they are.
#[derive(Default)]
pub struct Mapping {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
    /// Copies that get their operands last, since a use may come before its definition.
    unfinished: Vec<(Op, Op)>,
}

impl Mapping {
    pub fn value(&self, original: Value) -> Value {
        self.values.get(&original).copied().unwrap_or(original)
    }
}

impl Body {
    /// Copies `op`, of the body `from` or else of this one, to `position`.
    pub fn copy_op(
        &mut self,
        from: Option<&Body>,
        op: Op,
        position: Position,
        map: &mut Mapping,
    ) -> Op {
        let copy = self.copy_without_operands(from, op, map);
        self.place(copy, position);
        self.finish_copies(from, map);
        copy
    }

    /// Appends to `into` a copy of each block of `region`, of the body `from` or else of this one.
    /// An argument that `map` has already is left out of its block's copy.
    pub fn copy_region(
        &mut self,
        from: Option<&Body>,
        region: Region,
        into: Region,
        map: &mut Mapping,
    ) {
        self.copy_blocks(from, region, into, map, true);
        self.finish_copies(from, map);
    }

    fn copy_without_operands(&mut self, from: Option<&Body>, op: Op, map: &mut Mapping) -> Op {
        let source = from.unwrap_or(self);
        let original = source.op(op);
        let extra = &source.extras[source.ops[op].extra as usize];
        let mut state = OpState::of(original);
        let results = original.results();
        let regions = extra.regions.clone();
        state.nested.clone_from(&extra.nested);
        state.operands.clear();
        for successor in &mut state.successors {
            *successor = map.blocks.get(successor).copied().unwrap_or(*successor);
        }
        for region in regions {
            let copy = self.new_region();
            self.copy_blocks(from, region, copy, map, false);
            state.regions.push(copy);
        }
        let copy = self.create(&mut state);
        map.values.extend(results.zip(self.op(copy).results()));
        map.unfinished.push((op, copy));
        copy
    }

    fn copy_blocks(
        &mut self,
        from: Option<&Body>,
        region: Region,
        into: Region,
        map: &mut Mapping,
        skip_mapped: bool,
    ) {
        let blocks: SmallVec<[Block; 8]> =
            from.unwrap_or(self).region(region).blocks().map(|b| b.id).collect();
        for &block in &blocks {
            let original = from.unwrap_or(self).blocks[block].clone();
            let copy = self.add_block(into);
            map.blocks.insert(block, copy);
            for (argument, loc) in original.arguments.into_iter().zip(original.argument_locs) {
                if !(skip_mapped && map.values.contains_key(&argument)) {
                    let ty = from.unwrap_or(self).ty(argument);
                    map.values.insert(argument, self.add_argument(copy, ty, loc));
                }
            }
        }
        for block in blocks {
            let mut next = from.unwrap_or(self).blocks[block].first;
            let end = Position::end(map.blocks[&block]);
            while let Some(op) = next.expand() {
                next = from.unwrap_or(self).ops[op].next;
                let copy = self.copy_without_operands(from, op, map);
                self.place(copy, end);
            }
        }
    }

    fn finish_copies(&mut self, from: Option<&Body>, map: &mut Mapping) {
        while let Some((original, copy)) = map.unfinished.pop() {
            let operands = from.unwrap_or(self).op(original).operands().iter();
            let operands: SmallVec<[Value; 8]> = operands.map(|&value| map.value(value)).collect();
            self.set_operands(copy, &operands);
        }
    }
}
