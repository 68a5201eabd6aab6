//! Combining the elements along some dimensions.

use spirel_ir::prelude::*;

use super::{Dims, dims_of, vector_of, vector_or_scalar};
use crate::arith::{self, FastMathProp};
use crate::rules::{RANKED_VECTOR, check_type};

enums! {
    /// How two elements are combined into one.
    enum CombiningKind = "vector.kind", Bracketed {
        Add = "add" 0, Mul = "mul" 1, MinUI = "minui" 2, MinSI = "minsi" 3, MinNumF = "minnumf" 4,
        MaxUI = "maxui" 5, MaxSI = "maxsi" 6, MaxNumF = "maxnumf" 7, And = "and" 8, Or = "or" 9,
        Xor = "xor" 10, MinimumF = "minimumf" 11, MaximumF = "maximumf" 12,
    }
}

impl CombiningKind {
    /// The `arith` op that combines two floats, or two integers.
    pub fn combiner(self, on_floats: bool) -> &'static OpDef {
        match self {
            Self::Add if on_floats => arith::AddF::DEF,
            Self::Mul if on_floats => arith::MulF::DEF,
            Self::Add => arith::AddI::DEF,
            Self::Mul => arith::MulI::DEF,
            Self::MinUI => arith::MinUI::DEF,
            Self::MinSI => arith::MinSI::DEF,
            Self::MaxUI => arith::MaxUI::DEF,
            Self::MaxSI => arith::MaxSI::DEF,
            Self::And => arith::AndI::DEF,
            Self::Or => arith::OrI::DEF,
            Self::Xor => arith::XOrI::DEF,
            Self::MinNumF => arith::MinNumF::DEF,
            Self::MaxNumF => arith::MaxNumF::DEF,
            Self::MinimumF => arith::MinimumF::DEF,
            Self::MaximumF => arith::MaximumF::DEF,
        }
    }

    /// Checks that it applies to numbers of the type `scalar`.
    pub(crate) fn check(self, op: OpRef, scalar: Type) -> Result {
        let cx = op.cx();
        let name = Self::DEF.name_of(self.bits()).unwrap_or_default();
        let applies = arith::combines(cx, self.combiner(scalar.is_float(cx)), scalar);
        ensure!(applies, op, "cannot combine {} by `{name}`", cx.show(scalar));
        Ok(())
    }
}

ops! {
    family REDUCE;

    shape {
        operands { vector: VECTOR, acc: (ANY?) }
        props { kind: CombiningKind }
        options { fastmath: FastMathProp }
        results { dest: ANY }
    }
    /// Combines `acc` and all elements of a row into a scalar.
    op Reduction = "vector.reduction" {
        traits: [Pure],
        types: &[Derived("dest", "vector", ELEMENT), Same("dest acc")],
        syntax: "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict \
                 `:` type($vector) `into` type($dest)",
        verify: verify_reduction,
    }

    shape {
        operands { source: RANKED_VECTOR, acc: ANY }
        props { kind: CombiningKind, reduction_dims: prop::I64s }
        results { dest: ANY }
    }
    /// Combines `acc` and the elements along `reduction_dims`.
    op MultiDimReduction = "vector.multi_reduction" {
        traits: [Pure],
        types: &[Same("dest acc")],
        syntax: "$kind `,` $source `,` $acc attr-dict $reduction_dims \
                 `:` type($source) `to` type($dest)",
        verify: verify_multi_reduction,
    }

    shape {
        operands { source: RANKED_VECTOR, initial_value: VECTOR }
        props { kind: CombiningKind, reduction_dim: prop::I64, inclusive: prop::Bool }
        results { dest: RANKED_VECTOR, accumulated_value: VECTOR }
    }
    /// The running combinations along one dimension, and the last of them.
    op Scan = "vector.scan" {
        traits: [Pure],
        types: &[Same("source dest"), Same("initial_value accumulated_value")],
        syntax: "$kind `,` $source `,` $initial_value attr-dict \
                 `:` type($source) `,` type($initial_value)",
        names: name_scan,
        verify: verify_scan,
    }
}

fn name_scan(namer: &mut Namer, op: OpRef) {
    op.results().zip(op.def().results).for_each(|(result, slot)| namer.name(result, slot.name));
}

/// The dimensions of the first operand that are not `reduced`.
fn kept_dims(op: OpRef, reduced: &[i64]) -> Result<Dims> {
    let dims = dims_of(op.cx(), op.operand_type(0));
    if let Some(dim) = reduced.iter().find(|dim| !(0..dims.len() as i64).contains(dim)) {
        return Err(op.error(format!("reduces dimension {dim} of a vector of rank {}", dims.len())));
    }
    Ok((0..).zip(dims).filter(|(at, _)| !reduced.contains(at)).map(|(_, dim)| dim).collect())
}

fn verify_reduction(v: &Verifier, op: OpRef) -> Result {
    ensure!(op.operand_type(0).rank(v.cx) <= Some(1), op, "needs a vector of rank 0 or 1");
    Reduction(op).kind().check(op, op.result_type())
}

fn verify_multi_reduction(v: &Verifier, op: OpRef) -> Result {
    let this = MultiDimReduction(op);
    let element = op.operand_type(0).scalar(v.cx);
    let wanted = vector_or_scalar(v.cx, &kept_dims(op, this.reduction_dims())?, element);
    check_type(op, "its result", op.result_type(), wanted)
}

fn verify_scan(v: &Verifier, op: OpRef) -> Result {
    let this = Scan(op);
    let element = op.operand_type(0).scalar(v.cx);
    let wanted = vector_of(v.cx, &kept_dims(op, &[this.reduction_dim()])?, element);
    check_type(op, "its initial value", op.operand_type(1), wanted)?;
    this.kind().check(op, element)
}
