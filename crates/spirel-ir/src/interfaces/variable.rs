//! Ops that give memory which only their own function can reach, and so may become values.

use crate::{Builder, Op, OpRef, Type, Value};

/// A plain read or write of all that a variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VariableAccess {
    /// Its result is what the variable holds.
    Load,
    /// It stores its operand of this number.
    Store(usize),
}

/// The op's only result is the variable. Each `user` has that among its operands.
pub struct LocalVariable {
    /// The type of what it holds, if that can be one value.
    pub value_type: fn(OpRef) -> Option<Type>,
    /// Builds what it holds before any store.
    pub initial_value: fn(&mut Builder, Op) -> Value,
    /// What `user` does, if it only loads or stores that value.
    pub access: fn(user: OpRef, variable: Value) -> Option<VariableAccess>,
    /// The number of the one part that `user` keeps to, if the variable has parts.
    pub part_used: fn(user: OpRef, variable: Value) -> Option<u64>,
    /// Builds a variable for that part alone.
    pub build_part: fn(&mut Builder, variable: Op, part: u64) -> Value,
    /// Has `user`, which the builder stands before, use such a variable.
    pub redirect: fn(&mut Builder, user: Op, part: Value),
}
