//! Any linalg op as loops, operands and indexing maps.

use std::iter::repeat_n;

use smallvec::{SmallVec, smallvec};
use spirel_ir::affine::AffineMap;
use spirel_ir::attrs::Dense;
use spirel_ir::interfaces::{Indexing, IndexingMaps, IteratorKind, IteratorKinds, StructuredLike};
use spirel_ir::prelude::*;

use super::indices::WindowSteps;
use super::named::description;
use super::{Broadcast, Contract, ElementwiseOp, Generic, IteratorType, Map, Reduce, Transpose};
use crate::rules::{are_distinct_below, check_count, is_permutation};

pub(super) const STRUCTURED: StructuredLike = StructuredLike { indexing, input_count };

/// How many of the operands of a linalg op are inputs.
pub(super) fn input_count(op: OpRef) -> usize {
    match op.kind() {
        Reduce::KIND => op.operands().len() / 2,
        Map::KIND | Broadcast::KIND | Transpose::KIND => op.operands().len().saturating_sub(1),
        _ => op.operand_group(0).len(),
    }
}

fn indexing(op: OpRef) -> Result<Indexing> {
    let cx = op.cx();
    let stated = op.def().prop_index("indexing_maps").and_then(|at| op.props()[at]);
    let maps = match stated {
        Some(stated) => {
            maps_of(cx, stated).ok_or_else(|| op.error("needs affine maps as `indexing_maps`"))?
        }
        None => implied_maps(op)?,
    };
    check_count(op, "indexing maps", maps.len(), op.operands().len())?;
    let iterators = match (op.kind(), maps.last()) {
        (Generic::KIND, _) => stated_iterators(Generic(op))?,
        (_, None) => IteratorKinds::new(),
        (ElementwiseOp::KIND, Some(output)) => {
            smallvec![IteratorKind::Parallel; output.results.len()]
        }
        (_, Some(output)) => implied_iterators(cx, output),
    };
    Ok(Indexing { maps, iterators })
}

pub(super) fn maps_of(cx: &Context, array: Attr) -> Option<IndexingMaps> {
    array.as_array(cx)?.iter().map(|map| map.as_map(cx).cloned()).collect()
}

/// The maps that follow from the kind of op, its ranks and its other properties.
fn implied_maps(op: OpRef) -> Result<IndexingMaps> {
    let cx = op.cx();
    let (inputs, outputs) = op.operands().split_at(input_count(op));
    let rank_of =
        |values: &[Value]| values.first().and_then(|&value| op.ty(value).rank(cx)).unwrap_or(0);
    let rank = rank_of(outputs);
    let identity = |loops: usize| AffineMap::identity(cx, loops as u32);
    Ok(match op.kind() {
        Generic::KIND | Contract::KIND => unreachable!("these must state their maps"),
        Map::KIND | ElementwiseOp::KIND => smallvec![identity(rank); op.operands().len()],
        Broadcast::KIND => {
            smallvec![omitting(op, rank, Broadcast(op).dimensions())?, identity(rank)]
        }
        Reduce::KIND => {
            let loops = rank_of(inputs);
            let reduced = omitting(op, loops, Reduce(op).dimensions())?;
            let input_maps = repeat_n(identity(loops), inputs.len());
            input_maps.chain(repeat_n(reduced, inputs.len())).collect()
        }
        Transpose::KIND => {
            let order = Transpose(op).permutation();
            ensure!(is_permutation(order, rank), op, "needs a permutation of {rank} dimensions");
            let inverse = (0..rank).filter_map(|dim| order.iter().position(|&to| to == dim as i64));
            smallvec![selecting(cx, rank, inverse), identity(rank)]
        }
        _ => described_maps(cx, op.def(), op.props(), rank).map_err(|fault| op.error(fault))?,
    })
}

/// The map that gives these of the induction variables of so many loops.
fn selecting(cx: &Context, loops: usize, dims: impl Iterator<Item = usize>) -> AffineMap {
    let results = dims.map(|dim| cx.affine_dim(dim as u32)).collect();
    AffineMap { dims: loops as u32, symbols: 0, results }
}

/// The map that gives all induction variables but those that are `omitted`.
fn omitting(op: OpRef, loops: usize, omitted: &[i64]) -> Result<AffineMap> {
    ensure!(are_distinct_below(omitted, loops), op, "needs distinct dimensions below {loops}");
    Ok(selecting(op.cx(), loops, (0..loops).filter(|&dim| !omitted.contains(&(dim as i64)))))
}

fn stated_iterators(generic: Generic) -> Result<IteratorKinds> {
    let kind = |attr: &Attr| match attr.as_enum(generic.cx()) {
        Some(IteratorType::Parallel) => Ok(IteratorKind::Parallel),
        Some(IteratorType::Reduction) => Ok(IteratorKind::Reduction),
        None => Err(generic.error("has iterators that are neither parallel nor reductions")),
    };
    generic.iterator_types().iter().map(kind).collect()
}

/// The loops that do not index the output are reductions.
fn implied_iterators(cx: &Context, output: &AffineMap) -> IteratorKinds {
    let kind = |dim| {
        let is_index = output.results.contains(&cx.affine_dim(dim));
        if is_index { IteratorKind::Parallel } else { IteratorKind::Reduction }
    };
    (0..output.dims).map(kind).collect()
}

/// The maps of a named op that states none of its own.
pub(super) fn described_maps(
    cx: &Context,
    def: &OpDef,
    props: &[Option<Attr>],
    rank: usize,
) -> Result<IndexingMaps, String> {
    let indices = description(def.kind).indices;
    let count = indices.window_count();
    let steps = |name: &str| {
        let Some(attr) = def.prop_index(name).and_then(|at| props[at]) else { return Ok(None) };
        let fits = |dense: &&Dense| {
            dense.ty().shape(cx) == Some(&[count as i64]) && dense.ty().scalar(cx) == Type::I64
        };
        let dense = attr.as_dense(cx).filter(fits);
        dense.map(Some).ok_or_else(|| format!("needs {count} numbers of i64 as `{name}`"))
    };
    let strides = steps("strides")?;
    let dilations = steps("dilations")?;
    let step = |steps: Option<&Dense>, window| steps.map_or(1, |dense| dense.bits(window) as i64);
    let windows: SmallVec<[_; 3]> = (0..count)
        .map(|at| WindowSteps { stride: step(strides, at), dilation: step(dilations, at) })
        .collect();
    Ok(indices.maps(cx, rank, &windows))
}
