//! The `tensor` dialect: arrays that are values.

mod create;
mod element;
mod gather;
mod reshape;
mod slice;

use spirel_ir::Dialect;

pub use self::{create::*, element::*, gather::*, reshape::*, slice::*};

pub static DIALECT: Dialect = Dialect {
    families: &[CREATE, ELEMENTS, GATHER, RESHAPE, SLICE],
    constant: Some(crate::arith::materialize),
    renamed: &[("tensor.pack", "`linalg.pack`"), ("tensor.unpack", "`linalg.unpack`")],
    ..Dialect::named("tensor")
};
