//! Outermost loops as `gpu.launch`es.

use rustc_hash::{FxHashMap, FxHashSet};
use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{Emit, Values};
use spirel_dialects::{gpu, memref, scf};
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::interfaces::ViewMap;
use spirel_ir::{
    Attr, Block, Body, Builder, Context, Mapping, Op, OpRef, RegionRef, SymbolTable, Trait, Type,
    Value,
};
use spirel_transforms::Simplify;

use crate::buffers::load;

const WORKGROUP_SIZE: i64 = 64;
/// The most that every Vulkan device can launch along one axis.
const MOST_WORKGROUPS: i64 = 65_535;
/// The host combines one value for each thread of a reduction, so those get few.
const REDUCING_WORKGROUPS: i64 = 64;
/// Beyond this, a buffer is too large for each thread to have its own.
const MOST_PRIVATE_ELEMENTS: i64 = 4096;

pub struct Launcher {
    /// Whether a kernel can call each function that is called at all.
    callable: FxHashMap<Attr, bool>,
}

impl Launcher {
    pub fn new(module: &Body, table: &SymbolTable) -> Self {
        let mut launcher = Self { callable: FxHashMap::default() };
        let mut called = Vec::new();
        let functions = module.entry().into_iter().flat_map(|block| block.ops());
        functions.for_each(|op| op.walk_deep(&mut |op| called.extend(op.called_symbol())));
        called = called.into_iter().collect::<FxHashSet<_>>().into_iter().collect();
        launcher.callable.extend(called.iter().map(|&name| (name, false)));
        // A function qualifies once all that it calls has, which a recursive one never does.
        loop {
            let qualifies = |name: &mut Attr| {
                table
                    .lookup(module, *name)
                    .and_then(OpRef::callable_region)
                    .is_some_and(|region| launcher.can_run(region))
            };
            let found: Vec<_> = called.extract_if(.., qualifies).collect();
            if found.is_empty() {
                return launcher;
            }
            launcher.callable.extend(found.into_iter().map(|name| (name, true)));
        }
    }

    pub fn is_called(&self, function: Attr) -> bool {
        self.callable.contains_key(&function)
    }

    /// Whether a device can do all that is in `region`.
    fn can_run(&self, region: RegionRef) -> bool {
        let mut can = true;
        region.walk(&mut |op| can = can && self.can_run_op(op));
        can
    }

    fn can_run_op(&self, op: OpRef) -> bool {
        let cx = op.cx();
        let is_bindable = |ty: Type| {
            !ty.is_memref(cx) || ty.as_memref(cx).is_some_and(|it| !it.element.is_memref(cx))
        };
        if !op.operand_types().all(is_bindable) {
            return false;
        }
        if let Some(callee) = op.called_symbol() {
            return self.callable.get(&callee) == Some(&true);
        }
        if op.has(Trait::Allocates) {
            let count = op.result_type().element_count(cx);
            return op.is_allocation() && count.is_some_and(|count| count <= MOST_PRIVATE_ELEMENTS);
        }
        let is_foldable = |map| !matches!(map, ViewMap::Opaque | ViewMap::Reshape { .. });
        let mut aliases = op.results().filter_map(|result| op.body.alias(result));
        // Ops about threads would mean something else in a kernel of ours.
        let is_about_threads = op.has(Trait::KernelOnly)
            || op.has(Trait::Convergent)
            || op.kind() == gpu::Launch::KIND;
        (op.def().has_known_effects() || op.has(Trait::Terminator))
            && !is_about_threads
            && aliases.all(|alias| is_foldable(alias.map()))
            // A kernel would get a copy of the global, and not the host's memory.
            && op.global_name().is_none()
            && op.kind() != UnrealizedCast::KIND
    }

    /// The ops that are `wanted`, that a device can run, and that are in no other such op.
    fn outermost(&self, body: &Body, wanted: impl Fn(OpRef) -> bool) -> Vec<Op> {
        let mut chosen = FxHashSet::default();
        let is_chosen = |&op: &Op| {
            let op = body.op(op);
            wanted(op)
                && !op.ancestors().any(|outer| chosen.contains(&outer.id))
                && op.regions().all(|region| self.can_run(region))
                && chosen.insert(op.id)
        };
        body.all_ops().into_iter().filter(is_chosen).collect()
    }

    /// Says whether there was a parallel loop to launch.
    pub fn launch_parallel(&self, cx: &Context, body: &mut Body) -> bool {
        let loops = self.outermost(body, |op| op.kind() == scf::Parallel::KIND);
        loops.iter().for_each(|&op| spread(&mut Builder::before(cx, body, op), op));
        if !loops.is_empty() {
            // Constant bounds then reach the kernels as constants, and not as arguments.
            Simplify { licm: false, ..Simplify::ALL }.run(cx, body);
        }
        !loops.is_empty()
    }

    /// Runs each loop in a kernel of one thread, and says whether there was one.
    pub fn launch_sequential(&self, cx: &Context, body: &mut Body) -> bool {
        let gives_numbers = |op: OpRef| op.result_types().all(|ty| ty.is_scalar(cx));
        let is_sequential = |op: OpRef| op.as_loop().is_some_and(|it| !it.is_parallel());
        let loops = self.outermost(body, |op| is_sequential(op) && gives_numbers(op));
        for &op in &loops {
            let b = &mut Builder::before(cx, body, op);
            let results = b.results_of(op);
            let one = b.index(1);
            let cells = allocate_each(b, &results, &[]);
            let loaded_at = spirel_ir::Position::after(b.op(op));
            let loaded: Values =
                b.at(loaded_at, |b| cells.iter().map(|&cell| load(b, cell, &[])).collect());
            results.iter().zip(loaded).for_each(|(&result, value)| b.replace_uses(result, value));
            launch(b, one, 1, |b, _| {
                b.body.place(op, b.position);
                results
                    .iter()
                    .zip(&cells)
                    .for_each(|(&result, &cell)| _ = memref::Store::build(b, result, cell, &[]));
            });
        }
        !loops.is_empty()
    }
}

/// A buffer of this shape for the type of each value.
fn allocate_each(b: &mut Builder, values: &[Value], shape: &[i64]) -> Values {
    values
        .iter()
        .map(|&value| {
            memref::Alloc::build(b, b.cx.memref_type(shape, b.ty(value), None, None), &[], &[])
        })
        .collect()
}

/// A launch along x, whose body gets the number of its thread among all.
fn launch(
    b: &mut Builder,
    workgroups: Value,
    threads: i64,
    body: impl FnOnce(&mut Builder, Value),
) {
    let one = b.index(1);
    let threads = b.index(threads);
    let op = gpu::Launch::build(
        b,
        None,
        &[],
        workgroups,
        one,
        one,
        threads,
        one,
        one,
        None,
        None,
        None,
        None,
    );
    b.fill_region(op, 0, &[Type::INDEX; 12], |b, _| {
        let thread = gpu::GlobalId::build(b, Type::INDEX, gpu::Dimension::X);
        body(b, thread);
        gpu::TerminatorOp::build(b);
    });
}

/// The iterations of a parallel loop, numbered in row-major order.
struct Iterations {
    lower: Values,
    step: Values,
    lengths: Values,
    count: Value,
    block: Block,
    reduce: Op,
}

impl Iterations {
    fn of(b: &mut Builder, op: Op) -> Self {
        let parallel = scf::Parallel(b.op(op));
        let [lower, upper, step] =
            [0, 1, 2].map(|at| Values::from_slice(parallel.operand_group(at)));
        let block = parallel.contents().block().id;
        let reduce = parallel.reduce_op().id;
        let length = |dim: usize| {
            let distance = b.binary(arith::SubI::DEF, upper[dim], lower[dim]);
            let length = b.binary(arith::CeilDivSI::DEF, distance, step[dim]);
            b.binary_with(arith::MaxSI::DEF, length, 0)
        };
        let lengths: Values = (0..lower.len()).map(length).collect();
        let count = lengths
            .iter()
            .fold(b.index(1), |count, &length| b.binary(arith::MulI::DEF, count, length));
        Self { lower, step, lengths, count, block, reduce }
    }

    /// Copies the body for the iteration `number`, and returns what that hands to the reductions.
    fn run(&self, b: &mut Builder, mut number: Value) -> Values {
        let mut map = Mapping::default();
        for dim in (0..self.lengths.len()).rev() {
            let index = if dim == 0 {
                number
            } else {
                b.binary(arith::RemUI::DEF, number, self.lengths[dim])
            };
            number = b.binary(arith::DivUI::DEF, number, self.lengths[dim]);
            let distance = b.binary(arith::MulI::DEF, index, self.step[dim]);
            map.values.insert(
                b.block(self.block).arguments()[dim],
                b.binary(arith::AddI::DEF, distance, self.lower[dim]),
            );
        }
        copy_block(b, self.block, map)
    }

    fn combine(&self, b: &mut Builder, left: &[Value], right: &[Value]) -> Values {
        let combine = |(at, (&left, &right))| {
            let block = b.op(self.reduce).region(at).block();
            let mut map = Mapping::default();
            map.values.extend(block.arguments().iter().copied().zip([left, right]));
            copy_block(b, block.id, map)[0]
        };
        left.iter().zip(right).enumerate().map(combine).collect()
    }
}

/// Copies a block but for its terminator, and returns the copies of that one's operands.
fn copy_block(b: &mut Builder, block: Block, mut map: Mapping) -> Values {
    let ops: Vec<_> =
        b.block(block).ops().filter(|op| !op.has(Trait::Terminator)).map(|op| op.id).collect();
    ops.into_iter().for_each(|op| _ = b.body.copy_op(None, op, b.position, &mut map));
    b.block(block)
        .last()
        .into_iter()
        .flat_map(OpRef::operands)
        .map(|&value| map.value(value))
        .collect()
}

/// Each thread takes the iterations that lie a whole grid apart. For a reduction it starts with its
/// first one, as no neutral value is known, and leaves its share in a buffer for the host.
fn spread(b: &mut Builder, op: Op) {
    let iterations = Iterations::of(b, op);
    let inits = Values::from_slice(scf::Parallel(b.op(op)).init_vals());
    let most = if inits.is_empty() { MOST_WORKGROUPS } else { REDUCING_WORKGROUPS };
    let bounds = [
        (arith::CeilDivSI::DEF, WORKGROUP_SIZE),
        (arith::MinSI::DEF, most),
        (arith::MaxSI::DEF, 1),
    ];
    let workgroups =
        bounds.into_iter().fold(iterations.count, |count, (def, by)| b.binary_with(def, count, by));
    let threads = b.binary_with(arith::MulI::DEF, workgroups, WORKGROUP_SIZE);
    let shares = allocate_each(b, &inits, &[most * WORKGROUP_SIZE]);

    launch(b, workgroups, WORKGROUP_SIZE, |b, thread| {
        if inits.is_empty() {
            b.for_loop([thread, iterations.count, threads], &[], |b, number, _| {
                iterations.run(b, number)
            });
            return;
        }
        let has_work = arith::cmpi(b, CmpIPredicate::Slt, thread, iterations.count);
        b.if_else(has_work, &[], |b, has_work| {
            if has_work {
                let first = iterations.run(b, thread);
                let second = b.binary(arith::AddI::DEF, thread, threads);
                let share =
                    b.for_loop([second, iterations.count, threads], &first, |b, number, so_far| {
                        let values = iterations.run(b, number);
                        iterations.combine(b, so_far, &values)
                    });
                share.into_iter().zip(&shares).for_each(|(value, &buffer)| {
                    _ = memref::Store::build(b, value, buffer, &[thread])
                });
            }
            Values::new()
        });
    });
    let range = [b.index(0), b.binary(arith::MinSI::DEF, threads, iterations.count), b.index(1)];
    let results = b.for_loop(range, &inits, |b, thread, so_far| {
        let values: Values = shares.iter().map(|&buffer| load(b, buffer, &[thread])).collect();
        iterations.combine(b, so_far, &values)
    });
    b.replace_op(op, &results);
}
