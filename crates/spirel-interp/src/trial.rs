//! What lets two runs of a program be compared.

use spirel_ir::Loc;

use crate::Number;

/// How a run settles what the program leaves open. Whatever changes with it cannot be relied on.
#[derive(Clone, Copy, Default)]
pub struct Variation {
    /// The byte that fills undefined values, if it is not 0.
    pub fill: Option<u8>,
    /// Whether each step of a linalg sum errs upwards by a unit in the last place. That is more
    /// than another order of the sum, or a fused multiply-add, could change.
    pub inflates_sums: bool,
}

/// The numbers that one op of host code has printed.
pub struct Printed {
    pub loc: Loc,
    pub number: Number,
    pub numbers: Vec<i64>,
}
