//! Building indices in their simplest form, and simplifying those that exist.

use smallvec::SmallVec;
use spirel_ir::affine::{AffineExpr, AffineMap, BinaryOp, ExprData};
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use super::scope::is_only_dimension;
use super::{Apply, DelinearizeIndex, LinearizeIndex, Max, Min};
use crate::mixed::{Mixed, MixedList, ToValue};

/// An `affine.apply` of a larger expression is not merged into its users, which could double it.
const MOST_MERGED_NODES: usize = 64;

type Values = SmallVec<[Value; 8]>;
type Terms = SmallVec<[(AffineExpr, i64); 4]>;

/// The value of `expr`, whose inputs are `dims` dimensions and then symbols. Constants and the
/// `affine.apply` ops among them are merged in, and an op is built only if one is still needed.
pub fn compose(b: &mut Builder, expr: AffineExpr, dims: usize, inputs: &[Mixed]) -> Mixed {
    let cx = b.cx;
    let (expr, values) = merge_inputs(b, expr, dims, inputs);
    match expr.data(cx) {
        ExprData::Constant(number) if number != DYNAMIC => Mixed::Static(number),
        ExprData::Symbol(at) => Mixed::Dynamic(values[at as usize]),
        _ => {
            let (map, operands) = to_map(b, expr, &values);
            Mixed::Dynamic(Apply::build(b, Type::INDEX, &operands, &map))
        }
    }
}

fn mergeable(body: &Body, value: Value) -> Option<Apply<'_>> {
    body.defined_by::<Apply>(value)
        .filter(|apply| apply.map().results[0].size(body.cx()) <= MOST_MERGED_NODES)
}

fn with_inputs(
    cx: &Context,
    expr: AffineExpr,
    dims: usize,
    input: &mut impl FnMut(usize) -> AffineExpr,
) -> AffineExpr {
    expr.substitute(cx, &mut |leaf| match leaf.data(cx) {
        ExprData::Dim(at) => input(at as usize),
        ExprData::Symbol(at) => input(dims + at as usize),
        _ => leaf,
    })
}

/// `expr` in terms of distinct values, which are its symbols.
fn merge_inputs(
    b: &Builder,
    expr: AffineExpr,
    dims: usize,
    inputs: &[Mixed],
) -> (AffineExpr, Values) {
    let cx = b.cx;
    let body = &*b.body;
    let mut values = Values::new();
    let mut leaf = |input: Mixed| match input.folded(body) {
        Mixed::Static(number) => cx.affine_constant(number),
        Mixed::Dynamic(value) => {
            let known = values.iter().position(|&other| other == value);
            cx.affine_symbol(known.unwrap_or_else(|| (values.len(), values.push(value)).0) as u32)
        }
    };
    let source = |input: &Mixed| mergeable(body, input.as_dynamic()?);
    // The inputs that stay are numbered first, as in MLIR.
    let mut exprs: SmallVec<[_; 4]> =
        inputs.iter().map(|input| source(input).is_none().then(|| leaf(*input))).collect();
    for (slot, apply) in
        exprs.iter_mut().zip(inputs).filter_map(|(slot, input)| Some((slot, source(input)?)))
    {
        let own: SmallVec<[_; 4]> =
            apply.operands().iter().map(|&value| leaf(Mixed::Dynamic(value))).collect();
        *slot =
            Some(with_inputs(cx, apply.map().results[0], apply.map().dims as usize, &mut |at| {
                own[at]
            }));
    }
    (as_sum(cx, with_inputs(cx, expr, dims, &mut |at| exprs[at].unwrap_or(expr))), values)
}

fn collect_terms(cx: &Context, expr: AffineExpr, factor: i64, terms: &mut Terms) -> Option<()> {
    if let Some((scaled, by)) = expr.split_constant(cx, BinaryOp::Mul) {
        return collect_terms(cx, scaled, factor.checked_mul(by)?, terms);
    }
    let (term, factor) = match expr.data(cx) {
        ExprData::Binary(BinaryOp::Add, left, right) => {
            return [left, right]
                .into_iter()
                .try_for_each(|side| collect_terms(cx, side, factor, terms));
        }
        ExprData::Constant(number) => (cx.affine_constant(1), factor.checked_mul(number)?),
        _ => (expr, factor),
    };
    match terms.iter_mut().find(|(other, _)| *other == term) {
        Some((_, sum)) => *sum = sum.checked_add(factor)?,
        None => terms.push((term, factor)),
    }
    Some(())
}

/// `expr` as a sum of distinct terms: symbols in order, then what is not linear, then a constant.
fn as_sum(cx: &Context, expr: AffineExpr) -> AffineExpr {
    let mut terms = Terms::new();
    if expr.size(cx) > 2 * MOST_MERGED_NODES || collect_terms(cx, expr, 1, &mut terms).is_none() {
        return expr;
    }
    terms.sort_by_key(|(term, _)| match term.data(cx) {
        ExprData::Dim(at) | ExprData::Symbol(at) => at,
        ExprData::Binary(..) => u32::MAX - 1,
        ExprData::Constant(_) => u32::MAX,
    });
    let scaled =
        terms.into_iter().map(|(term, factor)| cx.affine_with(BinaryOp::Mul, term, factor));
    scaled.reduce(|sum, term| cx.affine_add(sum, term)).unwrap_or(expr)
}

fn mark_symbols(cx: &Context, expr: AffineExpr, is_used: &mut [bool]) {
    match expr.data(cx) {
        ExprData::Symbol(at) => is_used[at as usize] = true,
        ExprData::Binary(_, left, right) => {
            [left, right].into_iter().for_each(|side| mark_symbols(cx, side, is_used))
        }
        _ => {}
    }
}

/// The map for `expr` and its operands: no unused value, and induction variables as dimensions.
fn to_map(b: &Builder, expr: AffineExpr, values: &[Value]) -> (AffineMap, Values) {
    let cx = b.cx;
    let mut is_used = SmallVec::<[bool; 8]>::from_elem(false, values.len());
    mark_symbols(cx, expr, &mut is_used);
    let used = (0..values.len()).filter(|&at| is_used[at]).map(|at| values[at]);
    let (mut operands, symbols): (Values, Values) =
        used.partition(|&value| is_only_dimension(b.block(b.position.block), value));
    let dims = operands.len() as u32;
    operands.extend(symbols);
    let mut renumbered = |at: usize| match operands
        .iter()
        .position(|&value| value == values[at])
        .unwrap_or(0) as u32
    {
        place if place < dims => cx.affine_dim(place),
        place => cx.affine_symbol(place - dims),
    };
    let is_same = dims == 0 && operands.len() == values.len();
    let result = if is_same { expr } else { with_inputs(cx, expr, 0, &mut renumbered) };
    (
        AffineMap {
            dims,
            symbols: operands.len() as u32 - dims,
            results: [result].into_iter().collect(),
        },
        operands,
    )
}

/// Merges constants and other `affine.apply` ops into one.
pub(super) fn simplify_apply(b: &mut Builder, op: Op) -> bool {
    let this = Apply(b.op(op));
    let can_merge =
        |&value: &Value| Mixed::of(b, value).as_static().is_some() || mergeable(b, value).is_some();
    if !this.operands().iter().any(can_merge) {
        return false;
    }
    let inputs: MixedList = this.operands().iter().copied().map(Mixed::Dynamic).collect();
    let expr = this.map().results[0];
    let dims = this.map().dims as usize;
    let value = compose(b, expr, dims, &inputs).to_value(b);
    b.replace_op(op, &[value]);
    true
}

fn constants(body: &Body, values: impl IntoIterator<Item = Mixed>) -> Option<Shape> {
    values.into_iter().map(|value| value.folded(body).as_static()).collect()
}

fn constant_operands(op: OpRef, values: &[Value]) -> Option<Shape> {
    constants(op.body, values.iter().copied().map(Mixed::Dynamic))
}

/// The fold of `affine.apply`, `affine.min` and `affine.max`.
pub(super) fn fold_map(op: OpRef) -> Option<Folded> {
    let cx = op.cx();
    let map = Apply(op).map();
    match (map.results[0].data(cx), map.results.len()) {
        (ExprData::Dim(at), 1) => return Some(Folded::Value(op.operand(at as usize))),
        (ExprData::Symbol(at), 1) => {
            return Some(Folded::Value(op.operand((map.dims + at) as usize)));
        }
        _ => {}
    }
    let inputs = constant_operands(op, op.operands())?;
    let (dims, symbols) = inputs.split_at(map.dims as usize);
    let results: Shape = map
        .results
        .iter()
        .map(|result| result.evaluate(cx, dims, symbols))
        .collect::<Option<_>>()?;
    let number = match op.kind() {
        Min::KIND => results.into_iter().min()?,
        Max::KIND => results.into_iter().max()?,
        _ => results[0],
    };
    Some(Folded::Constant(cx.int(Type::INDEX, number)))
}

pub(super) fn fold_linearize(op: OpRef) -> Option<Folded> {
    let this = LinearizeIndex(op);
    if let &[only] = this.multi_index() {
        return Some(Folded::Value(only));
    }
    let indices = constant_operands(op, this.multi_index())?;
    let sizes = constants(op.body, this.inner_basis())?;
    let step =
        |position: i64, (&index, size): (&i64, i64)| position.checked_mul(size)?.checked_add(index);
    let position = indices[1..].iter().zip(sizes).try_fold(indices[0], step)?;
    Some(Folded::Constant(op.cx().int(Type::INDEX, position)))
}

/// The indices that a constant row-major position splits into, given the sizes of all but the
/// first.
pub fn split_position(mut position: i64, inner_sizes: &[i64]) -> Option<Shape> {
    let mut indices = Shape::new();
    for &size in inner_sizes.iter().rev() {
        indices.push(BinaryOp::Mod.apply(position, size)?);
        position = BinaryOp::FloorDiv.apply(position, size)?;
    }
    indices.push(position);
    indices.reverse();
    Some(indices)
}

pub(super) fn simplify_delinearize(b: &mut Builder, op: Op) -> bool {
    let this = DelinearizeIndex(b.op(op));
    let position = this.linear_index();
    let sizes = constants(b, this.inner_basis());
    let indices: Values = match (b.constant_int(position), sizes) {
        (_, Some(sizes)) if sizes.is_empty() => Values::from_elem(position, 1),
        (Some(position), Some(sizes)) => match split_position(position, &sizes) {
            Some(indices) => {
                indices.into_iter().map(|index| Mixed::Static(index).to_value(b)).collect()
            }
            None => return false,
        },
        _ => return false,
    };
    b.replace_op(op, &indices);
    true
}
