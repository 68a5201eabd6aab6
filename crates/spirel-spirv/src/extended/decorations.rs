//! The values of the attributes that stand for decorations.

use smallvec::{SmallVec, smallvec};
use spirel_ir::prelude::*;

/// The attribute of an argument that holds a dictionary of any decorations.
pub const ARGUMENT_DECORATIONS: &str = "spirel.decorations";

/// The arguments of each use of a decoration, from the value of its attribute: nothing, one
/// argument, a list of them or a record, or a list of lists or records for several uses.
pub fn decoration_uses(cx: &Context, value: Attr) -> SmallVec<[SmallVec<[Attr; 2]>; 1]> {
    let arguments = |one: Attr| match one.data(cx) {
        AttrData::Unit => SmallVec::new(),
        AttrData::Array(items) => SmallVec::from_slice(items),
        AttrData::Record(_, fields) => fields.iter().flatten().copied().collect(),
        _ => smallvec![one],
    };
    let is_list = |item: &Attr| matches!(item.data(cx), AttrData::Array(_) | AttrData::Record(..));
    match value.as_array(cx) {
        Some(uses) if uses.iter().all(is_list) => uses.iter().copied().map(arguments).collect(),
        _ => smallvec![arguments(value)],
    }
}
