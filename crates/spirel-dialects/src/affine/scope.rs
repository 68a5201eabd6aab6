//! Which values may be the dimensions and the symbols of an affine op.

use spirel_ir::BlockRef;
use spirel_ir::prelude::*;

use super::{Apply, DelinearizeIndex, For, LinearizeIndex, Parallel};
use crate::rules::check_count;
use crate::{Mixed, memref};

/// How many definitions are followed from one operand. What lies further is given the benefit of
/// the doubt, which keeps the time for a function linear.
const REACH: u32 = 32;

/// What a value may be used as. Each may also be used as the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// It is the same throughout the nearest function or launch.
    Symbol,
    /// It depends on induction variables too.
    Dimension,
    Neither,
}

fn ops_around(block: BlockRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    std::iter::successors(block.parent(), |op| op.parent())
}

/// The role that `value` can have in `block`.
fn role_of(block: BlockRef, value: Value) -> Role {
    let scope = ops_around(block).find(|outer| outer.has(AffineScope)).map(|scope| scope.id);
    Search { body: block.body, scope, reach: REACH }.role(value)
}

/// Whether the affine ops in `block` may use `value` as a dimension.
pub fn is_dimension(block: BlockRef, value: Value) -> bool {
    role_of(block, value) <= Role::Dimension
}

/// Whether they may use it as a symbol.
pub fn is_symbol(block: BlockRef, value: Value) -> bool {
    role_of(block, value) == Role::Symbol
}

/// Whether they may use it as a dimension, but not as a symbol.
pub(super) fn is_only_dimension(block: BlockRef, value: Value) -> bool {
    ops_around(block).any(|outer| matches!(outer.kind(), For::KIND | Parallel::KIND))
        && role_of(block, value) == Role::Dimension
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
        let source = dim.operand(0);
        let index = self.body.constant_int(dim.operand(1));
        let size = index.and_then(|index| memref::known_size(self.body, source, index as usize));
        let mut is_fixed =
            |size: Mixed| size.as_dynamic().is_none_or(|size| self.role(size) == Role::Symbol);
        if size.is_some_and(&mut is_fixed) || self.is_top_level(source) {
            Role::Symbol
        } else {
            Role::Neither
        }
    }
}

/// Checks the operands of a map or a set that takes so many dimensions and symbols.
pub(super) fn check_inputs(op: OpRef, inputs: &[Value], dims: u32, symbols: u32) -> Result {
    check_count(op, "dimensions and symbols", inputs.len(), (dims + symbols) as usize)?;
    for (at, &input) in (0..).zip(inputs) {
        let (allowed, rule) = if at < dims {
            (Role::Dimension, "a dimension: an affine function of induction variables and symbols")
        } else {
            (Role::Symbol, "a symbol: the same throughout its function")
        };
        ensure!(
            op.block().is_none_or(|block| role_of(block, input) <= allowed),
            op,
            "needs input {at} of its map or set to be {rule}"
        );
    }
    Ok(())
}
