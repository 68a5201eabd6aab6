//! Questions about builtin types.

use super::{
    CoopMatrixType, DYNAMIC, FloatKind, FunctionType, MemRefType, Signedness, Type, TypeData,
};
use crate::Context;

impl Type {
    /// The width of an integer type; not of `index`.
    #[inline]
    pub fn int_width(self, cx: &Context) -> Option<u32> {
        match self.data(cx) {
            TypeData::Int { width, .. } => Some(*width),
            _ => None,
        }
    }

    #[inline]
    pub fn signedness(self, cx: &Context) -> Option<Signedness> {
        match self.data(cx) {
            TypeData::Int { sign, .. } => Some(*sign),
            _ => None,
        }
    }

    #[inline]
    pub fn float_kind(self, cx: &Context) -> Option<FloatKind> {
        match self.data(cx) {
            TypeData::Float(kind) => Some(*kind),
            _ => None,
        }
    }

    /// The width of an integer or float type. Constants of `index` have 64 bits.
    #[inline]
    pub fn bit_width(self, cx: &Context) -> Option<u32> {
        match self.data(cx) {
            TypeData::Int { width, .. } => Some(*width),
            TypeData::Index => Some(64),
            TypeData::Float(kind) => Some(kind.width()),
            _ => None,
        }
    }

    #[inline]
    pub fn is_int(self, cx: &Context) -> bool {
        self.int_width(cx).is_some()
    }

    #[inline]
    pub fn is_signless_int(self, cx: &Context) -> bool {
        self.signedness(cx) == Some(Signedness::Signless)
    }

    #[inline]
    pub fn is_unsigned_int(self, cx: &Context) -> bool {
        self.signedness(cx) == Some(Signedness::Unsigned)
    }

    pub fn is_int_or_index(self, cx: &Context) -> bool {
        self == Type::INDEX || self.is_int(cx)
    }

    #[inline]
    pub fn is_float(self, cx: &Context) -> bool {
        self.float_kind(cx).is_some()
    }

    /// Whether it is an integer, `index` or a float.
    #[inline]
    pub fn is_scalar(self, cx: &Context) -> bool {
        self.bit_width(cx).is_some()
    }

    #[inline]
    pub fn is_vector(self, cx: &Context) -> bool {
        matches!(self.data(cx), TypeData::Vector { .. })
    }

    #[inline]
    pub fn is_scalable(self, cx: &Context) -> bool {
        matches!(self.data(cx), TypeData::Vector { scalable: 1.., .. })
    }

    /// Whether it is a tensor, ranked or not.
    #[inline]
    pub fn is_tensor(self, cx: &Context) -> bool {
        matches!(self.data(cx), TypeData::Tensor { .. } | TypeData::UnrankedTensor(_))
    }

    /// Whether it is a memref, ranked or not.
    #[inline]
    pub fn is_memref(self, cx: &Context) -> bool {
        matches!(self.data(cx), TypeData::MemRef(_) | TypeData::UnrankedMemRef { .. })
    }

    #[inline]
    pub fn as_memref(self, cx: &Context) -> Option<&MemRefType> {
        match self.data(cx) {
            TypeData::MemRef(memref) => Some(memref),
            _ => None,
        }
    }

    pub fn as_function(self, cx: &Context) -> Option<&FunctionType> {
        match self.data(cx) {
            TypeData::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The shape of a vector, or of a ranked tensor or memref, or of a cooperative matrix.
    pub fn shape(self, cx: &Context) -> Option<&[i64]> {
        match self.data(cx) {
            TypeData::Vector { shape, .. }
            | TypeData::Tensor { shape, .. }
            | TypeData::MemRef(MemRefType { shape, .. }) => Some(shape),
            TypeData::ArmTensor { shape, .. } if !shape.is_empty() => Some(shape),
            TypeData::CoopMatrix(matrix) => {
                let sizes = [matrix.rows.into(), matrix.columns.into()];
                cx.dense_array(Type::I64, &sizes).as_dense_array(cx)
            }
            _ => None,
        }
    }

    pub fn rank(self, cx: &Context) -> Option<usize> {
        self.shape(cx).map(<[i64]>::len)
    }

    /// The number of elements, if the shape is static and that number fits.
    pub fn element_count(self, cx: &Context) -> Option<i64> {
        let multiply =
            |count: i64, &size: &i64| count.checked_mul(size).filter(|_| size != DYNAMIC);
        self.shape(cx)?.iter().try_fold(1, multiply)
    }

    /// The element of a vector, tensor, memref or cooperative matrix.
    pub fn element(self, cx: &Context) -> Option<Type> {
        match self.data(cx) {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::UnrankedTensor(element)
            | TypeData::MemRef(MemRefType { element, .. })
            | TypeData::CoopMatrix(CoopMatrixType { element, .. })
            | TypeData::ArmTensor { element, .. }
            | TypeData::UnrankedMemRef { element, .. } => Some(*element),
            _ => None,
        }
    }

    /// The element of a vector or tensor; any other type itself.
    #[inline]
    pub fn scalar(self, cx: &Context) -> Type {
        if self.is_fixed() {
            return self;
        }
        match self.data(cx) {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::UnrankedTensor(element) => *element,
            _ => self,
        }
    }

    /// This vector, tensor or memref with another element; for any other type, `element` itself.
    pub fn with_element(self, cx: &Context, element: Type) -> Type {
        if self.element(cx).is_none() {
            return element;
        }
        let mut data = self.data(cx).clone();
        if let TypeData::Vector { element: slot, .. }
        | TypeData::Tensor { element: slot, .. }
        | TypeData::UnrankedTensor(slot)
        | TypeData::MemRef(MemRefType { element: slot, .. })
        | TypeData::CoopMatrix(CoopMatrixType { element: slot, .. })
        | TypeData::ArmTensor { element: slot, .. }
        | TypeData::UnrankedMemRef { element: slot, .. } = &mut data
        {
            *slot = element;
        }
        cx.intern_type(data)
    }
}
