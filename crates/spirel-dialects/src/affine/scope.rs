//! Which values may be the dimensions and the symbols of an affine op.

use spirel_ir::prelude::*;

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};
use crate::memref;
use crate::rules::check_count;

/// How many definitions are followed from one operand. What lies further is given the benefit of
/// the doubt, which keeps the time for a function linear.
const REACH: u32 = 32;

/// What a value may be used as. Each may also be used as the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// It is the same throughout the nearest function or launch.
    Symbol,
    /// It depends on induction variables too.
    Dimension,
    Neither,
}

/// The role that `value` can have as an operand of `user`.
pub(super) fn role_of(user: OpRef, value: Value) -> Role {
    let scope = user.ancestors().find(|outer| outer.has(AffineScope)).map(|scope| scope.id);
    Search { body: user.body, scope, reach: REACH }.role(value)
}

struct Search<'a> {
    body: &'a Body,
    /// None for the op that owns the body.
    scope: Option<Op>,
    reach: u32,
}

impl Search<'_> {
    /// Whether it is defined directly in the scope, or outside it.
    fn is_top_level(&self, value: Value) -> bool {
        let Some(parent) = self.body.defining_block(value).and_then(|block| block.parent()) else {
            return true;
        };
        self.scope.is_some_and(|scope| parent.ancestors().all(|outer| outer.id != scope))
    }

    fn role(&mut self, value: Value) -> Role {
        if self.reach == 0 || self.is_top_level(value) {
            return Role::Symbol;
        }
        self.reach -= 1;
        let Some(op) = self.body.defining_op(value) else {
            let owner =
                self.body.defining_block(value).and_then(|block| block.parent()).map(OpRef::kind);
            let counts = owner == Some(Parallel::KIND)
                || owner == Some(For::KIND) && self.body.position(value) == 0;
            return if counts { Role::Dimension } else { Role::Neither };
        };
        match op.kind() {
            Apply::KIND | DelinearizeIndex::KIND | LinearizeIndex::KIND => {
                self.widest(op.operands())
            }
            memref::Dim::KIND => self.role_of_size(op),
            _ if op.has(NoEffect) && self.widest(op.operands()) == Role::Symbol => Role::Symbol,
            _ => Role::Neither,
        }
    }

    fn widest(&mut self, values: &[Value]) -> Role {
        values.iter().map(|&value| self.role(value)).max().unwrap_or(Role::Symbol)
    }

    /// The role of the result of `memref.dim`.
    fn role_of_size(&mut self, dim: OpRef) -> Role {
        let (source, index) = (dim.operand(0), self.body.constant_int(dim.operand(1)));
        if self.is_top_level(source) {
            return Role::Symbol;
        }
        let (Some(maker), Some(index)) = (self.body.defining_op(source), index) else {
            return Role::Neither;
        };
        let sizes = match maker.kind() {
            memref::Alloc::KIND => memref::Alloc(maker).dynamic_sizes(),
            memref::ViewOp::KIND => memref::ViewOp(maker).sizes(),
            memref::SubView::KIND => memref::SubView(maker).sizes(),
            _ => return Role::Neither,
        };
        let size =
            crate::Mixed::list(crate::shape_of(dim, source), sizes).get(index as usize).copied();
        match size.map(|size| size.as_dynamic().map_or(Role::Symbol, |size| self.role(size))) {
            Some(Role::Symbol) => Role::Symbol,
            _ => Role::Neither,
        }
    }
}

/// Checks the operands of a map or a set that takes so many dimensions and symbols.
pub(super) fn check_inputs(op: OpRef, inputs: &[Value], dims: u32, symbols: u32) -> Result {
    check_count(op, "dimensions and symbols", inputs.len(), (dims + symbols) as usize)?;
    for (at, &input) in (0..).zip(inputs) {
        let (allowed, rule) = match at < dims {
            true => (
                Role::Dimension,
                "a dimension: an affine function of induction variables and symbols",
            ),
            false => (Role::Symbol, "a symbol: the same throughout its function"),
        };
        ensure!(
            role_of(op, input) <= allowed,
            op,
            "needs input {at} of its map or set to be {rule}"
        );
    }
    Ok(())
}
