//! What a memref is once views are folded: a stretch of a flat buffer.

use smallvec::smallvec;
use spirel_dialects::Emit;
use spirel_dialects::ToValue;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Mixed, MixedList, memref};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::types::{MemRefType, Strides};
use spirel_ir::{Builder, Context, DYNAMIC, Op, OpRef, Value};

use super::lanes::odd_shape;

/// Element `i` is number `offset + sum(i[k] * strides[k])` of the buffer.
#[derive(Clone)]
pub(super) struct Descriptor {
    /// Which buffer it is, among those that control flow can choose from.
    pub buffer: Mixed,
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
    memref.strides(cx).or_else(|| {
        let map = memref.layout?.as_map(cx).filter(|map| map.results.len() == memref.rank())?;
        let order: Vec<_> = map
            .results
            .iter()
            .map(|result| Some(result.as_dim(cx)? as usize))
            .collect::<Option<_>>()?;
        let packed = spirel_ir::types::row_major_strides(
            &order.iter().map(|&dim| memref.shape[dim]).collect::<Vec<_>>(),
        );
        let strides = (0..memref.rank())
            .map(|dim| Some(packed[order.iter().position(|&other| other == dim)?]));
        Some(Strides { offset: 0, strides: strides.collect::<Option<_>>()? })
    })
}

/// How many elements a buffer needs to hold a memref; [`DYNAMIC`] if only the run can tell.
pub fn extent(shape: &[i64], layout: &Strides) -> i64 {
    let known = |number: i64| Some(number).filter(|&number| number != DYNAMIC);
    let reach = |last: i64, (&size, &stride): (&i64, &i64)| {
        last.checked_add((known(size)? - 1).checked_mul(known(stride)?.max(0))?)
    };
    if shape.contains(&0) {
        0
    } else if shape
        .iter()
        .chain(&layout.strides)
        .chain([&layout.offset])
        .any(|&number| number == DYNAMIC)
    {
        DYNAMIC
    } else {
        shape
            .iter()
            .zip(&layout.strides)
            .try_fold(layout.offset, reach)
            .map_or(i64::MAX, |last| last.saturating_add(1))
    }
}

impl Descriptor {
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

    /// The result of the view `op` of this memref; none if `op` is no such view.
    pub fn viewed(&self, b: &mut Builder, op: Op) -> Option<Self> {
        let view = b.op(op);
        let folded = |list: MixedList| {
            list.iter().map(|entry| entry.folded(view.body)).collect::<MixedList>()
        };
        Some(match view.kind() {
            memref::Cast::KIND | memref::MemorySpaceCast::KIND | memref::AssumeAlignment::KIND => {
                self.clone()
            }
            memref::SubView::KIND => {
                let view = memref::SubView(view);
                let offsets = view.mixed_offsets();
                let mut sizes = folded(view.mixed_sizes());
                let steps = folded(view.mixed_strides());
                let dropped = view.dropped_dims();
                let kept = || {
                    dropped.iter().enumerate().filter(|(_, dropped)| !**dropped).map(|(dim, _)| dim)
                };
                sizes = kept().map(|dim| sizes[dim]).collect();
                let strides = kept().map(|dim| b.mul(self.strides[dim], steps[dim])).collect();
                Self { buffer: self.buffer, offset: self.position(b, &offsets), sizes, strides }
            }
            memref::ReinterpretCast::KIND => {
                let view = memref::ReinterpretCast(view);
                let sizes = folded(view.mixed_sizes());
                let strides = folded(view.mixed_strides());
                Self { buffer: self.buffer, offset: *view.mixed_offsets().first()?, sizes, strides }
            }
            memref::Transpose::KIND => {
                let permuted = |list: &[Mixed]| {
                    memref::Transpose(view).source_dims().map(|dim| list[dim]).collect()
                };
                Self { sizes: permuted(&self.sizes), strides: permuted(&self.strides), ..*self }
            }
            memref::ExpandShape::KIND => {
                let sizes = folded(memref::ExpandShape(view).mixed_output_shape());
                let groups = memref::ExpandShape(view).reassociation();
                let mut strides: MixedList = groups
                    .into_iter()
                    .zip(&self.strides)
                    .flat_map(|(group, &stride)| packed_strides(b, &sizes[group], stride))
                    .collect();
                strides.resize(sizes.len(), Mixed::Static(1));
                Self { sizes, strides, ..*self }
            }
            memref::CollapseShape::KIND => {
                let groups = memref::CollapseShape(view).reassociation();
                let (sizes, strides) = groups
                    .into_iter()
                    .map(|group| collapse(b, &self.sizes[group.clone()], &self.strides[group]))
                    .unzip();
                Self { sizes, strides, ..*self }
            }
            // A kernel's argument gets its own type back this way, where no other cast can give it.
            UnrealizedCast::KIND if keeps_elements(view) => self.clone(),
            UnrealizedCast::KIND => {
                let element = view.operand_type(0).element(b.cx)?;
                let lanes = Mixed::list(odd_shape(b.cx, element)?, &[]);
                let count = Mixed::Static(element.element_count(b.cx)?);
                let mut strides: MixedList =
                    self.strides.iter().map(|&stride| b.mul(stride, count)).collect();
                strides.extend(packed_strides(b, &lanes, Mixed::Static(1)));
                let sizes = self.sizes.iter().copied().chain(lanes).collect();
                Self { buffer: self.buffer, offset: b.mul(self.offset, count), sizes, strides }
            }
            _ => return None,
        })
    }
}

/// Whether a cast is between two ways to write the same shape, strides and scalar type.
fn keeps_elements(cast: OpRef) -> bool {
    let cx = cast.cx();
    let describe = |ty: spirel_ir::Type| {
        let memref = ty.as_memref(cx)?;
        Some((&memref.shape, static_layout(cx, memref)?, memref.element.scalar(cx)))
    };
    describe(cast.operand_type(0))
        .is_some_and(|source| Some(source) == describe(cast.result_type()))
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
