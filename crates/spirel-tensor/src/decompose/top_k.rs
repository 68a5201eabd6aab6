//! `tm_tensor.topk` as insertion into the outputs, with one thread for each row.

use smallvec::smallvec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Mixed, Values, tm_tensor};
use spirel_ir::{Builder, Op, Result, Value};

use super::build::{count, element_of, extract, index_cast, insert, size_of, sizes_of, with_index};
use super::compare::comes_before;
use super::slices::{row_at, update_slices};

pub fn decompose(b: &mut Builder, op: Op) -> Result<Values> {
    let top_k = tm_tensor::TopK(b.op(op));
    let values = top_k.values();
    let indices = top_k.indices();
    let outputs = [top_k.output_values(), top_k.output_indices()];
    let dim = top_k.dimension() as usize;
    let index_type = element_of(b, top_k.output_indices());
    let k = size_of(b, outputs[0], dim);
    let mut grid = sizes_of(b, values);
    let length = grid.remove(dim);
    let locate = |_: &mut Builder, others: &[Value]| [row_at(others, dim), row_at(others, dim)];
    Ok(update_slices(b, &grid, outputs, locate, |b, others, best| {
        count(b, 0, length, &best, |b, position, best| {
            let point = with_index(others, dim, position);
            let value = extract(b, values, &point);
            let index = match indices {
                Some(indices) => extract(b, indices, &point),
                None => index_cast(b, position, index_type),
            };
            insert_candidate(b, op, [value, index], best, k)
        })
    }))
}

/// Passes a value and its index along the `k` best. At each place the better one stays, and the
/// other one moves on. Returns the new rows of values and of indices.
fn insert_candidate(
    b: &mut Builder,
    op: Op,
    candidate: [Value; 2],
    best: &[Value],
    k: Mixed,
) -> Values {
    let inits: Values = best.iter().copied().chain(candidate).collect();
    let mut results = count(b, 0, k, &inits, |b, place, carried| {
        let (rows, moving) = carried.split_at(2);
        let held = [0, 1].map(|part| extract(b, rows[part], &[place]));
        let is_earlier = arith::cmpi(b, CmpIPredicate::Slt, moving[1], held[1]);
        let is_better = comes_before(b, op, &moving[..1], &held[..1], is_earlier);
        let [values, indices] = [0, 1].map(|part| {
            let better = arith::select(b, is_better, moving[part], held[part]);
            insert(b, better, rows[part], &[place])
        });
        let [value, index] =
            [0, 1].map(|part| arith::select(b, is_better, held[part], moving[part]));
        smallvec![values, indices, value, index]
    });
    results.truncate(2);
    results
}
