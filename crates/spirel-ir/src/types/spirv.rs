//! The contents of SPIR-V's types.

use std::sync::PoisonError;

use smallvec::SmallVec;

use super::{Type, TypeData, TypeList};
use crate::grammar::{CooperativeMatrixUse, Decoration, Dim, ImageFormat, Scope, StorageClass};
use crate::{Attr, Context};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct StructType {
    pub members: TypeList,
    /// One for each member, or none at all.
    pub offsets: SmallVec<[u32; 4]>,
    /// In order of member, then of decoration.
    pub decorations: Vec<StructDecoration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StructDecoration {
    /// None where the struct itself is decorated.
    pub member: Option<u32>,
    pub decoration: Decoration,
    pub value: Option<Attr>,
}

/// The operands of `OpTypeImage`, with the numbers that a binary has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageType {
    pub element: Type,
    pub dim: Dim,
    /// 0 for no depth image, 1 for one, 2 for unknown.
    pub depth: u32,
    pub arrayed: bool,
    pub multisampled: bool,
    /// 0 for unknown, 1 for use with a sampler, 2 for a storage image.
    pub sampled: u32,
    pub format: ImageFormat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CoopMatrixType {
    pub element: Type,
    pub rows: u32,
    pub columns: u32,
    pub scope: Scope,
    pub usage: CooperativeMatrixUse,
}

impl Type {
    pub fn as_pointer(self, cx: &Context) -> Option<(Type, StorageClass)> {
        match *self.data(cx) {
            TypeData::Pointer { pointee, class } => Some((pointee, class)),
            _ => None,
        }
    }

    pub fn pointee(self, cx: &Context) -> Option<Type> {
        self.as_pointer(cx).map(|(pointee, _)| pointee)
    }

    /// The members of a literal struct, or of a named one whose members are set.
    pub fn as_struct(self, cx: &Context) -> Option<&StructType> {
        match self.data(cx) {
            TypeData::Struct(members) => Some(members),
            TypeData::NamedStruct(_) => self.struct_body(cx)?.as_struct(cx),
            _ => None,
        }
    }

    /// The literal struct that holds the members of a named one.
    pub(super) fn struct_body(self, cx: &Context) -> Option<Type> {
        cx.0.struct_bodies.read().unwrap_or_else(PoisonError::into_inner).get(&self).copied()
    }

    /// Sets the members of a named struct. Returns false if it has other members already.
    #[must_use]
    pub fn set_struct_body(self, cx: &Context, body: StructType) -> bool {
        let literal = cx.intern_type(TypeData::Struct(body));
        let mut bodies = cx.0.struct_bodies.write().unwrap_or_else(PoisonError::into_inner);
        *bodies.entry(self).or_insert(literal) == literal
    }
}
