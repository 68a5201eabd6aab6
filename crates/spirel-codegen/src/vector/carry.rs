//! Vectors that control flow hands from one block or region to another.

use smallvec::SmallVec;
use spirel_ir::prelude::*;
use spirel_ir::types::{Shape, TypeList};

use super::lanes::{Lanes, Scalarizer};

impl Scalarizer<'_> {
    /// The types of the values that stand for one of the type `ty`.
    fn parts(&self, ty: Type) -> std::iter::RepeatN<Type> {
        if self.is_native(ty) {
            std::iter::repeat_n(ty, 1)
        } else {
            std::iter::repeat_n(ty.scalar(self.b.cx), self.lane_count(ty))
        }
    }

    fn stand_for(&mut self, old: Value, parts: &[Value]) {
        if self.is_native(self.b.ty(old)) {
            self.replace(old, parts[0])
        } else {
            self.define(old, parts)
        }
    }

    /// Appends new arguments to each block that takes a vector that is not native.
    /// Returns those blocks, with the number of their old arguments.
    pub(super) fn split_block_arguments(&mut self) -> Result<Vec<(Block, usize)>> {
        let cx = self.b.cx;
        let body = &*self.b.body;
        let mut regions: Vec<_> = body.roots().iter().map(|&root| body.region(root)).collect();
        body.walk(&mut |op| regions.extend(op.regions().filter(|_| op.nested().is_none())));
        let all = regions.into_iter().flat_map(|region| region.blocks());
        let blocks: Vec<_> = all
            .filter(|block| !block.argument_types().all(|ty| self.is_native(ty)))
            .map(|block| (block.id, block.arguments().len()))
            .collect();
        for &(block, _) in &blocks {
            let is_entry = self.b.entry().is_some_and(|entry| entry.id == block);
            for old in Lanes::from_slice(self.b.block(block).arguments()) {
                let ty = self.b.ty(old);
                let loc = self.b.value_loc(old);
                self.check_size(ty, loc)?;
                let can_pass = !is_entry || self.is_native(ty);
                ensure!(
                    can_pass,
                    loc,
                    "{} cannot be an argument of a kernel; pass it in a memref",
                    cx.show(ty)
                );
                let parts: Lanes =
                    self.parts(ty).map(|part| self.b.add_argument(block, part, loc)).collect();
                self.stand_for(old, &parts);
            }
        }
        Ok(blocks)
    }

    pub(super) fn remove_old_arguments(&mut self, blocks: &[(Block, usize)]) {
        for &(block, count) in blocks {
            (0..count).rev().for_each(|index| self.b.remove_argument(block, index));
        }
    }

    /// Builds `op` again with the parts of its operands and results, and moves its regions there.
    pub(super) fn carry(&mut self, op: Op) {
        let cx = self.b.cx;
        let old = self.b.op(op);
        let mut state = OpState::of(old);
        state.results = old.result_types().flat_map(|ty| self.parts(ty)).collect::<TypeList>();
        // A switch keeps the operands of all its cases in one group, and their lengths beside it.
        if let Some(index) = old.def().prop_index("case_operand_segments") {
            let passed = |case| {
                old.types_of(old.successor_operands(case)).flat_map(|ty| self.parts(ty)).count()
            };
            // Its first successor is the default, which has a group of its own.
            let lengths: Shape =
                (1..old.successors().len()).map(|case| passed(case) as i64).collect();
            state.props[index] = Some(cx.dense_array(Type::I32, &lengths));
        }
        let regions: SmallVec<[_; 2]> = old.regions().map(|region| region.id).collect();
        state.operands.clear();
        state.segments.clear();
        for group in 0..state.def.operands.len() {
            let mut parts = Lanes::new();
            for value in Lanes::from_slice(self.b.op(op).operand_group(group)) {
                if self.is_native(self.b.ty(value)) {
                    parts.push(value)
                } else {
                    parts.extend(self.lanes(value))
                }
            }
            state.add_group(&parts[..]);
        }
        for region in regions {
            let moved = self.b.new_region();
            self.b.move_blocks(region, moved, None);
            state.regions.push(moved);
        }
        let new = self.b.insert(&mut state);
        let mut results = self.b.op(new).results();
        for old in self.b.op(op).results() {
            let parts: Lanes = results.by_ref().take(self.parts(self.b.ty(old)).len()).collect();
            self.stand_for(old, &parts);
        }
    }
}
