//! The `affine` dialect. Its expressions are evaluated as they stand, on 64 bits.

use spirel_dialects::affine;
use spirel_ir::affine::{AffineExpr, AffineMap};
use spirel_ir::{OpRef, Result, Value};

use super::access::{self, Address};
use super::scalar::Binary;
use super::transfer::Transfer;
use super::{control, reduce};
use crate::Number;
use crate::code::Slot;
use crate::translate::{Count, Translator, unsupported};
use crate::view::Numbers;

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let mut pick = |map: &'a AffineMap, choose| {
        let chosen = evaluate(t, &map.results, map.dims, op.operands(), choose);
        t.copy(t.results(op), [chosen]);
    };
    match op.kind() {
        affine::Apply::KIND => pick(affine::Apply(op).map(), i64::min),
        affine::Min::KIND => pick(affine::Min(op).map(), i64::min),
        affine::Max::KIND => pick(affine::Max(op).map(), i64::max),
        affine::Load::KIND
        | affine::Store::KIND
        | affine::VectorLoad::KIND
        | affine::VectorStore::KIND => memory(t, op)?,
        affine::Prefetch::KIND => {}
        affine::For::KIND => {
            let this = affine::For(op);
            let lower = affine::For(op).lower_bound_map();
            let upper = affine::For(op).upper_bound_map();
            let count = Count {
                variable: t.slot(this.induction_var()),
                lower: evaluate(
                    t,
                    &lower.results,
                    lower.dims,
                    this.lower_bound_operands(),
                    i64::max,
                ),
                upper: evaluate(
                    t,
                    &upper.results,
                    upper.dims,
                    this.upper_bound_operands(),
                    i64::min,
                ),
                step: t.constant(this.step()),
                unsigned: None,
            };
            control::carrying_loop(t, op, count, this.inits())?;
        }
        affine::If::KIND => {
            let set = affine::If(op).condition();
            let holds = t.constant(1);
            for constraint in &set.constraints {
                let value = evaluate(
                    t,
                    std::slice::from_ref(&constraint.expr),
                    set.dims,
                    op.operands(),
                    i64::min,
                );
                t.compute(move |slots| {
                    slots[holds] &=
                        i64::from(slots[value] == 0 || slots[value] > 0 && !constraint.is_equality)
                });
            }
            control::choose(t, op, &[(holds, op.region(0))], op.region(1))?;
        }
        affine::Parallel::KIND => parallel(t, affine::Parallel(op))?,
        affine::LinearizeIndex::KIND => {
            let this = affine::LinearizeIndex(op);
            let indices = t.all(this.multi_index());
            let basis = t.mixed(&this.inner_basis());
            let result = t.slot(op.result(0));
            let index = Number::index(t.side);
            t.compute(move |slots| {
                let add = |sum: i64, (&size, &at): (&Slot, &Slot)| {
                    sum.wrapping_mul(slots[size]).wrapping_add(slots[at])
                };
                slots[result] =
                    index.wrap(basis.iter().zip(&indices[1..]).fold(slots[indices[0]], add));
            });
        }
        affine::DelinearizeIndex::KIND => delinearize(t, affine::DelinearizeIndex(op)),
        _ => return Err(unsupported(op)),
    }
    Ok(())
}

/// The slot of the one value that `choose` keeps. The first `dims` of `inputs` are dimensions.
fn evaluate<'a>(
    t: &mut Translator<'a, '_>,
    exprs: &'a [AffineExpr],
    dims: u32,
    inputs: &[Value],
    choose: fn(i64, i64) -> i64,
) -> Slot {
    let cx = t.cx;
    let inputs = t.all(inputs);
    let index = Number::index(t.side);
    let result = t.fresh(1).start;
    t.act(move |env| {
        let inputs: Numbers = inputs.iter().map(|&slot| env.slots[slot]).collect();
        let (dims, symbols) = inputs.split_at(dims as usize);
        let value = exprs
            .iter()
            .map(|expr| expr.evaluate(cx, dims, symbols))
            .reduce(|a, b| Some(choose(a?, b?)));
        let undefined =
            || env.fault(format!("the affine expression is undefined or overflows at {inputs:?}"));
        env.slots[result] = index.wrap(value.flatten().ok_or_else(undefined)?);
        Ok(())
    });
    result
}

fn memory<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let affine::Access { memref, map, inputs, value: Some(value) } = affine::Access::of(op) else {
        return Err(unsupported(op));
    };
    let indices =
        map.results.chunks(1).map(|expr| evaluate(t, expr, map.dims, inputs, i64::min)).collect();
    let address = Address::new(t, memref, indices)?;
    match op.kind() {
        affine::Load::KIND => access::load(t, address, t.slots(value)),
        affine::Store::KIND => access::store(t, address, t.slots(value)),
        _ => Transfer::block(address, t.shape(value)).emit(t, op, value),
    }
    Ok(())
}

fn parallel<'a>(t: &mut Translator<'a, '_>, this: affine::Parallel<'a>) -> Result {
    let op = this.0;
    let [lower, upper] = this.bounds();
    let mut bound = |bounds: affine::Bounds<'a>, choose| {
        bounds
            .groups()
            .map(|exprs| evaluate(t, exprs, bounds.map.dims, bounds.inputs, choose))
            .collect()
    };
    let bounds = [
        bound(lower, i64::max),
        bound(upper, i64::min),
        this.steps().iter().map(|&step| t.constant(step)).collect(),
    ];
    let mut combiners = Vec::new();
    for (total, kind) in op.results().zip(this.reductions()) {
        let kind = kind.combiner().map(|combiner| combiner.kind);
        let number = t.number(total)?;
        let identity = kind.map_or(0, |kind| reduce::identity(kind, number));
        t.map(total, [], move |[]| identity);
        combiners.push((kind.and_then(Binary::of), number));
    }
    super::parallel::iterate(t, op, &bounds, |t| {
        let values = t.inline(op.region(0))?.operands();
        for ((total, &value), (combine, number)) in op.results().zip(values).zip(combiners) {
            t.map(total, [total, value], move |[a, b]| {
                combine.map_or(b, |combine| combine.apply(number, a, b))
            });
        }
        Ok(())
    })
}

fn delinearize<'a>(t: &mut Translator<'a, '_>, this: affine::DelinearizeIndex<'a>) {
    let linear = t.slot(this.linear_index());
    let basis = t.mixed(&this.inner_basis());
    let results = t.results(this.0);
    t.act(move |env| {
        let mut rest = env.slots[linear];
        for (&size, &result) in basis.iter().zip(&results[1..]).rev() {
            let size = env.slots[size];
            if size <= 0 {
                return Err(
                    env.fault(format!("the sizes of a basis must be positive, but one is {size}"))
                );
            }
            (env.slots[result], rest) = (rest.rem_euclid(size), rest.div_euclid(size));
        }
        env.slots[results[0]] = rest;
        Ok(())
    });
}
