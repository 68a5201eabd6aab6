//! The instructions that reduce over a group of threads.

use spirel_ir::grammar::{GroupOperation, Scope};

use crate::prelude::*;

/// The threads that one instruction reduces over.
#[derive(Clone, Copy)]
pub enum Group {
    /// Those that are active.
    Active(Scope),
    /// All of them, which must all be active.
    Uniform(Scope),
    /// The active ones of this many neighbouring lanes.
    Cluster(i64),
}

impl Group {
    pub fn new(scope: Scope, is_uniform: bool) -> Self {
        if is_uniform { Self::Uniform(scope) } else { Self::Active(scope) }
    }

    /// The active lanes of a subgroup or of a cluster, if the target can reduce over them.
    pub fn subgroup(lw: &Lowering, cluster_size: Option<i64>) -> Lowered<Self> {
        let Some(size) = cluster_size else {
            lw.conversion.require(Capability::GroupNonUniformArithmetic)?;
            return Ok(Self::Active(Scope::Subgroup));
        };
        lw.conversion.require(Capability::GroupNonUniformClustered)?;
        Ok(Self::Cluster(size))
    }

    /// The instruction alone, which skips a NaN and takes the two zeros for equal.
    pub fn instruction(self, lw: &mut Lowering, kind: Binary, value: Value) -> Value {
        let (active, uniform) = instructions(kind, lw.is_bool(value));
        let reduced = match self {
            Self::Active(_) => lw.emit(active, [value]),
            Self::Uniform(_) => lw.emit(uniform.unwrap_or(active), [value]),
            Self::Cluster(size) => {
                let size = lw.int(Type::I32, size);
                lw.emit(active, [value, size])
            }
        };
        let (scope, operation) = match self {
            Self::Active(scope) | Self::Uniform(scope) => (scope, GroupOperation::Reduce),
            Self::Cluster(_) => (Scope::Subgroup, GroupOperation::ClusteredReduce),
        };
        lw.decorate(reduced, "execution_scope", lw.cx.enum_attr(scope));
        lw.decorate(reduced, "group_operation", lw.cx.enum_attr(operation));
        reduced
    }

    /// The reduction as `kind` defines it.
    pub fn reduce(self, lw: &mut Lowering, kind: Binary, value: Value) -> Value {
        let reduced = self.instruction(lw, kind, value);
        // A minimum is negative if any operand is, and a maximum if all are.
        let of_signs = match kind {
            Binary::Minimum => Binary::Or,
            Binary::Maximum => Binary::And,
            _ => return reduced,
        };
        let is_nan = lw.is_nan(value);
        let has_sign = lw.has_sign(value);
        let any_nan = self.instruction(lw, Binary::Or, is_nan);
        let is_negative = self.instruction(lw, of_signs, has_sign);
        let magnitude = lw.abs(reduced);
        let signed = lw.with_sign(magnitude, is_negative);
        let nan = lw.float(lw.ty(value), f64::NAN);
        lw.select(any_nan, nan, signed)
    }
}

/// The instruction for the active lanes, and the one for a group in which all take part.
fn instructions(kind: Binary, on_bools: bool) -> (&'static OpDef, Option<&'static OpDef>) {
    use Binary::*;
    use spirv::*;
    match kind {
        And | Mul | MinU | MaxS if on_bools => (GroupNonUniformLogicalAnd::DEF, None),
        Or | MaxU | MinS if on_bools => (GroupNonUniformLogicalOr::DEF, None),
        _ if on_bools => (GroupNonUniformLogicalXor::DEF, None),
        Add => (GroupNonUniformIAdd::DEF, Some(GroupIAdd::DEF)),
        AddF => (GroupNonUniformFAdd::DEF, Some(GroupFAdd::DEF)),
        Mul => (GroupNonUniformIMul::DEF, Some(GroupIMulKHR::DEF)),
        MulF => (GroupNonUniformFMul::DEF, Some(GroupFMulKHR::DEF)),
        MinU => (GroupNonUniformUMin::DEF, Some(GroupUMin::DEF)),
        MinS => (GroupNonUniformSMin::DEF, Some(GroupSMin::DEF)),
        MaxU => (GroupNonUniformUMax::DEF, Some(GroupUMax::DEF)),
        MaxS => (GroupNonUniformSMax::DEF, Some(GroupSMax::DEF)),
        MinNum | Minimum => (GroupNonUniformFMin::DEF, Some(GroupFMin::DEF)),
        MaxNum | Maximum => (GroupNonUniformFMax::DEF, Some(GroupFMax::DEF)),
        And => (GroupNonUniformBitwiseAnd::DEF, None),
        Or => (GroupNonUniformBitwiseOr::DEF, None),
        _ => (GroupNonUniformBitwiseXor::DEF, None),
    }
}
