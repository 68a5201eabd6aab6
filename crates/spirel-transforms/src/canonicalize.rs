//! Applying each op's own folds and simplifications.

use smallvec::SmallVec;
use spirel_ir::pass::{OptionKind, Pass, PassOption};
use spirel_ir::rewrite::rewrite_greedily;
use spirel_ir::{Body, Cfg, Context, Region, Trait};

pub static CANONICALIZE: Pass = Pass {
    options: &[
        PassOption::new(
            "region-simplify",
            OptionKind::Choice(&["disabled", "normal", "aggressive"]),
            "normal",
            "Whether blocks that are never reached are removed.",
        ),
        PassOption::new(
            "top-down",
            OptionKind::Flag,
            "true",
            "Has no effect: ops are visited in order.",
        ),
        PassOption::new(
            "max-iterations",
            OptionKind::Number,
            "10",
            "Has no effect: it runs until nothing changes.",
        ),
        PassOption::new("max-num-rewrites", OptionKind::Number, "-1", "Has no effect."),
        PassOption::new("test-convergence", OptionKind::Flag, "false", "Has no effect."),
    ],
    ..Pass::new(
        "canonicalize",
        "Folds constants, applies each op's own simplifications and removes dead ops.",
        |run| {
            let prunes = run.options.text("region-simplify") != "disabled";
            run.body().for_each_body(&|cx, body| {
                canonicalize(cx, body, prunes);
                Ok(())
            })
        },
    )
};

pub fn canonicalize(cx: &Context, body: &mut Body, prunes_blocks: bool) {
    loop {
        rewrite_greedily(cx, body, |b, op| {
            b.op(op).def().canonicalize.is_some_and(|rewrite| rewrite(b, op))
        });
        // A block that goes takes uses with it, which may leave more ops dead.
        if !prunes_blocks || !remove_unreachable_blocks(body) {
            return;
        }
    }
}

/// Says whether there were any.
fn remove_unreachable_blocks(body: &mut Body) -> bool {
    let mut regions: SmallVec<[Region; 8]> = body.roots().into();
    body.walk(&mut |op| {
        if op.has_regions() && op.nested().is_none() && !op.has(Trait::PositionalBlocks) {
            regions.extend(op.regions().map(|region| region.id));
        }
    });
    let mut unreachable = Vec::new();
    for region in regions {
        let region = body.region(region);
        if region.is_empty() || region.has_one_block() {
            continue;
        }
        let cfg = Cfg::of(region);
        let blocks = region.blocks().map(|block| block.id);
        unreachable.extend(blocks.filter(|&block| cfg.number(block).is_none()));
    }
    for &block in &unreachable {
        body.erase_block(block);
    }
    !unreachable.is_empty()
}
