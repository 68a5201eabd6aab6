//! Attributes: interned values of one closed enum.

mod blob;
pub(crate) mod dense;
mod inline;
mod query;
mod resource;

use std::borrow::Cow;
use std::cell::Cell;

use num_bigint::BigInt;
use smallvec::SmallVec;

pub use self::blob::Blob;
pub use self::dense::{Dense, element_bytes};
pub(crate) use self::resource::Resources;
use crate::affine::{AffineMap, IntegerSet};
use crate::def::{EnumDef, Enumeration, RecordDef};
use crate::intern::{Summary, handle};
use crate::types::Strides;
use crate::{Context, Type};

handle! {
    /// An attribute, equal to another exactly when the two are the same attribute.
    Attr, pub(self) index
}

/// An entry of a dictionary; `name` is a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamedAttr {
    pub name: Attr,
    pub value: Attr,
}

pub type AttrList = SmallVec<[Attr; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AttrData {
    Unit,
    /// At most 64 bits wide: zero-extended if the type is unsigned, else sign-extended.
    Int(Type, i64),
    WideInt(Type, BigInt),
    /// The bits of the value.
    Float(Type, u128),
    String(Box<str>),
    /// A string that is not UTF-8.
    Bytes(Box<[u8]>),
    /// A string with a type after it.
    TypedString(Attr, Type),
    Type(Type),
    Array(AttrList),
    /// In order of name.
    Dict(SmallVec<[NamedAttr; 2]>),
    /// `array<i32: ...>`. Integers are as in `Int`, and floats are their bits.
    DenseArray(Type, SmallVec<[i64; 4]>),
    Dense(Dense),
    /// `dense<"...">`; a splat holds one string.
    DenseStrings(Type, AttrList),
    Sparse {
        ty: Type,
        indices: Attr,
        values: Attr,
    },
    DenseResource(Type, Attr),
    /// The names along `@a::@b`, as strings.
    SymbolRef(AttrList),
    AffineMap(AffineMap),
    IntegerSet(IntegerSet),
    Strided(Strides),
    Distinct(u32, Attr),
    Location(Location),
    Enum(&'static EnumDef, u32),
    /// Any other attribute of a known dialect, declared with `records!`.
    Record(&'static RecordDef, Box<[Option<Attr>]>),
    /// An attribute of an unknown dialect: all that follows its `#`.
    Opaque(Box<str>, Option<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Unknown,
    /// `position` is a line, then a column, an end column, or an end line and an end column.
    File {
        file: Attr,
        position: SmallVec<[u32; 4]>,
    },
    Name {
        name: Attr,
        child: Attr,
    },
    CallSite {
        callee: Attr,
        caller: Attr,
    },
    Fused {
        metadata: Option<Attr>,
        parts: AttrList,
    },
}

impl Attr {
    pub const UNIT: Attr = Attr::at(0);
    pub const FALSE: Attr = Attr::at(1);
    pub const TRUE: Attr = Attr::at(2);
    pub const EMPTY_DICT: Attr = Attr::at(3);
    pub const UNKNOWN_LOCATION: Attr = Attr::at(4);

    pub(crate) fn intern_fixed(cx: &Context) {
        cx.intern_attr(AttrData::Unit);
        cx.intern_attr(AttrData::Int(Type::I1, 0));
        cx.intern_attr(AttrData::Int(Type::I1, -1));
        cx.intern_attr(AttrData::Dict(SmallVec::new()));
        cx.intern_attr(AttrData::Location(Location::Unknown));
    }

    pub const fn bool(value: bool) -> Attr {
        if value { Attr::TRUE } else { Attr::FALSE }
    }

    /// Where it is often an integer, [`Attr::view`] is quicker.
    #[inline]
    pub fn data(self, cx: &Context) -> &AttrData {
        let index = match self.as_inline_int() {
            Some((ty, value)) => cx.intern_int(ty, value),
            None => self.index(),
        };
        &cx.0.attrs.get(index).0
    }

    /// As [`Attr::data`], but it may be a copy.
    #[inline]
    pub fn view(self, cx: &Context) -> Cow<'_, AttrData> {
        match self.as_inline_int() {
            Some((ty, value)) => Cow::Owned(AttrData::Int(ty, value)),
            None => Cow::Borrowed(&cx.0.attrs.get(self.index()).0),
        }
    }

    /// Its data, unless it is an integer that is held in its handle.
    #[inline]
    fn interned(self, cx: &Context) -> Option<&AttrData> {
        self.as_inline_int().is_none().then(|| &cx.0.attrs.get(self.index()).0)
    }

    /// Refuses it, at `loc`, if it is too deep or too large to print and to walk.
    pub fn check_size(self, cx: &Context, loc: crate::Loc) -> crate::Result {
        self.summary(cx).check_size(loc)
    }

    pub(crate) fn summary(self, cx: &Context) -> Summary {
        match self.as_inline_int() {
            Some(_) => Summary::LEAF.with(Summary::LEAF),
            None => cx.0.attrs.get(self.index()).1,
        }
    }
}

impl AttrData {
    /// Calls `ty` and `attr` on each direct part, in the order in which they are printed.
    pub fn for_each_part(&self, mut ty: impl FnMut(Type), mut attr: impl FnMut(Attr)) {
        use AttrData::*;
        match self {
            Unit | String(_) | Bytes(_) | SymbolRef(_) | Enum(..) => {}
            AffineMap(_) | IntegerSet(_) | Strided(_) => {}
            Int(part, _) | WideInt(part, _) | Float(part, _) | Type(part) => ty(*part),
            TypedString(_, part) | DenseArray(part, _) | DenseStrings(part, _) => ty(*part),
            Sparse { ty: part, .. } | DenseResource(part, _) => ty(*part),
            Dense(dense) => ty(dense.ty()),
            Opaque(_, part) => part.iter().copied().for_each(ty),
            Array(parts) => parts.iter().copied().for_each(attr),
            Dict(entries) => entries.iter().for_each(|entry| attr(entry.value)),
            Distinct(_, part) => attr(*part),
            Record(_, fields) => fields.iter().flatten().copied().for_each(attr),
            Location(self::Location::Unknown | self::Location::File { .. }) => {}
            Location(self::Location::Name { child, .. }) if *child == Attr::UNKNOWN_LOCATION => {}
            Location(self::Location::Name { child, .. }) => attr(*child),
            Location(self::Location::CallSite { callee, caller }) => {
                [*callee, *caller].into_iter().for_each(attr);
            }
            Location(self::Location::Fused { metadata, parts }) => {
                metadata.iter().chain(parts).copied().for_each(attr);
            }
        }
    }

    /// The stem of the name under which the printer lists this attribute at the top of the file.
    pub(crate) fn alias_stem(&self) -> Option<&'static str> {
        match self {
            AttrData::AffineMap(_) => Some("map"),
            AttrData::IntegerSet(_) => Some("set"),
            AttrData::Location(_) => Some("loc"),
            AttrData::Distinct(_, inner) if *inner != Attr::UNIT => Some("distinct"),
            _ => None,
        }
    }
}

/// `value` cut to `width` bits, then extended to 64 with its sign or with zeros.
#[inline]
pub fn extend_bits(value: i64, width: u32, signed: bool) -> i64 {
    match 64 - width.min(64) {
        64 => 0,
        spare if signed => value << spare >> spare,
        spare => ((value << spare) as u64 >> spare) as i64,
    }
}

impl Context {
    /// Interns `data`, which must be in its canonical form; the other constructors see to that.
    #[inline(always)]
    pub fn intern_attr(&self, data: AttrData) -> Attr {
        match data {
            AttrData::String(text) => self.string(&text),
            AttrData::Int(ty, value) => self.canonical_int(ty, value),
            AttrData::Float(ty, bits) => self.canonical_float(ty, bits),
            AttrData::Enum(def, bits) => self.enumerant(def, bits),
            _ => self.intern_other_attr(data),
        }
    }

    // The most frequent kinds are found by their parts, with no `AttrData` to hash and to compare.

    fn canonical_float(&self, ty: Type, bits: u128) -> Attr {
        let equals =
            |_: &_, data: &AttrData| matches!(*data, AttrData::Float(t, b) if (t, b) == (ty, bits));
        let make = |_| (AttrData::Float(ty, bits), Summary::LEAF.with(ty.summary(self)));
        Attr::at(self.0.attrs.intern((ty, bits), equals, make))
    }

    fn enumerant(&self, def: &'static EnumDef, bits: u32) -> Attr {
        let equals =
            |_: &_, data: &AttrData| matches!(*data, AttrData::Enum(d, b) if (d, b) == (def, bits));
        let make = |_| (AttrData::Enum(def, bits), Summary::LEAF);
        Attr::at(self.0.attrs.intern((def, bits), equals, make))
    }

    #[inline]
    fn canonical_int(&self, ty: Type, value: i64) -> Attr {
        Attr::inline_int(ty, value).unwrap_or_else(|| Attr::at(self.intern_int(ty, value) as u32))
    }

    #[inline(never)]
    fn intern_int(&self, ty: Type, value: i64) -> usize {
        let equals =
            |_: &_, data: &AttrData| matches!(*data, AttrData::Int(t, v) if (t, v) == (ty, value));
        let make = |_| (AttrData::Int(ty, value), Summary::LEAF.with(ty.summary(self)));
        self.0.attrs.intern((ty, value), equals, make) as usize
    }

    fn intern_other_attr(&self, data: AttrData) -> Attr {
        let make = |data: AttrData| {
            // Each module has locations, but few have one as the attribute of an op.
            if data.alias_stem().is_some() && !matches!(data, AttrData::Location(_)) {
                self.note_alias();
            }
            let summary =
                Cell::new(Summary { aliased: data.alias_stem().is_some(), ..Summary::LEAF });
            let include = |part| summary.update(|all| all.with(part));
            data.for_each_part(|ty| include(ty.summary(self)), |attr| include(attr.summary(self)));
            (data, summary.get())
        };
        Attr::at(self.0.attrs.intern(data, AttrData::eq, make))
    }

    pub fn string(&self, text: &str) -> Attr {
        let equals = |text: &&str, data: &AttrData| matches!(data, AttrData::String(other) if **other == **text);
        let make = |text: &str| (AttrData::String(text.into()), Summary::LEAF);
        Attr::at(self.0.attrs.intern(text, equals, make))
    }

    /// A string of any bytes.
    pub fn byte_string(&self, bytes: &[u8]) -> Attr {
        match std::str::from_utf8(bytes) {
            Ok(text) => self.string(text),
            Err(_) => self.intern_attr(AttrData::Bytes(bytes.into())),
        }
    }

    /// An integer or `index` constant; `value` wraps to the width of `ty`.
    #[inline]
    pub fn int(&self, ty: Type, value: i64) -> Attr {
        Attr::inline_int(ty, value).unwrap_or_else(|| self.wrapped_int(ty, value))
    }

    fn wrapped_int(&self, ty: Type, value: i64) -> Attr {
        match ty.bit_width(self).unwrap_or(64) {
            65.. => self.intern_attr(AttrData::WideInt(ty, value.into())),
            width => self.canonical_int(ty, extend_bits(value, width, !ty.is_unsigned_int(self))),
        }
    }

    /// The float constant of type `ty` that is nearest to `value`.
    pub fn float(&self, ty: Type, value: f64) -> Attr {
        let kind = ty.float_kind(self).expect("a float constant has a float type");
        self.intern_attr(AttrData::Float(ty, kind.encode(value)))
    }

    /// The integer or float constant of type `ty` that has these bits.
    pub fn scalar_from_bits(&self, ty: Type, bits: u64) -> Attr {
        match ty.float_kind(self) {
            Some(kind) => {
                let bits = extend_bits(bits as i64, kind.width(), false) as u64;
                self.intern_attr(AttrData::Float(ty, bits.into()))
            }
            None => self.int(ty, bits as i64),
        }
    }

    pub fn type_attr(&self, ty: Type) -> Attr {
        self.intern_attr(AttrData::Type(ty))
    }

    pub fn array(&self, items: impl IntoIterator<Item = Attr>) -> Attr {
        self.intern_attr(AttrData::Array(items.into_iter().collect()))
    }

    /// A dictionary of entries whose names differ.
    pub fn dict(&self, entries: impl IntoIterator<Item = NamedAttr>) -> Attr {
        let mut entries: SmallVec<[NamedAttr; 2]> = entries.into_iter().collect();
        entries.sort_by_key(|entry| entry.name.as_bytes(self));
        self.intern_attr(AttrData::Dict(entries))
    }

    pub fn named(&self, name: &str, value: Attr) -> NamedAttr {
        NamedAttr { name: self.string(name), value }
    }

    /// `array<ty: values>`.
    pub fn dense_array(&self, ty: Type, values: &[i64]) -> Attr {
        self.intern_attr(AttrData::DenseArray(ty, SmallVec::from_slice(values)))
    }

    /// `@name`, for the string `name`.
    pub fn symbol_ref(&self, name: Attr) -> Attr {
        self.intern_attr(AttrData::SymbolRef(AttrList::from_slice(&[name])))
    }

    pub fn enum_attr<E: Enumeration>(&self, value: E) -> Attr {
        self.intern_attr(AttrData::Enum(E::DEF, value.bits()))
    }

    pub fn map_attr(&self, map: AffineMap) -> Attr {
        self.intern_attr(AttrData::AffineMap(map))
    }

    /// `loc("file":line:column)`, for the string `file`.
    pub fn file_location(&self, file: Attr, line: u32, column: u32) -> Attr {
        let position = SmallVec::from_slice(&[line, column]);
        self.intern_attr(AttrData::Location(Location::File { file, position }))
    }
}
