//! Calls, returns and branches: the `func` and `cf` dialects.

use spirel_dialects::{cf, func};
use spirel_ir::Block;

use crate::prelude::*;

pub fn lower_func(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    match op.kind() {
        func::Return::KIND => leave_function(lw, op),
        func::Call::KIND if lw.is_exact() => refuse!("its callee could not be inlined"),
        func::Call::KIND => call(lw, func::Call(op)),
        _ => Err(Refusal::NoRule),
    }
}

pub fn leave_function(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    match lw.operands(op.operands())?[..] {
        [] => spirv::Return::build(lw),
        [value] => spirv::ReturnValue::build(lw, value),
        _ => refuse!("a function returns at most one value"),
    };
    Ok(Values::new())
}

fn call(lw: &mut Lowering, op: func::Call) -> Lowered<Values> {
    let ty = match op.results().len() {
        0 => None,
        1 => Some(lw.result_type(*op)?),
        _ => refuse!("a function returns at most one value"),
    };
    let callee = lw.module.and_then(|module| module.table.lookup(module.body, op.callee()));
    if callee.is_some_and(|callee| callee.region(0).is_empty()) {
        refuse!("its callee has no body");
    }
    let arguments = lw.operands(op.arguments())?;
    let call = spirv::FunctionCall::build(lw, ty, &arguments, op.callee());
    Ok(lw.op(call).results().collect())
}

pub fn lower_cf(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    match op.kind() {
        cf::Branch::KIND | cf::CondBranch::KIND if lw.is_exact() => {
            refuse!("the control flow around it could not be structured")
        }
        cf::Branch::KIND => {
            let (target, passed) = edge(lw, op, 0)?;
            spirv::Branch::build(lw, &passed, target);
        }
        cf::CondBranch::KIND => {
            let condition = lw.operand(op.operand(0))?;
            let (then, if_true) = edge(lw, op, 0)?;
            let (otherwise, if_false) = edge(lw, op, 1)?;
            spirv::BranchConditional::build(lw, condition, &if_true, &if_false, then, otherwise);
        }
        _ => return Err(Refusal::NoRule),
    }
    Ok(Values::new())
}

fn edge(lw: &mut Lowering, op: OpRef, index: usize) -> Lowered<(Block, Values)> {
    Ok((lw.successor(op.successors()[index]), lw.operands(op.successor_operands(index))?))
}
