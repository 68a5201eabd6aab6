//! Control flow: the dialects `func`, `cf`, `scf` and `ub`.

use spirel_dialects::{cf, func, scf, ub};
use spirel_ir::{Attr, OpRef, RegionRef, Result};

use crate::code::{Slot, Step};
use crate::translate::{Count, Translator, unsupported};

/// Whether a terminator stays in its region.
#[derive(PartialEq, Eq)]
pub(crate) enum Flow {
    Stays,
    Leaves,
}

pub(super) fn translate<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    match op.kind() {
        func::Call::KIND => {
            let callee = function(t, op, func::Call(op).callee())?;
            if callee.region(0).is_empty() {
                return super::runtime::call(t, op, callee);
            }
            let number = t.program.number(callee, t.side);
            let callee = t.constant(number);
            t.push(Step::Call { callee, arguments: t.all(op.operands()), results: t.results(op) });
        }
        func::CallIndirect::KIND => {
            let callee = t.slot(op.operand(0));
            let arguments = t.all(&op.operands()[1..]);
            t.push(Step::Call { callee, arguments, results: t.results(op) });
        }
        func::Constant::KIND => {
            let callee = function(t, op, func::Constant(op).value())?;
            let number = t.program.number(callee, t.side);
            t.set(t.slot(op.result(0)), vec![number]);
        }
        cf::Assert::KIND => {
            let condition = t.slot(op.operand(0));
            let message = cf::Assert(op).msg().as_bytes(t.cx).unwrap_or_default();
            t.act(move |env| match env.slots[condition] {
                0 => {
                    Err(env
                        .fault(format!("assertion failed: {}", String::from_utf8_lossy(message))))
                }
                _ => Ok(()),
            });
        }
        // Any value will do, such as the zeros that a frame starts with.
        ub::Poison::KIND => {}
        scf::If::KIND => choose(t, op, &[(t.slot(op.operand(0)), op.region(0))], op.region(1))?,
        scf::IndexSwitch::KIND => {
            let cases = scf::IndexSwitch(op).cases().iter().zip(op.regions().skip(1));
            let cases: Vec<_> = cases
                .map(|(&case, region)| (equals(t, t.slot(op.operand(0)), case), region))
                .collect();
            choose(t, op, &cases, op.region(0))?;
        }
        scf::ExecuteRegion::KIND => t.inline_blocks(op.region(0), &t.results(op))?,
        scf::For::KIND => {
            let [lower, upper, step] = [0, 1, 2].map(|at| t.slot(op.operand(at)));
            let unsigned = scf::For(op).unsigned_cmp().then_some(t.number(op.operand(0))?);
            let variable = t.slot(scf::For(op).induction_var());
            carrying_loop(
                t,
                op,
                Count { variable, lower, upper, step, unsigned },
                t.all(scf::For(op).init_args()),
            )?;
        }
        scf::While::KIND => while_loop(t, op)?,
        scf::Parallel::KIND => parallel(t, scf::Parallel(op))?,
        scf::Forall::KIND if op.results().len() == 0 => {
            let bounds = scf::Forall(op).bounds().map(|bounds| t.mixed(&bounds));
            t.loops(&nest(t, op, &bounds), |t| t.inline(op.region(0)).map(drop))?;
        }
        _ => return Err(unsupported(op)),
    }
    Ok(())
}

pub(crate) fn terminator<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result<Flow> {
    match op.kind() {
        cf::Branch::KIND => t.branch(op, 0),
        cf::CondBranch::KIND => {
            t.when(t.slot(op.operand(0)), |t| t.branch(op, 0));
            t.branch(op, 1);
        }
        cf::Switch::KIND => {
            let number = t.number(op.operand(0))?;
            for (at, case) in cf::Switch(op).cases().enumerate() {
                let case = case.as_int(t.cx).ok_or_else(|| unsupported(op))?;
                let matches = equals(t, t.slot(op.operand(0)), number.wrap(case));
                t.when(matches, |t| t.branch(op, at + 1));
            }
            t.branch(op, 0);
        }
        ub::Unreachable::KIND => {
            t.act(|env| Err(env.fault("reached a point that is marked unreachable")))
        }
        _ if op.successors().is_empty() => return Ok(Flow::Leaves),
        _ => return Err(unsupported(op)),
    }
    Ok(Flow::Stays)
}

fn function<'a>(t: &mut Translator<'a, '_>, user: OpRef, name: Attr) -> Result<OpRef<'a>> {
    t.program
        .lookup(t.function, &[name])
        .ok_or_else(|| user.error("names a function that does not exist"))
}

fn equals(t: &mut Translator, slot: Slot, number: i64) -> Slot {
    let result = t.fresh(1).start;
    t.compute(move |slots| slots[result] = (slots[slot] == number).into());
    result
}

/// Runs the first region whose condition holds, or else `otherwise`, which may be empty.
pub(super) fn choose<'a>(
    t: &mut Translator<'a, '_>,
    op: OpRef<'a>,
    cases: &[(Slot, RegionRef<'a>)],
    otherwise: RegionRef<'a>,
) -> Result {
    let end = t.label();
    for &(condition, region) in cases {
        t.when(condition, |t| {
            t.inline_into(region, t.results(op)).map(|()| t.push(Step::Jump(end)))
        })?;
    }
    if !otherwise.is_empty() {
        t.inline_into(otherwise, t.results(op))?;
    }
    t.place(end);
    Ok(())
}

/// A loop whose block takes the induction variable, then the values that it carries.
pub(super) fn carrying_loop<'a>(
    t: &mut Translator<'a, '_>,
    op: OpRef<'a>,
    count: Count,
    initial: Vec<Slot>,
) -> Result {
    let carried = t.all(&op.region(0).arguments()[1..]);
    t.copy(carried.clone(), initial);
    t.loops(&[count], |t| t.inline_into(op.region(0), carried.clone()))?;
    t.copy(t.results(op), carried);
    Ok(())
}

/// The loops of an op whose block takes their variables, from its lower bounds, upper bounds and steps.
pub(super) fn nest(t: &Translator, op: OpRef, [lower, upper, step]: &[Vec<Slot>; 3]) -> Vec<Count> {
    let variables = op.region(0).arguments();
    let count = |dim: usize| Count {
        variable: t.slot(variables[dim]),
        lower: lower[dim],
        upper: upper[dim],
        step: step[dim],
        unsigned: None,
    };
    (0..step.len()).map(count).collect()
}

fn while_loop<'a>(t: &mut Translator<'a, '_>, op: OpRef<'a>) -> Result {
    let before = op.region(0);
    let after = op.region(1);
    t.copy(t.all(before.arguments()), t.all(op.operands()));
    let head = t.here();
    let condition = t.inline(before)?;
    let passed = t.all(&condition.operands()[1..]);
    t.when(t.slot(condition.operand(0)), |t| {
        t.copy(t.all(after.arguments()), passed.clone());
        t.inline_into(after, t.all(before.arguments())).map(|()| t.push(Step::Jump(head)))
    })?;
    t.copy(t.results(op), passed);
    Ok(())
}

fn parallel<'a>(t: &mut Translator<'a, '_>, parallel: scf::Parallel<'a>) -> Result {
    let op = parallel.0;
    let bounds = [parallel.lower_bound(), parallel.upper_bound(), parallel.step()]
        .map(|values| t.all(values));
    t.copy(t.results(op), t.all(parallel.init_vals()));
    t.loops(&nest(t, op, &bounds), |t| {
        let reduce = t.inline(op.region(0))?;
        for ((total, &value), region) in op.results().zip(reduce.operands()).zip(reduce.regions()) {
            t.copy(t.all(region.arguments()), t.all(&[total, value]));
            t.inline_into(region, t.all(&[total]))?;
        }
        Ok(())
    })
}
