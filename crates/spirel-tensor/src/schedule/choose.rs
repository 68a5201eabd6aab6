//! Chooses a schedule by the kind of loop nest and the kind of device.
//!
//! On a CPU, a driver runs 8 threads as the lanes of one vector. A load from one address for all of
//! them is cheap, a load from an address for each is dear, and so is a barrier. On a GPU, threads
//! are cheap, registers are few, and neighbouring threads should read neighbouring addresses.

use smallvec::SmallVec;

use super::shape::{InnerLoop, Load, Shape};
use super::{Axis, Dims, Schedule, Tile};
use crate::device::Device;

/// What a dynamic length is taken to be.
const NOMINAL_LENGTH: i64 = 100;
/// The elements of one vector load.
const VECTOR: i64 = 4;
const CPU_LANES: i64 = 8;
const NO_AXIS: Axis = Axis { dims: 0, threads: 1 };

pub(super) fn choose(shape: &Shape, device: &Device, optimize: bool) -> Schedule {
    let most_threads = i64::from(device.workgroup_threads);
    let plain = Schedule {
        tiles: SmallVec::new(),
        axes: [Axis { dims: shape.long_dims(), threads: 64.min(most_threads) }, NO_AXIS],
        unroll: if optimize { VECTOR } else { 1 },
        is_cooperative: false,
    };
    if !optimize || !shape.is_formula {
        return plain;
    }
    let contraction = Contraction::of(shape);
    let cooperative = cooperative(shape, device, contraction.as_ref());
    match (cooperative, contraction) {
        (Some(schedule), _) => schedule,
        (None, Some(contraction)) if device.is_cpu => contraction.for_cpu(shape),
        (None, Some(contraction)) => contraction.for_gpu(shape, most_threads),
        (None, None) if shape.loops.is_empty() => {
            Schedule { tiles: elementwise_tile(shape), ..plain }
        }
        (None, None) => plain,
    }
}

fn length(shape: &Shape, dim: usize) -> i64 {
    shape.lengths[dim].unwrap_or(NOMINAL_LENGTH)
}

fn members(dims: Dims) -> impl DoubleEndedIterator<Item = usize> + Clone {
    (0..Dims::BITS as usize).filter(move |dim| dims >> dim & 1 != 0)
}

fn iterations(shape: &Shape, dims: Dims) -> i64 {
    members(dims).map(|dim| length(shape, dim)).product()
}

/// Four neighbours make one vector store, and mostly one vector load of each input.
fn elementwise_tile(shape: &Shape) -> SmallVec<[Tile; 2]> {
    let dim = shape
        .stored_along
        .filter(|&dim| shape.lengths[dim].is_some_and(|length| length % VECTOR == 0));
    dim.map(|dim| Tile { dim, size: VECTOR }).into_iter().collect()
}

/// A workgroup for each iteration, where its loops are long and iterations are too few for the
/// device, or where a thread of its own would walk along memory.
fn cooperative(
    shape: &Shape,
    device: &Device,
    contraction: Option<&Contraction>,
) -> Option<Schedule> {
    let trips = shape.loops.iter().filter_map(|inner| inner.shareable_trips).max()?;
    let trips = if trips == i64::MAX { 4 * NOMINAL_LENGTH } else { trips };
    let rows = iterations(shape, shape.long_dims());
    let threads = if device.is_cpu {
        Some(CPU_LANES).filter(|_| rows < CPU_LANES / 2 && trips >= 256)?
    } else {
        let walks_along_memory =
            |inner: &InnerLoop| inner.loads.iter().all(|load| load.is_along_loop);
        let is_reused = contraction
            .is_some_and(|it| it.sides.iter().all(|side| iterations(shape, side.dims) > 1));
        let suits = !is_reused && (rows < 256 || shape.loops.iter().all(walks_along_memory));
        let threads = ((trips / VECTOR).max(1) as u64).next_power_of_two().clamp(32, 256) as i64;
        Some(threads).filter(|_| suits && trips >= 32)?
    };
    let threads = threads.min(device.workgroup_threads.into());
    Some(Schedule {
        tiles: SmallVec::new(),
        axes: [Axis { dims: 0, threads }, NO_AXIS],
        unroll: if trips >= threads * VECTOR { VECTOR } else { 1 },
        is_cooperative: true,
    })
}

/// A loop whose loads are of two factors, each of which is the same along some dimensions.
struct Contraction {
    sides: [Side; 2],
    /// The dimensions that both factors depend on.
    batch: Dims,
    /// The iterations of its innermost loop.
    innermost_trips: Option<i64>,
}

#[derive(Clone, Copy)]
struct Side {
    /// The dimensions that only this factor depends on.
    dims: Dims,
    load: Load,
}

impl Contraction {
    fn of(shape: &Shape) -> Option<Self> {
        let [inner] = &shape.loops[..] else { return None };
        // A factor may be several loads, as when it is scaled.
        let widest = |loads: &mut dyn Iterator<Item = &Load>| {
            loads.max_by_key(|it| iterations(shape, it.dims)).copied()
        };
        let first = widest(&mut inner.loads.iter())?;
        let second = widest(&mut inner.loads.iter().filter(|load| load.dims & !first.dims != 0))
            .or_else(|| widest(&mut inner.loads.iter().filter(|load| load.dims != first.dims)))?;
        let side = |load: Load, other: Load| Side { dims: load.dims & !other.dims, load };
        Some(Self {
            sides: [side(first, second), side(second, first)],
            batch: shape.long_dims() & !(first.dims ^ second.dims),
            innermost_trips: *inner.trips.last()?,
        })
        .filter(|_| !shape.has_rows)
    }

    /// The lanes run through one side, and all have the same tile of the other, whose loads are then
    /// cheap. It tries each way, and takes what a count of the loads says is quickest.
    fn for_cpu(&self, shape: &Shape) -> Schedule {
        let mut best: Option<(f64, Schedule)> = None;
        for [lanes, uniform] in [self.sides, [self.sides[1], self.sides[0]]] {
            for lane_tile in tiles_of(shape, lanes, &[1, 2, 4, 7, 8]) {
                for uniform_tile in tiles_of(shape, uniform, &[1, 2, 4, 5, 8, 10, 12, 16]) {
                    for takes_batch in [false, true] {
                        let dims = lanes.dims | if takes_batch { self.batch } else { 0 };
                        let schedule = Schedule {
                            tiles: tiles_in_order(shape, [uniform_tile, lane_tile]),
                            axes: [Axis { dims, threads: CPU_LANES }, NO_AXIS],
                            unroll: VECTOR,
                            is_cooperative: false,
                        };
                        let cost = self.cpu_cost(
                            shape,
                            &schedule,
                            [(lanes, lane_tile), (uniform, uniform_tile)],
                        );
                        if best.as_ref().is_none_or(|(least, _)| cost < *least) {
                            best = Some((cost, schedule));
                        }
                    }
                }
            }
        }
        best.expect("there is a tile of one").1
    }

    /// In the time of one vector multiply-add.
    fn cpu_cost(
        &self,
        shape: &Shape,
        schedule: &Schedule,
        sides: [(Side, Option<Tile>); 2],
    ) -> f64 {
        let lane_dims = schedule.axes[0].dims;
        let size = |tile: Option<Tile>| tile.map_or(1, |tile| tile.size);
        let mut step = sides.iter().map(|&(_, tile)| size(tile)).product::<i64>() as f64;
        for (side, tile) in sides {
            let is_vector_along_loop = side.load.is_along_loop
                && self.innermost_trips.is_some_and(|trips| trips % VECTOR == 0);
            let is_vector_along_tile = tile.is_some_and(|tile| {
                side.load.along == Some(tile.dim)
                    && tile.size % VECTOR == 0
                    && shape.lengths[tile.dim].is_some_and(|it| it % VECTOR == 0)
            });
            let each = match (
                side.load.dims & lane_dims != 0,
                is_vector_along_loop || is_vector_along_tile,
            ) {
                (true, true) => 12.0,
                (true, false) => 16.0,
                (false, true) => 1.5,
                (false, false) => 3.0,
            };
            step += each * size(tile) as f64;
        }
        let tiles = |dims: Dims| -> i64 {
            members(dims)
                .map(|dim| {
                    (length(shape, dim) as u64).div_ceil(schedule.tile_size(dim) as u64) as i64
                })
                .product()
        };
        let workgroups = (tiles(lane_dims) as u64).div_ceil(CPU_LANES as u64) as i64
            * tiles(shape.long_dims() & !lane_dims);
        step * workgroups as f64
    }

    /// A thread has a small tile, and threads along x run through the side that is stored in order.
    fn for_gpu(&self, shape: &Shape, most_threads: i64) -> Schedule {
        let is_stored_along =
            |side: Side| shape.stored_along.is_some_and(|dim| side.dims >> dim & 1 != 0);
        let [columns, rows] = if is_stored_along(self.sides[1]) {
            [self.sides[1], self.sides[0]]
        } else {
            self.sides
        };
        // A small product needs its threads more than its tiles.
        let size = if iterations(shape, shape.long_dims()) >= 1 << 16 { 4 } else { 2 };
        let [column_tile, row_tile] =
            [columns, rows].map(|side| tiles_of(shape, side, &[size]).last().flatten());
        let tiles = tiles_in_order(shape, [row_tile, column_tile]);
        let row_tiles = iterations(shape, rows.dims) / row_tile.map_or(1, |tile| tile.size);
        let threads_y = (row_tiles.clamp(1, 8) as u64).next_power_of_two() as i64;
        let threads_x = (128.min(most_threads) / threads_y).max(1);
        Schedule {
            tiles,
            axes: [
                Axis { dims: columns.dims, threads: threads_x },
                Axis { dims: rows.dims, threads: threads_y.min(most_threads) },
            ],
            unroll: VECTOR,
            is_cooperative: false,
        }
    }
}

/// No tile, and one of each of `sizes` that fits along the last dimension of `side` that is not short.
fn tiles_of(shape: &Shape, side: Side, sizes: &[i64]) -> impl Iterator<Item = Option<Tile>> {
    let dims = members(side.dims);
    let dim = dims
        .clone()
        .rfind(|&dim| length(shape, dim) >= VECTOR)
        .or(dims.max_by_key(|&dim| length(shape, dim)));
    let tiles =
        dim.into_iter().flat_map(move |dim| sizes.iter().map(move |&size| Tile { dim, size }));
    let fitting = tiles.filter(move |tile| tile.size > 1 && tile.size <= length(shape, tile.dim));
    [None].into_iter().chain(fitting.map(Some))
}

/// The one along which results are stored comes last, so that its stores are neighbours.
fn tiles_in_order(shape: &Shape, tiles: [Option<Tile>; 2]) -> SmallVec<[Tile; 2]> {
    let mut tiles: SmallVec<[Tile; 2]> = tiles.into_iter().flatten().collect();
    tiles.sort_by_key(|tile| shape.stored_along == Some(tile.dim));
    tiles
}
