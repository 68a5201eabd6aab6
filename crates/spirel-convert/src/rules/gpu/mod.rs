//! The `gpu` dialect: ids and barriers here, collective ops in the modules below.

mod lanes;
mod matrix;
mod reduce;

use spirel_dialects::gpu;
use spirel_ir::grammar::{BuiltIn, MemorySemantics, Scope};

use crate::driver::Global;
use crate::emit::Key;
use crate::prelude::*;
use crate::types::{array_type, storage_class, width};

/// The number of the only instruction in its extended set.
const DEBUG_PRINTF: i64 = 1;

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let value = match op.kind() {
        gpu::ThreadId::KIND => along_dimension(lw, op, BuiltIn::LocalInvocationId),
        gpu::BlockId::KIND => along_dimension(lw, op, BuiltIn::WorkgroupId),
        gpu::GlobalId::KIND => along_dimension(lw, op, BuiltIn::GlobalInvocationId),
        gpu::GridDim::KIND => along_dimension(lw, op, BuiltIn::NumWorkgroups),
        gpu::BlockDim::KIND => match lw.workgroup_size {
            Some(size) => Ok(lw.int(lw.settings.index, size[dimension(op) as usize])),
            None => along_dimension(lw, op, BuiltIn::WorkgroupSize),
        },
        gpu::LaneId::KIND => subgroup_index(lw, BuiltIn::SubgroupLocalInvocationId),
        gpu::SubgroupId::KIND => subgroup_index(lw, BuiltIn::SubgroupId),
        gpu::NumSubgroups::KIND => subgroup_index(lw, BuiltIn::NumSubgroups),
        gpu::SubgroupSize::KIND => subgroup_index(lw, BuiltIn::SubgroupSize),
        gpu::Return::KIND => return super::control::leave_function(lw, op),
        gpu::Barrier::KIND => {
            barrier(lw, other_memory(lw));
            return Ok(Values::new());
        }
        gpu::Printf::KIND => return print(lw, gpu::Printf(op)).map(|()| Values::new()),
        gpu::AllReduce::KIND => reduce::workgroup(lw, gpu::AllReduce(op)),
        gpu::SubgroupReduce::KIND => reduce::subgroup(lw, gpu::SubgroupReduce(op)),
        gpu::Shuffle::KIND => return lanes::shuffle(lw, gpu::Shuffle(op)),
        gpu::Rotate::KIND => return lanes::rotate(lw, gpu::Rotate(op)),
        gpu::SubgroupBroadcast::KIND => lanes::broadcast(lw, op),
        _ => return matrix::lower(lw, op),
    };
    value.map(one)
}

/// The SPIR-V target that a module itself names.
pub fn own_target(module: OpRef) -> Option<Attr> {
    let cx = module.cx();
    let listed = module.attr("targets").and_then(|targets| targets.as_array(cx));
    let mut all = listed.unwrap_or_default().iter().copied().chain(module.attr(spirv::TARGET_ENV));
    all.find(|&target| spirv::TargetEnvAttr::get(cx, target).is_some())
}

fn dimension(op: OpRef) -> i64 {
    let dimension = op.attr("dimension").and_then(|attr| attr.as_enum::<gpu::Dimension>(op.cx()));
    dimension.map_or(0, |dimension| dimension as i64)
}

fn built_in(lw: &mut Lowering, which: BuiltIn, ty: Type) -> Lowered {
    lw.once(Key::BuiltIn(which), |lw| {
        let pointer = lw.cx.pointer_type(ty, StorageClass::Input);
        let address = lw.address_of(Global::BuiltIn(which), pointer)?;
        Ok(lw.load(address))
    })
}

/// The type of the built-in variables that count threads and workgroups.
fn size_type(lw: &Lowering) -> Type {
    if lw.settings.opencl && lw.settings.has_wide_addresses() { Type::I64 } else { Type::I32 }
}

fn along_dimension(lw: &mut Lowering, op: OpRef, which: BuiltIn) -> Lowered {
    let ty = lw.cx.vector_type(&[3], size_type(lw));
    let lane = dimension(op);
    let all = built_in(lw, which, ty)?;
    lw.once(Key::BuiltInLane(which, lane), |lw| {
        let id = lw.lane(all, lane);
        Ok(lw.resize(id, lw.settings.index, Reading::Unsigned))
    })
}

/// A built-in variable about subgroups, as an `i32`.
fn subgroup_word(lw: &mut Lowering, which: BuiltIn) -> Lowered {
    if lw.is_exact() && !lw.settings.opencl {
        lw.settings.require(Capability::GroupNonUniform)?;
    }
    built_in(lw, which, Type::I32)
}

fn subgroup_index(lw: &mut Lowering, which: BuiltIn) -> Lowered {
    let word = subgroup_word(lw, which)?;
    Ok(lw.resize(word, lw.settings.index, Reading::Unsigned))
}

/// The memory besides the workgroup's that a `gpu.barrier` must order.
fn other_memory(lw: &Lowering) -> MemorySemantics {
    let is_image = |memref| {
        let class = lw.old.ty(memref).as_memref(lw.cx).map(|memref| storage_class(lw.cx, memref));
        matches!(class, Some(Ok(StorageClass::Image)))
    };
    match lw.settings.opencl {
        true => MemorySemantics::CrossWorkgroupMemory,
        false if lw.survey.writes_any(is_image) => {
            MemorySemantics::UniformMemory | MemorySemantics::ImageMemory
        }
        false => MemorySemantics::UniformMemory,
    }
}

fn barrier(lw: &mut Lowering, other_memory: MemorySemantics) {
    let order = MemorySemantics::AcquireRelease | MemorySemantics::WorkgroupMemory | other_memory;
    spirv::ControlBarrier::build(lw, Scope::Workgroup, Scope::Workgroup, order);
}

/// A number as C would pass it to `printf`.
fn printed(lw: &mut Lowering, old: Value) -> Lowered {
    let reading = if lw.old.ty(old) == Type::I1 { Reading::Unsigned } else { Reading::Signed };
    let value = lw.read_number(old, reading)?;
    Ok(match lw.ty(value) {
        ty if !lw.is_exact() || width(lw.cx, ty) >= 32 => value,
        ty if ty.is_float(lw.cx) => lw.convert(spirv::FConvert::DEF, Type::F32, value),
        _ => lw.resize(value, Type::I32, reading),
    })
}

fn print(lw: &mut Lowering, op: gpu::Printf) -> Lowered<()> {
    let mut arguments: Values =
        op.args().iter().map(|&old| printed(lw, old)).collect::<Lowered<_>>()?;
    let cx = lw.cx;
    let format = op.format();
    if lw.is_exact() && !lw.settings.opencl {
        // MLIR has no op for Vulkan's instruction. Each unit stands for the next operand.
        let mut inputs = vec![Attr::UNIT; 1 + arguments.len()];
        inputs[0] = format;
        let set = Some(cx.string("NonSemantic.DebugPrintf"));
        spirv::extended::AnyOp::build(lw, None, &arguments, DEBUG_PRINTF, &inputs, set);
        return Ok(());
    }
    lw.settings.require(Capability::Kernel)?;
    let length = format.as_bytes(cx).map_or(0, <[u8]>::len) as i64 + 1;
    let [text, first] = [array_type(cx, Type::I8, length, 0)?, Type::I8]
        .map(|pointee| cx.pointer_type(pointee, StorageClass::UniformConstant));
    let text = lw.address_of(Global::Format(format), text)?;
    arguments.insert(0, lw.bitcast(first, text));
    lw.simple(spirv::CLPrintf::DEF, Type::I32, &arguments);
    Ok(())
}
