//! The Rust types that stand for the numbers of a kernel.

use spirel_ir::{Attr, Context, Type};

pub(super) mod sealed {
    /// Which family of ops works on a type. The order is that of the tables of ops.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub enum Class {
        Float,
        Signed,
        Unsigned,
    }

    pub trait Sealed: Copy {
        const CLASS: Class;
        /// 0 for `index`.
        const BITS: u32;

        fn to_bits(self) -> u64;
    }
}

use self::sealed::{Class, Sealed};

/// A type of value: a [`Number`], or `bool`.
pub trait Scalar: Sealed {}

/// A [`Float`] or an [`Integer`].
pub trait Number: Scalar {}

/// `f32` or `f64`.
pub trait Float: Number {}

/// A signed or unsigned integer of 8 to 64 bits, or `usize` for MLIR's `index`, which has 32.
pub trait Integer: Number + Bits {}

/// An [`Integer`] or `bool`: what `and`, `or` and `xor` work on.
pub trait Bits: Scalar {}

macro_rules! scalars {
    ($($($ty:ty: $bits:literal),+ is $traits:tt = $class:ident, |$value:ident| $to_bits:expr;)*) => {$($(
        impl Sealed for $ty {
            const CLASS: Class = Class::$class;
            const BITS: u32 = $bits;

            fn to_bits(self) -> u64 {
                let $value = self;
                $to_bits as u64
            }
        }

        scalars!(@traits $ty: $traits);
    )+)*};
    (@traits $ty:ty: [$($name:ident),*]) => { $(impl $name for $ty {})* };
}

scalars! {
    f32: 32, f64: 64 is [Scalar, Number, Float] = Float, |value| value.to_bits();
    i8: 8, i16: 16, i32: 32, i64: 64 is [Scalar, Number, Integer, Bits] = Signed, |value| value;
    u8: 8, u16: 16, u32: 32, u64: 64, usize: 0 is [Scalar, Number, Integer, Bits] = Unsigned, |value| value;
    bool: 1 is [Scalar, Bits] = Unsigned, |value| value;
}

pub(super) fn type_of<T: Scalar>(cx: &Context) -> Type {
    match (T::CLASS, T::BITS) {
        (Class::Float, 32) => Type::F32,
        (Class::Float, _) => Type::F64,
        (_, 0) => Type::INDEX,
        (_, bits) => cx.int_type(bits),
    }
}

pub(super) fn attr_of<T: Scalar>(cx: &Context, value: T) -> Attr {
    cx.scalar_from_bits(type_of::<T>(cx), value.to_bits())
}
