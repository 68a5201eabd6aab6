//! `spirv.Variable` as a variable that may become values, or one variable for each member.

use smallvec::SmallVec;
use spirel_ir::grammar::MemoryAccess;
use spirel_ir::interfaces::{LocalVariable, VariableAccess};

use crate::prelude::*;
use crate::{AccessChain, Load, Store, Undef, Variable};

pub(crate) static VARIABLE: LocalVariable = LocalVariable {
    value_type: |op| Some(pointee_of(op)).filter(|&ty| is_plain_data(op.cx(), ty) && is_bare(op)),
    initial_value: |b, op| match Variable(b.op(op)).initializer() {
        Some(value) => value,
        None => Undef::build(b, pointee_of(b.op(op))),
    },
    access,
    part_used,
    build_part: |b, op, part| {
        let member = types::member_type(b.cx, pointee_of(b.op(op)), part as u32);
        let pointer =
            b.cx.pointer_type(member.expect("it has that member"), StorageClass::Function);
        Variable::build(b, pointer, None, StorageClass::Function)
    },
    redirect: |b, user, part| {
        let inner_indices = &AccessChain(b.op(user)).indices()[1..];
        if inner_indices.is_empty() {
            b.replace_op(user, &[part]);
        } else {
            let operands: SmallVec<[Value; 4]> =
                [part].iter().chain(inner_indices).copied().collect();
            b.set_operands(user, &operands);
        }
    },
};

fn pointee_of(variable: OpRef) -> Type {
    variable.result_type().pointee(variable.cx()).expect("a variable is a pointer")
}

/// Whether an `OpPhi` may have this type on any target, as it may not a pointer's or a handle's.
fn is_plain_data(cx: &Context, ty: Type) -> bool {
    match *ty.data(cx) {
        TypeData::Array { element, .. } => is_plain_data(cx, element),
        TypeData::Struct(_) | TypeData::NamedStruct(_) => {
            let count = types::member_count(cx, ty).unwrap_or(0);
            let mut members = (0..count).map(|member| types::member_type(cx, ty, member));
            count > 0 && members.all(|member| member.is_some_and(|ty| is_plain_data(cx, ty)))
        }
        TypeData::Vector { .. } | TypeData::Matrix { .. } | TypeData::CoopMatrix(_) => true,
        _ => types::is_scalar(cx, ty),
    }
}

/// Whether nothing is lost with the decorations of `op`. More precision is always allowed.
fn is_bare(op: OpRef) -> bool {
    let decorations = op.attrs().as_dict(op.cx()).unwrap_or_default();
    decorations.iter().all(|entry| entry.name.as_str(op.cx()) == Some("relaxed_precision"))
}

fn access(user: OpRef, variable: Value) -> Option<VariableAccess> {
    let (access, flags) = match user.kind() {
        Load::KIND => (VariableAccess::Load, Load(user).memory_access()),
        Store::KIND if Store(user).value() != variable => {
            (VariableAccess::Store(1), Store(user).memory_access())
        }
        _ => return None,
    };
    let is_volatile = flags.is_some_and(|flags| flags.0 & MemoryAccess::Volatile.0 != 0);
    (!is_volatile && is_bare(user)).then_some(access)
}

fn part_used(user: OpRef, variable: Value) -> Option<u64> {
    let cx = user.cx();
    let whole = user.body.defined_by::<Variable>(variable)?;
    let ty = pointee_of(whole.0);
    let can_split = whole.initializer().is_none()
        && is_bare(whole.0)
        && is_plain_data(cx, ty)
        && !matches!(ty.data(cx), TypeData::CoopMatrix(_));
    let chain = user.cast::<AccessChain>().filter(|chain| can_split && is_bare(chain.0))?;
    let member = user.body.constant(*chain.indices().first()?)?.as_bits(cx)?;
    (member < types::member_count(cx, ty)?.into() && stays_inside(chain.0)).then_some(member)
}

/// Whether the pointer that `chain` gives is never stepped or cast, which could reach a neighbour.
fn stays_inside(chain: OpRef) -> bool {
    let mut pointers = SmallVec::<[Value; 4]>::from_elem(chain.result(0), 1);
    while let Some(pointer) = pointers.pop() {
        for user in chain.body.users(pointer) {
            match user.kind() {
                AccessChain::KIND => pointers.push(user.result(0)),
                Load::KIND => {}
                Store::KIND if Store(user).value() != pointer => {}
                _ => return false,
            }
        }
    }
    true
}
