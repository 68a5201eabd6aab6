//! What each op means: a module for each family, which emits the op's steps.

mod access;
mod affine;
mod arithmetic;
mod bufferization;
mod casts;
mod collective;
mod complex;
mod control;
mod gpu;
mod linalg;
mod matrix;
mod parallel;
mod reduce;
mod runtime;
mod scalar;
mod storage;
mod tensor;
mod tm_tensor;
mod transfer;
mod vector;
mod views;

use spirel_ir::{OpRef, Result};

pub(crate) use self::access::locate;
pub(crate) use self::arithmetic::constant;
pub(crate) use self::control::{Flow, terminator};
pub(crate) use self::gpu::{captured_values, prologue};
pub(crate) use self::matrix::matrix_element;
use crate::translate::{Translator, unsupported};

/// Emits the steps of an op that is no terminator.
pub(crate) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.def().dialect() {
        "arith" | "math" | "index" => arithmetic::translate(t, op),
        "func" | "cf" | "scf" | "ub" | "llvm" => control::translate(t, op),
        "affine" => affine::translate(t, op),
        "builtin" => casts::translate(t, op),
        "complex" => complex::translate(t, op),
        "gpu" => gpu::translate(t, op),
        "memref" => storage::translate(t, op),
        "tensor" => tensor::translate(t, op),
        "linalg" => linalg::translate(t, op),
        "tm_tensor" => tm_tensor::translate(t, op),
        "bufferization" | "ml_program" => bufferization::translate(t, op),
        "vector" => vector::translate(t, op),
        _ => Err(unsupported(op)),
    }
}
