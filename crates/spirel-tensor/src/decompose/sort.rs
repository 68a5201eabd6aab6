//! A stable merge sort, in which each pass doubles the length of the sorted runs.
//!
//! Each element of a pass's result finds its source by a binary search (the "merge path" of Odeh
//! and others, 2012). So a pass is one parallel op, and a single long row fills a device too.

use smallvec::smallvec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, ToValue, Values, linalg, tm_tensor};
use spirel_ir::{Builder, Op, Result, Type, Value};

use super::build::{
    Indexed, count, empty_like, extract, generic_with_outputs, shape_of, size_of, with_index,
};
use super::compare::comes_before;

pub fn decompose(b: &mut Builder, op: Op) -> Result<Values> {
    let sort = tm_tensor::Sort(b.op(op));
    let unsorted = Values::from_slice(sort.outputs());
    let dim = sort.dimension() as usize;
    let rank = shape_of(b, unsorted[0]).len();
    let length = size_of(b, unsorted[0], dim);
    let passes = pass_count(b, length);
    Ok(count(b, 0, passes, &unsorted, |b, pass, tensors| {
        let one = b.index(1);
        let run_length = b.binary(arith::ShLI::DEF, one, pass);
        let mut outputs = Vec::with_capacity(tensors.len());
        for &tensor in tensors {
            outputs.push(Indexed::new(empty_like(b, tensor), 0..rank));
        }
        generic_with_outputs(b, &[], &outputs, |b, _| {
            let mut others: Values =
                (0..rank).map(|dim| linalg::Index::build(b, Type::INDEX, dim as i64)).collect();
            let position = others.remove(dim);
            let row = Row { op, tensors, dim, others, length: length.to_value(b) };
            let source = row.source_of(b, position, run_length);
            row.elements(b, source)
        })
    }))
}

/// The logarithm of `length` to the base 2, rounded up.
fn pass_count(b: &mut Builder, length: Mixed) -> Mixed {
    let length = match length {
        Mixed::Static(length) => {
            return Mixed::Static((length as u64).next_power_of_two().ilog2().into());
        }
        Mixed::Dynamic(length) => length,
    };
    let zero = b.index(0);
    let is_too_few = |b: &mut Builder, passes: &[Value]| {
        let one = b.index(1);
        let run_length = b.binary(arith::ShLI::DEF, one, passes[0]);
        arith::cmpi(b, CmpIPredicate::Ult, run_length, length)
    };
    let passes = b.while_loop(&[zero], is_too_few, |b, passes| {
        smallvec![b.binary_with(arith::AddI::DEF, passes[0], 1)]
    });
    Mixed::Dynamic(passes[0])
}

/// One row of each tensor that is being sorted.
struct Row<'a> {
    op: Op,
    tensors: &'a [Value],
    dim: usize,
    /// Its indices along all dimensions but `dim`.
    others: Values,
    length: Value,
}

impl Row<'_> {
    fn elements(&self, b: &mut Builder, position: Value) -> Values {
        let indices = with_index(&self.others, self.dim, position);
        self.tensors.iter().map(|&tensor| extract(b, tensor, &indices)).collect()
    }

    /// Whether the element at `left` goes before the later one at `right`, as it does if they are equal.
    fn is_in_order(&self, b: &mut Builder, left: Value, right: Value) -> Value {
        let left = self.elements(b, left);
        let right = self.elements(b, right);
        let yes = arith::int_constant(b, Type::I1, 1);
        comes_before(b, self.op, &left, &right, yes)
    }

    /// Which element goes to `position` when each two sorted runs of `run_length` are merged.
    fn source_of(&self, b: &mut Builder, position: Value, run_length: Value) -> Value {
        let add = |b: &mut Builder, x, y| b.binary(arith::AddI::DEF, x, y);
        let sub = |b: &mut Builder, x, y| b.binary(arith::SubI::DEF, x, y);
        let min = |b: &mut Builder, x, y| b.binary(arith::MinUI::DEF, x, y);
        let less = |b: &mut Builder, x, y| arith::cmpi(b, CmpIPredicate::Ult, x, y);

        // The left run is `start..middle` and the right one `middle..end`. The row may end in either.
        let pair_length = add(b, run_length, run_length);
        let placed = b.binary(arith::RemUI::DEF, position, pair_length);
        let start = sub(b, position, placed);
        let [middle, end] = [run_length, pair_length].map(|offset| {
            let bound = add(b, start, offset);
            min(b, bound, self.length)
        });

        // When `placed` elements are merged, the heads of the two runs add up to this.
        let sum_of_heads = add(b, position, middle);
        let right_length = sub(b, end, middle);
        let most_from_right = min(b, placed, right_length);
        let bounds = [sub(b, position, most_from_right), min(b, position, middle)];
        let search = |b: &mut Builder, bounds: &[Value]| {
            let sum = add(b, bounds[0], bounds[1]);
            let left = b.binary_with(arith::ShRUI::DEF, sum, 1);
            let after_left = b.binary_with(arith::AddI::DEF, left, 1);
            // If `left` were the head, this would be the last that was taken from the right run.
            let right = sub(b, sum_of_heads, after_left);
            let is_taken = self.is_in_order(b, left, right);
            smallvec![
                arith::select(b, is_taken, after_left, bounds[0]),
                arith::select(b, is_taken, bounds[1], left)
            ]
        };
        let left = b.while_loop(&bounds, |b, bounds| less(b, bounds[0], bounds[1]), search)[0];
        let right = sub(b, sum_of_heads, left);

        // A head may lie past its run, or even past the row. What is read for it then plays no part.
        let last = b.binary_with(arith::SubI::DEF, self.length, 1);
        let [safe_left, safe_right] = [left, right].map(|head| min(b, head, last));
        let is_in_order = self.is_in_order(b, safe_left, safe_right);
        let has_left = less(b, left, middle);
        let has_right = less(b, right, end);
        let left_wins = b.binary(arith::AndI::DEF, has_left, is_in_order);
        let winner = arith::select(b, left_wins, left, right);
        arith::select(b, has_right, winner, left)
    }
}
