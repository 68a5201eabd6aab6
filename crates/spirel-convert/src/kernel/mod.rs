//! The conversion that `spirel compile` runs: nothing may remain, and the result is exact, lean,
//! and valid for Vulkan or OpenCL.

mod finish;
mod library;
mod memory;
mod phis;
mod printf;
mod rounding;
mod table;
mod types;
mod usage;
mod visibility;

use spirel_dialects::{gpu, memref};
use spirel_ir::grammar::{AddressingModel, Capability, ExecutionMode, MemoryModel};
use spirel_ir::{Body, Builder, Loc, Module, OpRef, OpState, Result, SymbolTable, Trait};
use spirel_spirv::{self as spirv, TargetEnv};

use self::table::KERNEL;
use self::types::KERNEL_TYPES;
use crate::conversion::{Conversion, Legality, Options};
use crate::driver::{Converted, Declarations, Symbols, Table, convert_isolated, module_state};
use crate::refusal::Refusal;
use crate::rules::{
    ARITH, CASTS, COMPLEX, FUNC, GPU, INDEX, MATH, MEMREF, SCF, TENSOR, UB, VECTOR,
};

/// After the kernel's own rules, the most frequent dialects first. The input is folded already.
static TABLES: &[&Table] = &[
    &KERNEL, &ARITH, &MATH, &VECTOR, &SCF, &GPU, &MEMREF, &INDEX, &UB, &FUNC, &COMPLEX, &TENSOR,
    &CASTS,
];

/// Converts the contents of a `gpu.module` to a `spirv.module`, the kernels in parallel.
///
/// Calls must be inlined and control flow structured. Each memref must be an argument, an
/// allocation or a global, with a storage class, and be used only to access its elements. Math
/// ops must be ones that the target has an instruction for. `model` is the memory model that a
/// module for Vulkan will end with.
pub fn lower_kernels(mut kernels: Body, target: &TargetEnv, model: MemoryModel) -> Result<Module> {
    let cx = kernels.cx().clone();
    let weight = kernels.weight();
    let functions = top_level(&kernels).filter(|op| op.kind() == gpu::Func::KIND).map(|op| op.id);
    let functions: Vec<_> = functions.collect();
    let has_spare_threads = cx.is_parallel(weight) && functions.len() < cx.thread_count();
    let conversion = Conversion { splits_functions: has_spare_threads, ..conversion_for(target) };
    let loc = functions.first().map_or(Loc::UNKNOWN, |&first| kernels.op(first).loc());
    // Each thread owns the body that it converts, and frees it as soon as it is done.
    let bodies = functions.iter().filter_map(|&op| Some((op, kernels.replace_nested(op, None)?)));
    let bodies: Vec<_> = bodies.collect();
    let symbols = Symbols { body: &kernels, table: SymbolTable::of(&kernels) };
    let converted = cx.map_parallel(bodies, weight, |(op, old)| -> Result<Converted> {
        old.fetch();
        let usage = usage::analyze(kernels.op(op), &old, &symbols, model);
        let coherent_images = usage::exchanged_images(&old, &usage);
        let mut kernel =
            convert_isolated(&conversion, Some(&symbols), kernels.op(op), &old, usage)?;
        finish::finish(&cx, &conversion, &mut kernel);
        if model == MemoryModel::Vulkan {
            let body = kernel.state.nested.as_deref_mut().expect("a function has a body");
            visibility::make_non_private(&cx, body);
        } else if !coherent_images.is_empty() {
            visibility::make_coherent(&cx, &mut kernel, &coherent_images);
        }
        Ok(kernel)
    });

    let mut contents = Body::new(&cx);
    let root = contents.add_root();
    let block = contents.add_block(root);
    let mut b = Builder::at_end(&cx, &mut contents, block);
    copy_declarations(&mut b, &kernels)?;
    let mut declarations = Declarations::new(&symbols);
    for function in converted {
        let function = declarations.place(&mut b, function?);
        // OpenCL contracts unless told otherwise, and has no decoration for single ops.
        if let Some(name) = b.op(function).symbol_name().filter(|_| conversion.is_opencl) {
            spirv::ExecutionMode::build(
                &mut b,
                name,
                ExecutionMode::ContractionOff,
                Default::default(),
            );
        }
    }

    let mut state = module_state(&cx, &conversion, loc).map_err(|_| {
        loc.error("the target has neither the capability Shader nor Kernel, so it runs no kernel")
    })?;
    state.set_named(&cx, spirv::TARGET_ENV, target.attr);
    state.nested = Some(Box::new(contents));
    Ok(Module::build(&cx, |b| _ = b.insert(&mut state)))
}

fn conversion_for(target: &TargetEnv) -> Conversion<'_> {
    let is_opencl = target.allows(Capability::Kernel);
    // An OpenCL device takes only its own width of address, whatever the width of `index`.
    let addressing = if !is_opencl {
        AddressingModel::Logical
    } else if target.allows(Capability::Int64) {
        AddressingModel::Physical64
    } else {
        AddressingModel::Physical32
    };
    Conversion {
        target,
        tables: TABLES,
        type_rules: &KERNEL_TYPES,
        legality: Legality::OnlySpirv,
        options: Options::default(),
        addressing,
        is_opencl,
        splits_functions: false,
    }
}

fn top_level(body: &Body) -> impl Iterator<Item = OpRef<'_>> {
    body.entry().into_iter().flat_map(|block| block.ops())
}

/// Carries over what is SPIR-V already, such as specialization constants.
fn copy_declarations(b: &mut Builder, kernels: &Body) -> Result {
    for op in top_level(kernels) {
        if op.def().dialect() == "spirv" && op.operands().is_empty() {
            let nested = op.nested().map(|body| Box::new(body.clone()));
            b.insert(&mut OpState { nested, ..OpState::of(op) });
        } else if !op.has(Trait::FunctionLike) && op.kind() != memref::Global::KIND {
            return Err(Refusal::NoRule.at(op));
        }
    }
    Ok(())
}
