//! What threads do together, on a device whose subgroups or matrices are not those of the kernel.
//!
//! The device's own instructions are used where they give the right result. Otherwise the threads
//! of a workgroup meet at barriers, and pass values through workgroup memory.

mod clusters;
mod converge;
mod exchange;
mod matrices;
mod needs;
mod uniform;
mod workgroup;

use spirel_dialects::gpu;
use spirel_ir::pass::PassRun;
use spirel_ir::{Builder, Op, OpDef, OpRef, Result};
use spirel_math::SharedBuilder;
use spirel_spirv::{TargetEnv, described_target};
use spirel_target::DeviceKind;
use spirel_transforms::Simplify;

use self::converge::converge;
pub use self::matrices::HAS_MATRICES;
pub(crate) use self::matrices::emulate_matrices;
pub use self::needs::{SUBGROUPS, describe_subgroups, subgroup_size};
use self::needs::{Site, is_about_subgroups, stated_size, subgroups_attr};
use self::uniform::Uniformity;
use self::workgroup::{Workgroup, workgroup_size};
use crate::numbers::Widths;

/// Settles the subgroups of a kernel with structured control flow, and notes them in [`SUBGROUPS`].
pub(crate) fn emulate_subgroups(run: &mut PassRun) -> Result {
    let cx = run.cx;
    let stated = stated_size(gpu::Func(run.op()))?;
    let is_collective = |def: &OpDef| is_about_subgroups(def) || def.kind == gpu::AllReduce::KIND;
    if stated.is_none() && run.body().ops_of(is_collective).next().is_none() {
        return Ok(());
    }
    let target = TargetEnv::of(run);
    let described = described_target(run)?;
    let size = workgroup_size(gpu::Func(run.op()))?;
    let subgroups = described.as_ref().map(|target| target.subgroups).unwrap_or_default();
    // Mesa 22 starts a subgroup with each row of the workgroup, but does not number it so.
    let is_ragged = described.is_some_and(|target| target.kind == DeviceKind::Cpu)
        && size[1..] != [1, 1]
        && subgroups.size.is_some_and(|lanes| size[0] % i64::from(lanes) != 0);
    let site = Site { target: &target, subgroups, threads: size.iter().product(), is_ragged };

    let body = run.body();
    let has_open_width = |shuffle: gpu::Shuffle| body.constant_int(shuffle.width()).is_none();
    if body.attached_ops().filter_map(OpRef::cast).any(has_open_width) {
        Simplify::ALL.run(cx, body);
    }
    let ops: Vec<Op> = body.ops_of(is_collective).map(|op| op.id).collect();
    let plan = site.plan(body, &ops, stated);
    let uniformity = Uniformity::of(body);

    let widths = Widths::of(&target);
    let mut native = Vec::new();
    let mut reductions = Vec::new();
    let mut emulated = Vec::new();
    for op in ops.into_iter().map(|op| body.op(op)) {
        let Some(reduce) = op.cast::<gpu::AllReduce>() else {
            if plan.emulated_size.is_some() { &mut emulated } else { &mut native }.push(op.id);
            continue;
        };
        if !reduce.uniform() && !uniformity.reaches_all(op) {
            emulated.push(op.id);
        } else if reduce.op().is_none() || is_ragged || widths.splits(cx, op.result_type()) {
            reductions.push(op.id);
        }
    }

    for op in native {
        clusters::fit(body, op, &site, &uniformity);
    }
    if reductions.len() + emulated.len() > 0 {
        let entry = body.entry().expect("the kernel has a body").id;
        let b = &SharedBuilder::new(Builder::at_end(cx, body, entry));
        let workgroup = &mut Workgroup::new(b, size);
        let lanes = plan.emulated_size.map_or(site.threads, i64::from);
        // All threads that reach one of these do so together, so they need no mask of their own.
        for op in reductions {
            exchange::rewrite(workgroup, op, lanes, None);
        }
        let meeting: Vec<Op> = (emulated.iter().copied())
            .filter(|&op| exchange::needs_barriers(b.borrow().op(op)))
            .collect();
        let masks = converge(workgroup, &meeting, &uniformity)?;
        for op in emulated {
            exchange::rewrite(workgroup, op, lanes, masks.get(&op).copied());
        }
    }
    let kernel = run.op().id;
    run.module.body.set_attr(kernel, SUBGROUPS, subgroups_attr(cx, plan));
    Ok(())
}
