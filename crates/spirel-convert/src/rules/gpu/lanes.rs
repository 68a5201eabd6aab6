//! Moving values between the lanes of a subgroup.

use spirel_dialects::gpu::{Rotate, Shuffle, ShuffleMode};
use spirel_ir::grammar::{BuiltIn, Scope};

use super::subgroup_word;
use crate::prelude::*;

pub(super) fn own_lane(lw: &mut Lowering) -> Lowered {
    subgroup_word(lw, BuiltIn::SubgroupLocalInvocationId)
}

fn exchange(lw: &mut Lowering, def: &'static OpDef, value: Value, lane: Value) -> Value {
    let moved = lw.emit(def, [value, lane]);
    let scope = lw.cx.enum_attr(Scope::Subgroup);
    lw.decorate(moved, "execution_scope", scope);
    moved
}

/// What `value` is in the lane `source`.
pub(super) fn read_lane(lw: &mut Lowering, value: Value, source: Value) -> Lowered {
    lw.settings.require(Capability::GroupNonUniformShuffle)?;
    Ok(exchange(lw, spirv::GroupNonUniformShuffle::DEF, value, source))
}

/// Whether the op spans the subgroups that the target describes, as MLIR's conversion demands.
fn spans_subgroup(lw: &Lowering, width: Option<i64>) -> bool {
    !lw.is_exact() && width == Some(lw.settings.target.limits(lw.cx).subgroup_size())
}

fn source_lane(lw: &mut Lowering, mode: ShuffleMode, offset: Value) -> Lowered {
    let def = match mode {
        ShuffleMode::Xor => spirv::BitwiseXor::DEF,
        ShuffleMode::Up => spirv::ISub::DEF,
        ShuffleMode::Down => spirv::IAdd::DEF,
        ShuffleMode::Idx => return Ok(offset),
    };
    own_lane(lw).map(|lane| lw.emit(def, [lane, offset]))
}

pub fn shuffle(lw: &mut Lowering, op: Shuffle) -> Lowered<Values> {
    let operands = lw.operands(op.operands())?;
    let value = operands[0];
    let offset = operands[1];
    let width = operands[2];
    let mode = op.mode();
    if !spans_subgroup(lw, op.body.constant_int(op.width())) {
        let lane = own_lane(lw)?;
        let source = source_lane(lw, mode, offset)?;
        let is_valid = lw.test(spirv::ULessThan::DEF, [source, width]);
        // A lane with no source keeps its own value.
        let source = lw.select(is_valid, source, lane);
        return Ok(smallvec![read_lane(lw, value, source)?, is_valid]);
    }
    let (def, is_valid) = match mode {
        ShuffleMode::Idx => (spirv::GroupNonUniformShuffle::DEF, lw.int(Type::I1, 1)),
        ShuffleMode::Xor => (spirv::GroupNonUniformShuffleXor::DEF, lw.int(Type::I1, 1)),
        ShuffleMode::Up => {
            let source = source_lane(lw, mode, offset)?;
            (
                spirv::GroupNonUniformShuffleUp::DEF,
                lw.test_with(spirv::SGreaterThanEqual::DEF, source, 0),
            )
        }
        ShuffleMode::Down => {
            let source = source_lane(lw, mode, offset)?;
            (
                spirv::GroupNonUniformShuffleDown::DEF,
                lw.test(spirv::ULessThan::DEF, [source, width]),
            )
        }
    };
    Ok(smallvec![exchange(lw, def, value, offset), is_valid])
}

pub fn rotate(lw: &mut Lowering, op: Rotate) -> Lowered<Values> {
    let value = lw.operand(op.value())?;
    let offset = op.offset();
    let width = op.width();
    let moved = if !lw.is_exact() && lw.settings.allows(Capability::GroupNonUniformRotateKHR) {
        let ty = lw.ty(value);
        let offset = lw.int(Type::I32, offset);
        let width = lw.int(Type::I32, width);
        spirv::GroupNonUniformRotateKHR::build(lw, ty, value, offset, Some(width), Scope::Subgroup)
    } else {
        let lane = own_lane(lw)?;
        let ahead = lw.emit_with(spirv::IAdd::DEF, lane, offset);
        let within = lw.emit_with(spirv::BitwiseAnd::DEF, ahead, width - 1);
        let cluster = lw.emit_with(spirv::BitwiseAnd::DEF, lane, -width);
        let source = lw.emit(spirv::BitwiseOr::DEF, [cluster, within]);
        read_lane(lw, value, source)?
    };
    if spans_subgroup(lw, Some(width)) {
        return Ok(smallvec![moved, lw.int(Type::I1, 1)]);
    }
    let lane = own_lane(lw)?;
    Ok(smallvec![moved, lw.test_with(spirv::ULessThan::DEF, lane, width)])
}

/// `gpu.subgroup_broadcast`, from a given lane or else from the first that is active.
pub fn broadcast(lw: &mut Lowering, op: OpRef) -> Lowered {
    lw.beyond_mlir()?;
    let operands = lw.operands(op.operands())?;
    let source = match operands.get(1) {
        Some(&source) => source,
        None => own_lane(lw)
            .and_then(|lane| super::reduce::across_subgroup(lw, Binary::MinU, lane, None))?,
    };
    read_lane(lw, operands[0], source)
}
