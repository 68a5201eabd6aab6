//! Conversions of numbers and of pointers.

use grammar::AddressingModel;

use crate::Module;
use crate::prelude::*;

const CAST: &str = "operands attr-dict `:` type(operands) `to` type($result)";

ops! {
    family CAST_OPS;

    shape {
        operands { operand: ANY_FLOATS_OR_MATRIX }
        results { result: INTS_OR_MATRIX }
        with { traits: [Pure], syntax: CAST, verify: same_shape }
    }
    /// Rounds a float toward zero, to a signed integer.
    op ConvertFToS = "spirv.ConvertFToS" { opcode: Opcode::ConvertFToS }
    /// Rounds a float toward zero, to an unsigned integer.
    op ConvertFToU = "spirv.ConvertFToU" { opcode: Opcode::ConvertFToU }

    shape {
        operands { operand: INTS_OR_MATRIX }
        results { result: ANY_FLOATS_OR_MATRIX }
        with { traits: [Pure], syntax: CAST, verify: same_shape }
    }
    /// Converts a signed integer to a float.
    op ConvertSToF = "spirv.ConvertSToF" { opcode: Opcode::ConvertSToF, traits: [SignedOp] }
    /// Converts an unsigned integer to a float.
    op ConvertUToF = "spirv.ConvertUToF" { opcode: Opcode::ConvertUToF, traits: [UnsignedOp] }

    shape {
        operands { operand: INTS_OR_MATRIX }
        results { result: INTS_OR_MATRIX }
        with { traits: [Pure, UsableInSpecConstant], syntax: CAST, verify: verify_resize }
    }
    /// Truncates an integer, or extends its sign.
    op SConvert = "spirv.SConvert" { opcode: Opcode::SConvert, traits: [SignedOp] }
    /// Truncates an integer, or extends it with zeros.
    op UConvert = "spirv.UConvert" { opcode: Opcode::UConvert, traits: [UnsignedOp] }

    shape {
        operands { operand: ANY_FLOATS_OR_MATRIX }
        results { result: ANY_FLOATS_OR_MATRIX }
        with { traits: [Pure, UsableInSpecConstant], syntax: CAST, verify: verify_resize }
    }
    /// Converts a float to another format.
    op FConvert = "spirv.FConvert" { opcode: Opcode::FConvert }

    shape {
        operands { operand: SCALARS_OR_POINTER }
        results { result: SCALARS_OR_POINTER }
    }
    /// Reads the same bits as another type.
    op Bitcast = "spirv.Bitcast" {
        opcode: Opcode::Bitcast,
        traits: [Pure],
        syntax: CAST,
        verify: verify_bitcast,
        fold: folds::bitcast,
        canonicalize: folds::join_bitcasts,
    }

    shape {
        operands { operand: F32S }
        results { result: I16S }
    }
    /// Rounds an f32 to the bits of a bf16.
    op INTELConvertFToBF16 = "spirv.INTEL.ConvertFToBF16" {
        opcode: Opcode::ConvertFToBF16INTEL,
        syntax: CAST,
        verify: same_shape,
    }

    shape {
        operands { operand: I16S }
        results { result: F32S }
    }
    /// Widens the bits of a bf16 to an f32.
    op INTELConvertBF16ToF = "spirv.INTEL.ConvertBF16ToF" {
        opcode: Opcode::ConvertBF16ToFINTEL,
        syntax: CAST,
        verify: same_shape,
    }

    shape {
        operands { operand: F32S }
        results { result: F32S }
    }
    /// Rounds an f32 to the precision of TensorFloat-32.
    op INTELRoundFToTF32 = "spirv.INTEL.RoundFToTF32" {
        opcode: Opcode::RoundFToTF32INTEL,
        syntax: CAST,
        verify: same_shape,
    }

    shape {
        operands { pointer: POINTER }
        results { result: UNSIGNED }
    }
    /// The address in a physical pointer.
    op ConvertPtrToU = "spirv.ConvertPtrToU" {
        opcode: Opcode::ConvertPtrToU,
        syntax: CAST,
        verify: |v, op| check_physical(v, op, op.operand_type(0)),
    }

    shape {
        operands { operand: INTEGER }
        results { result: POINTER }
    }
    /// The physical pointer to an address.
    op ConvertUToPtr = "spirv.ConvertUToPtr" {
        opcode: Opcode::ConvertUToPtr,
        traits: [UnsignedOp],
        syntax: CAST,
        verify: |v, op| check_physical(v, op, op.result_type()),
    }

    shape {
        operands { pointer: POINTER }
        results { result: POINTER }
        with { traits: [Pure], syntax: CAST }
    }
    /// Makes a pointer `Generic`.
    op PtrCastToGeneric = "spirv.PtrCastToGeneric" {
        opcode: Opcode::PtrCastToGeneric,
        verify: |_, op| check_generic(op, op.result_type(), op.operand_type(0)),
    }
    /// Gives a `Generic` pointer the storage class that it is known to have.
    op GenericCastToPtr = "spirv.GenericCastToPtr" {
        opcode: Opcode::GenericCastToPtr,
        verify: verify_from_generic,
    }
    /// Gives a `Generic` pointer a storage class, or null if it has another.
    op GenericCastToPtrExplicit = "spirv.GenericCastToPtrExplicit" {
        opcode: Opcode::GenericCastToPtrExplicit,
        verify: verify_from_generic,
    }
}

fn verify_resize(v: &Verifier, op: OpRef) -> Result {
    let [from, to] = [op.operand_type(0), op.result_type()].map(|ty| types::number_in(v.cx, ty));
    let differs = from != to && (from.is_float(v.cx) || from.int_width(v.cx) != to.int_width(v.cx));
    ensure!(differs, op, "must change the width, but goes from {} to {}", v.cx.show(from), v.cx.show(to));
    same_shape(v, op)
}

fn verify_bitcast(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let from = op.operand_type(0);
    let to = op.result_type();
    ensure!(from != to, op, "must change the type, but keeps {}", cx.show(from));
    let bits = |ty: Type| Some(ty.scalar(cx).bit_width(cx)? * types::component_count(cx, ty));
    match (bits(from), bits(to)) {
        (None, None) => Ok(()),
        (Some(before), Some(after)) => expect_count(op, "bits in its result", before, after),
        _ => Err(op.error("cannot go between a pointer and a number")),
    }
}

fn check_physical(v: &Verifier, op: OpRef, pointer: Type) -> Result {
    let Some(module) = v.ancestors(op).find_map(OpRef::cast::<Module>) else { return Ok(()) };
    let is_physical = match module.addressing_model() {
        AddressingModel::Logical => false,
        AddressingModel::PhysicalStorageBuffer64 => {
            matches!(pointer.as_pointer(v.cx), Some((_, StorageClass::PhysicalStorageBuffer)))
        }
        _ => true,
    };
    ensure!(is_physical, op, "needs a physical pointer, which {} is not in this module", v.cx.show(pointer));
    Ok(())
}

fn verify_from_generic(_: &Verifier, op: OpRef) -> Result {
    check_generic(op, op.operand_type(0), op.result_type())
}

fn check_generic(op: OpRef, generic: Type, specific: Type) -> Result {
    let Some((pointee, class)) = specific.as_pointer(op.cx()) else { return Ok(()) };
    ensure!(
        matches!(class, StorageClass::Workgroup | StorageClass::CrossWorkgroup | StorageClass::Function),
        op,
        "needs a `Workgroup`, `CrossWorkgroup` or `Function` pointer, not a `{class:?}` one"
    );
    expect_type(op, "its generic pointer", op.cx().pointer_type(pointee, StorageClass::Generic), generic)
}
