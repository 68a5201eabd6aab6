//! Ops and a type for all of SPIR-V that MLIR lacks. `docs/binaries.md` defines their text form.
//!
//! Each holds the number of an instruction and a list of arguments, which the grammar gives their
//! meaning. So a newer grammar needs no new declaration.

mod arguments;
mod decorations;
mod instruction;
mod ops;
mod syntax;

pub(crate) use self::arguments::word_of;
pub use self::arguments::{Expected, Piece, encode_arguments, enumerant_argument, scalar_words};
pub use self::decorations::{ARGUMENT_DECORATIONS, decoration_uses};
pub use self::instruction::{InstructionId, inputs};
pub use self::ops::{Alias, AnyOp, AnyType, Declare, EXTENDED, Exit, arguments_of, call_opencl};
