//! Checks that an op has the parts that its declaration lists.

use crate::builtin::Unregistered;

use crate::def::prop::{Presence, PropDef};
use crate::def::{Arity, Layout, Slot};

use crate::{Attr, Diagnostic, OpRef, Result, ensure};

/// Checks the numbers of all parts and the kinds of properties: what views rely on.
#[inline]
pub fn check_shape(op: OpRef) -> Result {
    let def = op.def();
    let cx = op.cx();
    let surely_fits = fits(def.operand_layout, def.operands, op.operands().len())
        && fits(def.result_layout, def.results, op.results().len())
        && def.regions.len() == if op.is_plain() { 0 } else { op.region_count() }
        && def.successors.len() == op.successors().len();
    if !surely_fits {
        check_counts(op)?;
    }
    for (prop, value) in def.props.iter().zip(op.props()) {
        let is_valid = match *value {
            Some(attr) => (prop.kind.accepts)(cx, attr),
            None => !matches!(prop.kind.presence, Presence::Required),
        };
        if !is_valid {
            return Err(unfit_prop(op, prop, *value));
        }
    }
    Ok(())
}

/// Whether `count` members fill `slots`, where their number alone tells.
#[inline]
fn fits<C>(layout: Layout, slots: &[Slot<C>], count: usize) -> bool {
    match layout {
        Layout::Fixed => count == slots.len(),
        Layout::Flexible(at) => {
            count + 1 >= slots.len()
                && (count <= slots.len() || slots[usize::from(at)].arity == Arity::Variadic)
        }
        Layout::Segmented => false,
    }
}

#[cold]
fn unfit_prop(op: OpRef, prop: &PropDef, value: Option<Attr>) -> Diagnostic {
    let name = prop.name;
    let what = prop.kind.what;
    op.error(match value {
        Some(attr) => format!("needs {what} as `{name}`, not {}", op.cx().show(attr)),
        None => format!("lacks `{name}`, {what}"),
    })
}

fn check_counts(op: OpRef) -> Result {
    let def = op.def();
    if op.kind() == Unregistered::KIND {
        return Ok(());
    }
    match def.operand_layout {
        Layout::Segmented => check_segments(op)?,
        layout if fits(layout, def.operands, op.operands().len()) => {}
        _ => check_count(op, "operand", def.operands, op.operands().len())?,
    }
    check_count(op, "result", def.results, op.results().len())?;
    check_count(op, "region", def.regions, op.regions().len())?;
    check_count(op, "successor", def.successors, op.successors().len())
}

#[inline]
fn check_count<C>(op: OpRef, what: &str, slots: &[Slot<C>], found: usize) -> Result {
    if found == slots.len() { Ok(()) } else { check_other_count(op, what, slots, found) }
}

fn check_other_count<C>(op: OpRef, what: &str, slots: &[Slot<C>], found: usize) -> Result {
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
    let slots = op.def().operands;
    let segments = op.segments();
    let count = op.operands().len();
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
