//! Short ways to build arithmetic and structured control flow.

use crate::{Mixed, ToValue, arith, scf};
use smallvec::SmallVec;
use spirel_ir::types::TypeList;
use spirel_ir::{Builder, Op, OpDef, Position, Type, Value};

pub type Values = SmallVec<[Value; 4]>;

pub trait Emit: Sized {
    /// An op whose result has the type of its operands.
    fn binary(&mut self, def: &'static OpDef, left: Value, right: Value) -> Value;
    /// The same with an integer constant on the right.
    fn binary_with(&mut self, def: &'static OpDef, left: Value, right: i64) -> Value;
    fn index(&mut self, value: i64) -> Value;
    /// A sum of indices, with no op where a constant makes one needless.
    fn add(&mut self, left: Mixed, right: Mixed) -> Mixed;
    /// A product of indices, likewise.
    fn mul(&mut self, left: Mixed, right: Mixed) -> Mixed;
    fn results_of(&self, op: Op) -> Values;
    fn types_of(&self, values: &[Value]) -> TypeList;
    /// An `scf.if`. `arm` builds what is yielded where the condition is true, and where it is false.
    fn if_else(
        &mut self,
        condition: Value,
        types: &[Type],
        arm: impl FnMut(&mut Self, bool) -> Values,
    ) -> Values;
    /// An `scf.for` over a lower bound, an upper bound and a step.
    fn for_loop(
        &mut self,
        range: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Values,
    ) -> Values;
    /// Such loops, one in the other. `body` gets all their counters.
    fn loop_nest(
        &mut self,
        ranges: &[[Value; 3]],
        inits: &[Value],
        body: impl FnOnce(&mut Self, &[Value], &[Value]) -> Values,
    ) -> Values;
    /// An `scf.while` that runs `body` on its values for as long as `test` holds of them.
    fn while_loop(
        &mut self,
        inits: &[Value],
        test: impl FnOnce(&mut Self, &[Value]) -> Value,
        body: impl FnOnce(&mut Self, &[Value]) -> Values,
    ) -> Values;
}

impl Emit for Builder<'_> {
    fn binary(&mut self, def: &'static OpDef, left: Value, right: Value) -> Value {
        self.simple(def, self.ty(left), &[left, right])
    }

    fn binary_with(&mut self, def: &'static OpDef, left: Value, right: i64) -> Value {
        let right = arith::int_constant(self, self.ty(left), right);
        self.binary(def, left, right)
    }

    fn index(&mut self, value: i64) -> Value {
        arith::constant(self, self.cx.int(Type::INDEX, value))
    }

    #[inline]
    fn add(&mut self, left: Mixed, right: Mixed) -> Mixed {
        match (left, right) {
            (Mixed::Static(a), Mixed::Static(b)) => Mixed::Static(a.wrapping_add(b)),
            (Mixed::Static(0), other) | (other, Mixed::Static(0)) => other,
            (Mixed::Dynamic(value), other) | (other, Mixed::Dynamic(value)) => {
                let other = other.to_value(self);
                Mixed::Dynamic(self.binary(arith::AddI::DEF, value, other))
            }
        }
    }

    #[inline]
    fn mul(&mut self, left: Mixed, right: Mixed) -> Mixed {
        match (left, right) {
            (Mixed::Static(a), Mixed::Static(b)) => Mixed::Static(a.wrapping_mul(b)),
            (Mixed::Static(0), _) | (_, Mixed::Static(0)) => Mixed::Static(0),
            (Mixed::Static(1), other) | (other, Mixed::Static(1)) => other,
            (Mixed::Dynamic(value), other) | (other, Mixed::Dynamic(value)) => {
                let other = other.to_value(self);
                Mixed::Dynamic(self.binary(arith::MulI::DEF, value, other))
            }
        }
    }

    fn results_of(&self, op: Op) -> Values {
        self.op(op).results().collect()
    }

    fn types_of(&self, values: &[Value]) -> TypeList {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    fn if_else(
        &mut self,
        condition: Value,
        types: &[Type],
        mut arm: impl FnMut(&mut Self, bool) -> Values,
    ) -> Values {
        let op = scf::If::build(self, types, condition);
        for (region, is_then) in [(0, true), (1, false)] {
            self.fill_region(op, region, &[], |b, _| {
                let yielded = arm(b, is_then);
                scf::Yield::build(b, &yielded);
            });
        }
        self.results_of(op)
    }

    fn for_loop(
        &mut self,
        range: [Value; 3],
        inits: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Values,
    ) -> Values {
        self.loop_nest(&[range], inits, |b, counters, carried| body(b, counters[0], carried))
    }

    fn loop_nest(
        &mut self,
        ranges: &[[Value; 3]],
        inits: &[Value],
        body: impl FnOnce(&mut Self, &[Value], &[Value]) -> Values,
    ) -> Values {
        let outside = self.position;
        let types = self.types_of(inits);
        let mut counters = Values::new();
        let mut carried = Values::from_slice(inits);
        let mut loops = SmallVec::<[_; 4]>::new();
        for range in ranges {
            let op = scf::For::build(self, &types, range[0], range[1], range[2], &carried);
            let block = self.block_with(
                self.op(op).region(0).id,
                [self.ty(range[0])].into_iter().chain(types.clone()),
            );
            counters.push(self.block(block).arguments()[0]);
            carried = Values::from_slice(&self.block(block).arguments()[1..]);
            self.position = Position::end(block);
            loops.push((op, self.position));
        }
        let mut results = body(self, &counters, &carried);
        for (op, end) in loops.into_iter().rev() {
            self.at(end, |b| scf::Yield::build(b, &results));
            results = self.results_of(op);
        }
        self.position = outside;
        results
    }

    fn while_loop(
        &mut self,
        inits: &[Value],
        test: impl FnOnce(&mut Self, &[Value]) -> Value,
        body: impl FnOnce(&mut Self, &[Value]) -> Values,
    ) -> Values {
        let types = self.types_of(inits);
        let op = scf::While::build(self, &types, inits);
        self.fill_region(op, 0, &types, |b, values| {
            let goes_on = test(b, values);
            scf::Condition::build(b, goes_on, values);
        });
        self.fill_region(op, 1, &types, |b, values| {
            let yielded = body(b, values);
            scf::Yield::build(b, &yielded);
        });
        self.results_of(op)
    }
}
