//! The passes that know interfaces, and no dialect.
//!
//! Internal to spirel: its API may change in any release.

mod canonicalize;
mod inline;
mod simplify;
mod symbol_dce;

use spirel_ir::pass::Pass;

pub use self::inline::inline_calls;
pub use self::simplify::Simplify;

/// Every pass of this crate.
pub static PASSES: &[&Pass] = &[
    &canonicalize::CANONICALIZE,
    &simplify::CSE,
    &simplify::LICM,
    &inline::INLINE,
    &symbol_dce::SYMBOL_DCE,
];
