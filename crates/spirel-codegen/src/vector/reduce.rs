//! Reductions and products, which combine their lanes in row-major order.

use spirel_dialects::vector::{self, CombiningKind};
use spirel_dialects::{arith, math};
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use super::guard::Guard;
use super::lanes::{Lanes, Scalarizer, points, position_of};

/// The most products that one contraction may take.
const MOST_PRODUCTS: i64 = 1 << 18;

/// The number that changes nothing when it is combined with another.
pub(crate) fn neutral_element(b: &mut Builder, kind: CombiningKind, ty: Type) -> Value {
    use CombiningKind::*;
    // An `index` has at least 32 bits.
    let highest = i64::MAX >> (64 - ty.scalar(b.cx).int_width(b.cx).unwrap_or(32).clamp(1, 64));
    let (int, float) = match kind {
        Add | Or | Xor | MaxUI => (0, 0.0),
        Mul => (1, 1.0),
        And | MinUI => (-1, 0.0),
        MinSI | MinimumF => (highest, f64::INFINITY),
        MaxSI | MaximumF => (!highest, f64::NEG_INFINITY),
        MinNumF | MaxNumF => (0, f64::NAN),
    };
    if ty.scalar(b.cx).is_float(b.cx) {
        arith::float_constant(b, ty, float)
    } else {
        arith::int_constant(b, ty, int)
    }
}

impl Scalarizer<'_> {
    fn combine(&mut self, kind: CombiningKind, acc: Value, lane: Value) -> Value {
        self.binary(kind.combiner(self.b.ty(acc).is_float(self.b.cx)), acc, lane)
    }

    /// Combines `lane` into `acc` where `guard` holds.
    fn accumulate(&mut self, kind: CombiningKind, guard: Guard, acc: Value, lane: Value) -> Value {
        let combined = self.combine(kind, acc, lane);
        self.choose(guard, combined, acc)
    }

    /// Combines the product of `factors` into `acc` where `guard` holds.
    fn accumulate_product(
        &mut self,
        kind: CombiningKind,
        guard: Guard,
        acc: Value,
        factors: [Value; 2],
    ) -> Value {
        let [lhs, rhs] = factors;
        let ty = self.b.ty(acc);
        if kind == CombiningKind::Add && ty.is_float(self.b.cx) {
            let fused = math::Fma::build(&mut self.b, ty, lhs, rhs, acc);
            return self.choose(guard, fused, acc);
        }
        let product = self.combine(CombiningKind::Mul, lhs, rhs);
        self.accumulate(kind, guard, acc, product)
    }

    pub(super) fn reduction(&mut self, op: Op, mask: Option<&[Value]>) -> Lanes {
        let this = vector::Reduction(self.b.op(op));
        let kind = this.kind();
        let acc = this.acc();
        let ty = this.result_type();
        let lanes = self.lanes(this.vector());
        // Under a mask even the first lane may be off, so it cannot be the start.
        let (mut acc, first) = match (acc, mask) {
            (Some(acc), _) => (acc, 0),
            (None, Some(_)) => (neutral_element(&mut self.b, kind, ty), 0),
            (None, None) => (lanes[0], 1),
        };
        for (at, lane) in lanes.into_iter().enumerate().skip(first) {
            acc = self.accumulate(kind, self.lane_guard(mask, at), acc, lane);
        }
        Lanes::from_elem(acc, 1)
    }

    pub(super) fn multi_reduction(&mut self, op: Op, mask: Option<&[Value]>) -> Lanes {
        let this = vector::MultiDimReduction(self.b.op(op));
        let kind = this.kind();
        let reduced = Shape::from_slice(this.reduction_dims());
        let from = self.shape(this.source());
        let to = self.shape(this.dest());
        let acc = this.acc();
        let source = self.lanes(this.source());
        let mut acc = self.lanes(acc);
        for (at, point) in points(from).enumerate() {
            let target = &mut acc[position_of(to, without(point, &reduced))];
            *target = self.accumulate(kind, self.lane_guard(mask, at), *target, source[at]);
        }
        acc
    }

    /// An inclusive scan starts from the first element, and an exclusive one from the initial
    /// value.
    pub(super) fn scan(&mut self, op: Op) -> Lanes {
        let this = vector::Scan(self.b.op(op));
        let kind = this.kind();
        let dim = this.reduction_dim();
        let is_inclusive = this.inclusive();
        let shape = self.shape(this.source());
        let rest = self.shape(this.initial_value());
        // An exclusive scan adds the lane that is one step back along `dim`.
        let lag = if is_inclusive {
            0
        } else {
            shape[dim as usize + 1..].iter().product::<i64>() as usize
        };
        let initial_value = this.initial_value();
        let source = self.lanes(this.source());
        let mut running = self.lanes(initial_value);
        let mut lanes = Lanes::new();
        for (at, point) in points(shape).enumerate() {
            let is_first = point[dim as usize] == 0;
            let total = &mut running[position_of(rest, without(point, &[dim]))];
            if !is_first {
                *total = self.combine(kind, *total, source[at - lag]);
            } else if is_inclusive {
                *total = source[at];
            }
            lanes.push(*total);
        }
        lanes.extend(running);
        lanes
    }

    pub(super) fn outer_product(&mut self, op: Op, mask: Option<&[Value]>) -> Lanes {
        let this = vector::OuterProduct(self.b.op(op));
        let kind = this.kind();
        let acc = this.acc();
        let rhs = this.rhs();
        let lhs = self.lanes(this.lhs());
        let rhs = self.lanes(rhs);
        let acc = acc.map(|acc| self.lanes(acc));
        let lane = |at: usize| {
            let factors = [lhs[at / rhs.len()], rhs[at % rhs.len()]];
            match &acc {
                Some(acc) => {
                    self.accumulate_product(kind, self.lane_guard(mask, at), acc[at], factors)
                }
                None => self.combine(CombiningKind::Mul, factors[0], factors[1]),
            }
        };
        (0..lhs.len() * rhs.len()).map(lane).collect()
    }

    pub(super) fn contraction(&mut self, op: Op, mask: Option<&[Value]>) -> Result<Lanes> {
        let cx = self.b.cx;
        let this = vector::Contraction(self.b.op(op));
        let kind = this.kind();
        let space = this.iteration_shape();
        let ty = self.scalar_type(this.acc());
        let products = space.iter().copied().fold(1, i64::saturating_mul);
        ensure!(
            products <= MOST_PRODUCTS,
            this,
            "takes {products} products, but may take {MOST_PRODUCTS}"
        );
        let dims = this.indexing_maps().map(|map| -> Shape {
            map.results.iter().filter_map(|result| result.as_dim(cx)).map(i64::from).collect()
        });
        let acc = this.acc();
        let factors = [this.lhs(), this.rhs()];
        let shapes = [this.lhs(), this.rhs(), acc].map(|operand| self.shape(operand));
        let [lhs, rhs] = factors.map(|factor| -> Lanes {
            self.lanes(factor).into_iter().map(|lane| self.converted(lane, ty)).collect()
        });
        let mut acc = self.lanes(acc);
        for (at, point) in points(&space).enumerate() {
            let [left, right, target] = [0, 1, 2].map(|operand| {
                position_of(shapes[operand], dims[operand].iter().map(|&dim| point[dim as usize]))
            });
            let guard = self.lane_guard(mask, at);
            acc[target] =
                self.accumulate_product(kind, guard, acc[target], [lhs[left], rhs[right]]);
        }
        Ok(acc)
    }

    /// A factor as the type of the accumulator. Integers are signed.
    fn converted(&mut self, lane: Value, to: Type) -> Value {
        let cx = self.b.cx;
        let from = self.b.ty(lane);
        let widens = from.bit_width(cx) < to.bit_width(cx);
        let cast = match (from.is_float(cx), to.is_float(cx)) {
            _ if from == to => return lane,
            // No op converts between f16 and bf16, and f32 holds both exactly.
            (true, true) if from.bit_width(cx) == to.bit_width(cx) => {
                let wide = self.converted(lane, Type::F32);
                return self.converted(wide, to);
            }
            (true, true) if widens => arith::ExtF::DEF,
            (true, true) => arith::TruncF::DEF,
            (true, false) => arith::FPToSI::DEF,
            (false, true) => arith::SIToFP::DEF,
            _ if from == Type::INDEX || to == Type::INDEX => arith::IndexCast::DEF,
            _ if widens => arith::ExtSI::DEF,
            _ => arith::TruncI::DEF,
        };
        self.b.simple(cast, to, &[lane])
    }
}

/// The indices of `point` along the dimensions that are not listed.
fn without(point: Shape, dims: &[i64]) -> impl Iterator<Item = i64> {
    (0..).zip(point).filter(|(dim, _)| !dims.contains(dim)).map(|(_, index)| index)
}
