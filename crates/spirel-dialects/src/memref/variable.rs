//! `memref.alloca` as a variable, whose parts are its elements.

use spirel_ir::affine::AffineMap;
use spirel_ir::interfaces::{Access, Footprint, LocalVariable, VariableAccess};
use spirel_ir::prelude::*;
use spirel_ir::types::{MemRefType, Shape};

use super::{Alloca, memref_of};
use crate::ub;

pub(super) static ALLOCA: LocalVariable = LocalVariable {
    value_type: |op| {
        let has_one = op.result_type().element_count(op.cx()) == Some(1);
        private_type(op, op.result(0)).filter(|_| has_one).map(|ty| ty.element)
    },
    initial_value: |b, op| ub::poison(b, memref_of(b.op(op), b.op(op).result(0)).element),
    access: |user, variable| {
        element_access(user, variable)?;
        match (user.has(Reads), user.has(Writes)) {
            (true, false) => Some(VariableAccess::Load),
            // The stored value is the operand before the memref. A prefetch has none.
            (false, true) if user.operand(0) != variable => Some(VariableAccess::Store(0)),
            _ => None,
        }
    },
    part_used: element_number,
    build_part: |b, op, _| {
        let whole = b.op(op).result_type().as_memref(b.cx).expect("it gives a memref");
        Alloca::build(b, b.cx.memref_type(&[], whole.element, None, whole.space), &[], &[])
    },
    redirect: |b, user, part| {
        let access = b.op(user).as_access().expect("only an access keeps to one element");
        let has_map = access.access_map().is_some();
        access.def.redirect(b, user, part, &[]);
        if has_map {
            let empty = b.cx.map_attr(AffineMap::default());
            b.set_attr(user, "map", Some(empty));
        }
    },
};

/// None if other threads may share the memory, or two indices may be one element.
fn private_type(op: OpRef<'_>, variable: Value) -> Option<&MemRefType> {
    use crate::gpu::AddressSpace;
    use spirel_ir::grammar::StorageClass;
    let cx = op.cx();
    let is_private = |space: Attr| {
        space.as_enum(cx) == Some(AddressSpace::Private)
            || space.as_enum(cx) == Some(StorageClass::Function)
    };
    Some(memref_of(op, variable)).filter(|ty| {
        ty.layout.is_none() && ty.has_static_shape() && ty.space.is_none_or(is_private)
    })
}

/// The access of `user`, if all that it does with `variable` is to touch one element.
fn element_access(user: OpRef<'_>, variable: Value) -> Option<Access<'_>> {
    let uses = user.operands().iter().filter(|&&operand| operand == variable).count();
    user.as_access().filter(|access| {
        uses == 1
            && access.memref() == variable
            && matches!(access.def.footprint, Footprint::Element)
    })
}

/// The place in row-major order of the element that `user` touches, if its indices are constant.
fn element_number(user: OpRef, variable: Value) -> Option<u64> {
    let ty = private_type(user, variable).filter(|ty| ty.rank() > 0)?;
    let access = element_access(user, variable)?;
    let inputs = access.indices().iter().map(|&input| user.body.constant_int(input));
    let mut indices: Shape = inputs.collect::<Option<_>>()?;
    if let Some(map) = access.access_map() {
        let (dims, symbols) = indices.split_at(map.dims as usize);
        let results = map.results.iter().map(|result| result.evaluate(user.cx(), dims, symbols));
        indices = results.collect::<Option<_>>()?;
    }
    indices.iter().zip(&ty.shape).try_fold(0_u64, |number, (&index, &size)| {
        (0..size).contains(&index).then_some(())?;
        number.checked_mul(size as u64)?.checked_add(index as u64)
    })
}
