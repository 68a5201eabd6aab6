//! Lists the schedules that suit a kind of loop nest on a kind of device, from the likeliest on.
//!
//! On a CPU, a driver runs 8 threads as the lanes of one vector. A load from one address for all of
//! them is cheap, a load from an address for each is dear, and so is a barrier. On a GPU, threads
//! are cheap, registers are few, and neighbouring threads should read neighbouring addresses.

mod attention;
mod contraction;
mod cpu;
mod gpu;

use smallvec::SmallVec;
use spirel_ir::OpRef;

use self::contraction::Contraction;
use super::shape::{InnerLoop, Shape};
use super::{Axis, Dims, Schedule, Sharing, Tile};
use crate::device::Device;

/// What a dynamic length is taken to be.
const NOMINAL_LENGTH: i64 = 100;
/// The elements of one vector load.
const VECTOR: i64 = 4;
const CPU_LANES: i64 = 8;
/// A CPU's driver takes far longer to compile a copy of the epilogue for each iteration of a tile than
/// it takes to run a loop over them.
const MOST_EPILOGUE_WEIGHT: i64 = 200;
const NO_AXIS: Axis = Axis { dims: 0, threads: 1 };

/// There is at least one. All but the first are for tuning. One call of the program launches the kernel
/// about `launches` times.
pub(super) fn candidates(
    nest: OpRef,
    shape: &Shape,
    device: &Device,
    optimize: bool,
    launches: i64,
) -> Vec<Schedule> {
    let plain = |threads: i64| Schedule {
        tiles: SmallVec::new(),
        axes: [
            Axis { dims: shape.long_dims(), threads: threads.min(device.workgroup_threads.into()) },
            NO_AXIS,
        ],
        unroll: if optimize { VECTOR } else { 1 },
        sharing: Sharing::Nothing,
        rolls_epilogue: false,
    };
    if !optimize || !shape.is_formula {
        return vec![plain(64)];
    }
    let contraction = Contraction::of(shape);
    let mut all = attention::candidates(shape, device);
    if all.is_empty() {
        let cooperative = cooperative(shape, device);
        let should_cooperate = should_cooperate(shape, device, contraction.as_ref());
        all.extend(cooperative.iter().filter(|_| should_cooperate).cloned());
        match &contraction {
            Some(contraction) if device.is_cpu => {
                all.extend(cpu::candidates(contraction, shape, launches))
            }
            Some(contraction) => all.extend(gpu::candidates(nest, contraction, shape, device)),
            None => {
                let tiles = elementwise_tile(shape);
                all.extend(
                    [64, 256].map(|threads| Schedule { tiles: tiles.clone(), ..plain(threads) }),
                );
                all.extend([64, 32].map(plain));
            }
        }
        all.extend(cooperative.into_iter().take(1));
    }
    for schedule in all.iter_mut().filter(|_| device.is_cpu && shape.loops.len() == 1) {
        let iterations: i64 = schedule.tiles.iter().map(|tile| tile.size).product();
        schedule.rolls_epilogue =
            iterations > 1 && iterations * shape.epilogue_weight > MOST_EPILOGUE_WEIGHT;
    }
    let mut distinct = Vec::with_capacity(all.len());
    for schedule in all {
        if !distinct.contains(&schedule) {
            distinct.push(schedule);
        }
    }
    distinct
}

fn length(shape: &Shape, dim: usize) -> i64 {
    shape.lengths[dim].unwrap_or(NOMINAL_LENGTH)
}

fn members(dims: Dims) -> impl DoubleEndedIterator<Item = usize> + Clone {
    let end = (Dims::BITS - dims.leading_zeros()) as usize;
    (0..end).filter(move |dim| dims >> dim & 1 != 0)
}

fn iterations(shape: &Shape, dims: Dims) -> i64 {
    members(dims).map(|dim| length(shape, dim)).fold(1, i64::saturating_mul)
}

fn ceil_div(count: i64, by: i64) -> i64 {
    count.unsigned_abs().div_ceil(by.unsigned_abs()) as i64
}

fn workgroups(shape: &Shape, schedule: &Schedule) -> i64 {
    let tiles = |dims: Dims| {
        let tiles = members(dims).map(|dim| ceil_div(length(shape, dim), schedule.tile_size(dim)));
        tiles.fold(1, i64::saturating_mul)
    };
    let [x, y] = schedule.axes;
    let others = tiles(shape.long_dims() & !(x.dims | y.dims));
    [x, y]
        .iter()
        .map(|axis| ceil_div(tiles(axis.dims), axis.threads))
        .fold(others, i64::saturating_mul)
}

/// A tile of `size` along the last of `dims` that is not short; none if it does not fit.
fn tile_of(shape: &Shape, dims: Dims, size: i64) -> Option<Tile> {
    let dim = members(dims)
        .rfind(|&dim| length(shape, dim) >= VECTOR)
        .or(members(dims).max_by_key(|&dim| length(shape, dim)))?;
    Some(Tile { dim, size }).filter(|_| size > 1 && size <= length(shape, dim))
}

/// The one along which results are stored comes last, so that its stores are neighbours.
fn tiles_in_order(shape: &Shape, tiles: [Option<Tile>; 2]) -> SmallVec<[Tile; 2]> {
    let mut tiles: SmallVec<[Tile; 2]> = tiles.into_iter().flatten().collect();
    tiles.sort_by_key(|tile| shape.stored_along == Some(tile.dim));
    tiles
}

/// Four neighbours make one vector store, and mostly one vector load of each input.
fn elementwise_tile(shape: &Shape) -> SmallVec<[Tile; 2]> {
    let is_whole = |&dim: &usize| shape.lengths[dim].is_some_and(|length| length % VECTOR == 0);
    let dim = shape.stored_along.filter(is_whole).filter(|_| shape.loops.is_empty());
    dim.map(|dim| Tile { dim, size: VECTOR }).into_iter().collect()
}

/// The iterations of the longest loop that threads can share.
fn shareable_trips(shape: &Shape) -> Option<i64> {
    let trips = shape.loops.iter().filter_map(|inner| inner.shareable_trips).max()?;
    Some(if trips == i64::MAX { 4 * NOMINAL_LENGTH } else { trips })
}

/// Whether loops are long and iterations are too few for the device, or a thread of its own would
/// walk along memory.
fn should_cooperate(shape: &Shape, device: &Device, contraction: Option<&Contraction>) -> bool {
    let Some(trips) = shareable_trips(shape) else { return false };
    let rows = iterations(shape, shape.long_dims());
    if device.is_cpu {
        return rows < CPU_LANES / 2 && trips >= 256;
    }
    let walks_along_memory = |inner: &InnerLoop| inner.loads.iter().all(|load| load.is_along_loop);
    let is_reused =
        contraction.is_some_and(|it| it.sides.iter().all(|side| iterations(shape, side.dims) > 1));
    !is_reused && (rows < 256 || shape.loops.iter().all(walks_along_memory))
}

/// Those with a workgroup for each iteration.
fn cooperative(shape: &Shape, device: &Device) -> Vec<Schedule> {
    let Some(trips) = shareable_trips(shape).filter(|&trips| trips >= 32) else {
        return Vec::new();
    };
    let fitting = (trips.min(1024) as u64 / VECTOR as u64).next_power_of_two().max(32) as i64;
    let sizes: &[i64] = if device.is_cpu { &[CPU_LANES] } else { &[fitting, 32, 64, 128, 256] };
    let with_size = |&threads: &i64| {
        let threads = threads.min(device.workgroup_threads.into());
        Schedule {
            tiles: SmallVec::new(),
            axes: [Axis { dims: 0, threads }, NO_AXIS],
            unroll: if trips >= threads * VECTOR { VECTOR } else { 1 },
            sharing: Sharing::Loops,
            rolls_epilogue: false,
        }
    };
    sizes.iter().map(with_size).collect()
}
