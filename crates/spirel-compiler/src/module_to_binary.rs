//! The pass that ends the device half of MLIR's Vulkan pipeline.

use spirel_dialects::gpu::{self, ObjectFormat};
use spirel_ir::pass::{OptionKind, Pass, PassOption, PassRun};
use spirel_ir::prelude::*;
use spirel_spirv::{self as spirv, TargetEnvAttr};

const FORMATS: &[&str] =
    &["offloading", "llvm", "assembly", "isa", "binary", "bin", "fatbinary", "fatbin"];
const FOR_OTHER_TARGETS: &str = "Accepted for MLIR's sake; SPIR-V has no use for it.";

pub static MODULE_TO_BINARY: Pass = Pass {
    options: &[
        PassOption::new(
            "format",
            OptionKind::Choice(FORMATS),
            "fatbin",
            "What the objects are labelled as. Each holds a SPIR-V binary.",
        ),
        PassOption::new("toolkit", OptionKind::Text, "", FOR_OTHER_TARGETS),
        PassOption::new("l", OptionKind::List, "", FOR_OTHER_TARGETS),
        PassOption::new("opts", OptionKind::Text, "", FOR_OTHER_TARGETS),
        PassOption::new("section", OptionKind::Text, "", FOR_OTHER_TARGETS),
    ],
    ..Pass::new(
        "gpu-module-to-binary",
        "Replaces each `gpu.module` with a `gpu.binary`, which has the binary of the module's one \
         `spirv.module` for each of its targets.",
        modules_to_binaries,
    )
};

fn modules_to_binaries(run: &mut PassRun) -> Result {
    let cx = run.cx;
    let format = match run.options.text("format") {
        "offloading" | "llvm" => ObjectFormat::Offload,
        "assembly" | "isa" => ObjectFormat::Assembly,
        "binary" | "bin" => ObjectFormat::Binary,
        _ => ObjectFormat::Fatbin,
    };
    let modules: Vec<Op> = members::<gpu::Module>(run.op()).map(|module| module.id).collect();
    let body = run.body();
    for op in modules {
        let module = gpu::Module(body.op(op));
        let objects = objects_of(module, format)?;
        let name = module.sym_name();
        let handler = module.offloading_handler().unwrap_or(gpu::SelectObject::make(cx, None));
        gpu::Binary::build(&mut Builder::before(cx, body, op), name, Some(handler), &objects);
        body.erase(op);
    }
    Ok(())
}

fn objects_of(module: gpu::Module, format: ObjectFormat) -> Result<Vec<Attr>> {
    let cx = module.cx();
    let targets = module
        .targets()
        .ok_or_else(|| module.error("has no target; `--spirv-attach-target` gives it one"))?;
    if let Some(&other) = targets.iter().find(|&&target| TargetEnvAttr::get(cx, target).is_none()) {
        let other = cx.show(other);
        return Err(module.error(format!("has the target {other}, not a `#spirv.target_env`")));
    }

    let mut lowered = members::<spirv::Module>(module.0);
    let only = lowered.next().ok_or_else(|| {
        module.error("holds no `spirv.module`; `--convert-gpu-to-spirv` makes one")
    })?;
    if let Some(second) = lowered.next() {
        return Err(second.error("is the second in its `gpu.module`, but an object holds one"));
    }
    let words = spirel_binary::write(only.0, &Default::default())?;
    let bytes = cx.byte_string(&spirel_binary::to_bytes(&words));
    let object = |&target| gpu::Object::make(cx, target, None, None, format, bytes);
    Ok(targets.iter().map(object).collect())
}

/// The ops of one kind that are directly in `op`.
fn members<'a, V: View<'a>>(op: OpRef<'a>) -> impl Iterator<Item = V> {
    let blocks = op.regions().flat_map(|region| region.blocks());
    blocks.flat_map(|block| block.ops()).filter_map(OpRef::cast)
}
