//! Branches and loops within a formula.

use spirel_dialects::{Values, arith, scf};
use spirel_ir::{Op, Position, Type};

use crate::num::Num;

impl Num<'_, '_> {
    /// What `compute` gives where this scalar condition holds, and `otherwise` elsewhere. Unlike
    /// the operands of a select, its ops run only there.
    pub fn branch<const N: usize>(
        self,
        compute: impl FnOnce() -> [Self; N],
        otherwise: [Self; N],
    ) -> [Self; N] {
        let types = otherwise.map(Self::ty);
        let op = scf::If::build(&mut self.b.borrow_mut(), &types, self.value);
        self.fill_region(op, 0, &[], |_| compute());
        self.fill_region(op, 1, &[], |_| otherwise);
        self.results_of(op)
    }

    /// Applies `step` to `state` this many times. It also gets the number of the round.
    pub fn times<const N: usize>(
        self,
        state: [Self; N],
        step: impl FnOnce(Self, [Self; N]) -> [Self; N],
    ) -> [Self; N] {
        let [zero, one] = [0, 1].map(|bound: i64| self.constant(bound).value);
        let types = state.map(Self::ty);
        let inits = state.map(|carried| carried.value);
        let op = scf::For::build(&mut self.b.borrow_mut(), &types, zero, self.value, one, &inits);
        self.fill_region(op, 0, &[&[self.ty()], &types[..]].concat(), |arguments| {
            let at = |position: usize| Self { value: arguments[position], ..self };
            step(at(0), std::array::from_fn(|position| at(position + 1)))
        });
        self.results_of(op)
    }

    /// An integer of any type, built where this one is.
    pub fn int(self, ty: Type, value: i64) -> Self {
        self.build(|b| arith::int_constant(b, ty, value))
    }

    /// Adds a block with arguments of these `types`, which yields what `build` makes of them.
    fn fill_region<const N: usize>(
        self,
        op: Op,
        region: usize,
        types: &[Type],
        build: impl FnOnce(Values) -> [Self; N],
    ) {
        let mut b = self.b.borrow_mut();
        let region = b.op(op).region(region).id;
        let block = b.block_with(region, types.iter().copied());
        let arguments = Values::from_slice(b.block(block).arguments());
        let outside = std::mem::replace(&mut b.position, Position::end(block));
        drop(b);
        let yielded = build(arguments).map(|result| result.value);
        let mut b = self.b.borrow_mut();
        scf::Yield::build(&mut b, &yielded);
        b.position = outside;
    }

    pub(crate) fn results_of<const N: usize>(self, op: Op) -> [Self; N] {
        std::array::from_fn(|at| Self { value: self.b.borrow().op(op).result(at), ..self })
    }
}
