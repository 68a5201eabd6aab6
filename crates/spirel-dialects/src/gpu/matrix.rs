//! Matrices that the lanes of a subgroup hold together.

use spirel_ir::def::Fields;
use spirel_ir::interfaces::Footprint;
use spirel_ir::prelude::*;

use super::MMAElementwiseOp;
use crate::memref::{has_adjacent_elements, memref_of};
use crate::rules::{INT_OR_FLOAT, check_indices};

records! {
    /// `!gpu.mma_matrix<16x16xf16, "AOp">`. `operand` is its place in `A * B + C`.
    ty MMAMatrix = "gpu.mma_matrix" {
        shape: prop::I64s, element: prop::AnyType, operand: prop::Str,
    } with { parse: parse_matrix, print: print_matrix, verify: verify_matrix };
}

const MATRIX: Constraint =
    Constraint::new("a !gpu.mma_matrix", |cx, ty| MMAMatrix::get(cx, ty).is_some());
const SCALAR: Constraint =
    Constraint::new("si8, ui8, i32, f16 or f32", |cx, ty| ty != Type::F64 && is_element(cx, ty));
const STORAGE: Constraint =
    Constraint::new("a memref of i8, i32, f16, f32 or f64, or of rows of those", |cx, ty| {
        ty.as_memref(cx).is_some_and(|memref| {
            let scalar = memref.element.scalar(cx);
            matches!(memref.element.rank(cx), None | Some(1))
                && matches!(scalar, Type::I8 | Type::I32 | Type::F16 | Type::F32 | Type::F64)
        })
    });
const MATRIX_ELEMENT: Derivation = Derivation {
    what: "the element type of",
    derive: |cx, ty| Some(MMAMatrix::get(cx, ty)?.element()),
};

ops! {
    family MATRIX_OPS;

    shape {
        operands { src_memref: STORAGE, indices: [INDEX] }
        props { lead_dimension = "leadDimension": prop::Index }
        options { transpose: prop::Flag }
        results { res: MATRIX }
    }
    /// Reads a matrix whose rows are `lead_dimension` elements apart.
    op SubgroupMmaLoadMatrix = "gpu.subgroup_mma_load_matrix" {
        traits: [Convergent],
        reads: "src_memref",
        access: ("src_memref", Footprint::Address),
        syntax: "$src_memref `[` $indices `]` attr-dict `:` type($src_memref) `->` type($res)",
        verify: |_, op| check_storage(op, op.operand(0), op.operand_group(1)),
    }

    shape {
        operands { src: MATRIX, dst_memref: STORAGE, indices: [INDEX] }
        props { lead_dimension = "leadDimension": prop::Index }
        options { transpose: prop::Flag }
    }
    /// Writes a matrix whose rows are `lead_dimension` elements apart.
    op SubgroupMmaStoreMatrix = "gpu.subgroup_mma_store_matrix" {
        traits: [Convergent],
        writes: "dst_memref",
        access: ("dst_memref", Footprint::Address),
        syntax: "$src `,` $dst_memref `[` $indices `]` attr-dict \
                 `:` type($src) `,` type($dst_memref)",
        verify: verify_store,
    }

    shape {
        operands { op_a: MATRIX, op_b: MATRIX, op_c: MATRIX }
        options { a_transpose: prop::Flag, b_transpose: prop::Flag }
        results { res: MATRIX }
    }
    /// `A * B + C`.
    op SubgroupMmaCompute = "gpu.subgroup_mma_compute" {
        traits: [Pure, Convergent],
        types: &[Same("res op_c")],
        syntax: "$op_a `,` $op_b `,` $op_c attr-dict \
                 `:` type($op_a) `,` type($op_b) `->` type($res)",
        verify: verify_compute,
    }

    shape { operands { value: SCALAR } results { res: MATRIX } }
    /// A matrix that has `value` in every element.
    op SubgroupMmaConstantMatrix = "gpu.subgroup_mma_constant_matrix" {
        traits: [Pure, Convergent],
        types: &[Derived("value", "res", MATRIX_ELEMENT)],
        syntax: "$value attr-dict `:` type($res)",
    }

    shape {
        operands { args: [MATRIX] }
        props { op_type = "opType": MMAElementwiseOp }
        results { res: MATRIX }
    }
    /// Works on each element alone.
    op SubgroupMmaElementwise = "gpu.subgroup_mma_elementwise" {
        traits: [Pure, Convergent],
        syntax: "$op_type $args attr-dict `:` functional-type($args, $res)",
    }

    shape { operands { matrix: MATRIX, indices: [INDEX] } results { res: INT_OR_FLOAT } }
    /// One of the elements that this lane holds.
    op SubgroupMmaExtractThreadLocal = "gpu.subgroup_mma_extract_thread_local" {
        traits: [Pure, Convergent],
        types: &[Derived("res", "matrix", MATRIX_ELEMENT)],
        syntax: "$matrix `[` $indices `]` attr-dict `:` type($matrix) `->` type($res)",
    }

    shape {
        operands { value: INT_OR_FLOAT, matrix: MATRIX, indices: [INDEX] }
        results { res: MATRIX }
    }
    /// Replaces one of the elements that this lane holds.
    op SubgroupMmaInsertThreadLocal = "gpu.subgroup_mma_insert_thread_local" {
        traits: [Pure, Convergent],
        types: &[Derived("value", "matrix", MATRIX_ELEMENT)],
        syntax: "$value `,` $matrix `[` $indices `]` attr-dict \
                 `:` type($value) `,` type($matrix) `->` type($res)",
    }
}

fn is_element(cx: &Context, ty: Type) -> bool {
    matches!(ty, Type::I32 | Type::F16 | Type::F32 | Type::F64)
        || ty.int_width(cx) == Some(8) && ty != Type::I8
}

fn parse_matrix(p: &mut Parser, fields: &mut Fields) -> Result {
    p.between("<", ">", |p| {
        fields[0] = Some(p.cx.dense_array(Type::I64, &p.shape()?));
        fields[1] = Some(p.cx.type_attr(p.ty()?));
        p.expect(",")?;
        p.string().map(|operand| fields[2] = Some(operand))
    })
}

fn print_matrix(p: &mut Printer, fields: &Fields) {
    let matrix = MMAMatrix(p.cx, fields);
    p.text("<")
        .shape(matrix.shape())
        .ty(matrix.element())
        .text(", ")
        .attr(matrix.operand())
        .text(">");
}

fn verify_matrix(cx: &Context, fields: &Fields) -> Result<(), String> {
    let matrix = MMAMatrix(cx, fields);
    let rules = [
        (
            matches!(matrix.operand().as_str(cx), Some("AOp" | "BOp" | "COp")),
            "be \"AOp\", \"BOp\" or \"COp\"",
        ),
        (matches!(matrix.shape(), [(0..), (0..)]), "have two static dimensions"),
        (is_element(cx, matrix.element()), "hold si8, ui8, i32, f16, f32 or f64"),
    ];
    rules
        .into_iter()
        .find(|(holds, _)| !holds)
        .map_or(Ok(()), |(_, rule)| Err(format!("a matrix must {rule}")))
}

/// The type of a matrix operand, which must be made for the place `role` in a product.
fn matrix_as<'a>(op: OpRef<'a>, operand: usize, role: &str) -> Result<MMAMatrix<'a>> {
    let cx = op.cx();
    let ty = op.operand_type(operand);
    let matrix = MMAMatrix::get(cx, ty).filter(|matrix| matrix.operand().as_str(cx) == Some(role));
    matrix.ok_or_else(|| op.error(format!("needs a matrix for \"{role}\", not {}", cx.show(ty))))
}

fn check_storage(op: OpRef, memref: Value, indices: &[Value]) -> Result {
    let is_packed = has_adjacent_elements(op.cx(), memref_of(op, memref));
    ensure!(is_packed, op, "needs a memref whose last stride is 1");
    check_indices(op, memref, indices)
}

fn verify_store(_: &Verifier, op: OpRef) -> Result {
    matrix_as(op, 0, "COp")?;
    check_storage(op, op.operand(1), op.operand_group(2))
}

fn verify_compute(v: &Verifier, op: OpRef) -> Result {
    let a = matrix_as(op, 0, "AOp")?;
    let b = matrix_as(op, 1, "BOp")?;
    let c = matrix_as(op, 2, "COp")?;
    let elements_fit = a.element() != Type::I32
        && b.element() != Type::I32
        && c.element().int_width(v.cx) != Some(8);
    ensure!(elements_fit, op, "multiplies floats, or 8-bit integers into i32");
    let a = a.shape();
    let b = b.shape();
    let c = c.shape();
    ensure!(a[1] == b[0] && c == [a[0], b[1]], op, "needs the shapes MxK, KxN and MxN");
    Ok(())
}
