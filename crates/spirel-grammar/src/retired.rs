//! Instructions that are in use, but not in Khronos's grammar: those of `SPV_INTEL_joint_matrix`.

use crate::Kind::{IdRef, IdResult, IdResultType, IdScope, MemoryAccess};
use crate::{
    Availability, Capability, Instruction, Opcode, Operand, instruction, needs, one, optional,
};

const JOINT: &Availability = &needs(None, None, &[Capability(6118)], &["SPV_INTEL_joint_matrix"]);

const TYPE: Operand = one(IdResultType, "");
const ID: Operand = one(IdResult, "");
const POINTER: Operand = one(IdRef, "Pointer");
const STRIDE: Operand = one(IdRef, "Stride");
const LAYOUT: Operand = one(IdRef, "MemoryLayout");
const SCOPE: Operand = one(IdScope, "Scope");
const ACCESS: Operand = optional(MemoryAccess, "");

#[allow(non_upper_case_globals)]
impl Opcode {
    pub const TypeJointMatrixINTEL: Self = Self(6119);
}

/// In order of opcode.
pub static RETIRED: &[Instruction] = &[
    instruction(
        "OpTypeJointMatrixINTEL",
        6119,
        "Type-Declaration",
        &[
            ID,
            one(IdRef, "Component Type"),
            one(IdRef, "Rows"),
            one(IdRef, "Columns"),
            LAYOUT,
            SCOPE,
        ],
        JOINT,
    ),
    instruction(
        "OpJointMatrixLoadINTEL",
        6120,
        "Memory",
        &[TYPE, ID, POINTER, STRIDE, LAYOUT, SCOPE, ACCESS],
        JOINT,
    ),
    instruction(
        "OpJointMatrixStoreINTEL",
        6121,
        "Memory",
        &[POINTER, one(IdRef, "Object"), STRIDE, LAYOUT, SCOPE, ACCESS],
        JOINT,
    ),
    instruction(
        "OpJointMatrixMadINTEL",
        6122,
        "Arithmetic",
        &[TYPE, ID, one(IdRef, "A"), one(IdRef, "B"), one(IdRef, "C"), SCOPE],
        JOINT,
    ),
    instruction(
        "OpJointMatrixWorkItemLengthINTEL",
        6410,
        "Miscellaneous",
        &[TYPE, ID, one(IdRef, "Type")],
        JOINT,
    ),
];
