//! The edges of the three branch ops, seen alike.

use smallvec::SmallVec;
use spirel_ir::prelude::*;
use spirel_spirv as spirv;

/// The values that a branch passes to each of its successors, in time that is linear in all.
pub fn passed_values(op: OpRef<'_>) -> impl Iterator<Item = &[Value]> {
    let mut rest = &op.operands()[usize::from(op.kind() != spirv::Branch::KIND)..];
    op.successors().iter().map(move |&target| {
        rest.split_off(..op.body.block(target).arguments().len()).unwrap_or_default()
    })
}

pub type Values = SmallVec<[Value; 4]>;

/// Gives a branch these successors, each with the values that it is passed. `selector` is the
/// condition or the value switched on.
pub fn set_edges(
    cx: &Context,
    state: &mut OpState,
    selector: Option<Value>,
    edges: &[(Block, Values)],
) {
    state.operands =
        selector.into_iter().chain(edges.iter().flat_map(|edge| edge.1.iter().copied())).collect();
    state.successors = edges.iter().map(|edge| edge.0).collect();
    if let (Some(_), [first, others @ ..]) = (selector, edges) {
        let first = first.1.len() as u32;
        state.segments = SmallVec::from_slice(&[1, first, state.operands.len() as u32 - 1 - first]);
        if state.def.kind == spirv::Switch::KIND {
            let lengths: Vec<_> = others.iter().map(|edge| edge.1.len() as i64).collect();
            state.set_named(cx, "case_operand_segments", cx.dense_array(Type::I32, &lengths));
        }
    }
}

/// Adds a branch with no properties: a conditional one if it has a condition.
pub fn branch(b: &mut Builder, condition: Option<Value>, edges: &[(Block, Values)]) -> Op {
    let def = if condition.is_some() { spirv::BranchConditional::DEF } else { spirv::Branch::DEF };
    let mut state = OpState::new(def, b.loc);
    set_edges(b.cx, &mut state, condition, edges);
    b.insert(&mut state)
}
