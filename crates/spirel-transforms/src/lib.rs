//! The passes that know interfaces, and no dialect.
//!
//! Internal to spirel: its API may change in any release.

mod canonicalize;
mod casts;
mod debug_info;
mod inline;
mod mem2reg;
mod sccp;
mod simplify;
mod sroa;
mod symbol_dce;

use spirel_ir::pass::Pass;

pub use self::canonicalize::canonicalize;
pub use self::inline::inline_calls;
pub use self::simplify::Simplify;

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &canonicalize::CANONICALIZE,
    &simplify::CSE,
    &simplify::LICM,
    &inline::INLINE,
    &symbol_dce::SYMBOL_DCE,
    &mem2reg::MEM2REG,
    &sroa::SROA,
    &sccp::SCCP,
    &debug_info::STRIP_DEBUG_INFO,
    &casts::RECONCILE_CASTS,
];
