//! The arithmetic on two numbers that ops, reductions and atomics have in common.

use spirel_dialects::{arith, index};
use spirel_ir::OpKind;

use super::nan::is_never_nan;
use crate::prelude::*;

/// Declares each kind with the op of `arith`, and perhaps of `index`, that computes it.
macro_rules! kinds {
    ($($kind:ident = $arith:ident $(| $index:ident)?,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Binary { $($kind),* }

        impl Binary {
            #[inline]
            pub fn of_arith(op: OpKind) -> Option<Self> {
                match op {
                    $(arith::$arith::KIND => Some(Self::$kind),)*
                    _ => None,
                }
            }

            pub fn of_index(op: OpKind) -> Option<Self> {
                match op {
                    $($(index::$index::KIND => Some(Self::$kind),)?)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    Add = AddI | Add,
    Sub = SubI | Sub,
    Mul = MulI | Mul,
    DivS = DivSI | DivS,
    DivU = DivUI | DivU,
    RemS = RemSI | RemS,
    RemU = RemUI | RemU,
    CeilDivS = CeilDivSI | CeilDivS,
    CeilDivU = CeilDivUI | CeilDivU,
    FloorDivS = FloorDivSI | FloorDivS,
    MinS = MinSI | MinS,
    MinU = MinUI | MinU,
    MaxS = MaxSI | MaxS,
    MaxU = MaxUI | MaxU,
    And = AndI | And,
    Or = OrI | Or,
    Xor = XOrI | XOr,
    Shl = ShLI | Shl,
    ShrS = ShRSI | ShrS,
    ShrU = ShRUI | ShrU,
    AddF = AddF,
    SubF = SubF,
    MulF = MulF,
    DivF = DivF,
    RemF = RemF,
    MinNum = MinNumF,
    MaxNum = MaxNumF,
    Minimum = MinimumF,
    Maximum = MaximumF,
}

impl Binary {
    /// What the `arith` op that a reduction names computes.
    pub fn of_combiner(def: &OpDef) -> Lowered<Self> {
        Self::of_arith(def.kind).ok_or(Refusal::NoRule)
    }

    fn is_float(self) -> bool {
        use Binary::*;
        matches!(self, AddF | SubF | MulF | DivF | RemF | MinNum | MaxNum | Minimum | Maximum)
    }

    /// How it reads its left and its right operand.
    pub fn readings(self) -> (Reading, Reading) {
        use Binary::*;
        use Reading::*;
        match self {
            DivS | RemS | CeilDivS | FloorDivS | MinS | MaxS => (Signed, Signed),
            DivU | RemU | CeilDivU | MinU | MaxU | ShrU => (Unsigned, Unsigned),
            Shl => (Bits, Unsigned),
            ShrS => (Signed, Unsigned),
            _ => (Bits, Bits),
        }
    }
}

impl Lowering<'_> {
    /// Converts an op that applies `kind` to its two operands.
    #[inline]
    pub fn binary(&mut self, op: OpRef, kind: Binary) -> Lowered {
        self.check_numeric(op.result_type())?;
        let flags = if kind.is_float() { fast_math(op) } else { FastMath::NONE };
        let (left, right) = kind.readings();
        let a = self.read(op.operand(0), left)?;
        let b = self.read(op.operand(1), right)?;
        if self.is_exact() && matches!(kind, Binary::MinNum | Binary::MaxNum) {
            match [0, 1].map(|at| is_never_nan(self.old, op.operand(at))) {
                [true, _] => return Ok(self.improve_on(kind, a, b)),
                [_, true] => return Ok(self.improve_on(kind, b, a)),
                _ => {}
            }
        }
        Ok(self.apply(kind, a, b, flags))
    }

    /// Tensors become arrays, on which SPIR-V has no arithmetic.
    pub fn check_numeric(&self, ty: Type) -> Lowered<()> {
        if ty.is_tensor(self.cx) {
            refuse!("SPIR-V has no arithmetic on tensors");
        }
        Ok(())
    }

    /// `a` and `b` must have been read as `kind.readings()` says.
    pub fn apply(&mut self, kind: Binary, a: Value, b: Value, flags: FastMath) -> Value {
        use Binary::*;
        if self.is_bool(a) {
            return self.apply_to_bools(kind, a, b);
        }
        let def = match kind {
            Add => spirv::IAdd::DEF,
            Sub => spirv::ISub::DEF,
            Mul => spirv::IMul::DEF,
            DivS => spirv::SDiv::DEF,
            DivU => spirv::UDiv::DEF,
            RemU => spirv::UMod::DEF,
            MinS => self.gl_or_cl(spirv::GLSMin::DEF, spirv::CLSMin::DEF),
            MinU => self.gl_or_cl(spirv::GLUMin::DEF, spirv::CLUMin::DEF),
            MaxS => self.gl_or_cl(spirv::GLSMax::DEF, spirv::CLSMax::DEF),
            MaxU => self.gl_or_cl(spirv::GLUMax::DEF, spirv::CLUMax::DEF),
            And => spirv::BitwiseAnd::DEF,
            Or => spirv::BitwiseOr::DEF,
            Xor => spirv::BitwiseXor::DEF,
            Shl => spirv::ShiftLeftLogical::DEF,
            ShrS => spirv::ShiftRightArithmetic::DEF,
            ShrU => spirv::ShiftRightLogical::DEF,
            RemS => return self.signed_remainder(a, b),
            CeilDivU => return self.unsigned_ceiling(a, b),
            CeilDivS | FloorDivS => return self.rounded_quotient(a, b, kind == CeilDivS),
            AddF => return self.rounded(spirv::FAdd::DEF, [a, b], flags),
            SubF => return self.rounded(spirv::FSub::DEF, [a, b], flags),
            MulF => return self.rounded(spirv::FMul::DEF, [a, b], flags),
            DivF => return self.rounded(spirv::FDiv::DEF, [a, b], flags),
            RemF => return self.float_remainder(a, b, flags),
            MinNum | MaxNum | Minimum | Maximum => return self.extremum(kind, a, b, flags),
        };
        self.emit(def, [a, b])
    }

    /// Arithmetic on one bit is logic. Read as signed, `true` is -1.
    fn apply_to_bools(&mut self, kind: Binary, a: Value, b: Value) -> Value {
        use Binary::*;
        match kind {
            Add | Sub | Xor => self.emit(spirv::LogicalNotEqual::DEF, [a, b]),
            Mul | And | MinU | MaxS => self.emit(spirv::LogicalAnd::DEF, [a, b]),
            Or | MaxU | MinS => self.emit(spirv::LogicalOr::DEF, [a, b]),
            RemS | RemU => self.int(self.ty(a), 0),
            // The only divisor is `true`, and the only shift is by zero.
            _ => a,
        }
    }
}
