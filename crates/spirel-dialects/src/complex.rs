//! The `complex` dialect: arithmetic on complex numbers.

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

use crate::arith::{self, FastMath, FastMathProp};

pub static DIALECT: Dialect =
    Dialect { families: &[OPS], constant: Some(materialize), ..Dialect::named("complex") };

const ANY_COMPLEX: Constraint =
    Constraint::new("a complex number", |cx, ty| part_type(cx, ty).is_some());
const COMPLEX: Constraint = Constraint::new("a complex number of floats", |cx, ty| {
    part_type(cx, ty).is_some_and(|part| part.is_float(cx))
});
const SIGNLESS: Constraint = Constraint::new("a signless integer", |cx, ty| ty.is_signless_int(cx));
const PART: Derivation = Derivation { what: "the type of a part of", derive: part_type };

ops! {
    family OPS;

    shape { props { value: prop::Array } results { complex: ANY_COMPLEX } }
    /// A constant, given as its real and imaginary parts.
    op Constant = "complex.constant" {
        traits: [Pure, ConstantLike],
        syntax: "$value attr-dict `:` type($complex)",
        names: |namer, op| namer.name(op.result(0), "cst"),
        verify: verify_constant,
    }

    shape { operands { real: FLOAT, imaginary: FLOAT } results { complex: COMPLEX } }
    /// Puts two parts together.
    op Create = "complex.create" {
        traits: [Pure],
        types: &[Derived("real", "complex", PART), Derived("imaginary", "complex", PART)],
        syntax: "$real `,` $imaginary attr-dict `:` type($complex)",
    }

    shape { operands { operand: ANY } results { result: ANY } }
    /// Reads the bits of a complex number as a scalar, or those of a scalar as a complex number.
    op Bitcast = "complex.bitcast" {
        traits: [Pure],
        syntax: "$operand attr-dict `:` type($operand) `to` type($result)",
        verify: verify_bitcast,
    }

    shape {
        operands { complex: COMPLEX }
        options { fastmath: FastMathProp }
        results { result: FLOAT }
        with {
            traits: [Pure, Elementwise],
            types: &[Derived("result", "complex", PART)],
            syntax: "$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)",
        }
    }
    /// The real part.
    op Re = "complex.re" { fold: |op| fold_part(op, 0) }
    /// The imaginary part.
    op Im = "complex.im" { fold: |op| fold_part(op, 1) }
    /// The distance from zero.
    op Abs = "complex.abs";
    /// The angle from the positive real axis.
    op Angle = "complex.angle";

    shape {
        operands { complex: COMPLEX }
        options { fastmath: FastMathProp }
        results { result: COMPLEX }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("complex result")],
            syntax: "$complex (`fastmath` `` $fastmath^)? attr-dict `:` type($complex)",
        }
    }
    /// Flips the sign of the imaginary part.
    op Conj = "complex.conj";
    /// The cosine.
    op Cos = "complex.cos";
    /// e to a power.
    op Exp = "complex.exp";
    /// e to a power, minus one.
    op Expm1 = "complex.expm1";
    /// The natural logarithm.
    op Log = "complex.log";
    /// The natural logarithm of one more than the operand.
    op Log1p = "complex.log1p";
    /// Flips the signs of both parts.
    op Neg = "complex.neg";
    /// One over the square root.
    op Rsqrt = "complex.rsqrt";
    /// The number of magnitude 1 that has the same angle.
    op Sign = "complex.sign";
    /// The sine.
    op Sin = "complex.sin";
    /// The square root.
    op Sqrt = "complex.sqrt";
    /// The tangent.
    op Tan = "complex.tan";
    /// The hyperbolic tangent.
    op Tanh = "complex.tanh";

    shape {
        operands { lhs: COMPLEX, rhs: COMPLEX }
        options { fastmath: FastMathProp }
        results { result: COMPLEX }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("result lhs rhs")],
            syntax: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
        }
    }
    /// Adds.
    op Add = "complex.add";
    /// Subtracts.
    op Sub = "complex.sub";
    /// Multiplies.
    op Mul = "complex.mul";
    /// Divides.
    op Div = "complex.div";
    /// `lhs` to the power `rhs`.
    op Pow = "complex.pow";
    /// The inverse tangent of `lhs / rhs`.
    op Atan2 = "complex.atan2";

    shape {
        operands { lhs: COMPLEX, rhs: SIGNLESS }
        options { fastmath: Option<FastMath> }
        results { result: COMPLEX }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("result lhs")],
            syntax: "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict \
                     `:` type($result) `,` type($rhs)",
        }
    }
    /// `lhs` to the power of an integer.
    op Powi = "complex.powi";

    shape {
        operands { lhs: COMPLEX, rhs: COMPLEX }
        results { result: BOOL }
        with {
            traits: [Pure, Elementwise],
            types: &[Same("lhs rhs")],
            syntax: "$lhs `,` $rhs attr-dict `:` type($lhs)",
        }
    }
    /// Whether both parts are equal.
    op Equal = "complex.eq";
    /// Whether either part differs.
    op NotEqual = "complex.neq";
}

/// The type of the two parts of a complex type.
pub fn part_type(cx: &Context, ty: Type) -> Option<Type> {
    match ty.data(cx) {
        TypeData::Complex(part) => Some(*part),
        _ => None,
    }
}

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    match value.as_array(b.cx) {
        Some(parts) => Some(Constant::build(b, ty, parts)),
        None => arith::materialize(b, value, ty),
    }
}

fn fold_part(op: OpRef, part: usize) -> Option<Folded> {
    let source = op.body.defining_op(op.operand(0))?;
    match source.kind() {
        Create::KIND => Some(Folded::Value(source.operand(part))),
        Constant::KIND => Some(Folded::Constant(Constant(source).value()[part])),
        _ => None,
    }
}

fn verify_constant(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let parts = Constant(op).value();
    let fits = |part: &Attr| part.ty(cx) == part_type(cx, op.result_type());
    ensure!(
        parts.len() == 2 && parts.iter().all(fits),
        op,
        "needs two numbers that are parts of {}",
        cx.show(op.result_type())
    );
    Ok(())
}

fn verify_bitcast(v: &Verifier, op: OpRef) -> Result {
    let cx = v.cx;
    let from = op.operand_type(0);
    let to = op.result_type();
    let halves = |complex: Type, whole: Type| {
        let width = part_type(cx, complex).and_then(|part| part.bit_width(cx));
        whole != Type::INDEX && width.is_some_and(|width| whole.bit_width(cx) == Some(2 * width))
    };
    ensure!(
        from == to || halves(from, to) || halves(to, from),
        op,
        "needs a complex number and a scalar of the same width, not {} and {}",
        cx.show(from),
        cx.show(to)
    );
    Ok(())
}
