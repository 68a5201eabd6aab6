//! `gpu.printf` on Vulkan.

use spirel_dialects::gpu;

use crate::prelude::*;
use crate::rules::gpu::printf::promoted_arguments;

/// The number of the only instruction in its extended set.
const DEBUG_PRINTF: i64 = 1;

/// MLIR has no op for this instruction, so it is a `spirv.op`.
pub fn debug_printf(lw: &mut Lowering, op: gpu::Printf) {
    let arguments = promoted_arguments(lw, op);
    // After the format, each unit stands for the next operand.
    let mut inputs = vec![op.format()];
    inputs.extend(arguments.iter().map(|_| Attr::UNIT));
    let set = Some(lw.cx.string("NonSemantic.DebugPrintf"));
    spirv::extended::AnyOp::build(lw, None, &arguments, DEBUG_PRINTF, &inputs, set);
}
