//! Tensors as memrefs with no layout.
//!
//! No buffer changes once another op can see it. An op that updates a tensor writes to a copy,
//! unless it is the only user of a buffer that was allocated in its own block.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::{Emit, Values};
use spirel_dialects::{Mixed, arith, memref, scf, tensor, ub};
use spirel_ir::interfaces::{Slice, Structured, ViewMap};
use spirel_ir::types::TypeList;
use spirel_ir::{
    Attr, Body, Builder, Context, Op, OpDef, OpRef, OpState, Result, SymbolTable, Trait, Type,
    TypeData, Value,
};

use crate::buffers::{allocate, fill, for_each_point, load, sizes_of};
use crate::linalg::lower_structured;
use crate::slice::{extract, insert_slice};

const NEEDS_MEMREFS: &str = "cannot be run on tensors; give it memrefs";

/// The constants of a module that have become globals.
struct Constants {
    symbols: SymbolTable,
    names: FxHashMap<Attr, Attr>,
    added: Vec<(Attr, Type, Attr)>,
}

struct Bufferizer<'a, 'b> {
    b: Builder<'a>,
    constants: &'b mut Constants,
    /// The operands that are the only use of a tensor of their own block, before any was rewritten.
    sole_uses: FxHashSet<(Op, usize)>,
    /// The buffers that stand for just one tensor.
    unshared: FxHashSet<Value>,
}

fn buffer_type(cx: &Context, ty: Type) -> Type {
    match ty.data(cx) {
        TypeData::Tensor { shape, element, .. } => cx.memref_type(shape, *element, None, None),
        TypeData::UnrankedTensor(element) => {
            cx.intern_type(TypeData::UnrankedMemRef { element: *element, space: None })
        }
        _ => ty,
    }
}

/// Rids the `functions` of `module` of tensors and of linalg.
pub fn bufferize(cx: &Context, module: &mut Body, functions: &[Op]) -> Result {
    let needs_work = |op: Op| {
        let function = module.op(op);
        let mut found = false;
        function.walk_deep(&mut |op| {
            found |= op.is_structured() || op.result_types().any(|ty| ty.is_tensor(cx))
        });
        found
            || function
                .signature()
                .is_some_and(|ty| ty.inputs.iter().chain(&ty.results).any(|ty| ty.is_tensor(cx)))
    };
    let needed =
        cx.map_parallel(functions.to_vec(), module.weight(), |op| needs_work(op).then_some(op));
    let mut constants = Constants {
        symbols: SymbolTable::of(module),
        names: FxHashMap::default(),
        added: Vec::new(),
    };
    for function in needed.into_iter().flatten() {
        if let Some(signature) = module.op(function).signature() {
            let [inputs, results] = [&signature.inputs, &signature.results]
                .map(|types| types.iter().map(|&ty| buffer_type(cx, ty)).collect::<TypeList>());
            module.set_attr(
                function,
                "function_type",
                Some(cx.type_attr(cx.function_type(&inputs, &results))),
            );
        }
        bufferize_body(cx, module.nested_mut(function), &mut constants)?;
        let b = &mut Builder::before(cx, module, function);
        for (name, ty, value) in constants.added.drain(..) {
            let global = memref::Global::build(b, name, ty);
            b.set(global, memref::Global::PROPS.sym_visibility, Some(cx.string("private")));
            b.set(global, memref::Global::PROPS.initial_value, Some(value));
            b.set(global, memref::Global::PROPS.constant, true);
        }
    }
    Ok(())
}

fn bufferize_body(cx: &Context, body: &mut Body, constants: &mut Constants) -> Result {
    let Some(entry) = body.entry().map(|entry| entry.id) else { return Ok(()) };
    let is_involved = |op: OpRef| {
        op.is_structured() || op.operand_types().chain(op.result_types()).any(|ty| ty.is_tensor(cx))
    };
    let ops: Vec<_> = body.all_ops().into_iter().filter(|&op| is_involved(body.op(op))).collect();
    let is_sole = |&(op, at): &(Op, usize)| {
        let value = body.op(op).operand(at);
        let op = body.op(op);
        body.has_one_use(value)
            && body.defining_block(value).map(|block| block.id) == op.block().map(|block| block.id)
    };
    let sole_uses = ops
        .iter()
        .flat_map(|&op| (0..body.op(op).operands().len()).map(move |at| (op, at)))
        .filter(is_sole)
        .collect();
    body.values().for_each(|value| body.set_type(value, buffer_type(cx, body.ty(value))));
    let mut bufferizer = Bufferizer {
        b: Builder::at_end(cx, body, entry),
        constants,
        sole_uses,
        unshared: FxHashSet::default(),
    };
    ops.into_iter().try_for_each(|op| bufferizer.rewrite(op))
}

impl Bufferizer<'_, '_> {
    fn rewrite(&mut self, id: Op) -> Result {
        self.b.go_before(id);
        let op = self.b.op(id);
        let operands = Values::from_slice(self.b.op(id).operands());
        let destination = op.destination_range().start;
        let result = match op.kind() {
            tensor::Extract::KIND => return self.become_op(id, memref::Load::DEF),
            tensor::Dim::KIND => return self.become_op(id, memref::Dim::DEF),
            scf::Forall::KIND => return self.forall(id),
            arith::Constant::KIND => {
                let ty = op.result_type();
                let value = arith::Constant(op).value();
                let name = self.constants.name(self.b.cx, ty, value);
                let global = memref::GetGlobal::build(&mut self.b, ty, name);
                self.b.replace_op(id, &[global]);
                return Ok(());
            }
            tensor::Empty::KIND => self.allocate_result(id, &operands),
            tensor::Splat::KIND => {
                let buffer = self.allocate_result(id, &operands[1..]);
                fill(&mut self.b, buffer, |_, _| operands[0]);
                buffer
            }
            tensor::Generate::KIND => {
                let buffer = self.allocate_result(id, &operands);
                fill(&mut self.b, buffer, |b, point| generate(b, id, point));
                buffer
            }
            tensor::FromElements::KIND => self.gather_elements(id, &operands),
            tensor::Insert::KIND => {
                let buffer = self.writable(id, destination, true);
                memref::Store::build(&mut self.b, operands[0], buffer, &operands[2..]);
                buffer
            }
            tensor::InsertSlice::KIND => {
                let slice = tensor::slice_of(op, operands[0]);
                let buffer = self.writable(id, destination, true);
                insert_slice(&mut self.b, slice, operands[0], buffer);
                buffer
            }
            tensor::ParallelInsertSlice::KIND => {
                let slice = tensor::slice_of(op, operands[0]);
                let terminator = op.parent().map_or(id, |parent| parent.id);
                self.b.go_before(terminator);
                insert_slice(&mut self.b, slice, operands[0], operands[1]);
                self.b.erase(id);
                return Ok(());
            }
            tensor::Pad::KIND => self.pad(id),
            _ if op.def().view_like.is_some() => return self.view(id),
            _ if op.is_structured() => return self.structured(id),
            arith::Select::KIND if op.operand_type(0) == Type::I1 => return Ok(()),
            _ if op.has(Trait::Elementwise) => return self.elementwise(id, &operands),
            _ if only_passes_on(op) => return Ok(()),
            _ => return Err(op.error(NEEDS_MEMREFS)),
        };
        self.finish(id, &[result]);
        Ok(())
    }

    fn finish(&mut self, op: Op, buffers: &[Value]) {
        for (result, &buffer) in self.b.op(op).results().zip(buffers) {
            self.unshared.insert(buffer);
            self.b.replace_uses(result, buffer);
        }
        self.b.erase(op);
    }

    /// Replaces an op by its twin in the memref dialect.
    fn become_op(&mut self, id: Op, def: &'static OpDef) -> Result {
        let mut state = OpState { def, ..OpState::of(self.b.op(id)) };
        state.props.resize(def.props.len(), None);
        let twin = self.b.insert(&mut state);
        let results = self.b.results_of(twin);
        self.b.replace_op(id, &results);
        Ok(())
    }

    /// A view that keeps the elements packed shares the buffer of its source. Any other is a copy,
    /// as buffers have no layouts here.
    fn view(&mut self, id: Op) -> Result {
        let b = &mut self.b;
        let unsupported = |b: &Builder| b.op(id).error(NEEDS_MEMREFS);
        for result in b.op(id).results() {
            let alias = b.alias(result).ok_or_else(|| unsupported(b))?;
            let source = alias.source;
            let map = alias.map();
            let ty = b.ty(result);
            let buffer = match map {
                ViewMap::Identity => memref::Cast::build(b, ty, source),
                ViewMap::Collapse { groups } => memref::CollapseShape::build(b, ty, source, groups),
                ViewMap::Expand { groups, sizes } => {
                    let (constants, operands) = Mixed::split(&sizes);
                    memref::ExpandShape::build(b, ty, source, &operands, groups, &constants)
                }
                _ => {
                    let map = map.index_map().ok_or_else(|| unsupported(b))?;
                    let copy = extract(b, ty, source, &map);
                    self.unshared.insert(copy);
                    copy
                }
            };
            b.replace_uses(result, buffer);
        }
        b.erase(id);
        Ok(())
    }

    fn allocate_result(&mut self, op: Op, open_sizes: &[Value]) -> Value {
        let ty = self.b.op(op).result_type();
        memref::Alloc::build(&mut self.b, ty, open_sizes, &[])
    }

    /// A buffer that `op` may write in place of its operand `at`, with the same contents if those
    /// are `needed`.
    fn writable(&mut self, op: Op, at: usize, needed: bool) -> Value {
        let original = self.b.op(op).operand(at);
        let b = &mut self.b;
        if self.sole_uses.contains(&(op, at)) && self.unshared.remove(&original) {
            return original;
        }
        let sizes = sizes_of(b, original);
        let copy = allocate(b, b.ty(original), &sizes);
        if needed {
            fill(b, copy, |b, point| load(b, original, point));
        }
        copy
    }

    fn gather_elements(&mut self, op: Op, elements: &[Value]) -> Value {
        let buffer = self.allocate_result(op, &[]);
        let shape = self.b.ty(buffer).shape(self.b.cx).unwrap_or_default();
        let strides = spirel_ir::types::row_major_strides(shape);
        for (number, &element) in (0..).zip(elements) {
            let indices: Values = shape
                .iter()
                .zip(&strides)
                .map(|(size, stride)| self.b.index(number / stride % size))
                .collect();
            memref::Store::build(&mut self.b, element, buffer, &indices);
        }
        buffer
    }

    fn pad(&mut self, id: Op) -> Value {
        let pad = tensor::Pad(self.b.op(id));
        let source = pad.source();
        let ty = pad.result_type();
        let [low, high] = pad.borders();
        let b = &mut self.b;
        let inner = sizes_of(b, source);
        let sizes: Vec<_> = (0..inner.len())
            .map(|dim| {
                [low[dim], high[dim]].into_iter().fold(inner[dim], |sum, border| b.add(sum, border))
            })
            .collect();
        let buffer = allocate(b, ty, &sizes);
        let rank = inner.len();
        fill(b, buffer, |b, point| generate(b, id, point));
        let strides = std::iter::repeat_n(Mixed::Static(1), rank).collect();
        let inside = Slice { offsets: low, sizes: inner, strides, kept: (0..rank).collect() };
        insert_slice(b, inside, source, buffer);
        buffer
    }

    fn structured(&mut self, id: Op) -> Result {
        let op = self.b.op(id);
        let structured = Structured::of(op)?;
        let tensor_outputs = op.destination_range().take(op.results().len());
        let outputs: Vec<_> = tensor_outputs.map(|at| (at, structured.overwrites(at))).collect();
        let mut buffers = Values::new();
        for (at, is_overwritten) in outputs {
            let buffer = self.writable(id, at, !is_overwritten);
            self.b.set_operand(id, at, buffer);
            buffers.push(buffer);
        }
        lower_structured(&mut self.b, id)?;
        self.finish(id, &buffers);
        Ok(())
    }

    fn elementwise(&mut self, id: Op, operands: &[Value]) -> Result {
        let b = &mut self.b;
        let mut state = OpState::of(b.op(id));
        let shaped = operands.iter().copied().find(|&operand| b.ty(operand).is_memref(b.cx));
        let sizes = shaped.map(|operand| sizes_of(b, operand)).unwrap_or_default();
        let buffers: Values = state.results.iter().map(|&ty| allocate(b, ty, &sizes)).collect();
        for_each_point(b, &sizes, |b, point| {
            state.operands =
                operands
                    .iter()
                    .map(|&operand| {
                        if b.ty(operand).is_memref(b.cx) {
                            load(b, operand, point)
                        } else {
                            operand
                        }
                    })
                    .collect();
            state.results.iter_mut().for_each(|ty| *ty = ty.element(b.cx).unwrap_or(*ty));
            let scalar = b.insert(&mut state);
            b.results_of(scalar)
                .into_iter()
                .zip(&buffers)
                .for_each(|(value, &buffer)| _ = memref::Store::build(b, value, buffer, point));
        });
        self.finish(id, &buffers);
        Ok(())
    }

    /// The iterations write their slices straight into the shared buffers.
    fn forall(&mut self, id: Op) -> Result {
        let forall = scf::Forall(self.b.op(id));
        let mut state = OpState::of(self.b.op(id));
        let block = forall.contents().block().id;
        let counters = forall.induction_vars().len();
        let first = forall.destination_range().start;
        let buffers: Values =
            (first..state.operands.len()).map(|at| self.writable(id, at, true)).collect();
        for (at, &buffer) in buffers.iter().enumerate().rev() {
            let shared = self.b.block(block).arguments()[counters + at];
            self.b.replace_uses(shared, buffer);
            self.b.remove_argument(block, counters + at);
        }
        state.operands.truncate(first);
        state.results.clear();
        state.segments[3] = 0;
        let new = self.b.insert(&mut state);
        let region = self.b.op(new).region(0).id;
        self.b.place_block(block, region, None);
        self.finish(id, &buffers);
        Ok(())
    }
}

/// Whether `op` does nothing with its tensors but hand them on, which it can do with buffers too.
fn only_passes_on(op: OpRef) -> bool {
    op.def().region_branch.is_some()
        || op.as_loop().is_some()
        || op.called_symbol().is_some()
        || op.has(Trait::Terminator)
        || op.kind() == ub::Poison::KIND
}

/// Moves the region of a `tensor.generate` or `tensor.pad` here, and returns what it yields.
fn generate(b: &mut Builder, op: Op, point: &[Value]) -> Value {
    let block = b.op(op).region(0).block();
    let here = b.position;
    let end = block.last().expect("a block has a terminator").id;
    let block = block.id;
    b.inline_block(block, here, point);
    let value = b.op(end).operand(0);
    b.erase(end);
    value
}

impl Constants {
    fn name(&mut self, cx: &Context, ty: Type, value: Attr) -> Attr {
        let first = self.names.len();
        *self.names.entry(value).or_insert_with(|| {
            let candidates =
                (0..).map(|attempt| cx.string(&format!("constant_{first}{}", "_".repeat(attempt))));
            let name = candidates
                .into_iter()
                .find(|&name| self.symbols.get(name).is_none())
                .expect("there is a free name");
            self.added.push((name, ty, value));
            name
        })
    }
}
