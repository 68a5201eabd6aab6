//! The `linalg` dialect: nests of loops over whole tensors or memrefs.
//!
//! All ops but `softmax`, `pack` and `unpack` have a region that computes one point, and are a
//! [`Structured`](spirel_ir::interfaces::Structured) to all that use them.

mod contraction;
mod elementwise;
mod generic;
mod indices;
mod named;
mod pack;
mod payload;
mod softmax;
mod structured;
mod syntax;
mod verify;

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

pub use self::{contraction::*, elementwise::*, generic::*, named::*, pack::*, softmax::*};

enums! {
    /// Whether the iterations of a loop write different elements.
    enum IteratorType = "linalg.iterator_type", Bracketed { Parallel = "parallel" 0, Reduction = "reduction" 1 }

    /// How a named op converts its inputs to the type of its output.
    enum TypeFn = "linalg.type_fn", Bracketed { Signed = "cast_signed" 0, Unsigned = "cast_unsigned" 1 }

    /// What `linalg.elementwise` computes.
    enum ElementwiseKind = "linalg.elementwise_kind", Bracketed {
        Exp = "exp" 0, Log = "log" 1, Abs = "abs" 2, Ceil = "ceil" 3, Floor = "floor" 4,
        NegF = "negf" 5, Reciprocal = "reciprocal" 6, Round = "round" 7, Sqrt = "sqrt" 8,
        Rsqrt = "rsqrt" 9, Square = "square" 10, Tanh = "tanh" 11, Erf = "erf" 12,
        Add = "add" 13, Sub = "sub" 14, Mul = "mul" 15, Div = "div" 16,
        DivUnsigned = "div_unsigned" 17, MaxSigned = "max_signed" 18, MinSigned = "min_signed" 19,
        MaxUnsigned = "max_unsigned" 20, MinUnsigned = "min_unsigned" 21, PowF = "powf" 22,
        Select = "select" 23
    }
}

pub static DIALECT: Dialect = Dialect {
    families: &[GENERIC, NAMED, CONTRACTION, ELEMENTWISE, SOFTMAX, PACK],
    enums: &[IteratorType::DEF, TypeFn::DEF, ElementwiseKind::DEF],
    renamed: &[
        ("linalg.matmul_transpose_a", "`linalg.matmul` with `indexing_maps`"),
        ("linalg.matmul_transpose_b", "`linalg.matmul` with `indexing_maps`"),
        ("linalg.batch_matmul_transpose_a", "`linalg.batch_matmul` with `indexing_maps`"),
        ("linalg.batch_matmul_transpose_b", "`linalg.batch_matmul` with `indexing_maps`"),
        ("linalg.elemwise_unary", "`linalg.elementwise`"),
        ("linalg.elemwise_binary", "`linalg.elementwise`"),
        ("linalg.init_tensor", "`tensor.empty`"),
    ],
    ..Dialect::named("linalg")
};
