//! Attention. A thread has a query, and the sums of a tile of its results, which share one score.
//! All threads of a workgroup read the same keys and values.

use super::{CPU_LANES, NO_AXIS, ceil_div, iterations, length, members, tile_of, tiles_in_order};
use crate::device::Device;
use crate::schedule::shape::Shape;
use crate::schedule::{Axis, Schedule, Sharing, Tile};

/// With fewer threads than this a GPU idles, so it is better to work out each score several times.
const ENOUGH_GPU_THREADS: i64 = 1 << 13;

/// None unless the loop of the kernel makes a softmax.
pub(super) fn candidates(shape: &Shape, device: &Device) -> Vec<Schedule> {
    let [inner] = &shape.loops[..] else { return Vec::new() };
    let Some(scores) = inner.score_dims else { return Vec::new() };
    let columns = shape.long_dims() & !scores;
    let values = inner.loads.iter().filter(|load| load.dims & columns != 0);
    let queries = scores & !values.fold(0, |dims, load| dims | load.dims);
    let column = members(columns).max_by_key(|&dim| length(shape, dim));
    let build = |threads: i64, queries_each: i64, most_columns: i64| {
        // Equal tiles, so that the last one repeats little.
        let column_tile = column.map(|dim| {
            let length = length(shape, dim);
            Tile { dim, size: ceil_div(length, ceil_div(length, most_columns).max(1)) }
        });
        let tiles = [tile_of(shape, queries, queries_each), column_tile.filter(|it| it.size > 1)];
        Schedule {
            tiles: tiles_in_order(shape, tiles),
            axes: [Axis { dims: queries, threads }, NO_AXIS],
            unroll: 1,
            sharing: Sharing::Nothing,
            rolls_epilogue: false,
        }
    };
    let count = iterations(shape, queries);
    if device.is_cpu {
        // Two queries share their loads, but double the time that the driver takes to compile.
        let each = if count >= 512 { [2, 1, 4] } else { [1, 2, 4] };
        return each.map(|each| build(CPU_LANES, each, 96)).into();
    }
    let threads = if count > 32 { [64, 32] } else { [32, 64] };
    let is_large = iterations(shape, scores) >= ENOUGH_GPU_THREADS;
    let most_columns = if is_large { [64, 32, 16] } else { [16, 32, 64] };
    let threads = threads.map(|threads: i64| threads.min(device.workgroup_threads.into()));
    threads.iter().flat_map(|&threads| most_columns.map(|most| build(threads, 1, most))).collect()
}
