//! Atomic updates that the target has no instruction for.

use rustc_hash::FxHashMap;
use spirel_dialects::arith::{self, AtomicRMWKind, CmpIPredicate};
use spirel_dialects::{Emit, Values, memref, scf};
use spirel_ir::{Body, Builder, Context, Op, Type, Value};

/// Leaves only updates that WGSL has, and generic ones.
///
/// Those become loops around a compare-and-swap, which is weak in WGSL, and whose result naga 29
/// loses. So exchanges take their place wherever they can.
pub(crate) fn fit_webgpu(cx: &Context, body: &mut Body) {
    let mut sole_kinds = FxHashMap::<Value, Option<AtomicRMWKind>>::default();
    let mut updates = Vec::new();
    for op in body.attached_ops() {
        if let Some(update) = op.cast::<memref::AtomicRMW>() {
            let kind = Some(update.kind()).filter(|_| !update.is_used());
            let sole = sole_kinds.entry(update.memref()).or_insert(kind);
            *sole = sole.filter(|&sole| Some(sole) == kind);
            updates.push(update.id);
        } else if let Some(update) = op.cast::<memref::GenericAtomicRMW>() {
            sole_kinds.insert(update.memref(), None);
        }
    }
    for id in updates {
        let update = memref::AtomicRMW(body.op(id));
        let is_word = matches!(update.result_type(), Type::I32 | Type::F32);
        if is_word && sole_kinds[&update.memref()].is_some_and(|kind| !is_in_wgsl(kind)) {
            accumulate_by_exchanges(&mut Builder::before(cx, body, id), id);
        }
    }
    // The conversion knows that the target lacks the other kinds.
    generalize(cx, body, |update| {
        matches!(update.kind(), AtomicRMWKind::MinS | AtomicRMWKind::MaxS)
    });
}

/// An atomic takes its sign from the buffer, and ours are unsigned.
fn is_in_wgsl(kind: AtomicRMWKind) -> bool {
    use AtomicRMWKind::*;
    matches!(kind, AddI | AndI | OrI | XOrI | MinU | MaxU | Assign)
}

/// A thread takes the total out of the element and leaves the identity, then puts it back with its
/// own value in it. What another thread has left there meanwhile is its value for the next round.
///
/// The element passes through partial totals, so no update may use its result or be of another kind.
fn accumulate_by_exchanges(b: &mut Builder, id: Op) {
    let update = memref::AtomicRMW(b.op(id));
    let kind = update.kind();
    let combiner = kind.combiner().expect("WGSL has the one kind that combines nothing");
    let ty = update.result_type();
    let value = update.value();
    let buffer = update.memref();
    let indices = Values::from_slice(update.indices());
    let exchange = |b: &mut Builder, new| {
        memref::AtomicRMW::build(b, ty, new, buffer, &indices, AtomicRMWKind::Assign)
    };
    let bits_of = |b: &mut Builder, number| match ty {
        Type::I32 => number,
        _ => b.simple(arith::Bitcast::DEF, Type::I32, &[number]),
    };

    let identity = kind.identity(b, ty);
    let rounds = scf::While::build(b, &[ty], &[value]);
    b.fill_region(rounds, 0, &[ty], |b, own| {
        let total = exchange(b, identity);
        let total = b.binary(combiner, total, own[0]);
        let displaced = exchange(b, total);
        let [found, nothing] = [displaced, identity].map(|number| bits_of(b, number));
        let repeats = arith::CmpI::build(b, Type::I1, found, nothing, CmpIPredicate::Ne);
        scf::Condition::build(b, repeats, &[displaced]);
    });
    b.fill_region(rounds, 1, &[ty], |b, displaced| scf::Yield::build(b, displaced));
    b.erase(id);
}

/// Replaces each `memref.atomic_rmw` that is `chosen`, and combines, by a generic one.
pub(crate) fn generalize(
    cx: &Context,
    body: &mut Body,
    chosen: impl Fn(memref::AtomicRMW) -> bool,
) {
    let updates = body.all_of::<memref::AtomicRMW>();
    let updates = updates.filter(|&update| chosen(update));
    let work: Vec<_> =
        updates.filter_map(|update| Some((update.id, update.kind().combiner()?))).collect();
    for (id, combiner) in work {
        let update = memref::AtomicRMW(body.op(id));
        let ty = update.result_type();
        let value = update.value();
        let buffer = update.memref();
        let indices = Values::from_slice(update.indices());
        let b = &mut Builder::before(cx, body, id);
        let before = memref::GenericAtomicRMW::build(b, ty, buffer, &indices);
        b.fill_region(before, 0, &[ty], |b, current| {
            let combined = b.binary(combiner, current[0], value);
            memref::AtomicYield::build(b, combined);
        });
        b.replace_op(id, &[before]);
    }
}
