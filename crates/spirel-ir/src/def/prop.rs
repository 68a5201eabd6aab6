//! Properties: the attributes that belong to an op's declaration, and their Rust types.

use std::marker::PhantomData;

use super::{EnumDef, EnumStyle, Enumeration, RecordDef};
use crate::affine::{AffineMap, IntegerSet};
use crate::{Attr, AttrData, Context, Type};

/// How a property is written where a syntax string names it.
#[derive(Clone, Copy, Debug)]
pub enum Form {
    /// As any attribute.
    Full,
    /// Without its type, which is this one.
    Typed(Type),
    /// Only by the words around it.
    Flag,
    /// A string, as `"name"`.
    String,
    /// A string, as `@name`.
    SymbolName,
    /// `@name`, or `@outer::@inner`.
    SymbolRef,
    /// `[1, 2]`, for an `array<...>` of this type.
    Numbers(Type),
    Enum(&'static EnumDef),
    Record(&'static RecordDef),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    Required,
    Optional,
    /// Absent for this value, which the generic form prints all the same.
    Defaulted(i64),
    /// Optional, with this value when absent.
    OptionalOr(i64),
}

#[derive(Clone, Copy, Debug)]
pub struct PropKind {
    /// Completes "... must be".
    pub what: &'static str,
    pub form: Form,
    pub presence: Presence,
    pub accepts: fn(&Context, Attr) -> bool,
}

impl PropKind {
    pub const fn new(what: &'static str, form: Form, accepts: fn(&Context, Attr) -> bool) -> Self {
        Self { what, form, presence: Presence::Required, accepts }
    }

    const fn with(self, presence: Presence) -> Self {
        Self { presence, ..self }
    }

    /// The attribute that an absent property stands for.
    pub fn default_attr(&self, cx: &Context) -> Option<Attr> {
        let (Presence::Defaulted(number) | Presence::OptionalOr(number)) = self.presence else {
            return None;
        };
        match self.form {
            Form::Enum(def) => Some(cx.intern_attr(AttrData::Enum(def, number as u32))),
            Form::Typed(ty) => Some(cx.int(ty, number)),
            Form::Flag => Some(Attr::FALSE),
            _ => None,
        }
    }

    pub fn is_default(&self, cx: &Context, attr: Attr) -> bool {
        let (Presence::Defaulted(number) | Presence::OptionalOr(number)) = self.presence else {
            return false;
        };
        (self.accepts)(cx, attr)
            && match *attr.view(cx) {
                AttrData::Enum(_, bits) => i64::from(bits) == number,
                AttrData::Int(Type::I1, value) => -value == number,
                AttrData::Int(_, value) => value == number,
                _ => false,
            }
    }

    /// What an op stores for `attr` as it was written: an enumerant for its number, and nothing
    /// for a default.
    pub fn normalize(&self, cx: &Context, mut attr: Attr) -> Option<Attr> {
        if let (Form::Enum(def), &AttrData::Int(ty, number)) = (self.form, &*attr.view(cx))
            && def.style == EnumStyle::Number(ty)
            && let Some(bits) = u32::try_from(number).ok().filter(|&bits| def.is_valid(bits))
        {
            attr = cx.intern_attr(AttrData::Enum(def, bits));
        }
        if matches!(self.form, Form::Flag) && attr == Attr::TRUE && (self.accepts)(cx, attr) {
            attr = Attr::UNIT;
        }
        let implied = matches!(self.presence, Presence::Defaulted(_)) && self.is_default(cx, attr);
        (!implied).then_some(attr)
    }
}

#[derive(Debug)]
pub struct PropDef {
    /// The name in Rust, which a syntax string may use too.
    pub field: &'static str,
    /// The name in MLIR's text.
    pub name: &'static str,
    pub kind: PropKind,
}

impl PropDef {
    /// `names` is the Rust name, then MLIR's if that differs.
    pub const fn new<T: PropType>(names: &[&'static str]) -> Self {
        Self { field: names[0], name: names[names.len() - 1], kind: T::KIND }
    }
}

/// The key of one property of one kind of op.
pub struct Prop<T> {
    pub index: usize,
    marker: PhantomData<T>,
}

impl<T> Prop<T> {
    pub const fn at(index: usize) -> Self {
        Self { index, marker: PhantomData }
    }
}

/// A kind of property, and its conversion from and to a Rust value.
pub trait PropType {
    type Value<'a>;
    const KIND: PropKind;

    fn decode(cx: &Context, attr: Option<Attr>) -> Self::Value<'_>;
    fn encode(cx: &Context, value: Self::Value<'_>) -> Option<Attr>;
}

/// A property whose values are numbered, so that it can have a default.
pub trait Numbered: PropType {
    fn from_number<'a>(number: i64) -> Self::Value<'a>;
    fn number(value: &Self::Value<'_>) -> i64;
}

/// Declares kinds of property. `decode` gives `None` for an attribute that does not fit.
#[macro_export]
macro_rules! prop_types {
    ($(
        $(#[$doc:meta])*
        $name:ident<$a:lifetime>: $value:ty = $what:literal, $form:expr, $decode:expr, $encode:expr;
    )*) => {$(
        $(#[$doc])*
        pub struct $name;

        const _: () = {
            use $crate::def::prop::{Form, PropKind, PropType};
            use $crate::{Attr, Context};

            #[inline]
            fn decode<$a>(cx: &$a Context, attr: Attr) -> Option<$value> {
                let decode: fn(&$a Context, Attr) -> Option<$value> = $decode;
                decode(cx, attr)
            }

            impl PropType for $name {
                type Value<$a> = $value;
                const KIND: PropKind = {
                    use Form::*;
                    PropKind::new($what, $form, |cx, attr| decode(cx, attr).is_some())
                };

                #[inline]
                fn decode(cx: &Context, attr: Option<Attr>) -> Self::Value<'_> {
                    attr.and_then(|attr| decode(cx, attr)).expect("the op is well formed")
                }

                #[inline]
                fn encode<$a>(cx: &Context, value: Self::Value<$a>) -> Option<Attr> {
                    let encode: fn(&Context, $value) -> Attr = $encode;
                    Some(encode(cx, value))
                }
            }
        };
    )*};
}

fn int_of(cx: &Context, attr: Attr, wanted: Type) -> Option<i64> {
    attr.as_typed_int(cx).and_then(|(ty, value)| (ty == wanted).then_some(value))
}

fn numbers_of(cx: &Context, attr: Attr, wanted: Type) -> Option<&[i64]> {
    match attr.data(cx) {
        AttrData::DenseArray(ty, values) if *ty == wanted => Some(values),
        _ => None,
    }
}

prop_types! {
    Any<'a>: Attr = "an attribute", Full, |_, attr| Some(attr), |_, attr| attr;
    /// A constant, which has a type.
    Constant<'a>: Attr = "a constant with a type", Full,
        |cx, attr| attr.ty(cx).map(|_| attr), |_, attr| attr;
    Bool<'a>: bool = "`true` or `false`", Typed(Type::I1),
        |_, attr| attr.as_bool(), |_, value| Attr::bool(value);
    I32<'a>: i64 = "an i32 constant", Typed(Type::I32),
        |cx, attr| int_of(cx, attr, Type::I32), |cx, value| cx.int(Type::I32, value);
    I64<'a>: i64 = "an i64 constant", Typed(Type::I64),
        |cx, attr| int_of(cx, attr, Type::I64), |cx, value| cx.int(Type::I64, value);
    Index<'a>: i64 = "an index constant", Typed(Type::INDEX),
        |cx, attr| int_of(cx, attr, Type::INDEX), |cx, value| cx.int(Type::INDEX, value);
    /// Its value is the attribute, which may hold any bytes.
    Str<'a>: Attr = "a string", String, |cx, attr| attr.as_bytes(cx).map(|_| attr), |_, attr| attr;
    /// The name that an op defines. Its value is the string attribute.
    SymbolName<'a>: Attr = "a string", SymbolName,
        |cx, attr| attr.as_bytes(cx).map(|_| attr), |_, attr| attr;
    /// `@name`. Its value is the string attribute, as that of [`SymbolName`].
    FlatSymbol<'a>: Attr = "a symbol reference such as `@name`", SymbolRef,
        |cx, attr| attr.as_flat_symbol(cx), |cx, name| cx.symbol_ref(name);
    /// `@outer::@inner`, as string attributes.
    SymbolPath<'a>: &'a [Attr] = "a symbol reference", SymbolRef, |cx, attr| attr.as_symbol_path(cx),
        |cx, path| cx.intern_attr(AttrData::SymbolRef(path.into()));
    AnyType<'a>: Type = "a type", Full, |cx, attr| attr.as_type(cx), |cx, ty| cx.type_attr(ty);
    Signature<'a>: Type = "a function type", Full,
        |cx, attr| attr.as_type(cx).filter(|ty| ty.as_function(cx).is_some()), |cx, ty| cx.type_attr(ty);
    I32s<'a>: &'a [i64] = "an `array<i32>`", Numbers(Type::I32),
        |cx, attr| numbers_of(cx, attr, Type::I32), |cx, values| cx.dense_array(Type::I32, values);
    I64s<'a>: &'a [i64] = "an `array<i64>`", Numbers(Type::I64),
        |cx, attr| numbers_of(cx, attr, Type::I64), |cx, values| cx.dense_array(Type::I64, values);
    Array<'a>: &'a [Attr] = "an array", Full,
        |cx, attr| attr.as_array(cx), |cx, items| cx.array(items.iter().copied());
    Dicts<'a>: &'a [Attr] = "an array of dictionaries", Full,
        |cx, attr| attr.as_array(cx).filter(|all| all.iter().all(|one| one.as_dict(cx).is_some())),
        |cx, items| cx.array(items.iter().copied());
    Map<'a>: &'a AffineMap = "an affine map", Full,
        |cx, attr| attr.as_map(cx), |cx, map| cx.map_attr(map.clone());
    Set<'a>: &'a IntegerSet = "an affine set", Full,
        |cx, attr| attr.as_set(cx), |cx, set| cx.intern_attr(AttrData::IntegerSet(set.clone()));
}

/// A unit attribute that is there or not.
pub struct Flag;

impl PropType for Flag {
    type Value<'a> = bool;
    const KIND: PropKind =
        PropKind::new("`unit`", Form::Flag, |_, attr| attr == Attr::UNIT).with(Presence::Optional);

    fn decode(_: &Context, attr: Option<Attr>) -> bool {
        attr.is_some()
    }

    fn encode(_: &Context, value: bool) -> Option<Attr> {
        value.then_some(Attr::UNIT)
    }
}

/// A [`Flag`] that the generic form shows as `false` where it is not set: MLIR's `UnitProp`.
pub struct ShownFlag;

impl PropType for ShownFlag {
    type Value<'a> = bool;
    const KIND: PropKind = PropKind::new("`unit`, `true` or `false`", Form::Flag, |_, attr| {
        attr == Attr::UNIT || attr.as_bool().is_some()
    })
    .with(Presence::Defaulted(0));

    fn decode(cx: &Context, attr: Option<Attr>) -> bool {
        Flag::decode(cx, attr)
    }

    fn encode(cx: &Context, value: bool) -> Option<Attr> {
        Flag::encode(cx, value)
    }
}

impl<E: Enumeration> PropType for E {
    type Value<'a> = E;
    const KIND: PropKind =
        PropKind::new(E::WHAT, Form::Enum(E::DEF), |cx, attr| attr.as_enum::<E>(cx).is_some());

    fn decode(cx: &Context, attr: Option<Attr>) -> E {
        attr.and_then(|attr| attr.as_enum(cx)).expect("the op is well formed")
    }

    fn encode(cx: &Context, value: E) -> Option<Attr> {
        Some(cx.enum_attr(value))
    }
}

impl<T: PropType> PropType for Option<T> {
    type Value<'a> = Option<T::Value<'a>>;
    const KIND: PropKind = T::KIND.with(Presence::Optional);

    fn decode(cx: &Context, attr: Option<Attr>) -> Self::Value<'_> {
        attr.map(|_| T::decode(cx, attr))
    }

    fn encode(cx: &Context, value: Self::Value<'_>) -> Option<Attr> {
        T::encode(cx, value?)
    }
}

macro_rules! with_default {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub struct $name<T, const DEFAULT: i64>(PhantomData<T>);

        impl<T: Numbered, const DEFAULT: i64> PropType for $name<T, DEFAULT> {
            type Value<'a> = T::Value<'a>;
            const KIND: PropKind = T::KIND.with(Presence::$name(DEFAULT));

            fn decode(cx: &Context, attr: Option<Attr>) -> Self::Value<'_> {
                if attr.is_some() { T::decode(cx, attr) } else { T::from_number(DEFAULT) }
            }

            fn encode(cx: &Context, value: Self::Value<'_>) -> Option<Attr> {
                if T::number(&value) == DEFAULT { None } else { T::encode(cx, value) }
            }
        }
    )*};
}

with_default! {
    /// A property with a default that the generic form always shows.
    Defaulted;
    /// A property with a default that the generic form shows only if it was written.
    OptionalOr;
}

impl<E: Enumeration> Numbered for E {
    fn from_number<'a>(number: i64) -> Self::Value<'a> {
        E::from_bits(number as u32)
    }

    fn number(value: &E) -> i64 {
        value.bits().into()
    }
}

macro_rules! numbered {
    ($($name:ident: $from:expr;)*) => {$(
        impl Numbered for $name {
            fn from_number<'a>(number: i64) -> Self::Value<'a> {
                $from(number)
            }

            fn number(value: &Self::Value<'_>) -> i64 {
                (*value).into()
            }
        }
    )*};
}

numbered! {
    Bool: |number| number != 0;
    I32: std::convert::identity;
    I64: std::convert::identity;
}
