//! The `arith` dialect: constants, and arithmetic on integers and floats.

mod attrs;
mod cast;
mod compare;
mod constant;
mod float;
mod fold;
mod integer;

use spirel_ir::Dialect;
use spirel_ir::def::Enumeration;

pub(crate) use self::fold::{Number, evaluate, integer_binary};
pub use self::{attrs::*, cast::*, compare::*, constant::*, float::*, integer::*};

pub static DIALECT: Dialect = Dialect {
    families: &[CONSTANT, INTEGER, FLOAT_ARITHMETIC, COMPARE, CAST],
    enums: &[FastMath::DEF, Overflow::DEF],
    constant: Some(materialize),
    renamed: &[("arith.maxf", "`arith.maximumf`"), ("arith.minf", "`arith.minimumf`")],
    ..Dialect::named("arith")
};
