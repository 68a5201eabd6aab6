//! Joins four steps of a sum of products of bytes into one dot product, as a quantized model has them.
//!
//! A factor may have a zero point. Integers wrap, so `(a - p) * (b - q)` is exactly
//! `a * b - q * a - p * b + p * q`, and the sums of `a` and of `b` are shared by a row and a column.

use spirel_dialects::{Emit, arith, vector};
use spirel_ir::affine::AffineMap;
use spirel_ir::{Body, Builder, Context, Op, OpRef, Type, Value};

const LANES: usize = 4;

/// A signed byte as an `i32`, less its zero point.
#[derive(Clone, Copy)]
struct Factor {
    byte: Value,
    zero_point: Option<Value>,
}

/// `sum + factors[0] * factors[1]`.
struct Step {
    sum: Value,
    factors: [Factor; 2],
}

/// Leaves dead and repeated ops for CSE, and says whether it found any.
pub(crate) fn form_dot_products(cx: &Context, body: &mut Body) -> bool {
    let is_sum = |&op: &Op| {
        body.op(op).kind() == arith::AddI::KIND && body.op(op).result_type() == Type::I32
    };
    let sums: Vec<Op> = body.all_ops().into_iter().filter(is_sum).collect();
    let mut has_changed = false;
    // From the first on, so that each chain is cut into fours from its start.
    for op in sums {
        if let Some(steps) = steps_up_to(body.op(op)) {
            let b = &mut Builder::before(cx, body, op);
            let total = join(b, &steps);
            b.replace_op(op, &[total]);
            has_changed = true;
        }
    }
    has_changed
}

/// The steps that end in `last`, from the last to the first, if all have the same zero points.
fn steps_up_to(last: OpRef) -> Option<[Step; LANES]> {
    let body = last.body;
    let before =
        |step: &Step| Step::of(body.defining_op(step.sum).filter(|_| body.has_one_use(step.sum))?);
    let fourth = Step::of(last)?;
    let third = before(&fourth)?;
    let second = before(&third)?;
    let first = before(&second)?;
    let steps = [fourth, third, second, first];
    let zero_points = |step: &Step| step.factors.map(|factor| factor.zero_point);
    steps.iter().all(|step| zero_points(step) == zero_points(&steps[0])).then_some(steps)
}

impl Step {
    fn of(op: OpRef) -> Option<Self> {
        let body = op.body;
        let sum = op.cast::<arith::AddI>()?;
        let with_term = |term: Value, sum: Value| {
            let product = body.defined_by::<arith::MulI>(term)?;
            Some(Self {
                sum,
                factors: [Factor::of(body, product.lhs())?, Factor::of(body, product.rhs())?],
            })
        };
        with_term(sum.rhs(), sum.lhs()).or_else(|| with_term(sum.lhs(), sum.rhs()))
    }
}

impl Factor {
    fn of(body: &Body, value: Value) -> Option<Self> {
        let difference = body.defined_by::<arith::SubI>(value);
        let widened = body.defined_by::<arith::ExtSI>(difference.map_or(value, |it| it.lhs()))?;
        let byte = Some(widened.input()).filter(|&byte| body.ty(byte) == Type::I8)?;
        Some(Self { byte, zero_point: difference.map(|it| it.rhs()) })
    }
}

fn join(b: &mut Builder, steps: &[Step; LANES]) -> Value {
    let bytes = b.cx.vector_type(&[LANES as i64], Type::I8);
    let vectors = [0, 1].map(|side| {
        let mut lanes = steps.each_ref().map(|step| step.factors[side].byte);
        lanes.reverse();
        b.simple(vector::FromElements::DEF, bytes, &lanes)
    });
    let zero_points = steps[0].factors.map(|factor| factor.zero_point);
    let mut total = dot(b, vectors, steps[LANES - 1].sum);
    for (vector, zero_point) in [(vectors[0], zero_points[1]), (vectors[1], zero_points[0])] {
        let Some(zero_point) = zero_point else { continue };
        let ones = arith::int_constant(b, bytes, 1);
        let zero = arith::int_constant(b, Type::I32, 0);
        let sum = dot(b, [vector, ones], zero);
        let excess = b.binary(arith::MulI::DEF, sum, zero_point);
        total = b.binary(arith::SubI::DEF, total, excess);
    }
    if let [Some(left), Some(right)] = zero_points {
        let each = b.binary(arith::MulI::DEF, left, right);
        let all = b.binary_with(arith::MulI::DEF, each, LANES as i64);
        total = b.binary(arith::AddI::DEF, total, all);
    }
    total
}

fn dot(b: &mut Builder, [left, right]: [Value; 2], sum: Value) -> Value {
    let cx = b.cx;
    let along_lanes = AffineMap::identity(cx, 1);
    let to_scalar = AffineMap { results: Default::default(), ..along_lanes.clone() };
    let maps = [&along_lanes, &along_lanes, &to_scalar];
    let iterators = [vector::IteratorType::Reduction].into_iter().collect();
    vector::Contraction::build(b, Type::I32, left, right, sum, maps, iterators)
}
