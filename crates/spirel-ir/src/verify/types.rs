//! Checks the types of an op's operands and results against its declaration.

use crate::def::constraint::Constraint;
use crate::def::{Layout, MAX_GROUPS, Slot};
use crate::text::format::{Arg, Rule};
use crate::{Diagnostic, OpRef, Result, Trait, Type, TypeData, ensure};

/// What the rules need to know of an op's groups, where results are numbered after operands.
#[derive(Default)]
struct Groups {
    first_types: [Option<Type>; MAX_GROUPS],
    /// A bit for each group whose members differ in type.
    mixed: u32,
    /// Whether any member may be a vector or a tensor.
    has_shapes: bool,
}

impl Groups {
    #[inline(always)]
    fn add(&mut self, op: OpRef, group: usize, slot: &Slot<Constraint>, ty: Type) -> Result {
        if !(slot.constraint.accepts)(op.cx(), ty) {
            return Err(unfit_type(op, group, slot, ty));
        }
        self.has_shapes |= !ty.is_fixed();
        if *self.first_types[group].get_or_insert(ty) != ty {
            self.mixed |= 1 << group;
        }
        Ok(())
    }
}

/// Checks each operand and result against its constraint, and the relations between them.
pub(super) fn check_types(op: OpRef) -> Result {
    let def = op.def();
    let mut groups = Groups::default();
    let operands = op.operands();
    let results = op.results();
    if def.operand_layout != Layout::Segmented && def.operands.len() == operands.len() {
        for (group, (slot, &operand)) in def.operands.iter().zip(operands).enumerate() {
            groups.add(op, group, slot, op.ty(operand))?;
        }
    } else {
        for (group, slot) in def.operands.iter().enumerate() {
            for &operand in op.operand_group(group) {
                groups.add(op, group, slot, op.ty(operand))?;
            }
        }
    }
    if let ([slot], first) = (def.results, def.operands.len()) {
        for result in results {
            groups.add(op, first, slot, op.ty(result))?;
        }
    } else {
        for (group, slot) in def.results.iter().enumerate() {
            for result in op.result_group(group) {
                groups.add(op, def.operands.len() + group, slot, op.ty(result))?;
            }
        }
    }
    if !def.types.is_empty() {
        check_rules(op, &groups)?;
    }
    if groups.has_shapes && def.has(Trait::Elementwise) {
        check_elementwise(op)?;
    }
    Ok(())
}

#[inline]
fn check_rules(op: OpRef, groups: &Groups) -> Result {
    let cx = op.cx();
    let first = &groups.first_types;
    for rule in op.def().rules() {
        let (target, wanted) = match *rule {
            Rule::Same { target, source } => (target, first[source]),
            Rule::Derived { target, source, by } => {
                (target, first[source].and_then(|ty| (by.derive)(cx, ty)))
            }
            Rule::OfProp { target, prop } => (target, op.props()[prop].and_then(|it| it.ty(cx))),
        };
        if let (Some(wanted), Some(found)) = (wanted, first[target])
            && (found != wanted || groups.mixed & 1 << target != 0)
        {
            return Err(broken_rule(op, rule, target, wanted));
        }
    }
    Ok(())
}

#[cold]
fn unfit_type(op: OpRef, group: usize, slot: &Slot<Constraint>, ty: Type) -> Diagnostic {
    let role = if group < op.def().operands.len() { "operand" } else { "result" };
    let what = slot.constraint.what;
    let found = op.cx().show(ty);
    op.error(format!("needs {what} as its {role} `{}`, not {found}", slot.name))
}

#[cold]
fn broken_rule(op: OpRef, rule: &Rule, target: usize, wanted: Type) -> Diagnostic {
    let cx = op.cx();
    let def = op.def();
    let found = Arg::Types(target).types(op).find(|&ty| ty != wanted).unwrap_or(wanted);
    let wanted = cx.show(wanted);
    let found = cx.show(found);
    let target = def.group(target).name;
    let (relation, source) = match *rule {
        Rule::Same { source, .. } => ("the type of", def.group(source).name),
        Rule::Derived { source, by, .. } => (by.what, def.group(source).name),
        Rule::OfProp { prop, .. } => {
            let name = def.props[prop].name;
            return op.error(format!("gives {found}, but its `{name}` has the type {wanted}"));
        }
    };
    op.error(format!("needs `{target}` to have {relation} `{source}`, {wanted}, not {found}"))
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
