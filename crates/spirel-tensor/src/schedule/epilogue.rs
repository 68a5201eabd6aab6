//! Finishes the iterations of a tile in a loop, so that a kernel has one copy of what follows its sums.

use smallvec::SmallVec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, Values, memref};
use spirel_ir::{Op, Value};

use super::grid::{delinearize, is_below};
use super::jam::{Jammer, guarded};
use crate::buffers::load;

impl Jammer<'_, '_> {
    /// `sums` is the loop that has run, and `ops` are the others of the body. The thread has the tile
    /// `place` of a parallel loop with these `counters` and `lengths`.
    pub fn roll_epilogue(
        &mut self,
        sums: Op,
        ops: &[Op],
        counters: &[Value],
        place: &[Value],
        lengths: &[Mixed],
    ) {
        let sizes = self.sizes.map(|size| Mixed::Static(size as i64));
        let count = self.points(0b11).count() as i64;
        let mut results = self.b.results_of(sums);
        results.retain(|result| self.b.is_used(*result));
        let arrays: Values =
            results.iter().map(|&result| self.keep_in_array(result, count)).collect();
        let tiles = &self.schedule.tiles;
        let starts: Values = tiles.iter().map(|tile| self.at(counters[tile.dim], [0, 0])).collect();

        // From here on there is one iteration at a time.
        self.sizes = [1, 1];
        self.is_own.fill(SmallVec::from_slice(&[None]));
        let range = [0, count, 1].map(|number| self.b.index(number));
        self.repeat(range, &[], |this, number, _| {
            let steps = delinearize(this.b, number, &sizes);
            let outside = this.b.position;
            for ((tile, &start), step) in tiles.iter().zip(&starts).zip(steps) {
                let b = &mut *this.b;
                let length = lengths[tile.dim];
                let index = b.binary(arith::AddI::DEF, start, step);
                if length.as_static().is_none_or(|length| length % tile.size != 0) {
                    // The last tile was moved back, or sticks out.
                    let first = b.binary_with(arith::MulI::DEF, place[tile.dim], tile.size);
                    let is_own = arith::cmpi(b, CmpIPredicate::Uge, index, first);
                    let is_inside = is_below(b, index, length);
                    let is_own = b.binary(arith::AndI::DEF, is_own, is_inside);
                    b.position = guarded(b, is_own);
                }
                this.define_once(counters[tile.dim], index);
            }
            for (&result, &array) in results.iter().zip(&arrays) {
                let sum = load(this.b, array, &[number]);
                this.define_once(result, sum);
            }
            this.run(ops, true);
            this.b.position = outside;
            Values::new()
        });
    }

    /// A thread's own memory, which holds the replicas of `original`.
    fn keep_in_array(&mut self, original: Value, count: i64) -> Value {
        let ty = self.b.cx.memref_type(&[count], self.b.ty(original), None, None);
        let array = memref::Alloca::build(self.b, ty, &[], &[]);
        for (number, point) in (0..).zip(self.points(0b11)) {
            let value = self.at(original, point);
            let index = self.b.index(number);
            memref::Store::build(self.b, value, array, &[index]);
        }
        array
    }
}
