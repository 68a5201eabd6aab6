//! The `vector` dialect: values of many elements, in any number of dimensions.

mod contract;
mod element;
mod fold;
mod mask;
mod memory;
mod rearrange;
mod reduce;
mod retired;
mod transfer;

use spirel_ir::Dialect;
use spirel_ir::prelude::*;
use spirel_ir::types::Shape;

pub use self::{contract::*, element::*, mask::*, memory::*, rearrange::*, reduce::*, transfer::*};

pub static DIALECT: Dialect = Dialect {
    families: &[CONTRACT, ELEMENTS, MASKS, MEMORY, REARRANGE, REDUCE, retired::RETIRED, TRANSFER],
    enums: &[CombiningKind::DEF, IteratorType::DEF, PrintPunctuation::DEF],
    constant: Some(crate::arith::materialize),
    renamed: &[
        ("vector.splat", "`vector.broadcast %x : f32 to vector<4xf32>`"),
        ("vector.matrix_multiply", "`vector.contract`"),
        ("vector.flat_transpose", "`vector.transpose`"),
        ("vector.reshape", "`vector.shape_cast`"),
        ("vector.warp_execute_on_lane_0", "`gpu.warp_execute_on_lane_0`"),
    ],
    ..Dialect::named("vector")
};

const MASK: Constraint = Constraint::new("a vector of i1 of rank 1 or more", |cx, ty| {
    (crate::rules::RANKED_VECTOR.accepts)(cx, ty) && ty.scalar(cx) == Type::I1
});
const FIXED: Constraint =
    Constraint::new("a vector of fixed length", |cx, ty| ty.is_vector(cx) && !ty.is_scalable(cx));

/// A size, and whether the hardware multiplies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Dim {
    size: i64,
    is_scalable: bool,
}

type Dims = smallvec::SmallVec<[Dim; 4]>;

impl Dim {
    const UNIT: Self = Self { size: 1, is_scalable: false };
}

/// The dimensions of a vector; a scalar has none.
fn dims_of(cx: &Context, ty: Type) -> Dims {
    let TypeData::Vector { shape, scalable, .. } = ty.data(cx) else { return Dims::new() };
    let is_scalable = |at| scalable.checked_shr(at).is_some_and(|bits| bits & 1 == 1);
    (0..).zip(shape).map(|(at, &size)| Dim { size, is_scalable: is_scalable(at) }).collect()
}

fn vector_of(cx: &Context, dims: &[Dim], element: Type) -> Type {
    let shape: Shape = dims.iter().map(|dim| dim.size).collect();
    let scalable = dims.iter().rev().fold(0, |bits, dim| bits << 1 | u64::from(dim.is_scalable));
    cx.intern_type(TypeData::Vector { shape, scalable, element })
}

/// A vector of these dimensions, or a scalar if there are none.
fn vector_or_scalar(cx: &Context, dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector_of(cx, dims, element) }
}

/// Checks that the first result has these dimensions, and the element type of the first operand.
fn check_result_dims(op: OpRef, dims: &[Dim]) -> Result {
    let wanted = vector_of(op.cx(), dims, op.operand_type(0).scalar(op.cx()));
    crate::rules::check_type(op, "its result", op.result_type(), wanted)
}
