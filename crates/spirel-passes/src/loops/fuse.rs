//! Fusion of neighbouring parallel loops.

use smallvec::SmallVec;
use spirel_dialects::{Mixed, Values, scf};
use spirel_ir::interfaces::EffectKind;
use spirel_ir::pass::Pass;
use spirel_ir::{Body, Builder, Op, OpRef, Position, Trait, Value};

use super::ordered::splice;

/// Keeps the comparison of two loops quick.
const MOST_ACCESSES: usize = 256;

pub static FUSE: Pass = Pass::new(
    "scf-parallel-loop-fusion",
    "Joins neighbouring `scf.parallel`s that have equal bounds and no reduction, if each iteration depends only on the same one of the other.",
    |run| {
        run.rewrite_each(
            |op| op.kind() == scf::Parallel::KIND && op.results().len() == 0,
            |b, first| {
                if let Some(second) = partner_of(b.op(first)) {
                    join(b, first, second);
                }
                Ok(())
            },
        )
    },
);

/// An index of an access, in terms that are the same in both loops.
#[derive(Clone, Copy, PartialEq)]
enum Index {
    Counter(usize),
    Other(Mixed),
}

struct Access {
    memref: Value,
    /// None unless they tell the iterations apart.
    indices: Option<SmallVec<[Index; 4]>>,
    writes: bool,
}

/// The next loop, if `first` can be part of that.
fn partner_of(first: OpRef) -> Option<Op> {
    let body = first.body;
    let mut later = std::iter::successors(first.next(), |op| op.next());
    let second =
        later.find(|op| !op.has(Trait::NoEffect)).filter(|op| op.kind() == first.kind())?;
    let bounds =
        |op: OpRef| op.operands().iter().map(|&bound| Mixed::of(body, bound)).collect::<Vec<_>>();
    if bounds(first) != bounds(second) || second.results().len() > 0 {
        return None;
    }
    let earlier = accesses_of(first)?;
    let later = accesses_of(second)?;
    let keeps_order = |a: &Access, b: &Access| {
        let stays_in_iteration =
            a.memref == b.memref && a.indices.is_some() && a.indices == b.indices;
        !(a.writes || b.writes) || stays_in_iteration || are_apart(body, a.memref, b.memref)
    };
    earlier.iter().all(|a| later.iter().all(|b| keeps_order(a, b))).then_some(second.id)
}

/// None if the loop does more than its ops declare.
fn accesses_of(nest: OpRef) -> Option<Vec<Access>> {
    let counters = scf::Parallel(nest).induction_vars();
    let index = |&value: &Value| match counters.iter().position(|&counter| counter == value) {
        Some(dim) => Index::Counter(dim),
        None => Index::Other(Mixed::of(nest.body, value)),
    };
    let mut accesses = Vec::new();
    let mut is_understood = true;
    nest.region(0).walk(&mut |op| {
        is_understood &= op.def().has_known_effects();
        // With a layout, two indices may be one element.
        let is_packed =
            |memref| op.ty(memref).as_memref(op.cx()).is_some_and(|ty| ty.layout.is_none());
        let element = op.as_access().filter(|it| it.is_one_element() && is_packed(it.memref()));
        let element =
            element.filter(|it| counters.iter().all(|counter| it.indices().contains(counter)));
        for effect in op.effects().filter(|effect| effect.kind != EffectKind::Allocate) {
            accesses.push(Access {
                memref: effect.buffer,
                indices: element.map(|it| it.indices().iter().map(index).collect()),
                writes: effect.kind != EffectKind::Read,
            });
        }
    });
    (is_understood && accesses.len() <= MOST_ACCESSES).then_some(accesses)
}

/// Whether two memrefs are surely in different memory. Two arguments may not be.
fn are_apart(body: &Body, a: Value, b: Value) -> bool {
    let [a, b] = [a, b].map(|memref| body.alias_root(memref));
    let is_new = |root| body.defining_op(root).is_some_and(|op| op.has(Trait::Allocates));
    let global = |root| body.defining_op(root)?.global_name();
    let is_known = |root| {
        is_new(root)
            || global(root).is_some()
            || body.entry().is_some_and(|it| it.arguments().contains(&root))
    };
    match (global(a), global(b)) {
        (Some(a), Some(b)) => a != b,
        _ => a != b && (is_new(a) && is_known(b) || is_new(b) && is_known(a)),
    }
}

fn join(b: &mut Builder, first: Op, second: Op) {
    let block = b.op(first).region(0).block().id;
    let target = b.op(second).region(0).block();
    let counters = Values::from_slice(target.arguments());
    b.position = Position::start(b, target.id);
    splice(b, block, &counters);
    b.erase(first);
}
