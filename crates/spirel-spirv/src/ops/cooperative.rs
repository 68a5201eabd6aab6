//! Matrices that the invocations of a group hold together, from Khronos, NVIDIA and Intel.

use grammar::{Capability, CooperativeMatrixLayout, CooperativeMatrixOperands, CooperativeMatrixUse, MemoryAccess};

use super::matrix::check_product;
use crate::prelude::*;
use crate::props::{Alignment, GroupMatrixType};
use crate::syntax::FLAGS;
use crate::types::MatrixShape;
use crate::{MatrixLayout, Requirement, extension};

/// The capability of Intel's joint matrices, which the grammar does not have.
pub const JOINT_MATRIX_CAPABILITY: Capability = Capability(6118);
pub(crate) const JOINT_MATRICES: Requirement = extension(&["SPV_INTEL_joint_matrix"], &[JOINT_MATRIX_CAPABILITY]);

ops! {
    family COOPERATIVE_OPS;

    shape {
        props { cooperative_matrix_type: GroupMatrixType }
        results { result: I32 }
        with { traits: [Pure], syntax: "attr-dict `:` $cooperative_matrix_type" }
    }
    /// How many elements of a matrix each invocation holds.
    op KHRCooperativeMatrixLength = "spirv.KHR.CooperativeMatrixLength" {
        opcode: Opcode::CooperativeMatrixLengthKHR,
    }
    /// How many elements of an NVIDIA matrix each invocation holds.
    op NVCooperativeMatrixLength = "spirv.NV.CooperativeMatrixLength" {
        opcode: Opcode::CooperativeMatrixLengthNV,
    }

    shape {
        operands { pointer: POINTER, stride: INTEGER }
        props { matrix_layout: CooperativeMatrixLayout }
        options { memory_operand: Option<MemoryAccess>, alignment: Option<Alignment> }
        results { result: COOP_MATRIX }
    }
    /// Reads a matrix whose rows or columns are `stride` elements apart.
    op KHRCooperativeMatrixLoad = "spirv.KHR.CooperativeMatrixLoad" {
        opcode: Opcode::CooperativeMatrixLoadKHR,
        traits: [SideEffects, Convergent],
        reads: "pointer",
        syntax: "$pointer `,` $stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict `:` type(operands) `->` type($result)",
        verify: |v, op| check_access(v, op, MemoryAccess::MakePointerAvailable),
    }

    shape {
        operands { pointer: POINTER, object: COOP_MATRIX, stride: INTEGER }
        props { matrix_layout: CooperativeMatrixLayout }
        options { memory_operand: Option<MemoryAccess>, alignment: Option<Alignment> }
    }
    /// Writes a matrix with its rows or columns `stride` elements apart.
    op KHRCooperativeMatrixStore = "spirv.KHR.CooperativeMatrixStore" {
        opcode: Opcode::CooperativeMatrixStoreKHR,
        traits: [SideEffects, Convergent],
        writes: "pointer",
        syntax: "$pointer `,` $object `,` $stride `,` $matrix_layout (`,` $memory_operand^)? (`,` $alignment^)? attr-dict `:` type(operands)",
        verify: |v, op| check_access(v, op, MemoryAccess::MakePointerVisible),
    }

    shape {
        operands { a: COOP_MATRIX, b: COOP_MATRIX, c: COOP_MATRIX }
        options { matrix_operands: Option<CooperativeMatrixOperands> }
        results { result: COOP_MATRIX }
    }
    /// `a * b + c` on matrices.
    op KHRCooperativeMatrixMulAdd = "spirv.KHR.CooperativeMatrixMulAdd" {
        opcode: Opcode::CooperativeMatrixMulAddKHR,
        traits: [Pure, Convergent],
        types: &[Same("c result")],
        syntax: "$a `,` $b `,` $c (`,` $matrix_operands^)? attr-dict `:` type($a) `,` type($b) `->` type($c)",
        verify: verify_khr_product,
    }

    shape {
        operands { pointer: POINTER, stride: I32, columnmajor: BOOL }
        options { memory_access: Option<MemoryAccess> }
        results { result: NV_MATRIX }
    }
    /// Reads an NVIDIA matrix.
    op NVCooperativeMatrixLoad = "spirv.NV.CooperativeMatrixLoad" {
        opcode: Opcode::CooperativeMatrixLoadNV,
        traits: [SideEffects, Convergent],
        reads: "pointer",
        syntax: "operands `` custom<Flags>($memory_access) attr-dict `:` type($pointer) `as` type($result)",
        directives: &[FLAGS],
        verify: verify_pointer,
    }

    shape {
        operands { pointer: POINTER, object: NV_MATRIX, stride: I32, columnmajor: BOOL }
        options { memory_access: Option<MemoryAccess> }
    }
    /// Writes an NVIDIA matrix.
    op NVCooperativeMatrixStore = "spirv.NV.CooperativeMatrixStore" {
        opcode: Opcode::CooperativeMatrixStoreNV,
        traits: [SideEffects, Convergent],
        writes: "pointer",
        syntax: "operands `` custom<Flags>($memory_access) attr-dict `:` type($pointer) `,` type($object)",
        directives: &[FLAGS],
        verify: verify_pointer,
    }

    shape {
        operands { a: NV_MATRIX, b: NV_MATRIX, c: NV_MATRIX }
        results { result: NV_MATRIX }
    }
    /// `a * b + c` on NVIDIA matrices.
    op NVCooperativeMatrixMulAdd = "spirv.NV.CooperativeMatrixMulAdd" {
        opcode: Opcode::CooperativeMatrixMulAddNV,
        traits: [Pure, Convergent],
        types: &[Same("c result")],
        syntax: "operands attr-dict `:` type($a) `,` type($b) `->` type($c)",
        verify: verify_product,
    }

    shape {
        props { joint_matrix_type: GroupMatrixType }
        results { result: I32 }
    }
    /// How many elements of a joint matrix each invocation holds.
    op INTELJointMatrixWorkItemLength = "spirv.INTEL.JointMatrixWorkItemLength" {
        opcode: Opcode(6410),
        availability: &JOINT_MATRICES,
        traits: [Pure],
        syntax: "attr-dict `:` $joint_matrix_type",
    }

    shape {
        operands { pointer: POINTER, stride: INTEGER }
        props { layout: MatrixLayout, scope: Scope }
        options { memory_access: Option<MemoryAccess>, alignment: Option<Alignment> }
        results { result: JOINT_MATRIX }
    }
    /// Reads a joint matrix.
    op INTELJointMatrixLoad = "spirv.INTEL.JointMatrixLoad" {
        opcode: Opcode(6120),
        availability: &JOINT_MATRICES,
        syntax: "$scope $layout operands attr-dict `:` `(` type(operands) `)` `->` type($result)",
        verify: verify_pointer,
    }

    shape {
        operands { pointer: POINTER, object: JOINT_MATRIX, stride: INTEGER }
        props { layout: MatrixLayout, scope: Scope }
        options { memory_access: Option<MemoryAccess>, alignment: Option<Alignment> }
    }
    /// Writes a joint matrix.
    op INTELJointMatrixStore = "spirv.INTEL.JointMatrixStore" {
        opcode: Opcode(6121),
        availability: &JOINT_MATRICES,
        syntax: "$scope $layout operands attr-dict `:` `(` type(operands) `)`",
        verify: verify_pointer,
    }

    shape {
        operands { a: JOINT_MATRIX, b: JOINT_MATRIX, c: JOINT_MATRIX }
        props { scope: Scope }
        results { result: JOINT_MATRIX }
    }
    /// `a * b + c` on joint matrices.
    op INTELJointMatrixMad = "spirv.INTEL.JointMatrixMad" {
        opcode: Opcode(6122),
        availability: &JOINT_MATRICES,
        traits: [Pure],
        types: &[Same("c result")],
        syntax: "$scope operands attr-dict `:` type($a) `,` type($b) `->` type($c)",
        verify: verify_product,
    }
}

fn verify_pointer(v: &Verifier, op: OpRef) -> Result {
    let pointee = op.operand_type(0).pointee(v.cx).unwrap_or(Type::NONE);
    let fits = (SCALARS.accepts)(v.cx, pointee);
    ensure!(fits, op, "needs a pointer to a scalar or a vector, not to {}", v.cx.show(pointee));
    Ok(())
}

fn check_access(v: &Verifier, op: OpRef, forbidden: MemoryAccess) -> Result {
    // A load and a store have the same properties.
    let access = KHRCooperativeMatrixLoad(op).memory_operand();
    let alignment = KHRCooperativeMatrixLoad(op).alignment();
    ensure!(!access.is_some_and(|access| access.contains(forbidden)), op, "cannot have a `{forbidden:?}` access");
    check_alignment(op, access, alignment)?;
    verify_pointer(v, op)
}

fn verify_product(v: &Verifier, op: OpRef) -> Result {
    let all = [0, 1, 2].map(|at| types::group_matrix(v.cx, op.operand_type(at)).expect("the operands are matrices"));
    ensure!(all.iter().all(|(_, scope)| *scope == all[0].1), op, "needs one scope for all three matrices");
    // The three may differ in their elements.
    check_product(op, all.map(|(shape, _)| MatrixShape { element: Type::NONE, ..shape }))
}

fn verify_khr_product(v: &Verifier, op: OpRef) -> Result {
    use CooperativeMatrixUse as Use;
    let uses = [(Use::MatrixAKHR, "MatrixA"), (Use::MatrixBKHR, "MatrixB"), (Use::MatrixAccumulatorKHR, "MatrixAcc")];
    let has_flags = KHRCooperativeMatrixMulAdd(op).matrix_operands().is_some();
    for ((at, ty), (usage, name)) in op.operand_types().enumerate().zip(uses) {
        let TypeData::CoopMatrix(matrix) = ty.data(v.cx) else { continue };
        ensure!(matrix.usage == usage, op, "needs a `{name}` as operand {at}, not {}", v.cx.show(ty));
        ensure!(!has_flags || matrix.element.is_int(v.cx), op, "takes matrix operands only for integers");
    }
    verify_product(v, op)
}
