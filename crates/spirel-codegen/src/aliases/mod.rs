//! Folding `memref.subview`, `expand_shape` and `collapse_shape` into the ops that use them.
//!
//! A fold is made only if the op then touches the same elements, and pads at the same place.

mod view;

use smallvec::SmallVec;
use spirel_dialects::memref::{self, SubView};
use spirel_dialects::{Mixed, MixedList, affine, gpu, nvgpu, vector};
use spirel_ir::affine::{AffineMap, ExprList};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::prelude::*;

use self::view::{Alias, Axis};
use spirel_dialects::Values;
use spirel_ir::rewrite::rewrite_greedily;

pub static FOLD_ALIASES: Pass = Pass::new(
    "fold-memref-alias-ops",
    "Has loads, stores, transfers and atomics use the source of a subview or a reshape directly.",
    |run| rewrite(run, fold_into_user),
);

pub static FOLD_AFFINE_ALIASES: Pass = Pass::new(
    "affine-fold-memref-alias-ops",
    "Has affine loads and stores use the source of a subview or a reshape directly.",
    |run| rewrite(run, fold_into_affine),
);

fn rewrite(run: &mut PassRun, pattern: fn(&mut Builder, Op) -> Option<()>) -> Result {
    run.body().for_each_body(&|cx, body| {
        rewrite_greedily(cx, body, |b, op| pattern(b, op).is_some());
        Ok(())
    })
}

/// Which elements an access touches, besides the one at its indices.
#[derive(Clone, Copy)]
enum Reach {
    Element,
    /// Others at distances in memory that the op states.
    Address,
    /// A box of this vector type along the trailing dimensions.
    Box(Type),
}

fn fold_into_user(b: &mut Builder, op: Op) -> Option<()> {
    let this = b.op(op);
    let last_operand = || this.operand_type(this.operands().len() - 1);
    let (group, reach) = match this.kind() {
        memref::Load::KIND | memref::GenericAtomicRMW::KIND | memref::Prefetch::KIND => {
            (0, Reach::Element)
        }
        memref::Store::KIND | memref::AtomicRMW::KIND => (1, Reach::Element),
        vector::Load::KIND => (0, Reach::Box(this.result_type())),
        vector::Store::KIND => (1, Reach::Box(this.operand_type(0))),
        vector::MaskedLoad::KIND | vector::MaskedStore::KIND => (0, Reach::Box(last_operand())),
        gpu::SubgroupMmaLoadMatrix::KIND | nvgpu::LdMatrix::KIND => (0, Reach::Address),
        gpu::SubgroupMmaStoreMatrix::KIND => (1, Reach::Address),
        nvgpu::DeviceAsyncCopy::KIND => {
            return fold_access(b, op, 2, Reach::Address)
                .or_else(|| fold_access(b, op, 0, Reach::Address));
        }
        vector::TransferRead::KIND => return fold_transfer(b, op, 0),
        vector::TransferWrite::KIND => return fold_transfer(b, op, 1),
        SubView::KIND => return fold_subview(b, op),
        _ => return None,
    };
    fold_access(b, op, group, reach)
}

/// Whether an access touches the same elements in the source of `alias`.
fn keeps_elements(body: &Body, alias: &Alias, reach: Reach) -> bool {
    let cx = body.cx();
    let source = memref::memref_of(body.op(alias.op), alias.source);
    let rank = match reach {
        Reach::Element => return true,
        Reach::Box(ty) if ty == source.element => return true,
        Reach::Box(ty) if ty.element_count(cx) == Some(1) && !ty.is_scalable(cx) => {
            return ty.rank(cx) <= Some(source.rank());
        }
        Reach::Box(ty) => ty.rank(cx).unwrap_or(0),
        Reach::Address => 0,
    };
    let axes = alias.axes(body);
    let runs_along = |(axis, dim): (&Axis, usize)| match *axis {
        Axis::Along { dim: along, .. } => along == dim,
        // The next row follows in memory, but a second row of the vector would start elsewhere.
        Axis::Joined { innermost } => rank == 1 && innermost == dim,
        Axis::Skipping => false,
    };
    rank <= source.rank()
        && memref::has_adjacent_elements(cx, source)
        && axes.iter().rev().zip((0..source.rank()).rev()).take(rank).all(runs_along)
}

/// Folds the view that is the operand group `group`, and whose indices are the next group.
fn fold_access(b: &mut Builder, op: Op, group: usize, reach: Reach) -> Option<()> {
    let alias = Alias::of(b, b.op(op).operand_group(group)[0])
        .filter(|alias| keeps_elements(b, alias, reach))?;
    redirect(b, op, group, &alias, matches!(reach, Reach::Element));
    Some(())
}

fn redirect(b: &mut Builder, op: Op, group: usize, alias: &Alias, is_inside: bool) {
    // The region of a `vector.mask` holds only the op that it masks.
    if let Some(mask) = b.op(op).parent().and_then(OpRef::cast::<vector::Mask>) {
        b.go_before(mask.id);
    }
    let indices: MixedList =
        b.op(op).operand_group(group + 1).iter().copied().map(Mixed::Dynamic).collect();
    let indices = alias.source_indices(b, &indices, is_inside);
    b.set_operand_group(op, group, &[alias.source]);
    b.set_operand_group(op, group + 1, &indices);
}

fn fold_transfer(b: &mut Builder, op: Op, group: usize) -> Option<()> {
    let cx = b.cx;
    let transfer = vector::Transfer::of(b.op(op))?;
    let alias = Alias::of(b, transfer.base)?;
    let axes = alias.axes(b);
    let moved =
        |(&result, &is_inside): (&spirel_ir::affine::AffineExpr, &bool)| match result.as_dim(cx) {
            None => Some(result),
            Some(own) => match axes[own as usize] {
                Axis::Along { dim, ends_alike } if is_inside || ends_alike => {
                    Some(cx.affine_dim(dim as u32))
                }
                _ => None,
            },
        };
    let results: ExprList =
        transfer.map.results.iter().zip(&transfer.in_bounds).map(moved).collect::<Option<_>>()?;
    let map = AffineMap { dims: b.ty(alias.source).rank(cx)? as u32, symbols: 0, results };
    redirect(b, op, group, &alias, false);
    b.set_prop(op, vector::TransferRead::PROPS.permutation_map, &map);
    Some(())
}

/// Makes one subview of two.
fn fold_subview(b: &mut Builder, op: Op) -> Option<()> {
    let outer = SubView(b.op(op));
    let inner = b.defined_by::<SubView>(b.op(op).operand(0))?;
    let ty = outer.result_type();
    let alias = Alias::of(b, outer.source())?;
    let mut sizes = inner.mixed_sizes();
    let mut strides = inner.mixed_strides();
    let kept: SmallVec<[_; 4]> = view::kept_dims(inner).collect();
    let offsets = outer.mixed_offsets();
    let own_sizes = outer.mixed_sizes();
    let own_strides = outer.mixed_strides();
    let offsets = alias.source_position(b, &offsets, false);
    for ((dim, size), stride) in kept.into_iter().zip(own_sizes).zip(own_strides) {
        (sizes[dim], strides[dim]) =
            (size, view::scaled_sum(b, Mixed::Static(0), stride, strides[dim]));
    }
    let merged = SubView::build_mixed(b, ty, alias.source, [&offsets, &sizes, &strides]);
    // A number that has become a constant may contradict the type, which its users count on.
    b.defined_by::<SubView>(merged)?.is_consistent().then(|| b.replace_op(op, &[merged]))
}

fn fold_into_affine(b: &mut Builder, op: Op) -> Option<()> {
    let cx = b.cx;
    let this = b.op(op);
    let (group, reach) = match this.kind() {
        affine::Load::KIND => (0, Reach::Element),
        affine::Store::KIND => (1, Reach::Element),
        affine::VectorLoad::KIND => (0, Reach::Box(this.result_type())),
        affine::VectorStore::KIND => (1, Reach::Box(this.operand_type(0))),
        _ => return None,
    };
    let access = affine::Access::of(this);
    let alias = Alias::of(b, access.memref).filter(|alias| keeps_elements(b, alias, reach))?;
    let map = access.map.clone();
    let inputs: MixedList = access.inputs.iter().copied().map(Mixed::Dynamic).collect();
    let indices: MixedList = map
        .results
        .iter()
        .map(|&index| affine::compose(b, index, map.dims as usize, &inputs))
        .collect();
    let indices: Values = alias.source_indices(b, &indices, matches!(reach, Reach::Element));
    // The offsets of a view need not be affine.
    let block = b.op(op).block()?;
    indices.iter().all(|&index| affine::is_dimension(block, index)).then_some(())?;
    b.set_operand(op, group, alias.source);
    b.set_operand_group(op, group + 1, &indices);
    b.set_prop(op, affine::Load::PROPS.map, &AffineMap::identity(cx, indices.len() as u32));
    Some(())
}
