//! Products of small matrices.

use crate::prelude::*;
use crate::types::MatrixShape;

const PRODUCT: &str = "operands attr-dict `:` type(operands) `->` type($result)";

ops! {
    family MATRIX_OPS;

    shape {
        operands { leftmatrix: MATRIX, rightmatrix: MATRIX }
        results { result: MATRIX }
    }
    /// The product of two matrices.
    op MatrixTimesMatrix = "spirv.MatrixTimesMatrix" {
        opcode: Opcode::MatrixTimesMatrix,
        traits: [Pure],
        syntax: PRODUCT,
        verify: verify_product,
    }

    shape {
        operands { matrix: MATRIX, vector: FLOAT_VECTOR }
        results { result: FLOAT_VECTOR }
    }
    /// The product of a matrix and a column.
    op MatrixTimesVector = "spirv.MatrixTimesVector" {
        opcode: Opcode::MatrixTimesVector,
        traits: [Pure],
        syntax: PRODUCT,
        verify: verify_product,
    }

    shape {
        operands { vector: FLOAT_VECTOR, matrix: MATRIX }
        results { result: FLOAT_VECTOR }
    }
    /// The product of a row and a matrix.
    op VectorTimesMatrix = "spirv.VectorTimesMatrix" {
        opcode: Opcode::VectorTimesMatrix,
        traits: [Pure],
        syntax: PRODUCT,
        verify: verify_product,
    }

    shape {
        operands { matrix: SCALABLE_MATRIX, scalar: NUMBER }
        results { result: SCALABLE_MATRIX }
    }
    /// Multiplies each element of a matrix by a number.
    op MatrixTimesScalar = "spirv.MatrixTimesScalar" {
        opcode: Opcode::MatrixTimesScalar,
        traits: [Pure],
        types: &[Same("matrix result")],
        syntax: "operands attr-dict `:` type(operands)",
        verify: verify_scaling,
    }

    shape {
        operands { matrix: MATRIX }
        results { result: MATRIX }
    }
    /// Swaps the rows and columns of a matrix.
    op Transpose = "spirv.Transpose" {
        opcode: Opcode::Transpose,
        traits: [Pure],
        syntax: PRODUCT,
        verify: verify_transpose,
    }
}

/// The shape of a matrix, or of a vector that is a column.
fn shape_of(cx: &Context, ty: Type) -> MatrixShape {
    let column = || MatrixShape { element: ty.scalar(cx), rows: types::component_count(cx, ty), columns: 1 };
    types::as_matrix(cx, ty).unwrap_or_else(column)
}

fn transposed(shape: MatrixShape) -> MatrixShape {
    MatrixShape { rows: shape.columns, columns: shape.rows, ..shape }
}

fn check_result(op: OpRef, wanted: MatrixShape, found: MatrixShape) -> Result {
    expect_count(op, "rows of its result", wanted.rows, found.rows)?;
    expect_count(op, "columns of its result", wanted.columns, found.columns)?;
    expect_type(op, "the element of its result", wanted.element, found.element)
}

/// Checks the sizes of a product, and that `right` and `result` have the element of `left`.
pub(super) fn check_product(op: OpRef, [left, right, result]: [MatrixShape; 3]) -> Result {
    expect_count(op, "rows of its second factor", left.columns, right.rows)?;
    expect_type(op, "the element of its second factor", left.element, right.element)?;
    check_result(op, MatrixShape { columns: right.columns, ..left }, result)
}

fn verify_product(v: &Verifier, op: OpRef) -> Result {
    let all = [op.operand_type(0), op.operand_type(1), op.result_type()];
    let [left, right, result] = all.map(|ty| shape_of(v.cx, ty));
    if all[0].is_vector(v.cx) { check_product(op, [transposed(left), right, transposed(result)]) } else { check_product(op, [left, right, result]) }
}

fn verify_scaling(v: &Verifier, op: OpRef) -> Result {
    let element = types::number_in(v.cx, shape_of(v.cx, op.result_type()).element);
    expect_type(op, "its scalar", element, op.operand_type(1))
}

fn verify_transpose(v: &Verifier, op: OpRef) -> Result {
    check_result(op, transposed(shape_of(v.cx, op.operand_type(0))), shape_of(v.cx, op.result_type()))
}
