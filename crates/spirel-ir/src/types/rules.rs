//! What a builtin type may be made of. Text and bytecode are held to the same rules.

use super::{Type, TypeData};
use crate::{Attr, AttrData, Context};

pub const MAX_INT_WIDTH: u32 = (1 << 24) - 1;
/// The scalable dimensions of a vector are the bits of one word.
pub const MAX_VECTOR_RANK: usize = 64;

/// A builtin type that has elements.
#[derive(Clone, Copy, Debug)]
pub enum Container {
    Complex,
    Vector,
    Tensor,
    MemRef,
}

impl Container {
    /// Says why it cannot hold `element`, if it cannot.
    pub fn check_element(self, cx: &Context, element: Type) -> Result<(), String> {
        let data = element.data(cx);
        let (name, fits) = match self {
            Self::Complex => ("complex", element.is_int(cx) || element.is_float(cx)),
            Self::Vector => ("vector", element.is_scalar(cx)),
            Self::Tensor => {
                let is_unfit = element.element(cx).is_some()
                    || matches!(data, TypeData::None | TypeData::Tuple(_) | TypeData::Function(_));
                ("tensor", element.is_vector(cx) || !is_unfit)
            }
            Self::MemRef => {
                let is_number = element.is_scalar(cx) || matches!(data, TypeData::Complex(_));
                ("memref", is_number || element.is_vector(cx) || element.is_memref(cx))
            }
        };
        if fits { Ok(()) } else { Err(format!("a {name} cannot hold {}", cx.show(element))) }
    }
}

impl Attr {
    /// The rank of the memrefs that it can lay out, if it is a layout.
    pub fn layout_rank(self, cx: &Context) -> Option<usize> {
        match self.data(cx) {
            AttrData::AffineMap(map) => Some(map.dims as usize),
            AttrData::Strided(strided) => Some(strided.strides.len()),
            _ => None,
        }
    }

    pub fn is_memory_space(self, cx: &Context) -> bool {
        use AttrData::*;
        matches!(self.data(cx), Int(..) | String(_) | Dict(_) | Enum(..) | Record(..) | Opaque(..))
    }
}
