//! The steps of `compile` that work on a whole program.

use rustc_hash::FxHashSet;
use spirel_dialects::affine::lower_affine;
use spirel_dialects::{func, gpu};
use spirel_ir::builtin::ModuleOp;
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::{Body, Context, Op, OpKind, OpRef, Result, Trait};
use spirel_transforms::Simplify;

use crate::bufferize::{Extent, bufferize, needs_bufferizing};
pub use crate::decompose::DECOMPOSE;
use crate::device::Device;
use crate::launch::{Scope, Support, choose_launches, fold_workgroup_sizes, launch_sequential};
use crate::outline::{self, Outliner, outline_kernels};
use crate::overlap::Overlap;
use crate::{arenas, bindings, constants, fuse, kernels, marks, parallelize, schedule, split};

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &DECOMPOSE,
    &FUSE,
    &BUFFERIZE,
    &PARALLELIZE,
    &CHOOSE_LAUNCHES,
    &FOLD_CONSTANTS,
    &SPLIT_REDUCTIONS,
    &FIT_BINDINGS,
    &OUTLINE_LOOPS,
    &SCHEDULE,
    &OUTLINE_LAUNCHES,
    &SHARE_ARENAS,
    &outline::OUTLINE_KERNELS,
    &outline::SINK_INTO_LAUNCHES,
];

/// More would rarely save a launch, and each buffer costs every launch a descriptor.
const MOST_FUSED_BUFFERS: usize = 12;

const HOST_OPTION: PassOption = PassOption::new(
    "host",
    OptionKind::Flag,
    "true",
    "The host code will run. Without this, only the kernels matter.",
);

const fn on_program(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut PassRun) -> Result,
) -> Pass {
    Pass { anchor: Some("builtin.module"), ..Pass::new(name, summary, run) }
}

pub static FUSE: Pass = on_program(
    "spirel-fuse",
    "Leaves one `linalg.generic` for each tensor that is worth storing. Views, elementwise work and reductions that are not stored go into its region.",
    |run| {
        let most_buffers =
            |device: Device| device.buffers.map_or(MOST_FUSED_BUFFERS, |all| all.saturating_sub(1));
        let most_buffers = most_buffers(Device::of(run)?).min(MOST_FUSED_BUFFERS);
        for_each_module(run.cx, run.body(), &|cx, module| {
            for function in members_of_kind(module, func::Func::KIND) {
                if needs_bufferizing(module.op(function)) {
                    let body = module.nested_mut(function);
                    lower_affine(cx, body, &body.all_ops())?;
                    fuse::fuse(cx, body, most_buffers);
                }
            }
            Ok(())
        })
    },
);

pub static BUFFERIZE: Pass = on_program(
    "spirel-bufferize",
    "Turns tensors into buffers, in place where that is safe, and frees those that are dead. Linalg ops become loops.",
    |run| for_each_module(run.cx, run.body(), &bufferize_module),
);

pub static PARALLELIZE: Pass = on_program(
    "spirel-parallelize",
    "Makes an `scf.parallel` of each loop that is parallel, or provably can be, unless the module has kernels of its own.",
    |run| for_each_module(run.cx, run.body(), &parallelize_module),
);

pub static CHOOSE_LAUNCHES: Pass = Pass {
    options: &[HOST_OPTION],
    ..on_program(
        "spirel-choose-launches",
        "Marks each outermost `scf.parallel` that the target can run, and moves its assertions and the end of its reductions to the host. With a host, it keeps that one's 64-bit `index`. With none, if nothing is parallel, the outermost loops become launches of one thread.",
        |run| {
            let has_host = run.options.flag("host");
            for_each_module(run.cx, run.body(), &|cx, module| {
                let scope = Scope::of(module);
                let functions = functions_in(module, scope);
                if functions.is_empty() {
                    return Ok(());
                }
                let support = Support::new(module, has_host);
                let mut has_launches = false;
                for &function in &functions {
                    has_launches |=
                        choose_launches(cx, module.nested_mut(function), &support, scope);
                }
                let needs_kernel = !has_launches && !has_host && scope == Scope::AllLoops;
                for &function in functions.iter().filter(|_| needs_kernel) {
                    launch_sequential(cx, module.nested_mut(function), &support);
                }
                Ok(())
            })
        },
    )
};

pub static FOLD_CONSTANTS: Pass = on_program(
    "spirel-fold-constants",
    "Moves each marked loop that reads only constants into a function that runs once. For a GPU, it packs the constant factor of a product there too.",
    |run| {
        let device = Device::of(run)?;
        let functions = members_of_kind(run.body(), func::Func::KIND);
        constants::fold_constants(run.cx, run.body(), &functions, &device);
        Ok(())
    },
);

pub static SPLIT_REDUCTIONS: Pass = Pass {
    options: &[PassOption::new(
        "optimize",
        OptionKind::Flag,
        "true",
        "Without this, it works only for a driver that caps loops.",
    )],
    ..on_program(
        "spirel-split-reductions",
        "Has a launch of its own work out the parts of a reduction that is too long for the few threads that it has, or for a driver that caps loops.",
        |run| {
            let device = Device::of(run)?;
            if !run.options.flag("optimize") && !device.caps_loops {
                return Ok(());
            }
            for_each_function(run, &|cx, body| split::split_reductions(cx, body, &device))
        },
    )
};

pub static FIT_BINDINGS: Pass = Pass {
    options: &[HOST_OPTION],
    ..on_program(
        "spirel-fit-bindings",
        "Has each marked loop use whole buffers in place of slices. With a host, it splits buffers that are larger than a binding, and joins some of a loop that has too many.",
        |run| {
            let has_host = run.options.flag("host");
            let device = Device::of(run)?;
            for_each_function(run, &|cx, body| bindings::fit_bindings(cx, body, &device, has_host))
        },
    )
};

pub static OUTLINE_LOOPS: Pass = on_program(
    "spirel-outline-loops",
    "Moves each marked loop into a kernel of one thread. Loops that differ only in their inputs and offsets share one.",
    |run| {
        let top = run.op().id;
        outline_loops_in(run.cx, &mut run.module.body, top);
        Ok(())
    },
);

pub static SCHEDULE: Pass = Pass {
    options: &[PassOption::new(
        "optimize",
        OptionKind::Flag,
        "true",
        "Without this, a thread has one iteration, and sums keep their order.",
    )],
    ..on_program(
        "spirel-schedule",
        "Spreads the loop of each such kernel over threads, in tiles that suit the kind of device, and gives its launches their grids.",
        |run| {
            let scheduler = schedule::Scheduler {
                cx: run.cx,
                device: &Device::of(run)?,
                optimize: run.options.flag("optimize"),
                tuning: run.op().attr(marks::TUNING),
            };
            for_each_module(run.cx, run.body(), &|_, module| {
                schedule::schedule_kernels(&scheduler, module);
                Ok(())
            })
        },
    )
};

pub static OUTLINE_LAUNCHES: Pass = on_program(
    "spirel-outline-launches",
    "Does what `--gpu-kernel-outlining` does, but constants become part of the kernel. A workgroup size that is arithmetic on constants becomes one.",
    |run| {
        for_each_function(run, &fold_workgroup_sizes)?;
        if has_launches(run.body()) { outline_kernels(run.module) } else { Ok(()) }
    },
);

pub static SHARE_ARENAS: Pass = on_program(
    "spirel-share-arenas",
    "Places the buffers of static size that only kernels touch in a few allocations, where those that are never live together overlap. All that only kernels touch get `spirel.scratch`, and start undefined.",
    |run| {
        for_each_function(run, &|cx, body| {
            if body.all_of::<gpu::LaunchFunc>().next().is_some() {
                arenas::share_arenas(cx, body);
                Simplify { licm: false, ..Simplify::ALL }.run(cx, body);
            }
        })
    },
);

/// Whether these steps could find or make a kernel in `program`.
pub fn may_launch(program: OpRef) -> bool {
    let mut may = false;
    program.walk_deep(&mut |op| {
        let cx = op.cx();
        let is_written_in_loop = op.may_write()
            && op.as_access().is_some()
            && op.ancestors().any(|outer| outer.as_loop().is_some());
        may |= matches!(op.kind(), gpu::Module::KIND | gpu::Binary::KIND | gpu::Launch::KIND)
            || op.is_structured()
            || op.result_types().any(|ty| ty.is_tensor(cx))
            || op.as_loop().is_some_and(|it| it.is_parallel())
            || is_written_in_loop;
    });
    may
}

/// Edits the body of each `builtin.module` in `module`, and then its own.
fn for_each_module(
    cx: &Context,
    module: &mut Body,
    edit: &dyn Fn(&Context, &mut Body) -> Result,
) -> Result {
    for inner in members_of_kind(module, ModuleOp::KIND) {
        for_each_module(cx, module.nested_mut(inner), edit)?;
    }
    edit(cx, module)
}

/// Edits the body of each host function.
fn for_each_function(run: &mut PassRun, edit: &dyn Fn(&Context, &mut Body)) -> Result {
    for_each_module(run.cx, run.body(), &|cx, module| {
        for function in members_of_kind(module, func::Func::KIND) {
            edit(cx, module.nested_mut(function));
        }
        Ok(())
    })
}

fn members(module: &Body) -> impl Iterator<Item = OpRef<'_>> {
    module.entry().into_iter().flat_map(|block| block.ops())
}

fn members_of_kind(module: &Body, kind: OpKind) -> Vec<Op> {
    members(module).filter(|op| op.kind() == kind).map(|op| op.id).collect()
}

impl Scope {
    fn of(module: &Body) -> Self {
        let has_kernels =
            members(module).any(|op| op.kind() == gpu::Module::KIND || is_launching_function(op));
        if has_kernels { Self::StructuredOps } else { Self::AllLoops }
    }
}

/// The host functions that may have a loop in `scope`.
fn functions_in(module: &Body, scope: Scope) -> Vec<Op> {
    let has_loop = |body: &Body| body.attached_ops().any(|op| scope.includes(op));
    let mut functions = members_of_kind(module, func::Func::KIND);
    functions
        .retain(|&it| scope == Scope::AllLoops || module.op(it).nested().is_some_and(has_loop));
    functions
}

fn bufferize_module(cx: &Context, module: &mut Body) -> Result {
    for kernels in members_of_kind(module, gpu::Module::KIND) {
        let kernels = module.nested_mut(kernels);
        let functions = members(kernels).filter(|op| op.has(Trait::FunctionLike));
        let functions: Vec<_> = functions.map(|op| op.id).collect();
        bufferize(cx, kernels, &functions, true, Extent::Whole)?;
    }
    bufferize(cx, module, &members_of_kind(module, func::Func::KIND), false, Extent::Whole)
}

fn parallelize_module(cx: &Context, module: &mut Body) -> Result {
    let scope = Scope::of(module);
    let functions = functions_in(module, scope);
    let overlap = Overlap::of(functions.iter().map(|&function| module.op(function)));
    let mut called = FxHashSet::default();
    for &function in &functions {
        module.op(function).walk_deep(&mut |op| called.extend(op.called_symbol()));
    }
    for function in functions {
        // Only a caller in the module could pass buffers that overlap each other.
        let has_own_buffers = !called.contains(&func::Func(module.op(function)).sym_name());
        let body = module.nested_mut(function);
        lower_affine(cx, body, &body.all_ops())?;
        Simplify::ALL.run(cx, body);
        if scope == Scope::AllLoops {
            parallelize::parallelize(cx, body, has_own_buffers, overlap);
        }
    }
    Ok(())
}

fn outline_loops_in(cx: &Context, outer: &mut Body, module: Op) {
    let body = outer.nested_mut(module);
    for inner in members_of_kind(body, ModuleOp::KIND) {
        outline_loops_in(cx, body, inner);
    }
    let hosts = members_of_kind(body, func::Func::KIND);
    if !hosts.is_empty() && kernels::outline_nests(&mut Outliner::new(cx, body, None), &hosts) {
        outer.set_attr(module, gpu::CONTAINER_ATTR, Some(spirel_ir::Attr::UNIT));
    }
}

/// Whether a host function of `module`, or of a module in it, has a `gpu.launch`.
fn has_launches(module: &Body) -> bool {
    members(module).any(|member| match member.nested() {
        Some(inner) if member.kind() == ModuleOp::KIND => has_launches(inner),
        _ => is_launching_function(member),
    })
}

fn is_launching_function(op: OpRef) -> bool {
    let has_launch = |body: &Body| body.all_of::<gpu::Launch>().next().is_some();
    op.kind() == func::Func::KIND && op.nested().is_some_and(has_launch)
}
