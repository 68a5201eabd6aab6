//! Control flow: the dialects `func`, `cf`, `scf` and `ub`, and the undefined values of `llvm`.

use spirel_dialects::{cf, func, llvm, scf, ub};
use spirel_ir::{Attr, DYNAMIC, OpRef, RegionRef, Result, Value};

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
            call(t, op, callee, op.operands());
        }
        func::CallIndirect::KIND => {
            let callee = t.slot(op.operand(0));
            call(t, op, callee, &op.operands()[1..]);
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
        ub::Poison::KIND | llvm::Undef::KIND | llvm::Poison::KIND => undefined(t, op.result(0))?,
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
                scf::For(op).init_args(),
            )?;
        }
        scf::While::KIND => while_loop(t, op)?,
        scf::Parallel::KIND => super::parallel::parallel(t, scf::Parallel(op))?,
        scf::Forall::KIND => super::parallel::forall(t, scf::Forall(op))?,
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

fn call(t: &mut Translator, op: OpRef, callee: Slot, arguments: &[Value]) {
    let arguments = t.export(arguments, &t.consumed_by(op));
    t.push(Step::Call { callee, arguments, results: t.results(op) });
}

/// Any value will do, such as the zeros that a frame starts with.
fn undefined(t: &mut Translator, result: Value) -> Result {
    if t.is_tensor(result) {
        let size = |&size: &i64| if size == DYNAMIC { 0 } else { size };
        let sizes: Vec<_> = t.shape(result).iter().map(size).collect();
        let sizes = sizes.into_iter().map(|size| t.constant(size)).collect();
        return super::tensor::of_sizes(t, result, sizes);
    }
    if let Some(crate::Element { number, .. }) = crate::Element::of(t.cx, t.ty(result), t.side) {
        let slots = t.slots(result);
        t.act(move |env| {
            let fill = env.memory.variation.fill.unwrap_or(0);
            env.slots[slots.clone()].fill(number.read(&[fill; 8]));
            Ok(())
        });
    }
    Ok(())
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
    initial: &[Value],
) -> Result {
    let carried = &op.region(0).arguments()[1..];
    t.assign(t.all(carried), initial, &t.consumed_by(op));
    t.loops(&[count], |t| t.inline_into(op.region(0), t.all(carried)))?;
    t.assign(t.results(op), carried, carried);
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
    t.assign(t.all(before.arguments()), op.operands(), &t.consumed_by(op));
    let head = t.here();
    let condition = t.inline(before)?;
    let passed = &condition.operands()[1..];
    let consumed = t.consumed_by(condition);
    t.when(t.slot(condition.operand(0)), |t| {
        t.assign(t.all(after.arguments()), passed, &consumed);
        t.inline_into(after, t.all(before.arguments())).map(|()| t.push(Step::Jump(head)))
    })?;
    t.assign(t.results(op), passed, &consumed);
    Ok(())
}
