//! Builds the loop of a contraction that makes its softmax as it goes.

use spirel_dialects::arith::{self, CmpIPredicate, FastMath};
use spirel_dialects::{Emit, Mixed, Values, math};
use spirel_ir::{Attr, Builder, Type, Value};

use super::emit::Emitter;
use super::linear::Linear;
use super::producer::Nest;
use super::softmax::Softmax;
use crate::marks;

impl Emitter<'_, '_> {
    /// The element of `nest` at `counters`, whose sum starts from `initial`.
    pub fn attend(
        &mut self,
        nest: &Nest,
        softmax: &Softmax,
        counters: &mut [Linear],
        initial: Value,
    ) -> Values {
        let dim = nest.reductions[0];
        let ty = self.b.ty(initial);
        let b = self.here();
        // It is finite, so that a score of minus infinity has the weight 0 even if it comes first.
        let least =
            arith::float_constant(b, ty, if ty == Type::F32 { f32::MIN.into() } else { f64::MIN });
        let zero = arith::float_constant(b, ty, 0.0);
        let one = arith::float_constant(b, ty, 1.0);

        let repeated =
            self.repeat(nest.lengths[dim], &[least, zero, zero], |this, key, carried| {
                let &[old_greatest, old_total, old_sum] = carried else {
                    unreachable!("it carries three")
                };
                counters[dim] = key;
                let [score, value] = [softmax.position, 1 - softmax.position].map(|position| {
                    let point = nest.point_of(this.b.cx, this, position, counters);
                    let element = this.element(nest.operands[position], &point);
                    widened(this.here(), element, ty)
                });
                let b = this.here();
                let greatest = b.binary(arith::MaximumF::DEF, old_greatest, score);
                let [decay, weight] = [old_greatest, score].map(|number| {
                    let exponent = b.binary(arith::SubF::DEF, number, greatest);
                    b.simple(math::Exp::DEF, ty, &[exponent])
                });
                let total = multiply_add(b, old_total, decay, weight);
                let kept = b.binary(arith::MulF::DEF, old_sum, decay);
                Values::from_slice(&[greatest, total, multiply_add(b, weight, value, kept)])
            });
        self.b.set_attr(repeated, marks::UNORDERED, Some(Attr::UNIT));
        self.b.set_attr(repeated, marks::SOFTMAX, Some(Attr::UNIT));

        let mut total = self.b.op(repeated).result(1);
        let sum = self.b.op(repeated).result(2);
        let b = self.here();
        if softmax.clears_masked_rows {
            // Any other row holds exp(0), so only the total of a masked row is below 1.
            total = b.binary(arith::MaximumF::DEF, total, one);
        } else if let Mixed::Dynamic(keys) = nest.lengths[dim] {
            let none = b.index(0);
            let is_empty = arith::cmpi(b, CmpIPredicate::Eq, keys, none);
            total = arith::select(b, is_empty, one, total);
        }
        let mean = b.binary(arith::DivF::DEF, sum, total);
        Values::from_elem(b.binary(arith::AddF::DEF, initial, mean), 1)
    }

    /// A short reduction with no loop. What it reads of a query is then read once, before the keys.
    pub fn reduce_unrolled(
        &mut self,
        nest: &Nest,
        counters: &mut [Linear],
        mut carried: Values,
    ) -> Values {
        let dim = nest.reductions[0];
        for step in 0..nest.lengths[dim].as_static().expect("only a short one is unrolled") {
            counters[dim] = Linear::of(Mixed::Static(step));
            let before = carried;
            carried = self.reduce(nest, &[], counters, &before);
            for (&old, &new) in before.iter().zip(&carried) {
                allow_fusing_step(self.b, old, new);
            }
        }
        carried
    }
}

fn widened(b: &mut Builder, value: Value, ty: Type) -> Value {
    if b.ty(value) == ty { value } else { b.simple(arith::ExtF::DEF, ty, &[value]) }
}

fn multiply_add(b: &mut Builder, left: Value, right: Value, addend: Value) -> Value {
    let product = b.binary(arith::MulF::DEF, left, right);
    let sum = b.binary(arith::AddF::DEF, addend, product);
    allow_fusing_step(b, addend, sum);
    sum
}

/// If `new` is `old` plus a product, lets a driver round only once.
fn allow_fusing_step(b: &mut Builder, old: Value, new: Value) {
    let Some(sum) = b.defined_by::<arith::AddF>(new).filter(|sum| sum.operands().contains(&old))
    else {
        return;
    };
    let term = if sum.lhs() == old { sum.rhs() } else { sum.lhs() };
    let Some(product) = b.defined_by::<arith::MulF>(term).filter(|_| b.has_one_use(term)) else {
        return;
    };
    let [sum_flags, product_flags] =
        [sum.fastmath(), product.fastmath()].map(|it| FastMath(it.0 | FastMath::CONTRACT.0));
    b.set(new, arith::AddF::PROPS.fastmath, sum_flags);
    b.set(term, arith::MulF::PROPS.fastmath, product_flags);
}
