//! Comparisons of integers and of floats.

use spirel_dialects::arith::{CmpF, CmpFPredicate, CmpIPredicate};

use crate::prelude::*;

/// Compares the old values `lhs` and `rhs`.
pub fn integers(lw: &mut Lowering, predicate: CmpIPredicate, lhs: Value, rhs: Value) -> Value {
    use CmpIPredicate::*;
    use Extension::{Sign, Zero};
    if matches!(predicate, Eq | Ne) && lw.old.ty(lhs).scalar(lw.cx) == Type::I1 {
        let def =
            if predicate == Eq { spirv::LogicalEqual::DEF } else { spirv::LogicalNotEqual::DEF };
        let operands = [lw.operand(lhs), lw.operand(rhs)];
        return lw.emit(def, operands);
    }
    let (def, extension) = match predicate {
        Eq => (spirv::IEqual::DEF, Zero),
        Ne => (spirv::INotEqual::DEF, Zero),
        Slt => (spirv::SLessThan::DEF, Sign),
        Sle => (spirv::SLessThanEqual::DEF, Sign),
        Sgt => (spirv::SGreaterThan::DEF, Sign),
        Sge => (spirv::SGreaterThanEqual::DEF, Sign),
        Ult => (spirv::ULessThan::DEF, Zero),
        Ule => (spirv::ULessThanEqual::DEF, Zero),
        Ugt => (spirv::UGreaterThan::DEF, Zero),
        Uge => (spirv::UGreaterThanEqual::DEF, Zero),
    };
    let operands = [lhs, rhs].map(|operand| lw.extended_number(operand, extension));
    lw.compare(def, operands)
}

pub fn floats(lw: &mut Lowering, op: CmpF) -> Lowered {
    use CmpFPredicate::*;
    lw.check_float(op.lhs())?;
    let ty = lw.result_type(*op);
    let def = match op.predicate() {
        Oeq => spirv::FOrdEqual::DEF,
        Ogt => spirv::FOrdGreaterThan::DEF,
        Oge => spirv::FOrdGreaterThanEqual::DEF,
        Olt => spirv::FOrdLessThan::DEF,
        Ole => spirv::FOrdLessThanEqual::DEF,
        One => spirv::FOrdNotEqual::DEF,
        Ueq => spirv::FUnordEqual::DEF,
        Ugt => spirv::FUnordGreaterThan::DEF,
        Uge => spirv::FUnordGreaterThanEqual::DEF,
        Ult => spirv::FUnordLessThan::DEF,
        Ule => spirv::FUnordLessThanEqual::DEF,
        Une => spirv::FUnordNotEqual::DEF,
        // Only OpenCL has these two instructions.
        Ord if lw.is_opencl() => spirv::Ordered::DEF,
        Uno if lw.is_opencl() => spirv::Unordered::DEF,
        Ord | Uno if !op.fastmath().contains(FastMath::NNAN) => return Ok(test_order(lw, op)),
        True | Ord => return Ok(lw.int(ty, 1)),
        False | Uno => return Ok(lw.int(ty, 0)),
    };
    Ok(lw.one_to_one(*op, def))
}

/// Two floats are unordered if either is a NaN.
fn test_order(lw: &mut Lowering, op: CmpF) -> Value {
    let operands = [lw.operand(op.lhs()), lw.operand(op.rhs())];
    let is_nan = operands.map(|operand| lw.is_nan(operand));
    let is_unordered = lw.emit(spirv::LogicalOr::DEF, is_nan);
    match op.predicate() {
        CmpFPredicate::Ord => lw.emit(spirv::LogicalNot::DEF, [is_unordered]),
        _ => is_unordered,
    }
}
