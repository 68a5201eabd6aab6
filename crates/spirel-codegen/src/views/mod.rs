//! Folds all views into the accesses through them, which then index flat buffers.
//!
//! One walk gives each memref a [`Descriptor`], from that of its source, and erases its op.

mod access;
mod buffers;
mod bytes;
mod carry;
mod descriptor;
mod instances;
mod lanes;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, element_of, memref, ub};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::grammar::StorageClass;
use spirel_ir::interfaces::ViewMap;
use spirel_ir::{
    Block, Body, Builder, Context, DYNAMIC, Diagnostic, Op, OpRef, Position, Result, Type, Value,
    ValueTable, ensure,
};

use self::buffers::{AliasSets, defines_buffer, flatten_definition};
pub use self::buffers::{flat_type, global_class, storage_class};
use self::bytes::ViewedBytes;
use self::descriptor::folded;
pub use self::descriptor::{Descriptor, packed_strides, static_layout};
use self::instances::{Instances, holders_of};
pub(crate) use self::lanes::expose_lanes;

struct Flattener<'a> {
    b: Builder<'a>,
    alias_sets: AliasSets,
    descriptors: ValueTable<Option<Rc<Descriptor>>>,
    instances: FxHashMap<Op, Instances>,
    viewed_bytes: ViewedBytes,
}

/// The memrefs among the arguments must be flat buffers or images. The only view of an image must be
/// one of all of it, which gives its sizes.
pub(crate) fn flatten(cx: &Context, body: &mut Body) -> Result {
    let Some(entry) = body.entry().map(|entry| entry.id) else { return Ok(()) };
    let is_memref = |value| !body.ty(value).is_fixed() && body.ty(value).is_memref(cx);
    let mut ops = Vec::new();
    let mut definitions = Vec::new();
    let mut carried_allocations = Vec::new();
    let mut alias_sets = AliasSets::default();
    body.walk(&mut |op| {
        if !op.operands().iter().copied().any(is_memref) && !op.results().any(is_memref) {
            return;
        }
        if defines_buffer(op) {
            let holders = holders_of(op);
            if holders.is_empty() {
                return definitions.push(op.id);
            }
            carried_allocations.push((op.id, holders));
        }
        if op.as_access().is_none() || op.has_regions() {
            alias_sets.connect(op);
        }
        ops.push(op.id);
    });

    let values = body.value_bound();
    let position = Position::start(body, entry);
    let b = Builder { position, ..Builder::at_end(cx, body, entry) };
    let mut flattener = Flattener {
        b,
        alias_sets,
        descriptors: ValueTable::with_capacity(values),
        instances: FxHashMap::default(),
        viewed_bytes: ViewedBytes::default(),
    };
    flattener.add_arguments(entry);
    // Any access may choose among buffers that are defined anywhere, so they all come first.
    for &op in &definitions {
        let (flat, descriptor) = flatten_definition(&mut flattener.b, op)?;
        flattener.add_buffer(flattener.b.op(op).result(0), flat, descriptor);
    }
    for (op, holders) in carried_allocations {
        flattener.add_instances(op, holders)?;
    }
    // Only now, as the builder may have stood before one of them.
    for op in definitions {
        flattener.b.erase(op);
    }
    for &op in &ops {
        if flattener.b.op(op).kind() == memref::ViewOp::KIND {
            flattener.note_byte_view(op);
        }
    }
    ops.into_iter().try_for_each(|op| flattener.rewrite(op))?;
    flattener.choose_cells()
}

fn unsupported(op: OpRef) -> Diagnostic {
    op.error("cannot be compiled: it is no view or access that can be folded into an index")
}

impl Flattener<'_> {
    fn add_arguments(&mut self, entry: Block) {
        for argument in Values::from_slice(self.b.block(entry).arguments()) {
            if self.is_memref(argument) {
                // Its length plays no part: the kernel sees it through a view that states sizes.
                let whole = Descriptor {
                    buffer: Mixed::Static(0),
                    first_byte: Mixed::Static(0),
                    offset: Mixed::Static(0),
                    sizes: smallvec![Mixed::Static(1)],
                    strides: smallvec![Mixed::Static(1)],
                };
                self.add_buffer(argument, argument, whole);
            }
        }
    }

    /// Notes that the buffer `flat` holds the memref `value`, at the place that `descriptor` gives.
    fn add_buffer(&mut self, value: Value, flat: Value, descriptor: Descriptor) {
        let buffer = self.alias_sets.add_buffer(value, flat);
        self.descriptors[value] = Some(Rc::new(Descriptor { buffer, ..descriptor }));
    }

    fn is_memref(&self, value: Value) -> bool {
        self.b.ty(value).is_memref(self.b.cx)
    }

    fn is_image(&self, value: Value) -> bool {
        let space = memref::space_of(self.b.cx, self.b.ty(value));
        storage_class(self.b.cx, space) == Some(StorageClass::Image)
    }

    fn descriptor(&self, value: Value) -> Result<Rc<Descriptor>> {
        const UNKNOWN: &str =
            "this memref comes from no argument, allocation or global of the kernel";
        self.descriptors[value].clone().ok_or_else(|| self.b.loc.error(UNKNOWN))
    }

    fn rewrite(&mut self, id: Op) -> Result {
        self.b.go_before(id);
        let op = self.b.op(id);
        match op.kind() {
            memref::Alloc::KIND | memref::Alloca::KIND => self.choose_instance(id),
            memref::CopyOp::KIND => self.copy(id),
            memref::Dim::KIND => self.dim(id),
            memref::Rank::KIND => self.rank(id),
            memref::ExtractStridedMetadata::KIND => self.metadata(id),
            // A kernel's memory lives as long as the kernel, and a prefetch is only a hint.
            memref::Dealloc::KIND | memref::Prefetch::KIND => {
                self.b.erase(id);
                Ok(())
            }
            arith::Select::KIND => self.carry_through_select(id),
            ub::Poison::KIND => self.carry_poison(id),
            UnrealizedCast::KIND => self.unrealized_cast(id),
            _ if op.as_access().is_some() => self.flatten_access(id).map(drop),
            _ if op.def().region_branch.is_some() => self.carry_through_regions(id),
            _ if op.forwarded_operands().is_some() => self.unpack_operands(id),
            _ if op.def().view_like.is_some() => self.view(id),
            _ => Err(unsupported(op)),
        }
    }

    fn view(&mut self, id: Op) -> Result {
        for result in self.b.op(id).results() {
            self.describe_view(id, result)?;
        }
        self.b.erase(id);
        Ok(())
    }

    /// Gives a result of the view-like op `id` its descriptor.
    fn describe_view(&mut self, id: Op, result: Value) -> Result {
        let alias = self.b.alias(result).ok_or_else(|| unsupported(self.b.op(id)))?;
        let source = alias.source;
        let map = alias.map();
        let whole = self.descriptor(source)?;
        let view = match map {
            ViewMap::Identity => whole,
            ViewMap::Reinterpret { offset, sizes, strides } => {
                let sizes = folded(&self.b, &sizes);
                let strides = folded(&self.b, &strides);
                Rc::new(Descriptor { offset, sizes, strides, ..*whole })
            }
            ViewMap::Reshape { shape } => {
                // Its source is packed, so only the sizes change.
                let sizes = self.load_sizes(id, result, shape)?;
                let strides = packed_strides(&mut self.b, &sizes, Mixed::Static(1));
                Rc::new(Descriptor { sizes, strides, ..*whole })
            }
            _ if self.b.op(id).kind() == memref::ViewOp::KIND => {
                Rc::new(self.describe_byte_view(id, &whole))
            }
            _ => {
                let map = map.index_map().ok_or_else(|| unsupported(self.b.op(id)))?;
                Rc::new(whole.viewed(&mut self.b, &map))
            }
        };
        self.define_view(id, source, result, view)
    }

    fn define_view(
        &mut self,
        id: Op,
        source: Value,
        result: Value,
        view: Rc<Descriptor>,
    ) -> Result {
        // A cast from a memref of unknown rank may claim a rank that is not the real one.
        let actual = view.sizes.len();
        let rank = self.b.ty(result).rank(self.b.cx).unwrap_or(actual);
        ensure!(rank == actual, self.b.op(id), "gives rank {rank} to a memref of rank {actual}");
        // The view of all of an image is where its sizes are first stated.
        if self.is_image(source) && self.alias_sets.buffers(source).contains(&source) {
            self.descriptors[source] = Some(view.clone());
        }
        self.descriptors[result] = Some(view);
        Ok(())
    }

    fn unrealized_cast(&mut self, id: Op) -> Result {
        let op = self.b.op(id);
        let source = match *op.operands() {
            [source] if op.results().len() == 1 && self.is_memref(source) => source,
            _ => return Err(unsupported(op)),
        };
        let result = op.result(0);
        let from = op.ty(source);
        let to = op.ty(result);
        let view = self.descriptor(source)?.cast(&mut self.b, from, to);
        let view = view.ok_or_else(|| unsupported(self.b.op(id)))?;
        self.define_view(id, source, result, Rc::new(view))?;
        self.b.erase(id);
        Ok(())
    }

    /// The sizes of `result`. Those that its type lacks are read from the memref `shape`.
    fn load_sizes(&mut self, id: Op, result: Value, shape: Value) -> Result<MixedList> {
        let op = self.b.op(id);
        let known = op.ty(result).shape(self.b.cx);
        let known = known.ok_or_else(|| op.error("needs a rank that is known"))?;
        let number_type = element_of(op, shape);
        let mut sizes = MixedList::new();
        for (dim, &size) in (0..).zip(known) {
            if size != DYNAMIC {
                sizes.push(Mixed::Static(size));
                continue;
            }
            let dim = self.b.index(dim);
            let loaded = memref::Load::build(&mut self.b, number_type, shape, &[dim]);
            let load = self.b.defining_op(loaded).expect("it was just built").id;
            // Where `shape` may be one of several buffers, branches take the place of the load.
            let load = self.flatten_access(load)?;
            self.b.go_before(id);
            let mut size = self.b.op(load).result(0);
            if number_type != Type::INDEX {
                size = arith::IndexCast::build(&mut self.b, Type::INDEX, size);
            }
            sizes.push(Mixed::Dynamic(size));
        }
        Ok(sizes)
    }

    fn metadata(&mut self, id: Op) -> Result {
        let op = memref::ExtractStridedMetadata(self.b.op(id));
        let source = self.descriptor(op.source())?;
        let base_buffer = op.base_buffer();
        let results: Values =
            [op.offset()].into_iter().chain(op.sizes()).chain(op.strides()).collect();
        let numbers = [&source.offset].into_iter().chain(&source.sizes).chain(&source.strides);
        for (result, number) in results.into_iter().zip(numbers) {
            let value = number.to_value(&mut self.b);
            self.b.replace_uses(result, value);
        }
        self.describe_view(id, base_buffer)?;
        self.b.erase(id);
        Ok(())
    }

    fn rank(&mut self, id: Op) -> Result {
        let source = self.descriptor(memref::Rank(self.b.op(id)).memref())?;
        let rank = self.b.index(source.sizes.len() as i64);
        self.b.replace_op(id, &[rank]);
        Ok(())
    }

    fn dim(&mut self, id: Op) -> Result {
        let op = memref::Dim(self.b.op(id));
        let source = self.descriptor(op.source())?;
        let dim = Mixed::of(&self.b, op.index());
        let size = select_size(&mut self.b, &source.sizes, dim);
        self.b.replace_op(id, &[size]);
        Ok(())
    }
}

/// The size of a dimension. That of one that does not exist is undefined, so 0 will do.
fn select_size(b: &mut Builder, sizes: &[Mixed], dim: Mixed) -> Value {
    match dim {
        Mixed::Static(dim) => {
            let size = usize::try_from(dim).ok().and_then(|dim| sizes.get(dim));
            size.copied().unwrap_or(Mixed::Static(0)).to_value(b)
        }
        Mixed::Dynamic(dim) => {
            let mut selected = b.index(0);
            for (candidate, size) in (0..).zip(sizes) {
                let candidate = b.index(candidate);
                let size = size.to_value(b);
                let is_meant = arith::cmpi(b, CmpIPredicate::Eq, dim, candidate);
                selected = arith::select(b, is_meant, size, selected);
            }
            selected
        }
    }
}
