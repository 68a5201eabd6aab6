//! The passes that convert whole `gpu.module`s.

use spirel_dialects::{func, gpu};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::{Attr, Body, Builder, Op, Position, Result, Trait};
use spirel_spirv::TargetEnv;

use super::storage_class::map_storage_classes;
use super::{WIDE_INDEX, convert_root, flag, index_type, target};
use crate::driver::convert_isolated;
use crate::rules::Dialect::{self, *};
use crate::rules::gpu::own_target;
use crate::settings::{Mode, Settings};

pub const CONVERT_GPU: Pass = Pass {
    anchor: Some("builtin.module"),
    options: &[WIDE_INDEX],
    ..Pass::new(
        "convert-gpu-to-spirv",
        "Adds a `spirv.module` for each `gpu.module`: beside it for Vulkan, inside it for OpenCL.",
        convert_gpu,
    )
};

pub const CONVERT_ALL: Pass = Pass {
    aliases: &["test-convert-to-spirv"],
    options: &[
        flag("run-signature-conversion", "true", "Drop dead ops first. No signature changes."),
        flag("run-vector-unrolling", "true", "Drop dead ops first. No vector is split."),
        flag("convert-gpu-modules", "false", "Convert a copy of each `gpu.module`, and no more."),
        flag("nest-in-gpu-module", "false", "Put that copy inside the `gpu.module`."),
    ],
    ..Pass::new(
        "convert-to-spirv",
        "Converts the ops of most dialects to SPIR-V at once.",
        convert_all,
    )
};

const ALL_AT_ONCE: &[Dialect] = &[Arith, MemRef, Vector, Scf, Gpu, Index, Ub, Func];

/// Calls `visit` on each `gpu.module`, with the target that holds in it.
fn for_each_module(
    body: &mut Body,
    outer: &TargetEnv,
    visit: &impl Fn(&mut Body, Op, &TargetEnv) -> Result,
) -> Result {
    for op in body.all_ops() {
        let found = body.op(op);
        if found.has(Trait::HoldsSymbols) && found.nested().is_some() {
            let own = own_target(found).map(|attr| TargetEnv::new(found.cx(), Some(attr)));
            let target = own.as_ref().unwrap_or(outer);
            match found.kind() {
                gpu::Module::KIND => visit(body, op, target)?,
                _ => for_each_module(body.nested_mut(op), target, visit)?,
            }
        }
    }
    Ok(())
}

/// Converts a copy of the `gpu.module` `op`, and puts that before it or in it.
fn add_converted(body: &mut Body, op: Op, settings: &Settings, is_nested: bool) -> Result {
    let mut contents = body.nested_mut(op).clone();
    map_storage_classes(&mut contents, settings.opencl)?;
    let mut state = convert_isolated(settings, None, body.op(op), &contents)?.state;
    let (position, body) = if is_nested {
        let inner = body.nested_mut(op);
        (Position::start(inner, inner.region(inner.roots()[0]).block().id), inner)
    } else {
        (Position::before(body.op(op)), body)
    };
    let module = body.create(&mut state);
    body.place(module, position);
    Ok(())
}

fn convert_gpu(run: &mut PassRun) -> Result {
    let outer = target(run);
    let index = index_type(run);
    for_each_module(run.body(), &outer, &|body, op, target| {
        let settings = Settings { index, ..Settings::new(target, Mode::Complete, Dialect::ALL) };
        add_converted(body, op, &settings, settings.opencl)?;
        if settings.opencl {
            leave_signatures(body.nested_mut(op));
        }
        Ok(())
    })
}

/// Replaces each kernel by an empty function. OpenCL's launcher needs only its signature.
fn leave_signatures(kernels: &mut Body) {
    let cx = kernels.cx().clone();
    for op in kernels.all_ops() {
        let Some(kernel) = kernels.op(op).cast::<gpu::Func>() else { continue };
        let inputs: Vec<_> =
            kernel.arguments().iter().map(|&value| kernel.contents().body.ty(value)).collect();
        let name = kernel.sym_name();
        let loc = kernel.loc();
        let mut b = Builder::before(&cx, kernels, op);
        let function = func::Func::build(&mut b, name, cx.function_type(&inputs, &[]));
        b.set_attr(function, gpu::KERNEL_ATTR, Some(Attr::UNIT));
        b.erase(op);
        let contents = kernels.nested_mut(function);
        let entry = contents.add_block(contents.roots()[0]);
        inputs.into_iter().for_each(|ty| _ = contents.add_argument(entry, ty, loc));
        func::Return::build(&mut Builder { loc, ..Builder::at_end(&cx, contents, entry) }, &[]);
    }
}

fn convert_all(run: &mut PassRun) -> Result {
    let outer = target(run);
    if run.options.flag("run-signature-conversion") || run.options.flag("run-vector-unrolling") {
        drop_dead_ops(run.body());
    }
    if run.options.flag("convert-gpu-modules") {
        let is_nested = run.options.flag("nest-in-gpu-module");
        return for_each_module(run.body(), &outer, &|body, op, target| {
            add_converted(body, op, &Settings::new(target, Mode::Partial, ALL_AT_ONCE), is_nested)
        });
    }
    let settings = Settings::new(&outer, Mode::Partial, ALL_AT_ONCE);
    map_storage_classes(&mut run.module.body, settings.opencl)?;
    convert_root(run.module, &settings)
}

fn drop_dead_ops(body: &mut Body) {
    for op in body.all_ops().into_iter().rev() {
        if body.op(op).nested().is_some() {
            drop_dead_ops(body.nested_mut(op));
        } else if body.op(op).is_dead() {
            body.erase(op);
        }
    }
}
