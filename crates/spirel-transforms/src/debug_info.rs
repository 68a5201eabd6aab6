//! Forgetting where ops came from.

use spirel_ir::Attr;
use spirel_ir::pass::Pass;

pub static STRIP_DEBUG_INFO: Pass = Pass::new(
    "strip-debuginfo",
    "Makes every location `loc(unknown)`. Errors still name the op's line in the input.",
    |run| {
        run.module.body.for_each_body(&|cx, body| {
            body.map_locs(|loc| loc.with_attr(cx, Attr::UNKNOWN_LOCATION));
            Ok(())
        })
    },
);
