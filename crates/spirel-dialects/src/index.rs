//! The `index` dialect: arithmetic on `index`, whose width the target decides.

use spirel_ir::attrs::extend_bits;
use spirel_ir::prelude::*;
use spirel_ir::{Dialect, OpKind};

use crate::arith::{self, CmpIPredicate, verify_one_index};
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
        with { traits: [NoEffect], syntax: "$lhs `,` $rhs attr-dict", fold: fold_binary }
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
    op Cmp = "index.cmp" {
        traits: [Pure],
        syntax: "`` $pred `(` $lhs `,` $rhs `)` attr-dict",
        fold: fold_comparison,
    }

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

/// The `arith` op that computes what a binary op of this dialect does.
pub fn arith_equivalent(kind: OpKind) -> Option<&'static OpDef> {
    Some(match kind {
        Add::KIND => arith::AddI::DEF,
        Sub::KIND => arith::SubI::DEF,
        Mul::KIND => arith::MulI::DEF,
        DivS::KIND => arith::DivSI::DEF,
        DivU::KIND => arith::DivUI::DEF,
        CeilDivS::KIND => arith::CeilDivSI::DEF,
        CeilDivU::KIND => arith::CeilDivUI::DEF,
        FloorDivS::KIND => arith::FloorDivSI::DEF,
        RemS::KIND => arith::RemSI::DEF,
        RemU::KIND => arith::RemUI::DEF,
        MaxS::KIND => arith::MaxSI::DEF,
        MaxU::KIND => arith::MaxUI::DEF,
        MinS::KIND => arith::MinSI::DEF,
        MinU::KIND => arith::MinUI::DEF,
        Shl::KIND => arith::ShLI::DEF,
        ShrS::KIND => arith::ShRSI::DEF,
        ShrU::KIND => arith::ShRUI::DEF,
        And::KIND => arith::AndI::DEF,
        Or::KIND => arith::OrI::DEF,
        XOr::KIND => arith::XOrI::DEF,
        _ => return None,
    })
}

/// The constant operands as a target with 32 bits, and one with 64, sees them.
fn at_both_widths(op: OpRef) -> Option<[(u32, i64, i64); 2]> {
    let lhs = op.body.constant_int(op.operand(0))?;
    let rhs = op.body.constant_int(op.operand(1))?;
    Some(
        [32, 64].map(|width| (width, extend_bits(lhs, width, true), extend_bits(rhs, width, true))),
    )
}

fn fold_binary(op: OpRef) -> Option<Folded> {
    match (op.kind(), op.body.constant_int(op.operand(1))) {
        (Add::KIND | Sub::KIND, Some(0)) | (Mul::KIND, Some(1)) => {
            return Some(Folded::Value(op.operand(0)));
        }
        (Mul::KIND, Some(0)) => return Some(Folded::Value(op.operand(1))),
        _ => {}
    }
    let kind = arith_equivalent(op.kind())?.kind;
    let [narrow, wide] = at_both_widths(op)?.map(|(width, lhs, rhs)| {
        let unsigned = |number| extend_bits(number, width, false).cast_unsigned();
        arith::integer_binary(kind, width, (lhs, rhs), (unsigned(lhs), unsigned(rhs)))
    });
    let agreed = wide.filter(|&wide| narrow.is_some_and(|narrow| narrow as u32 == wide as u32))?;
    Some(Folded::Constant(op.cx().int(Type::INDEX, agreed.cast_signed())))
}

fn fold_comparison(op: OpRef) -> Option<Folded> {
    let [narrow, wide] = at_both_widths(op)?.map(|(_, lhs, rhs)| Cmp(op).pred().0.holds(lhs, rhs));
    (narrow == wide).then_some(Folded::Constant(Attr::bool(wide)))
}

fn materialize(b: &mut Builder, value: Attr, ty: Type) -> Option<Value> {
    match ty {
        Type::I1 => Some(BoolConstant::build(b, ty, value.as_bool()?)),
        Type::INDEX => Some(Constant::build(b, ty, value.as_int(b.cx)?)),
        _ => None,
    }
}
