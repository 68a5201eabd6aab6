//! Running threads: the steps of one function, and calls.

use std::io::Write;
use std::sync::Arc;

use spirel_ir::{Loc, OpRef, Result};

use crate::code::{Code, Slot, Step, Workgroup};
use crate::env::Env;
use crate::translate::Program;
use crate::{BufferId, Contents, Element, Memory, Printed, Side, Storage};

/// Runs the functions of a module, one call at a time. It keeps what it has translated.
pub struct Machine<'a> {
    pub memory: Memory,
    /// Whether kernels and parallel loops are watched for races, and kernels also for reads of
    /// unwritten memory and divergent barriers.
    pub checks: bool,
    /// The numbers that host code has printed, if they are to be kept.
    pub printed: Option<Vec<Printed>>,
    pub subgroup_size: u32,
    pub(crate) program: Program<'a>,
}

pub(crate) struct Frame<'a> {
    pub code: Arc<Code<'a>>,
    /// The step that is running or comes next.
    pub at: usize,
    /// Where its slots and its buffers start in those of the thread.
    base: usize,
    stack_base: usize,
}

#[derive(Default)]
pub(crate) struct Thread<'a> {
    /// Empty once it has finished.
    pub frames: Vec<Frame<'a>>,
    slots: Vec<i64>,
    stack: Vec<BufferId>,
    pub id: Option<u32>,
}

impl<'a> Thread<'a> {
    /// Bounds the memory that runaway recursion takes.
    const MAX_SLOTS: usize = 1 << 25;

    pub fn enter(&mut self, code: Arc<Code<'a>>, arguments: &[i64]) {
        let base = self.slots.len();
        self.slots.extend(arguments);
        self.slots.resize(base + code.slots, 0);
        self.frames.push(Frame { code, at: 0, base, stack_base: self.stack.len() });
    }

    /// The slots of the running function.
    pub fn slots(&mut self) -> &mut [i64] {
        &mut self.slots[self.frames.last().map_or(0, |frame| frame.base)..]
    }

    /// The slots of `frame`, and of all that it has called.
    pub fn slots_of(&self, frame: &Frame) -> &[i64] {
        &self.slots[frame.base..]
    }

    /// Moves past the step at which it waits.
    pub fn advance(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.at += 1;
        }
    }

    /// Hands `values` to the caller. Without one, they are all that is left in the slots.
    fn leave(&mut self, values: &[i64]) {
        self.slots.truncate(self.frames.pop().map_or(0, |frame| frame.base));
        let Some(caller) = self.frames.last_mut() else { return self.slots.extend(values) };
        if let (Step::Call { results, .. }, _) = &caller.code.steps[caller.at] {
            results
                .iter()
                .zip(values)
                .for_each(|(slot, &value)| self.slots[caller.base + slot] = value);
        }
        caller.at += 1;
    }
}

impl<'a> Machine<'a> {
    /// The threads in a subgroup, unless the caller says otherwise.
    pub const SUBGROUP_SIZE: u32 = 32;

    pub fn new(module: OpRef<'a>) -> Self {
        Self {
            memory: Memory::default(),
            checks: false,
            printed: None,
            subgroup_size: Self::SUBGROUP_SIZE,
            program: Program::new(module),
        }
    }

    /// Has a global live in `storage`, so that several machines can share it.
    pub fn define_global(&mut self, global: OpRef, element: Element, storage: Arc<dyn Storage>) {
        let buffer = self.memory.insert(element, Contents::External(storage), true);
        self.program.define_global(global, buffer);
    }

    pub(crate) fn code_of(&mut self, function: OpRef<'a>, side: Side) -> Result<Arc<Code<'a>>> {
        let number = self.program.number(function, side);
        self.program.code(number, &mut self.memory, function.loc())
    }

    /// Runs a thread until it ends, has to meet other threads, or stops the host.
    pub(crate) fn resume(
        &mut self,
        thread: &mut Thread<'a>,
        workgroup: &mut Workgroup,
        output: &mut dyn Write,
    ) -> Result {
        while let Some(frame) = thread.frames.last_mut() {
            let mut env = Env {
                slots: &mut thread.slots[frame.base..],
                memory: &mut self.memory,
                output: &mut *output,
                printed: self.printed.as_mut(),
                stack: &mut thread.stack,
                workgroup,
                thread: thread.id,
                loc: Loc::UNKNOWN,
            };
            match run_steps(&frame.code, &mut frame.at, &mut env)? {
                Step::Return(results) => {
                    let values = gather(env.slots, results);
                    env.release(frame.stack_base);
                    thread.leave(&values);
                }
                Step::Call { callee, arguments, .. } => {
                    if frame.base > Thread::MAX_SLOTS {
                        return Err(env.fault("the stack overflows: calls nest too deeply"));
                    }
                    let callee = env.slots[*callee];
                    let values = gather(env.slots, arguments);
                    let loc = env.loc;
                    thread.enter(self.program.code(callee, &mut self.memory, loc)?, &values);
                }
                _ => break,
            }
        }
        Ok(())
    }
}

/// Runs from `at` to the first step that involves more than this frame.
pub(crate) fn run_steps<'c, 'a>(
    code: &'c Code<'a>,
    at: &mut usize,
    env: &mut Env,
) -> Result<&'c Step<'a>> {
    env.memory.tick().map_err(|message| env.loc.error(message))?;
    loop {
        let (step, loc) = &code.steps[*at];
        env.loc = *loc;
        *at = match step {
            Step::Do(action) => action(env).map(|()| *at + 1)?,
            Step::JumpUnless(condition, _) if env.slots[*condition] != 0 => *at + 1,
            Step::Jump(label) | Step::JumpUnless(_, label) => {
                env.memory.tick().map_err(|message| loc.error(message))?;
                code.labels[label.0]
            }
            _ => return Ok(step),
        };
    }
}

fn gather(slots: &[i64], which: &[Slot]) -> smallvec::SmallVec<[i64; 16]> {
    which.iter().map(|&slot| slots[slot]).collect()
}
