//! What a memref is once views are folded: a stretch of a flat buffer.

use smallvec::smallvec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, MixedList, ToValue};
use spirel_ir::interfaces::{DimList, IndexMap};
use spirel_ir::types::{MemRefType, Shape, Strides, row_major_strides};
use spirel_ir::{Body, Builder, Context, DYNAMIC, Value};

/// Element `i` is number `offset + sum(i[k] * strides[k])` of the buffer.
#[derive(Clone)]
pub struct Descriptor {
    /// Which buffer it is, among those that control flow can choose from.
    pub buffer: Mixed,
    /// Where a `memref.view` has the numbering of elements start, in a buffer of bytes.
    pub first_byte: Mixed,
    pub offset: Mixed,
    pub sizes: MixedList,
    pub strides: MixedList,
}

/// The strides of a packed shape.
pub fn packed_strides(b: &mut Builder, sizes: &[Mixed], innermost: Mixed) -> MixedList {
    let mut strides: MixedList = smallvec![innermost; sizes.len()];
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = b.mul(strides[dim], sizes[dim]);
    }
    strides
}

/// The layout of a memref as strides. A map that permutes the dimensions stores them packed in
/// that order.
pub fn static_layout(cx: &Context, memref: &MemRefType) -> Option<Strides> {
    memref.strides(cx).or_else(|| permuted_layout(cx, memref))
}

fn permuted_layout(cx: &Context, memref: &MemRefType) -> Option<Strides> {
    let map = memref.layout?.as_map(cx).filter(|map| map.results.len() == memref.rank())?;
    let dims = map.results.iter().map(|result| Some(result.as_dim(cx)? as usize));
    let order: DimList = dims.collect::<Option<_>>()?;
    let stored_shape: Shape = order.iter().map(|&dim| memref.shape[dim]).collect();
    let packed = row_major_strides(&stored_shape);
    let stride = |dim| Some(packed[order.iter().position(|&other| other == dim)?]);
    Some(Strides { offset: 0, strides: (0..memref.rank()).map(stride).collect::<Option<_>>()? })
}

/// How many elements a buffer needs to hold a memref; [`DYNAMIC`] if only the run can tell.
pub fn extent(shape: &[i64], layout: &Strides) -> i64 {
    if shape.contains(&0) {
        return 0;
    }
    if shape.contains(&DYNAMIC) || layout.strides.contains(&DYNAMIC) || layout.offset == DYNAMIC {
        return DYNAMIC;
    }
    // A negative stride leads back towards the start, so it needs no more room.
    let advance = |last: i64, (&size, &stride): (&i64, &i64)| {
        last.checked_add((size - 1).checked_mul(stride.max(0))?)
    };
    let last = shape.iter().zip(&layout.strides).try_fold(layout.offset, advance);
    last.map_or(i64::MAX, |last| last.saturating_add(1))
}

/// `list`, with a number for each value that is a constant.
pub(super) fn folded(body: &Body, list: &[Mixed]) -> MixedList {
    list.iter().map(|entry| entry.folded(body)).collect()
}

impl Descriptor {
    /// That of a memref in the only buffer that it can be in.
    pub fn strided(offset: Mixed, sizes: MixedList, strides: MixedList) -> Self {
        Self { buffer: Mixed::Static(0), first_byte: Mixed::Static(0), offset, sizes, strides }
    }

    /// The number of the element at `indices`.
    pub fn position(&self, b: &mut Builder, indices: &[Mixed]) -> Mixed {
        // Constants gather in one term, which comes last, so that neighbours share the rest.
        let (mut sum, mut constant) = split_addend(b, self.offset);
        for (&index, &stride) in indices.iter().zip(&self.strides) {
            let variable = match stride {
                Mixed::Static(stride) => {
                    let (variable, addend) = split_addend(b, index);
                    constant = constant.wrapping_add(addend.wrapping_mul(stride));
                    variable
                }
                Mixed::Dynamic(_) => index.folded(b),
            };
            let term = b.mul(variable, stride);
            sum = b.add(sum, term);
        }
        b.add(sum, Mixed::Static(constant))
    }

    /// A view of this memref. Its [`IndexMap`] is applied to the strides, for all points at once,
    /// so an access through a collapse needs no division.
    pub fn viewed(&self, b: &mut Builder, map: &IndexMap) -> Self {
        let units: MixedList = smallvec![Mixed::Static(1); map.rank()];
        let mut sizes = map.sizes.as_ref().map_or_else(|| units.clone(), |sizes| folded(b, sizes));
        let mut strides = units;
        let mut origin: MixedList = smallvec![Mixed::Static(0); self.sizes.len()];
        for group in &map.groups {
            let source = group.source.clone();
            let view = group.view.clone();
            if let Some(part) = group.part {
                origin[source.start] = part.offset;
            }
            if view.is_empty() {
                continue;
            }
            let (length, stride) = collapse(b, &self.sizes[source.clone()], &self.strides[source]);
            if map.sizes.is_none() {
                sizes[view.start] = length;
            }
            let step = group.part.map_or(Mixed::Static(1), |part| part.step.folded(b));
            let innermost = b.mul(stride, step);
            let packed = packed_strides(b, &sizes[view.clone()], innermost);
            strides[view].copy_from_slice(&packed);
        }
        let keeps_offset = origin.iter().all(|&index| index == Mixed::Static(0));
        let offset = if keeps_offset { self.offset } else { self.position(b, &origin) };
        Self { offset, sizes, strides, ..*self }
    }
}

/// An index as a variable part and a constant that is added to it.
fn split_addend(b: &Builder, index: Mixed) -> (Mixed, i64) {
    match index.folded(b) {
        Mixed::Static(constant) => (Mixed::Static(0), constant),
        Mixed::Dynamic(value) => {
            let sum = b
                .defined_by::<arith::AddI>(value)
                .and_then(|sum| Some((Mixed::of(b, sum.lhs()), b.constant_int(sum.rhs())?)));
            sum.unwrap_or((index, 0))
        }
    }
}

/// The size and stride of contiguous dimensions taken as one. The stride is that of the innermost
/// one that has several elements: that of the others means nothing.
fn collapse(b: &mut Builder, sizes: &[Mixed], strides: &[Mixed]) -> (Mixed, Mixed) {
    let mut total = sizes[0];
    let mut stride = strides[0];
    for (&size, &inner) in sizes.iter().zip(strides).skip(1) {
        total = b.mul(total, size);
        stride = match size {
            Mixed::Static(1) => stride,
            Mixed::Dynamic(size) if !is_packed_over(b, stride, size, inner) => {
                // Only the run can tell whether this dimension has several elements.
                let one = b.index(1);
                let outer = stride.to_value(b);
                let inner = inner.to_value(b);
                let is_unit = arith::cmpi(b, CmpIPredicate::Eq, size, one);
                Mixed::Dynamic(arith::select(b, is_unit, outer, inner))
            }
            _ => inner,
        };
    }
    (total, stride)
}

/// Whether `outer` is known to be `size * inner`, so that it is `inner` where `size` is 1.
fn is_packed_over(b: &Builder, outer: Mixed, size: Value, inner: Mixed) -> bool {
    let product = outer.as_dynamic().and_then(|outer| b.defined_by::<arith::MulI>(outer));
    let factors = product.map_or([outer, Mixed::Static(1)], |product| {
        [product.lhs(), product.rhs()].map(|factor| Mixed::of(b, factor))
    });
    factors == [Mixed::Dynamic(size), inner] || factors == [inner, Mixed::Dynamic(size)]
}
