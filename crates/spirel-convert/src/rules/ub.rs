//! The `ub` dialect.

use spirel_dialects::ub;

use crate::driver::Table;
use crate::prelude::*;

pub static UB: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    rules! { lw, op,
        ub::Poison => lw.one_to_one(*op, spirv::Undef::DEF),
        ub::Unreachable => { spirv::Unreachable::build(lw); },
    }
}
