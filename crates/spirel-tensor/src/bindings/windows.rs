//! Where each iteration of a loop keeps to its own row of a buffer that is too large, the loop is
//! launched in pieces, each with a window of rows.

use spirel_dialects::arith::CmpIPredicate;
use spirel_dialects::{Emit, Mixed, ToValue, Values, arith, scf};
use spirel_ir::{Body, Builder, DYNAMIC, Mapping, Op, Position, Type};

use super::{BINDING_ALIGNMENT, Buffer};
use crate::launch::lengths_of;
use crate::nest::ops_of;

/// A buffer whose rows go with the iterations of one dimension of the loop.
struct Rows {
    buffer: Buffer,
    /// Its outermost dimension whose size is not 1.
    dim: usize,
    row_bytes: i64,
    loop_dim: usize,
}

/// Returns the loops that stand for `nest`.
pub(super) fn split_into_windows(b: &mut Builder, nest: Op, binding_bytes: i64) -> Vec<Op> {
    let may_be_too_large =
        |buffer: &Buffer| buffer.bytes_from(0).is_none_or(|bytes| bytes > binding_bytes);
    let buffers = Buffer::all_of(b, nest).into_iter().filter(may_be_too_large);
    let mut windowed: Vec<Rows> = buffers.filter_map(|buffer| Rows::of(b, nest, buffer)).collect();
    let Some(loop_dim) = windowed.first().map(|rows| rows.loop_dim) else { return vec![nest] };
    windowed.retain(|rows| rows.loop_dim == loop_dim);
    let Some(piece) = rows_in_piece(&windowed, binding_bytes) else { return vec![nest] };

    b.go_before(nest);
    let mut pieces = Vec::new();
    match lengths_of(b.op(nest))[loop_dim] {
        Mixed::Static(length) if length <= piece && windowed.iter().all(Rows::is_dynamic) => {
            return vec![nest];
        }
        Mixed::Static(length) => {
            for start in (0..length).step_by(piece as usize) {
                let count = Mixed::Static(piece.min(length - start));
                pieces.push(copy_piece(b, nest, &windowed, Mixed::Static(start), count));
            }
        }
        Mixed::Dynamic(length) => {
            let range = [b.index(0), length, b.index(piece)];
            b.for_loop(range, &[], |b, start, _| {
                let remaining = b.binary(arith::SubI::DEF, length, start);
                let count = Mixed::Dynamic(b.binary_with(arith::MinSI::DEF, remaining, piece));
                pieces.push(copy_piece(b, nest, &windowed, Mixed::Dynamic(start), count));
                Values::new()
            });
        }
    }
    b.erase(nest);
    pieces
}

impl Rows {
    fn of(body: &Body, nest: Op, buffer: Buffer) -> Option<Self> {
        let dim = buffer.shape.iter().position(|&size| size != 1)?;
        let row_bytes = buffer.bytes_from(dim + 1).filter(|&bytes| bytes > 0)?;
        let mut rows =
            buffer.accesses.iter().map(|&op| body.op(op).as_access().map(|it| it.indices()[dim]));
        let counter = rows.next()??;
        let loop_dim =
            scf::Parallel(body.op(nest)).induction_vars().iter().position(|&it| it == counter)?;
        rows.all(|row| row == Some(counter)).then_some(())?;
        Some(Self { buffer, dim, row_bytes, loop_dim })
    }

    fn is_dynamic(&self) -> bool {
        self.buffer.shape[self.dim] == DYNAMIC
    }
}

/// The most rows that fit each binding, such that the next window starts where one can be bound.
fn rows_in_piece(windowed: &[Rows], binding_bytes: i64) -> Option<i64> {
    let most = windowed.iter().map(|rows| binding_bytes / rows.row_bytes).min()?;
    let least_aligned = windowed.iter().map(|rows| rows.row_bytes.trailing_zeros()).min()?;
    let granule = (BINDING_ALIGNMENT >> least_aligned.min(BINDING_ALIGNMENT.ilog2())).max(1);
    // Where there is room, a round number also suits the tiles of the schedule.
    let granule = if most >= 8 * BINDING_ALIGNMENT { BINDING_ALIGNMENT } else { granule };
    Some(most / granule * granule).filter(|&rows| rows > 0)
}

/// The start and the count of a window in a buffer of `rows`. The loop may be longer than that and
/// guard its accesses, as for a pad. A piece that touches no row gets the first ones.
fn within(b: &mut Builder, rows: Mixed, start: Mixed, count: Mixed) -> (Mixed, Mixed) {
    if let [Mixed::Static(rows), Mixed::Static(start), Mixed::Static(count)] = [rows, start, count]
    {
        let start = if start < rows { start } else { 0 };
        return (Mixed::Static(start), Mixed::Static(count.min(rows - start)));
    }
    let [rows, start, count] = [rows, start, count].map(|number| number.to_value(b));
    let is_inside = arith::cmpi(b, CmpIPredicate::Slt, start, rows);
    let zero = b.index(0);
    let start = arith::select(b, is_inside, start, zero);
    let remaining = b.binary(arith::SubI::DEF, rows, start);
    (Mixed::Dynamic(start), Mixed::Dynamic(b.binary(arith::MinSI::DEF, count, remaining)))
}

/// A copy of `nest` for `count` iterations from `start` on.
fn copy_piece(b: &mut Builder, nest: Op, windowed: &[Rows], start: Mixed, count: Mixed) -> Op {
    let loop_dim = windowed[0].loop_dim;
    let mut windows = Values::new();
    for rows in windowed {
        let mut sizes = rows.buffer.sizes(b);
        let (start, count) = within(b, sizes[rows.dim], start, count);
        sizes[rows.dim] = count;
        let first_byte = b.mul(start, Mixed::Static(rows.row_bytes));
        windows.push(rows.buffer.window(b, first_byte, &sizes));
    }
    let mut lengths = Values::from_slice(scf::Parallel(b.op(nest)).upper_bound());
    lengths[loop_dim] = count.to_value(b);
    let piece = b.body.copy_op(None, nest, b.position, &mut Mapping::default());
    b.set_operand_group(piece, 1, &lengths);

    // All but the windows still see the number of the iteration in the whole loop.
    let block = scf::Parallel(b.op(piece)).contents().block().id;
    let counter = b.block(block).arguments()[loop_dim];
    let local = b.placeholder(Type::INDEX);
    let whole =
        b.at(Position::start(b, block), |b| b.add(Mixed::Dynamic(local), start).to_value(b));
    b.replace_uses(counter, whole);
    b.replace_uses(local, counter);
    for op in ops_of(b.op(piece)) {
        let Some(access) = b.op(op).as_access() else { continue };
        let Some(number) = windowed.iter().position(|rows| rows.buffer.memref == access.memref())
        else {
            continue;
        };
        let mut indices = Values::from_slice(access.indices());
        indices[windowed[number].dim] = counter;
        access.def.redirect(b, op, windows[number], &indices);
    }
    piece
}
