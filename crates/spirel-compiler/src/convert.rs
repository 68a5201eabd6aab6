//! The step that turns the gathered `gpu.module` into a `spirv.module`.

use spirel_codegen::HAS_MATRICES;
use spirel_dialects::gpu;
use spirel_ir::grammar::MemoryModel;
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::{Attr, Body, Builder, Context, NamedAttr, Op, OpRef, Result};
use spirel_spirv::TargetEnv;

use crate::gather::insert_module;

/// The attribute of a converted module that holds, for each kernel, the attributes that it had
/// before. Reflection is made of those. A hand-written module has none.
pub(crate) const KERNELS: &str = "spirel.kernels";

pub(crate) static CONVERT_KERNELS: Pass = Pass {
    anchor: Some("builtin.module"),
    ..Pass::new(
        "spirel-convert-kernels",
        "Replaces each `gpu.module` of flattened kernels by a `spirv.module`, which lists the kernels in `spirel.kernels`.",
        convert_kernels,
    )
};

fn convert_kernels(run: &mut PassRun) -> Result {
    let cx = run.cx;
    let target = TargetEnv::of(run);
    let program = run.body();
    let members = program.entry().into_iter().flat_map(|block| block.ops());
    let modules: Vec<Op> =
        members.filter(|op| op.kind() == gpu::Module::KIND).map(|op| op.id).collect();
    for module in modules {
        let mut kernels = program.replace_nested(module, None).expect("a module is isolated");
        let described = take_descriptions(cx, &mut kernels);
        // One kernel's matrices bring the Vulkan memory model to the whole module.
        let has_matrices = (described.as_array(cx).into_iter().flatten())
            .any(|attrs| attrs.entry(cx, HAS_MATRICES).is_some());
        let model = if has_matrices { MemoryModel::Vulkan } else { MemoryModel::GLSL450 };
        let mut converted = spirel_convert::lower_kernels(*kernels, &target, model)?;
        let top = converted.op().id;
        converted.body.set_attr(top, KERNELS, Some(described));
        insert_module(&mut Builder::before(cx, program, module), converted);
        program.erase(module);
    }
    Ok(())
}

/// Returns the attributes of each kernel, and leaves it only those that SPIR-V has a use for.
fn take_descriptions(cx: &Context, module: &mut Body) -> Attr {
    let members = module.entry().into_iter().flat_map(|block| block.ops());
    let kernels: Vec<(Op, Attr)> = (members.filter_map(OpRef::cast::<gpu::Func>))
        .filter(|function| function.is_kernel())
        .map(|kernel| (kernel.id, kernel.attrs()))
        .collect();
    let is_ours =
        |entry: &NamedAttr| entry.name.as_str(cx).is_some_and(|name| name.starts_with("spirel."));
    for &(kernel, attrs) in &kernels {
        let entries = attrs.as_dict(cx).expect("an op's attributes are a dictionary");
        module.set_attrs(kernel, cx.dict(entries.iter().copied().filter(|entry| !is_ours(entry))));
    }
    cx.array(kernels.into_iter().map(|(_, attrs)| attrs))
}
