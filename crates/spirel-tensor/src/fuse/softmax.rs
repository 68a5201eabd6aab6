//! Finds a softmax whose weights a contraction sums, as attention has it.
//!
//! That contraction can keep the greatest score so far, and scale its sums when that grows (Milakov and
//! Gimelshein's online normalizer). It then reads each score once, and needs no weights at all.

use smallvec::SmallVec;
use spirel_dialects::arith::{self, CmpFPredicate};
use spirel_dialects::{Mixed, linalg, math, tensor};
use spirel_ir::affine::AffineMap;
use spirel_ir::{Attr, Body, OpKind, OpRef, Type, Value};

use super::Graph;
use super::index::View;
use super::producer::{Form, Nest, Producer};
use super::sizes::Sizes;

/// A thread keeps the sums of one query in registers.
const MOST_COLUMNS: i64 = 128;
/// With fewer queries the weights are few, and the threads would be too.
const LEAST_QUERIES: i64 = 8;

/// What stands for one factor of a contraction.
pub(super) struct Softmax {
    /// The position of the factor. That operand of the nest is the scores.
    pub position: usize,
    /// From the indices of the weights to those of the scores.
    pub view: View,
    /// Whether a row whose scores are all minus infinity has weights of 0, and not NaN.
    pub clears_masked_rows: bool,
}

/// One number of a formula in which all tensors have the same rows, which run along their last dimension.
#[derive(Clone, Copy)]
enum Term<'a> {
    Element(Value),
    /// That of a tensor that has one for each row.
    OfRow(Value),
    /// A value in the payload of this nest, or from outside it.
    Scalar(&'a Nest, Value),
}

struct Matcher<'a> {
    body: &'a Body,
    graph: &'a Graph,
    sizes: &'a Sizes,
}

/// Has `producer` read scores in place of weights, if it is such a contraction.
pub(super) fn absorb(body: &Body, graph: &Graph, sizes: &Sizes, producer: &mut Producer) {
    let Form::Nest(nest) = &mut producer.form else { return };
    let Some(ty) = type_of_plain_sum(body, nest) else { return };
    let matcher = Matcher { body, graph, sizes };
    for position in (0..2).filter(|&position| has_shape_of_weights(body, nest, position)) {
        let weights = nest.operands[position];
        let Some((scores, clears_masked_rows)) = matcher.softmax(Term::Element(weights)) else {
            continue;
        };
        if body.ty(weights).element(body.cx()) == Some(ty) {
            let view = sizes.regroup(body, sizes.known(weights), sizes.known(scores));
            nest.operands[position] = scores;
            nest.softmax = Some(Softmax { position, view, clears_masked_rows });
            return;
        }
    }
}

/// That of the sum, if `nest` only adds up the products of its two inputs along one loop.
fn type_of_plain_sum(body: &Body, nest: &Nest) -> Option<Type> {
    let payload = body.block(nest.payload);
    let &[left, right, so_far] = payload.arguments() else { return None };
    let sum = body.defined_by::<arith::AddF>(payload.last()?.operand(0))?;
    let product = body.defined_by::<arith::MulF>(other_operand(sum.0, so_far)?)?;
    let narrow =
        |value: Value| body.defined_by::<arith::ExtF>(value).map_or(value, |it| it.operand(0));
    let factors = [product.lhs(), product.rhs()].map(narrow);
    let is_plain = nest.input_count == 2
        && nest.is_unordered
        && nest.reductions.len() == 1
        && (factors == [left, right] || factors == [right, left]);
    Some(sum.result_type()).filter(|&ty| is_plain && matches!(ty, Type::F32 | Type::F64))
}

fn other_operand(op: OpRef, known: Value) -> Option<Value> {
    let position = op.operands().iter().position(|&operand| operand == known)?;
    op.operands().get(1 - position.min(1)).copied()
}

/// Whether the sum runs along the rows of that input, which are many, and each of which has few results.
fn has_shape_of_weights(body: &Body, nest: &Nest, position: usize) -> bool {
    let cx = body.cx();
    let dims_of = |map: &AffineMap| -> Option<SmallVec<[usize; 6]>> {
        map.results.iter().map(|index| Some(index.as_dim(cx)? as usize)).collect()
    };
    let (Some(own), Some(other)) =
        (dims_of(&nest.maps[position]), dims_of(&nest.maps[1 - position]))
    else {
        return false;
    };
    let lengths = |only_in: &[usize], not_in: &[usize]| {
        let mut dims = only_in.iter().filter(|dim| !not_in.contains(dim));
        dims.try_fold(1, |all: i64, &dim| Some(all.saturating_mul(nest.lengths[dim].as_static()?)))
    };
    let summed = nest.reductions[0];
    own.split_last().is_some_and(|(&last, leading)| last == summed && !leading.contains(&summed))
        && nest.lengths[summed].as_static().is_none_or(|length| length > 1)
        && lengths(&own, &other).is_none_or(|queries| queries >= LEAST_QUERIES)
        && lengths(&other, &own).is_some_and(|columns| columns <= MOST_COLUMNS)
}

impl<'a> Matcher<'a> {
    /// The scores of which `weight` is the softmax, and whether masked rows are cleared.
    fn softmax(&self, weight: Term<'a>) -> Option<(Value, bool)> {
        if let Some([is_masked, zero, weight]) = self.operands(weight, arith::Select::KIND) {
            let (scores, _) = self.softmax(weight)?;
            let is_clearing =
                self.number(zero) == Some(0.0) && self.all_masked(is_masked) == Some(scores);
            return is_clearing.then_some((scores, true));
        }
        let [power, mut total] = self.operands(weight, arith::DivF::KIND)?;
        let mut clears_masked_rows = false;
        if let Some([sum, one]) = self.operands(total, arith::MaximumF::KIND) {
            (self.number(one) == Some(1.0)).then_some(())?;
            total = sum;
            clears_masked_rows = true;
        }
        let (summed, start) = self.reduced(total, arith::AddF::KIND)?;
        let (scores, least) = self.scores_of_power(power)?;
        // Where the maximum starts from minus infinity, a masked row is NaN whatever it is divided by.
        let is_softmax = self.number(start) == Some(0.0)
            && self.scores_of_power(summed) == Some((scores, least))
            && (!clears_masked_rows || least.is_finite());
        is_softmax.then_some((scores, clears_masked_rows))
    }

    /// The `x` of `exp(x - max(x))`, and what that maximum starts from.
    fn scores_of_power(&self, power: Term<'a>) -> Option<(Value, f64)> {
        let [exponent] = self.operands(power, math::Exp::KIND)?;
        let [score, greatest] = self.operands(exponent, arith::SubF::KIND)?;
        let (compared, start) = (self.reduced(greatest, arith::MaximumF::KIND))
            .or_else(|| self.reduced(greatest, arith::MaxNumF::KIND))?;
        let scores = self.tensor(score)?;
        let least = self.number(start).filter(|&least| least <= f32::MIN.into())?;
        (self.tensor(compared) == Some(scores)).then_some((scores, least))
    }

    /// The `x` of `all(x == -inf)`.
    fn all_masked(&self, term: Term<'a>) -> Option<Value> {
        let (each, start) = self.reduced(term, arith::AndI::KIND)?;
        let (comparison, _) = self.op(each)?;
        let [score, bound] = self.operands(each, arith::CmpF::KIND)?;
        let is_masked = arith::CmpF(comparison).predicate() == CmpFPredicate::Oeq
            && self.number(bound) == Some(f64::NEG_INFINITY)
            && self.constant(start)?.as_int(self.body.cx())? != 0;
        self.tensor(score).filter(|_| is_masked)
    }

    fn producer(&self, tensor: Value) -> Option<&'a Producer> {
        Some(&self.graph.producers[self.graph.producer_of(self.body, tensor)?])
    }

    /// What `nest` yields for its result `tensor`.
    fn yielded(&self, nest: &Nest, tensor: Value) -> Option<Value> {
        Some(self.body.block(nest.payload).last()?.operand(self.body.position(tensor)))
    }

    /// The same number one step nearer to where it is computed.
    fn step_back(&self, term: Term<'a>) -> Option<Term<'a>> {
        match term {
            Term::Element(tensor) => match &self.producer(tensor)?.form {
                Form::View { source, view: View::Regroup { view_sizes, source_sizes, .. } } => {
                    let keeps_rows =
                        self.sizes.are_equal(self.body, *view_sizes.last()?, *source_sizes.last()?);
                    keeps_rows.then_some(Term::Element(*source))
                }
                Form::Nest(nest) if nest.reductions.is_empty() && has_results_in_order(nest) => {
                    Some(Term::Scalar(nest, self.yielded(nest, tensor)?))
                }
                _ => None,
            },
            Term::OfRow(tensor) => match &self.producer(tensor)?.form {
                Form::View { source, view: View::Regroup { .. } } => Some(Term::OfRow(*source)),
                _ => None,
            },
            Term::Scalar(nest, value) => {
                if let Some(extract) = self.body.defined_by::<tensor::Extract>(value) {
                    return self
                        .is_own_element(nest, extract)
                        .then(|| Term::Element(extract.tensor()));
                }
                let arguments = self.body.block(nest.payload).arguments();
                let position =
                    arguments.iter().take(nest.input_count).position(|&it| it == value)?;
                self.operand(nest, position)
            }
        }
    }

    fn operand(&self, nest: &Nest, position: usize) -> Option<Term<'a>> {
        let cx = self.body.cx();
        let tensor = nest.operands[position];
        let Some(shape) = self.body.ty(tensor).shape(cx) else { return Some(Term::OfRow(tensor)) };
        // The loops that it runs through, but for those of one iteration.
        let is_long = |&dim: &usize| nest.lengths[dim] != Mixed::Static(1);
        let mut dims = SmallVec::<[usize; 6]>::new();
        for (index, &size) in nest.maps[position].results.iter().zip(shape) {
            if size != 1 {
                dims.push(index.as_dim(cx)? as usize);
            }
        }
        dims.retain(|dim| is_long(dim));
        let along_rows = nest.lengths.len().checked_sub(1).filter(is_long)?;
        let rows = (0..along_rows).filter(is_long);
        if rows.clone().eq(dims.iter().copied()) {
            return Some(Term::OfRow(tensor));
        }
        let is_whole = rows.chain([along_rows]).eq(dims) && shape.last() != Some(&1);
        is_whole.then_some(Term::Element(tensor))
    }

    /// Whether `extract` reads the element of a tensor of the nest's shape at the nest's own indices.
    fn is_own_element(&self, nest: &Nest, extract: tensor::Extract) -> bool {
        let body = self.body;
        let Some(source) = self.producer(extract.tensor()) else { return false };
        let is_own = |(dim, (&index, &size)): (usize, (&Value, &Mixed))| {
            // An exporter takes 0 in place of an index whose size turns out to be 1.
            let unless_one = body.defined_by::<arith::Select>(index).filter(|select| {
                let test = body.defined_by::<arith::CmpI>(select.condition());
                body.constant_int(select.true_value()) == Some(0)
                    && test.is_some_and(|test| {
                        test.predicate() == arith::CmpIPredicate::Eq
                            && body.constant_int(test.rhs()) == Some(1)
                            && self.sizes.are_equal(body, Mixed::of(body, test.lhs()), size)
                    })
            });
            let counter =
                body.defined_by::<linalg::Index>(unless_one.map_or(index, |it| it.false_value()));
            counter.is_some_and(|counter| counter.dim() as usize == dim)
                && self.sizes.are_equal(body, size, nest.lengths[dim])
        };
        source.sizes.len() == nest.lengths.len()
            && extract.indices().iter().zip(&source.sizes).enumerate().all(is_own)
    }

    fn origin(&self, term: Term<'a>) -> Term<'a> {
        std::iter::successors(Some(term), |&term| self.step_back(term)).last().unwrap_or(term)
    }

    fn op(&self, term: Term<'a>) -> Option<(OpRef<'a>, &'a Nest)> {
        let Term::Scalar(nest, value) = self.origin(term) else { return None };
        Some((self.body.defining_op(value)?, nest))
    }

    fn operands<const N: usize>(&self, term: Term<'a>, kind: OpKind) -> Option<[Term<'a>; N]> {
        let (op, nest) = self.op(term).filter(|(op, _)| op.kind() == kind)?;
        Some(<[Value; N]>::try_from(op.operands()).ok()?.map(|value| Term::Scalar(nest, value)))
    }

    /// The first tensor that holds `term`, if need be as a narrower float.
    fn tensor(&self, term: Term<'a>) -> Option<Value> {
        if let Some([narrow]) = self.operands(term, arith::ExtF::KIND) {
            return self.tensor(narrow);
        }
        let tensors = std::iter::successors(Some(term), |&term| self.step_back(term));
        tensors.filter_map(|term| if let Term::Element(it) = term { Some(it) } else { None }).last()
    }

    /// What is combined along a row to give `term`, and what that starts from.
    fn reduced(&self, term: Term<'a>, combiner: OpKind) -> Option<(Term<'a>, Term<'a>)> {
        let Term::OfRow(tensor) = self.origin(term) else { return None };
        let nest = self.producer(tensor)?.reduction()?;
        let output = nest.input_count + self.body.position(tensor);
        let so_far = *self.body.block(nest.payload).arguments().get(output)?;
        let combining = self.body.defining_op(self.yielded(nest, tensor)?)?;
        let is_along_rows = nest.reductions[..] == [nest.lengths.len() - 1]
            && nest.result_loops.iter().flatten().is_sorted();
        (is_along_rows && combining.kind() == combiner).then_some(())?;
        let each = other_operand(combining, so_far)?;
        Some((Term::Scalar(nest, each), Term::OfRow(nest.operands[output])))
    }

    /// The value of a term that is the same throughout.
    fn constant(&self, term: Term<'a>) -> Option<Attr> {
        let value = match self.origin(term) {
            Term::Element(value) | Term::OfRow(value) | Term::Scalar(_, value) => value,
        };
        match self.producer(value).map(|producer| &producer.form) {
            Some(Form::Constant(attr)) => Some(*attr),
            Some(Form::Splat(scalar)) => self.body.constant(*scalar),
            Some(Form::Nest(nest)) if nest.reductions.is_empty() => {
                let yielded = self.yielded(nest, value)?;
                let arguments = self.body.block(nest.payload).arguments();
                let position = arguments.iter().position(|&argument| argument == yielded);
                self.body.constant(position.map_or(yielded, |position| nest.operands[position]))
            }
            _ => self.body.constant(value),
        }
    }

    fn number(&self, term: Term<'a>) -> Option<f64> {
        self.constant(term)?.as_float(self.body.cx())
    }
}

fn has_results_in_order(nest: &Nest) -> bool {
    nest.result_loops.iter().copied().eq((0..nest.lengths.len()).map(Some))
}
