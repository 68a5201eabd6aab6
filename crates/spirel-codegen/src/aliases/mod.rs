//! Folding views that rearrange indices into the ops that access memory through them.
//!
//! A fold is made only if the op then touches the same elements, and pads at the same place.

mod view;

use spirel_dialects::memref::{self, SubView};
use spirel_dialects::{Mixed, MixedList, affine, vector};
use spirel_ir::affine::{AffineMap, ExprList};
use spirel_ir::interfaces::{Access, AccessDef, Footprint, Slice, ViewMap};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::prelude::*;
use spirel_ir::rewrite::rewrite_greedily;

use self::view::{Axis, IndexedView, scaled_sum};

pub static FOLD_ALIASES: Pass = Pass::new(
    "fold-memref-alias-ops",
    "Has loads, stores, transfers and atomics use the source of a subview, reshape or transpose directly.",
    |run| rewrite(run, fold_into_user),
);

pub static FOLD_AFFINE_ALIASES: Pass = Pass::new(
    "affine-fold-memref-alias-ops",
    "Has affine loads and stores use the source of a subview, reshape or transpose directly.",
    |run| rewrite(run, fold_into_affine),
);

fn rewrite(run: &mut PassRun, pattern: fn(&mut Builder, Op) -> Option<()>) -> Result {
    run.body().for_each_body(&|cx, body| {
        rewrite_greedily(cx, body, |b, op| pattern(b, op).is_some());
        Ok(())
    })
}

fn fold_into_user(b: &mut Builder, op: Op) -> Option<()> {
    let def = b.op(op).def();
    if def.view_like.is_some() {
        return merge_slices(b, op);
    }
    if def.access_map.is_some() {
        // The indices of an affine access must stay affine, which the other pass sees to.
        return None;
    }
    def.accesses.iter().flatten().find_map(|&access| match access.footprint {
        Footprint::Transfer => fold_into_transfer(b, op, access),
        _ => fold_into_access(b, op, access),
    })
}

/// The view that `access` goes through, if it would touch the same elements in the source of that.
fn foldable_view(access: Access) -> Option<IndexedView> {
    let body = access.op.body;
    let view = IndexedView::of(body, access.memref())?;
    let source = memref::memref_of(access.op, view.source);
    let keeps_elements = match access.def.footprint {
        Footprint::Element => true,
        Footprint::Address => memref::has_adjacent_elements(body.cx(), source),
        Footprint::Vector(vector_type) => keeps_box(access.op, &view, vector_type(access.op)),
        Footprint::Transfer | Footprint::Scattered => false,
    };
    keeps_elements.then_some(view)
}

/// Whether a vector along the trailing dimensions of `view` lies along those of its source too.
fn keeps_box(op: OpRef, view: &IndexedView, vector: Type) -> bool {
    let cx = op.cx();
    let source = memref::memref_of(op, view.source);
    if vector == source.element {
        return true;
    }
    let rank = vector.rank(cx).expect("a vector has a rank");
    if rank > source.rank() {
        return false;
    }
    if vector.element_count(cx) == Some(1) && !vector.is_scalable(cx) {
        return true;
    }
    let runs_along = |(dim, source_dim)| match view.axis(op.body, dim) {
        Axis::Along { dim, .. } => dim == source_dim,
        // The next row follows in memory, but a second row of the vector would start elsewhere.
        Axis::Joined { innermost } => rank == 1 && innermost == source_dim,
        Axis::Skipping => false,
    };
    let trailing_dims = (0..view.rank()).rev().zip((0..source.rank()).rev());
    memref::has_adjacent_elements(cx, source) && trailing_dims.take(rank).all(runs_along)
}

fn fold_into_access(b: &mut Builder, op: Op, access: AccessDef) -> Option<()> {
    let view = foldable_view(Access { op: b.op(op), def: access })?;
    redirect(b, op, access, &view);
    Some(())
}

/// Has an access use the source of `view`.
fn redirect(b: &mut Builder, op: Op, access: AccessDef, view: &IndexedView) {
    // The region of a `vector.mask` holds only the op that it masks.
    if let Some(mask) = b.op(op).parent().and_then(OpRef::cast::<vector::Mask>) {
        b.go_before(mask.id);
    }
    let indices = dynamic_list(Access { op: b.op(op), def: access }.indices());
    let indices = view.source_indices(b, &indices, is_in_bounds(access));
    access.redirect(b, op, view.source, &indices);
}

/// Whether the indices are known to be inside the memref. A masked vector may start outside it.
fn is_in_bounds(access: AccessDef) -> bool {
    matches!(access.footprint, Footprint::Element)
}

fn dynamic_list(values: &[Value]) -> MixedList {
    values.iter().copied().map(Mixed::Dynamic).collect()
}

fn fold_into_transfer(b: &mut Builder, op: Op, access: AccessDef) -> Option<()> {
    let cx = b.cx;
    let transfer = vector::Transfer::of(b.op(op))?;
    let view = IndexedView::of(b, transfer.base)?;
    let mut results = ExprList::new();
    for (&result, &is_in_bounds) in transfer.map.results.iter().zip(&transfer.in_bounds) {
        results.push(match result.as_dim(cx).map(|dim| view.axis(b, dim as usize)) {
            // A dimension of the vector that repeats one element does so in the source too.
            None => result,
            // Padding starts where the memref ends, so the source must end there as well.
            Some(Axis::Along { dim, ends_alike }) if is_in_bounds || ends_alike => {
                cx.affine_dim(dim as u32)
            }
            Some(_) => return None,
        });
    }
    let map = AffineMap { dims: b.ty(view.source).rank(cx)? as u32, symbols: 0, results };

    // A mask has its dimensions in the order of the memref's, which a transpose changes.
    let is_in_mask = b.op(op).parent().is_some_and(|parent| parent.kind() == vector::Mask::KIND);
    if transfer.mask.is_some() || is_in_mask {
        let old_order = transfer.mask_dims(cx);
        let new_order = vector::Transfer { map: &map, ..transfer }.mask_dims(cx);
        if old_order != new_order {
            return None;
        }
    }
    redirect(b, op, access, &view);
    b.set_prop(op, vector::TransferRead::PROPS.permutation_map, &map);
    Some(())
}

/// The source of a memref that is a slice, and which part of that it is.
fn as_slice(body: &Body, value: Value) -> Option<(Value, Slice)> {
    let alias = body.alias(value).filter(|_| body.ty(value).is_memref(body.cx()))?;
    match alias.map() {
        ViewMap::Slice(slice) => Some((alias.source, slice)),
        _ => None,
    }
}

/// Makes one subview of a slice of a slice.
fn merge_slices(b: &mut Builder, op: Op) -> Option<()> {
    let result = b.op(op).results().next().filter(|_| b.op(op).results().len() == 1)?;
    let (middle, outer) = as_slice(b, result)?;
    let (source, inner) = as_slice(b, middle)?;
    let offsets = IndexedView::of(b, middle)?.source_position(b, &outer.offsets, false);
    let Slice { mut sizes, mut strides, kept, .. } = inner;
    for (middle_dim, dim) in kept.into_iter().enumerate() {
        sizes[dim] = outer.sizes[middle_dim];
        strides[dim] = scaled_sum(b, Mixed::Static(0), outer.strides[middle_dim], strides[dim]);
    }
    let merged = SubView::build_mixed(b, b.ty(result), source, [&offsets, &sizes, &strides]);
    // A number that has become a constant may contradict the type, which its users count on.
    b.defined_by::<SubView>(merged)?.is_consistent().then(|| b.replace_op(op, &[merged]))
}

fn fold_into_affine(b: &mut Builder, op: Op) -> Option<()> {
    let access = b.op(op).as_access()?;
    let map = access.access_map()?;
    let view = foldable_view(access)?;
    let map = map.clone();
    let inputs = dynamic_list(access.indices());
    let access = access.def;

    let evaluate = |&index| affine::compose(b, index, map.dims as usize, &inputs);
    let indices: MixedList = map.results.iter().map(evaluate).collect();
    let indices = view.source_indices(b, &indices, is_in_bounds(access));
    // The offsets of a view need not be affine.
    let block = b.op(op).block()?;
    if !indices.iter().all(|&index| affine::is_dimension(block, index)) {
        return None;
    }
    access.redirect(b, op, view.source, &indices);
    let identity = AffineMap::identity(b.cx, indices.len() as u32);
    b.body.set_attr(op, "map", Some(b.cx.map_attr(identity)));
    Some(())
}
