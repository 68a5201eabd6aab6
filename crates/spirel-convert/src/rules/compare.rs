//! Comparisons of integers and of floats.

use spirel_dialects::arith::{CmpF, CmpFPredicate, CmpIPredicate};

use super::arith::one_to_one;
use crate::prelude::*;

pub fn integers(lw: &mut Lowering, op: OpRef, predicate: CmpIPredicate) -> Lowered {
    use CmpIPredicate::*;
    use Reading::*;
    lw.check_numeric(op.result_type())?;
    let on_bools = op.operand_type(0).scalar(lw.cx) == Type::I1;
    let (def, reading) = match predicate {
        Eq if on_bools => return one_to_one(lw, op, spirv::LogicalEqual::DEF),
        Ne if on_bools => return one_to_one(lw, op, spirv::LogicalNotEqual::DEF),
        Eq => (spirv::IEqual::DEF, Unsigned),
        Ne => (spirv::INotEqual::DEF, Unsigned),
        Slt => (spirv::SLessThan::DEF, Signed),
        Sle => (spirv::SLessThanEqual::DEF, Signed),
        Sgt => (spirv::SGreaterThan::DEF, Signed),
        Sge => (spirv::SGreaterThanEqual::DEF, Signed),
        Ult => (spirv::ULessThan::DEF, Unsigned),
        Ule => (spirv::ULessThanEqual::DEF, Unsigned),
        Ugt => (spirv::UGreaterThan::DEF, Unsigned),
        Uge => (spirv::UGreaterThanEqual::DEF, Unsigned),
    };
    let operands =
        [lw.read_number(op.operand(0), reading)?, lw.read_number(op.operand(1), reading)?];
    Ok(lw.test(def, operands))
}

pub fn floats(lw: &mut Lowering, op: CmpF) -> Lowered {
    use CmpFPredicate::*;
    lw.check_numeric(op.result_type())?;
    let ty = lw.result_type(*op)?;
    let operands = [lw.operand(op.lhs())?, lw.operand(op.rhs())?];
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
        Ord if lw.settings.opencl => spirv::Ordered::DEF,
        Uno if lw.settings.opencl => spirv::Unordered::DEF,
        Ord | Uno if !op.fastmath().contains(FastMath::NNAN) => {
            let is_nan = operands.map(|operand| lw.test(spirv::IsNan::DEF, [operand]));
            let either = lw.emit(spirv::LogicalOr::DEF, is_nan);
            let is_negated = op.predicate() == Ord;
            return Ok(if is_negated { lw.emit(spirv::LogicalNot::DEF, [either]) } else { either });
        }
        True | Ord => return Ok(lw.int(ty, 1)),
        False | Uno => return Ok(lw.int(ty, 0)),
    };
    Ok(lw.simple(def, ty, &operands))
}
