//! What each op on tensors becomes.

use smallvec::SmallVec;
use spirel_dialects::{
    Emit, Mixed, MixedList, Values, arith, bufferization, memref, scf, tensor, ub,
};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::interfaces::{Slice, Structured, ViewMap};
use spirel_ir::types::{Shape, row_major_strides};
use spirel_ir::{Builder, DYNAMIC, Op, OpDef, OpRef, OpState, Result, Trait, Type, Value};

use super::storage::{Ownership, Tensor};
use super::structured::lower_structured;
use super::{Bufferizer, Extent, buffer_type};
use crate::buffers::{
    allocate, buffer_of, copy, fill, for_each_point, insert_slice, load, sizes_of, tensor_of,
};

impl Bufferizer<'_, '_> {
    /// Returns the tensors to release after it.
    pub(super) fn rewrite(&mut self, id: Op) -> Result<Values> {
        let cx = self.b.cx;
        let op = self.b.op(id);
        let gives_tensor = op.result_types().any(|ty| ty.is_tensor(cx));
        let takes_tensor = op.operands().iter().any(|&operand| self.is_tensor(operand));
        let has_regions = op.has_regions() && op.nested().is_none();

        if op.is_structured() {
            self.structured(id)?;
        } else if op.kind() == scf::InParallel::KIND {
            self.put_back_in_parallel(id)?;
        } else if op.kind() == scf::Forall::KIND {
            self.forall(id)?;
        } else if op.def().region_branch.is_some() && op.as_loop().is_some() {
            self.repeat(id)?;
        } else if op.def().region_branch.is_some() {
            return self.branch(id);
        } else if !gives_tensor && !takes_tensor {
            if has_regions {
                self.plain_regions(id)?;
            }
        } else if op.as_call().is_some() {
            self.call(id);
        } else if !op.successors().is_empty() {
            self.jump(id);
        } else if op.is_return() || op.forwarded_operands().is_some() {
            self.hand_over(id);
        } else {
            self.tensor_op(id)?;
        }
        Ok(self.dying_at(id))
    }

    fn tensor_op(&mut self, id: Op) -> Result {
        let op = self.b.op(id);
        let operands = Values::from_slice(op.operands());
        let result = match op.kind() {
            tensor::Extract::KIND => return self.read(id, memref::Load::DEF),
            tensor::Dim::KIND => return self.read(id, memref::Dim::DEF),
            tensor::Rank::KIND => return self.read(id, memref::Rank::DEF),
            arith::Constant::KIND => self.constant(id),
            tensor::Empty::KIND => self.allocate_result(id, &operands),
            ub::Poison::KIND => self.poison(id)?,
            tensor::Splat::KIND => {
                let result = self.allocate_result(id, &operands[1..]);
                fill(&mut self.b, result.buffer, |_, _| operands[0]);
                result
            }
            tensor::Generate::KIND => {
                self.plain_regions(id)?;
                let result = self.allocate_result(id, &operands);
                fill(&mut self.b, result.buffer, |b, point| generate(b, id, point));
                result
            }
            tensor::FromElements::KIND => self.list_elements(id, &operands),
            tensor::Insert::KIND => {
                let insert = tensor::Insert(op);
                let scalar = insert.scalar();
                let indices = Values::from_slice(insert.indices());
                let result = self.writable(id, insert.dest());
                memref::Store::build(&mut self.b, scalar, result.buffer, &indices);
                result
            }
            tensor::ExtractSlice::KIND => self.extract_slice(id),
            tensor::InsertSlice::KIND => self.insert_slice(id),
            tensor::Pad::KIND => self.pad(id)?,
            tensor::Concat::KIND => self.concat(id),
            tensor::Cast::KIND => self.cast(id),
            tensor::CollapseShape::KIND => self.reshape(id, memref::CollapseShape::DEF),
            tensor::ExpandShape::KIND => self.reshape(id, memref::ExpandShape::DEF),
            tensor::Reshape::KIND => self.reshape(id, memref::Reshape::DEF),
            bufferization::AllocTensor::KIND => match bufferization::AllocTensor(op).copy() {
                Some(original) => self.duplicate(original),
                None => {
                    let sizes = Values::from_slice(bufferization::AllocTensor(op).dynamic_sizes());
                    self.allocate_result(id, &sizes)
                }
            },
            bufferization::ToTensor::KIND => self.snapshot_of_memref(id)?,
            bufferization::ToBuffer::KIND => return self.give_buffer(id),
            bufferization::MaterializeInDestination::KIND => return self.materialize(id),
            _ if op.as_access().is_some() && !op.has_regions() => return self.access(id),
            _ if op.has(Trait::Elementwise) || changes_only_elements(op) => {
                return self.elementwise(id);
            }
            _ if let Some(result) = self.other_view(id) => result,
            _ if self.extent == (Extent::TensorsOnly { allows_unknown_ops: true })
                && !self.b.op(id).has_regions() =>
            {
                self.keep_on_tensors(id);
                return Ok(());
            }
            _ => return Err(self.b.op(id).error("cannot be run on tensors; give it memrefs")),
        };
        self.finish(id, &[result]);
        Ok(())
    }

    /// Puts conversions from and to buffers around an op that is not known.
    fn keep_on_tensors(&mut self, op: Op) {
        let cx = self.b.cx;
        let mut state = OpState::of(self.b.op(op));
        for operand in &mut state.operands {
            let Some(&Tensor { buffer, storage, .. }) = self.tensors.get(operand) else { continue };
            // Its results may be views of its operands.
            self.storages.pin(storage);
            let ty = self.b.ty(*operand);
            let ty = ty.as_memref(cx).map_or(ty, |it| cx.tensor_type(&it.shape, it.element));
            *operand = tensor_of(&mut self.b, ty, buffer);
        }
        let copy = self.b.insert(&mut state);
        for (old, new) in self.b.op(op).results().zip(self.b.op(copy).results()) {
            if self.b.ty(old).is_tensor(cx) {
                let buffer = buffer_of(&mut self.b, new, true);
                let storage = self.storages.add(Ownership::ReadOnly, None);
                self.define(old, Tensor { buffer, storage, is_whole: true });
            } else {
                self.b.replace_uses(old, new);
            }
        }
        self.replaced.push(op);
    }

    /// An op that is known only by its interface, as a slice or a permutation of its source.
    fn other_view(&mut self, op: Op) -> Option<Tensor> {
        let result = self.b.op(op).results().next()?;
        let view = self.b.alias(result)?;
        let source = *self.tensors.get(&view.source)?;
        match view.map() {
            ViewMap::Slice(slice) => {
                let buffer = subview(&mut self.b, source.buffer, &slice);
                Some(Tensor { buffer, is_whole: false, ..source })
            }
            ViewMap::Permute(dims) => {
                let source_sizes = sizes_of(&mut self.b, source.buffer);
                let sizes: MixedList = dims.iter().map(|&dim| source_sizes[dim]).collect();
                let copy = self.allocate_sized(self.b.ty(result), &sizes);
                fill(&mut self.b, copy.buffer, |b, point| {
                    let mut indices = Values::from_slice(point);
                    dims.iter().zip(point).for_each(|(&dim, &index)| indices[dim] = index);
                    load(b, source.buffer, &indices)
                });
                Some(copy)
            }
            _ => None,
        }
    }

    fn finish(&mut self, op: Op, results: &[Tensor]) {
        for (value, &tensor) in self.b.op(op).results().zip(results) {
            self.define(value, tensor);
        }
        self.replaced.push(op);
    }

    /// The parts of `op` as an op of the kind `def`, with buffers for its tensors.
    fn twin(&self, op: Op, def: &'static OpDef) -> OpState {
        let mut state = OpState { def, ..OpState::of(self.b.op(op)) };
        state.props.resize(def.props.len(), None);
        for operand in &mut state.operands {
            *operand = self.buffer(*operand);
        }
        state
    }

    /// Replaces an op that gives no tensor by its twin in the memref dialect.
    fn read(&mut self, op: Op, def: &'static OpDef) -> Result {
        let mut state = self.twin(op, def);
        let twin = self.b.insert(&mut state);
        for (old, new) in self.b.op(op).results().zip(self.b.op(twin).results()) {
            self.b.replace_uses(old, new);
        }
        self.replaced.push(op);
        Ok(())
    }

    /// An op of the vector dialect that takes a memref as it does a tensor.
    fn access(&mut self, op: Op) -> Result {
        let def = self.b.op(op).def();
        let Some(position) = self.b.op(op).destination_range().next() else {
            return self.read(op, def);
        };
        let result = self.writable(op, self.b.op(op).operand(position));
        let mut state = self.twin(op, def);
        state.operands[position] = result.buffer;
        state.results.clear();
        self.b.insert(&mut state);
        self.finish(op, &[result]);
        Ok(())
    }

    fn result_buffer_type(&self, op: Op) -> Type {
        buffer_type(self.b.cx, self.b.op(op).result_type())
    }

    fn allocate_result(&mut self, op: Op, open_sizes: &[Value]) -> Tensor {
        let ty = self.result_buffer_type(op);
        let buffer = memref::Alloc::build(&mut self.b, ty, open_sizes, &[]);
        self.owned(buffer)
    }

    fn allocate_sized(&mut self, ty: Type, sizes: &[Mixed]) -> Tensor {
        let ty = buffer_type(self.b.cx, ty);
        let buffer = allocate(&mut self.b, ty, sizes);
        self.owned(buffer)
    }

    fn constant(&mut self, op: Op) -> Tensor {
        let ty = self.result_buffer_type(op);
        let name = self.constants.name(self.b.cx, ty, arith::Constant(self.b.op(op)).value());
        let buffer = memref::GetGlobal::build(&mut self.b, ty, name);
        Tensor { buffer, storage: self.storages.add(Ownership::ReadOnly, None), is_whole: true }
    }

    fn poison(&mut self, op: Op) -> Result<Tensor> {
        let ty = self.b.op(op).result_type();
        let rank =
            ty.rank(self.b.cx).ok_or_else(|| self.b.op(op).error("needs a ranked tensor"))?;
        // Even its sizes are poison, so any will do.
        Ok(self.allocate_sized(ty, &MixedList::from_elem(Mixed::Static(0), rank)))
    }

    fn list_elements(&mut self, op: Op, elements: &[Value]) -> Tensor {
        let result = self.allocate_result(op, &[]);
        let shape = self.b.ty(result.buffer).shape(self.b.cx).expect("its shape is static");
        let strides = row_major_strides(shape);
        for (number, &element) in (0..).zip(elements) {
            let indices = shape.iter().zip(&strides).map(|(size, stride)| number / stride % size);
            let indices: Values = indices.map(|index| self.b.index(index)).collect();
            memref::Store::build(&mut self.b, element, result.buffer, &indices);
        }
        result
    }

    fn extract_slice(&mut self, op: Op) -> Tensor {
        let extract = tensor::ExtractSlice(self.b.op(op));
        let source = extract.source();
        let result = extract.result();
        let slice = tensor::slice_of(extract.0, result);
        let whole = self.tensors[&source];
        let buffer = subview(&mut self.b, whole.buffer, &slice);
        let mut storage = whole.storage;
        if self
            .origins
            .put_back_by(result)
            .is_some_and(|insert| self.is_set_aside(source, op, insert))
        {
            storage = self.storages.add(Ownership::Lent, Some(whole.storage));
            self.in_place_slices.insert(result, storage);
        }
        Tensor { buffer, storage, is_whole: false }
    }

    /// Whether nothing looks at `whole` between `extract` and `insert`, after which it is dead. The
    /// slice between them can then be updated where it lies.
    fn is_set_aside(&self, whole: Value, extract: Op, insert: Op) -> bool {
        let storage = self.tensors[&whole].storage;
        let is_dead_after = match self.storages.ownership(storage) {
            Ownership::ReadOnly => false,
            Ownership::Shared => {
                let terminator = self.b.op(insert).parent().and_then(OpRef::block);
                terminator.map(|block| block.id) == self.b.op(extract).block().map(|block| block.id)
            }
            Ownership::Owned(_) | Ownership::Lent => self.dying_at(insert).contains(&whole),
        };
        let here = self.b.op(extract).block().map(|block| block.id);
        let is_here = |op: OpRef| op.block().map(|block| block.id) == here;
        let is_harmless = |user: OpRef| {
            [extract, insert].contains(&user.id)
                // It is on another path, as in the other arm of a branch.
                || !is_here(user) && !user.ancestors().any(is_here)
                || user.kind() == tensor::Dim::KIND
                || self.is_done.get(user.id.index()).is_none_or(|&is_done| is_done)
        };
        is_dead_after
            && self.storages.is_held_by(storage, 1)
            && self.b.users(whole).all(is_harmless)
    }

    /// Whether what `insert` puts back was updated in place, so that there is nothing to copy.
    pub(super) fn is_in_its_place(&self, insert: Op) -> bool {
        let part = self.b.op(insert).operand(0);
        let slice = self.origins.first(part);
        self.in_place_slices.contains_key(&slice)
            && self.origins.put_back_by(slice) == Some(insert)
            && self.buffer(part) == self.buffer(slice)
    }

    fn insert_slice(&mut self, op: Op) -> Tensor {
        let insert = tensor::InsertSlice(self.b.op(op));
        let part = insert.source();
        let whole = insert.dest();
        let slice = tensor::slice_of(insert.0, part);
        if self.is_in_its_place(op) {
            // What is left of the slice now shares its elements with the result.
            self.storages.make_read_only(self.in_place_slices[&self.origins.first(part)]);
            return self.tensors[&whole];
        }
        let result = self.writable(op, whole);
        let part = self.buffer(part);
        insert_slice(&mut self.b, &slice, part, result.buffer);
        result
    }

    fn pad(&mut self, op: Op) -> Result<Tensor> {
        self.plain_regions(op)?;
        let pad = tensor::Pad(self.b.op(op));
        let ty = pad.result_type();
        let [low, high] = pad.borders();
        let source = self.buffer(pad.source());
        let source_sizes = sizes_of(&mut self.b, source);
        let mut sizes = MixedList::new();
        for (dim, &size) in source_sizes.iter().enumerate() {
            let borders = self.b.add(low[dim], high[dim]);
            sizes.push(self.b.add(size, borders));
        }
        let result = self.allocate_sized(ty, &sizes);
        fill(&mut self.b, result.buffer, |b, point| generate(b, op, point));
        insert_slice(&mut self.b, &dense_box(low, source_sizes), source, result.buffer);
        Ok(result)
    }

    fn concat(&mut self, op: Op) -> Tensor {
        let concat = tensor::Concat(self.b.op(op));
        let ty = concat.result_type();
        let dim = concat.dim() as usize;
        let parts: Values = concat.inputs().iter().map(|&part| self.buffer(part)).collect();
        let mut boxes = Vec::with_capacity(parts.len());
        let mut end = Mixed::Static(0);
        for &part in &parts {
            let sizes = sizes_of(&mut self.b, part);
            let mut offsets = MixedList::from_elem(Mixed::Static(0), sizes.len());
            offsets[dim] = end;
            end = self.b.add(end, sizes[dim]);
            boxes.push(dense_box(offsets, sizes));
        }
        let mut sizes = boxes[0].sizes.clone();
        sizes[dim] = end;
        let result = self.allocate_sized(ty, &sizes);
        for (&part, slice) in parts.iter().zip(&boxes) {
            insert_slice(&mut self.b, slice, part, result.buffer);
        }
        result
    }

    fn cast(&mut self, op: Op) -> Tensor {
        let cx = self.b.cx;
        let source = self.b.op(op).operand(0);
        let mut ty = self.result_buffer_type(op);
        let mut tensor = self.tensors[&source];
        match (ty.as_memref(cx), self.b.ty(tensor.buffer).as_memref(cx)) {
            (Some(wanted), Some(current)) => {
                ty = cx.memref_type(&wanted.shape, wanted.element, current.layout, None);
            }
            // Whoever gives it a rank again expects no layout.
            _ => tensor = self.packed(source),
        }
        if ty != self.b.ty(tensor.buffer) {
            tensor.buffer = self.b.simple(memref::Cast::DEF, ty, &[tensor.buffer]);
        }
        tensor
    }

    fn reshape(&mut self, op: Op, def: &'static OpDef) -> Tensor {
        let source = self.packed(self.b.op(op).operand(0));
        let mut state = self.twin(op, def);
        state.operands[0] = source.buffer;
        state.results[0] = self.result_buffer_type(op);
        let view = self.b.insert(&mut state);
        Tensor { buffer: self.b.op(view).result(0), ..source }
    }

    /// The memref may be written to later, and the tensor must not change with it.
    fn snapshot_of_memref(&mut self, op: Op) -> Result<Tensor> {
        let memref = self.b.op(op).operand(0);
        let ty = self.b.op(op).result_type();
        if ty.rank(self.b.cx).is_none() {
            let storage = self.storages.add(Ownership::ReadOnly, None);
            return Ok(Tensor { buffer: memref, storage, is_whole: true });
        }
        let sizes = sizes_of(&mut self.b, memref);
        let result = self.allocate_sized(ty, &sizes);
        copy(&mut self.b, memref, result.buffer);
        Ok(result)
    }

    /// The program gets a buffer of its own, which it may write to or free.
    fn give_buffer(&mut self, op: Op) -> Result {
        let cx = self.b.cx;
        let ty = self.b.op(op).result_type();
        let mut buffer = self.take(op, self.b.op(op).operand(0));
        if let (Some(wanted), Some(current)) = (ty.as_memref(cx), self.b.ty(buffer).as_memref(cx))
            && wanted.space != current.space
        {
            let in_space = cx.memref_type(&current.shape, current.element, None, wanted.space);
            buffer = self.b.simple(memref::MemorySpaceCast::DEF, in_space, &[buffer]);
        }
        if self.b.ty(buffer) != ty {
            buffer = self.b.simple(memref::Cast::DEF, ty, &[buffer]);
        }
        let result = self.b.op(op).result(0);
        self.b.replace_uses(result, buffer);
        self.replaced.push(op);
        Ok(())
    }

    fn materialize(&mut self, op: Op) -> Result {
        let materialize = bufferization::MaterializeInDestination(self.b.op(op));
        let source = materialize.source();
        let destination = materialize.dest();
        if !self.is_tensor(destination) {
            let source = self.buffer(source);
            copy(&mut self.b, source, destination);
            self.replaced.push(op);
            return Ok(());
        }
        let result = self.overwritable(op, destination, 1);
        let source = self.buffer(source);
        copy(&mut self.b, source, result.buffer);
        self.finish(op, &[result]);
        Ok(())
    }

    /// Like [`Self::writable`], for an op that writes all elements and reads none.
    fn overwritable(&mut self, op: Op, tensor: Value, uses: usize) -> Tensor {
        if self.may_overwrite(op, tensor, uses) {
            self.tensors[&tensor]
        } else {
            self.allocate_like(tensor)
        }
    }

    fn structured(&mut self, id: Op) -> Result {
        let op = self.b.op(id);
        let structured = Structured::of(op)?;
        let operands = Values::from_slice(op.operands());
        let mut outputs = SmallVec::<[_; 2]>::new();
        for position in
            op.destination_range().filter(|&position| self.is_tensor(operands[position]))
        {
            // An input may share the buffer if each iteration reads only the element that it writes.
            let map = &structured.maps[position];
            let is_one_to_one = map.is_identity(self.b.cx);
            let same_inputs = (0..structured.inputs.len()).filter(|&input| {
                is_one_to_one
                    && operands[input] == operands[position]
                    && structured.maps[input] == *map
            });
            outputs.push((position, 1 + same_inputs.count(), structured.overwrites(position)));
        }

        let mut results = SmallVec::<[Tensor; 2]>::new();
        let mut buffers: Values = operands.iter().map(|&operand| self.buffer(operand)).collect();
        for (position, uses, is_overwritten) in outputs {
            let output = operands[position];
            let result = if is_overwritten || self.may_overwrite(id, output, uses) {
                self.overwritable(id, output, uses)
            } else {
                self.duplicate(output)
            };
            buffers[position] = result.buffer;
            results.push(result);
        }
        self.plain_regions(id)?;
        self.b.set_operands(id, &buffers);
        if self.extent != Extent::Whole {
            copy_without_results(&mut self.b, id);
            self.finish(id, &results);
            return Ok(());
        }
        let outputs = self.b.op(id).destination_range();
        let may_overlap = outputs.into_iter().any(|position| {
            !self.is_tensor(operands[position])
                && self.overlap.may_overlap(&self.b, buffers[position])
        });
        lower_structured(&mut self.b, id, may_overlap)?;
        self.finish(id, &results);
        Ok(())
    }

    fn elementwise(&mut self, op: Op) -> Result {
        let cx = self.b.cx;
        let this = self.b.op(op);
        let shaped = this.operands().iter().find(|&&operand| self.is_tensor(operand));
        let shaped = shaped.map(|&operand| self.buffer(operand));
        let Some(shaped) = shaped.filter(|&buffer| self.b.ty(buffer).rank(cx).is_some()) else {
            return Err(this.error("needs a ranked tensor to be run"));
        };
        let mut state = self.twin(op, this.def());
        let sizes = sizes_of(&mut self.b, shaped);
        let results: SmallVec<[Tensor; 2]> =
            state.results.iter().map(|&ty| self.allocate_sized(ty, &sizes)).collect();
        for_each_point(&mut self.b, &sizes, |b, point| {
            for operand in &mut state.operands {
                if b.ty(*operand).is_memref(cx) {
                    *operand = load(b, *operand, point);
                }
            }
            for ty in &mut state.results {
                *ty = ty.element(cx).expect("it gives tensors");
            }
            let scalar = b.insert(&mut state);
            for (value, result) in b.results_of(scalar).into_iter().zip(&results) {
                memref::Store::build(b, value, result.buffer, point);
            }
        });
        self.finish(op, &results);
        Ok(())
    }
}

/// Builds a structured op like `op`, which has buffers by now, and gives it the region of that.
fn copy_without_results(b: &mut Builder, op: Op) {
    let mut state = OpState::of(b.op(op));
    state.results.clear();
    let copy = b.insert(&mut state);
    let [from, to] = [op, copy].map(|op| b.op(op).region(0).id);
    b.move_blocks(from, to, None);
}

/// Whether it is a cast between tensors of one shape, as from unsigned to signless elements.
fn changes_only_elements(op: OpRef) -> bool {
    let cx = op.cx();
    op.kind() == UnrealizedCast::KIND
        && op.operands().len() == 1
        && op.results().len() == 1
        && op.result_type().is_tensor(cx)
        && op.operand_type(0).shape(cx) == op.result_type().shape(cx)
}

/// A slice with steps of 1 that drops no dimension.
fn dense_box(offsets: MixedList, sizes: MixedList) -> Slice {
    let rank = sizes.len();
    let strides = MixedList::from_elem(Mixed::Static(1), rank);
    Slice { offsets, sizes, strides, kept: (0..rank).collect() }
}

fn subview(b: &mut Builder, whole: Value, slice: &Slice) -> Value {
    let cx = b.cx;
    let source = b.ty(whole).as_memref(cx).expect("a sliced tensor is ranked");
    let numbers = |list: &[Mixed]| -> Shape {
        list.iter().map(|number| number.as_static().unwrap_or(DYNAMIC)).collect()
    };
    let strides = source.strides(cx).expect("the buffer of a tensor has strides");
    let layout =
        memref::SubView::layout(&strides, &numbers(&slice.offsets), &numbers(&slice.strides));
    let kept_strides: Shape = slice.kept.iter().map(|&dim| layout.strides[dim]).collect();
    let layout = cx.strided_layout(layout.offset, &kept_strides);
    let ty = cx.memref_type(&numbers(&slice.kept_sizes()), source.element, Some(layout), None);
    memref::SubView::build_mixed(b, ty, whole, [&slice.offsets, &slice.sizes, &slice.strides])
}

/// Moves the region of a `tensor.generate` or `tensor.pad` here, and returns what it yields.
fn generate(b: &mut Builder, op: Op, point: &[Value]) -> Value {
    let block = b.op(op).region(0).block();
    let terminator = block.last().expect("a block has a terminator").id;
    let block = block.id;
    let here = b.position;
    b.inline_block(block, here, point);
    let value = b.op(terminator).operand(0);
    b.erase(terminator);
    value
}
