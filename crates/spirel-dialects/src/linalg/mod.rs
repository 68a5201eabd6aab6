//! The `linalg` dialect: nests of loops over whole tensors or memrefs.
//!
//! Each op has a region that computes one point, and is a
//! [`Structured`](spirel_ir::interfaces::Structured) to all that use it.

mod generic;
mod named;
mod payload;
mod structured;
mod syntax;

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

pub use self::{generic::*, named::*};

enums! {
    /// Whether the iterations of a loop write different elements.
    enum IteratorType = "linalg.iterator_type", Bracketed { Parallel = "parallel" 0, Reduction = "reduction" 1 }

    /// How a named op converts its inputs to the type of its output.
    enum TypeFn = "linalg.type_fn", Bracketed { Signed = "cast_signed" 0, Unsigned = "cast_unsigned" 1 }
}

pub static DIALECT: Dialect = Dialect {
    families: &[GENERIC, NAMED],
    enums: &[IteratorType::DEF, TypeFn::DEF],
    ..Dialect::named("linalg")
};
