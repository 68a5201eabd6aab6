//! Removing the casts that partial conversions have left.

use smallvec::SmallVec;
use spirel_ir::builtin::UnrealizedCast;
use spirel_ir::pass::Pass;
use spirel_ir::{Body, Value};

pub static RECONCILE_CASTS: Pass = Pass::new(
    "reconcile-unrealized-casts",
    "Removes each chain of `builtin.unrealized_conversion_cast`s that ends at the types it began with, and those that are unused.",
    |run| {
        run.body().for_each_body(&|_, body| {
            reconcile(body);
            Ok(())
        })
    },
);

fn reconcile(body: &mut Body) {
    let mut casts = body.all_ops();
    casts.retain(|&op| body.op(op).kind() == UnrealizedCast::KIND);
    for &cast in &casts {
        let originals = UnrealizedCast(body.op(cast)).originals();
        let Some(originals) = originals.map(SmallVec::<[Value; 4]>::from_slice) else { continue };
        for (result, original) in body.op(cast).results().zip(originals) {
            body.replace_uses(result, original);
        }
    }
    // One that goes may have been the last user of others.
    while let Some(cast) = casts.pop() {
        let op = body.op(cast);
        if op.is_attached() && !op.is_used() {
            let sources = op.operands().iter().filter_map(|&input| body.defined_by(input));
            casts.extend(sources.map(|source: UnrealizedCast| source.id));
            body.erase(cast);
        }
    }
}
