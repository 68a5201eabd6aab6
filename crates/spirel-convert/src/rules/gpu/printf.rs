//! `gpu.printf`.

use spirel_dialects::gpu;

use crate::driver::Global;
use crate::prelude::*;
use crate::types::{array_type, width};

/// The arguments as C would pass them, with at least 32 bits each.
pub fn promoted_arguments(lw: &mut Lowering, op: gpu::Printf) -> Values {
    op.args().iter().map(|&old| promoted(lw, old)).collect()
}

fn promoted(lw: &mut Lowering, old: Value) -> Value {
    let extension = if lw.old.ty(old) == Type::I1 { Extension::Zero } else { Extension::Sign };
    let value = lw.extended_number(old, extension);
    match lw.ty(value) {
        ty if width(lw.cx, ty) >= 32 => value,
        ty if ty.is_float(lw.cx) => lw.convert(spirv::FConvert::DEF, Type::F32, value),
        _ => lw.resize(value, Type::I32, extension),
    }
}

/// OpenCL's `printf` takes a pointer to the first byte of a constant string.
pub(super) fn opencl_printf(lw: &mut Lowering, op: gpu::Printf) -> Lowered<()> {
    lw.conversion.require(Capability::Kernel)?;
    lw.require_module()?;
    let cx = lw.cx;
    let length = op.format().as_bytes(cx).expect("a format is a string").len();
    let with_terminator = array_type(cx, Type::I8, length as i64 + 1, 0)?;
    let pointer_to = |pointee| cx.pointer_type(pointee, StorageClass::UniformConstant);

    let mut operands = promoted_arguments(lw, op);
    let format = lw.address_of(Global::Format(op.format()), pointer_to(with_terminator));
    operands.insert(0, lw.bitcast(pointer_to(Type::I8), format));
    lw.simple(spirv::CLPrintf::DEF, Type::I32, &operands);
    Ok(())
}
