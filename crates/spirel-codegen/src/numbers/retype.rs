//! Changing the types of values in place.

use spirel_ir::{Body, Type};

/// Whether any value has a type that is `wanted`, which none of the most frequent types may be.
pub(crate) fn has_type(body: &Body, wanted: impl Fn(Type) -> bool) -> bool {
    // Most kernels have nothing to change, and should find that out with no look into a type.
    let is_common = |ty| matches!(ty, Type::INDEX | Type::F32 | Type::I32 | Type::I1);
    body.values().map(|value| body.ty(value)).any(|ty| !is_common(ty) && wanted(ty))
}

/// Gives each value the type that `convert` makes of its own. If any type changes, returns the
/// old ones, by the index of the value.
pub(crate) fn retype(body: &mut Body, convert: impl Fn(Type) -> Type) -> Option<Vec<Type>> {
    if !has_type(body, |ty| convert(ty) != ty) {
        return None;
    }
    let original: Vec<_> = body.values().map(|value| body.ty(value)).collect();
    for (value, &ty) in body.values().zip(&original) {
        body.set_type(value, convert(ty));
    }
    Some(original)
}
