//! Arithmetic on scalars, vectors and cooperative matrices.

use grammar::PackedVectorFormat;

use crate::prelude::*;
use crate::syntax::UNIFORM;

ops! {
    family ARITHMETIC_OPS;

    shape {
        operands { operand1: INTS_OR_MATRIX, operand2: INTS_OR_MATRIX }
        results { result: INTS_OR_MATRIX }
        with {
            traits: [UsableInSpecConstant],
            types: &[Same("result operand1 operand2")],
            syntax: UNIFORM,
        }
    }
    /// Adds integers, and wraps on overflow.
    op IAdd = "spirv.IAdd" { opcode: Opcode::IAdd, traits: [Pure, Commutative], fold: folds::add }
    /// Subtracts integers, and wraps on overflow.
    op ISub = "spirv.ISub" { opcode: Opcode::ISub, traits: [Pure], fold: folds::subtract }
    /// Multiplies integers, and keeps the low half.
    op IMul = "spirv.IMul" {
        opcode: Opcode::IMul,
        traits: [Pure, Commutative],
        fold: folds::multiply,
    }
    /// Divides signed integers, toward zero.
    op SDiv = "spirv.SDiv" { opcode: Opcode::SDiv, traits: [NoEffect], fold: folds::signed_divide }
    /// Divides unsigned integers.
    op UDiv = "spirv.UDiv" {
        opcode: Opcode::UDiv,
        traits: [NoEffect, UnsignedOp],
        fold: folds::unsigned_divide,
    }

    shape {
        operands { operand1: INTS, operand2: INTS }
        results { result: INTS }
        with {
            traits: [NoEffect, UsableInSpecConstant],
            types: &[Same("result operand1 operand2")],
            syntax: UNIFORM,
        }
    }
    /// The signed remainder that has the sign of the divisor.
    op SMod = "spirv.SMod" { opcode: Opcode::SMod, fold: folds::signed_modulo }
    /// The signed remainder that has the sign of the dividend.
    op SRem = "spirv.SRem" { opcode: Opcode::SRem, fold: folds::signed_remainder }
    /// The unsigned remainder.
    op UMod = "spirv.UMod" {
        opcode: Opcode::UMod,
        traits: [UnsignedOp],
        fold: folds::unsigned_modulo,
        canonicalize: folds::join_remainders,
    }

    shape {
        operands { operand: INTS_OR_MATRIX }
        results { result: INTS_OR_MATRIX }
        with {
            traits: [Pure, UsableInSpecConstant],
            types: &[Same("result operand")],
            syntax: UNIFORM,
        }
    }
    /// Subtracts an integer from zero.
    op SNegate = "spirv.SNegate" { opcode: Opcode::SNegate, fold: folds::negate }

    shape {
        operands { operand1: FLOATS_OR_MATRIX, operand2: FLOATS_OR_MATRIX }
        results { result: FLOATS_OR_MATRIX }
        with { traits: [Pure], types: &[Same("result operand1 operand2")], syntax: UNIFORM }
    }
    /// Adds floats.
    op FAdd = "spirv.FAdd" { opcode: Opcode::FAdd, traits: [Commutative] }
    /// Subtracts floats.
    op FSub = "spirv.FSub" { opcode: Opcode::FSub }
    /// Multiplies floats.
    op FMul = "spirv.FMul" { opcode: Opcode::FMul, traits: [Commutative] }
    /// Divides floats.
    op FDiv = "spirv.FDiv" { opcode: Opcode::FDiv }

    shape {
        operands { operand1: FLOATS, operand2: FLOATS }
        results { result: FLOATS }
        with { traits: [Pure], types: &[Same("result operand1 operand2")], syntax: UNIFORM }
    }
    /// The float remainder that has the sign of the divisor.
    op FMod = "spirv.FMod" { opcode: Opcode::FMod }
    /// The float remainder that has the sign of the dividend.
    op FRem = "spirv.FRem" { opcode: Opcode::FRem }

    shape {
        operands { operand: FLOATS_OR_MATRIX }
        results { result: FLOATS_OR_MATRIX }
        with { traits: [Pure], types: &[Same("result operand")], syntax: UNIFORM }
    }
    /// Flips the sign of a float.
    op FNegate = "spirv.FNegate" { opcode: Opcode::FNegate }

    shape {
        operands { operand1: INTS, operand2: INTS }
        results { result: STRUCT }
        with {
            traits: [Pure],
            parse: parse_extended,
            print: print_extended,
            verify: verify_extended,
        }
    }
    /// Gives the sum of unsigned integers and its carry.
    op IAddCarry = "spirv.IAddCarry" {
        opcode: Opcode::IAddCarry,
        traits: [Commutative],
        canonicalize: folds::simplify_extended,
    }
    /// Gives the difference of unsigned integers and its borrow.
    op ISubBorrow = "spirv.ISubBorrow" { opcode: Opcode::ISubBorrow }
    /// Gives the low and the high half of a signed product.
    op SMulExtended = "spirv.SMulExtended" {
        opcode: Opcode::SMulExtended,
        traits: [Commutative],
        canonicalize: folds::simplify_extended,
    }
    /// Gives the low and the high half of an unsigned product.
    op UMulExtended = "spirv.UMulExtended" {
        opcode: Opcode::UMulExtended,
        traits: [Commutative],
        canonicalize: folds::simplify_extended,
    }

    shape {
        operands { vector: FLOAT_VECTOR, scalar: REAL }
        results { result: FLOAT_VECTOR }
        with {
            types: &[Same("vector result"), Derived("scalar", "vector", COMPONENT)],
            syntax: "operands attr-dict `:` `(` type(operands) `)` `->` type($result)",
        }
    }
    /// Multiplies each component of a vector by a float.
    op VectorTimesScalar = "spirv.VectorTimesScalar" {
        opcode: Opcode::VectorTimesScalar,
        traits: [Pure],
    }

    shape {
        operands { vector1: ANY_FLOAT_VECTOR, vector2: ANY_FLOAT_VECTOR }
        results { result: ANY_REAL }
        with {
            types: &[Same("vector1 vector2"), Derived("result", "vector1", COMPONENT)],
            syntax: "operands attr-dict `:` type($vector1) `->` type($result)",
        }
    }
    /// The dot product of two vectors of floats.
    op Dot = "spirv.Dot" { opcode: Opcode::Dot, traits: [Pure] }

    shape {
        operands { vector1: INTS, vector2: INTS }
        options { format: Option<PackedVectorFormat> }
        results { result: INTEGER }
        with {
            traits: [Pure],
            types: &[Same("vector1 vector2")],
            syntax: "$vector1 `,` $vector2 (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)",
            verify: verify_integer_dot,
        }
    }
    /// The dot product of signed integers.
    op SDot = "spirv.SDot" { opcode: Opcode::SDot, traits: [SignedOp, Commutative] }
    /// The dot product of unsigned integers.
    op UDot = "spirv.UDot" { opcode: Opcode::UDot, traits: [UnsignedOp, Commutative] }
    /// The dot product of signed with unsigned integers.
    op SUDot = "spirv.SUDot" { opcode: Opcode::SUDot, traits: [SignedOp, UnsignedOp] }

    shape {
        operands { vector1: INTS, vector2: INTS, accumulator: INTEGER }
        options { format: Option<PackedVectorFormat> }
        results { result: INTEGER }
        with {
            traits: [Pure],
            types: &[Same("vector1 vector2"), Same("result accumulator")],
            syntax: "$vector1 `,` $vector2 `,` $accumulator (`,` $format^)? attr-dict `:` type($vector1) `->` type($result)",
            verify: verify_integer_dot,
        }
    }
    /// Adds a signed dot product to a number, and saturates.
    op SDotAccSat = "spirv.SDotAccSat" { opcode: Opcode::SDotAccSat, traits: [SignedOp] }
    /// Adds an unsigned dot product to a number, and saturates.
    op UDotAccSat = "spirv.UDotAccSat" { opcode: Opcode::UDotAccSat, traits: [UnsignedOp] }
    /// Adds a mixed dot product to a number, and saturates.
    op SUDotAccSat = "spirv.SUDotAccSat" {
        opcode: Opcode::SUDotAccSat,
        traits: [SignedOp, UnsignedOp],
    }
}

/// The type of both members of the result of an extended op.
fn half_type(cx: &Context, pair: Type) -> Option<Type> {
    match pair.as_struct(cx)?.members[..] {
        [low, high] if low == high => Some(low),
        _ => None,
    }
}

fn not_a_pair(cx: &Context, ty: Type) -> String {
    format!("needs a struct of two members of one type as its result, not {}", cx.show(ty))
}

fn parse_extended(p: &mut Parser, state: &mut OpState) -> Result {
    p.attr_dict(state)?;
    let operands = p.operands()?;
    let pair = p.colon_type()?;
    let half = half_type(p.cx, pair)
        .ok_or_else(|| state.loc.error(format!("`{}` {}", state.def.name, not_a_pair(p.cx, pair))))?;
    state.operands = p.resolve_as(&operands, half)?;
    state.results.push(pair);
    Ok(())
}

fn print_extended(p: &mut Printer, op: OpRef) {
    p.text(" ").attr_dict(op, &[]).values(op.operands()).text(" : ").ty(op.result_type());
}

fn verify_extended(v: &Verifier, op: OpRef) -> Result {
    let pair = op.result_type();
    let half = half_type(v.cx, pair).ok_or_else(|| op.error(not_a_pair(v.cx, pair)))?;
    op.operand_types().try_for_each(|ty| expect_type(op, "each operand", half, ty))
}

fn verify_integer_dot(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let factor = op.operand_type(0);
    let has_format = op.attr("format").is_some();
    if let Some(bits) = factor.int_width(cx) {
        ensure!(has_format, op, "needs a format that says how its scalar operands are packed");
        ensure!(bits == 32, op, "needs packed operands of 32 bits, not {bits}");
    } else {
        ensure!(!has_format, op, "takes a format only for scalar operands, not for {}", cx.show(factor));
    }
    let [needed, found] = [factor.scalar(cx), op.result_type()].map(|ty| ty.int_width(cx).unwrap_or(0));
    ensure!(found >= needed, op, "needs a result of at least {needed} bits, not {found}");
    Ok(())
}
