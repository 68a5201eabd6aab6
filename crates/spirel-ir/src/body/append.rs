//! Joining the pieces of a body that were built apart.

use cranelift_entity::packed_option::ReservedValue;

use super::*;

impl Body {
    /// Moves the ops in the entry block of `piece` to the end of `block`. `outer` gives a value of
    /// this body for each placeholder of the piece, and for any result that is to lose its uses.
    ///
    /// All gets the numbers that it would have had if it had been built here. Returns the values
    /// that those of the piece have become.
    pub fn append(
        &mut self,
        block: Block,
        mut piece: Body,
        outer: &[(Value, Value)],
    ) -> Vec<Value> {
        // The root region of the piece and its block come first, and are left out.
        let first_op = self.ops.len() as u32;
        let first_block = self.blocks.len() as u32;
        let first_region = self.regions.len() as u32;
        let op_of = |op: Op| Op(first_op + op.0);
        let block_of = |it: Block| it.0.checked_sub(1).map_or(block, |at| Block(first_block + at));
        let region_of = |region: Region| Region(first_region + region.0 - 1);

        let mut values = Vec::with_capacity(piece.values.len());
        for data in piece.values.values() {
            values.push(self.values.next_key());
            let owner = match data.owner {
                Owner::Op(op) => Owner::Op(op_of(op)),
                Owner::Block(block) => Owner::Block(block_of(block)),
                Owner::Pending => continue,
            };
            self.values.push(ValueData { ty: data.ty, owner, first_use: NONE });
        }
        let own_values = values.clone();
        for &(inner, value) in outer {
            values[inner.index()] = value;
        }

        let first_prop = self.props.len() as u32;
        let extras_before = self.extras.len() as u32 - 1;
        for (op, data) in piece.ops.iter() {
            let first_operand = self.operands.len();
            for operand in &piece.operands[data.operands.range()] {
                self.push_operand(op_of(op), values[operand.index()]);
            }
            let first_result = own_values.get(data.results.start as usize).map_or(0, |it| it.0);
            self.ops.push(OpData {
                parent: moved(data.parent, block_of),
                prev: moved(data.prev, op_of),
                next: moved(data.next, op_of),
                operands: Run::of(first_operand..self.operands.len()),
                results: Run { start: first_result, ..data.results },
                first_prop: first_prop + data.first_prop,
                extra: if data.extra == 0 { 0 } else { extras_before + data.extra },
                ..*data
            });
        }
        self.props.append(&mut piece.props);
        self.census.include(&piece.census);

        for mut extra in piece.extras.drain(1..) {
            extra.owner = moved(extra.owner, op_of);
            extra.regions.iter_mut().for_each(|region| *region = region_of(*region));
            extra.successors.iter_mut().for_each(|block| *block = block_of(*block));
            self.extras.push(extra);
        }
        for data in piece.regions.values().skip(1) {
            self.regions.push(RegionData {
                parent: moved(data.parent, op_of),
                first: moved(data.first, block_of),
                last: moved(data.last, block_of),
            });
        }
        let mut blocks = Vec::from(piece.blocks).into_iter();
        let entry = blocks.next().expect("a piece has its block");
        for mut data in blocks {
            data.arguments.iter_mut().for_each(|value| *value = values[value.index()]);
            self.blocks.push(BlockData {
                parent: moved(data.parent, region_of),
                prev: moved(data.prev, block_of),
                next: moved(data.next, block_of),
                first: moved(data.first, op_of),
                last: moved(data.last, op_of),
                ..data
            });
        }

        if let Some(first) = entry.first.map(op_of) {
            let last = std::mem::replace(&mut self.blocks[block].last, moved(entry.last, op_of));
            self.ops[first].prev = last;
            match last.expand() {
                Some(last) => self.ops[last].next = first.into(),
                None => self.blocks[block].first = first.into(),
            }
        }
        values
    }

    /// How many placeholders it has ever had.
    pub(crate) fn placeholder_count(&self) -> usize {
        self.values.values().filter(|data| matches!(data.owner, Owner::Pending)).count()
    }
}

#[inline]
fn moved<T: ReservedValue>(link: PackedOption<T>, renumber: impl Fn(T) -> T) -> PackedOption<T> {
    link.map(renumber).into()
}
