//! The `index` dialect: arithmetic on `index`, whose width the target decides.

use spirel_ir::Dialect;
use spirel_ir::prelude::*;

use crate::arith::{CmpIPredicate, verify_one_index};
use crate::rules::INT_OR_INDEX;

pub static DIALECT: Dialect = Dialect {
    families: &[OPS],
    enums: &[Predicate::DEF],
    constant: Some(materialize),
    ..Dialect::named("index")
};

/// A comparison. It has the cases of [`CmpIPredicate`], but is an attribute of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Predicate(pub CmpIPredicate);

spirel_ir::enumeration!(
    Predicate,
    "index.cmp_predicate",
    Bare,
    None,
    Own(&[
        ("eq", 0),
        ("ne", 1),
        ("slt", 2),
        ("sle", 3),
        ("sgt", 4),
        ("sge", 5),
        ("ult", 6),
        ("ule", 7),
        ("ugt", 8),
        ("uge", 9),
    ]),
    |predicate: Predicate| predicate.0.bits(),
    |bits| Predicate(CmpIPredicate::from_bits(bits))
);

ops! {
    family OPS;

    shape {
        operands { lhs: INDEX, rhs: INDEX }
        results { result: INDEX }
        with { traits: [NoEffect], syntax: "$lhs `,` $rhs attr-dict" }
    }
    /// Adds, and wraps on overflow.
    op Add = "index.add" { traits: [Pure, Commutative] }
    /// Subtracts, and wraps on overflow.
    op Sub = "index.sub" { traits: [Pure] }
    /// Multiplies, and wraps on overflow.
    op Mul = "index.mul" { traits: [Pure, Commutative] }
    /// Divides signed numbers, rounding toward zero.
    op DivS = "index.divs";
    /// Divides unsigned numbers, rounding down.
    op DivU = "index.divu";
    /// Divides signed numbers, rounding up.
    op CeilDivS = "index.ceildivs";
    /// Divides unsigned numbers, rounding up.
    op CeilDivU = "index.ceildivu";
    /// Divides signed numbers, rounding down.
    op FloorDivS = "index.floordivs";
    /// The remainder of a signed division, which has the sign of `lhs`.
    op RemS = "index.rems";
    /// The remainder of an unsigned division.
    op RemU = "index.remu";
    /// The greater of two signed numbers.
    op MaxS = "index.maxs" { traits: [Pure, Commutative] }
    /// The greater of two unsigned numbers.
    op MaxU = "index.maxu" { traits: [Pure, Commutative] }
    /// The lesser of two signed numbers.
    op MinS = "index.mins" { traits: [Pure, Commutative] }
    /// The lesser of two unsigned numbers.
    op MinU = "index.minu" { traits: [Pure, Commutative] }
    /// Shifts left.
    op Shl = "index.shl" { traits: [Pure] }
    /// Shifts right, and fills with the sign bit.
    op ShrS = "index.shrs" { traits: [Pure] }
    /// Shifts right, and fills with zeros.
    op ShrU = "index.shru" { traits: [Pure] }
    /// The bits that are set in both.
    op And = "index.and" { traits: [Pure, Commutative] }
    /// The bits that are set in either.
    op Or = "index.or" { traits: [Pure, Commutative] }
    /// The bits that are set in just one.
    op XOr = "index.xor" { traits: [Pure, Commutative] }

    shape { operands { lhs: INDEX, rhs: INDEX } props { pred: Predicate } results { result: BOOL } }
    /// Compares.
    op Cmp = "index.cmp" { traits: [Pure], syntax: "`` $pred `(` $lhs `,` $rhs `)` attr-dict" }

    shape {
        operands { input: INT_OR_INDEX }
        results { output: INT_OR_INDEX }
        with {
            traits: [Pure],
            syntax: "$input attr-dict `:` type($input) `to` type($output)",
            verify: verify_one_index,
        }
    }
    /// Converts between `index` and a signed integer.
    op CastS = "index.casts";
    /// Converts between `index` and an unsigned integer.
    op CastU = "index.castu";

    shape { props { value: prop::Index } results { result: INDEX } }
    /// A constant.
    op Constant = "index.constant" {
        traits: [Pure, ConstantLike],
        syntax: "attr-dict $value",
        names: |namer, op| namer.name(op.result(0), format_args!("idx{}", Constant(op).value())),
    }

    shape { props { value: prop::Bool } results { result: BOOL } }
    /// `true` or `false`.
    op BoolConstant = "index.bool.constant" {
        traits: [Pure, ConstantLike],
        syntax: "attr-dict $value",
        names: |namer, op| namer.name(op.result(0), BoolConstant(op).value()),
    }

    shape { results { result: INDEX } }
    /// The number of bits that `index` has on the target.
    op SizeOf = "index.sizeof" { traits: [Pure], syntax: "attr-dict" }
}

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    match ty {
        Type::I1 => Some(BoolConstant::build(b, ty, value.as_bool()?)),
        Type::INDEX => Some(Constant::build(b, ty, value.as_int(b.cx)?)),
        _ => None,
    }
}
