//! Memref types and their strided layouts.

use smallvec::smallvec;

use super::{DYNAMIC, Shape, Type, TypeData};
use crate::affine::{AffineExpr, BinaryOp, ExprData};
use crate::{Attr, AttrData, Context};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MemRefType {
    pub shape: Shape,
    pub element: Type,
    /// A strided layout or an affine map; none for the identity.
    pub layout: Option<Attr>,
    pub space: Option<Attr>,
}

/// Element `i` lies at `offset + sum(i[k] * strides[k])`. Any of the numbers may be [`DYNAMIC`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Strides {
    pub offset: i64,
    pub strides: Shape,
}

/// The strides of a densely packed shape.
pub fn row_major_strides(shape: &[i64]) -> Shape {
    let mut strides: Shape = smallvec![1; shape.len()];
    for dim in (1..shape.len()).rev() {
        strides[dim - 1] = multiply(strides[dim], shape[dim]);
    }
    strides
}

fn multiply(a: i64, b: i64) -> i64 {
    if a == DYNAMIC || b == DYNAMIC { DYNAMIC } else { a.checked_mul(b).unwrap_or(DYNAMIC) }
}

fn accumulate(sum: &mut i64, term: i64) {
    let known = *sum != DYNAMIC && term != DYNAMIC;
    *sum = sum.checked_add(term).filter(|_| known).unwrap_or(DYNAMIC);
}

impl MemRefType {
    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    pub fn has_static_shape(&self) -> bool {
        !self.shape.contains(&DYNAMIC)
    }

    /// The layout as strides, unless it is an affine map that is not linear.
    pub fn strides(&self, cx: &Context) -> Option<Strides> {
        match self.layout.map(|layout| layout.data(cx)) {
            None => Some(Strides { offset: 0, strides: row_major_strides(&self.shape) }),
            Some(AttrData::Strided(strides)) => Some(strides.clone()),
            Some(AttrData::AffineMap(map)) if map.results.len() == 1 => {
                let mut found = Strides { offset: 0, strides: smallvec![0; self.rank()] };
                found.add_terms(cx, map.results[0], 1)?;
                Some(found)
            }
            Some(_) => None,
        }
    }
}

impl Strides {
    fn add_terms(&mut self, cx: &Context, expr: AffineExpr, factor: i64) -> Option<()> {
        match expr.data(cx) {
            ExprData::Constant(value) => accumulate(&mut self.offset, multiply(value, factor)),
            _ if expr.is_symbolic(cx)
                && !matches!(expr.data(cx), ExprData::Binary(BinaryOp::Add, ..)) =>
            {
                self.offset = DYNAMIC;
            }
            ExprData::Dim(dim) => accumulate(self.strides.get_mut(dim as usize)?, factor),
            ExprData::Binary(BinaryOp::Add, left, right) => {
                self.add_terms(cx, left, factor)?;
                self.add_terms(cx, right, factor)?;
            }
            ExprData::Binary(BinaryOp::Mul, left, right) => {
                let (term, scale) =
                    if right.is_symbolic(cx) { (left, right) } else { (right, left) };
                let scale = scale.as_constant(cx).unwrap_or(DYNAMIC);
                self.add_terms(cx, term, multiply(factor, scale))?;
            }
            _ => return None,
        }
        Some(())
    }
}

impl Context {
    /// A memref type. An identity map is no layout, and the memory space 0 is no space.
    pub fn memref_type(
        &self,
        shape: &[i64],
        element: Type,
        layout: Option<Attr>,
        space: Option<Attr>,
    ) -> Type {
        let is_identity =
            |layout: &Attr| layout.as_map(self).is_some_and(|map| map.is_identity(self));
        let layout = layout.filter(|layout| !is_identity(layout));
        let space = space.filter(|space| space.as_int(self) != Some(0));
        let shape = Shape::from_slice(shape);
        self.intern_type(TypeData::MemRef(MemRefType { shape, element, layout, space }))
    }

    /// The attribute `strided<[...], offset: ...>`.
    pub fn strided_layout(&self, offset: i64, strides: &[i64]) -> Attr {
        self.intern_attr(AttrData::Strided(Strides { offset, strides: Shape::from_slice(strides) }))
    }
}
