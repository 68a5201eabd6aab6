//! Moving values between the lanes of a subgroup.

use spirel_dialects::gpu::{Rotate, Shuffle, ShuffleMode, SubgroupBroadcast};
use spirel_ir::grammar::Scope;

use super::group::Group;
use super::ids::own_lane;
use crate::prelude::*;

/// Refuses unless `own_lane` and `read_lane` can be used.
pub(super) fn require_shuffles(lw: &Lowering) -> Lowered<()> {
    lw.conversion.require(Capability::GroupNonUniformShuffle)?;
    lw.require_module()
}

/// What `value` is in the lane `source`.
pub(super) fn read_lane(lw: &mut Lowering, value: Value, source: Value) -> Value {
    exchange(lw, spirv::GroupNonUniformShuffle::DEF, value, source)
}

fn exchange(lw: &mut Lowering, def: &'static OpDef, value: Value, lane: Value) -> Value {
    let moved = lw.emit(def, [value, lane]);
    lw.decorate(moved, "execution_scope", lw.cx.enum_attr(Scope::Subgroup));
    moved
}

/// The size of subgroups that the target's resource limits state.
fn stated_size(lw: &Lowering) -> i64 {
    lw.conversion.target.limits(lw.cx).subgroup_size()
}

fn source_lane(lw: &mut Lowering, mode: ShuffleMode, offset: Value) -> Value {
    let def = match mode {
        ShuffleMode::Xor => spirv::BitwiseXor::DEF,
        ShuffleMode::Up => spirv::ISub::DEF,
        ShuffleMode::Down => spirv::IAdd::DEF,
        ShuffleMode::Idx => return offset,
    };
    let lane = own_lane(lw);
    lw.emit(def, [lane, offset])
}

/// The instruction for the op's mode, if the op spans a subgroup of the stated size.
pub(super) fn shuffle(lw: &mut Lowering, op: Shuffle) -> Lowered<[Value; 2]> {
    if op.body.constant_int(op.width()) != Some(stated_size(lw)) {
        return shuffle_by_index(lw, op);
    }
    if matches!(op.mode(), ShuffleMode::Up | ShuffleMode::Down) {
        lw.require_module()?;
    }
    let value = lw.operand(op.value());
    let offset = lw.operand(op.offset());
    let def = match op.mode() {
        ShuffleMode::Idx => spirv::GroupNonUniformShuffle::DEF,
        ShuffleMode::Xor => spirv::GroupNonUniformShuffleXor::DEF,
        ShuffleMode::Up => spirv::GroupNonUniformShuffleUp::DEF,
        ShuffleMode::Down => spirv::GroupNonUniformShuffleDown::DEF,
    };
    let is_valid = match op.mode() {
        ShuffleMode::Idx | ShuffleMode::Xor => lw.int(Type::I1, 1),
        ShuffleMode::Up => {
            let source = source_lane(lw, op.mode(), offset);
            lw.compare_with(spirv::SGreaterThanEqual::DEF, source, 0)
        }
        ShuffleMode::Down => {
            let source = source_lane(lw, op.mode(), offset);
            let width = lw.operand(op.width());
            lw.compare(spirv::ULessThan::DEF, [source, width])
        }
    };
    Ok([exchange(lw, def, value, offset), is_valid])
}

/// Works the source lane out, and so holds for any width up to the device's.
pub fn shuffle_by_index(lw: &mut Lowering, op: Shuffle) -> Lowered<[Value; 2]> {
    require_shuffles(lw)?;
    let value = lw.operand(op.value());
    let offset = lw.operand(op.offset());
    let width = lw.operand(op.width());
    let lane = own_lane(lw);
    let source = source_lane(lw, op.mode(), offset);
    let is_valid = lw.compare(spirv::ULessThan::DEF, [source, width]);
    // A lane with no source keeps its own value.
    let source = lw.select(is_valid, source, lane);
    Ok([read_lane(lw, value, source), is_valid])
}

/// The instruction, if the target has it.
pub(super) fn rotate(lw: &mut Lowering, op: Rotate) -> Lowered<[Value; 2]> {
    if !lw.conversion.allows(Capability::GroupNonUniformRotateKHR) {
        return rotate_by_index(lw, op);
    }
    let spans_subgroup = op.width() == stated_size(lw);
    if !spans_subgroup {
        lw.require_module()?;
    }
    let value = lw.operand(op.value());
    let ty = lw.ty(value);
    let offset = lw.int(Type::I32, op.offset());
    let width = Some(lw.int(Type::I32, op.width()));
    let moved =
        spirv::GroupNonUniformRotateKHR::build(lw, ty, value, offset, width, Scope::Subgroup);
    if spans_subgroup {
        return Ok([moved, lw.int(Type::I1, 1)]);
    }
    let lane = own_lane(lw);
    Ok([moved, lw.compare_with(spirv::ULessThan::DEF, lane, op.width())])
}

pub fn rotate_by_index(lw: &mut Lowering, op: Rotate) -> Lowered<[Value; 2]> {
    require_shuffles(lw)?;
    let value = lw.operand(op.value());
    let lane = own_lane(lw);
    // The width is a power of two, so the low bits wrap and the high bits name the cluster.
    let ahead = lw.emit_with(spirv::IAdd::DEF, lane, op.offset());
    let within = lw.emit_with(spirv::BitwiseAnd::DEF, ahead, op.width() - 1);
    let cluster = lw.emit_with(spirv::BitwiseAnd::DEF, lane, -op.width());
    let source = lw.emit(spirv::BitwiseOr::DEF, [cluster, within]);
    let moved = read_lane(lw, value, source);
    Ok([moved, lw.compare_with(spirv::ULessThan::DEF, lane, op.width())])
}

/// From a given lane, or else from the first that is active.
pub(super) fn broadcast(lw: &mut Lowering, op: SubgroupBroadcast) -> Lowered {
    require_shuffles(lw)?;
    let source = match op.lane() {
        Some(lane) => lw.operand(lane),
        None => {
            let active = Group::subgroup(lw, None)?;
            let lane = own_lane(lw);
            active.reduce(lw, Binary::MinU, lane)
        }
    };
    let value = lw.operand(op.src());
    Ok(read_lane(lw, value, source))
}
