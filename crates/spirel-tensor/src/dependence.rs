//! Proves that the iterations of a loop touch different elements wherever one of them writes.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use spirel_dialects::{Mixed, arith, memref};
use spirel_ir::interfaces::{Loop, LoopRange};
use spirel_ir::{Attr, Body, OpRef, Trait, Value};

use crate::overlap::Overlap;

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
    overlap: Overlap,
}

/// `has_own_buffers` says that no two arguments of the function are the same memory.
pub fn is_parallel(candidate: Loop, has_own_buffers: bool, overlap: Overlap) -> bool {
    let body = candidate.op.body;
    let Some((counter, range)) = candidate.single_range() else { return false };
    // A carried value ties each iteration to the one before it.
    if candidate.op.results().len() > 0 {
        return false;
    }
    let mut inside = FxHashSet::default();
    let mut accesses = Vec::new();
    let mut is_understood = true;
    candidate.op.region(0).walk(&mut |op| {
        let blocks = op.regions().flat_map(|region| region.blocks());
        inside.extend(blocks.flat_map(|block| block.arguments()).copied());
        inside.extend(op.results());
        // What both reads and writes is an atomic, which the device may lack.
        let is_atomic = op.has(Trait::Reads) && op.has(Trait::Writes);
        is_understood &= op.def().has_known_effects() && !is_atomic;
        match op.as_access().filter(|access| access.is_one_element()) {
            Some(access) => accesses.push(Access {
                memref: access.memref(),
                indices: access.indices(),
                writes: op.may_write(),
            }),
            None => {
                is_understood &=
                    !op.def().touches_memory() || op.is_allocation() || is_private_free(op)
            }
        }
    });
    let analysis = Analysis { body, counter, inside, has_own_buffers, overlap };
    // No step is less than 1.
    let step = range.step.folded(body).as_static().unwrap_or(1);
    accesses.retain(|access| !analysis.is_private(access.memref));
    let mut writes = accesses.iter().filter(|access| access.writes);
    is_understood
        && accesses.len() <= MOST_ACCESSES
        && writes.clone().next().is_some()
        && writes.all(|write| accesses.iter().all(|other| analysis.are_apart(write, other, step)))
}

/// Whether `op` frees what was allocated in its own block.
fn is_private_free(op: OpRef) -> bool {
    let home = |op: OpRef| op.block().map(|block| block.id);
    op.kind() == memref::Dealloc::KIND
        && op
            .body
            .defining_op(op.operand(0))
            .is_some_and(|it| it.is_allocation() && home(it) == home(op))
}

impl Analysis<'_> {
    fn origin(&self, memref: Value) -> Origin {
        let root = self.body.alias_root(memref);
        let is_own = match self.body.defining_op(root) {
            Some(op) => match op.global_name() {
                Some(name) => return Origin::Global(name),
                None => op.has(Trait::Allocates),
            },
            None => {
                let entry = self.body.entry();
                self.has_own_buffers && entry.is_some_and(|it| it.arguments().contains(&root))
            }
        };
        if is_own { Origin::Allocation(root) } else { Origin::Unknown }
    }

    /// Whether each iteration allocates this memory anew.
    fn is_private(&self, memref: Value) -> bool {
        matches!(self.origin(memref), Origin::Allocation(own) if self.inside.contains(&own))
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
            && !self.overlap.may_overlap(self.body, a.memref)
            && a.indices.iter().zip(b.indices).any(|pair| separates(pair) == Some(true))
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
                    let range = self.range_of(value)?;
                    match range.lower {
                        Mixed::Static(lower) => linear.widen(lower, lower, factor)?,
                        Mixed::Dynamic(lower) => terms.push((lower, factor)),
                    }
                    linear.widen(0, self.length(range)?.checked_sub(1)?.max(0), factor)?;
                }
            }
        }
        None
    }

    /// The range of `value`, if it is an induction variable that counts as a signed number.
    fn range_of(&self, value: Value) -> Option<LoopRange> {
        let inner = self.body.defining_block(value)?.parent()?.as_loop()?;
        let dim = inner.induction_vars().iter().position(|&other| other == value)?;
        Some(inner.ranges()?[dim]).filter(|range| !range.is_unsigned)
    }

    /// A constant that `upper - lower` does not exceed.
    fn length(&self, range: LoopRange) -> Option<i64> {
        let body = self.body;
        // The last tile of a tiled loop ends at the lesser of two bounds, and either one limits it.
        let least = range.upper.as_dynamic().and_then(|it| body.defined_by::<arith::MinSI>(it));
        let uppers = least.map_or([range.upper; 2], |it| [it.lhs(), it.rhs()].map(Mixed::Dynamic));
        let number = |bound: Mixed| bound.folded(body).as_static();
        uppers.into_iter().find_map(|upper| {
            match upper.as_dynamic().and_then(|upper| body.defined_by::<arith::AddI>(upper)) {
                Some(sum) if Mixed::Dynamic(sum.lhs()) == range.lower => {
                    body.constant_int(sum.rhs())
                }
                _ => number(upper)?.checked_sub(number(range.lower)?),
            }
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
