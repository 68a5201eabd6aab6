//! What it takes for a barrier to order the accesses around it.
//!
//! Under the `GLSL450` memory model, a variable that threads exchange data through is `Coherent`.
//! The Vulkan model bans that. There each such access is non-private, and the barrier itself makes
//! writes available and visible.

use spirel_ir::grammar::{Decoration, ImageOperands, MemoryAccess, MemorySemantics, StorageClass};
use spirel_ir::{Attr, Body, Context, Op, OpRef};
use spirel_spirv::{self as spirv, with_decoration};

use crate::driver::Converted;

/// Decorates the images among the arguments at these `positions`. A buffer has it in its type.
pub fn make_coherent(cx: &Context, kernel: &mut Converted, positions: &[usize]) {
    let index = spirv::Func::PROPS.arg_attrs.index;
    let Some(all) = kernel.state.props[index].and_then(|all| all.as_array(cx)) else { return };
    let decorate = |(position, &attrs): (usize, &Attr)| {
        if positions.contains(&position) {
            with_decoration(cx, attrs, Decoration::Coherent)
        } else {
            attrs
        }
    };
    kernel.state.props[index] = Some(cx.array(all.iter().enumerate().map(decorate)));
}

/// Fits a kernel to the Vulkan memory model.
pub fn make_non_private(cx: &Context, body: &mut Body) {
    let barriers = body.all_of::<spirv::ControlBarrier>();
    let barriers: Vec<_> = barriers.map(|op| (op.id, op.memory_semantics())).collect();
    if barriers.is_empty() {
        return;
    }
    for (barrier, semantics) in barriers {
        let semantics = semantics | MemorySemantics::MakeAvailable | MemorySemantics::MakeVisible;
        body.set_prop(barrier, spirv::ControlBarrier::PROPS.memory_semantics, semantics);
    }

    let pointer = cx.enum_attr(MemoryAccess::NonPrivatePointer);
    let texel = cx.enum_attr(ImageOperands::NonPrivateTexel);
    let is_shared = |op: OpRef| {
        let class = op.operand_type(0).as_pointer(cx).map(|(_, class)| class);
        matches!(class, Some(StorageClass::Workgroup | StorageClass::StorageBuffer))
    };
    let flag_for = |op: OpRef| match op.kind() {
        spirv::Load::KIND | spirv::Store::KIND if is_shared(op) => Some(("memory_access", pointer)),
        spirv::KHRCooperativeMatrixLoad::KIND | spirv::KHRCooperativeMatrixStore::KIND => {
            Some(("memory_operand", pointer))
        }
        spirv::ImageRead::KIND | spirv::ImageWrite::KIND => Some(("image_operands", texel)),
        _ => None,
    };
    let flags: Vec<(Op, _)> =
        body.attached_ops().filter_map(|op| Some((op.id, flag_for(op)?))).collect();
    for (op, (name, flag)) in flags {
        body.set_attr(op, name, Some(flag));
    }
}
