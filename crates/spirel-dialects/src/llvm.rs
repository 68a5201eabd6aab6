//! The two ops of the `llvm` dialect that front ends use for a value that does not matter.

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

pub static DIALECT: Dialect =
    Dialect { families: &[LLVM], is_partial: true, ..Dialect::named("llvm") };

ops! {
    family LLVM;

    shape {
        results { result: ANY }
        with { traits: [Pure], syntax: "attr-dict `:` type($result)" }
    }
    /// Any value of its type.
    op Undef = "llvm.mlir.undef";
    /// A value that nothing may depend on.
    op Poison = "llvm.mlir.poison";
}
