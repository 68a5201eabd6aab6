//! The rules, by source dialect. A rule builds the replacement of one op, or refuses.

mod arith;
mod casts;
mod compare;
mod control;
pub mod gpu;
mod math;
pub mod memref;
mod scf;
mod small;
mod vector;

use spirel_dialects::ub;

use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    Arith,
    MemRef,
    Math,
    Vector,
    Scf,
    Gpu,
    Index,
    Ub,
    Func,
    Cf,
    Complex,
    Tensor,
}

impl Dialect {
    /// The most frequent first, since rules are tried in this order.
    pub const ALL: &[Self] = {
        use Dialect::*;
        &[Arith, MemRef, Math, Vector, Scf, Gpu, Index, Ub, Func, Cf, Complex, Tensor]
    };
}

pub fn lower(lw: &mut Lowering, op: OpRef) -> Lowered<Values> {
    for dialect in lw.settings.dialects {
        let lowered = match dialect {
            Dialect::Arith => arith::lower(lw, op),
            Dialect::MemRef => memref::lower(lw, op),
            Dialect::Math => math::lower(lw, op),
            Dialect::Vector => vector::lower(lw, op),
            Dialect::Scf => scf::lower(lw, op),
            Dialect::Gpu => gpu::lower(lw, op),
            Dialect::Index => small::lower_index(lw, op).map(one),
            Dialect::Ub => small::lower_ub(lw, op),
            Dialect::Func => control::lower_func(lw, op),
            Dialect::Cf => control::lower_cf(lw, op),
            Dialect::Complex => small::lower_complex(lw, op).map(one),
            Dialect::Tensor => small::lower_tensor(lw, op).map(one),
        };
        if !matches!(lowered, Err(Refusal::NoRule)) {
            return lowered;
        }
    }
    small::lower_cast(lw, op).map(one)
}

/// The constant that `op` has folded to, if the rules for its kind of constant apply.
pub fn folded_constant(lw: &mut Lowering, op: OpRef, value: Attr) -> Option<Value> {
    let is_poison = ub::PoisonAttr::get(lw.cx, value).is_some();
    let needed = match op.def().dialect() {
        _ if is_poison => Dialect::Ub,
        "index" => Dialect::Index,
        _ => Dialect::Arith,
    };
    let ty = lw.settings.dialects.contains(&needed).then(|| lw.result_type(op).ok())??;
    if is_poison { Some(lw.undef(ty)) } else { lw.convert_constant(ty, value).ok() }
}
