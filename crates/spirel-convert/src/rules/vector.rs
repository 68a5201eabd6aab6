//! The `vector` dialect, on vectors that SPIR-V has. One of a single element is a scalar there.

use smallvec::SmallVec;
use spirel_dialects::{arith, vector};
use spirel_ir::DYNAMIC;

use super::arith::one_to_one;
use super::memref;
use crate::prelude::*;
use crate::types::{lanes, width};

/// The position that stands for a poison element.
const POISON: i64 = -1;

type Picks = SmallVec<[i64; 4]>;

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let value = match op.kind() {
        vector::Broadcast::KIND => broadcast(lw, op),
        vector::ShapeCast::KIND => same_value(lw, op),
        vector::BitCast::KIND => bitcast(lw, op),
        vector::FromElements::KIND => from_elements(lw, op),
        vector::ToElements::KIND => return to_elements(lw, op),
        vector::Extract::KIND => extract(lw, vector::Extract(op)),
        vector::Insert::KIND => insert(lw, vector::Insert(op)),
        vector::ExtractStridedSlice::KIND => extract_slice(lw, op),
        vector::InsertStridedSlice::KIND => insert_slice(lw, op),
        vector::Shuffle::KIND => pick(lw, op, op.operands(), vector::Shuffle(op).mask()),
        vector::Interleave::KIND => interleave(lw, op),
        vector::Deinterleave::KIND => return deinterleave(lw, op),
        vector::Step::KIND => step(lw, op),
        vector::FMA::KIND => one_to_one(lw, op, lw.gl_or_cl(spirv::GLFma::DEF, spirv::CLFma::DEF)),
        vector::Reduction::KIND => reduce(lw, vector::Reduction(op)),
        vector::Load::KIND => memref::load(lw, op),
        vector::Store::KIND => return memref::store(lw, op),
        _ => Err(Refusal::NoRule),
    };
    value.map(one)
}

/// A cast between two types that convert to the same one.
pub fn same_value(lw: &mut Lowering, op: OpRef) -> Lowered {
    let ty = lw.result_type(op)?;
    let value = lw.operand(op.operand(0))?;
    if lw.ty(value) != ty {
        refuse!("its operand and its result convert to different types");
    }
    Ok(value)
}

fn broadcast(lw: &mut Lowering, op: OpRef) -> Lowered {
    let ty = lw.result_type(op)?;
    let value = lw.operand(op.operand(0))?;
    Ok(lw.splat(ty, value))
}

fn bitcast(lw: &mut Lowering, op: OpRef) -> Lowered {
    let cx = lw.cx;
    let ty = lw.result_type(op)?;
    let value = lw.operand(op.operand(0))?;
    let bits = |ty: Type| i64::from(width(cx, ty)) * lanes(cx, ty);
    if bits(ty) != bits(lw.ty(value)) || width(cx, ty) == 1 || lw.is_bool(value) {
        refuse!("the target lacks one of the element types, so the sizes no longer match");
    }
    Ok(lw.bitcast(ty, value))
}

fn from_elements(lw: &mut Lowering, op: OpRef) -> Lowered {
    let ty = lw.result_type(op)?;
    let parts = lw.operands(op.operands())?;
    Ok(lw.construct(ty, &parts))
}

fn to_elements(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let vector = lw.operand(op.operand(0))?;
    // An unused result is never looked up, so any value will do for it.
    let lane =
        |(index, result)| if op.body.is_used(result) { lw.lane(vector, index) } else { vector };
    Ok((0..).zip(op.results()).map(lane).collect())
}

enum Lane {
    /// The position names the whole vector, or its only element.
    All,
    Poison,
    Static(i64),
    Dynamic(Value),
}

fn lane_at(lw: &mut Lowering, vector: Value, fixed: &[i64], dynamic: &[Value]) -> Lowered<Lane> {
    let count = lanes(lw.cx, lw.ty(vector));
    let position = match *fixed {
        _ if fixed.contains(&POISON) => return Ok(Lane::Poison),
        [DYNAMIC] if count > 1 => lw.old.constant_int(dynamic[0]),
        [position] if count > 1 => Some(position),
        _ => return Ok(Lane::All),
    };
    if let Some(position) = position {
        return Ok(if (0..count).contains(&position) {
            Lane::Static(position)
        } else {
            Lane::Poison
        });
    }
    // A position out of range gives poison in MLIR, but is undefined behaviour in SPIR-V.
    let index = lw.operand(dynamic[0])?;
    if count.count_ones() == 1 {
        return Ok(Lane::Dynamic(lw.emit_with(spirv::BitwiseAnd::DEF, index, count - 1)));
    }
    let is_poison = if lw.is_exact() {
        lw.test_with(spirv::UGreaterThanEqual::DEF, index, count)
    } else {
        lw.test_with(spirv::IEqual::DEF, index, POISON)
    };
    let zero = lw.int(lw.settings.index, 0);
    Ok(Lane::Dynamic(lw.select(is_poison, zero, index)))
}

fn extract(lw: &mut Lowering, op: vector::Extract) -> Lowered {
    let ty = lw.result_type(*op)?;
    let vector = lw.operand(op.operand(0))?;
    Ok(match lane_at(lw, vector, op.static_position(), op.dynamic_position())? {
        Lane::All => vector,
        Lane::Poison => lw.undef(ty),
        Lane::Static(index) => lw.lane(vector, index),
        Lane::Dynamic(index) => lw.simple(spirv::VectorExtractDynamic::DEF, ty, &[vector, index]),
    })
}

fn insert(lw: &mut Lowering, op: vector::Insert) -> Lowered {
    let part = lw.operand(op.operand(0))?;
    let vector = lw.operand(op.operand(1))?;
    Ok(match lane_at(lw, vector, op.static_position(), op.dynamic_position())? {
        Lane::All => part,
        Lane::Poison => lw.undef(lw.ty(vector)),
        Lane::Static(index) => lw.insert_at(part, vector, index),
        Lane::Dynamic(index) => lw.emit(spirv::VectorInsertDynamic::DEF, [vector, part, index]),
    })
}

/// The result whose lanes are `picks` from those of two old vectors, laid end to end.
fn pick(lw: &mut Lowering, op: OpRef, sources: &[Value], picks: &[i64]) -> Lowered {
    let cx = lw.cx;
    let ty = lw.result_type(op)?;
    let first = lw.operand(sources[0])?;
    let second = lw.operand(sources[sources.len() - 1])?;
    if [ty, lw.ty(first), lw.ty(second)].iter().all(|ty| ty.is_vector(cx)) {
        return Ok(lw.shuffle(ty, first, second, picks));
    }
    let boundary = lanes(cx, lw.ty(first));
    lw.by_lane(ty, |lw, lane| {
        Ok(match picks[lane as usize] {
            POISON => lw.undef(ty.scalar(cx)),
            index if index < boundary => lw.lane(first, index),
            index => lw.lane(second, index - boundary),
        })
    })
}

fn first_offset(op: OpRef) -> i64 {
    let offsets = op.attr("offsets").and_then(|offsets| offsets.as_array(op.cx()));
    offsets.and_then(|offsets| offsets.first()?.as_int(op.cx())).unwrap_or(0)
}

/// The lanes of a source type that SPIR-V has, which bounds their number.
fn lanes_of(lw: &mut Lowering, source: Type) -> Lowered<i64> {
    Ok(lanes(lw.cx, lw.convert_type(source)?))
}

fn extract_slice(lw: &mut Lowering, op: OpRef) -> Lowered {
    let picks: Picks =
        (first_offset(op)..).take(lanes_of(lw, op.result_type())? as usize).collect();
    pick(lw, op, op.operands(), &picks)
}

fn insert_slice(lw: &mut Lowering, op: OpRef) -> Lowered {
    let count = lanes_of(lw, op.result_type())?;
    let start = first_offset(op);
    let slice = start..start + lanes_of(lw, op.operand_type(0))?;
    if slice.end - start == 1 && count > 1 {
        let part = lw.operand(op.operand(0))?;
        let vector = lw.operand(op.operand(1))?;
        return Ok(lw.insert_at(part, vector, start));
    }
    let source = |lane| if slice.contains(&lane) { count + lane - start } else { lane };
    pick(lw, op, &[op.operand(1), op.operand(0)], &(0..count).map(source).collect::<Picks>())
}

fn interleave(lw: &mut Lowering, op: OpRef) -> Lowered {
    let count = lanes_of(lw, op.result_type())?;
    let picks: Picks = (0..count).map(|lane| lane / 2 + lane % 2 * count / 2).collect();
    pick(lw, op, op.operands(), &picks)
}

fn deinterleave(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    let count = lanes_of(lw, op.operand_type(0))?;
    let half = |start| pick(lw, op, op.operands(), &(start..count).step_by(2).collect::<Picks>());
    (0..2).map(half).collect()
}

fn step(lw: &mut Lowering, op: OpRef) -> Lowered {
    let ty = lw.result_type(op)?;
    lw.by_lane(ty, |lw, lane| Ok(lw.int(lw.settings.index, lane)))
}

fn reduce(lw: &mut Lowering, op: vector::Reduction) -> Lowered {
    let kind = Binary::of_combiner(op.kind().combiner(op.result_type().is_float(lw.cx)))?;
    if matches!(kind, Binary::And | Binary::Or | Binary::Xor) {
        lw.beyond_mlir()?;
    }
    let reading = kind.readings().0;
    let flags = fast_math(*op);
    let vector = lw.read(op.vector(), reading)?;
    let start = op.acc().map(|start| lw.read(start, reading)).transpose()?;
    let mut terms: Values = if kind == Binary::AddF && may_use_dot(lw, vector, flags) {
        one(dot(lw, op.vector(), vector)?)
    } else {
        (0..lanes(lw.cx, lw.ty(vector))).map(|lane| lw.lane(vector, lane)).collect()
    };
    // The accumulator comes first in the op's meaning, but mostly last in MLIR's conversion.
    let leads = lw.is_exact() || kind == Binary::AddF;
    terms.insert_many(if leads { 0 } else { terms.len() }, start);
    Ok(terms[1..].iter().fold(terms[0], |all, &term| lw.apply(kind, all, term, flags)))
}

/// `OpDot` adds in any order.
fn may_use_dot(lw: &Lowering, vector: Value, flags: FastMath) -> bool {
    let element = lw.ty(vector).element(lw.cx);
    let has_dot = |ty| ty != Type::BF16 || lw.settings.allows(Capability::BFloat16DotProductKHR);
    element.is_some_and(has_dot) && (!lw.is_exact() || flags.contains(FastMath::REASSOC))
}

fn dot(lw: &mut Lowering, old: Value, vector: Value) -> Lowered {
    let ty = lw.ty(vector);
    let product = lw.old.defined_by::<arith::MulF>(old);
    let fuses =
        |product: &arith::MulF| !lw.is_exact() || product.fastmath().contains(FastMath::CONTRACT);
    let factors = match product.filter(fuses) {
        Some(product) => lw.operands(product.operands())?,
        None => smallvec![vector, lw.float(ty, 1.0)],
    };
    let scalar = ty.scalar(lw.cx);
    Ok(lw.simple(spirv::Dot::DEF, scalar, &factors))
}
