//! The conversion that `spirel compile` runs.

use spirel_dialects::{gpu, memref};
use spirel_ir::grammar::ExecutionMode;
use spirel_ir::{Body, Builder, Loc, Module, OpRef, OpState, Result, SymbolTable, Trait};
use spirel_spirv::{self as spirv, TargetEnv};

use crate::driver::{Declarations, Symbols, convert_isolated, module_state};
use crate::refusal::Refusal;
use crate::rules::Dialect;
use crate::settings::{Mode, Settings};

/// Converts the contents of a `gpu.module` to a `spirv.module`, the kernels in parallel.
///
/// Calls must be inlined and control flow structured. Each memref must be an argument, an
/// allocation or a global, with a storage class, and be used only to access its elements.
pub fn lower_kernels(mut kernels: Body, target: &TargetEnv) -> Result<Module> {
    let cx = kernels.cx().clone();
    let settings = Settings::new(target, Mode::Exact, Dialect::ALL);
    let weight = kernels.weight();
    let functions = top_level(&kernels).filter(|op| op.kind() == gpu::Func::KIND).map(|op| op.id);
    let functions: Vec<_> = functions.collect();
    let loc = functions.first().map_or(Loc::UNKNOWN, |&first| kernels.op(first).loc());
    // Each thread owns the body that it converts, and frees it as soon as it is done.
    let bodies = functions.iter().filter_map(|&op| Some((op, kernels.replace_nested(op, None)?)));
    let bodies: Vec<_> = bodies.collect();
    let symbols = Symbols { body: &kernels, table: SymbolTable::of(&kernels) };
    let converted = cx.map_parallel(bodies, weight, |(op, old)| {
        convert_isolated(&settings, Some(&symbols), kernels.op(op), &old)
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
        if let Some(name) = b.op(function).symbol_name().filter(|_| settings.opencl) {
            spirv::ExecutionMode::build(
                &mut b,
                name,
                ExecutionMode::ContractionOff,
                Default::default(),
            );
        }
    }

    let mut state = module_state(&cx, &settings, loc).map_err(|_| {
        loc.error("the target has neither the capability Shader nor Kernel, so it runs no kernel")
    })?;
    state.set_named(&cx, spirv::TARGET_ENV, target.attr);
    state.nested = Some(Box::new(contents));
    Ok(Module::build(&cx, |b| _ = b.insert(&mut state)))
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
