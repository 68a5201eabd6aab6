//! Attributes and types of a dialect that are a name with fields.

use super::prop::PropDef;
use crate::text::{Parser, Printer};
use crate::{Attr, Context, Result};

pub type Fields = [Option<Attr>];

#[derive(Debug)]
pub struct RecordDef {
    /// The dialect and the mnemonic, such as `spirv.entry_point_abi`.
    pub name: &'static str,
    pub fields: &'static [PropDef],
    /// Reads what follows the name. Without it, that is `<field = value, ...>`, or nothing if
    /// there are no fields.
    pub parse: Option<fn(&mut Parser, &mut Fields) -> Result>,
    pub print: Option<fn(&mut Printer, &Fields)>,
    /// Says what is wrong with fields that are each of the right kind.
    pub verify: Option<VerifyFieldsFn>,
}

pub type VerifyFieldsFn = fn(&Context, &Fields) -> Result<(), String>;

/// Declares attributes (`attr`) and types (`ty`) that have fields, each with a typed view.
///
/// ```
/// use spirel_ir::prelude::*;
///
/// records! {
///     /// `#example.tile<rows = 4, columns = 2>`
///     attr Tile = "example.tile" { rows: prop::I32, columns: Defaulted<prop::I32, 1> };
/// }
/// ```
///
/// `Tile::make(cx, 4, 2)` builds one, and `Tile::get(cx, attr)` views one. `with { ... }` after the
/// fields sets `parse`, `print` or `verify`. `Tile<'static>` is a kind of property too.
#[macro_export]
macro_rules! records {
    ($(
        $(#[$doc:meta])*
        $class:ident $view:ident = $name:literal {
            $($field:ident $(= $field_name:literal)?: $ty:ty),* $(,)?
        } $(with { $($key:ident: $value:expr),* $(,)? })?
        ;
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy)]
        pub struct $view<'a>(pub &'a $crate::Context, pub &'a $crate::def::Fields);

        #[allow(dead_code, non_camel_case_types, unused, clippy::too_many_arguments)]
        #[allow(clippy::enum_variant_names, clippy::needless_update)]
        const _: () = {
            use $crate::def::RecordDef;
            use $crate::def::prop::{PropDef, PropType};

            enum _Field { $($field),* }

            static DEF: RecordDef = RecordDef {
                $($($key: Some($value),)*)?
                ..RecordDef {
                    name: $name,
                    fields: &[$(PropDef::new::<$ty>(&[stringify!($field) $(, $field_name)?])),*],
                    parse: None,
                    print: None,
                    verify: None,
                }
            };

            impl<'a> $view<'a> {
                pub const DEF: &'static RecordDef = &DEF;

                $(pub fn $field(self) -> <$ty as PropType>::Value<'a> {
                    <$ty as PropType>::decode(self.0, self.1[_Field::$field as usize])
                })*

                pub fn make(
                    cx: &$crate::Context,
                    $($field: <$ty as PropType>::Value<'_>),*
                ) -> $crate::records!(@handle $class) {
                    let fields = Box::new([$(<$ty as PropType>::encode(cx, $field)),*]);
                    $crate::records!(@intern $class cx, &DEF, fields)
                }

                pub fn get(cx: &'a $crate::Context, handle: $crate::records!(@handle $class)) -> Option<Self> {
                    match handle.data(cx) {
                        $crate::records!(@pattern $class def, fields) if *def == &DEF => Some(Self(cx, fields)),
                        _ => None,
                    }
                }
            }

            $crate::records!(@prop $class $view $name);
        };
    )*};

    (@handle attr) => { $crate::Attr };
    (@handle ty) => { $crate::Type };
    (@intern attr $cx:ident, $($parts:expr),+) => { $cx.intern_attr($crate::AttrData::Record($($parts),+)) };
    (@intern ty $cx:ident, $($parts:expr),+) => { $cx.intern_type($crate::TypeData::Record($($parts),+)) };
    (@pattern attr $($parts:ident),+) => { $crate::AttrData::Record($($parts),+) };
    (@pattern ty $($parts:ident),+) => { $crate::TypeData::Record($($parts),+) };
    (@prop ty $view:ident $name:literal) => {};
    (@prop attr $view:ident $name:literal) => {
        impl $crate::def::prop::PropType for $view<'_> {
            type Value<'a> = $crate::Attr;
            const KIND: $crate::def::prop::PropKind = $crate::def::prop::PropKind::new(
                concat!("a `#", $name, "`"),
                $crate::def::prop::Form::Record($view::DEF),
                |cx, attr| $view::get(cx, attr).is_some(),
            );

            fn decode(_: &$crate::Context, attr: Option<$crate::Attr>) -> $crate::Attr {
                attr.expect("the op is well formed")
            }

            fn encode(_: &$crate::Context, attr: $crate::Attr) -> Option<$crate::Attr> {
                Some(attr)
            }
        }
    };
}
