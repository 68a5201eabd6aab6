//! Local simplification of affine expressions as they are built.

use super::{AffineExpr, BinaryOp, ExprData};
use crate::Context;

impl AffineExpr {
    fn split(self, cx: &Context, wanted: BinaryOp) -> Option<(AffineExpr, AffineExpr)> {
        match self.data(cx) {
            ExprData::Binary(op, left, right) if op == wanted => Some((left, right)),
            _ => None,
        }
    }

    /// The two sides of `left op constant`.
    pub fn split_constant(self, cx: &Context, op: BinaryOp) -> Option<(AffineExpr, i64)> {
        let (left, right) = self.split(cx, op)?;
        Some((left, right.as_constant(cx)?))
    }

    /// The largest number that is known to divide it; 0 for the constant 0.
    pub fn known_divisor(self, cx: &Context) -> i64 {
        match self.data(cx) {
            ExprData::Constant(value) => value.checked_abs().unwrap_or(1),
            ExprData::Dim(_) | ExprData::Symbol(_) => 1,
            ExprData::Binary(BinaryOp::Mul, left, right) => {
                left.known_divisor(cx).checked_mul(right.known_divisor(cx)).unwrap_or(1)
            }
            ExprData::Binary(BinaryOp::Add | BinaryOp::Mod, left, right) => {
                gcd(left.known_divisor(cx), right.known_divisor(cx))
            }
            ExprData::Binary(BinaryOp::FloorDiv | BinaryOp::CeilDiv, left, right) => {
                let dividend = left.known_divisor(cx);
                match right.as_constant(cx) {
                    Some(by) if dividend.checked_rem(by) == Some(0) => (dividend / by).abs(),
                    _ => 1,
                }
            }
        }
    }

    fn is_multiple_of(self, cx: &Context, factor: i64) -> bool {
        self.known_divisor(cx).checked_rem(factor) == Some(0)
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Context {
    /// `left op right`, simplified.
    pub fn affine_binary(&self, op: BinaryOp, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        let simpler = match (left.as_constant(self), right.as_constant(self), op) {
            (Some(a), Some(b), _) => op.apply(a, b).map(|value| self.affine_constant(value)),
            (_, _, BinaryOp::Add | BinaryOp::Mul) if self.belongs_right(left, right) => {
                Some(self.affine_binary(op, right, left))
            }
            (_, _, BinaryOp::Add) => self.simplify_sum(left, right),
            (_, _, BinaryOp::Mul) => self.simplify_product(left, right),
            (_, Some(by @ 1..), BinaryOp::Mod) => self.simplify_remainder(left, by),
            (_, Some(by), BinaryOp::FloorDiv | BinaryOp::CeilDiv) if by != 0 => {
                self.simplify_quotient(op, left, by)
            }
            _ => None,
        };
        simpler.unwrap_or_else(|| self.intern_expr(ExprData::Binary(op, left, right)))
    }

    pub fn affine_add(&self, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        self.affine_binary(BinaryOp::Add, left, right)
    }

    pub fn affine_sub(&self, left: AffineExpr, right: AffineExpr) -> AffineExpr {
        self.affine_add(left, self.affine_with(BinaryOp::Mul, right, -1))
    }

    /// `left op constant`, simplified.
    pub fn affine_with(&self, op: BinaryOp, left: AffineExpr, constant: i64) -> AffineExpr {
        self.affine_binary(op, left, self.affine_constant(constant))
    }

    /// Commutative operators keep dimensions, then symbols, then constants, each in order.
    fn belongs_right(&self, left: AffineExpr, right: AffineExpr) -> bool {
        match (left.data(self), right.data(self)) {
            (ExprData::Constant(_), _) => true,
            (ExprData::Dim(a), ExprData::Dim(b)) | (ExprData::Symbol(a), ExprData::Symbol(b)) => {
                a > b
            }
            _ => left.is_symbolic(self) && !right.is_symbolic(self),
        }
    }

    fn simplify_sum(&self, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
        use BinaryOp::{Add, Mul};
        let addend = right.as_constant(self);
        if addend == Some(0) {
            return Some(left);
        }
        let offset = left.split_constant(self, Add);
        if let (Some((rest, offset)), Some(addend)) = (offset, addend) {
            return Some(self.affine_with(Add, rest, offset.checked_add(addend)?));
        }
        let scaled = |expr: AffineExpr| expr.split_constant(self, Mul).unwrap_or((expr, 1));
        let (first, a) = scaled(left);
        let (second, b) = scaled(right);
        if first == second {
            return Some(self.affine_with(Mul, first, a.checked_add(b)?));
        }
        if let Some((rest, offset)) = offset {
            return Some(self.affine_with(Add, self.affine_add(rest, right), offset));
        }
        self.as_remainder(left, right)
    }

    /// `x - (x floordiv q) * q` as `x mod q`.
    fn as_remainder(&self, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
        use BinaryOp::{FloorDiv, Mod, Mul};
        let (product, factor) = right.split_constant(self, Mul)?;
        let (dividend, divisor) = match product.split(self, Mul) {
            Some((quotient, by)) if factor == -1 => {
                quotient.split(self, FloorDiv).filter(|&(_, divisor)| divisor == by)?
            }
            _ => product.split(self, FloorDiv).filter(|&(_, divisor)| {
                factor < 0 && divisor.as_constant(self) == factor.checked_neg()
            })?,
        };
        (dividend == left).then(|| self.affine_binary(Mod, left, divisor))
    }

    fn simplify_product(&self, left: AffineExpr, right: AffineExpr) -> Option<AffineExpr> {
        use BinaryOp::Mul;
        match (left.split_constant(self, Mul), right.as_constant(self)) {
            (_, Some(1)) => Some(left),
            (_, Some(0)) => Some(right),
            (Some((rest, a)), Some(b)) => Some(self.affine_with(Mul, rest, a.checked_mul(b)?)),
            (Some((rest, a)), None) if right.is_symbolic(self) => {
                Some(self.affine_with(Mul, self.affine_binary(Mul, rest, right), a))
            }
            _ => None,
        }
    }

    fn simplify_quotient(&self, op: BinaryOp, left: AffineExpr, by: i64) -> Option<AffineExpr> {
        if by == 1 {
            return Some(left);
        }
        if let Some((rest, factor)) = left.split_constant(self, BinaryOp::Mul) {
            let exact = factor.checked_rem(by)? == 0;
            return exact.then(|| self.affine_with(BinaryOp::Mul, rest, factor / by));
        }
        let (a, b) = left.split(self, BinaryOp::Add).filter(|_| op == BinaryOp::FloorDiv)?;
        let splits = a.is_multiple_of(self, by) || b.is_multiple_of(self, by);
        splits.then(|| self.affine_add(self.affine_with(op, a, by), self.affine_with(op, b, by)))
    }

    fn simplify_remainder(&self, left: AffineExpr, by: i64) -> Option<AffineExpr> {
        use BinaryOp::{Add, Mod};
        if left.is_multiple_of(self, by) {
            return Some(self.affine_constant(0));
        }
        let rest = match left.data(self) {
            ExprData::Binary(Add, a, b) if a.is_multiple_of(self, by) => b,
            ExprData::Binary(Add, a, b) if b.is_multiple_of(self, by) => a,
            _ => {
                left.split_constant(self, Mod).filter(|&(_, inner)| inner > 0 && inner % by == 0)?.0
            }
        };
        Some(self.affine_with(Mod, rest, by))
    }
}
