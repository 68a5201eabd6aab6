//! A view's [`IndexMap`] at one point, as the affine ops that MLIR's passes build for it.

use std::ops::Range;

use smallvec::{SmallVec, smallvec};
use spirel_dialects::{Mixed, MixedList, ToValue, Values, affine, memref};
use spirel_ir::affine::BinaryOp;
use spirel_ir::interfaces::IndexMap;
use spirel_ir::prelude::*;
use spirel_ir::types::{MemRefType, TypeList};

/// A memref that rearranges the indices of another.
pub(super) struct IndexedView {
    result: Value,
    pub source: Value,
    map: IndexMap,
}

/// What one step along a dimension of a view is in its source.
#[derive(Clone, Copy)]
pub(super) enum Axis {
    /// One step along `dim`. `ends_alike` if both dimensions are known to end at the same element.
    Along { dim: usize, ends_alike: bool },
    /// One step in row-major order through several dimensions.
    Joined { innermost: usize },
    /// Several steps, or an unknown number.
    Skipping,
}

impl IndexedView {
    /// None for a cast, which is there for what its type says, and so is never folded away.
    pub fn of(body: &Body, result: Value) -> Option<Self> {
        let alias = body.alias(result).filter(|_| body.ty(result).is_memref(body.cx()))?;
        Some(Self { result, source: alias.source, map: alias.map().index_map()? })
    }

    pub fn rank(&self) -> usize {
        self.map.rank()
    }

    pub fn axis(&self, body: &Body, dim: usize) -> Axis {
        // Only the innermost dimension of a group takes single steps.
        let Some(group) = self.map.group_of(dim).filter(|group| group.view.end == dim + 1) else {
            return Axis::Skipping;
        };
        let innermost = group.source.end - 1;
        let view_shape = &ranked_type(body.cx(), body.ty(self.result)).shape;
        let source_shape = &ranked_type(body.cx(), body.ty(self.source)).shape;
        let are_units = |sizes: &[i64]| sizes.iter().all(|&size| size == 1);
        if !are_units(&source_shape[group.source.start..innermost]) {
            return Axis::Joined { innermost };
        }
        let Some(part) = group.part else {
            let ends_alike = are_units(&view_shape[group.view.start..dim]);
            return Axis::Along { dim: innermost, ends_alike };
        };
        let number = |entry: Mixed| entry.folded(body).as_static();
        if number(part.step) != Some(1) {
            return Axis::Skipping;
        }
        let size = self.map.sizes.as_ref().and_then(|sizes| number(sizes[dim]));
        let end = number(part.offset).zip(size).and_then(|(offset, size)| offset.checked_add(size));
        Axis::Along { dim: innermost, ends_alike: end == Some(source_shape[innermost]) }
    }

    /// The indices in the source of the element at `indices`.
    pub fn source_indices(&self, b: &mut Builder, indices: &[Mixed], is_in_bounds: bool) -> Values {
        let position = self.source_position(b, indices, is_in_bounds);
        position.into_iter().map(|index| index.to_value(b)).collect()
    }

    /// The same, with constants as numbers.
    pub fn source_position(
        &self,
        b: &mut Builder,
        indices: &[Mixed],
        is_in_bounds: bool,
    ) -> MixedList {
        let source_rank = ranked_type(b.cx, b.ty(self.source)).rank();
        let mut position: MixedList = smallvec![Mixed::Static(0); source_rank];
        for group in &self.map.groups {
            let number = self.linearize(b, indices, group.view.clone(), is_in_bounds);
            let number = match group.part {
                None => number,
                Some(part) if group.view.is_empty() => part.offset,
                Some(part) => scaled_sum(b, part.offset, number, part.step),
            };
            let split = self.delinearize(b, number, group.source.clone());
            position[group.source.clone()].copy_from_slice(&split);
        }
        position
    }

    /// The row-major number of `indices` within some dimensions of the view.
    fn linearize(
        &self,
        b: &mut Builder,
        indices: &[Mixed],
        dims: Range<usize>,
        is_in_bounds: bool,
    ) -> Mixed {
        let indices: Values = match &indices[dims.clone()] {
            [] => return Mixed::Static(0),
            [only] => return *only,
            several => several.iter().map(|index| index.to_value(b)).collect(),
        };
        let sizes = self.map.sizes.as_ref().expect("a map that splits a dimension states sizes");
        let sizes: MixedList = sizes[dims].iter().map(|size| size.folded(b)).collect();
        let (constants, operands) = Mixed::split(&sizes);
        let number = affine::LinearizeIndex::build(b, Type::INDEX, &indices, &operands, &constants);
        b.set(number, affine::LinearizeIndex::PROPS.disjoint, is_in_bounds);
        Mixed::Dynamic(number)
    }

    /// The indices along some dimensions of the source that have this row-major number.
    fn delinearize(&self, b: &mut Builder, number: Mixed, dims: Range<usize>) -> MixedList {
        if dims.len() == 1 {
            return smallvec![number];
        }
        let mut sizes = self.source_sizes(b, dims);
        // The outermost size only bounds the number, so it need not be known.
        let inner_sizes: Option<SmallVec<[i64; 4]>> =
            sizes[1..].iter().map(|size| size.as_static()).collect();
        if let Some(number) = number.folded(b).as_static()
            && let Some(inner_sizes) = inner_sizes
            && let Some(indices) = affine::split_position(number, &inner_sizes)
        {
            return indices.into_iter().map(Mixed::Static).collect();
        }
        // A basis may have no size of 0. Then there is no element either, so any size will do.
        for size in sizes.iter_mut().filter(|size| **size == Mixed::Static(0)) {
            *size = Mixed::Static(1);
        }
        let number = number.to_value(b);
        let (constants, operands) = Mixed::split(&sizes);
        let types: TypeList = smallvec![Type::INDEX; sizes.len()];
        let split = affine::DelinearizeIndex::build(b, &types, number, &operands, &constants);
        b.op(split).results().map(Mixed::Dynamic).collect()
    }

    fn source_sizes(&self, b: &mut Builder, dims: Range<usize>) -> MixedList {
        let known: SmallVec<[_; 4]> =
            dims.clone().map(|dim| memref::known_size(b, self.source, dim)).collect();
        if let Some(sizes) = known.iter().copied().collect() {
            return sizes;
        }
        let ty = ranked_type(b.cx, b.ty(self.source));
        let base = b.cx.memref_type(&[], ty.element, None, ty.space);
        let sizes_and_strides: TypeList = smallvec![Type::INDEX; 2 * ty.rank()];
        let metadata = memref::ExtractStridedMetadata::build(
            b,
            base,
            Type::INDEX,
            &sizes_and_strides,
            self.source,
        );
        let queried = memref::ExtractStridedMetadata(b.op(metadata)).sizes().skip(dims.start);
        let sizes = known.into_iter().zip(queried);
        sizes.map(|(known, queried)| known.unwrap_or(Mixed::Dynamic(queried))).collect()
    }
}

fn ranked_type(cx: &Context, ty: Type) -> &MemRefType {
    ty.as_memref(cx).expect("a map of indices is between ranked memrefs")
}

/// `offset + index * step`.
pub(super) fn scaled_sum(b: &mut Builder, offset: Mixed, index: Mixed, step: Mixed) -> Mixed {
    if offset == Mixed::Static(0) && step == Mixed::Static(1) {
        return index;
    }
    let cx = b.cx;
    let product = cx.affine_binary(BinaryOp::Mul, cx.affine_symbol(1), cx.affine_symbol(2));
    let sum = cx.affine_add(cx.affine_symbol(0), product);
    affine::compose(b, sum, 0, &[offset, index, step])
}
