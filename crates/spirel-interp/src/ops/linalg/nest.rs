//! The loops of a structured op, and the element of each operand that an iteration is at.
//!
//! All of its state is in the frame, so the body may call functions. Nearly all indices are linear
//! in the counters. Their bounds are checked once, and a step only adds a stride to a cursor.

use spirel_ir::affine::{AffineExpr, AffineMap, BinaryOp, ExprData};
use spirel_ir::interfaces::Structured;
use spirel_ir::{Context, Result, Value};

use crate::array::ArraySlot;
use crate::code::{Slot, Slots};
use crate::env::Env;
use crate::ops::locate;
use crate::translate::Translator;
use crate::view::{Numbers, Place};

pub(super) struct Nest<'a> {
    cx: &'a Context,
    pub counters: Slots,
    pub lengths: Slots,
    /// Whether there is an iteration left.
    pub goes_on: Slot,
    /// Those that are tensors or memrefs.
    pub operands: Vec<Operand>,
}

pub(super) struct Operand {
    /// Its position among the operands of the op.
    pub position: usize,
    pub array: ArraySlot,
    map: AffineMap,
    /// `None` if an index divides.
    linear: Option<Vec<LinearIndex>>,
    /// The byte that the iteration is at.
    pub cursor: Slot,
    /// What a step of each loop adds to the cursor.
    pub strides: Slots,
}

/// A constant plus a multiple of each counter.
struct LinearIndex {
    constant: i64,
    factors: Numbers,
}

impl LinearIndex {
    fn of(cx: &Context, expr: AffineExpr, loops: usize) -> Option<Self> {
        let mut index = Self { constant: 0, factors: Numbers::from_elem(0, loops) };
        index.add(cx, expr, 1)?;
        Some(index)
    }

    fn add(&mut self, cx: &Context, expr: AffineExpr, factor: i64) -> Option<()> {
        match expr.data(cx) {
            ExprData::Constant(number) => {
                self.constant = self.constant.checked_add(number.checked_mul(factor)?)?;
            }
            ExprData::Dim(dim) => {
                let sum = &mut self.factors[dim as usize];
                *sum = sum.checked_add(factor)?;
            }
            ExprData::Binary(BinaryOp::Add, left, right) => {
                self.add(cx, left, factor)?;
                self.add(cx, right, factor)?;
            }
            ExprData::Binary(BinaryOp::Mul, left, right) => {
                self.add(cx, left, factor.checked_mul(right.as_constant(cx)?)?)?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Its lowest and its highest value, in loops that are not empty.
    fn extremes(&self, lengths: &[i64]) -> [i64; 2] {
        let reaches = self
            .factors
            .iter()
            .zip(lengths)
            .map(|(factor, length)| factor.saturating_mul(length - 1));
        reaches.fold([self.constant; 2], |[low, high], reach| {
            [low.saturating_add(reach.min(0)), high.saturating_add(reach.max(0))]
        })
    }
}

impl Operand {
    pub fn is_linear(&self) -> bool {
        self.linear.is_some()
    }
}

impl<'a> Nest<'a> {
    /// `values` are the operands of `op`, but with the tensors that it writes for its destinations.
    pub fn new(t: &mut Translator<'a, '_>, op: &Structured, values: &[Value]) -> Result<Self> {
        let cx = t.cx;
        let loops = op.iterators.len();
        let mut operands = Vec::new();
        for (position, (&value, map)) in values.iter().zip(&op.maps).enumerate() {
            if t.is_tensor(value) || t.ty(value).is_memref(cx) {
                operands.push(Operand {
                    position,
                    array: t.array(value)?,
                    map: map.clone(),
                    linear: map
                        .results
                        .iter()
                        .map(|&index| LinearIndex::of(cx, index, loops))
                        .collect(),
                    cursor: t.fresh(1).start,
                    strides: t.fresh(loops),
                });
            }
        }
        let lengths = t.fresh(loops);
        for (dim, length) in lengths.clone().enumerate() {
            let source = op.source_of_length(cx, dim);
            let (operand, dim) =
                source.ok_or_else(|| op.op.error("has a loop of unknown length"))?;
            t.copy([length], [t.slot(values[operand]) + crate::View::HEADER + dim]);
        }
        Ok(Self { cx, counters: t.fresh(loops), lengths, goes_on: t.fresh(1).start, operands })
    }

    /// Checks the shapes, and goes to the first iteration.
    pub fn start(&self, env: &mut Env) -> Result {
        let lengths = Numbers::from(&env.slots[self.lengths.clone()]);
        let is_empty = lengths.iter().any(|&length| length <= 0);
        env.slots[self.goes_on] = (!is_empty).into();
        env.slots[self.counters.clone()].fill(0);
        for operand in &self.operands {
            self.check_shape(env, operand, &lengths, is_empty)?;
            let Some(indices) = &operand.linear else { continue };
            let array = operand.array.get(env);
            let view = array.view();
            let first = view.offset_of(indices.iter().map(|index| index.constant));
            env.slots[operand.cursor] = Place::new(view, array.element, first).byte;
            for (dim, slot) in operand.strides.clone().enumerate() {
                let terms = indices.iter().zip(view.strides());
                let terms = terms.map(|(index, stride)| index.factors[dim].wrapping_mul(*stride));
                env.slots[slot] =
                    terms.fold(0, i64::wrapping_add).wrapping_mul(array.element.bytes() as i64);
            }
        }
        Ok(())
    }

    fn check_shape(&self, env: &Env, operand: &Operand, lengths: &[i64], is_empty: bool) -> Result {
        let position = operand.position;
        let sizes = env.view(operand.array.slot).sizes();
        for (dim, (index, &size)) in operand.map.results.iter().zip(sizes).enumerate() {
            if let Some(counter) = index.as_dim(self.cx) {
                let length = lengths[counter as usize];
                if length != size {
                    return Err(env.fault(format!(
                        "mismatched shapes: operand {position} has {sizes:?}, but the others need {length} as its dimension {dim}"
                    )));
                }
            } else if let Some(indices) = operand.linear.as_ref().filter(|_| !is_empty) {
                let extremes = indices[dim].extremes(lengths);
                if let Some(outside) = extremes.iter().find(|&index| !(0..size).contains(index)) {
                    return Err(env.fault(format!(
                        "out-of-bounds access: operand {position} has the shape {sizes:?}, but its index {dim} reaches {outside}"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Where the element of `operand` for this iteration is.
    #[inline]
    pub fn place(&self, env: &Env, operand: &Operand) -> Result<Place> {
        let view = env.view(operand.array.slot);
        if operand.is_linear() {
            return Ok(Place { buffer: view.buffer(), byte: env.slots[operand.cursor] });
        }
        let counters = &env.slots[self.counters.clone()];
        let indices =
            operand.map.results.iter().map(|index| index.evaluate(self.cx, counters, &[]));
        let undefined = || env.fault(format!("an index is undefined or overflows at {counters:?}"));
        let indices = indices.collect::<Option<Numbers>>().ok_or_else(undefined)?;
        locate(env, view, operand.array.element, indices.iter().copied())
    }

    /// Goes to the next iteration, in row-major order.
    #[inline]
    pub fn advance(&self, slots: &mut [i64]) {
        for dim in (0..self.counters.len()).rev() {
            let counter = slots[self.counters.start + dim];
            let wraps = counter + 1 == slots[self.lengths.start + dim];
            let steps = if wraps { -counter } else { 1 };
            slots[self.counters.start + dim] = counter + steps;
            for operand in &self.operands {
                let distance = slots[operand.strides.start + dim].wrapping_mul(steps);
                slots[operand.cursor] = slots[operand.cursor].wrapping_add(distance);
            }
            if !wraps {
                return;
            }
        }
        slots[self.goes_on] = 0;
    }
}
