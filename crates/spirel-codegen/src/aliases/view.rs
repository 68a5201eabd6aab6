//! Where the elements of a view are in its source.

use std::ops::Range;

use smallvec::SmallVec;
use spirel_dialects::ToValue;
use spirel_dialects::memref::{self, CollapseShape, ExpandShape, SubView};
use spirel_dialects::{Mixed, MixedList, affine, shape_of};
use spirel_ir::affine::BinaryOp;
use spirel_ir::prelude::*;

use spirel_dialects::Values;

/// A subview or a reshape.
pub(super) struct Alias {
    pub op: Op,
    pub source: Value,
}

/// What one step along a dimension of a view is in its source.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    /// One step along `dim`. `ends_alike` if both dimensions are known to end at the same element.
    Along {
        dim: usize,
        ends_alike: bool,
    },
    /// One step in row-major order through several dimensions.
    Joined {
        innermost: usize,
    },
    Skipping,
}

impl Alias {
    pub fn of(body: &Body, view: Value) -> Option<Self> {
        let op = body.defining_op(view)?;
        let is_view = matches!(op.kind(), SubView::KIND | ExpandShape::KIND | CollapseShape::KIND);
        is_view.then(|| Self { op: op.id, source: op.operand(0) })
    }

    /// One for each dimension of the view.
    pub fn axes(&self, body: &Body) -> SmallVec<[Axis; 4]> {
        let op = body.op(self.op);
        match op.kind() {
            SubView::KIND => {
                kept_dims(SubView(op)).map(|dim| subview_axis(SubView(op), dim)).collect()
            }
            ExpandShape::KIND => {
                let shape = shape_of(op, op.result(0));
                let mut axes = SmallVec::from_elem(Axis::Skipping, shape.len());
                for (dim, group) in ExpandShape(op).reassociation().into_iter().enumerate() {
                    let ends_alike =
                        shape[group.start..group.end - 1].iter().all(|&size| size == 1);
                    axes[group.end - 1] = Axis::Along { dim, ends_alike };
                }
                axes
            }
            _ => {
                let axis = |group: Range<usize>| {
                    if shape_of(op, self.source)[group.start..group.end - 1]
                        .iter()
                        .all(|&size| size == 1)
                    {
                        Axis::Along { dim: group.end - 1, ends_alike: true }
                    } else {
                        Axis::Joined { innermost: group.end - 1 }
                    }
                };
                CollapseShape(op).reassociation().into_iter().map(axis).collect()
            }
        }
    }

    /// The indices in the source of the element at `indices`, which may be known to be `inside` the
    /// view.
    pub fn source_indices(&self, b: &mut Builder, indices: &[Mixed], is_inside: bool) -> Values {
        self.source_position(b, indices, is_inside)
            .into_iter()
            .map(|index| index.to_value(b))
            .collect()
    }

    /// The same, with constants as numbers.
    pub fn source_position(
        &self,
        b: &mut Builder,
        indices: &[Mixed],
        is_inside: bool,
    ) -> MixedList {
        let op = b.op(self.op);
        let mut position = MixedList::from_elem(Mixed::Static(0), shape_of(op, self.source).len());
        match op.kind() {
            SubView::KIND => {
                let strides = SubView(op).mixed_strides();
                let kept: SmallVec<[_; 4]> = kept_dims(SubView(op)).collect();
                position = SubView(op).mixed_offsets();
                for (dim, &index) in kept.into_iter().zip(indices) {
                    position[dim] = scaled_sum(b, position[dim], index, strides[dim]);
                }
            }
            ExpandShape::KIND => {
                let sizes = ExpandShape(op).mixed_output_shape();
                for (dim, group) in ExpandShape(op).reassociation().into_iter().enumerate() {
                    position[dim] = linearize(b, &indices[group.clone()], &sizes[group], is_inside);
                }
            }
            _ => {
                for (group, &index) in CollapseShape(op).reassociation().into_iter().zip(indices) {
                    position[group.clone()].copy_from_slice(&self.delinearize(b, index, group));
                }
            }
        }
        position
    }

    fn delinearize(&self, b: &mut Builder, index: Mixed, group: Range<usize>) -> MixedList {
        if group.len() == 1 {
            return MixedList::from_elem(index, 1);
        }
        let sizes = self.source_sizes(b, group);
        let inner: Option<SmallVec<[i64; 4]>> =
            sizes[1..].iter().map(|size| size.as_static()).collect();
        let known = index.folded(b).as_static().zip(inner);
        if let Some(indices) =
            known.and_then(|(index, inner)| affine::split_position(index, &inner))
        {
            return indices.into_iter().map(Mixed::Static).collect();
        }
        // A basis may have no size of 0. Then there is no element either, so any size will do.
        let sizes: MixedList = sizes
            .into_iter()
            .map(|size| if size == Mixed::Static(0) { Mixed::Static(1) } else { size })
            .collect();
        let index = index.to_value(b);
        let (constants, operands) = Mixed::split(&sizes);
        let types = SmallVec::<[_; 4]>::from_elem(Type::INDEX, sizes.len());
        let split = affine::DelinearizeIndex::build(b, &types, index, &operands, &constants);
        b.op(split).results().map(Mixed::Dynamic).collect()
    }

    fn source_sizes(&self, b: &mut Builder, dims: Range<usize>) -> MixedList {
        let known: SmallVec<[_; 4]> =
            dims.clone().map(|dim| memref::known_size(b, self.source, dim)).collect();
        if let Some(sizes) = known.iter().copied().collect() {
            return sizes;
        }
        let ty = memref::memref_of(b.op(self.op), self.source);
        let base = b.cx.memref_type(&[], ty.element, None, ty.space);
        let numbers = vec![Type::INDEX; 2 * ty.rank()];
        let metadata =
            memref::ExtractStridedMetadata::build(b, base, Type::INDEX, &numbers, self.source);
        let sizes = memref::ExtractStridedMetadata(b.op(metadata)).sizes().skip(dims.start);
        known
            .into_iter()
            .zip(sizes)
            .map(|(known, size)| known.unwrap_or(Mixed::Dynamic(size)))
            .collect()
    }
}

/// The dimensions of its source that a subview has too.
pub(super) fn kept_dims(view: SubView) -> impl Iterator<Item = usize> + use<> {
    view.dropped_dims()
        .into_iter()
        .enumerate()
        .filter(|(_, is_dropped)| !is_dropped)
        .map(|(dim, _)| dim)
}

fn subview_axis(view: SubView, dim: usize) -> Axis {
    let [offset, size, stride] = [view.mixed_offsets(), view.mixed_sizes(), view.mixed_strides()]
        .map(|all| all[dim].folded(view.body).as_static());
    let end = offset.zip(size).and_then(|(offset, size)| offset.checked_add(size));
    let ends_alike = end == Some(shape_of(view.0, view.source())[dim]);
    if stride == Some(1) { Axis::Along { dim, ends_alike } } else { Axis::Skipping }
}

/// `offset + index * stride`.
pub(super) fn scaled_sum(b: &mut Builder, offset: Mixed, index: Mixed, stride: Mixed) -> Mixed {
    if (offset, stride) == (Mixed::Static(0), Mixed::Static(1)) {
        return index;
    }
    let [first, second, third] = [0, 1, 2].map(|at| b.cx.affine_symbol(at));
    let expr = b.cx.affine_add(first, b.cx.affine_binary(BinaryOp::Mul, second, third));
    affine::compose(b, expr, 0, &[offset, index, stride])
}

fn linearize(b: &mut Builder, indices: &[Mixed], sizes: &[Mixed], is_inside: bool) -> Mixed {
    if let [only] = indices {
        return *only;
    }
    let indices: Values = indices.iter().map(|index| index.to_value(b)).collect();
    let (constants, operands) =
        Mixed::split(&sizes.iter().map(|size| size.folded(b)).collect::<MixedList>());
    let position = affine::LinearizeIndex::build(b, Type::INDEX, &indices, &operands, &constants);
    b.set(position, affine::LinearizeIndex::PROPS.disjoint, is_inside);
    Mixed::Dynamic(position)
}
