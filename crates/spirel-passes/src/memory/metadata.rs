//! Views as offsets, sizes and strides in the buffer behind them.

use rustc_hash::FxHashMap;
use spirel_codegen::{Descriptor, packed_strides};
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, arith, element_of, memref};
use spirel_ir::interfaces::ViewMap;
use spirel_ir::pass::Pass;
use spirel_ir::types::TypeList;
use spirel_ir::{Body, Builder, Context, DYNAMIC, Op, OpRef, Result, Type, Value};

pub static EXPAND_STRIDED_METADATA: Pass = Pass::new(
    "expand-strided-metadata",
    "Makes each slice, reshape and transpose of a strided memref a `memref.reinterpret_cast` of its buffer, and answers `memref.extract_strided_metadata` of those.",
    |run| run.body().for_each_body(&expand_views),
);

pub static EXPAND_RESHAPES: Pass = Pass::new(
    "memref-expand",
    "Makes each `memref.reshape` to a known rank a `memref.reinterpret_cast`.",
    |run| {
        let wanted =
            |op: OpRef| op.kind() == memref::Reshape::KIND && is_strided(op.cx(), op.result_type());
        run.rewrite_each(wanted, expand_reshape)
    },
);

fn is_strided(cx: &Context, ty: Type) -> bool {
    ty.as_memref(cx).is_some_and(|memref| memref.strides(cx).is_some())
}

/// Where a memref lies in the buffer `base`.
#[derive(Clone)]
struct Placement {
    base: Value,
    descriptor: Descriptor,
}

struct Expander<'a> {
    b: Builder<'a>,
    /// Of the views that are expanded already.
    placements: FxHashMap<Value, Placement>,
}

fn expand_views(cx: &Context, body: &mut Body) -> Result {
    let ops = body.all_ops();
    let Some(&first) = ops.first() else { return Ok(()) };
    let first_new = body.op_bound();
    let mut expander =
        Expander { b: Builder::before(cx, body, first), placements: FxHashMap::default() };
    for op in ops {
        expander.b.go_before(op);
        if expander.b.op(op).kind() == memref::ExtractStridedMetadata::KIND {
            expander.answer(op);
        } else if expander.b.op(op).results().len() == 1 {
            expander.expand(op);
        }
    }
    // A view that only led to others is needed no more.
    for op in body.all_ops().into_iter().rev() {
        if op.index() >= first_new && body.op(op).is_dead() {
            body.erase(op);
        }
    }
    Ok(())
}

impl Expander<'_> {
    fn placement_of(&mut self, memref: Value) -> Placement {
        if let Some(known) = self.placements.get(&memref) {
            return known.clone();
        }
        let b = &mut self.b;
        let ty = b.ty(memref);
        let shaped = ty.as_memref(b.cx).expect("it is strided");
        let base = b.cx.memref_type(&[], shaped.element, None, shaped.space);
        let numbers = TypeList::from_elem(Type::INDEX, 2 * shaped.rank());
        let op = memref::ExtractStridedMetadata::build(b, base, Type::INDEX, &numbers, memref);
        let metadata = memref::ExtractStridedMetadata(b.op(op));
        let descriptor = Descriptor::strided(
            Mixed::Dynamic(metadata.offset()),
            metadata.sizes().map(Mixed::Dynamic).collect(),
            metadata.strides().map(Mixed::Dynamic).collect(),
        );
        Placement { base: metadata.base_buffer(), descriptor: as_stated(b.cx, descriptor, ty) }
    }

    fn expand(&mut self, op: Op) {
        let cx = self.b.cx;
        let result = self.b.op(op).result(0);
        let ty = self.b.ty(result);
        let is_expandable = |source| is_strided(cx, ty) && is_strided(cx, self.b.ty(source));
        let Some(alias) = self.b.alias(result).filter(|alias| is_expandable(alias.source)) else {
            return;
        };
        let source = alias.source;
        let placement = match alias.map() {
            ViewMap::Reinterpret { offset, sizes, strides } => {
                let descriptor = Descriptor::strided(offset, sizes, strides);
                Placement { base: self.placement_of(source).base, descriptor }
            }
            map => {
                let Some(map) = map.index_map() else { return };
                let whole = self.placement_of(source);
                Placement { descriptor: whole.descriptor.viewed(&mut self.b, &map), ..whole }
            }
        };
        let placement =
            Placement { descriptor: as_stated(cx, placement.descriptor, ty), ..placement };
        let view = reinterpret(&mut self.b, ty, &placement);
        self.b.replace_op(op, &[view]);
        self.placements.insert(view, placement);
    }

    fn answer(&mut self, op: Op) {
        let source = memref::ExtractStridedMetadata(self.b.op(op)).source();
        let Placement { base, descriptor } = self.placement_of(source);
        let numbers =
            [descriptor.offset].into_iter().chain(descriptor.sizes).chain(descriptor.strides);
        let mut results = Values::from_elem(base, 1);
        results.extend(numbers.map(|number| number.to_value(&mut self.b)));
        self.b.replace_op(op, &results);
    }
}

/// `descriptor`, with each number that the strided type `ty` states.
fn as_stated(cx: &Context, mut descriptor: Descriptor, ty: Type) -> Descriptor {
    let memref = ty.as_memref(cx).expect("it is strided");
    let layout = memref.strides(cx).expect("it is strided");
    let stated = [&layout.offset].into_iter().chain(&memref.shape).chain(&layout.strides);
    let Descriptor { offset, sizes, strides, .. } = &mut descriptor;
    for (entry, &number) in [offset].into_iter().chain(sizes).chain(strides).zip(stated) {
        if number != DYNAMIC {
            *entry = Mixed::Static(number);
        }
    }
    descriptor
}

fn reinterpret(b: &mut Builder, ty: Type, placement: &Placement) -> Value {
    let Placement { base, descriptor } = placement;
    let (static_offset, offset) = Mixed::split(&[descriptor.offset]);
    let (static_sizes, sizes) = Mixed::split(&descriptor.sizes);
    let (static_strides, strides) = Mixed::split(&descriptor.strides);
    memref::ReinterpretCast::build(
        b,
        ty,
        *base,
        &offset,
        &sizes,
        &strides,
        &static_offset,
        &static_sizes,
        &static_strides,
    )
}

fn expand_reshape(b: &mut Builder, op: Op) -> Result {
    let reshape = memref::Reshape(b.op(op));
    let ty = reshape.result_type();
    let base = reshape.source();
    let shape = reshape.shape();
    let number_type = element_of(reshape.0, shape);
    let mut sizes = MixedList::new();
    for (dim, &size) in (0..).zip(ty.shape(b.cx).expect("its rank is known")) {
        if size != DYNAMIC {
            sizes.push(Mixed::Static(size));
            continue;
        }
        let dim = b.index(dim);
        let mut size = memref::Load::build(b, number_type, shape, &[dim]);
        if number_type != Type::INDEX {
            size = arith::IndexCast::build(b, Type::INDEX, size);
        }
        sizes.push(Mixed::Dynamic(size));
    }
    let strides = packed_strides(b, &sizes, Mixed::Static(1));
    let descriptor = Descriptor::strided(Mixed::Static(0), sizes, strides);
    let view = reinterpret(b, ty, &Placement { base, descriptor });
    b.replace_op(op, &[view]);
    Ok(())
}
