//! The ops of the `bufferization` dialect that work on memrefs, as those of `memref`.

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::bufferization::{self, MaterializeInDestination, ToTensor};
use spirel_dialects::{Emit, Values, memref};
use spirel_ir::{Body, Builder, DYNAMIC, Op, OpRef, Result, Trait, Type, Value};

/// What a ranked memref holds now.
pub fn read_tensor(b: &mut Builder, buffer: Value) -> Value {
    let memref = b.ty(buffer).as_memref(b.cx).expect("the memref is ranked");
    ToTensor::build(b, b.cx.tensor_type(&memref.shape, memref.element), buffer)
}

pub fn write_tensor(b: &mut Builder, tensor: Value, buffer: Value) {
    let op = MaterializeInDestination::build(b, None, tensor, buffer);
    b.set(op, MaterializeInDestination::PROPS.writable, true);
}

pub fn clone(b: &mut Builder, op: Op) -> Result<Values> {
    let cx = b.cx;
    let clone = bufferization::CloneOp(b.op(op));
    let input = clone.input();
    let ty = clone.result_type();
    let source =
        b.ty(input).as_memref(cx).ok_or_else(|| clone.error("needs a ranked memref to be run"))?;
    let packed = cx.memref_type(&source.shape, source.element, None, source.space);
    if ty.as_memref(cx).is_some_and(|wanted| wanted.layout.is_some())
        && !layout_allows(b, ty, packed)
    {
        return Err(clone.error("can be run only if its result may have the identity layout"));
    }

    let mut dynamic_sizes = Values::new();
    for (dim, _) in source.shape.iter().enumerate().filter(|(_, size)| **size == DYNAMIC) {
        let dim = b.index(dim as i64);
        dynamic_sizes.push(memref::Dim::build(b, Type::INDEX, input, dim));
    }
    let mut copy = memref::Alloc::build(b, packed, &dynamic_sizes, &[]);
    memref::CopyOp::build(b, input, copy);
    if ty != packed {
        copy = b.simple(memref::Cast::DEF, ty, &[copy]);
    }
    Ok(Values::from_elem(copy, 1))
}

/// Whether each number that the layout of `wanted` states is that of `actual`.
fn layout_allows(b: &Builder, wanted: Type, actual: Type) -> bool {
    let strides = |ty: Type| ty.as_memref(b.cx)?.strides(b.cx);
    let allows = |(&wanted, &actual): (&i64, &i64)| wanted == DYNAMIC || wanted == actual;
    strides(wanted).zip(strides(actual)).is_some_and(|(wanted, actual)| {
        allows((&wanted.offset, &actual.offset))
            && wanted.strides.iter().zip(&actual.strides).all(allows)
    })
}

pub fn dealloc(b: &mut Builder, op: Op) -> Result<Values> {
    let dealloc = bufferization::Dealloc(b.op(op));
    let buffers = Values::from_slice(dealloc.memrefs());
    let conditions = Values::from_slice(dealloc.conditions());
    let retained = Values::from_slice(dealloc.retained());
    let no = arith::int_constant(b, Type::I1, 0);

    // All is decided before any buffer is freed.
    let mut are_owned = Values::from_elem(no, retained.len());
    let mut must_free = Values::new();
    for (at, (&buffer, &condition)) in buffers.iter().zip(&conditions).enumerate() {
        let mut is_spared = no;
        for (&kept, is_owned) in retained.iter().zip(&mut are_owned) {
            let Some(is_same) = share_allocation(b, buffer, kept) else { continue };
            is_spared = b.binary(arith::OrI::DEF, is_spared, is_same);
            let passes_on = b.binary(arith::AndI::DEF, is_same, condition);
            *is_owned = b.binary(arith::OrI::DEF, *is_owned, passes_on);
        }
        for (&earlier, &earlier_condition) in buffers.iter().zip(&conditions).take(at) {
            let Some(is_same) = share_allocation(b, buffer, earlier) else { continue };
            let is_handled = b.binary(arith::AndI::DEF, is_same, earlier_condition);
            is_spared = b.binary(arith::OrI::DEF, is_spared, is_handled);
        }
        must_free.push(arith::select(b, is_spared, no, condition));
    }
    for (buffer, condition) in buffers.into_iter().zip(must_free) {
        b.if_else(condition, &[], |b, holds| {
            if holds {
                memref::Dealloc::build(b, buffer);
            }
            Values::new()
        });
    }
    Ok(are_owned)
}

/// Whether two memrefs are views of one allocation; none if they surely are not.
fn share_allocation(b: &mut Builder, first: Value, second: Value) -> Option<Value> {
    let roots = [first, second].map(|memref| b.alias_root(memref));
    if roots[0] == roots[1] {
        return Some(arith::int_constant(b, Type::I1, 1));
    }
    let [one, other] = roots;
    if is_newer(b, one, other) || is_newer(b, other, one) {
        return None;
    }
    let [first, second] = [first, second]
        .map(|memref| memref::ExtractAlignedPointerAsIndex::build(b, Type::INDEX, memref));
    Some(arith::cmpi(b, CmpIPredicate::Eq, first, second))
}

/// Whether `new` is an allocation that `other`, which is no view of it, cannot refer to.
fn is_newer(body: &Body, new: Value, other: Value) -> bool {
    let Some(allocation) = body.defining_op(new).filter(|op| op.has(Trait::Allocates)) else {
        return false;
    };
    match body.defining_op(other) {
        Some(op) => op.has(Trait::Allocates) || op.global_name().is_some(),
        None => {
            let mut blocks =
                [allocation].into_iter().chain(allocation.ancestors()).filter_map(OpRef::block);
            blocks.any(|block| block.arguments().contains(&other))
        }
    }
}
