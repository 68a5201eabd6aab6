//! Contractions on a GPU. Threads along x run through the side that is stored in order.

use spirel_ir::{OpRef, Type};

use super::contraction::{Contraction, Side};
use super::{VECTOR, iterations, tile_of, tiles_in_order, workgroups};
use crate::device::Device;
use crate::schedule::factors::Factors;
use crate::schedule::matrix::MatrixUnit;
use crate::schedule::shape::Shape;
use crate::schedule::stage::padded_bytes;
use crate::schedule::{Axis, Schedule, Sharing};

/// The steps of a sum that are staged at once.
const DEPTH: i64 = 16;
/// About what keeps the compute units of a mid-sized GPU busy.
const ENOUGH_WORKGROUPS: i64 = 64;

/// The threads along x and y, and the tile of each, from the largest block down. The 32 sums of a
/// thread leave room for its factors in 64 registers.
const STAGED: [([i64; 2], [i64; 2]); 5] =
    [([16, 8], [4, 8]), ([16, 8], [4, 4]), ([16, 8], [2, 4]), ([16, 8], [2, 2]), ([16, 8], [1, 2])];
/// Only some GPUs gain by these.
const STAGED_FOR_TUNING: [([i64; 2], [i64; 2]); 4] =
    [([16, 16], [8, 8]), ([16, 16], [4, 8]), ([16, 16], [4, 4]), ([8, 8], [4, 4])];

pub(super) fn candidates(
    nest: OpRef,
    contraction: &Contraction,
    shape: &Shape,
    device: &Device,
) -> Vec<Schedule> {
    let is_stored_along =
        |side: Side| shape.stored_along.is_some_and(|dim| side.dims >> dim & 1 != 0);
    let mut sides = contraction.sides;
    if is_stored_along(sides[1]) {
        sides.reverse();
    }
    let mut all =
        if contraction.steps >= DEPTH { staged(nest, sides, shape, device) } else { Vec::new() };
    // A small product needs its threads more than its tiles.
    let is_large = iterations(shape, shape.long_dims()) >= 1 << 16;
    let sizes = if is_large { [4, 2, 1] } else { [2, 1, 4] };
    all.extend(sizes.map(|size| in_registers(sides, size, shape, device)));
    // A stage holds widened factors, where one instruction could take four steps on the bytes.
    let has_whole_dots = contraction.innermost_trips.is_some_and(|trips| trips % VECTOR == 0);
    if device.has_byte_dots && has_whole_dots && sides.iter().all(|side| side.load.is_byte) {
        all.sort_by_key(|it| matches!(it.sharing, Sharing::Factors { unit: None, .. }));
    }
    all
}

fn with_tiles(sides: [Side; 2], threads: [i64; 2], sizes: [i64; 2], shape: &Shape) -> Schedule {
    let [column_tile, row_tile] = [0, 1].map(|axis| tile_of(shape, sides[axis].dims, sizes[axis]));
    Schedule {
        tiles: tiles_in_order(shape, [row_tile, column_tile]),
        axes: [0, 1].map(|axis| Axis { dims: sides[axis].dims, threads: threads[axis] }),
        unroll: VECTOR,
        sharing: Sharing::Nothing,
        rolls_epilogue: false,
    }
}

/// Each thread loads its own factors.
fn in_registers(sides: [Side; 2], size: i64, shape: &Shape, device: &Device) -> Schedule {
    let most_threads = i64::from(device.workgroup_threads).min(128);
    let row_tiles = (iterations(shape, sides[1].dims) / size).clamp(1, 8) as u64;
    let along_y = (row_tiles.next_power_of_two() as i64).min(most_threads);
    with_tiles(sides, [most_threads / along_y, along_y], [size, size], shape)
}

/// None unless both sides are long enough for a workgroup to use each factor several times.
fn staged(nest: OpRef, sides: [Side; 2], shape: &Shape, device: &Device) -> Vec<Schedule> {
    let inner = &shape.loops[0];
    let lengths = sides.map(|side| iterations(shape, side.dims));
    if lengths.iter().any(|&length| length < DEPTH) {
        return Vec::new();
    }
    let body = nest.body;
    let Some(factors) = Factors::of(body.op(inner.op), shape, sides.map(|side| side.dims)) else {
        return Vec::new();
    };
    let stage_bytes = |schedule: &Schedule, depth: i64, types: [Type; 2]| -> i64 {
        (0..2).map(|axis| padded_bytes(body.cx(), depth, schedule.block(axis), types[axis])).sum()
    };
    let on_matrices = |schedule: &Schedule| {
        let (values, sum) = factors.of_plain_sum(body)?;
        let types = values.map(|value| body.ty(value));
        let unit =
            MatrixUnit::find(device, schedule, types[0], sum).filter(|_| types[0] == types[1])?;
        let depth = unit.k.max(DEPTH);
        let bytes = stage_bytes(schedule, depth, types)
            + padded_bytes(body.cx(), schedule.block(1), schedule.block(0), sum);
        (bytes <= device.workgroup_bytes).then_some(Sharing::Factors { depth, unit: Some(unit) })
    };
    let on_threads = |schedule: &Schedule| {
        let types = factors.sides.each_ref().map(|side| body.ty(side.value));
        let fits = stage_bytes(schedule, DEPTH, types) <= device.workgroup_bytes;
        fits.then_some(Sharing::Factors { depth: DEPTH, unit: None })
    };
    let fitting = |blocks: &[([i64; 2], [i64; 2])],
                   sharing: &dyn Fn(&Schedule) -> Option<Sharing>| {
        let schedules =
            blocks.iter().map(|&(threads, sizes)| with_tiles(sides, threads, sizes, shape));
        let mut schedules: Vec<Schedule> = schedules
            .filter(|it| it.threads() <= device.workgroup_threads.into())
            .filter(|it| (0..2).all(|axis| it.block(axis) < lengths[axis].saturating_mul(2)))
            .filter_map(|it| Some(Schedule { sharing: sharing(&it)?, ..it }))
            .collect();
        // The largest block of which there are enough, or else the one of which there are most.
        schedules.sort_by_key(|it| -workgroups(shape, it).min(ENOUGH_WORKGROUPS));
        schedules
    };
    let mut all = fitting(&STAGED, &on_matrices);
    all.extend(fitting(&STAGED, &on_threads));
    if !all.is_empty() {
        all.extend(fitting(&STAGED_FOR_TUNING, &on_matrices));
        all.extend(fitting(&STAGED_FOR_TUNING, &on_threads));
    }
    all
}
