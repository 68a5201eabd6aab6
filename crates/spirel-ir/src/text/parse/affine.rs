//! Affine expressions, maps and sets.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{OperandNames, Parser};
use crate::affine::{AffineExpr, AffineMap, BinaryOp, Constraint, ExprList, IntegerSet};
use crate::{Result, ensure};

/// The dimensions and symbols of the expressions being read.
#[derive(Default)]
struct Inputs<'s> {
    by_name: FxHashMap<(&'s str, u32), AffineExpr>,
    dims: u32,
    symbols: u32,
    /// Where values stand for them, as in `%i + symbol(%n)`: the dimensions, and the symbols.
    values: Option<[OperandNames<'s>; 2]>,
}

impl<'s> Inputs<'s> {
    fn add(&mut self, p: &Parser, name: (&'s str, u32), is_symbol: bool) -> AffineExpr {
        let expr =
            if is_symbol { p.cx.affine_symbol(self.symbols) } else { p.cx.affine_dim(self.dims) };
        *(if is_symbol { &mut self.symbols } else { &mut self.dims }) += 1;
        self.by_name.insert(name, expr);
        expr
    }
}

impl<'s> Parser<'s> {
    /// `(d0)[s0] -> (d0 + s0)`.
    pub fn affine_map(&mut self) -> Result<AffineMap> {
        let mut inputs = self.affine_inputs()?;
        self.expect("->")?;
        self.affine_results("(", ")", &mut inputs)
    }

    /// Expressions of values between two brackets, as a map and its operands.
    pub fn affine_map_of_values(
        &mut self,
        open: &str,
        close: &str,
    ) -> Result<(AffineMap, OperandNames<'s>)> {
        let mut inputs = Inputs { values: Some(Default::default()), ..Inputs::default() };
        let map = self.affine_results(open, close, &mut inputs)?;
        Ok((map, inputs.values.into_iter().flatten().flatten().collect()))
    }

    /// One expression of values, with the operands for its dimensions and for its symbols.
    pub fn affine_expr_of_values(&mut self) -> Result<(AffineExpr, [OperandNames<'s>; 2])> {
        let mut inputs = Inputs { values: Some(Default::default()), ..Inputs::default() };
        Ok((self.sum(&mut inputs)?, inputs.values.unwrap_or_default()))
    }

    fn affine_results(
        &mut self,
        open: &str,
        close: &str,
        inputs: &mut Inputs<'s>,
    ) -> Result<AffineMap> {
        let mut results = ExprList::new();
        self.list(open, close, |p| p.sum(inputs).map(|expr| results.push(expr)))?;
        Ok(AffineMap { dims: inputs.dims, symbols: inputs.symbols, results })
    }

    pub(super) fn integer_set(&mut self) -> Result<IntegerSet> {
        let cx = self.cx;
        let mut inputs = self.affine_inputs()?;
        let mut constraints = SmallVec::new();
        self.expect(":")?;
        self.list("(", ")", |p| {
            let left = p.sum(&mut inputs)?;
            let relation =
                [">", "<", "="].into_iter().find(|first| p.eat(first)).filter(|_| p.eat("="));
            let relation = relation.ok_or_else(|| p.expected("`>=`, `<=` or `==`"))?;
            let right = p.sum(&mut inputs)?;
            let expr = if relation == "<" {
                cx.affine_sub(right, left)
            } else {
                cx.affine_sub(left, right)
            };
            constraints.push(Constraint { expr, is_equality: relation == "=" });
            Ok(())
        })?;
        if constraints.is_empty() {
            constraints.push(Constraint { expr: cx.affine_constant(0), is_equality: true });
        }
        Ok(IntegerSet { dims: inputs.dims, symbols: inputs.symbols, constraints })
    }

    fn affine_inputs(&mut self) -> Result<Inputs<'s>> {
        let mut inputs = Inputs::default();
        let mut declare = |p: &mut Self, is_symbol| {
            let loc = p.loc();
            let name = p.word("the name of a dimension or symbol")?;
            ensure!(!inputs.by_name.contains_key(&(name, 0)), loc, "`{name}` is declared twice");
            inputs.add(p, (name, 0), is_symbol);
            Ok(())
        };
        self.list("(", ")", |p| declare(p, false))?;
        if self.at("[") {
            self.list("[", "]", |p| declare(p, true))?;
        }
        Ok(inputs)
    }

    fn sum(&mut self, inputs: &mut Inputs<'s>) -> Result<AffineExpr> {
        let loc = self.loc();
        let cx = self.cx;
        let mut sum = self.product(inputs)?;
        while let Some(sign) = ["+", "-"].into_iter().find(|sign| self.eat(sign)) {
            let term = self.product(inputs)?;
            sum = if sign == "+" { cx.affine_add(sum, term) } else { cx.affine_sub(sum, term) };
            sum.summary(cx).check_size(loc)?;
        }
        Ok(sum)
    }

    fn product(&mut self, inputs: &mut Inputs<'s>) -> Result<AffineExpr> {
        use BinaryOp::*;
        let operators = [("*", Mul), ("floordiv", FloorDiv), ("ceildiv", CeilDiv), ("mod", Mod)];
        let loc = self.loc();
        let cx = self.cx;
        let mut left = self.factor(inputs)?;
        while let Some((name, op)) = operators.into_iter().find(|(name, _)| self.eat(name)) {
            let right = self.factor(inputs)?;
            let is_affine = right.is_symbolic(cx) || op == Mul && left.is_symbolic(cx);
            let side = if op == Mul { "one side" } else { "the right side" };
            ensure!(
                is_affine,
                loc,
                "this is not affine: {side} of `{name}` must be free of dimensions"
            );
            left = cx.affine_binary(op, left, right);
            left.summary(cx).check_size(loc)?;
        }
        Ok(left)
    }

    fn factor(&mut self, inputs: &mut Inputs<'s>) -> Result<AffineExpr> {
        let loc = self.loc();
        let cx = self.cx;
        if self.at("(") {
            self.nested(|p| p.between("(", ")", |p| p.sum(inputs)))
        } else if self.eat("-") {
            Ok(cx.affine_with(BinaryOp::Mul, self.nested(|p| p.factor(inputs))?, -1))
        } else if self.at_number() {
            Ok(cx.affine_constant(self.integer()?))
        } else if inputs.values.is_some() {
            let is_symbol = self.eat("symbol");
            let operand =
                if is_symbol { self.between("(", ")", Self::operand)? } else { self.operand()? };
            let name = (operand.name, operand.index);
            if let Some(&known) = inputs.by_name.get(&name) {
                return Ok(known);
            }
            inputs
                .values
                .iter_mut()
                .for_each(|values| values[usize::from(is_symbol)].push(operand));
            Ok(inputs.add(self, name, is_symbol))
        } else {
            let name = self.word("an affine expression")?;
            let known = inputs.by_name.get(&(name, 0)).copied();
            known
                .ok_or_else(|| loc.error(format!("`{name}` is no dimension or symbol of this map")))
        }
    }
}
