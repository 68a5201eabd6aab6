//! Any linalg op as loops, operands and indexing maps, and the rules that follow from those.

use std::iter::repeat_n;

use smallvec::smallvec;
use spirel_ir::affine::{AffineExpr, AffineMap, BinaryOp};
use spirel_ir::interfaces::{
    Indexing, IndexingMaps, IteratorKind, IteratorKinds, Structured, StructuredLike,
};
use spirel_ir::prelude::*;

use super::named::description;
use super::{Broadcast, Generic, IteratorType, Map, Reduce, Transpose};
use crate::rules::{check_count, check_types, is_permutation, terminator};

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
    let mut maps = implied_maps(op)?;
    if let Some(stated) = op.attr("indexing_maps") {
        let stated = stated
            .as_array(cx)
            .and_then(|all| all.iter().map(|map| map.as_map(cx).cloned()).collect());
        maps = stated.ok_or_else(|| op.error("needs affine maps as `indexing_maps`"))?;
    }
    check_count(op, "operands", op.operands().len(), maps.len())?;
    let iterators = match op.cast::<Generic>() {
        Some(generic) => stated_iterators(generic)?,
        None => maps.last().map_or_else(IteratorKinds::new, |output| implied_iterators(cx, output)),
    };
    Ok(Indexing { maps, iterators })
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
        Generic::KIND => IndexingMaps::new(),
        Map::KIND => smallvec![identity(rank); op.operands().len()],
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
        kind => {
            let (indices, _) = description(kind).expect("any other linalg op is a named one");
            described_maps(cx, indices, rank, window_steps(op)?)
        }
    })
}

/// The map that gives these of the induction variables of so many loops.
fn selecting(cx: &Context, loops: usize, dims: impl Iterator<Item = usize>) -> AffineMap {
    let results = dims.map(|dim| cx.affine_dim(dim as u32)).collect();
    AffineMap { dims: loops as u32, symbols: 0, results }
}

/// The map that gives all induction variables but those that are `omitted`.
fn omitting(op: OpRef, loops: usize, omitted: &[i64]) -> Result<AffineMap> {
    let is_valid = omitted.is_sorted_by(|a, b| a < b)
        && omitted.iter().all(|dim| (0..loops as i64).contains(dim));
    ensure!(is_valid, op, "needs ascending dimensions below {loops}");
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

/// The stride and the dilation of each window.
fn window_steps(op: OpRef) -> Result<impl Fn(usize) -> [i64; 2]> {
    let windows = description(op.kind()).map_or(0, |entry| entry.0.matches('(').count()) as i64;
    let steps = ["strides", "dilations"].map(|name| {
        op.attr(name)
            .map(|attr| {
                let fits = |dense: &&spirel_ir::attrs::Dense| {
                    dense.ty().element_count(op.cx()) == Some(windows)
                        && dense.ty().scalar(op.cx()) == Type::I64
                };
                attr.as_dense(op.cx())
                    .filter(fits)
                    .ok_or_else(|| op.error(format!("needs {windows} numbers of i64 as `{name}`")))
            })
            .transpose()
    });
    let [strides, dilations] = steps;
    let steps = [strides?, dilations?];
    Ok(move |window| steps.map(|steps| steps.map_or(1, |dense| dense.bits(window) as i64)))
}

/// The maps that a named op's description stands for.
pub(super) fn described_maps(
    cx: &Context,
    indices: &str,
    rank: usize,
    steps: impl Fn(usize) -> [i64; 2],
) -> IndexingMaps {
    let (inputs, output) = indices.split_once(" -> ").unwrap_or_default();
    let mut loops = Vec::new();
    for letter in output.chars().chain(inputs.chars()).filter(char::is_ascii_alphabetic) {
        loops.extend((!loops.contains(&letter)).then_some(letter));
    }
    let dims = if output == "*" { rank } else { loops.len() } as u32;
    let counter = |letter: Option<char>| {
        cx.affine_dim(loops.iter().position(|&other| Some(other) == letter).unwrap_or(0) as u32)
    };
    let map = |operand: &str| {
        let mut letters = operand.chars();
        let mut map = AffineMap { dims, ..AffineMap::default() };
        let mut windows = 0..;
        while let Some(letter) = letters.next() {
            match letter {
                '*' => map = AffineMap::identity(cx, dims),
                '(' => {
                    let terms = steps(windows.next().unwrap_or(0))
                        .map(|step| cx.affine_with(BinaryOp::Mul, counter(letters.next()), step));
                    map.results.push(cx.affine_add(terms[0], terms[1]));
                }
                ')' => {}
                _ => map.results.push(counter(Some(letter))),
            }
        }
        map
    };
    inputs.split(',').chain([output]).map(map).collect()
}

pub(super) fn verify_structured(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let structured = Structured::of(op)?;
    let block = op.region(0).block();
    let element = |ty: Type| if ty.is_vector(cx) { ty } else { ty.element(cx).unwrap_or(ty) };
    let outputs = op.types_of(structured.outputs);
    let tensors = op.types_of(structured.outputs).filter(|ty| ty.is_tensor(cx));
    check_types(op, "its results", op.result_types(), tensors.collect::<Vec<_>>().into_iter())?;
    check_types(
        op,
        "the arguments of its region",
        block.argument_types(),
        op.operand_types().map(element),
    )?;
    ensure!(
        terminator(block).kind() == super::Yield::KIND,
        op,
        "must end its region with `linalg.yield`"
    );
    check_types(
        op,
        "what its region yields",
        terminator(block).operand_types(),
        outputs.map(element),
    )?;

    let shape = |operand| {
        Some(op.operand_type(operand))
            .filter(|ty| !ty.is_vector(cx))
            .and_then(|ty| ty.shape(cx))
            .unwrap_or_default()
    };
    let loops = structured.iterators.len();
    for (operand, map) in structured.maps.iter().enumerate() {
        ensure!(
            (map.dims as usize, map.symbols) == (loops, 0),
            op,
            "has {loops} loops, which its map {operand} must take, and no symbols"
        );
        let found = shape(operand).len();
        let wanted = map.results.len();
        ensure!(
            found == wanted,
            op,
            "indexes its operand {operand} with {wanted} numbers, but that has rank {found}"
        );
    }
    let length = |dim| structured.source_of_length(cx, dim).map(|(operand, at)| shape(operand)[at]);
    let lengths: Vec<_> = (0..loops)
        .map(length)
        .collect::<Option<_>>()
        .ok_or_else(|| op.error("has a loop whose length no operand gives"))?;
    for (operand, map) in structured.maps.iter().enumerate() {
        for (at, (&index, &size)) in map
            .results
            .iter()
            .zip(shape(operand))
            .enumerate()
            .filter(|(_, (_, size))| **size != DYNAMIC)
        {
            ensure!(
                fits(cx, index, &lengths, size),
                op,
                "has loops that do not fit dimension {at} of its operand {operand}, of size {size}"
            );
        }
    }
    Ok(())
}

/// Whether an index stays in a dimension, as far as the lengths of the loops are known.
fn fits(cx: &Context, index: AffineExpr, lengths: &[i64], size: i64) -> bool {
    if let Some(dim) = index.as_dim(cx) {
        return [size, DYNAMIC].contains(&lengths[dim as usize]);
    }
    let (first, last): (Vec<_>, Vec<_>) =
        lengths.iter().map(|length| (0, length.wrapping_sub(1))).unzip();
    let is_inside = |point: Vec<i64>| {
        index.evaluate(cx, &point, &[]).is_some_and(|index| (0..size).contains(&index))
    };
    lengths.iter().any(|&length| length <= 0) || is_inside(first) && is_inside(last)
}
