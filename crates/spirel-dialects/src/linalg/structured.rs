//! Any linalg op as loops, operands and indexing maps, and the rules that follow from those.

use spirel_ir::affine::{AffineExpr, AffineMap, BinaryOp};
use spirel_ir::prelude::*;

use super::named::description;
use super::{Broadcast, Generic, IteratorType, Map, Reduce, Transpose};
use crate::rules::{check_count, check_types, is_permutation, terminator};

pub struct Structured<'a> {
    /// The operands that are read; the others are written.
    pub inputs: &'a [Value],
    pub outputs: &'a [Value],
    /// For each operand, from the counters of the loops to its indices.
    pub maps: Vec<AffineMap>,
    /// For each loop, whether it is no reduction.
    pub is_parallel: Vec<bool>,
}

/// How many of the operands of a linalg op are inputs.
pub(super) fn input_count(op: OpRef) -> usize {
    match op.kind() {
        Reduce::KIND => op.operands().len() / 2,
        Map::KIND | Broadcast::KIND | Transpose::KIND => op.operands().len().saturating_sub(1),
        _ => op.operand_group(0).len(),
    }
}

impl<'a> Structured<'a> {
    /// Fails only for an op that does not verify.
    pub fn of(op: OpRef<'a>) -> Result<Self> {
        let cx = op.cx();
        let (inputs, outputs) = op.operands().split_at(input_count(op));
        let rank =
            |values: &[Value]| values.first().and_then(|&value| op.ty(value).rank(cx)).unwrap_or(0);
        let selecting = |loops: usize, dims: &mut dyn Iterator<Item = usize>| AffineMap {
            dims: loops as u32,
            symbols: 0,
            results: dims.map(|dim| cx.affine_dim(dim as u32)).collect(),
        };
        let whole = |loops| selecting(loops, &mut (0..loops));
        let listed = op
            .props()
            .first()
            .copied()
            .flatten()
            .and_then(|list| list.as_dense_array(cx))
            .unwrap_or_default();
        let without_listed = |loops: usize| {
            let is_valid = listed.is_sorted_by(|a, b| a < b)
                && listed.iter().all(|dim| (0..loops as i64).contains(dim));
            ensure!(is_valid, op, "needs ascending dimensions below {loops}");
            Ok(selecting(loops, &mut (0..loops).filter(|&dim| !listed.contains(&(dim as i64)))))
        };
        let mut maps = match op.kind() {
            Generic::KIND => Vec::new(),
            Map::KIND => vec![whole(rank(outputs)); op.operands().len()],
            Broadcast::KIND => vec![without_listed(rank(outputs))?, whole(rank(outputs))],
            Reduce::KIND => [
                vec![whole(rank(inputs)); inputs.len()],
                vec![without_listed(rank(inputs))?; inputs.len()],
            ]
            .concat(),
            Transpose::KIND => {
                ensure!(
                    is_permutation(listed, rank(outputs)),
                    op,
                    "needs a permutation of {} dimensions",
                    rank(outputs)
                );
                let mut inverse = (0..listed.len())
                    .filter_map(|dim| listed.iter().position(|&from| from == dim as i64));
                vec![selecting(listed.len(), &mut inverse), whole(listed.len())]
            }
            kind => described_maps(
                cx,
                description(kind).map_or("", |entry| entry.0),
                rank(outputs),
                window_steps(op)?,
            ),
        };
        if let Some(own) = op.attr("indexing_maps") {
            let own = own
                .as_array(cx)
                .and_then(|all| all.iter().map(|map| map.as_map(cx).cloned()).collect());
            maps = own.ok_or_else(|| op.error("needs affine maps as `indexing_maps`"))?;
        }
        check_count(op, "operands", op.operands().len(), maps.len())?;
        let is_parallel = match op.cast::<Generic>() {
            Some(generic) => {
                let kinds = generic
                    .iterator_types()
                    .iter()
                    .map(|kind| Some(kind.as_enum::<IteratorType>(cx)? == IteratorType::Parallel));
                kinds.collect::<Option<_>>().ok_or_else(|| {
                    op.error("has iterators that are neither parallel nor reductions")
                })?
            }
            None => maps
                .last()
                .into_iter()
                .flat_map(|map| (0..map.dims).map(|dim| map.results.contains(&cx.affine_dim(dim))))
                .collect(),
        };
        Ok(Self { inputs, outputs, maps, is_parallel })
    }

    /// An operand and a dimension of it whose size is the length of a loop.
    pub fn source_of_length(&self, cx: &Context, dim: usize) -> Option<(usize, usize)> {
        let counter = cx.affine_dim(dim as u32);
        self.maps.iter().enumerate().find_map(|(operand, map)| {
            Some((operand, map.results.iter().position(|&index| index == counter)?))
        })
    }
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
) -> Vec<AffineMap> {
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
    let loops = structured.is_parallel.len();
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
