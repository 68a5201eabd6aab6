//! The passes that convert whole `gpu.module`s.

use spirel_dialects::{func, gpu};
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::{Attr, Body, Builder, Op, Position, Result, Trait};
use spirel_spirv::TargetEnv;

use super::storage_class::map_storage_classes;
use super::{WIDE_INDEX, conversion_for, convert_root, flag, read_options, target};
use crate::conversion::{Conversion, Legality, Options};
use crate::driver::{Table, convert_isolated, own_target};
use crate::rules::{
    ARITH, CASTS, CF, COMPLEX, FOLD, FORMULAS, FUNC, GPU, INDEX, MATH, MEMREF, SCF, TENSOR, UB,
    VECTOR,
};
use crate::types::MemoryUsage;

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

/// The tables of `--convert-gpu-to-spirv`, the most frequent first.
static GPU_TABLES: &[&Table] = &[
    &FOLD, &ARITH, &MEMREF, &FORMULAS, &MATH, &VECTOR, &SCF, &GPU, &INDEX, &UB, &FUNC, &CF,
    &COMPLEX, &TENSOR, &CASTS,
];

/// The conversion of `--convert-to-spirv`.
fn all_at_once(target: &TargetEnv) -> Conversion<'_> {
    static TABLES: &[&Table] = &[&FOLD, &ARITH, &MEMREF, &VECTOR, &SCF, &GPU, &INDEX, &UB, &FUNC];
    conversion_for(target, TABLES, Legality::AllBut(&[]), Options::default())
}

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
fn add_converted(body: &mut Body, op: Op, conversion: &Conversion, is_nested: bool) -> Result {
    let mut contents = body.nested_mut(op).clone();
    map_storage_classes(&mut contents, conversion.is_opencl)?;
    let usage = MemoryUsage::default();
    let mut state = convert_isolated(conversion, None, body.op(op), &contents, usage)?.state;
    if is_nested {
        let inner = body.nested_mut(op);
        let start = Position::start(inner, inner.entry().expect("a module has a block").id);
        let module = inner.create(&mut state);
        inner.place(module, start);
    } else {
        let module = body.create(&mut state);
        body.place(module, Position::before(body.op(op)));
    }
    Ok(())
}

fn convert_gpu(run: &mut PassRun) -> Result {
    let outer = target(run);
    let options = read_options(run, CONVERT_GPU.options);
    for_each_module(run.body(), &outer, &|body, op, target| {
        let conversion = conversion_for(target, GPU_TABLES, Legality::OnlySpirv, options);
        add_converted(body, op, &conversion, conversion.is_opencl)?;
        if conversion.is_opencl {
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
        for ty in inputs {
            contents.add_argument(entry, ty, loc);
        }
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
            add_converted(body, op, &all_at_once(target), is_nested)
        });
    }
    let conversion = all_at_once(&outer);
    map_storage_classes(&mut run.module.body, conversion.is_opencl)?;
    convert_root(run.module, &conversion)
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
