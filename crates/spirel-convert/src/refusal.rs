//! Why an op was not converted.

use spirel_ir::{Diagnostic, OpRef, Value};

pub type Lowered<T = Value> = Result<T, Refusal>;

#[derive(Debug)]
pub enum Refusal {
    NoRule,
    /// There is a rule, but it does not apply here, and it has built nothing.
    Because(String),
    /// An op in one of its regions has ended the conversion.
    Inner(Diagnostic),
}

/// Returns a [`Refusal`] that says why.
macro_rules! refuse {
    ($($reason:tt)+) => {
        return Err($crate::refusal::Refusal::Because(format!($($reason)+)))
    };
}
pub(crate) use refuse;

impl Refusal {
    /// The error for an op that had to be converted.
    pub fn at(self, op: OpRef) -> Diagnostic {
        match self {
            Self::NoRule => op.error("has no counterpart in SPIR-V"),
            Self::Because(reason) => op.error(format!("cannot be converted to SPIR-V: {reason}")),
            Self::Inner(error) => error,
        }
    }
}

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Self {
        Self::Inner(error)
    }
}
