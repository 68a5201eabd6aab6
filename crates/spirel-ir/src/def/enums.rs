//! Enumerations and flag sets that are attributes.

use crate::Type;
use crate::grammar::Kind;

/// How a value is written: in full, and where a syntax string names the property.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EnumStyle {
    /// `#arith.fastmath<fast>`, and `<fast>`.
    Bracketed,
    /// `#gpu<dim x>`, and `x`.
    Bare,
    /// `2 : i64`, and `slt`.
    Number(Type),
}

#[derive(Debug)]
pub enum Cases {
    Own(&'static [(&'static str, u32)]),
    /// The grammar's enumerants. Those listed are spelt otherwise by MLIR, or known only to it.
    Grammar(Kind, &'static [(&'static str, u32)]),
}

#[derive(Debug)]
pub struct EnumDef {
    /// The dialect and the mnemonic, such as `arith.fastmath`.
    pub name: &'static str,
    pub style: EnumStyle,
    /// What stands between flags; none if a value is just one case.
    pub separator: Option<&'static str>,
    pub cases: Cases,
}

/// A Rust type for the values of an [`EnumDef`].
pub trait Enumeration: Copy + 'static {
    const DEF: &'static EnumDef;
    /// Completes "... must be".
    const WHAT: &'static str;

    fn bits(self) -> u32;
    fn from_bits(bits: u32) -> Self;
}

impl EnumDef {
    fn lists(&self) -> (&'static [(&'static str, u32)], &'static [crate::grammar::Enumerant]) {
        match self.cases {
            Cases::Own(own) => (own, &[]),
            Cases::Grammar(kind, own) => (own, kind.info().enumerants),
        }
    }

    /// Every spelling with its value. The first one for a value is the one that is printed.
    pub fn cases(&self) -> impl Iterator<Item = (&'static str, u32)> + Clone {
        let (own, enumerants) = self.lists();
        let aliases = enumerants.iter().flat_map(|e| e.aliases().map(|name| (name, e.value)));
        own.iter().copied().chain(enumerants.iter().map(|e| (e.name(), e.value))).chain(aliases)
    }

    pub fn value_of(&self, name: &str) -> Option<u32> {
        let find_own = self.lists().0.iter().find(|case| case.0 == name).map(|case| case.1);
        find_own.or_else(|| match self.cases {
            Cases::Own(_) => None,
            Cases::Grammar(kind, _) => Some(kind.enumerant_named(name)?.value),
        })
    }

    pub fn name_of(&self, value: u32) -> Option<&'static str> {
        let find_own = self.lists().0.iter().find(|case| case.1 == value).map(|case| case.0);
        find_own.or_else(|| match self.cases {
            Cases::Own(_) => None,
            Cases::Grammar(kind, _) => Some(kind.enumerant(value)?.name()),
        })
    }

    pub fn is_valid(&self, bits: u32) -> bool {
        match self.separator {
            Some(_) => {
                let (own, enumerants) = self.lists();
                let values =
                    own.iter().map(|case| case.1).chain(enumerants.iter().map(|e| e.value));
                bits & !values.fold(0, |all, value| all | value) == 0
            }
            None => self.name_of(bits).is_some(),
        }
    }

    /// The cases that spell `bits`: one name for all of it if there is one, else one for each bit.
    /// A part that has no name is given as its number.
    pub fn spell(&self, bits: u32) -> impl Iterator<Item = Result<&'static str, u32>> {
        let whole = self.separator.is_none() || self.name_of(bits).is_some() || bits == 0;
        let parts = (0..if whole { 1 } else { 32 })
            .map(move |at| if whole { bits } else { bits & 1 << at });
        parts.filter(move |&part| whole || part != 0).map(|part| self.name_of(part).ok_or(part))
    }
}

/// Implements [`Enumeration`] for a type, with a static definition.
#[doc(hidden)]
#[macro_export]
macro_rules! enumeration {
    ($ty:ty, $name:literal, $style:expr, $separator:expr, $cases:expr, $bits:expr, $from_bits:expr) => {
        const _: () = {
            #[allow(unused_imports)]
            use $crate::def::{Cases::*, EnumDef, EnumStyle::*};

            static DEF: EnumDef =
                EnumDef { name: $name, style: $style, separator: $separator, cases: $cases };

            impl $crate::def::Enumeration for $ty {
                const DEF: &'static EnumDef = &DEF;
                const WHAT: &'static str = concat!("a value of `", $name, "`");

                fn bits(self) -> u32 {
                    $bits(self)
                }

                fn from_bits(bits: u32) -> Self {
                    $from_bits(bits)
                }
            }
        };
    };
}

/// Declares enumerations: `enum Dim = "gpu.dim", Bare { X = "x" 0, Y = "y" 1 }`.
#[macro_export]
macro_rules! enums {
    ($(
        $(#[$doc:meta])*
        enum $ty:ident = $name:literal, $style:ident $(($number:expr))? {
            $($case:ident = $text:literal $value:literal),+ $(,)?
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u32)]
        pub enum $ty { $($case = $value),+ }

        $crate::enumeration!(
            $ty, $name, $style $(($number))?, None, Own(&[$(($text, $value)),+]),
            |value: $ty| value as u32,
            |bits| match bits {
                $($value => $ty::$case,)+
                _ => unreachable!("the parser admits only declared cases"),
            }
        );
    )*};
}

/// Declares flag sets: `flags Overflow = "arith.overflow", ", " { NONE = "none" 0, NSW = "nsw" 1 }`.
#[macro_export]
macro_rules! flags {
    ($(
        $(#[$doc:meta])*
        flags $ty:ident = $name:literal, $separator:literal {
            $($case:ident = $text:literal $value:literal),+ $(,)?
        }
    )*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct $ty(pub u32);

        impl $ty {
            $(pub const $case: Self = Self($value);)+

            /// Whether every flag of `other` is set.
            pub const fn contains(self, other: Self) -> bool {
                self.0 & other.0 == other.0
            }
        }

        $crate::enumeration!(
            $ty, $name, Bracketed, Some($separator), Own(&[$(($text, $value)),+]),
            |value: $ty| value.0, $ty
        );
    )*};
}
