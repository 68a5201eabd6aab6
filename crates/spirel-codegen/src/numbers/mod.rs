//! Arithmetic that SPIR-V or the target lacks, in terms of what it has.
//!
//! Integers of up to 32 bits need nothing here: the conversion to SPIR-V emulates them.

mod complex;
mod expand;
mod floats;
mod halves;
mod promote;
mod retype;
mod wide;
mod widths;
mod zeros;

pub(crate) use self::complex::expand_complex;
pub(crate) use self::expand::expand_math;
pub(crate) use self::floats::{demote_doubles, emulate_narrow_floats};
pub(crate) use self::halves::round_halves;
pub(crate) use self::promote::{EMULATE_UNSUPPORTED_FLOATS, EXTEND_MATH};
pub(crate) use self::retype::retype;
pub(crate) use self::wide::{EMULATE_WIDE_INT, emulate_wide_integers};
pub(crate) use self::widths::Widths;
pub(crate) use self::zeros::hide_zeros;
