//! A scan, with one thread for each row.

use smallvec::smallvec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, Values, tm_tensor};
use spirel_ir::{Builder, Op, Result, Value};

use super::build::{count, extract, inline_region, insert, sizes_of, with_index};
use super::slices::{element_at, row_at, update_slices};

pub fn decompose(b: &mut Builder, op: Op) -> Result<Values> {
    let scan = tm_tensor::Scan(b.op(op));
    let input = scan.input();
    let outputs = [scan.output(), scan.accumulator()];
    let dim = scan.dimension() as usize;
    let is_inclusive = scan.inclusive();
    let mut grid = sizes_of(b, input);
    let length = grid.remove(dim);

    let scan_row = |b: &mut Builder, others: &[Value], [row, accumulator]: [Value; 2]| -> Values {
        let element = |b: &mut Builder, index| extract(b, input, &with_index(others, dim, index));
        let zero = b.index(0);
        let first = if is_inclusive { element(b, zero) } else { extract(b, accumulator, &[]) };
        let row = insert(b, first, row, &[zero]);
        let results = count(b, 1, length, &[row, first], |b, index, carried| {
            let source =
                if is_inclusive { index } else { b.binary_with(arith::SubI::DEF, index, 1) };
            let next = element(b, source);
            let total = inline_region(b, op, &[carried[1], next]);
            smallvec![insert(b, total, carried[0], &[index]), total]
        });
        smallvec![results[0], insert(b, results[1], accumulator, &[])]
    };
    let scan_rows = |b: &mut Builder| {
        update_slices(
            b,
            &grid,
            outputs,
            |_, others| [row_at(others, dim), element_at(others)],
            scan_row,
        )
    };

    // Rows of no length have no first element.
    Ok(match length {
        Mixed::Static(0) => Values::from_slice(&outputs),
        Mixed::Static(_) => scan_rows(b),
        Mixed::Dynamic(length) => {
            let zero = b.index(0);
            let is_empty = arith::cmpi(b, CmpIPredicate::Eq, length, zero);
            b.if_else(is_empty, &b.types_of(&outputs), |b, is_empty| {
                if is_empty { Values::from_slice(&outputs) } else { scan_rows(b) }
            })
        }
    })
}
