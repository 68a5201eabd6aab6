//! Parallel loops. Their iterations run in order, and on the host they are watched for races.

use spirel_dialects::{scf, tensor};
use spirel_ir::{OpRef, Result};

use super::control::nest;
use crate::Side;
use crate::code::Slot;
use crate::memory::Reach;
use crate::translate::{Translator, unsupported};

/// Runs what `body` emits at each point of the parallel loop `op`, which has these `bounds`.
pub(super) fn iterate<'a, 't>(
    t: &mut Translator<'a, 't>,
    op: OpRef,
    bounds: &[Vec<Slot>; 3],
    body: impl FnOnce(&mut Translator<'a, 't>) -> Result,
) -> Result {
    let counts = nest(t, op, bounds);
    if t.side == Side::Kernel {
        return t.loops(&counts, body);
    }
    t.act(|env| {
        env.memory.iterations.enter_loop();
        Ok(())
    });
    t.loops(&counts, |t| {
        t.act(|env| {
            env.memory.iterations.next();
            Ok(())
        });
        body(t)
    })?;
    t.act(|env| {
        env.memory.iterations.leave_loop();
        Ok(())
    });
    Ok(())
}

pub(super) fn parallel<'a>(t: &mut Translator<'a, '_>, parallel: scf::Parallel<'a>) -> Result {
    let op = parallel.0;
    let bounds = [parallel.lower_bound(), parallel.upper_bound(), parallel.step()]
        .map(|values| t.all(values));
    t.assign(t.results(op), parallel.init_vals(), &[]);
    iterate(t, op, &bounds, |t| {
        let reduce = t.inline(op.region(0))?;
        for ((total, &value), region) in op.results().zip(reduce.operands()).zip(reduce.regions()) {
            t.assign(t.all(region.arguments()), &[total, value], &[total]);
            t.inline_into(region, t.all(&[total]))?;
        }
        t.release_after(reduce);
        Ok(())
    })
}

/// Each iteration sees the shared tensors as they were before the loop, and inserts into the results.
pub(super) fn forall<'a>(t: &mut Translator<'a, '_>, forall: scf::Forall<'a>) -> Result {
    let op = forall.0;
    let bounds = forall.bounds().map(|bounds| t.mixed(&bounds));
    let shared = &forall.contents().arguments()[forall.induction_vars().len()..];
    // The inserts are all that can race on a tensor, so the results are watched for that long.
    let set_reach = |t: &mut Translator, reach| {
        for result in op.results() {
            let result = t.slot(result);
            t.act(move |env| env.set_reach(env.view(result).buffer(), reach));
        }
    };
    for (&initial, result) in forall.shared_outs().iter().zip(op.results()) {
        super::tensor::copy_of(t, t.array(initial)?, result)?;
    }
    if t.side == Side::Host {
        set_reach(t, Reach::Global);
    }
    iterate(t, op, &bounds, |t| {
        t.assign(t.all(shared), forall.shared_outs(), &[]);
        let in_parallel = t.inline(forall.contents())?;
        for update in in_parallel.region(0).blocks().flat_map(|block| block.ops()) {
            let insert =
                update.cast::<tensor::ParallelInsertSlice>().ok_or_else(|| unsupported(update))?;
            let which = shared.iter().position(|&argument| argument == insert.dest());
            let result =
                op.result(which.ok_or_else(|| update.error("must insert into a shared tensor"))?);
            t.at(update, |t| super::tensor::insert_slice(t, update, insert.source(), result))?;
        }
        t.release_after(in_parallel);
        Ok(())
    })?;
    set_reach(t, Reach::Private);
    Ok(())
}
