//! Affine expressions, maps and sets.

use super::Printer;
use crate::Value;
use crate::affine::{AffineExpr, AffineMap, BinaryOp, ExprData, IntegerSet};

/// The values that stand for dimensions and for symbols; none where those go by their numbers.
type Inputs<'v> = Option<(&'v [Value], &'v [Value])>;

impl Printer<'_> {
    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self, map: &AffineMap) -> &mut Self {
        self.affine_inputs(map.dims, map.symbols).text(" -> (");
        self.separated(&map.results, |p, &expr| p.sum(expr, None)).text(")")
    }

    /// The results of `map`, with its operands in place of dimensions and symbols.
    pub fn affine_map_of_values(&mut self, map: &AffineMap, operands: &[Value]) -> &mut Self {
        let (dims, symbols) = operands.split_at(map.dims as usize);
        self.separated(&map.results, |p, &expr| p.affine_expr_of_values(expr, dims, symbols))
    }

    pub fn affine_expr_of_values(
        &mut self,
        expr: AffineExpr,
        dims: &[Value],
        symbols: &[Value],
    ) -> &mut Self {
        self.sum(expr, Some((dims, symbols)))
    }

    pub(super) fn integer_set(&mut self, set: &IntegerSet) -> &mut Self {
        self.affine_inputs(set.dims, set.symbols).text(" : (");
        self.separated(&set.constraints, |p, c| {
            p.sum(c.expr, None).text(if c.is_equality { " == 0" } else { " >= 0" })
        });
        self.text(")")
    }

    fn affine_inputs(&mut self, dims: u32, symbols: u32) -> &mut Self {
        self.text("(").separated(0..dims, |p, at| p.text("d").number(at)).text(")");
        if symbols > 0 {
            self.text("[").separated(0..symbols, |p, at| p.text("s").number(at)).text("]");
        }
        self
    }

    /// An expression where it needs no parentheses.
    fn sum(&mut self, expr: AffineExpr, inputs: Inputs) -> &mut Self {
        let cx = self.cx;
        match (expr.data(cx), inputs) {
            (ExprData::Constant(value), _) => self.number(value),
            (ExprData::Dim(at), None) => self.text("d").number(at),
            (ExprData::Symbol(at), None) => self.text("s").number(at),
            (ExprData::Dim(at), Some((dims, _))) => self.value(dims[at as usize]),
            (ExprData::Symbol(at), Some((_, symbols))) => {
                self.text("symbol(").value(symbols[at as usize]).text(")")
            }
            (ExprData::Binary(BinaryOp::Add, left, right), _) => {
                self.sum(left, inputs);
                match (right.split_constant(cx, BinaryOp::Mul), right.as_constant(cx)) {
                    (Some((term, -1)), _)
                        if matches!(term.data(cx), ExprData::Binary(BinaryOp::Add, ..)) =>
                    {
                        self.text(" - ").factor(term, inputs)
                    }
                    (Some((term, -1)), _) => self.text(" - ").sum(term, inputs),
                    (Some((term, by @ ..0)), _) => {
                        self.text(" - ").factor(term, inputs).text(" * ").number(by.unsigned_abs())
                    }
                    (_, Some(value @ ..0)) => self.text(" - ").number(value.unsigned_abs()),
                    _ => self.text(" + ").sum(right, inputs),
                }
            }
            (ExprData::Binary(BinaryOp::Mul, left, right), _)
                if right.as_constant(cx) == Some(-1) =>
            {
                self.text("-").factor(left, inputs)
            }
            (ExprData::Binary(op, left, right), _) => {
                let operator = match op {
                    BinaryOp::Mod => " mod ",
                    BinaryOp::FloorDiv => " floordiv ",
                    BinaryOp::CeilDiv => " ceildiv ",
                    BinaryOp::Mul | BinaryOp::Add => " * ",
                };
                self.factor(left, inputs).text(operator).factor(right, inputs)
            }
        }
    }

    fn factor(&mut self, expr: AffineExpr, inputs: Inputs) -> &mut Self {
        match expr.data(self.cx) {
            ExprData::Binary(..) => self.text("(").sum(expr, inputs).text(")"),
            _ => self.sum(expr, inputs),
        }
    }
}
