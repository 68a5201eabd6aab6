//! Integers that are held in their handle.
//!
//! They are most of the attributes of a kernel. To find one in the context, or to read it there,
//! would mostly miss the cache.

use std::num::NonZeroU32;

use super::Attr;
use crate::Type;

/// The bits above these say which type it has, and are zero for an interned attribute.
const VALUE_BITS: u32 = 30;
const TAG_BITS: u32 = u32::BITS - VALUE_BITS;

impl Attr {
    /// None if the type is another, or the number too large.
    #[inline]
    pub(super) fn inline_int(ty: Type, value: i64) -> Option<Self> {
        let tag = match ty {
            Type::INDEX => 1,
            Type::I32 => 2,
            Type::I64 => 3,
            _ => return None,
        };
        let bits = (value as u32) << TAG_BITS >> TAG_BITS;
        let attr = Self(NonZeroU32::new(tag << VALUE_BITS | bits)?);
        (attr.inline_value() == value).then_some(attr)
    }

    #[inline]
    pub(super) fn as_inline_int(self) -> Option<(Type, i64)> {
        let tag = (self.bits() >> VALUE_BITS).checked_sub(1)?;
        Some(([Type::INDEX, Type::I32, Type::I64][tag as usize], self.inline_value()))
    }

    #[inline]
    fn inline_value(self) -> i64 {
        ((self.bits() as i32) << TAG_BITS >> TAG_BITS).into()
    }

    /// A number that no other attribute of its context has. It may be large.
    #[inline]
    pub fn bits(self) -> u32 {
        self.0.get()
    }
}

#[cfg(test)]
mod tests {
    use crate::{AttrData, Context, Registry, Type};

    #[test]
    fn integers_on_both_sides_of_the_limit_are_alike() {
        static REGISTRY: Registry = Registry::new(&[]);
        let cx = &Context::new(&REGISTRY);
        let limit = 1 << 29;
        let mut seen = Vec::new();
        for ty in [Type::INDEX, Type::I32, Type::I64, cx.int_type(31)] {
            for value in [-limit - 1, -limit, -1, 0, 1, limit - 1, limit] {
                let attr = cx.int(ty, value);
                let data = AttrData::Int(ty, value);
                assert_eq!((attr.ty(cx), attr.as_int(cx)), (Some(ty), Some(value)));
                assert_eq!(attr.data(cx), &data);
                assert_eq!(*attr.view(cx), data);
                assert_eq!(cx.intern_attr(data), attr);
                assert_eq!(attr.as_str(cx), None);
                assert!(!seen.contains(&attr));
                seen.push(attr);
            }
        }
        assert_eq!(cx.int(Type::I32, u32::MAX.into()), cx.int(Type::I32, -1));
        assert_eq!(cx.int(Type::I32, -1).as_bits(cx), Some(u32::MAX.into()));
        assert_ne!(cx.int(Type::I64, 1 << 32), cx.int(Type::I64, 0));
    }
}
