//! Changing the types of values in place.

use spirel_ir::{Body, Type};

/// Gives each value the type that `convert` makes of its own. If any type changes, returns the
/// old ones, by the index of the value.
pub(super) fn retype(body: &mut Body, convert: impl Fn(Type) -> Type) -> Option<Vec<Type>> {
    // Most kernels have nothing to change, and should find that out with no look into a type.
    let is_common = |ty| matches!(ty, Type::INDEX | Type::F32 | Type::I32 | Type::I1);
    let changes = |ty| !is_common(ty) && convert(ty) != ty;
    if !body.values().any(|value| changes(body.ty(value))) {
        return None;
    }
    let original: Vec<_> = body.values().map(|value| body.ty(value)).collect();
    for (value, &ty) in body.values().zip(&original) {
        body.set_type(value, convert(ty));
    }
    Some(original)
}
