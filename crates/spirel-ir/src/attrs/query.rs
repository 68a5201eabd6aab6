//! Reading attributes. Each method gives `None` for an attribute of another kind.

use super::{Attr, AttrData, Dense, NamedAttr, extend_bits};
use crate::affine::{AffineMap, IntegerSet};
use crate::def::Enumeration;
use crate::{Context, Type};

macro_rules! projections {
    ($($(#[$doc:meta])* $name:ident -> $result:ty { $pattern:pat => $value:expr })*) => {
        impl Attr {$(
            $(#[$doc])*
            #[inline]
            pub fn $name(self, cx: &Context) -> Option<$result> {
                match self.interned(cx)? {
                    $pattern => Some($value),
                    _ => None,
                }
            }
        )*}
    };
}

projections! {
    as_str -> &str { AttrData::String(text) => text }
    as_type -> Type { AttrData::Type(ty) => *ty }
    as_array -> &[Attr] { AttrData::Array(items) => items }
    as_dict -> &[NamedAttr] { AttrData::Dict(entries) => entries }
    as_dense_array -> &[i64] { AttrData::DenseArray(_, values) => values }
    /// The names along a symbol reference.
    as_symbol_path -> &[Attr] { AttrData::SymbolRef(path) => path }
    as_map -> &AffineMap { AttrData::AffineMap(map) => map }
    as_set -> &IntegerSet { AttrData::IntegerSet(set) => set }
}

impl Attr {
    /// An integer of at most 64 bits, sign-extended unless its type is unsigned: `true` is -1.
    #[inline]
    pub fn as_int(self, cx: &Context) -> Option<i64> {
        Some(self.as_typed_int(cx)?.1)
    }

    /// The same, with its type.
    #[inline]
    pub fn as_typed_int(self, cx: &Context) -> Option<(Type, i64)> {
        match self.interned(cx) {
            None => self.as_inline_int(),
            Some(&AttrData::Int(ty, value)) => Some((ty, value)),
            Some(_) => None,
        }
    }

    /// The elements of `dense<...>`, or of a `dense_resource<...>` whose bytes the input gave.
    /// The context keeps a copy of a resource that is read so: read weights with [`Attr::as_blob`].
    #[inline]
    pub fn as_dense(self, cx: &Context) -> Option<&Dense> {
        match self.interned(cx)? {
            AttrData::Dense(dense) => Some(dense),
            AttrData::DenseResource(..) => cx.resource_elements(self),
            _ => None,
        }
    }

    pub fn as_bool(self) -> Option<bool> {
        (self == Attr::TRUE || self == Attr::FALSE).then_some(self == Attr::TRUE)
    }

    /// The bits of an integer or a float of at most 64 bits, zero-extended.
    pub fn as_bits(self, cx: &Context) -> Option<u64> {
        match *self.view(cx) {
            AttrData::Int(ty, value) => Some(extend_bits(value, ty.bit_width(cx)?, false) as u64),
            AttrData::Float(ty, bits) if ty.bit_width(cx)? <= 64 => Some(bits as u64),
            _ => None,
        }
    }

    pub fn as_float(self, cx: &Context) -> Option<f64> {
        match *self.interned(cx)? {
            AttrData::Float(ty, bits) => Some(ty.float_kind(cx)?.decode(bits)),
            _ => None,
        }
    }

    /// Any string, UTF-8 or not.
    #[inline]
    pub fn as_bytes(self, cx: &Context) -> Option<&[u8]> {
        let mut data = self.interned(cx)?;
        loop {
            match data {
                AttrData::String(text) => return Some(text.as_bytes()),
                AttrData::Bytes(bytes) => return Some(bytes),
                AttrData::TypedString(text, _) => data = text.data(cx),
                _ => return None,
            }
        }
    }

    /// The name in `@name`, as a string.
    pub fn as_flat_symbol(self, cx: &Context) -> Option<Attr> {
        match self.as_symbol_path(cx)? {
            [name] => Some(*name),
            _ => None,
        }
    }

    pub fn as_enum<E: Enumeration>(self, cx: &Context) -> Option<E> {
        match *self.interned(cx)? {
            AttrData::Enum(def, bits) if def == E::DEF => Some(E::from_bits(bits)),
            _ => None,
        }
    }

    /// The entry called `name` of a dictionary.
    #[inline]
    pub fn entry(self, cx: &Context, name: &str) -> Option<Attr> {
        if self == Attr::EMPTY_DICT { None } else { self.search(cx, name.as_bytes()) }
    }

    fn search(self, cx: &Context, name: &[u8]) -> Option<Attr> {
        /// Up to this many entries, lengths alone rule out most.
        const SHORT: usize = 8;
        let entries = self.as_dict(cx)?;
        let at = if entries.len() <= SHORT {
            entries.iter().position(|entry| entry.name.as_bytes(cx) == Some(name))?
        } else {
            entries.binary_search_by_key(&Some(name), |entry| entry.name.as_bytes(cx)).ok()?
        };
        Some(entries[at].value)
    }

    /// This dictionary with the entry `name` set, or removed.
    #[must_use]
    pub fn with_entry(self, cx: &Context, name: &str, value: Option<Attr>) -> Attr {
        let name = cx.string(name);
        let others = self.as_dict(cx).unwrap_or_default().iter().filter(|entry| entry.name != name);
        cx.dict(others.copied().chain(value.map(|value| NamedAttr { name, value })))
    }

    /// The type of a constant.
    pub fn ty(self, cx: &Context) -> Option<Type> {
        use AttrData::*;
        let Some(data) = self.interned(cx) else { return Some(self.as_inline_int()?.0) };
        match data {
            Int(ty, _) | WideInt(ty, _) | Float(ty, _) | TypedString(_, ty) => Some(*ty),
            DenseStrings(ty, _) | Sparse { ty, .. } | DenseResource(ty, _) => Some(*ty),
            Dense(dense) => Some(dense.ty()),
            String(_) | Bytes(_) => Some(crate::Type::NONE),
            Opaque(_, ty) => Some(ty.unwrap_or(crate::Type::NONE)),
            _ => None,
        }
    }

    /// A scalar constant itself, or the one element of a splat.
    pub fn as_splat(self, cx: &Context) -> Option<Attr> {
        let Some(data) = self.interned(cx) else { return Some(self) };
        match data {
            AttrData::Int(..) | AttrData::WideInt(..) | AttrData::Float(..) => Some(self),
            AttrData::Dense(dense) if dense.is_splat() => Some(dense.element(cx, 0)),
            _ => None,
        }
    }
}
