//! The `scf` dialect: loops and conditionals as regions.

mod branch;
mod loops;
mod parallel;
mod simplify;

use spirel_ir::Dialect;

pub use self::{branch::*, loops::*, parallel::*};

pub static DIALECT: Dialect = Dialect {
    families: &[BRANCH, LOOPS, PARALLEL],
    constant: Some(crate::arith::materialize),
    renamed: &[("scf.foreach_thread", "`scf.forall`")],
    ..Dialect::named("scf")
};
