//! The `vector` dialect, on vectors that SPIR-V has. One of a single element is a scalar there.

use smallvec::SmallVec;
use spirel_dialects::vector::{self, POISON_INDEX};
use spirel_ir::DYNAMIC;

use super::{memref, reduction};
use crate::driver::Table;
use crate::prelude::*;
use crate::types::{lanes, total_bits, width};

pub static VECTOR: Table = Table::new(lower);

/// The lanes that a shuffle takes, from two vectors laid end to end.
type Mask = SmallVec<[i64; 4]>;

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        vector::Broadcast => broadcast(lw, op),
        vector::ShapeCast => lw.same_value(*op, op.source()),
        vector::BitCast => bitcast(lw, op),
        vector::FromElements => from_elements(lw, op),
        vector::ToElements => to_elements(lw, op),
        vector::Extract => extract(lw, op),
        vector::Insert => insert(lw, op),
        vector::ExtractStridedSlice => extract_slice(lw, op),
        vector::InsertStridedSlice => insert_slice(lw, op),
        vector::Shuffle => shuffle(lw, op.vector(), [op.v1(), op.v2()], op.mask()),
        vector::Interleave => interleave(lw, op),
        vector::Deinterleave => deinterleave(lw, op),
        vector::Step => step(lw, op),
        vector::FMA => lw.one_to_one(*op, lw.gl_or_cl(spirv::GLFma::DEF, spirv::CLFma::DEF)),
        vector::Reduction => reduction::in_any_order(lw, op),
        // Its alignment is about the first lane only, so that hint is dropped.
        vector::Load => {
            let hints = memref::Hints { nontemporal: op.nontemporal(), alignment: None };
            memref::load(lw, op.base(), op.indices(), op.result(), hints)
        },
        vector::Store => {
            let hints = memref::Hints { nontemporal: op.nontemporal(), alignment: None };
            memref::store(lw, op.value_to_store(), op.base(), op.indices(), hints)
        },
    }
}

/// The lanes of an old value.
fn lane_count(lw: &mut Lowering, old: Value) -> i64 {
    lanes(lw.cx, lw.converted_type(old))
}

fn broadcast(lw: &mut Lowering, op: vector::Broadcast) -> Value {
    let ty = lw.result_type(*op);
    let value = lw.operand(op.source());
    lw.splat(ty, value)
}

fn bitcast(lw: &mut Lowering, op: vector::BitCast) -> Lowered {
    let cx = lw.cx;
    let from = lw.converted_type(op.source());
    let to = lw.result_type(*op);
    // Spare bits would end up in the middle of a lane.
    let moves_spare_bits =
        lanes(cx, from) != lanes(cx, to) && lw.emulated_width(op.result_type(), to).is_some();
    let has_bools = width(cx, from) == 1 || width(cx, to) == 1;
    if total_bits(cx, from) != total_bits(cx, to) || moves_spare_bits || has_bools {
        refuse!("the target lacks one of the element types, so the sizes no longer match");
    }
    let value = lw.operand(op.source());
    Ok(lw.bitcast(to, value))
}

fn from_elements(lw: &mut Lowering, op: vector::FromElements) -> Value {
    let ty = lw.result_type(*op);
    let parts = lw.operands(op.elements());
    lw.construct(ty, &parts)
}

fn to_elements(lw: &mut Lowering, op: vector::ToElements) -> Values {
    let vector = lw.operand(op.source());
    // An unused result is never looked up, so any value will do for it.
    let lane =
        |(index, result)| if op.body.is_used(result) { lw.lane(vector, index) } else { vector };
    (0..).zip(op.elements()).map(lane).collect()
}

enum Lane {
    /// The position names the whole vector, or its only element.
    All,
    Poison,
    Static(i64),
    Dynamic(Value),
}

/// The lane at a position in a vector of `count` lanes. `dynamic` has old values.
fn lane_at(lw: &mut Lowering, count: i64, fixed: &[i64], dynamic: &[Value]) -> Lane {
    let known = |lane| if (0..count).contains(&lane) { Lane::Static(lane) } else { Lane::Poison };
    match (fixed, dynamic) {
        _ if fixed.contains(&POISON_INDEX) => Lane::Poison,
        (&[DYNAMIC], &[index]) if count > 1 => match lw.old.constant_int(index) {
            Some(lane) => known(lane),
            None => Lane::Dynamic(in_range(lw, index, count)),
        },
        (&[lane], _) if count > 1 => known(lane),
        _ => Lane::All,
    }
}

/// A position out of range gives poison in MLIR, but is undefined behaviour in SPIR-V.
fn in_range(lw: &mut Lowering, old_index: Value, count: i64) -> Value {
    let index = lw.operand(old_index);
    if count.count_ones() == 1 {
        return lw.emit_with(spirv::BitwiseAnd::DEF, index, count - 1);
    }
    let is_outside = lw.compare_with(spirv::UGreaterThanEqual::DEF, index, count);
    let zero = lw.int(lw.index_type(), 0);
    lw.select(is_outside, zero, index)
}

fn extract(lw: &mut Lowering, op: vector::Extract) -> Value {
    let ty = lw.result_type(*op);
    let vector = lw.operand(op.source());
    let count = lanes(lw.cx, lw.ty(vector));
    match lane_at(lw, count, op.static_position(), op.dynamic_position()) {
        Lane::All => vector,
        Lane::Poison => lw.undef(ty),
        Lane::Static(index) => lw.lane(vector, index),
        Lane::Dynamic(index) => lw.simple(spirv::VectorExtractDynamic::DEF, ty, &[vector, index]),
    }
}

fn insert(lw: &mut Lowering, op: vector::Insert) -> Value {
    let part = lw.operand(op.value_to_store());
    let vector = lw.operand(op.dest());
    let count = lanes(lw.cx, lw.ty(vector));
    match lane_at(lw, count, op.static_position(), op.dynamic_position()) {
        Lane::All => part,
        Lane::Poison => lw.undef(lw.ty(vector)),
        Lane::Static(index) => lw.insert_at(part, vector, index),
        Lane::Dynamic(index) => lw.emit(spirv::VectorInsertDynamic::DEF, [vector, part, index]),
    }
}

/// What the old value `result` becomes, whose lanes are from the two old `sources`.
fn shuffle(lw: &mut Lowering, result: Value, sources: [Value; 2], mask: &[i64]) -> Value {
    let cx = lw.cx;
    let ty = lw.converted_type(result);
    let [first, second] = sources.map(|source| lw.operand(source));
    if [ty, lw.ty(first), lw.ty(second)].iter().all(|ty| ty.is_vector(cx)) {
        return lw.shuffle(ty, first, second, mask);
    }
    // `OpVectorShuffle` neither takes nor gives a scalar.
    let boundary = lanes(cx, lw.ty(first));
    lw.by_lane(ty, |lw, lane| match mask[lane as usize] {
        POISON_INDEX => lw.undef(ty.scalar(cx)),
        index if index < boundary => lw.lane(first, index),
        index => lw.lane(second, index - boundary),
    })
}

fn extract_slice(lw: &mut Lowering, op: vector::ExtractStridedSlice) -> Value {
    // With no offset, the slice is the whole vector.
    let start = op.offsets().first().copied().unwrap_or(0);
    let mask: Mask = (start..start + lane_count(lw, op.result())).collect();
    shuffle(lw, op.result(), [op.source(); 2], &mask)
}

fn insert_slice(lw: &mut Lowering, op: vector::InsertStridedSlice) -> Value {
    let count = lane_count(lw, op.dest());
    let start = op.offsets()[0];
    let length = lane_count(lw, op.value_to_store());
    if length == 1 && count > 1 {
        let part = lw.operand(op.value_to_store());
        let vector = lw.operand(op.dest());
        return lw.insert_at(part, vector, start);
    }
    let slice = start..start + length;
    let source = |lane| if slice.contains(&lane) { count + lane - start } else { lane };
    let mask: Mask = (0..count).map(source).collect();
    shuffle(lw, op.result(), [op.dest(), op.value_to_store()], &mask)
}

fn interleave(lw: &mut Lowering, op: vector::Interleave) -> Value {
    let count = lane_count(lw, op.lhs());
    let mask: Mask = (0..count).flat_map(|lane| [lane, count + lane]).collect();
    shuffle(lw, op.result(), [op.lhs(), op.rhs()], &mask)
}

fn deinterleave(lw: &mut Lowering, op: vector::Deinterleave) -> [Value; 2] {
    let count = lane_count(lw, op.source());
    [(op.res1(), 0), (op.res2(), 1)].map(|(result, start)| {
        let mask: Mask = (start..count).step_by(2).collect();
        shuffle(lw, result, [op.source(); 2], &mask)
    })
}

fn step(lw: &mut Lowering, op: vector::Step) -> Value {
    let ty = lw.result_type(*op);
    lw.by_lane(ty, |lw, lane| lw.int(lw.index_type(), lane))
}
