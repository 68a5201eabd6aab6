//! Changing the types of values in place.

use spirel_ir::{Body, Type};

/// Gives each value the type that `convert` makes of its own. If any type changes, returns the
/// old ones, by the index of the value.
pub(crate) fn retype(body: &mut Body, convert: impl Fn(Type) -> Type) -> Option<Vec<Type>> {
    if !body.has_type(|ty| convert(ty) != ty) {
        return None;
    }
    let original: Vec<_> = body.values().map(|value| body.ty(value)).collect();
    for (value, &ty) in body.values().zip(&original) {
        body.set_type(value, convert(ty));
    }
    Some(original)
}
