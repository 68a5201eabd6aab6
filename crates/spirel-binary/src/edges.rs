//! The edges of the three branch ops, seen alike.

use spirel_ir::prelude::*;
use spirel_spirv as spirv;

/// The values that a branch passes to each of its successors, in time that is linear in all.
pub fn passed_values(op: OpRef<'_>) -> impl Iterator<Item = &[Value]> {
    let mut rest = &op.operands()[usize::from(op.kind() != spirv::Branch::KIND)..];
    op.successors().iter().map(move |&target| {
        rest.split_off(..op.body.block(target).arguments().len()).unwrap_or_default()
    })
}
