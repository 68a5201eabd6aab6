//! The `func` dialect. The driver converts the functions themselves.

use spirel_dialects::func;

use crate::driver::Table;
use crate::prelude::*;

pub static FUNC: Table = Table { lower, structure: &[func::Func::KIND] };

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        func::Return => leave_function(lw, op.values()),
        func::Call => call(lw, op),
    }
}

pub fn leave_function(lw: &mut Lowering, returned: &[Value]) -> Lowered<()> {
    match *returned {
        [] => spirv::Return::build(lw),
        [value] => {
            let value = lw.operand(value);
            spirv::ReturnValue::build(lw, value)
        }
        _ => refuse!("a function returns at most one value"),
    };
    Ok(())
}

fn call(lw: &mut Lowering, op: func::Call) -> Lowered<Values> {
    let ty = match op.outputs().len() {
        0 => None,
        1 => Some(lw.result_type(*op)),
        _ => refuse!("a function returns at most one value"),
    };
    let callee = lw.module.and_then(|module| module.table.lookup(module.body, op.callee()));
    if callee.is_some_and(|callee| callee.region(0).is_empty()) {
        refuse!("its callee has no body");
    }
    let arguments = lw.operands(op.arguments());
    let call = spirv::FunctionCall::build(lw, ty, &arguments, op.callee());
    Ok(lw.op(call).results().collect())
}
