//! Arithmetic that SPIR-V or the target lacks, in terms of what it has.
//!
//! Integers of any width need nothing here: the conversion to SPIR-V emulates them.

mod bfloat;
mod complex;
mod expand;
mod retype;

use spirel_ir::{Body, Context};

pub(crate) use self::complex::expand_complex;
pub(crate) use self::expand::expand_math;

/// The narrow integer types that a target can compute in.
#[expect(dead_code, reason = "the conversion reads these from the target itself")]
#[derive(Clone, Copy, Debug)]
pub struct NativeWidths {
    pub int8: bool,
    pub int16: bool,
}

/// Computes in `f32` what is written in `bf16`.
pub(crate) fn widen(cx: &Context, body: &mut Body, _: NativeWidths) {
    bfloat::emulate(cx, body);
}
