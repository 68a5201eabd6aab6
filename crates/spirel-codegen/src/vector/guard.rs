//! Conditions on single lanes, which cost nothing where they are known.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Mixed, ToValue, scf, vector};
use spirel_ir::prelude::*;

use super::lanes::{Lanes, Scalarizer, points};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Guard {
    Known(bool),
    When(Value),
}

impl Guard {
    pub const ALWAYS: Self = Self::Known(true);
}

impl Scalarizer<'_> {
    pub(super) fn guard_of(&self, bit: Value) -> Guard {
        self.b.constant(bit).and_then(Attr::as_bool).map_or(Guard::When(bit), Guard::Known)
    }

    /// Whether a lane is set in a mask that may be missing.
    pub(super) fn lane_guard(&self, mask: Option<&[Value]>, lane: usize) -> Guard {
        mask.map_or(Guard::ALWAYS, |mask| self.guard_of(mask[lane]))
    }

    pub(super) fn both(&mut self, a: Guard, b: Guard) -> Guard {
        match (a, b) {
            (Guard::When(a), Guard::When(b)) => Guard::When(self.binary(arith::AndI::DEF, a, b)),
            (Guard::ALWAYS, other) | (other, Guard::ALWAYS) => other,
            _ => Guard::Known(false),
        }
    }

    pub(super) fn compare(&mut self, predicate: CmpIPredicate, lhs: Mixed, rhs: Mixed) -> Guard {
        if let (Mixed::Static(lhs), Mixed::Static(rhs)) = (lhs, rhs) {
            return Guard::Known(predicate.holds(lhs, rhs));
        }
        let lhs = lhs.to_value(&mut self.b);
        let rhs = rhs.to_value(&mut self.b);
        Guard::When(arith::cmpi(&mut self.b, predicate, lhs, rhs))
    }

    pub(super) fn choose(&mut self, guard: Guard, if_true: Value, if_false: Value) -> Value {
        match guard {
            Guard::When(bit) if if_true != if_false => {
                arith::select(&mut self.b, bit, if_true, if_false)
            }
            Guard::Known(false) => if_false,
            _ => if_true,
        }
    }

    /// Runs what `build` adds only where `guard` holds. Gives its value there, and else
    /// `otherwise`.
    pub(super) fn guarded(
        &mut self,
        guard: Guard,
        otherwise: Option<Value>,
        build: impl FnOnce(&mut Builder) -> Option<Value>,
    ) -> Option<Value> {
        let b = &mut self.b;
        let bit = match guard {
            Guard::Known(holds) => return if holds { build(b) } else { otherwise },
            Guard::When(bit) => bit,
        };
        let branch = scf::If::build(b, otherwise.map(|value| b.ty(value)).as_slice(), bit);
        b.fill_region(branch, 0, &[], |b, _| {
            let value = build(b);
            scf::Yield::build(b, value.as_slice())
        });
        if let Some(otherwise) = otherwise {
            b.fill_region(branch, 1, &[], |b, _| scf::Yield::build(b, &[otherwise]));
        }
        b.op(branch).results().next()
    }

    /// `vector.create_mask` and `vector.constant_mask`.
    pub(super) fn box_mask(&mut self, op: Op) -> Lanes {
        let this = self.b.op(op);
        let sizes: Vec<_> = match this.cast::<vector::ConstantMask>() {
            Some(constant) => {
                constant.mask_dim_sizes().iter().copied().map(Mixed::Static).collect()
            }
            None => this.operands().iter().map(|&size| Mixed::of(this.body, size)).collect(),
        };
        let shape = match self.shape(this.result(0)) {
            [] => &[1],
            shape => shape,
        };
        let along = |(&length, size): (&i64, Mixed)| -> Vec<_> {
            (0..length)
                .map(|index| self.compare(CmpIPredicate::Slt, Mixed::Static(index), size))
                .collect()
        };
        let guards: Vec<_> = shape.iter().zip(sizes).map(along).collect();
        let lane = |point: spirel_ir::types::Shape| match self.all_hold(&guards, &point) {
            Guard::Known(holds) => arith::constant(&mut self.b, Attr::bool(holds)),
            Guard::When(bit) => bit,
        };
        points(shape).map(lane).collect()
    }

    /// Whether, along each dimension, the guard for the index that `point` has there holds.
    pub(super) fn all_hold(&mut self, guards: &[Vec<Guard>], point: &[i64]) -> Guard {
        guards
            .iter()
            .zip(point)
            .fold(Guard::ALWAYS, |all, (along, &index)| self.both(all, along[index as usize]))
    }
}
