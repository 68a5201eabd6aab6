//! Stepping through a host function, whose launches and copies are left to the caller.

use std::io::Write;

use spirel_ir::{Loc, OpRef, Result};

use crate::code::{Slots, Step, Workgroup};
use crate::machine::Thread;
use crate::translate::slot_count;
use crate::{Element, Machine, Memory, Side, View};

/// A host function that has been entered.
pub struct HostCall<'a> {
    function: OpRef<'a>,
    thread: Thread<'a>,
}

/// Why a host function has stopped. Each value is given as its slots.
pub enum Stop<'a> {
    Launch(Launch<'a>),
    Copy(Transfer),
    Return(Vec<Vec<i64>>),
}

/// A kernel with its arguments.
pub struct Launch<'a> {
    /// A `gpu.func`, or a `gpu.launch` whose arguments are the values that its region captures.
    /// A kernel in a `gpu.binary` has no op, so there it is the `gpu.launch_func`.
    pub kernel: OpRef<'a>,
    pub groups: [u32; 3],
    pub workgroup_size: [u32; 3],
    /// The size of `gpu.dynamic_shared_memory`.
    pub dynamic_bytes: i64,
    pub arguments: Vec<Vec<i64>>,
    pub loc: Loc,
}

/// A copy between two memrefs of one shape.
pub struct Transfer {
    pub target: Vec<i64>,
    pub source: Vec<i64>,
    pub element: Element,
    pub loc: Loc,
}

impl<'a> Machine<'a> {
    /// Enters a host function. Each argument is the slots of a value.
    pub fn enter(&mut self, function: OpRef<'a>, arguments: &[Vec<i64>]) -> Result<HostCall<'a>> {
        // The caller keeps its tensors, so the function updates none of them in place.
        let types = function.signature().map_or(&[][..], |signature| &signature.inputs);
        for (ty, argument) in types.iter().zip(arguments) {
            if ty.is_tensor(function.cx()) {
                self.memory.retain(View(argument).buffer());
            }
        }
        let mut thread = Thread::default();
        thread.enter(self.code_of(function, Side::Host)?, &arguments.concat());
        Ok(HostCall { function, thread })
    }

    /// Runs to the next stop. The caller does what that asks before it goes on.
    pub fn run(&mut self, call: &mut HostCall<'a>, output: &mut dyn Write) -> Result<Stop<'a>> {
        let thread = &mut call.thread;
        self.resume(
            thread,
            &mut Workgroup { checks: self.checks, ..Workgroup::default() },
            output,
        )?;
        let Some(frame) = thread.frames.last() else {
            return split_results(call.function, thread.slots(), &mut self.memory)
                .map(Stop::Return);
        };
        let (step, loc) = &frame.code.steps[frame.at];
        let stop = request(step, *loc, thread.slots_of(frame))?;
        thread.advance();
        Ok(stop)
    }
}

fn request<'a>(step: &Step<'a>, loc: Loc, slots: &[i64]) -> Result<Stop<'a>> {
    let value = |run: &Slots| slots[run.clone()].to_vec();
    let triple = |sizes: &[usize; 3]| {
        let [x, y, z] = sizes.map(|slot| {
            let size = slots[slot];
            u32::try_from(size)
                .map_err(|_| loc.error(format!("a launch cannot have a size of {size}")))
        });
        Result::Ok([x?, y?, z?])
    };
    match step {
        Step::Launch { kernel, groups, workgroup_size, shared_bytes, arguments } => {
            Ok(Stop::Launch(Launch {
                kernel: *kernel,
                groups: triple(groups)?,
                workgroup_size: triple(workgroup_size)?,
                dynamic_bytes: shared_bytes.map_or(0, |slot| slots[slot]),
                arguments: arguments.iter().map(value).collect(),
                loc,
            }))
        }
        Step::Copy { target, source, element } => {
            let target = value(target);
            let source = value(source);
            View(&target).check_same_shape(View(&source)).map_err(|message| loc.error(message))?;
            Ok(Stop::Copy(Transfer { target, source, element: *element, loc }))
        }
        _ => Err(loc.error("only the threads of a kernel can wait for each other")),
    }
}

fn split_results(function: OpRef, mut slots: &[i64], memory: &mut Memory) -> Result<Vec<Vec<i64>>> {
    let types = function.signature().map_or(&[][..], |signature| &signature.results);
    let mut results = Vec::with_capacity(types.len());
    for &ty in types {
        let (result, rest) = slots.split_at(slot_count(function, ty)?);
        let mut result = result.to_vec();
        if ty.is_tensor(function.cx()) {
            // The caller may write to a result, which must not reach a constant or an argument.
            let own = memory.unshare(View(&result).buffer());
            result[0] = own.map_err(|message| function.loc().error(message))?.0;
        }
        results.push(result);
        slots = rest;
    }
    Ok(results)
}
