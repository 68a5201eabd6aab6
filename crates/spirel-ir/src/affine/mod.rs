//! Affine expressions, maps and sets.

mod simplify;

use smallvec::SmallVec;

use crate::Context;
use crate::intern::{Summary, handle};

handle! {
    /// An affine expression. Building one simplifies it, to the form that MLIR prints.
    AffineExpr, pub index
}

pub type ExprList = SmallVec<[AffineExpr; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExprData {
    Constant(i64),
    Dim(u32),
    Symbol(u32),
    Binary(BinaryOp, AffineExpr, AffineExpr),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AffineMap {
    pub dims: u32,
    pub symbols: u32,
    pub results: ExprList,
}

/// The points at which every constraint is 0 (if it is an equality) or at least 0.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet {
    pub dims: u32,
    pub symbols: u32,
    pub constraints: SmallVec<[Constraint; 2]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub expr: AffineExpr,
    pub is_equality: bool,
}

impl BinaryOp {
    /// The result on numbers; none where it is undefined or overflows.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        let inexact_with_signs =
            |alike: bool| Some(a.checked_rem(b)? != 0 && ((a < 0) == (b < 0)) == alike);
        match self {
            Self::Add => a.checked_add(b),
            Self::Mul => a.checked_mul(b),
            Self::Mod => (b > 0).then(|| a.rem_euclid(b)),
            Self::FloorDiv => Some(a.checked_div(b)? - i64::from(inexact_with_signs(false)?)),
            Self::CeilDiv => Some(a.checked_div(b)? + i64::from(inexact_with_signs(true)?)),
        }
    }
}

impl Context {
    /// Interns `data` as it is, with no simplification.
    pub fn intern_expr(&self, data: ExprData) -> AffineExpr {
        let make = |data| match data {
            ExprData::Binary(_, left, right) => {
                (data, Summary::LEAF.with(left.summary(self)).with(right.summary(self)))
            }
            _ => (data, Summary::LEAF),
        };
        AffineExpr::at(self.0.exprs.intern(data, ExprData::eq, make))
    }

    pub fn affine_constant(&self, value: i64) -> AffineExpr {
        self.intern_expr(ExprData::Constant(value))
    }

    pub fn affine_dim(&self, position: u32) -> AffineExpr {
        self.intern_expr(ExprData::Dim(position))
    }

    pub fn affine_symbol(&self, position: u32) -> AffineExpr {
        self.intern_expr(ExprData::Symbol(position))
    }
}

impl AffineExpr {
    pub fn data(self, cx: &Context) -> ExprData {
        cx.0.exprs.get(self.index()).0
    }

    pub(crate) fn summary(self, cx: &Context) -> Summary {
        cx.0.exprs.get(self.index()).1
    }

    /// The number of nodes when written out.
    pub fn size(self, cx: &Context) -> usize {
        self.summary(cx).weight as usize
    }

    pub fn as_constant(self, cx: &Context) -> Option<i64> {
        match self.data(cx) {
            ExprData::Constant(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_dim(self, cx: &Context) -> Option<u32> {
        match self.data(cx) {
            ExprData::Dim(position) => Some(position),
            _ => None,
        }
    }

    /// Whether it has no dimension in it.
    pub fn is_symbolic(self, cx: &Context) -> bool {
        match self.data(cx) {
            ExprData::Constant(_) | ExprData::Symbol(_) => true,
            ExprData::Dim(_) => false,
            ExprData::Binary(_, left, right) => right.is_symbolic(cx) && left.is_symbolic(cx),
        }
    }

    /// This expression with each dimension, symbol and constant replaced by `leaf`'s answer.
    pub fn substitute(self, cx: &Context, leaf: &mut impl FnMut(AffineExpr) -> AffineExpr) -> Self {
        match self.data(cx) {
            ExprData::Binary(op, left, right) => {
                cx.affine_binary(op, left.substitute(cx, leaf), right.substitute(cx, leaf))
            }
            _ => leaf(self),
        }
    }

    /// The value at a point; none where it is undefined or overflows.
    pub fn evaluate(self, cx: &Context, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.data(cx) {
            ExprData::Constant(value) => Some(value),
            ExprData::Dim(position) => dims.get(position as usize).copied(),
            ExprData::Symbol(position) => symbols.get(position as usize).copied(),
            ExprData::Binary(op, left, right) => {
                op.apply(left.evaluate(cx, dims, symbols)?, right.evaluate(cx, dims, symbols)?)
            }
        }
    }
}

impl AffineMap {
    /// The map from `dims` dimensions to the last `results` of them.
    pub fn minor_identity(cx: &Context, dims: u32, results: u32) -> Self {
        let results = (dims.saturating_sub(results)..dims).map(|dim| cx.affine_dim(dim)).collect();
        Self { dims, symbols: 0, results }
    }

    pub fn identity(cx: &Context, dims: u32) -> Self {
        Self::minor_identity(cx, dims, dims)
    }

    /// The number of operands that it takes: dimensions, then symbols.
    pub fn inputs(&self) -> usize {
        (self.dims + self.symbols) as usize
    }

    pub fn is_identity(&self, cx: &Context) -> bool {
        self.results.len() == self.dims as usize
            && (0..).zip(&self.results).all(|(dim, result)| result.as_dim(cx) == Some(dim))
    }
}
