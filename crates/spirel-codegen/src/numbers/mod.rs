//! Arithmetic that SPIR-V or the target lacks, in terms of what it has.
//!
//! Integers of any width need nothing here: the conversion to SPIR-V emulates them.

mod bfloat;
mod complex;
mod expand;
mod retype;

pub(crate) use self::bfloat::emulate as emulate_bfloat;
pub(crate) use self::complex::expand_complex;
pub(crate) use self::expand::expand_math;
