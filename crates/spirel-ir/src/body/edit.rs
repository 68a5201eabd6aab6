//! Moving, changing and erasing. No edit scans a block or a list of uses that it does not change.

use std::mem::take;

use super::*;
use crate::Position;
use crate::def::Layout;
use crate::def::prop::{Prop, PropType};

impl Body {
    fn extra_mut(&mut self, op: Op) -> &mut Extra {
        if self.ops[op].extra == 0 {
            self.ops[op].extra = self.extras.len() as u32;
            self.extras.push(Extra { owner: op.into(), ..Extra::default() });
        }
        &mut self.extras[self.ops[op].extra as usize]
    }

    /// Puts `op` at `position`, taking it out of the block where it was.
    pub fn place(&mut self, op: Op, position: Position) {
        self.detach(op);
        self.attach(op, position);
    }

    /// Puts `op`, which is in no block, at `position`.
    #[inline(always)]
    pub(crate) fn attach(&mut self, op: Op, position: Position) {
        let Position { block, before } = position;
        let prev = match before {
            Some(next) => std::mem::replace(&mut self.ops[next].prev, op.into()),
            None => std::mem::replace(&mut self.blocks[block].last, op.into()),
        };
        match prev.expand() {
            Some(prev) => self.ops[prev].next = op.into(),
            None => self.blocks[block].first = op.into(),
        }
        let data = &mut self.ops[op];
        (data.parent, data.prev, data.next) = (block.into(), prev, before.into());
    }

    /// Takes `op` out of its block, and leaves it whole.
    #[inline]
    pub fn detach(&mut self, op: Op) {
        let data = &mut self.ops[op];
        let Some(block) = data.parent.take() else { return };
        let prev = data.prev.take();
        let next = data.next.take();
        match prev {
            Some(prev) => self.ops[prev].next = next.into(),
            None => self.blocks[block].first = next.into(),
        }
        match next {
            Some(next) => self.ops[next].prev = prev.into(),
            None => self.blocks[block].last = prev.into(),
        }
    }

    /// Removes `op` and all in it. What still uses its results must go too.
    pub fn erase(&mut self, op: Op) {
        self.detach(op);
        self.drop_operands(op);
        if self.ops[op].extra != 0 {
            for region in take(self.extra_mut(op)).regions {
                self.clear_region(region);
            }
        }
    }

    /// Erases `op`, and has `values` used in place of its results.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        for (old, &new) in self.op(op).results().zip(values) {
            self.replace_uses(old, new);
        }
        self.erase(op);
    }

    // Operands and uses.

    /// Adds a use of `value` to the run of operands that ends the list.
    #[inline(always)]
    pub(super) fn push_operand(&mut self, user: Op, value: Value) {
        let at = self.links.len() as u32;
        let next = std::mem::replace(&mut self.values[value].first_use, at);
        if let Some(link) = self.links.get_mut(next as usize) {
            link.prev = at;
        }
        self.links.push(UseLink { user, prev: NONE, next });
        self.operands.push(value);
    }

    #[inline]
    fn link(&mut self, at: u32, value: Value) {
        let next = std::mem::replace(&mut self.values[value].first_use, at);
        self.operands[at as usize] = value;
        let link = &mut self.links[at as usize];
        (link.prev, link.next) = (NONE, next);
        if next != NONE {
            self.links[next as usize].prev = at;
        }
    }

    #[inline]
    fn unlink(&mut self, at: usize) {
        let UseLink { prev, next, .. } = self.links[at];
        let value = self.operands[at];
        match prev {
            NONE => self.values[value].first_use = next,
            _ => self.links[prev as usize].next = next,
        }
        if next != NONE {
            self.links[next as usize].prev = prev;
        }
        self.note_lost_use(value);
    }

    fn drop_operands(&mut self, op: Op) {
        self.ops[op].operands.range().for_each(|at| self.unlink(at));
        self.ops[op].operands.length = 0;
    }

    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let at = self.ops[op].operands.range().nth(index).expect("the op has that operand");
        self.unlink(at);
        self.link(at as u32, value);
        self.note(op);
    }

    /// Replaces all operands. The lengths of segments stay as they are.
    pub fn set_operands(&mut self, op: Op, values: &[Value]) {
        let mut run = self.ops[op].operands;
        if values.len() <= run.length as usize {
            for (at, &value) in run.range().zip(values) {
                if self.operands[at] != value {
                    self.unlink(at);
                    self.link(at as u32, value);
                }
            }
            run.range().skip(values.len()).for_each(|at| self.unlink(at));
        } else {
            self.drop_operands(op);
            run.start = self.operands.len() as u32;
            values.iter().for_each(|&value| self.push_operand(op, value));
        }
        self.ops[op].operands = Run { length: values.len() as u32, ..run };
        self.note(op);
    }

    /// Replaces the declared operand group number `group`.
    pub fn set_operand_group(&mut self, op: Op, group: usize, values: &[Value]) {
        let old = self.op(op).operands();
        let range = self.op(op).operand_range(group);
        let all = old[..range.start].iter().chain(values).chain(&old[range.end..]);
        let all: SmallVec<[Value; 8]> = all.copied().collect();
        self.set_operands(op, &all);
        if self.ops[op].def.operand_layout == Layout::Segmented {
            self.extra_mut(op).segments[group] = values.len() as u32;
        }
    }

    pub fn replace_uses(&mut self, old: Value, new: Value) {
        if old == new {
            return;
        }
        let mut at = std::mem::replace(&mut self.values[old].first_use, NONE);
        while let Some(&UseLink { user, next, .. }) = self.links.get(at as usize) {
            self.note_lost_use(old);
            self.link(at, new);
            self.note(user);
            at = next;
        }
    }

    /// Replaces those uses of `old` whose op is `chosen`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, chosen: impl Fn(OpRef) -> bool) {
        let uses: SmallVec<[Use; 8]> =
            self.uses(old).filter(|used| chosen(self.op(used.op))).collect();
        uses.into_iter().for_each(|used| self.set_operand(used.op, used.index, new));
    }

    /// A value to use until its definition exists, and to replace then.
    pub fn placeholder(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, owner: Owner::Pending, first_use: NONE })
    }

    pub fn set_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = ty;
    }

    // The other parts of an op.

    pub fn set_prop<T: PropType>(&mut self, op: Op, prop: Prop<T>, value: T::Value<'_>) {
        self.set_prop_at(op, prop.index, T::encode(&self.cx, value));
    }

    pub fn set_prop_at(&mut self, op: Op, index: usize, value: Option<Attr>) {
        self.props[self.ops[op].first_prop as usize + index] = value;
        self.note(op);
    }

    /// Sets or removes the property or attribute that MLIR calls `name`.
    pub fn set_attr(&mut self, op: Op, name: &str, value: Option<Attr>) {
        match self.ops[op].def.prop_index(name) {
            Some(index) => self.set_prop_at(op, index, value),
            None => self.set_attrs(op, self.ops[op].attrs.with_entry(&self.cx, name, value)),
        }
    }

    /// Sets the dictionary of attributes that are not properties.
    pub fn set_attrs(&mut self, op: Op, dict: Attr) {
        self.ops[op].attrs = dict;
    }

    /// Gives each op and each block argument the location that `change` makes of its own.
    pub fn map_locs(&mut self, mut change: impl FnMut(Loc) -> Loc) {
        let of_ops = self.ops.values_mut().map(|op| &mut op.loc);
        let of_arguments = self.blocks.values_mut().flat_map(|block| &mut block.argument_locs);
        of_ops.chain(of_arguments).for_each(|loc| *loc = change(*loc));
    }

    pub fn set_successor(&mut self, op: Op, index: usize, block: Block) {
        self.extra_mut(op).successors[index] = block;
        self.note(op);
    }

    /// The body of an isolated op.
    pub fn nested_mut(&mut self, op: Op) -> &mut Body {
        self.extra_mut(op).nested.as_deref_mut().expect("the op is isolated")
    }

    /// Exchanges the body of an isolated op, so that it can be edited while this one is read.
    pub fn replace_nested(&mut self, op: Op, body: Option<Box<Body>>) -> Option<Box<Body>> {
        std::mem::replace(&mut self.extra_mut(op).nested, body)
    }

    /// Takes the contents out of an isolated op, as a module that is a copy of the op.
    pub fn lend(&mut self, op: Op) -> Module {
        let mut state = OpState::of(self.op(op));
        state.nested = self.replace_nested(op, None);
        state.operands.clear();
        Module::build(&self.cx, |b| _ = b.insert(&mut state))
    }

    /// Gives an op back what [`Body::lend`] took, and the attributes that its copy has by now.
    pub fn take_back(&mut self, op: Op, mut lent: Module) {
        let copy = lent.op();
        self.props[self.ops[op].first_prop as usize..][..copy.props().len()]
            .copy_from_slice(copy.props());
        self.set_attrs(op, copy.attrs());
        self.ops[op].loc = copy.loc();
        let copy = copy.id;
        self.replace_nested(op, lent.body.replace_nested(copy, None));
    }

    // Regions and blocks.

    /// A region for an [`OpState`].
    pub fn new_region(&mut self) -> Region {
        self.regions.push(RegionData::default())
    }

    /// Adds a region to the op that owns this body.
    pub fn add_root(&mut self) -> Region {
        let region = self.new_region();
        self.roots.push(region);
        region
    }

    /// Adds a region to an op that is not isolated.
    pub fn add_region(&mut self, op: Op) -> Region {
        let region = self.regions.push(RegionData { parent: op.into(), ..RegionData::default() });
        self.extra_mut(op).regions.push(region);
        region
    }

    /// A block that is in no region yet.
    pub fn new_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_block(&mut self, region: Region) -> Block {
        let block = self.new_block();
        self.place_block(block, region, None);
        block
    }

    pub fn add_argument(&mut self, block: Block, ty: Type, loc: Loc) -> Value {
        let value = self.values.push(ValueData { ty, owner: Owner::Block(block), first_use: NONE });
        self.blocks[block].arguments.push(value);
        self.blocks[block].argument_locs.push(loc);
        value
    }

    pub fn remove_argument(&mut self, block: Block, index: usize) {
        let value = self.blocks[block].arguments.remove(index);
        self.blocks[block].argument_locs.remove(index);
        self.values[value].owner = Owner::Pending;
    }

    /// Removes an argument, and has `value` used in its place.
    ///
    /// If `value` is the only result of an op and has no use yet, that op defines the argument
    /// instead, and `value` is gone. So the uses, which may be all over the body, stay as they are.
    pub fn replace_argument(&mut self, block: Block, index: usize, value: Value) {
        let argument = self.blocks[block].arguments[index];
        self.remove_argument(block, index);
        match self.values[value].owner {
            Owner::Op(op) if self.ops[op].results.length == 1 && !self.is_used(value) => {
                self.ops[op].results.start = argument.0;
                self.values[argument].ty = self.ty(value);
                self.values[argument].owner = Owner::Op(op);
                self.values[value].owner = Owner::Pending;
            }
            _ => self.replace_uses(argument, value),
        }
    }

    /// Puts `block` in `region`, before another or at the end, taking it from where it was.
    pub fn place_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        self.detach_block(block);
        let prev = match before {
            Some(next) => std::mem::replace(&mut self.blocks[next].prev, block.into()),
            None => std::mem::replace(&mut self.regions[region].last, block.into()),
        };
        match prev.expand() {
            Some(prev) => self.blocks[prev].next = block.into(),
            None => self.regions[region].first = block.into(),
        }
        let data = &mut self.blocks[block];
        (data.parent, data.prev, data.next) = (region.into(), prev, before.into());
    }

    fn detach_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        let Some(region) = data.parent.take() else { return };
        let prev = data.prev.take();
        let next = data.next.take();
        match prev {
            Some(prev) => self.blocks[prev].next = next.into(),
            None => self.regions[region].first = next.into(),
        }
        match next {
            Some(next) => self.blocks[next].prev = prev.into(),
            None => self.regions[region].last = prev.into(),
        }
    }

    pub fn erase_block(&mut self, block: Block) {
        self.detach_block(block);
        while let Some(op) = self.blocks[block].last.expand() {
            self.erase(op);
        }
    }

    pub fn clear_region(&mut self, region: Region) {
        while let Some(block) = self.regions[region].last.expand() {
            self.erase_block(block);
        }
    }

    /// Moves all blocks of `from` into `to`, before another block or at the end.
    pub fn move_blocks(&mut self, from: Region, to: Region, before: Option<Block>) {
        while let Some(block) = self.regions[from].first.expand() {
            self.place_block(block, to, before);
        }
    }

    /// Moves the ops of `from` to `position`, with `arguments` for its own, and erases it.
    pub fn inline_block(&mut self, from: Block, position: Position, arguments: &[Value]) {
        for (index, &value) in arguments.iter().enumerate() {
            self.replace_uses(self.blocks[from].arguments[index], value);
        }
        while let Some(op) = self.blocks[from].first.expand() {
            self.place(op, position);
        }
        self.detach_block(from);
    }

    /// Moves the ops from `position` on to a new block, which follows the one that they were in.
    pub fn split_block(&mut self, position: Position) -> Block {
        let old = self.blocks[position.block].clone();
        let new = self.new_block();
        self.place_block(new, old.parent.expect("the block is in a region"), old.next.expand());
        let mut next = position.before;
        while let Some(op) = next {
            next = self.ops[op].next.expand();
            self.place(op, Position::end(new));
        }
        new
    }

    // The journal, from which a rewriting loop learns what to look at again.

    /// Starts or stops recording the ops that are created or changed, or whose results lose a use.
    pub fn record_changes(&mut self, on: bool) {
        self.journal = on.then(Vec::new);
    }

    /// The ops recorded since the last call, with repeats, erased ones included.
    pub fn drain_changes(&mut self) -> impl Iterator<Item = Op> {
        self.journal.iter_mut().flat_map(|journal| journal.drain(..))
    }

    #[inline]
    fn note_lost_use(&mut self, value: Value) {
        if let Some(journal) = &mut self.journal
            && let Owner::Op(producer) = self.values[value].owner
        {
            journal.push(producer);
        }
    }

    #[inline]
    pub(super) fn note(&mut self, op: Op) {
        if let Some(journal) = &mut self.journal {
            journal.push(op);
        }
    }
}
