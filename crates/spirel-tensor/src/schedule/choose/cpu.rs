//! Contractions on a CPU. The lanes run through one side, and all have the same tile of the other,
//! whose loads are then cheap. A count of the loads says which way is quickest.
//!
//! A larger tile runs faster, but the driver takes longer to compile it. So what counts is the time
//! of compiling a kernel and of some calls of the program together.

use super::contraction::{Contraction, Side};
use super::{
    CPU_LANES, NO_AXIS, NOMINAL_LENGTH, VECTOR, iterations, tile_of, tiles_in_order, workgroups,
};
use crate::schedule::shape::Shape;
use crate::schedule::{Axis, Schedule, Sharing, Tile};

const MOST_CANDIDATES: usize = 12;
/// The calls of a program that are to repay the compiling of a larger tile.
const CALLS: f64 = 5.0;
/// The multiply-adds that a kernel with several dynamic lengths is taken to have at least.
const NOMINAL_WORK: f64 = 1.0e7;
/// The driver's time to compile one multiply-add of a tile, and one load, over that to run the former.
/// Both were measured on lavapipe.
const COMPILE_PRODUCT: f64 = 1.0e6;
const COMPILE_LOAD: f64 = 4.0e6;
const LANE_TILES: [i64; 5] = [1, 2, 4, 7, 8];
const UNIFORM_TILES: [i64; 8] = [1, 2, 4, 5, 8, 10, 12, 16];

pub(super) fn candidates(contraction: &Contraction, shape: &Shape, launches: i64) -> Vec<Schedule> {
    let fitting = |side: Side, sizes: &'static [i64]| {
        let tiles = sizes.iter().filter_map(move |&size| tile_of(shape, side.dims, size));
        [None].into_iter().chain(tiles.map(Some))
    };
    let [first, second] = contraction.sides;
    let batches = [0].into_iter().chain(Some(contraction.batch).filter(|&batch| batch != 0));
    let steps = CALLS * launches as f64 * likely_steps(contraction, shape);
    let mut all = Vec::new();
    for [lanes, uniform] in [[first, second], [second, first]] {
        for lane_tile in fitting(lanes, &LANE_TILES) {
            for uniform_tile in fitting(uniform, &UNIFORM_TILES) {
                for batch in batches.clone() {
                    let schedule = Schedule {
                        tiles: tiles_in_order(shape, [uniform_tile, lane_tile]),
                        axes: [Axis { dims: lanes.dims | batch, threads: CPU_LANES }, NO_AXIS],
                        unroll: VECTOR,
                        sharing: Sharing::Nothing,
                        rolls_epilogue: false,
                    };
                    let sides = [(lanes, lane_tile), (uniform, uniform_tile)];
                    let run = step_cost(contraction, shape, &schedule, sides) * steps;
                    all.push((run + compile_cost(lane_tile, uniform_tile), schedule));
                }
            }
        }
    }
    all.sort_by(|(left, _), (right, _)| left.total_cmp(right));
    all.into_iter().take(MOST_CANDIDATES).map(|(_, schedule)| schedule).collect()
}

/// The steps of each sum, corrected for dynamic lengths: it is rare for several to be long at once.
fn likely_steps(contraction: &Contraction, shape: &Shape) -> f64 {
    let steps = contraction.steps as f64;
    let dynamic = shape.lengths.iter().filter(|length| length.is_none()).count() as i32;
    if dynamic < 2 {
        return steps;
    }
    let with_one_long = steps / (NOMINAL_LENGTH as f64).powi(dynamic - 1);
    with_one_long.max(NOMINAL_WORK / iterations(shape, shape.long_dims()) as f64)
}

fn size(tile: Option<Tile>) -> i64 {
    tile.map_or(1, |tile| tile.size)
}

fn compile_cost(lane_tile: Option<Tile>, uniform_tile: Option<Tile>) -> f64 {
    let sizes = [lane_tile, uniform_tile].map(|tile| size(tile) as f64);
    COMPILE_PRODUCT * sizes[0] * sizes[1] + COMPILE_LOAD * (sizes[0] + sizes[1])
}

/// That of one step of the sum in all workgroups, in the time of one vector multiply-add.
fn step_cost(
    contraction: &Contraction,
    shape: &Shape,
    schedule: &Schedule,
    sides: [(Side, Option<Tile>); 2],
) -> f64 {
    let mut step = sides.iter().map(|&(_, tile)| size(tile)).product::<i64>() as f64;
    for (side, tile) in sides {
        let is_vector_along_loop = side.load.is_along_loop
            && contraction.innermost_trips.is_some_and(|trips| trips % VECTOR == 0);
        let is_vector_along_tile = tile.is_some_and(|tile| {
            side.load.along == Some(tile.dim)
                && tile.size % VECTOR == 0
                && shape.lengths[tile.dim].is_some_and(|it| it % VECTOR == 0)
        });
        let is_gather = side.load.dims & schedule.axes[0].dims != 0;
        let each = match (is_gather, is_vector_along_loop || is_vector_along_tile) {
            (true, true) => 12.0,
            (true, false) => 16.0,
            (false, true) => 1.5,
            (false, false) => 3.0,
        };
        step += each * size(tile) as f64;
    }
    step * workgroups(shape, schedule) as f64
}
