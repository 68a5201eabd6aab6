//! The rules, with a table for each source dialect. Where MLIR's passes give a result that is
//! valid and exact, these give the same ops.

mod arith;
mod bits;
mod builtin;
pub mod casts;
mod cf;
mod compare;
mod complex;
mod fold;
mod formulas;
mod func;
pub mod gpu;
mod index;
mod math;
pub mod memref;
pub mod reduction;
pub mod scf;
mod tensor;
mod ub;
mod vector;

pub use self::arith::ARITH;
pub use self::builtin::CASTS;
pub use self::cf::CF;
pub use self::complex::COMPLEX;
pub use self::fold::FOLD;
pub use self::formulas::FORMULAS;
pub use self::func::FUNC;
pub use self::gpu::GPU;
pub use self::index::INDEX;
pub use self::math::MATH;
pub use self::memref::MEMREF;
pub use self::scf::SCF;
pub use self::tensor::TENSOR;
pub use self::ub::UB;
pub use self::vector::VECTOR;
