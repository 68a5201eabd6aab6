//! Arithmetic that SPIR-V or the target lacks, in terms of what it has.

mod complex;
mod expand;
mod functions;
mod loops;
mod narrow;
mod num;

use spirel_ir::{Body, Type};

pub(crate) use self::complex::expand_complex;
pub(crate) use self::expand::expand_math;
pub use self::narrow::NativeWidths;
pub(crate) use self::narrow::widen;

/// Gives each value the type that `convert` makes of its own. Returns the old types, if any differs.
fn retype(body: &mut Body, convert: impl Fn(Type) -> Type) -> Option<Vec<Type>> {
    let is_common = |ty| matches!(ty, Type::INDEX | Type::F32 | Type::I32 | Type::I1);
    body.values().map(|value| body.ty(value)).find(|&ty| !is_common(ty) && convert(ty) != ty)?;
    let original: Vec<_> = body.values().map(|value| body.ty(value)).collect();
    body.values().zip(&original).for_each(|(value, &ty)| body.set_type(value, convert(ty)));
    Some(original)
}
