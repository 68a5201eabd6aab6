//! The `affine` dialect: loops, conditions and accesses whose indices are affine maps of values.

mod access;
mod apply;
mod compose;
mod control;
mod lower;
mod parallel;
mod scope;

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

pub use self::compose::{compose, split_position};
pub use self::lower::{LOWER_AFFINE, evaluate_map, lower_affine};
pub use self::scope::{is_dimension, is_symbol};
pub use self::{access::*, apply::*, control::*, parallel::*};
use crate::syntax::{Values, parse_indices};

pub static DIALECT: Dialect = Dialect {
    families: &[ACCESS, APPLY, CONTROL, PARALLEL],
    constant: Some(crate::arith::materialize),
    ..Dialect::named("affine")
};

/// `(dimensions)[symbols]`, for a map or a set that takes so many of each.
fn parse_inputs(p: &mut Parser, dims: u32, symbols: u32) -> Result<Values> {
    let loc = p.loc();
    let mut inputs = parse_indices(p, "(", ")")?;
    ensure!(
        inputs.len() == dims as usize,
        loc,
        "expected {dims} dimensions, but found {}",
        inputs.len()
    );
    if p.at("[") {
        inputs.extend(parse_indices(p, "[", "]")?);
    }
    let found = inputs.len() - dims as usize;
    ensure!(found == symbols as usize, loc, "expected {symbols} symbols, but found {found}");
    Ok(inputs)
}

/// `#map(dimensions)[symbols]`.
fn parse_applied_map(p: &mut Parser) -> Result<(Attr, Values)> {
    let cx = p.cx;
    let loc = p.loc();
    let attr = p.attr()?;
    let map = attr.as_map(cx);
    let map = map
        .ok_or_else(|| loc.error(format!("expected an affine map, but found {}", cx.show(attr))))?;
    Ok((attr, parse_inputs(p, map.dims, map.symbols)?))
}

/// A map or a set, and then `(dimensions)[symbols]`.
fn print_applied(p: &mut Printer, attr: Attr, dims: u32, inputs: &[Value]) {
    let (dims, symbols) = inputs.split_at(dims as usize);
    p.attr(attr).text("(").values(dims).text(")");
    if !symbols.is_empty() {
        p.text("[").values(symbols).text("]");
    }
}
