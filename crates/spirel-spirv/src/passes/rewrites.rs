//! The passes that replace one op at a time: clamps, chains of inserts, and repeated constants.

use crate::{self as spirv, Select, types};
use smallvec::SmallVec;
use spirel_ir::pass::{Pass, PassRun};
use spirel_ir::prelude::*;

use spirel_ir::rewrite::remove_dead_ops;
use spirel_ir::rewrite::rewrite_greedily;

pub static CANONICALIZE_GL: Pass = Pass::new(
    "spirv-canonicalize-gl",
    "Turns two comparisons and selects that keep a number in a range into a `GL` clamp.",
    |run| rewrite_and_fold(run, form_clamp),
);

pub static REWRITE_INSERTS: Pass = Pass {
    anchor: super::ON_MODULE,
    ..Pass::new(
        "spirv-rewrite-inserts",
        "Turns a chain of `spirv.CompositeInsert`s that sets each member in order into one `spirv.CompositeConstruct`.",
        |run| edit_bodies(run, |cx, body| rewrite_each(cx, body, join_inserts)),
    )
};

pub static PROMOTE_REPLICATED: Pass = Pass {
    anchor: super::ON_MODULE,
    ..Pass::new(
        "spirv-promote-to-replicated-constants",
        "Gives each composite constant that repeats one value the short form of `SPV_EXT_replicated_composites`.",
        |run| {
            edit_bodies(run, |cx, body| {
                remove_dead_ops(body);
                rewrite_each(cx, body, replicate);
            })
        },
    )
};

/// Rewrites an op, before which the builder stands, or gives `None` if it is not for that op.
pub(super) type Pattern = fn(&mut Builder, Op) -> Option<()>;

/// Tries `pattern` once on each op.
fn rewrite_each(cx: &Context, body: &mut Body, pattern: Pattern) {
    for op in body.all_ops() {
        if body.op(op).is_attached() {
            pattern(&mut Builder::before(cx, body, op), op);
        }
    }
}

/// Has `edit` change the body of the op of a pass, and each body in it.
fn edit_bodies(run: &mut PassRun, edit: impl Fn(&Context, &mut Body) + Sync) -> Result {
    run.body().for_each_body(&|cx, body| {
        edit(cx, body);
        Ok(())
    })
}

/// Applies `pattern` and the folds of all ops, until nothing changes.
pub(super) fn rewrite_and_fold(run: &mut PassRun, pattern: Pattern) -> Result {
    edit_bodies(run, |cx, body| rewrite_greedily(cx, body, |b, op| pattern(b, op).is_some()))
}

/// `if less < greater { chosen[0] } else { chosen[1] }`, and the clamp for that kind of number.
struct Choice {
    clamp: &'static OpDef,
    less: Value,
    greater: Value,
    chosen: [Value; 2],
}

impl Choice {
    fn of(select: Select) -> Option<Self> {
        let comparison = select.body.defining_op(select.condition())?;
        let clamp = match comparison.kind() {
            spirv::FOrdLessThan::KIND | spirv::FOrdLessThanEqual::KIND => spirv::GLFClamp::DEF,
            spirv::SLessThan::KIND | spirv::SLessThanEqual::KIND => spirv::GLSClamp::DEF,
            spirv::ULessThan::KIND | spirv::ULessThanEqual::KIND => spirv::GLUClamp::DEF,
            _ => return None,
        };
        let chosen = [select.true_value(), select.false_value()];
        Some(Self { clamp, less: comparison.operand(0), greater: comparison.operand(1), chosen })
    }
}

/// The input and the bounds, if `outer` caps what an inner choice has raised to a lower bound.
fn clamped(body: &Body, outer: &Choice, raised: usize) -> Option<[Value; 3]> {
    let middle = outer.chosen[raised];
    let high = outer.chosen[1 - raised];
    let inner = Choice::of(body.defined_by(middle)?)?;
    let input = inner.chosen[raised];
    let low = inner.chosen[1 - raised];
    let compared = if raised == 0 { [middle, high] } else { [high, input] };
    let is_maximum = [inner.greater, inner.less] == inner.chosen;
    let fits = is_maximum
        && inner.clamp.kind == outer.clamp.kind
        && [outer.less, outer.greater] == compared;
    fits.then_some([input, low, high])
}

fn form_clamp(b: &mut Builder, op: Op) -> Option<()> {
    let outer = Choice::of(b.op(op).cast()?)?;
    let operands = (0..2).find_map(|raised| clamped(b, &outer, raised))?;
    let ty = b.op(op).result_type();
    let clamp = b.simple(outer.clamp, ty, &operands);
    b.replace_op(op, &[clamp]);
    Some(())
}

fn join_inserts(b: &mut Builder, op: Op) -> Option<()> {
    let last = b.op(op).cast::<spirv::CompositeInsert>()?;
    let ty = last.result_type();
    let old = last.result();
    let mut whole = last.result();
    let mut chain = Vec::new();
    let mut members = SmallVec::<[Value; 8]>::new();
    for index in (0..types::member_count(b.cx, ty)?).rev() {
        let insert = b
            .defined_by::<spirv::CompositeInsert>(whole)
            .filter(|it| it.indices()[..] == [index])?;
        chain.push(insert.id);
        members.push(insert.object());
        whole = insert.composite();
    }
    members.reverse();
    let built = spirv::CompositeConstruct::build(b, ty, &members);
    b.replace_uses(old, built);
    for insert in chain {
        if !b.op(insert).is_used() {
            b.erase(insert);
        }
    }
    Some(())
}

/// The innermost value that a constant repeats, and whether it stands there more than once.
fn repeated(cx: &Context, value: Attr) -> Option<(Attr, bool)> {
    if let Some(dense) = value.as_dense(cx) {
        return Some((value.as_splat(cx)?, dense.ty().element_count(cx)? > 1));
    }
    let (&first, rest) = value.as_array(cx)?.split_first()?;
    let (inner, is_repeated) = repeated(cx, first).unwrap_or((first, false));
    rest.iter().all(|&item| item == first).then_some((inner, is_repeated || !rest.is_empty()))
}

fn replicate(b: &mut Builder, id: Op) -> Option<()> {
    let op = b.op(id);
    if let Some(composite) = op.cast::<spirv::SpecConstantComposite>() {
        let ty = composite.ty();
        let name = composite.sym_name();
        let attrs = op.attrs();
        let members = composite.constituents();
        (members.len() > 1 && members.iter().all(|&member| member == members[0])).then_some(())?;
        let replicated = spirv::EXTSpecConstantCompositeReplicate::build(b, ty, name, members[0]);
        b.set_attrs(replicated, attrs);
        b.erase(id);
    } else {
        let constant = op.cast::<spirv::Constant>()?;
        let ty = op.result_type();
        let (value, _) = repeated(b.cx, constant.value()).filter(|found| found.1)?;
        let replicated = spirv::EXTConstantCompositeReplicate::build(b, ty, value);
        b.replace_op(id, &[replicated]);
    }
    Some(())
}
