//! Spreads the iterations of each outlined loop over threads, in tiles.
//!
//! `shape` finds out what kind of loop nest a kernel is, `choose` gives it a [`Schedule`] for the
//! kind of device, and `jam` applies that, with `stage` where factors go through workgroup memory.
//! Nothing here knows which ops the loops came from.

mod choose;
mod combiner;
mod epilogue;
mod factors;
mod grid;
mod jam;
mod matrix;
mod rows;
mod shape;
mod stage;
mod tuning;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use spirel_dialects::{Emit, Mixed, MixedList, gpu, scf};
use spirel_ir::{Attr, Body, Builder, Context, Op, OpRef};

pub use self::combiner::Reduction;
use self::grid::Grid;
use self::matrix::MatrixUnit;
pub use self::shape::Shape;
use crate::device::Device;
use crate::launch::lengths_of;
use crate::marks;

/// A set of the dimensions of a parallel loop, with a bit for each.
pub type Dims = u64;

/// How the iterations of one parallel loop are shared out.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Schedule {
    /// Along at most two dimensions, a thread takes several neighbouring iterations at once. They
    /// share what they can, and keep their sums in registers.
    tiles: SmallVec<[Tile; 2]>,
    /// The threads of a workgroup along x and y, and the dimensions whose tiles those run through.
    /// A workgroup has one tile of each other dimension. It is launched as one row of threads.
    axes: [Axis; 2],
    /// The iterations of an innermost loop that one round does.
    unroll: i64,
    sharing: Sharing,
    /// Whether a thread finishes the iterations of its tile in a loop, after their sums.
    rolls_epilogue: bool,
}

/// What the threads of a workgroup do together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sharing {
    Nothing,
    /// Those along x work on one iteration, and each takes a share of its inner loops.
    Loops,
    /// They load the factors of a product into workgroup memory, for `depth` steps at a time.
    Factors {
        depth: i64,
        unit: Option<MatrixUnit>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Tile {
    dim: usize,
    size: i64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Axis {
    dims: Dims,
    threads: i64,
}

impl Schedule {
    fn tile_size(&self, dim: usize) -> i64 {
        self.tiles.iter().find(|tile| tile.dim == dim).map_or(1, |tile| tile.size)
    }

    fn threads(&self) -> i64 {
        self.axes[0].threads * self.axes[1].threads
    }

    /// The number of the tile that lies along `axis`.
    fn tile_along(&self, axis: usize) -> Option<usize> {
        self.tiles.iter().position(|tile| self.axes[axis].dims >> tile.dim & 1 != 0)
    }

    /// The iterations that one thread has along `axis`.
    fn share(&self, axis: usize) -> i64 {
        self.tile_along(axis).map_or(1, |number| self.tiles[number].size)
    }

    /// The iterations that a workgroup has along `axis`.
    fn block(&self, axis: usize) -> i64 {
        self.axes[axis].threads * self.share(axis)
    }
}

/// What the launches of a scheduled kernel need to know.
struct Scheduled {
    schedule: Schedule,
    lengths: SmallVec<[Length; 4]>,
    /// The value of [`marks::SCHEDULES`].
    choices: Option<Attr>,
}

pub struct Scheduler<'a> {
    pub cx: &'a Context,
    pub device: &'a Device,
    /// Without it, each thread does one iteration, in the order in which it is written.
    pub optimize: bool,
    /// The value of [`marks::TUNING`].
    pub tuning: Option<Attr>,
}

#[derive(Clone, Copy)]
enum Length {
    Static(i64),
    /// The argument at this position.
    Argument(usize),
}

/// Schedules the kernels of `module` that are marked for it, and sets the grids of their launches.
pub fn schedule_kernels(scheduler: &Scheduler, module: &mut Body) {
    let members = || module.entry().into_iter().flat_map(|block| block.ops());
    let has_work = |op: &gpu::Module| op.contents().block().ops().any(is_unscheduled);
    let modules: Vec<Op> =
        members().filter_map(OpRef::cast).filter(has_work).map(|op| op.id).collect();
    if modules.is_empty() {
        return;
    }
    let hosts: Vec<Op> =
        members().filter(|op| op.callable_region().is_some()).map(|op| op.id).collect();

    let launches = count_launches(module, &hosts);
    let mut scheduled = FxHashMap::<[Attr; 2], Scheduled>::default();
    for id in modules {
        let module_name = gpu::Module(module.op(id)).sym_name();
        let kernels = module.nested_mut(id);
        let members = kernels.entry().into_iter().flat_map(|block| block.ops());
        let unscheduled: Vec<Op> =
            members.filter(|&op| is_unscheduled(op)).map(|op| op.id).collect();
        for kernel in unscheduled {
            kernels.set_attr(kernel, marks::UNSCHEDULED, None);
            let name = [module_name, gpu::Func(kernels.op(kernel)).sym_name()];
            let launches = launches.get(&name).copied().unwrap_or(1);
            let description = kernels.op(kernel).attr(marks::DESCRIPTION);
            let Some(outcome) =
                schedule_body(scheduler, kernels.nested_mut(kernel), description, launches)
            else {
                continue;
            };
            let size = [outcome.schedule.threads(), 1, 1];
            kernels.set_prop(kernel, gpu::Func::PROPS.known_block_size, Some(&size));
            kernels.set_attr(kernel, marks::COALESCE, scheduler.optimize.then_some(Attr::UNIT));
            kernels.set_attr(kernel, marks::SCHEDULES, outcome.choices);
            scheduled.insert(name, outcome);
        }
    }
    for host in hosts {
        set_grids(scheduler.cx, module.nested_mut(host), &scheduled);
    }
}

/// About how often one call launches each kernel.
fn count_launches(module: &Body, hosts: &[Op]) -> FxHashMap<[Attr; 2], i64> {
    /// What a loop of unknown length is taken to have.
    const NOMINAL_TRIPS: u64 = 16;
    let mut counts = FxHashMap::<[Attr; 2], i64>::default();
    let ops =
        hosts.iter().filter_map(|&host| module.op(host).nested()).flat_map(Body::attached_ops);
    for launch in ops.filter_map(OpRef::cast::<gpu::LaunchFunc>) {
        let Ok(&name) = <&[Attr; 2]>::try_from(launch.kernel()) else { continue };
        let loops = launch.ancestors().filter(|outer| outer.as_loop().is_some());
        let trips =
            loops.map(|outer| outer.cast().and_then(scf::For::trip_count).unwrap_or(NOMINAL_TRIPS));
        let count = counts.entry(name).or_default();
        *count = count.saturating_add_unsigned(trips.fold(1, u64::saturating_mul));
    }
    counts
}

fn is_unscheduled(op: OpRef) -> bool {
    op.kind() == gpu::Func::KIND && op.attr(marks::UNSCHEDULED).is_some()
}

/// None, with nothing changed, unless the kernel is one normalized loop.
fn schedule_body(
    scheduler: &Scheduler,
    body: &mut Body,
    description: Option<Attr>,
    launches: i64,
) -> Option<Scheduled> {
    let &Scheduler { cx, device, optimize, tuning } = scheduler;
    let entry = body.entry()?;
    let nest = entry.last()?.prev()?.cast::<scf::Parallel>()?;
    let is_all =
        |bounds: &[_], number| bounds.iter().all(|&bound| body.constant_int(bound) == Some(number));
    let has_only_pure_prelude =
        entry.ops().take_while(|op| op.id != nest.id).all(|op| op.only_reads());
    let is_normalized =
        is_all(nest.lower_bound(), 0) && is_all(nest.step(), 1) && nest.init_vals().is_empty();
    if !has_only_pure_prelude || !is_normalized || nest.upper_bound().len() > Dims::BITS as usize {
        return None;
    }
    let length_of = |length: &Mixed| match *length {
        Mixed::Static(length) => Some(Length::Static(length)),
        Mixed::Dynamic(value) => {
            entry.arguments().iter().position(|&it| it == value).map(Length::Argument)
        }
    };
    let mut lengths: SmallVec<[Length; 4]> =
        lengths_of(nest.0).iter().map(length_of).collect::<Option<_>>()?;
    let nest = nest.id;

    let mut shape = Shape::of(body.op(nest));
    let b = &mut Builder::before(cx, body, nest);
    if optimize && let Some(inner) = rows::sink_inner_dims(b, nest, &shape, device) {
        for (dim, length) in lengths.iter_mut().enumerate() {
            if inner >> dim & 1 != 0 {
                *length = Length::Static(1);
            }
        }
        shape = Shape::of(b.op(nest));
    }
    let mut candidates = choose::candidates(b.op(nest), &shape, device, optimize, launches);
    let mut choices = None;
    let mut chosen = 0;
    if let Some(tuning) = tuning {
        let key = tuning::key(description.and_then(|text| text.as_str(cx)), &shape);
        let names: Vec<Attr> = candidates.iter().map(|it| cx.string(&it.to_string())).collect();
        // A file can only choose among schedules that are known to be right for the kernel.
        let wanted = tuning.entry(cx, &key);
        chosen = names.iter().position(|&name| Some(name) == wanted).unwrap_or(0);
        choices = Some(cx.array([cx.string(&key)].into_iter().chain(names)));
    }
    let schedule = candidates.swap_remove(chosen);
    b.go_before(nest);
    jam::apply(b, nest, &shape, &schedule, optimize);
    Some(Scheduled { schedule, lengths, choices })
}

fn set_grids(cx: &Context, host: &mut Body, scheduled: &FxHashMap<[Attr; 2], Scheduled>) {
    let launches = host.all_of::<gpu::LaunchFunc>();
    let launches: Vec<(Op, &Scheduled)> = launches
        .filter_map(|launch| {
            Some((launch.id, scheduled.get(<&[Attr; 2]>::try_from(launch.kernel()).ok()?)?))
        })
        .collect();
    for (launch, Scheduled { schedule, lengths, .. }) in launches {
        let operands = gpu::LaunchFunc(host.op(launch)).kernel_operands();
        let lengths: MixedList = (lengths.iter())
            .map(|&length| match length {
                Length::Static(length) => Mixed::Static(length),
                Length::Argument(position) => Mixed::Dynamic(operands[position]),
            })
            .collect();
        let b = &mut Builder::before(cx, host, launch);
        let [x, y] = Grid::new(b, schedule, &lengths).workgroups_along_axes(b);
        let threads = b.index(schedule.threads());
        let one = b.index(1);
        // The sizes of the grid and of a workgroup follow the dependencies.
        let first = gpu::LaunchFunc(b.op(launch)).async_dependencies().len();
        for (position, size) in (first..).zip([x, y, one, threads, one, one]) {
            b.set_operand(launch, position, size);
        }
    }
}
