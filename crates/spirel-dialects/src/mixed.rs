//! Building and checking lists such as `[%i, 4]`.

use spirel_ir::prelude::*;
pub use spirel_ir::{Mixed, MixedList};

use crate::rules::{check_count, count_dynamic};

/// Makes a [`Mixed`] into a value, which takes the `arith` dialect.
pub trait ToValue {
    /// Its operand, or a new `index` constant.
    fn to_value(self, b: &mut Builder) -> Value;
}

impl ToValue for Mixed {
    fn to_value(self, b: &mut Builder) -> Value {
        match self {
            Self::Static(number) => crate::arith::int_constant(b, Type::INDEX, number),
            Self::Dynamic(value) => value,
        }
    }
}

/// Checks that a list has an operand for each entry that is not a constant.
pub(crate) fn check_list(op: OpRef, what: &str, constants: &[i64], operands: &[Value]) -> Result {
    let wanted = count_dynamic(constants);
    if operands.len() == wanted {
        Ok(())
    } else {
        check_count(op, &format!("operands for its {what}"), operands.len(), wanted)
    }
}
