//! Ops that only move lanes. They build nothing, unless a position is known only at run time.

use std::iter::repeat_n;

use spirel_dialects::arith::CmpIPredicate;
use spirel_dialects::vector::{self, POISON_INDEX};
use spirel_dialects::{Mixed, MixedList};
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

use super::guard::Guard;
use super::lanes::{Lanes, Scalarizer, points, position_of};

impl Scalarizer<'_> {
    /// The lanes of the result of `op`, each from the index into `source` that `source_of` gives.
    fn gather_lanes(&mut self, op: Op, source: Value, source_of: impl Fn(Shape) -> Shape) -> Lanes {
        let from = self.shape(source);
        let to = self.shape(self.b.op(op).result(0));
        let lanes = self.lanes(source);
        points(to).map(|point| lanes[position_of(from, source_of(point))]).collect()
    }

    pub(super) fn broadcast(&mut self, op: Op) -> Lanes {
        let source = vector::Broadcast(self.b.op(op)).source();
        let from = self.shape(source);
        self.gather_lanes(op, source, |point| {
            // A dimension of the source is as long as the result's, or has one element.
            let trailing = &point[point.len() - from.len()..];
            trailing.iter().zip(from).map(|(index, size)| index % size).collect()
        })
    }

    pub(super) fn transpose(&mut self, op: Op) -> Lanes {
        let this = vector::Transpose(self.b.op(op));
        let order = Shape::from_slice(this.permutation());
        self.gather_lanes(op, this.vector(), |point| {
            let mut source = point.clone();
            for (&dim, index) in order.iter().zip(point) {
                source[dim as usize] = index;
            }
            source
        })
    }

    pub(super) fn extract_slice(&mut self, op: Op) -> Lanes {
        let this = vector::ExtractStridedSlice(self.b.op(op));
        let offsets = this.offsets();
        self.gather_lanes(op, this.source(), |mut point| {
            for (index, offset) in point.iter_mut().zip(&offsets) {
                *index += offset;
            }
            point
        })
    }

    pub(super) fn insert_slice(&mut self, op: Op) -> Lanes {
        let this = vector::InsertStridedSlice(self.b.op(op));
        let offsets = this.offsets();
        let part = this.value_to_store();
        let dest = this.dest();
        let part_shape = self.shape(part);
        let dest_shape = self.shape(dest);
        let mut lanes = self.lanes(dest);
        for (point, lane) in points(part_shape).zip(self.lanes(part)) {
            // The part lies along the trailing dimensions.
            let point = repeat_n(0, dest_shape.len() - part_shape.len()).chain(point);
            let point = point.zip(&offsets).map(|(index, offset)| index + offset);
            lanes[position_of(dest_shape, point)] = lane;
        }
        lanes
    }

    pub(super) fn interleave(&mut self, op: Op) -> Lanes {
        let this = vector::Interleave(self.b.op(op));
        let even = this.lhs();
        let odd = this.rhs();
        let pairs = self.lanes(even).into_iter().zip(self.lanes(odd));
        pairs.flat_map(<[Value; 2]>::from).collect()
    }

    pub(super) fn deinterleave(&mut self, op: Op) -> Lanes {
        let lanes = self.lanes(vector::Deinterleave(self.b.op(op)).source());
        let even = lanes.iter().step_by(2);
        let odd = lanes[1..].iter().step_by(2);
        even.chain(odd).copied().collect()
    }

    pub(super) fn shuffle(&mut self, op: Op) -> Lanes {
        let this = vector::Shuffle(self.b.op(op));
        let mask = Shape::from_slice(this.mask());
        let ty = this.result_type();
        let row = self.lane_count(ty) / mask.len();
        let source = self.all_operand_lanes(op);
        let mut lanes = Lanes::new();
        for index in mask {
            match index {
                POISON_INDEX => lanes.extend(repeat_n(self.poison(ty)[0], row)),
                _ => lanes.extend_from_slice(&source[index as usize * row..][..row]),
            }
        }
        lanes
    }

    /// Each part of `whole` that `position` may stand for: where its lanes start, and whether it
    /// does.
    fn candidates(&mut self, whole: Value, position: MixedList) -> Vec<(usize, Guard)> {
        let shape = self.shape(whole);
        let mut found = vec![(0, Guard::ALWAYS)];
        for (dim, index) in position.into_iter().enumerate() {
            let index = index.folded(&self.b);
            let stride = shape[dim + 1..].iter().product::<i64>();
            let mut next = Vec::new();
            for at in 0..shape[dim] {
                let matches = self.compare(CmpIPredicate::Eq, index, Mixed::Static(at));
                for &(start, guard) in found.iter().filter(|_| matches != Guard::Known(false)) {
                    next.push((start + (at * stride) as usize, self.both(guard, matches)));
                }
            }
            found = next;
        }
        found
    }

    pub(super) fn extract(&mut self, op: Op) -> Lanes {
        let this = vector::Extract(self.b.op(op));
        let source = this.source();
        let position = this.position();
        let ty = this.result_type();
        let whole = self.lanes(source);
        let mut candidates = self.candidates(source, position);
        // A position out of bounds gives poison, so the last candidate needs no test.
        let Some((last, _)) = candidates.pop() else { return self.poison(ty) };
        let mut lanes = Lanes::from_slice(&whole[last..][..self.lane_count(ty)]);
        for (start, guard) in candidates {
            for (lane, &other) in lanes.iter_mut().zip(&whole[start..]) {
                *lane = self.choose(guard, other, *lane);
            }
        }
        lanes
    }

    pub(super) fn insert(&mut self, op: Op) -> Lanes {
        let this = vector::Insert(self.b.op(op));
        let dest = this.dest();
        let position = this.position();
        let part = self.lanes(this.value_to_store());
        let mut lanes = self.lanes(dest);
        for (start, guard) in self.candidates(dest, position) {
            for (lane, &new) in lanes[start..].iter_mut().zip(&part) {
                *lane = self.choose(guard, new, *lane);
            }
        }
        lanes
    }
}
