//! In WGSL a buffer is `read` or `read_write` as a whole, and naga takes that from its variable.

use rustc_hash::FxHashMap;
use spirel_ir::grammar::{Decoration, StorageClass};
use spirel_ir::types::StructType;
use spirel_ir::{Attr, Body, Op, Result, Type, TypeData, ensure};
use spirel_spirv::{self as spirv, decoration_attr_name};

/// WebGPU's default `maxBindGroups` and `maxBindingsPerBindGroup`.
const SETS: i64 = 4;
const BINDINGS: i64 = 1000;

/// Moves `NonWritable` from the member of each buffer to its variable, and drops the member's other
/// decorations: WGSL has no buffer that is only written, and its barrier needs no `Coherent`.
pub(super) fn declare_access(module: &mut Body) -> Result {
    let cx = &module.cx().clone();
    let variables = module.all_of::<spirv::GlobalVariable>();
    let mut new_types = FxHashMap::<Attr, Type>::default();
    for id in variables.map(|variable| variable.id).collect::<Vec<Op>>() {
        let variable = spirv::GlobalVariable(module.op(id));
        check_binding(variable)?;
        let Some((pointee, StorageClass::StorageBuffer)) = variable.ty().as_pointer(cx) else {
            continue;
        };
        let block = pointee.as_struct(cx).expect("a buffer is a struct");
        let is_read_only =
            block.decorations.iter().any(|it| it.decoration == Decoration::NonWritable);
        let mut decorations = block.decorations.clone();
        decorations.retain(|it| it.member.is_none());
        let plain = cx.intern_type(TypeData::Struct(StructType { decorations, ..block.clone() }));
        let pointer = cx.pointer_type(plain, StorageClass::StorageBuffer);
        new_types.insert(variable.sym_name(), pointer);
        module.set_prop(id, spirv::GlobalVariable::PROPS.ty, pointer);
        if is_read_only {
            module.set_attr(id, &decoration_attr_name(Decoration::NonWritable), Some(Attr::UNIT));
        }
    }
    module.for_each_body(&|_, body| {
        let addresses = body.all_of::<spirv::AddressOf>();
        let retyped =
            addresses.filter_map(|it| Some((it.result(0), *new_types.get(&it.variable())?)));
        for (address, ty) in retyped.collect::<Vec<_>>() {
            body.set_type(address, ty);
        }
        Ok(())
    })
}

fn check_binding(variable: spirv::GlobalVariable) -> Result {
    let Some((set, binding)) = variable.descriptor_set().zip(variable.binding()) else {
        return Ok(());
    };
    let loc = variable.loc();
    let class = variable.ty().as_pointer(variable.cx()).map(|(_, class)| class);
    ensure!(
        class != Some(StorageClass::UniformConstant),
        loc,
        "images are supported on Vulkan only; on WebGPU, pass the texels in a buffer"
    );
    ensure!(
        variable.attr(&decoration_attr_name(Decoration::Aliased)).is_none(),
        loc,
        "two arguments are aliased, which WebGPU does not allow"
    );
    ensure!(
        set < SETS && binding < BINDINGS,
        loc,
        "an argument has set {set} and binding {binding}, but WebGPU has {SETS} groups of {BINDINGS}"
    );
    Ok(())
}
