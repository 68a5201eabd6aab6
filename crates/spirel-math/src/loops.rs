//! Operations that take a loop: integer powers, and the exact remainder of floats.

use smallvec::{SmallVec, smallvec};
use spirel_dialects::{Emit, Values};
use spirel_dialects::{arith, math};
use spirel_ir::{Builder, Type, Value};

use crate::num::{Num, SharedBuilder};

/// Runs `formula` on `values` where `b` stands.
fn compute<const N: usize>(
    b: &mut Builder,
    values: &[Value],
    formula: impl for<'a, 'b> FnOnce([Num<'a, 'b>; N]) -> SmallVec<[Num<'a, 'b>; 3]>,
) -> Values {
    let shared = SharedBuilder::new(Builder { body: &mut *b.body, ..*b });
    formula(std::array::from_fn(|at| Num { b: &shared, value: values[at] }))
        .iter()
        .map(|num| num.value)
        .collect()
}

impl Num<'_, '_> {
    /// This to the power of `exponent`, which is read as unsigned; by squaring.
    fn unsigned_power(self, exponent: Self, one: Self, known: Option<u64>) -> Self {
        if let Some(known) = known {
            let squares = std::iter::successors(Some(self), |&square| Some(square * square));
            let factors = (0..64 - known.leading_zeros())
                .zip(squares)
                .filter(|(bit, _)| known >> bit & 1 == 1);
            return factors
                .map(|(_, square)| square)
                .reduce(|product, square| product * square)
                .unwrap_or(one);
        }
        let width = exponent.width().into();
        self.build(|b| {
            let range = [0, width, 1].map(|bound| arith::int_constant(b, Type::I32, bound));
            b.for_loop(range, &[one.value, self.value, exponent.value], |b, _, state| {
                compute(b, state, |[product, square, rest]| {
                    let product = product.unless((rest & 1_i64).differs(0_i64), product * square);
                    smallvec![product, square * square, rest.with(arith::ShRUI::DEF, 1_i64)]
                })
            })[0]
        })
    }

    fn magnitude_if_constant(self) -> Option<u64> {
        let b = self.b.borrow();
        Some(b.constant(self.value)?.as_splat(b.cx)?.as_int(b.cx)?.unsigned_abs())
    }

    /// Each squaring doubles the relative error, so that grows with the exponent.
    pub fn float_power(self, exponent: Self) -> Self {
        let power = self.unsigned_power(
            exponent.apply(math::AbsI::DEF),
            self.constant(1.0),
            exponent.magnitude_if_constant(),
        );
        power.unless(exponent.below(0_i64), self.constant(1.0) / power)
    }

    /// With a negative exponent, only 1 and -1 give more than 0.
    pub fn integer_power(self, exponent: Self) -> Self {
        let power = self.unsigned_power(
            exponent.apply(math::AbsI::DEF),
            self.constant(1_i64),
            exponent.magnitude_if_constant(),
        );
        power.unless(exponent.below(0_i64) & self.differs(1_i64) & self.differs(-1_i64), 0_i64)
    }

    /// C's `fmod`, by long division, each step of which is exact. Vulkan's is `x - y * trunc(x / y)`,
    /// which is not.
    pub fn remainder(self, divisor: Self) -> Self {
        let [remainder] =
            self.by_lane_at(|lane, dividend| [dividend.scalar_remainder(divisor.lane(lane))]);
        remainder
    }

    fn scalar_remainder(self, divisor: Self) -> Self {
        let is_defined = self.abs().below(f64::INFINITY) & divisor.abs().above(0.0);
        let undefined = !is_defined;
        let x = self.abs().unless(undefined, 0.0).value;
        let y = divisor.abs().unless(undefined, 1.0).value;
        let rest = self.build(|b| {
            // The largest `y * 2^n` that fits.
            let largest = b.while_loop(
                &[y],
                |b, step| {
                    compute(b, &[step[0], x], |[step, x]| smallvec![x.at_least(step * 2.0)])[0]
                },
                |b, step| compute(b, step, |[step]| smallvec![step * 2.0]),
            );
            // The step is always over half of the rest, so by Sterbenz's lemma no difference rounds.
            b.while_loop(
                &[x, largest[0]],
                |b, state| compute(b, &[state[0], y], |[rest, y]| smallvec![rest.at_least(y)])[0],
                |b, state| {
                    compute(b, state, |[rest, step]| {
                        smallvec![rest.unless(rest.at_least(step), rest - step), step * 0.5]
                    })
                },
            )[0]
        });
        rest.copysign(self).unless(undefined, f64::NAN)
    }
}
