//! The ops of `vector` that combine lanes, each as a list of updates to its result.

use spirel_dialects::arith;
use spirel_dialects::vector::{self, CombiningKind};
use spirel_ir::affine::AffineMap;
use spirel_ir::{OpKind, OpRef, Result, Value};

use super::scalar::{Binary, fma};
use crate::Number;
use crate::code::{Slot, Slots};
use crate::translate::{Translator, unsupported};
use crate::view::{points, position};

/// The most products that one contraction is unrolled to.
const MAX_TERMS: i64 = 1 << 22;

/// The value that the op of `kind` leaves its other operand unchanged with.
pub(super) fn identity(kind: OpKind, number: Number) -> i64 {
    let lowest = i64::MIN >> (64 - number.width);
    match kind {
        arith::AddF::KIND => number.encode(0.0),
        arith::MulF::KIND | arith::MulI::KIND => number.encode(1.0),
        arith::MaximumF::KIND => number.encode(f64::NEG_INFINITY),
        arith::MinimumF::KIND => number.encode(f64::INFINITY),
        arith::MaxNumF::KIND | arith::MinNumF::KIND => number.encode(f64::NAN),
        arith::AndI::KIND | arith::MinUI::KIND => -1,
        arith::MaxSI::KIND => lowest,
        arith::MinSI::KIND => !lowest,
        _ => 0,
    }
}

/// How two numbers of one type are combined.
#[derive(Clone, Copy)]
pub(super) struct Combiner {
    op: Binary,
    number: Number,
    identity: i64,
}

impl Combiner {
    pub fn new(op: OpRef, kind: CombiningKind, number: Number) -> Result<Self> {
        let kind = kind.combiner(number.float.is_some()).kind;
        Ok(Self {
            op: Binary::of(kind).ok_or_else(|| unsupported(op))?,
            number,
            identity: identity(kind, number),
        })
    }

    pub fn apply(self, a: i64, b: i64) -> i64 {
        self.op.apply(self.number, a, b)
    }

    /// Combines each source into its total, in order, unless its mask is off.
    fn emit(self, t: &mut Translator, updates: impl Iterator<Item = (Slot, Slot)>) {
        let masks = t.mask.map(|mask| t.slots(mask));
        let updates: Vec<_> = updates
            .enumerate()
            .map(|(at, (total, source))| {
                (total, source, masks.as_ref().map(|masks| masks.start + at))
            })
            .collect();
        t.compute(move |slots| {
            for &(total, source, mask) in &updates {
                if mask.is_none_or(|mask| slots[mask] != 0) {
                    slots[total] = self.apply(slots[total], slots[source]);
                }
            }
        });
    }
}

/// The lanes that are on in both masks.
pub(super) fn both(t: &mut Translator, a: Value, b: Value) -> Slots {
    let a = t.slots(a);
    let b = t.slot(b);
    let result = t.fresh(a.len());
    let start = result.start;
    t.compute(move |slots| {
        a.clone().enumerate().for_each(|(lane, a)| slots[start + lane] = slots[a] & slots[b + lane])
    });
    result
}

pub(super) fn reduction<'a>(t: &mut Translator<'a, '_>, this: vector::Reduction<'a>) -> Result {
    let result = this.0.result(0);
    let combiner = Combiner::new(this.0, this.kind(), t.number(this.vector())?)?;
    let total = t.slot(result);
    match this.acc() {
        Some(acc) => t.copy([total], t.slots(acc)),
        None => t.set(total, vec![combiner.identity]),
    }
    combiner.emit(t, t.slots(this.vector()).map(|source| (total, source)));
    Ok(())
}

pub(super) fn multi_reduction<'a>(
    t: &mut Translator<'a, '_>,
    this: vector::MultiDimReduction<'a>,
) -> Result {
    let result = this.0.result(0);
    let source = this.source();
    let start = t.slot(result);
    let shape = t.shape(result);
    let kept: Vec<_> = (0..t.shape(source).len())
        .filter(|&dim| !this.reduction_dims().contains(&(dim as i64)))
        .collect();
    let totals = points(t.shape(source))
        .map(|point| start + position(shape, kept.iter().map(|&dim| point[dim])));
    t.copy(t.slots(result), t.slots(this.acc()));
    Combiner::new(this.0, this.kind(), t.number(source)?)?.emit(t, totals.zip(t.slots(source)));
    Ok(())
}

pub(super) fn scan<'a>(t: &mut Translator<'a, '_>, this: vector::Scan<'a>) -> Result {
    let source = this.source();
    let dim = this.reduction_dim() as usize;
    let inclusive = this.inclusive();
    let combiner = Combiner::new(this.0, this.kind(), t.number(source)?)?;
    let shape = t.shape(source);
    let length = shape[dim] as usize;
    let inner = shape[dim + 1..].iter().product::<i64>() as usize;
    let source = t.slots(source);
    let initial = t.slot(this.initial_value());
    let result = t.slot(this.0.result(0));
    let last = t.slot(this.0.result(1));
    t.compute(move |slots| {
        for (at, source) in source.clone().enumerate() {
            let line = at / inner / length * inner + at % inner;
            slots[result + at] = match (at / inner % length, inclusive) {
                (0, true) => slots[source],
                (0, false) => slots[initial + line],
                (_, true) => combiner.apply(slots[result + at - inner], slots[source]),
                (_, false) => combiner.apply(slots[result + at - inner], slots[source - inner]),
            };
            slots[last + line] = slots[result + at];
        }
    });
    Ok(())
}

pub(super) fn contraction<'a>(t: &mut Translator<'a, '_>, this: vector::Contraction<'a>) -> Result {
    let op = this.0;
    let shape = this.iteration_shape();
    if shape.iter().fold(1, |count: i64, &size| count.saturating_mul(size)) > MAX_TERMS {
        return Err(op.error("has too many products for the interpreter"));
    }
    let values = [this.lhs(), this.rhs(), op.result(0)];
    let slot = |value: Value, map: &AffineMap, point: &[i64]| {
        let indices =
            map.results.iter().map(|expr| expr.as_dim(t.cx).map_or(0, |dim| point[dim as usize]));
        t.slot(value) + position(t.shape(value), indices)
    };
    let maps = this.indexing_maps();
    let terms = points(&shape)
        .map(|point| [0, 1, 2].map(|at| slot(values[at], maps[at], &point)))
        .collect();
    t.copy(t.results(op), t.slots(this.acc()));
    products(t, op, this.kind(), terms)
}

pub(super) fn outer_product<'a>(
    t: &mut Translator<'a, '_>,
    this: vector::OuterProduct<'a>,
) -> Result {
    let op = this.0;
    let rhs = t.slots(this.rhs());
    let pairs = t.slots(this.lhs()).flat_map(|a| rhs.clone().map(move |b| (a, b)));
    let terms = pairs.zip(t.results(op)).map(|((a, b), total)| [a, b, total]).collect();
    match this.acc() {
        Some(acc) => t.copy(t.results(op), t.slots(acc)),
        None => {
            let identity = Combiner::new(op, this.kind(), t.number(this.lhs())?)?.identity;
            t.map(op.result(0), [], move |[]| identity);
        }
    }
    products(t, op, this.kind(), terms)
}

/// Combines the product of the first two slots of each term into the third. The factors are of the
/// types of `op`'s first two operands, and are widened to that of its result.
pub(super) fn products(
    t: &mut Translator,
    op: OpRef,
    kind: CombiningKind,
    terms: Vec<[Slot; 3]>,
) -> Result {
    let lhs = t.number(op.operand(0))?;
    let rhs = t.number(op.operand(1))?;
    let number = t.number(op.result(0))?;
    let combiner = Combiner::new(op, kind, number)?;
    let multiplier = Combiner::new(op, CombiningKind::Mul, number)?;
    let is_unsigned = [0, 1]
        .map(|at| super::matrix::scalar_type(t.cx, op.operand_type(at)).is_unsigned_int(t.cx));
    let widen = move |from: Number, bits, is_unsigned| match number.float {
        Some(_) => number.encode(from.decode(bits)),
        None if is_unsigned => from.unsigned(bits) as i64,
        None => bits,
    };
    let mask = t.mask.map(|mask| t.slot(mask));
    let is_fused = kind == CombiningKind::Add && number.float.is_some();
    t.compute(move |slots| {
        for (at, &[a, b, total]) in terms.iter().enumerate() {
            let a = widen(lhs, slots[a], is_unsigned[0]);
            let b = widen(rhs, slots[b], is_unsigned[1]);
            if mask.is_none_or(|mask| slots[mask + at] != 0) {
                slots[total] = if is_fused {
                    fma(number, [a, b, slots[total]])
                } else {
                    combiner.apply(slots[total], multiplier.apply(a, b))
                };
            }
        }
    });
    Ok(())
}
