//! The checks that follow from an op's declaration.

use crate::builtin::Unregistered;
use crate::def::constraint::Constraint;
use crate::def::prop::Presence;
use crate::def::{Arity, Layout, Slot};
use crate::text::format::Rule;
use crate::{OpRef, Result, Trait, Type, TypeData, ensure};

/// Checks the numbers of all parts and the kinds of properties: what views rely on.
pub fn check_shape(op: OpRef) -> Result {
    let (def, cx) = (op.def(), op.cx());
    if op.kind() == Unregistered::KIND {
        return Ok(());
    }
    match def.operand_layout {
        Layout::Segmented => check_segments(op)?,
        _ => check_count(op, "operand", def.operands, op.operands().len())?,
    }
    check_count(op, "result", def.results, op.results().len())?;
    check_count(op, "region", def.regions, op.regions().len())?;
    check_count(op, "successor", def.successors, op.successors().len())?;
    for (prop, value) in def.props.iter().zip(op.props()) {
        let (name, what) = (prop.name, prop.kind.what);
        match *value {
            Some(attr) => {
                ensure!(
                    (prop.kind.accepts)(cx, attr),
                    op,
                    "needs {what} as `{name}`, not {}",
                    cx.show(attr)
                );
            }
            None => ensure!(prop.kind.presence != Presence::Required, op, "lacks `{name}`, {what}"),
        }
    }
    Ok(())
}

#[inline]
fn check_count<C>(op: OpRef, what: &str, slots: &[Slot<C>], found: usize) -> Result {
    if found == slots.len() {
        return Ok(());
    }
    let least = slots.iter().filter(|slot| slot.arity == Arity::One).count();
    let open = slots.iter().any(|slot| slot.arity == Arity::Variadic);
    if found >= least && (open || found < slots.len()) {
        return Ok(());
    }
    let (bound, count) = match (least == slots.len(), found < least) {
        (true, _) => ("", least),
        (false, true) => ("at least ", least),
        (false, false) => ("at most ", slots.len()),
    };
    let plural = if count == 1 { "" } else { "s" };
    Err(op.error(format!("takes {bound}{count} {what}{plural}, but has {found}")))
}

fn check_segments(op: OpRef) -> Result {
    let (slots, segments, count) = (op.def().operands, op.segments(), op.operands().len());
    ensure!(segments.len() == slots.len(), op, "needs {} `operandSegmentSizes`", slots.len());
    let total: u64 = segments.iter().copied().map(u64::from).sum();
    ensure!(total == count as u64, op, "has {count} operands, but its segments add up to {total}");
    for (slot, &length) in slots.iter().zip(segments) {
        let fits = slot.arity == Arity::Variadic
            || length == 1
            || slot.arity == Arity::Optional && length == 0;
        ensure!(fits, op, "cannot have {length} operands as `{}`", slot.name);
    }
    Ok(())
}

/// The types in a group, where results are numbered after operands.
#[inline]
fn group_types(op: OpRef, group: usize) -> impl Iterator<Item = Type> {
    let (operands, results) = match group.checked_sub(op.def().operands.len()) {
        None => (op.operand_group(group), None),
        Some(group) => (&[][..], Some(op.result_group(group))),
    };
    operands.iter().copied().chain(results.into_iter().flatten()).map(move |value| op.ty(value))
}

fn group_name(op: OpRef, group: usize) -> &'static str {
    op.def().operands.iter().chain(op.def().results).nth(group).map_or("", |slot| slot.name)
}

#[inline]
fn check_constraint(op: OpRef, role: &str, slot: &Slot<Constraint>, ty: Type) -> Result {
    let (cx, what) = (op.cx(), slot.constraint.what);
    ensure!(
        (slot.constraint.accepts)(cx, ty),
        op,
        "needs {what} as its {role} `{}`, not {}",
        slot.name,
        cx.show(ty)
    );
    Ok(())
}

/// Checks each operand and result against its constraint, and the relations between them.
pub(super) fn check_types(op: OpRef) -> Result {
    let def = op.def();
    for (group, slot) in def.operands.iter().enumerate() {
        op.types_of(op.operand_group(group))
            .try_for_each(|ty| check_constraint(op, "operand", slot, ty))?;
    }
    for (group, slot) in def.results.iter().enumerate() {
        op.result_group(group)
            .try_for_each(|value| check_constraint(op, "result", slot, op.ty(value)))?;
    }
    if !def.types.is_empty() {
        def.plan().rules.iter().try_for_each(|rule| check_rule(op, rule))?;
    }
    if def.has(Trait::Elementwise) {
        check_elementwise(op)?;
    }
    Ok(())
}

fn check_rule(op: OpRef, rule: &Rule) -> Result {
    let cx = op.cx();
    let (target, wanted, relation, source) = match *rule {
        Rule::Same { target, source } => {
            (target, group_types(op, source).next(), "the type of", source)
        }
        Rule::Derived { target, source, by } => {
            let derived = group_types(op, source).next().and_then(|ty| (by.derive)(cx, ty));
            (target, derived, by.what, source)
        }
        Rule::OfProp { target, prop } => {
            let (wanted, found) =
                (op.props()[prop].and_then(|attr| attr.ty(cx)), group_types(op, target).next());
            if let (Some(wanted), Some(found)) = (wanted, found) {
                let (name, wanted_text, found_text) =
                    (op.def().props[prop].name, cx.show(wanted), cx.show(found));
                ensure!(
                    wanted == found,
                    op,
                    "gives {found_text}, but its `{name}` has the type {wanted_text}"
                );
            }
            return Ok(());
        }
    };
    let Some(wanted) = wanted else { return Ok(()) };
    match group_types(op, target).find(|&ty| ty != wanted) {
        None => Ok(()),
        Some(found) => {
            let (target, source) = (group_name(op, target), group_name(op, source));
            let (wanted, found) = (cx.show(wanted), cx.show(found));
            Err(op.error(format!(
                "needs `{target}` to have {relation} `{source}`, {wanted}, not {found}"
            )))
        }
    }
}

fn check_elementwise(op: OpRef) -> Result {
    let cx = op.cx();
    let is_shaped = |ty: &Type| ty.scalar(cx) != *ty;
    let mut shaped = op.operand_types().chain(op.result_types()).filter(is_shaped);
    let Some(first) = shaped.next() else { return Ok(()) };
    let everywhere =
        op.operand_types().any(|ty| is_shaped(&ty)) && op.result_types().all(|ty| is_shaped(&ty));
    ensure!(everywhere, op, "cannot mix {} with scalars in this way", cx.show(first));
    let compatible = |ty: &Type| match (first.data(cx), ty.data(cx)) {
        (
            TypeData::Vector { shape, scalable, .. },
            TypeData::Vector { shape: other, scalable: flags, .. },
        ) => (shape, scalable) == (other, flags),
        (TypeData::Tensor { shape, .. }, TypeData::Tensor { shape: other, .. }) => {
            let agree =
                |(a, b): (&i64, &i64)| a == b || *a == crate::DYNAMIC || *b == crate::DYNAMIC;
            shape.len() == other.len() && shape.iter().zip(other).all(agree)
        }
        _ => first.is_tensor(cx) && ty.is_tensor(cx),
    };
    match shaped.find(|ty| !compatible(ty)) {
        Some(odd) => Err(op.error(format!(
            "needs one shape, but has {} and {}",
            cx.show(first),
            cx.show(odd)
        ))),
        None => Ok(()),
    }
}
