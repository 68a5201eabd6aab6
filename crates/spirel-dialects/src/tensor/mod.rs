//! The `tensor` dialect: arrays that are values.

mod create;
mod element;
mod reshape;
mod slice;

use spirel_ir::Dialect;

pub use self::{create::*, element::*, reshape::*, slice::*};

pub static DIALECT: Dialect = Dialect {
    families: &[CREATE, ELEMENTS, RESHAPE, SLICE],
    constant: Some(crate::arith::materialize),
    ..Dialect::named("tensor")
};
