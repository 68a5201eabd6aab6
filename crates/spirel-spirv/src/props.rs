//! Kinds of property that only this dialect has.

use smallvec::SmallVec;
use spirel_ir::attrs::AttrList;
use spirel_ir::{Type, prop_types};

use crate::types;

/// Literal numbers of an instruction.
pub type WordList = SmallVec<[u32; 4]>;

prop_types! {
    /// `[1 : i32, 2 : i32]`.
    Words<'a>: WordList = "an array of i32 constants", Full,
        |cx, attr| attr.as_array(cx)?.iter().map(|&item| word(cx, item)).collect(),
        |cx, words| cx.array(words.iter().map(|&word| cx.int(Type::I32, word.into())));
    /// `[@a, @b]`. Its values are the names, as strings.
    Symbols<'a>: AttrList = "an array of symbol references", Full,
        |cx, attr| attr.as_array(cx)?.iter().map(|item| item.as_flat_symbol(cx)).collect(),
        |cx, names| cx.array(names.iter().map(|&name| cx.symbol_ref(name)));
    /// A number of bytes.
    Alignment<'a>: u32 = "an i32 constant that is a power of two", Typed(Type::I32),
        |cx, attr| word(cx, attr).filter(|&bytes| bytes.is_power_of_two() && bytes < 1 << 31),
        |cx, bytes| cx.int(Type::I32, bytes.into());
    /// The type of a matrix that a group of invocations holds together.
    GroupMatrixType<'a>: Type = "a cooperative matrix type", Full,
        |cx, attr| attr.as_type(cx).filter(|&ty| types::group_matrix(cx, ty).is_some()),
        |cx, ty| cx.type_attr(ty);
}

fn word(cx: &spirel_ir::Context, attr: spirel_ir::Attr) -> Option<u32> {
    match *attr.view(cx) {
        spirel_ir::AttrData::Int(Type::I32, value) => Some(value as u32),
        _ => None,
    }
}
