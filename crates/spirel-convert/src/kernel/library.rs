//! The functions of OpenCL's library that MLIR's dialect has no op for.

use spirel_dialects::math;
use spirel_ir::OpKind;
use spirel_ir::grammar::OpenCl;

use crate::prelude::*;

pub fn function_for(kind: OpKind) -> Option<OpenCl> {
    Some(match kind {
        math::ExpM1::KIND => OpenCl::expm1,
        math::Exp2::KIND => OpenCl::exp2,
        math::Log1p::KIND => OpenCl::log1p,
        math::Log2::KIND => OpenCl::log2,
        math::Log10::KIND => OpenCl::log10,
        math::Erfc::KIND => OpenCl::erfc,
        math::Cbrt::KIND => OpenCl::cbrt,
        math::Trunc::KIND => OpenCl::trunc,
        _ => return None,
    })
}

pub fn call(lw: &mut Lowering, op: OpRef, function: OpenCl) -> Lowered {
    lw.check_float(op.result(0))?;
    let ty = lw.result_type(op);
    let operands = lw.operands(op.operands());
    Ok(spirv::extended::call_opencl(lw, function, ty, &operands))
}
