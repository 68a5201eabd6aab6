//! `scf.forall` as `scf.parallel`.

use spirel_dialects::scf;
use spirel_ir::pass::Pass;
use spirel_ir::{Builder, Op, Result, ensure};
use spirel_tensor::to_parallel;

pub static FORALL_TO_PARALLEL: Pass = Pass::new(
    "scf-forall-to-parallel",
    "Makes an `scf.parallel` of each `scf.forall`, which must share no tensor.",
    |run| {
        run.rewrite_each(
            |op| op.kind() == scf::Forall::KIND,
            |b, op| forall_to_parallel(b, op).map(drop),
        )
    },
);

/// Returns the new loop. One with no dimension runs once, and so leaves none.
pub(super) fn forall_to_parallel(b: &mut Builder, op: Op) -> Result<Option<Op>> {
    let forall = scf::Forall(b.op(op));
    ensure!(
        forall.shared_outs().is_empty(),
        forall,
        "shares tensors; run `one-shot-bufferize` first"
    );
    if forall.induction_vars().is_empty() {
        let block = forall.contents().block();
        let terminator = block.last().expect("a block has a terminator").id;
        let block = block.id;
        b.erase(terminator);
        b.body.inline_block(block, b.position, &[]);
        b.erase(op);
        return Ok(None);
    }
    let mapping = forall.attr("mapping");
    let parallel = to_parallel(b, op);
    b.set_attr(parallel, "mapping", mapping);
    Ok(Some(parallel))
}
