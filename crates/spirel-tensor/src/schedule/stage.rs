//! A product whose factors go through workgroup memory.
//!
//! The loops of the sum become one, which takes `depth` steps in each round. A thread works out each
//! factor for its own tile, but only at the steps that its place on the other axis gives it. A factor
//! may thus be any formula, such as the padded window of a convolution.

use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, arith, gpu, memref, scf};
use spirel_ir::{Builder, Context, Type, Value};

use super::factors::Factors;
use super::grid::{clamp_below, delinearize, is_below};
use super::jam::{Carried, Jammer, Point, Replicas, Tiled};
use super::{Schedule, Sharing};
use crate::buffers::load;
use crate::nest::element_bytes;

/// After each row. It spreads a column over the banks, and keeps the rows aligned for vector loads.
const PADDING_BYTES: i64 = 16;

/// The workgroup memory of both factors, with a row for each step of a round.
pub(super) struct Stage {
    pub buffers: [Value; 2],
    /// What is stored in each.
    values: [Value; 2],
    depth: i64,
    /// The iterations of each loop, and of all together.
    trips: MixedList,
    steps: Mixed,
}

/// The shape of workgroup memory for `rows` of `columns`.
pub(super) fn padded(cx: &Context, rows: i64, columns: i64, element: Type) -> [i64; 2] {
    [rows, columns + PADDING_BYTES / element_bytes(cx, element).expect("it is a plain number")]
}

pub(super) fn padded_bytes(cx: &Context, rows: i64, columns: i64, element: Type) -> i64 {
    let [rows, columns] = padded(cx, rows, columns, element);
    rows * columns * element_bytes(cx, element).expect("it is a plain number")
}

pub(super) fn workgroup_buffer(b: &mut Builder, rows: i64, columns: i64, element: Type) -> Value {
    let cx = b.cx;
    let space = Some(cx.enum_attr(gpu::AddressSpace::Workgroup));
    let ty = cx.memref_type(&padded(cx, rows, columns, element), element, None, space);
    memref::Alloc::build(b, ty, &[], &[])
}

impl Schedule {
    /// The set that has the tile along `axis`, if there is one.
    fn tiled_along(&self, axis: usize) -> Tiled {
        self.tile_along(axis).map_or(0, |number| 1 << number)
    }
}

impl Jammer<'_, '_> {
    /// Builds the loops of `factors`, and defines their results.
    pub fn stage(&mut self, factors: &Factors) {
        let Sharing::Factors { depth, unit } = self.schedule.sharing else { return };
        if let Some(unit) = unit {
            return self.stage_for_matrices(factors, depth, unit);
        }
        let values = factors.sides.each_ref().map(|side| side.value);
        let stage = self.allocate_stage(factors, values, depth);
        let outermost = self.b.op(factors.loops[0]);
        let inits = outermost.entry_operands().expect("it is a loop");
        let tiled = Carried::from_elem(0b11, inits.len());
        let results: Values = outermost.results().collect();
        let inits = self.flatten(inits, &tiled);
        let sums = self.rounds(factors, &stage, &inits, |this, first, sums| {
            let steps = stage.steps_from(this.b, first);
            let range = [this.b.index(0), steps, this.b.index(1)];
            this.repeat(range, sums, |this, step, sums| {
                this.combine_staged(factors, &stage, step, &tiled, sums)
            })
        });
        self.unflatten(&results, &tiled, &sums);
    }

    pub fn allocate_stage(&mut self, factors: &Factors, values: [Value; 2], depth: i64) -> Stage {
        let lengths = factors.loops.iter().map(|&op| scf::For(self.b.op(op)).upper_bound());
        let trips: MixedList = lengths.map(|it| Mixed::of(self.b, self.at(it, [0, 0]))).collect();
        let b = &mut *self.b;
        let steps = trips.iter().fold(Mixed::Static(1), |steps, &trips| b.mul(steps, trips));
        let buffers = [0, 1]
            .map(|axis| workgroup_buffer(b, depth, self.schedule.block(axis), b.ty(values[axis])));
        Stage { buffers, values, depth, trips, steps }
    }

    /// The loop over all rounds. `combine` gets the first step of one, once its factors are staged.
    pub fn rounds(
        &mut self,
        factors: &Factors,
        stage: &Stage,
        inits: &[Value],
        combine: impl FnOnce(&mut Self, Value, &[Value]) -> Values,
    ) -> Values {
        let range = [Mixed::Static(0), stage.steps, Mixed::Static(stage.depth)];
        let range = range.map(|bound| bound.to_value(self.b));
        self.repeat(range, inits, |this, first, sums| {
            for axis in 0..2 {
                this.store_factor(factors, stage, axis, first);
            }
            gpu::Barrier::build(this.b);
            let sums = combine(this, first, sums);
            gpu::Barrier::build(this.b);
            sums
        })
    }

    /// A step past the end gets 0.
    fn store_factor(&mut self, factors: &Factors, stage: &Stage, axis: usize, first: Value) {
        let others = self.schedule.axes[1 - axis].threads;
        for skipped in (0..stage.depth).step_by(others as usize) {
            let row = self.b.binary_with(arith::AddI::DEF, self.thread[1 - axis], skipped);
            let mut step = self.b.binary(arith::AddI::DEF, first, row);
            let mut is_inside = None;
            if !stage.has_whole_rounds() {
                is_inside = Some(is_below(self.b, step, stage.steps));
                step = clamp_below(self.b, step, stage.steps);
            }
            for (&op, counter) in factors.loops.iter().zip(delinearize(self.b, step, &stage.trips))
            {
                self.define_once(scf::For(self.b.op(op)).induction_var(), counter);
            }
            for &op in &factors.sides[axis].ops {
                self.replicate(op);
            }
            for point in self.points(self.schedule.tiled_along(axis)) {
                let mut value = self.at(stage.values[axis], point);
                if let Some(is_inside) = is_inside {
                    let zero = zero_of(self.b, self.b.ty(value));
                    value = arith::select(self.b, is_inside, value, zero);
                }
                let column = self.place_in_block(axis, point);
                memref::Store::build(self.b, value, stage.buffers[axis], &[row, column]);
            }
        }
    }

    fn combine_staged(
        &mut self,
        factors: &Factors,
        stage: &Stage,
        row: Value,
        tiled: &[Tiled],
        sums: &[Value],
    ) -> Values {
        for axis in 0..2 {
            let tiled = self.schedule.tiled_along(axis);
            let mut values = Values::new();
            for point in self.points(tiled) {
                let column = self.place_in_block(axis, point);
                values.push(load(self.b, stage.buffers[axis], &[row, column]));
            }
            self.replicas.insert(stage.values[axis], Replicas { tiled, values });
        }
        let innermost = factors.innermost(self.b);
        let carried = Values::from_slice(innermost.iter_args());
        let yielded = Values::from_slice(innermost.yielded());
        self.unflatten(&carried, tiled, sums);
        for &op in &factors.core {
            self.replicate(op);
        }
        self.flatten(&yielded, tiled)
    }

    /// Where an iteration of this thread's tile is among those that the workgroup has along `axis`.
    pub fn place_in_block(&mut self, axis: usize, point: Point) -> Value {
        let in_tile = self.schedule.tile_along(axis).map_or(0, |number| point[number] as i64);
        let share = Mixed::Static(self.schedule.share(axis));
        let first = self.b.mul(Mixed::Dynamic(self.thread[axis]), share);
        self.b.add(first, Mixed::Static(in_tile)).to_value(self.b)
    }
}

impl Stage {
    fn has_whole_rounds(&self) -> bool {
        self.steps.as_static().is_some_and(|steps| steps % self.depth == 0)
    }

    /// The steps of the round that starts at `first`.
    fn steps_from(&self, b: &mut Builder, first: Value) -> Value {
        if self.has_whole_rounds() {
            return b.index(self.depth);
        }
        let steps = self.steps.to_value(b);
        let remaining = b.binary(arith::SubI::DEF, steps, first);
        b.binary_with(arith::MinUI::DEF, remaining, self.depth)
    }
}

pub(super) fn zero_of(b: &mut Builder, ty: Type) -> Value {
    if ty.is_float(b.cx) {
        arith::float_constant(b, ty, 0.0)
    } else {
        arith::int_constant(b, ty, 0)
    }
}
