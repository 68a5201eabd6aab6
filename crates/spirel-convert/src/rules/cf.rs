//! The `cf` dialect. The driver converts the arguments of the blocks.

use spirel_dialects::cf;

use crate::driver::Table;
use crate::prelude::*;

pub static CF: Table = Table { lower, structure: &[cf::Branch::KIND] };

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        cf::Branch => branch(lw, op),
        cf::CondBranch => conditional_branch(lw, op),
    }
}

fn branch(lw: &mut Lowering, op: cf::Branch) {
    let passed = lw.operands(op.dest_operands());
    let target = lw.successor(op.dest());
    spirv::Branch::build(lw, &passed, target);
}

fn conditional_branch(lw: &mut Lowering, op: cf::CondBranch) {
    let condition = lw.operand(op.condition());
    let if_true = lw.operands(op.true_dest_operands());
    let if_false = lw.operands(op.false_dest_operands());
    let then = lw.successor(op.true_dest());
    let otherwise = lw.successor(op.false_dest());
    spirv::BranchConditional::build(lw, condition, &if_true, &if_false, then, otherwise);
}
