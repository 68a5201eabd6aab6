//! The passes of this crate, by name. Most run on one kernel whose calls are inlined.

use spirel_dialects::arith::FastMath;
use spirel_dialects::{gpu, memref};
use spirel_ir::grammar::{Capability, StorageClass};
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::rewrite::remove_dead_ops;
use spirel_ir::types::TypeList;
use spirel_ir::{Body, Context, Result, ensure};
use spirel_spirv::{TargetEnv, described_target, float_controls, is_for_webgpu};
use spirel_transforms::Simplify;

use crate::interface::{self, Convention, INTERFACE};
use crate::numbers::Widths;
pub use crate::vector::LEGALIZE_VECTORS;
use crate::{aliases, coalesce, collective, control, expand_arith, numbers, views};

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &aliases::FOLD_ALIASES,
    &aliases::FOLD_AFFINE_ALIASES,
    &expand_arith::EXPAND_ARITH,
    &numbers::EMULATE_WIDE_INT,
    &numbers::EMULATE_UNSUPPORTED_FLOATS,
    &numbers::EXTEND_MATH,
    &LOWER_INTERFACE,
    &STRUCTURE_CONTROL_FLOW,
    &EMULATE_SUBGROUPS,
    &FOLD_ALLOCATION_SIZES,
    &UNROLL_LOOPS,
    &EXPOSE_LANES,
    &LEGALIZE_VECTORS,
    &EXPAND_COMPLEX,
    &FLATTEN_MEMREFS,
    &EMULATE_MATRICES,
    &ALLOW_FAST_MATH,
    &DEMOTE_DOUBLES,
    &EXPAND_MATH,
    &EMULATE_NARROW_TYPES,
    &EMULATE_WIDE_INTEGERS,
    &EMULATE_ATOMICS,
    &SIMPLIFY,
    &FORM_DOT_PRODUCTS,
    &COALESCE_ACCESSES,
    &HIDE_ZEROS,
    &RECORD_WRITES,
    &DECLARE_GLOBALS,
];

/// A pass on each `gpu.func`.
const fn on_kernel(
    name: &'static str,
    summary: &'static str,
    run: fn(&mut PassRun) -> Result,
) -> Pass {
    Pass { anchor: Some("gpu.func"), ..Pass::new(name, summary, run) }
}

pub static LOWER_INTERFACE: Pass = Pass {
    options: &[
        PassOption::new(
            "push-constants",
            OptionKind::Flag,
            "false",
            "Scalar arguments go in push constants, and not in a buffer each.",
        ),
        PassOption::new(
            "host",
            OptionKind::Flag,
            "false",
            "The kernel is part of a program: it prints to a buffer, and with `spirel.any_grid` its launch may take several dispatches.",
        ),
    ],
    ..on_kernel(
        "spirel-lower-interface",
        "Gives a kernel the arguments that a device sees: flat buffers, images and push constants. The old arguments become views and loads of those.",
        |run| {
            let convention = if TargetEnv::of(run).allows(Capability::Kernel) {
                Convention::Parameters
            } else if run.options.flag("push-constants") {
                Convention::PushConstants
            } else {
                Convention::Bindings
            };
            if !is_kernel(run) {
                return Ok(());
            }
            let described = described_target(run)?;
            let limits = described.as_ref().map(|target| &target.limits);
            let has_host = run.options.flag("host");
            let has_push_constants = !is_for_webgpu(run)?;
            let site = interface::Site { convention, has_host, has_push_constants, limits };
            interface::lower(run.module, &site)
        },
    )
};

pub static STRUCTURE_CONTROL_FLOW: Pass = on_kernel(
    "spirel-structure-control-flow",
    "Leaves `scf.if`, `scf.for`, `scf.while` and `scf.index_switch` as a kernel's only control flow. Parallel loops run in order, and `cf.assert` goes.",
    |run| {
        edit_kernel(run, |cx, body| {
            control::structure_function(cx, body, gpu::Return::DEF, &[])?;
            control::dissolve(cx, body)
        })
    },
);

pub static HIDE_ZEROS: Pass = on_kernel(
    "spirel-hide-zeros",
    "For a driver that folds float arithmetic with a constant 0 wrongly, makes those constants values that only a run can tell.",
    |run| {
        if is_kernel(run) && described_target(run)?.is_some_and(|target| target.folds_float_zeros) {
            numbers::hide_zeros(run.cx, run.body());
        }
        Ok(())
    },
);

pub static EMULATE_SUBGROUPS: Pass = on_kernel(
    "spirel-emulate-subgroups",
    "Notes in `spirel.subgroups` what a kernel needs of its subgroups. Where the target lacks that, and for reductions that it has no instruction for, threads meet in workgroup memory.",
    |run| if is_kernel(run) { collective::emulate_subgroups(run) } else { Ok(()) },
);

pub static FOLD_ALLOCATION_SIZES: Pass = on_kernel(
    "spirel-fold-allocation-sizes",
    "Simplifies a kernel that allocates by a size which is no constant yet, since only constant sizes can be compiled.",
    |run| {
        edit_kernel(run, |cx, body| {
            let has_open_size = body
                .ops_of(|def| matches!(def.kind, memref::Alloc::KIND | memref::Alloca::KIND))
                .any(|op| !op.operands().is_empty());
            if has_open_size {
                Simplify::ALL.run(cx, body);
            }
            Ok(())
        })
    },
);

pub static UNROLL_LOOPS: Pass = on_kernel(
    "spirel-unroll-loops",
    "Unrolls the loops that are hardly longer without their counter, test and branches.",
    |run| {
        edit_kernel(run, |cx, body| {
            control::unroll_small_loops(cx, body);
            Ok(())
        })
    },
);

pub static EXPOSE_LANES: Pass = on_kernel(
    "spirel-expose-lanes",
    "Where a memref holds vectors that SPIR-V lacks, accesses their lanes as more dimensions of it.",
    |run| {
        edit_kernel(run, |cx, body| {
            views::expose_lanes(cx, body);
            Ok(())
        })
    },
);

pub static EXPAND_COMPLEX: Pass = on_kernel(
    "spirel-expand-complex",
    "Holds a complex number as a vector of two, and rewrites its ops as real ones.",
    |run| {
        let widths = Widths::of(&TargetEnv::of(run));
        retype_kernel(run, |cx, body| numbers::expand_complex(cx, body, widths))
    },
);

pub static FLATTEN_MEMREFS: Pass = on_kernel(
    "spirel-flatten-memrefs",
    "Folds all views into the accesses through them, which then index flat buffers.",
    |run| {
        require_interface(run)?;
        retype_kernel(run, |cx, body| body.sharing_constants(|body| views::flatten(cx, body)))
    },
);

pub static EMULATE_MATRICES: Pass = on_kernel(
    "spirel-emulate-matrices",
    "Where the target lacks a cooperative matrix of a flattened kernel, has each thread hold all of each matrix.",
    |run| {
        require_interface(run)?;
        if is_kernel(run) {
            collective::emulate_matrices(run)?;
            follow_signature(run);
        }
        Ok(())
    },
);

pub static ALLOW_FAST_MATH: Pass =
    on_kernel("spirel-allow-fast-math", "Gives each float op `fastmath<fast>`.", |run| {
        edit_kernel(run, |cx, body| {
            let fast = cx.enum_attr(FastMath::FAST);
            for op in body.find_ops(|def| def.prop_index("fastmath").is_some()) {
                body.set_attr(op, "fastmath", Some(fast));
            }
            Ok(())
        })
    });

pub static DEMOTE_DOUBLES: Pass = on_kernel(
    "spirel-demote-doubles",
    "Computes `f64` in `f32`, for `--f64-as-f32`. Memory keeps the 64 bits of each number.",
    |run| {
        retype_kernel(run, |cx, body| {
            numbers::demote_doubles(cx, body);
            Ok(())
        })
    },
);

pub static EXPAND_MATH: Pass = on_kernel(
    "spirel-expand-math",
    "Rewrites the math ops that the target lacks, or computes too roughly, in terms of those that it has.",
    |run| {
        let is_vulkan = !TargetEnv::of(run).allows(Capability::Kernel);
        edit_kernel(run, |cx, body| {
            body.sharing_constants(|body| numbers::expand_math(cx, body, is_vulkan));
            Ok(())
        })
    },
);

pub static EMULATE_NARROW_TYPES: Pass = on_kernel(
    "spirel-emulate-narrow-types",
    "Computes in `f32` the narrower floats that the target lacks, rounded after each op. The conversion emulates narrow integers.",
    |run| {
        let target = TargetEnv::of(run);
        let widths = Widths::of(&target);
        let rounds_to_even = target.allows(Capability::Kernel)
            || float_controls(run)?.rounding_mode_rte.contains(&16);
        retype_kernel(run, |cx, body| {
            numbers::emulate_narrow_floats(cx, body, widths);
            if widths.has_float16 {
                numbers::round_halves(cx, body, rounds_to_even);
            }
            Ok(())
        })
    },
);

pub static EMULATE_WIDE_INTEGERS: Pass = on_kernel(
    "spirel-emulate-wide-integers",
    "Where the target lacks 64-bit integers, or atomics on them, holds each in two words.",
    |run| {
        let target = TargetEnv::of(run);
        let widths = Widths::of(&target);
        let has_atomics = target.allows(Capability::Int64Atomics);
        let lacks_shared_atomics =
            described_target(run)?.is_some_and(|target| target.lacks_workgroup_int64_atomics);
        if widths.has_int64 && has_atomics && !lacks_shared_atomics {
            return Ok(());
        }
        let has_atomics_in = |class| match class {
            StorageClass::Function | StorageClass::Private => true,
            StorageClass::Workgroup => has_atomics && !lacks_shared_atomics,
            _ => has_atomics,
        };
        retype_kernel(run, |cx, body| {
            numbers::emulate_wide_integers(cx, body, widths, has_atomics_in)
        })
    },
);

pub static EMULATE_ATOMICS: Pass = on_kernel(
    "spirel-emulate-atomics",
    "For the target `webgpu`, rewrites the atomic updates that WGSL lacks: as exchanges if a buffer only accumulates, and else as generic updates.",
    |run| {
        if is_for_webgpu(run)? {
            crate::atomics::fit_webgpu(run.cx, run.body());
        }
        Ok(())
    },
);

pub static SIMPLIFY: Pass = Pass {
    options: &[PassOption::new(
        "optimize",
        OptionKind::Flag,
        "true",
        "Without this, it only removes dead ops.",
    )],
    ..on_kernel(
        "spirel-simplify",
        "Folds constants, and does CSE and loop-invariant code motion, all in one walk. Then it removes dead ops.",
        |run| {
            if run.options.flag("optimize") {
                Simplify::ALL.run(run.cx, run.body());
            } else {
                remove_dead_ops(run.body());
            }
            Ok(())
        },
    )
};

pub static FORM_DOT_PRODUCTS: Pass = on_kernel(
    "spirel-form-dot-products",
    "In a kernel that has `spirel.coalesce`, makes a `vector.contract` of each four products of bytes in a sum, if the target has an instruction for that.",
    |run| {
        if run.op().attr(coalesce::COALESCE).is_some()
            && TargetEnv::of(run).has_byte_dots()
            && crate::dots::form_dot_products(run.cx, run.body())
        {
            Simplify::ALL.run(run.cx, run.body());
        }
        Ok(())
    },
);

pub static COALESCE_ACCESSES: Pass = on_kernel(
    "spirel-coalesce-accesses",
    "In a flattened kernel that has `spirel.coalesce`, joins aligned accesses to four neighbouring elements, and loads no element twice.",
    |run| {
        if run.op().attr(coalesce::COALESCE).is_none() {
            return Ok(());
        }
        require_interface(run)?;
        retype_kernel(run, |cx, body| {
            coalesce::coalesce(cx, body);
            Simplify::ALL.run(cx, body);
            Ok(())
        })
    },
);

pub static RECORD_WRITES: Pass = on_kernel(
    "spirel-record-writes",
    "Lists in `spirel.written` the buffers and images that a flattened kernel may write to.",
    |run| {
        require_interface(run)?;
        if is_kernel(run) {
            interface::record_writes(run.module);
        }
        Ok(())
    },
);

pub static DECLARE_GLOBALS: Pass = Pass {
    anchor: Some("gpu.module"),
    ..Pass::new(
        "spirel-declare-globals",
        "Declares a flat `memref.global` for each argument that `--spirel-lower-interface` made of a global, in the type that the argument has by now.",
        |run| interface::declare_globals(run.cx, run.body()),
    )
};

fn is_kernel(run: &PassRun) -> bool {
    gpu::Func(run.op()).is_kernel()
}

fn require_interface(run: &PassRun) -> Result {
    ensure!(
        !is_kernel(run) || run.op().attr(INTERFACE).is_some(),
        run.op(),
        "needs `--{}` first",
        LOWER_INTERFACE.name
    );
    Ok(())
}

/// Edits the body of a kernel. A function that kernels call stays as it is.
fn edit_kernel(run: &mut PassRun, edit: impl FnOnce(&Context, &mut Body) -> Result) -> Result {
    if is_kernel(run) { edit(run.cx, run.body()) } else { Ok(()) }
}

/// The same for an edit that changes the types of values, which the signature must follow.
fn retype_kernel(run: &mut PassRun, edit: impl FnOnce(&Context, &mut Body) -> Result) -> Result {
    if !is_kernel(run) {
        return Ok(());
    }
    edit(run.cx, run.body())?;
    follow_signature(run);
    Ok(())
}

/// Gives a kernel the signature that its arguments have by now.
fn follow_signature(run: &mut PassRun) {
    let kernel = gpu::Func(run.op());
    let Some(body) = kernel.nested().filter(|body| body.entry().is_some()) else { return };
    let inputs: TypeList = kernel.arguments().iter().map(|&argument| body.ty(argument)).collect();
    if kernel.signature().is_some_and(|signature| signature.inputs != inputs) {
        let kernel = kernel.id;
        let signature = run.cx.function_type(&inputs, &[]);
        run.module.body.set_prop(kernel, gpu::Func::PROPS.function_type, signature);
    }
}
