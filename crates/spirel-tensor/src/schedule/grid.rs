//! The workgroups of a schedule: how many the host launches, and which tile each thread has.

use smallvec::SmallVec;
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Mixed, MixedList, ToValue, Values, gpu};
use spirel_ir::{Builder, OpDef, Type, Value};

use super::{Axis, Schedule, Sharing};

/// The most that every Vulkan device can launch along one axis. More go on along y.
const MOST_WORKGROUPS: i64 = 65_535;

pub(super) struct Grid {
    /// The tiles along each dimension of the loop.
    tiles: MixedList,
    /// The two axes of the schedule, and then the other dimensions as an axis of one thread.
    axes: [GridAxis; 3],
    workgroups: Mixed,
    /// Whether a thread that has no tile must still help the others. It then repeats the last tile.
    needs_all_threads: bool,
}

struct GridAxis {
    dims: SmallVec<[usize; 4]>,
    threads: i64,
    tiles: Mixed,
    workgroups: Mixed,
}

/// Where one thread stands.
pub(super) struct Place {
    /// The number of its tile along each dimension of the loop.
    pub tile: Values,
    /// Whether there is such a tile; none if there always is.
    pub is_active: Option<Value>,
    /// Its number in its workgroup, along each axis of the schedule.
    pub thread: [Value; 2],
}

impl Grid {
    pub fn new(b: &mut Builder, schedule: &Schedule, lengths: &[Mixed]) -> Self {
        let tiles = lengths
            .iter()
            .enumerate()
            .map(|(dim, &length)| ceil_div(b, length, schedule.tile_size(dim)));
        let tiles: MixedList = tiles.collect();
        let [x, y] = schedule.axes;
        let others = Axis { dims: !(x.dims | y.dims), threads: 1 };
        // Threads that cooperate all have one tile.
        let x = if schedule.sharing == Sharing::Loops { Axis { threads: 1, ..x } } else { x };
        let axes = [x, y, others].map(|axis| {
            let dims: SmallVec<[usize; 4]> =
                (0..lengths.len()).filter(|dim| axis.dims >> dim & 1 != 0).collect();
            let count = dims.iter().fold(Mixed::Static(1), |count, &dim| b.mul(count, tiles[dim]));
            GridAxis {
                dims,
                threads: axis.threads,
                tiles: count,
                workgroups: ceil_div(b, count, axis.threads),
            }
        });
        let workgroups =
            axes.iter().fold(Mixed::Static(1), |count, axis| b.mul(count, axis.workgroups));
        let needs_all_threads = matches!(schedule.sharing, Sharing::Factors { .. });
        Self { tiles, axes, workgroups, needs_all_threads }
    }

    /// What to launch along x and y.
    pub fn workgroups_along_axes(&self, b: &mut Builder) -> [Value; 2] {
        let rows = ceil_div(b, self.workgroups, MOST_WORKGROUPS);
        let columns = match (self.workgroups, rows) {
            (Mixed::Static(count), Mixed::Static(rows)) => {
                ceil_div(b, Mixed::Static(count), rows.max(1))
            }
            (count, rows) => {
                let count = count.to_value(b);
                let rows = rows.to_value(b);
                let rows = b.binary_with(arith::MaxSI::DEF, rows, 1);
                Mixed::Dynamic(b.binary(arith::CeilDivSI::DEF, count, rows))
            }
        };
        [columns, rows].map(|count| count.to_value(b))
    }

    /// Builds, in the kernel, the place of the thread that runs it.
    pub fn place(&self, b: &mut Builder) -> Place {
        let mut conditions = Values::new();
        let mut workgroup = gpu::BlockId::build(b, Type::INDEX, gpu::Dimension::X);
        if self.workgroups.as_static().is_none_or(|count| count > MOST_WORKGROUPS) {
            let row = gpu::BlockId::build(b, Type::INDEX, gpu::Dimension::Y);
            let columns = gpu::GridDim::build(b, Type::INDEX, gpu::Dimension::X);
            let above = b.binary(arith::MulI::DEF, row, columns);
            workgroup = b.binary(arith::AddI::DEF, above, workgroup);
            conditions.push(is_below(b, workgroup, self.workgroups));
            workgroup = self.keep_below(b, workgroup, self.workgroups);
        }

        let zero = b.index(0);
        let mut tile = Values::from_elem(zero, self.tiles.len());
        let counts: MixedList = self.axes.iter().rev().map(|axis| axis.workgroups).collect();
        let groups = delinearize(b, workgroup, &counts);
        let in_workgroup = gpu::ThreadId::build(b, Type::INDEX, gpu::Dimension::X);
        let mut thread = [in_workgroup, zero];
        if self.axes[1].threads > 1 {
            thread = [arith::RemUI::DEF, arith::DivUI::DEF]
                .map(|def| b.binary_with(def, in_workgroup, self.axes[0].threads));
        }
        for (position, (axis, &group)) in self.axes.iter().zip(groups.iter().rev()).enumerate() {
            let mut number = group;
            if axis.threads > 1 {
                let first = b.binary_with(arith::MulI::DEF, group, axis.threads);
                number = b.binary(arith::AddI::DEF, first, thread[position]);
                if axis.tiles.as_static().is_none_or(|tiles| tiles % axis.threads != 0) {
                    conditions.push(is_below(b, number, axis.tiles));
                    number = self.keep_below(b, number, axis.tiles);
                }
            }
            let counts: MixedList = axis.dims.iter().map(|&dim| self.tiles[dim]).collect();
            for (&dim, index) in axis.dims.iter().zip(delinearize(b, number, &counts)) {
                tile[dim] = index;
            }
        }
        let is_active =
            conditions.into_iter().reduce(|all, one| b.binary(arith::AndI::DEF, all, one));
        Place { tile, is_active, thread }
    }

    fn keep_below(&self, b: &mut Builder, number: Value, bound: Mixed) -> Value {
        if self.needs_all_threads { clamp_below(b, number, bound) } else { number }
    }
}

pub(super) fn is_below(b: &mut Builder, index: Value, bound: Mixed) -> Value {
    let bound = bound.to_value(b);
    arith::cmpi(b, CmpIPredicate::Ult, index, bound)
}

/// `index`, or the last that is below `bound`.
pub(super) fn clamp_below(b: &mut Builder, index: Value, bound: Mixed) -> Value {
    let last = b.add(bound, Mixed::Static(-1)).to_value(b);
    b.binary(arith::MinUI::DEF, index, last)
}

fn ceil_div(b: &mut Builder, count: Mixed, by: i64) -> Mixed {
    match count {
        Mixed::Static(count) => Mixed::Static((count + by - 1) / by),
        Mixed::Dynamic(_) if by == 1 => count,
        Mixed::Dynamic(count) => {
            // It has no sign, so there is room for the sum.
            let rounded = b.binary_with(arith::AddI::DEF, count, by - 1);
            Mixed::Dynamic(b.binary_with(arith::DivUI::DEF, rounded, by))
        }
    }
}

/// The indices of the element `number` of a box, in row-major order.
pub(super) fn delinearize(b: &mut Builder, mut number: Value, sizes: &[Mixed]) -> Values {
    let zero = b.index(0);
    let mut indices = Values::from_elem(zero, sizes.len());
    // An empty loop is never launched, and must not divide by zero here.
    let is_long = |&dim: &usize| !matches!(sizes[dim], Mixed::Static(0 | 1));
    let mut long_dims = (0..sizes.len()).filter(is_long);
    let Some(outermost) = long_dims.next() else { return indices };
    for dim in long_dims.rev() {
        let size = sizes[dim].to_value(b);
        let mut divide = |def: &'static OpDef| b.binary(def, number, size);
        indices[dim] = divide(arith::RemUI::DEF);
        number = divide(arith::DivUI::DEF);
    }
    indices[outermost] = number;
    indices
}
