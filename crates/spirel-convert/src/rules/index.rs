//! The `index` dialect.

use spirel_dialects::arith::CmpIPredicate;
use spirel_dialects::index;
use spirel_ir::def::Enumeration;

use super::{casts, compare};
use crate::driver::{Replacement, Table};
use crate::prelude::*;
use crate::types::width;

pub static INDEX: Table = Table::new(lower);

fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    if let Some(kind) = Binary::of_index(op.kind()) {
        lw.check_types(op)?;
        return lw.binary(op, kind).into_values();
    }
    rules! { lw, op,
        index::Constant => lw.convert_constant(lw.index_type(), lw.cx.int(Type::INDEX, op.value())),
        index::BoolConstant => lw.int(Type::I1, op.value().into()),
        index::SizeOf => lw.int(lw.index_type(), width(lw.cx, lw.index_type()).into()),
        index::CastS => casts::resize(lw, *op, op.input(), Extension::Sign),
        index::CastU => casts::resize(lw, *op, op.input(), Extension::Zero),
        index::Cmp => {
            // The two dialects number their predicates alike.
            let predicate = CmpIPredicate::from_bits(op.pred().bits());
            compare::integers(lw, predicate, op.lhs(), op.rhs())
        },
    }
}
