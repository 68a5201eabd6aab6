//! Folds all views into the accesses through them, which then index flat buffers.

mod buffers;
mod carry;
mod descriptor;
mod lanes;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirel_dialects::ToValue;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Values};
use spirel_dialects::{Mixed, MixedList, gpu, memref, scf, ub};
use spirel_ir::grammar::StorageClass;
use spirel_ir::{
    Body, Builder, Context, DYNAMIC, Mapping, Op, OpRef, Position, Result, Type, Value, ensure,
};

use self::buffers::{Families, flatten_definition};
pub use self::buffers::{flat_type, global_class, storage_class};
use self::descriptor::Descriptor;
pub use self::descriptor::{packed_strides, static_layout};
pub(crate) use self::lanes::expose_lanes;

/// Each more buffer that an access may go to is another branch around it.
const MOST_CHOICES: usize = 64;

struct Flattener<'a> {
    b: Builder<'a>,
    families: Families,
    descriptors: FxHashMap<Value, Rc<Descriptor>>,
}

/// The memrefs among the arguments must be flat buffers or images. The only view of an image must be
/// one of all of it, which gives its sizes.
pub(crate) fn flatten(cx: &Context, body: &mut Body) -> Result {
    let Some(start) = body.entry().map(|entry| Position::start(body, entry.id)) else {
        return Ok(());
    };
    let is_memref = |value| !body.ty(value).is_fixed() && body.ty(value).is_memref(cx);
    let mut ops = Vec::new();
    body.walk(&mut |op| {
        if op.operands().iter().copied().any(is_memref) || op.results().any(is_memref) {
            ops.push(op.id);
        }
    });
    let b = Builder { position: start, ..Builder::at_end(cx, body, start.block) };
    let mut flattener =
        Flattener { b, families: Families::default(), descriptors: FxHashMap::default() };
    ops.iter().for_each(|&op| flattener.families.connect(flattener.b.op(op)));

    for argument in Values::from_slice(flattener.b.block(start.block).arguments()) {
        if flattener.is_memref(argument) {
            let zero = Mixed::Static(0);
            let one = MixedList::from_slice(&[Mixed::Static(1)]);
            flattener.add_buffer(
                argument,
                argument,
                Descriptor { buffer: zero, offset: zero, sizes: one.clone(), strides: one },
            );
        }
    }
    // Any access may choose among buffers that are defined anywhere, so they all come first.
    let is_definition = |op: OpRef| {
        matches!(op.kind(), memref::Alloc::KIND | memref::Alloca::KIND | memref::GetGlobal::KIND)
    };
    let definitions: Vec<_> = ops.extract_if(.., |op| is_definition(flattener.b.op(*op))).collect();
    for &op in &definitions {
        let (flat, descriptor) = flatten_definition(&mut flattener.b, op)?;
        flattener.add_buffer(flattener.b.op(op).result(0), flat, descriptor);
    }
    definitions.into_iter().for_each(|op| flattener.b.erase(op));
    ops.into_iter().try_for_each(|op| flattener.rewrite(op))
}

impl Flattener<'_> {
    fn add_buffer(&mut self, value: Value, flat: Value, descriptor: Descriptor) {
        self.descriptors.insert(
            value,
            Descriptor { buffer: self.families.add_buffer(value, flat), ..descriptor }.into(),
        );
    }

    fn is_memref(&self, value: Value) -> bool {
        self.b.ty(value).is_memref(self.b.cx)
    }

    fn is_image(&self, value: Value) -> bool {
        storage_class(self.b.cx, memref::space_of(self.b.cx, self.b.ty(value)))
            == Some(StorageClass::Image)
    }

    fn descriptor(&self, value: Value) -> Result<Rc<Descriptor>> {
        let unknown = || {
            self.b
                .loc
                .error("this memref comes from no argument, allocation or global of the kernel")
        };
        self.descriptors.get(&value).cloned().ok_or_else(unknown)
    }

    fn rewrite(&mut self, id: Op) -> Result {
        self.b.go_before(id);
        let op = self.b.op(id);
        match op.kind() {
            memref::Load::KIND if self.is_memref(op.result(0)) => {
                Err(op.error("loads a memref, but a kernel has no pointers in memory"))
            }
            memref::Load::KIND
            | memref::GenericAtomicRMW::KIND
            | gpu::SubgroupMmaLoadMatrix::KIND => self.access(id, 0),
            memref::Store::KIND | memref::AtomicRMW::KIND | gpu::SubgroupMmaStoreMatrix::KIND => {
                self.access(id, 1)
            }
            memref::CopyOp::KIND => self.copy(id),
            memref::Reshape::KIND => self.reshape(id),
            memref::Dim::KIND | memref::Rank::KIND | memref::ExtractStridedMetadata::KIND => {
                self.metadata(id)
            }
            memref::Dealloc::KIND | memref::Prefetch::KIND => {
                self.b.erase(id);
                Ok(())
            }
            scf::If::KIND | scf::For::KIND | scf::While::KIND | scf::IndexSwitch::KIND => {
                self.spread_holder(id)
            }
            scf::Yield::KIND | scf::Condition::KIND => self.spread_operands(id),
            arith::Select::KIND => self.spread_select(id),
            ub::Poison::KIND => self.spread_poison(id),
            _ => self.view(id),
        }
    }

    fn view(&mut self, id: Op) -> Result {
        let sources = Values::from_slice(self.b.op(id).operands());
        let results = self.b.results_of(id);
        let unsupported = |b: &Builder| {
            b.op(id).error(
                "cannot be compiled: it is no view or access that can be folded into an index",
            )
        };
        if sources.is_empty() || results.is_empty() {
            return Err(unsupported(&self.b));
        }
        for (source, result) in sources.into_iter().zip(results) {
            let whole = self.descriptors.get(&source).ok_or_else(|| unsupported(&self.b))?;
            let viewed = match self.b.op(id).kind() {
                memref::DistinctObjects::KIND => Some(whole.clone()),
                _ => whole.viewed(&mut self.b, id).map(Rc::new),
            };
            let viewed = viewed.ok_or_else(|| unsupported(&self.b))?;
            let rank = self.b.ty(result).rank(self.b.cx).unwrap_or(viewed.sizes.len());
            ensure!(
                rank == viewed.sizes.len(),
                self.b.op(id),
                "gives rank {rank} to a memref of rank {}",
                viewed.sizes.len()
            );
            if self.is_image(source) && self.families.buffers(source).contains(&source) {
                self.descriptors.insert(source, viewed.clone());
            }
            self.descriptors.insert(result, viewed);
        }
        self.b.erase(id);
        Ok(())
    }

    fn metadata(&mut self, id: Op) -> Result {
        let source = self.descriptor(self.b.op(id).operand(0))?;
        let results = self.b.results_of(id);
        let numbers = match self.b.op(id).kind() {
            memref::Rank::KIND => {
                MixedList::from_slice(&[Mixed::Static(source.sizes.len() as i64)])
            }
            memref::Dim::KIND => MixedList::from_slice(&[
                self.size(&source.sizes, Mixed::of(&self.b, self.b.op(id).operand(1)))
            ]),
            _ => {
                let base = Descriptor {
                    offset: Mixed::Static(0),
                    sizes: MixedList::new(),
                    strides: MixedList::new(),
                    ..*source
                };
                self.descriptors.insert(results[0], base.into());
                [source.offset]
                    .iter()
                    .chain(&source.sizes)
                    .chain(&source.strides)
                    .copied()
                    .collect()
            }
        };
        for (&result, number) in results.iter().rev().zip(numbers.into_iter().rev()) {
            let value = number.to_value(&mut self.b);
            self.b.replace_uses(result, value);
        }
        self.b.erase(id);
        Ok(())
    }

    /// The size of a dimension. That of one that does not exist is undefined.
    fn size(&mut self, sizes: &[Mixed], dim: Mixed) -> Mixed {
        let b = &mut self.b;
        let zero = Mixed::Static(0);
        let Mixed::Dynamic(dim) = dim else {
            return dim
                .as_static()
                .and_then(|dim| sizes.get(usize::try_from(dim).ok()?))
                .copied()
                .unwrap_or(zero);
        };
        (0..).zip(sizes).fold(zero, |otherwise, (at, size)| {
            let at = b.index(at);
            let size = size.to_value(b);
            let otherwise = otherwise.to_value(b);
            let is_meant = arith::cmpi(b, CmpIPredicate::Eq, dim, at);
            Mixed::Dynamic(arith::select(b, is_meant, size, otherwise))
        })
    }

    /// Its source is packed, so only the sizes change. Those that its type lacks are in memory.
    fn reshape(&mut self, id: Op) -> Result {
        let cx = self.b.cx;
        let op = memref::Reshape(self.b.op(id));
        let source = self.descriptor(op.source())?;
        let shape = op.shape();
        let result = op.result();
        let known =
            op.result_type().shape(cx).ok_or_else(|| op.error("needs a rank that is known"))?;
        let number = spirel_dialects::element_of(op.0, shape);
        let mut sizes = MixedList::new();
        for (dim, &size) in (0..).zip(known) {
            if size != DYNAMIC {
                sizes.push(Mixed::Static(size));
                continue;
            }
            self.b.go_before(id);
            let dim = self.b.index(dim);
            let mut size = memref::Load::build(&mut self.b, number, shape, &[dim]);
            let load = self.b.defining_op(size).expect("it was just built").id;
            if number != Type::INDEX {
                size = self.b.simple(arith::IndexCast::DEF, Type::INDEX, &[size]);
            }
            self.rewrite(load)?;
            sizes.push(Mixed::Dynamic(size));
        }
        self.b.go_before(id);
        let strides = packed_strides(&mut self.b, &sizes, Mixed::Static(1));
        self.descriptors.insert(result, Descriptor { sizes, strides, ..*source }.into());
        self.b.erase(id);
        Ok(())
    }

    fn copy(&mut self, id: Op) -> Result {
        let source = self.b.op(id).operand(0);
        let target = self.b.op(id).operand(1);
        let whole = self.descriptor(source)?;
        let b = &mut self.b;
        let ranges: Vec<_> =
            whole.sizes.iter().map(|size| [b.index(0), size.to_value(b), b.index(1)]).collect();
        let element = spirel_dialects::element_of(b.op(id), source);
        let mut accesses = Vec::new();
        b.loop_nest(&ranges, &[], |b, indices, _| {
            let value = memref::Load::build(b, element, source, indices);
            accesses.extend(b.defining_op(value).map(|load| load.id));
            accesses.push(memref::Store::build(b, value, target, indices));
            Values::new()
        });
        b.erase(id);
        accesses.into_iter().try_for_each(|access| self.rewrite(access))
    }

    /// Points an access at the flat buffer. Its operand `at` is the memref, and the rest are indices.
    fn access(&mut self, id: Op, at: usize) -> Result {
        let op = self.b.op(id);
        let memref = self.b.op(id).operand(at);
        let indices: MixedList =
            op.operands()[at + 1..].iter().copied().map(Mixed::Dynamic).collect();
        let descriptor = self.descriptor(memref)?;
        let buffers = self.families.buffers(memref);
        ensure!(
            (1..=MOST_CHOICES).contains(&buffers.len()),
            op,
            "may touch any of {} buffers, but must have 1 to {MOST_CHOICES}",
            buffers.len()
        );
        match descriptor.buffer {
            Mixed::Static(number) => {
                let buffer = buffers[number as usize];
                self.point(id, at, buffer, &descriptor, &indices)
            }
            Mixed::Dynamic(number) => {
                let buffers = Values::from_slice(buffers);
                let types = self.b.types_of(&self.b.results_of(id));
                let mut next = id;
                for (candidate, &buffer) in (1..).zip(&buffers[1..]) {
                    self.b.go_before(next);
                    let candidate = self.b.index(candidate);
                    let is_chosen = arith::cmpi(&mut self.b, CmpIPredicate::Eq, number, candidate);
                    let mut copies = [next; 2];
                    let results = self.b.if_else(is_chosen, &types, |b, is_chosen| {
                        copies[usize::from(is_chosen)] =
                            b.body.copy_op(None, next, b.position, &mut Mapping::default());
                        b.results_of(copies[usize::from(is_chosen)])
                    });
                    self.b.replace_op(next, &results);
                    self.point(copies[1], at, buffer, &descriptor, &indices);
                    next = copies[0];
                }
                self.point(next, at, buffers[0], &descriptor, &indices);
            }
        }
        Ok(())
    }

    fn point(
        &mut self,
        id: Op,
        at: usize,
        buffer: Value,
        descriptor: &Descriptor,
        indices: &[Mixed],
    ) {
        self.b.go_before(id);
        let mut operands = Values::from_slice(&self.b.op(id).operands()[..at]);
        operands.push(buffer);
        if self.is_image(buffer) {
            operands.extend(self.coordinates(buffer, descriptor, indices));
        } else {
            operands.push(descriptor.position(&mut self.b, indices).to_value(&mut self.b));
        }
        self.b.set_operands(id, &operands);
    }

    fn coordinates(&mut self, image: Value, view: &Descriptor, indices: &[Mixed]) -> Values {
        let b = &mut self.b;
        let whole = &self.descriptors[&image];
        if view.offset == whole.offset && view.strides == whole.strides {
            return indices.iter().map(|index| index.to_value(b)).collect();
        }
        let mut rest = view.position(b, indices).to_value(b);
        let mut coordinates = Values::new();
        for size in whole.sizes.iter().skip(1).rev() {
            let size = size.to_value(b);
            coordinates.push(b.binary(arith::RemUI::DEF, rest, size));
            rest = b.binary(arith::DivUI::DEF, rest, size);
        }
        coordinates.into_iter().chain([rest]).rev().collect()
    }
}
