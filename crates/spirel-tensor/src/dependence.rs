//! Proves that the iterations of a loop touch different elements wherever one of them writes.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use spirel_dialects::{arith, memref, scf};
use spirel_ir::{Attr, Body, OpRef, Trait, Value};

/// Keeps the analysis of one index, and of one loop, quick.
const MOST_TERMS: usize = 64;
const MOST_ACCESSES: usize = 512;

struct Access<'a> {
    memref: Value,
    indices: &'a [Value],
    writes: bool,
}

/// The memory that a memref is a view of.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Allocation(Value),
    Global(Attr),
    Unknown,
}

/// An index as `counter * factor + sum(invariant terms) + something from low to high`.
#[derive(Default)]
struct Linear {
    factor: i64,
    invariant: BTreeMap<Value, i64>,
    low: i64,
    high: i64,
}

struct Analysis<'a> {
    body: &'a Body,
    counter: Value,
    /// The values that are defined in the loop.
    inside: FxHashSet<Value>,
    has_own_buffers: bool,
}

/// `has_own_buffers` says that no two arguments of the function are the same memory.
pub fn is_parallel(candidate: scf::For, has_own_buffers: bool) -> bool {
    let body = candidate.0.body;
    let mut inside = FxHashSet::default();
    let mut accesses = Vec::new();
    let mut is_plain = true;
    candidate.contents().walk(&mut |op| {
        inside.extend(
            op.results().chain(
                op.regions()
                    .flat_map(|region| region.blocks())
                    .flat_map(|block| block.arguments())
                    .copied(),
            ),
        );
        match op.kind() {
            memref::Load::KIND => accesses.push(Access {
                memref: op.operand(0),
                indices: &op.operands()[1..],
                writes: false,
            }),
            memref::Store::KIND => accesses.push(Access {
                memref: op.operand(1),
                indices: &op.operands()[2..],
                writes: true,
            }),
            _ => {
                is_plain &=
                    op.has(Trait::NoEffect) || op.has(Trait::RecursiveEffects) || is_allocation(op)
            }
        }
    });
    let analysis = Analysis { body, counter: candidate.induction_var(), inside, has_own_buffers };
    let step = body.constant_int(candidate.step()).unwrap_or(1);
    accesses.retain(|access| !matches!(analysis.origin(access.memref), Origin::Allocation(own) if analysis.inside.contains(&own)));
    is_plain
        && candidate.iter_args().is_empty()
        && accesses.len() <= MOST_ACCESSES
        && accesses.iter().any(|access| access.writes)
        && accesses
            .iter()
            .filter(|access| access.writes)
            .all(|write| accesses.iter().all(|other| analysis.are_apart(write, other, step)))
}

fn is_allocation(op: OpRef) -> bool {
    matches!(op.kind(), memref::Alloc::KIND | memref::Alloca::KIND)
}

impl Analysis<'_> {
    fn origin(&self, mut value: Value) -> Origin {
        while let Some(op) = self.body.defining_op(value) {
            match op.kind() {
                memref::GetGlobal::KIND => return Origin::Global(memref::GetGlobal(op).name()),
                _ if is_allocation(op) => return Origin::Allocation(value),
                memref::DistinctObjects::KIND | memref::Load::KIND => return Origin::Unknown,
                _ if op.def().dialect() == "memref" && !op.operands().is_empty() => {
                    value = op.operand(0)
                }
                _ => return Origin::Unknown,
            }
        }
        let is_argument = self.body.entry().is_some_and(|entry| entry.arguments().contains(&value));
        if is_argument && self.has_own_buffers {
            Origin::Allocation(value)
        } else {
            Origin::Unknown
        }
    }

    /// Whether two accesses, in different iterations, never meet.
    fn are_apart(&self, a: &Access, b: &Access, step: i64) -> bool {
        let origins = [a, b].map(|access| self.origin(access.memref));
        if origins[0] != origins[1] && !origins.contains(&Origin::Unknown) {
            return true;
        }
        let separates = |(&a, &b): (&Value, &Value)| {
            let a = self.linear(a)?;
            let b = self.linear(b)?;
            let width = a.high.max(b.high).checked_sub(a.low.min(b.low))?;
            Some(
                (a.factor, &a.invariant) == (b.factor, &b.invariant)
                    && width < a.factor.checked_abs()?.checked_mul(step)?,
            )
        };
        a.memref == b.memref
            && !self.inside.contains(&a.memref)
            && self.has_distinct_elements(a.memref)
            && a.indices.iter().zip(b.indices).any(|pair| separates(pair) == Some(true))
    }

    /// Whether different indices are different elements, which strides of one's own need not keep.
    fn has_distinct_elements(&self, mut value: Value) -> bool {
        while let Some(op) = self
            .body
            .defining_op(value)
            .filter(|op| op.def().dialect() == "memref" && !op.operands().is_empty())
        {
            if op.kind() == memref::ReinterpretCast::KIND {
                return false;
            }
            value = op.operand(0);
        }
        true
    }

    fn linear(&self, index: Value) -> Option<Linear> {
        let mut linear = Linear::default();
        let mut terms = vec![(index, 1_i64)];
        for _ in 0..MOST_TERMS {
            let Some((value, factor)) = terms.pop() else { return Some(linear) };
            let op = self.body.defining_op(value);
            match (self.body.constant_int(value), op.map(|op| (op.kind(), op.operands()))) {
                _ if value == self.counter => linear.factor = linear.factor.checked_add(factor)?,
                (Some(constant), _) => linear.widen(constant, constant, factor)?,
                (_, Some((arith::AddI::KIND, &[a, b]))) => terms.extend([(a, factor), (b, factor)]),
                (_, Some((arith::SubI::KIND, &[a, b]))) => {
                    terms.extend([(a, factor), (b, factor.checked_neg()?)])
                }
                _ if !self.inside.contains(&value) => {
                    let sum = linear.invariant.entry(value).or_default();
                    *sum = sum.checked_add(factor)?;
                }
                (_, Some((arith::MulI::KIND, &[a, b]))) => {
                    terms.push((a, factor.checked_mul(self.body.constant_int(b)?)?))
                }
                (_, Some(_)) => return None,
                (_, None) => {
                    let inner = self
                        .body
                        .defining_block(value)?
                        .parent()?
                        .cast::<scf::For>()
                        .filter(|inner| inner.induction_var() == value)?;
                    terms.push((inner.lower_bound(), factor));
                    linear.widen(0, self.length(inner)?.checked_sub(1)?.max(0), factor)?;
                }
            }
        }
        None
    }

    /// A constant that `upper - lower` of a loop does not exceed.
    fn length(&self, inner: scf::For) -> Option<i64> {
        let least = self.body.defined_by::<arith::MinSI>(inner.upper_bound());
        let uppers = least.map_or([inner.upper_bound(); 2], |least| [least.lhs(), least.rhs()]);
        uppers.into_iter().find_map(|upper| match self.body.defined_by::<arith::AddI>(upper) {
            Some(sum) if sum.lhs() == inner.lower_bound() => self.body.constant_int(sum.rhs()),
            _ => self
                .body
                .constant_int(upper)?
                .checked_sub(self.body.constant_int(inner.lower_bound())?),
        })
    }
}

impl Linear {
    fn widen(&mut self, low: i64, high: i64, factor: i64) -> Option<()> {
        let low = low.checked_mul(factor)?;
        let high = high.checked_mul(factor)?;
        (self.low, self.high) =
            (self.low.checked_add(low.min(high))?, self.high.checked_add(low.max(high))?);
        Some(())
    }
}
