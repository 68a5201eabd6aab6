//! Checks that ops of several families share.

use spirel_ir::grammar::{MemoryAccess, MemorySemantics};
use spirel_ir::prelude::*;

use crate::types;

/// Checks that `found`, the type of what `role` names, is `wanted`.
#[inline]
pub(crate) fn expect_type(op: OpRef, role: &str, wanted: Type, found: Type) -> Result {
    ensure!(
        wanted == found,
        op,
        "needs {} as {role}, not {}",
        op.cx().show(wanted),
        op.cx().show(found)
    );
    Ok(())
}

/// Checks that `found`, the number of `what`, is `wanted`.
pub(crate) fn expect_count(op: OpRef, what: &str, wanted: u32, found: u32) -> Result {
    ensure!(wanted == found, op, "needs the number of {what} to be {wanted}, not {found}");
    Ok(())
}

/// The function or graph that `op` is in.
#[inline]
pub(crate) fn enclosing_function<'a>(v: &'a Verifier, op: OpRef<'a>) -> Result<OpRef<'a>> {
    let is_scope = |outer: &OpRef| outer.has(FunctionLike) || outer.has(HoldsSymbols);
    // Such an op is isolated, so none lies between `op` and the owner of its body.
    let scope = v.owner().filter(is_scope).or_else(|| v.ancestors(op).find(is_scope));
    scope.filter(|scope| scope.has(FunctionLike)).ok_or_else(|| op.error("must be in a function"))
}

pub(crate) fn in_function(v: &Verifier, op: OpRef) -> Result {
    enclosing_function(v, op).map(drop)
}

pub(crate) fn in_module(v: &Verifier, op: OpRef) -> Result {
    let fits = v.parent(op).is_some_and(|parent| parent.has(HoldsSymbols));
    ensure!(fits, op, "must be directly in a module");
    Ok(())
}

/// The op of kind `V` that is called `name`; `what` is the name of that kind.
pub(crate) fn symbol<'a, V: View<'a>>(
    v: &Verifier<'a>,
    op: OpRef,
    name: Attr,
    what: &str,
) -> Result<V> {
    let found = v.lookup(&[name]).and_then(OpRef::cast);
    found.ok_or_else(|| {
        op.error(format!("names `{}`, which is no `{what}` here", v.cx.show_symbol(name)))
    })
}

/// Checks that all operands and results are scalars, or vectors or matrices of one size.
pub(crate) fn same_shape(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let first = op.operand_type(0);
    let shape = |ty| {
        let matrix = types::group_matrix(cx, ty).map(|(matrix, _)| (matrix.rows, matrix.columns));
        (types::component_count(cx, ty), matrix)
    };
    match op
        .operand_types()
        .chain(op.result_types())
        .find(|&ty| ty != first && shape(ty) != shape(first))
    {
        Some(odd) => Err(op.error(format!(
            "needs one shape, but has {} and {}",
            cx.show(first),
            cx.show(odd)
        ))),
        None => Ok(()),
    }
}

/// Checks that each memory semantics among the properties asks for at most one ordering.
pub(crate) fn single_ordering(v: &Verifier, op: OpRef) -> Result {
    use MemorySemantics as Semantics;
    let orderings = Semantics::Acquire
        | Semantics::Release
        | Semantics::AcquireRelease
        | Semantics::SequentiallyConsistent;
    let mut all = op.props().iter().filter_map(|attr| attr.as_ref()?.as_enum::<Semantics>(v.cx));
    ensure!(
        all.all(|semantics| (semantics.0 & orderings.0).count_ones() <= 1),
        op,
        "may have only one of `Acquire`, `Release`, `AcquireRelease` and `SequentiallyConsistent`"
    );
    Ok(())
}

/// Checks that an access states an alignment exactly if it is `Aligned`.
pub(crate) fn check_alignment(
    op: OpRef,
    access: Option<MemoryAccess>,
    bytes: Option<u32>,
) -> Result {
    let is_aligned = access.is_some_and(|access| access.contains(MemoryAccess::Aligned));
    ensure!(!is_aligned || bytes.is_some(), op, "has an `Aligned` access, but no alignment");
    ensure!(is_aligned || bytes.is_none(), op, "has an alignment, but its access is not `Aligned`");
    Ok(())
}

/// Whether `value` is fixed by the time that a pipeline is made.
pub(crate) fn is_constant(body: &Body, value: Value) -> bool {
    use crate::{
        Constant, EXTConstantCompositeReplicate as Replicate, ReferenceOf, SpecConstantOperation,
    };
    let kind = body.defining_op(value).map(OpRef::kind);
    matches!(
        kind,
        Some(Constant::KIND | Replicate::KIND | ReferenceOf::KIND | SpecConstantOperation::KIND)
    )
}
