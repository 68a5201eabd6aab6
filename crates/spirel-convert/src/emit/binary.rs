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

    pub fn is_float(self) -> bool {
        use Binary::*;
        matches!(self, AddF | SubF | MulF | DivF | RemF | MinNum | MaxNum | Minimum | Maximum)
    }

    /// What its left operand needs in the spare bits of an emulated integer.
    pub fn extension(self) -> Extension {
        use Binary::*;
        match self {
            DivS | RemS | CeilDivS | FloorDivS | MinS | MaxS | ShrS => Extension::Sign,
            DivU | RemU | CeilDivU | MinU | MaxU | ShrU => Extension::Zero,
            _ => Extension::Any,
        }
    }

    /// The same for its right operand. A shift's distance is unsigned, and all of its bits count.
    fn right_extension(self) -> Extension {
        if matches!(self, Self::Shl | Self::ShrS) { Extension::Zero } else { self.extension() }
    }
}

fn operands_of(op: OpRef) -> [Value; 2] {
    op.operands().try_into().expect("the op is binary")
}

impl Lowering<'_> {
    /// Converts an op that applies `kind` to two integers.
    #[inline]
    pub fn binary(&mut self, op: OpRef, kind: Binary) -> Value {
        let [left, right] = operands_of(op);
        let left = self.extended(left, kind.extension());
        let right = self.extended(right, kind.right_extension());
        self.apply(kind, left, right, FastMath::NONE)
    }

    /// Converts an op that applies `kind` to two floats.
    pub fn float_binary(&mut self, op: OpRef, kind: Binary) -> Lowered {
        let [old_left, old_right] = operands_of(op);
        self.check_float(old_left)?;
        let left = self.operand(old_left);
        let right = self.operand(old_right);
        let skips_nan = matches!(kind, Binary::MinNum | Binary::MaxNum);
        Ok(if skips_nan && is_never_nan(self.old, old_left) {
            self.extremum_of_number(kind, left, right)
        } else if skips_nan && is_never_nan(self.old, old_right) {
            self.extremum_of_number(kind, right, left)
        } else {
            // All of these ops have one shape, and so one place for their flags.
            self.apply(kind, left, right, arith::AddF(op).fastmath())
        })
    }

    /// Emulated integers must have been extended as `kind` needs.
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
            RemF => spirv::FRem::DEF,
            RemS => return self.signed_remainder(a, b),
            CeilDivU => return self.unsigned_ceiling(a, b),
            CeilDivS => return self.rounded_quotient(a, b, 1),
            FloorDivS => return self.rounded_quotient(a, b, -1),
            AddF => return self.rounded(spirv::FAdd::DEF, [a, b], flags),
            SubF => return self.rounded(spirv::FSub::DEF, [a, b], flags),
            MulF => return self.rounded(spirv::FMul::DEF, [a, b], flags),
            DivF => return self.rounded(spirv::FDiv::DEF, [a, b], flags),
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
