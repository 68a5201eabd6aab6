//! Flags, predicates and other enumerations.

use spirel_ir::prelude::*;

flags! {
    /// What a float op may assume of its operands, or approximate.
    flags FastMath = "arith.fastmath", "," {
        NONE = "none" 0, REASSOC = "reassoc" 1, NNAN = "nnan" 2, NINF = "ninf" 4, NSZ = "nsz" 8,
        ARCP = "arcp" 16, CONTRACT = "contract" 32, AFN = "afn" 64, FAST = "fast" 127,
    }

    /// The kinds of wrapping that make the result of an integer op poison.
    flags Overflow = "arith.overflow", ", " { NONE = "none" 0, NSW = "nsw" 1, NUW = "nuw" 2 }
}

/// The `fastmath` property of most float ops.
pub type FastMathProp = Defaulted<FastMath, 0>;

enums! {
    /// A comparison of integers, read as signed or as unsigned.
    enum CmpIPredicate = "arith.cmpi_predicate", Number(Type::I64) {
        Eq = "eq" 0, Ne = "ne" 1, Slt = "slt" 2, Sle = "sle" 3, Sgt = "sgt" 4, Sge = "sge" 5,
        Ult = "ult" 6, Ule = "ule" 7, Ugt = "ugt" 8, Uge = "uge" 9,
    }

    /// A comparison of floats. With a NaN, the ordered ones fail and the unordered ones hold.
    enum CmpFPredicate = "arith.cmpf_predicate", Number(Type::I64) {
        False = "false" 0, Oeq = "oeq" 1, Ogt = "ogt" 2, Oge = "oge" 3, Olt = "olt" 4,
        Ole = "ole" 5, One = "one" 6, Ord = "ord" 7, Ueq = "ueq" 8, Ugt = "ugt" 9, Uge = "uge" 10,
        Ult = "ult" 11, Ule = "ule" 12, Une = "une" 13, Uno = "uno" 14, True = "true" 15,
    }

    /// Which float stands for a number that lies between two.
    enum RoundingMode = "arith.rounding_mode", Number(Type::I32) {
        ToNearestEven = "to_nearest_even" 0, Downward = "downward" 1, Upward = "upward" 2,
        TowardZero = "toward_zero" 3, ToNearestAway = "to_nearest_away" 4,
    }

    /// How an atomic update or a parallel reduction combines two values.
    enum AtomicRMWKind = "arith.atomic_rmw_kind", Number(Type::I64) {
        AddF = "addf" 0, AddI = "addi" 1, AndI = "andi" 2, Assign = "assign" 3,
        MaximumF = "maximumf" 4, MaxNumF = "maxnumf" 5, MaxS = "maxs" 6, MaxU = "maxu" 7,
        MinimumF = "minimumf" 8, MinNumF = "minnumf" 9, MinS = "mins" 10, MinU = "minu" 11,
        MulF = "mulf" 12, MulI = "muli" 13, OrI = "ori" 14, XOrI = "xori" 15,
    }
}

impl CmpIPredicate {
    /// Whether it holds for two numbers that are sign-extended from one width.
    pub fn holds(self, a: i64, b: i64) -> bool {
        let unsigned_a = a.cast_unsigned();
        let unsigned_b = b.cast_unsigned();
        match self {
            Self::Eq => a == b,
            Self::Ne => a != b,
            Self::Slt => a < b,
            Self::Sle => a <= b,
            Self::Sgt => a > b,
            Self::Sge => a >= b,
            Self::Ult => unsigned_a < unsigned_b,
            Self::Ule => unsigned_a <= unsigned_b,
            Self::Ugt => unsigned_a > unsigned_b,
            Self::Uge => unsigned_a >= unsigned_b,
        }
    }
}

impl AtomicRMWKind {
    /// The op that combines the two values; none for an assignment.
    pub fn combiner(self) -> Option<&'static OpDef> {
        Some(match self {
            Self::Assign => return None,
            Self::AddF => super::AddF::DEF,
            Self::AddI => super::AddI::DEF,
            Self::AndI => super::AndI::DEF,
            Self::MaximumF => super::MaximumF::DEF,
            Self::MaxNumF => super::MaxNumF::DEF,
            Self::MaxS => super::MaxSI::DEF,
            Self::MaxU => super::MaxUI::DEF,
            Self::MinimumF => super::MinimumF::DEF,
            Self::MinNumF => super::MinNumF::DEF,
            Self::MinS => super::MinSI::DEF,
            Self::MinU => super::MinUI::DEF,
            Self::MulF => super::MulF::DEF,
            Self::MulI => super::MulI::DEF,
            Self::OrI => super::OrI::DEF,
            Self::XOrI => super::XOrI::DEF,
        })
    }

    /// The value that changes nothing when it is combined with another.
    pub fn identity(self, b: &mut Builder, ty: Type) -> Value {
        use AtomicRMWKind::*;
        let top_bit = 1_i64 << (ty.scalar(b.cx).bit_width(b.cx).unwrap_or(64).clamp(1, 64) - 1);
        let number = match self {
            MulF | MulI => 1.0,
            MaximumF => f64::NEG_INFINITY,
            MinimumF => f64::INFINITY,
            MaxNumF | MinNumF => f64::NAN,
            AndI | MinU => -1.0,
            MaxS => return super::int_constant(b, ty, top_bit),
            MinS => return super::int_constant(b, ty, top_bit.wrapping_sub(1)),
            AddF | AddI | Assign | MaxU | OrI | XOrI => 0.0,
        };
        if ty.scalar(b.cx).is_float(b.cx) {
            super::float_constant(b, ty, number)
        } else {
            super::int_constant(b, ty, number as i64)
        }
    }
}

/// Whether the binary op `combiner` works on numbers such as `scalar`, whatever their sign.
pub(crate) fn combines(cx: &Context, combiner: &OpDef, scalar: Type) -> bool {
    let takes_floats = (combiner.operands[0].constraint.accepts)(cx, Type::F32);
    if takes_floats { scalar.is_float(cx) } else { scalar.is_int_or_index(cx) }
}
