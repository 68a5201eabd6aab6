//! Running threads: the steps of one function, calls, and launches from the host.

use std::io::Write;
use std::rc::Rc;

use spirel_ir::{Diagnostic, Loc, OpRef, Result};

use crate::code::{Code, Env, Slot, Step, Workgroup};
use crate::translate::Program;
use crate::{BufferId, Memory, Side};

/// The state of one run of a module.
pub struct Machine<'a> {
    pub memory: Memory,
    /// Where the program prints.
    pub output: Box<dyn Write + 'a>,
    /// Whether kernels are watched for races, reads of unwritten memory and divergent barriers.
    pub checks: bool,
    pub subgroup_size: u32,
    pub(crate) program: Program<'a>,
}

/// A kernel with its arguments, each as the slots of a value.
pub struct Launch<'a> {
    pub kernel: OpRef<'a>,
    pub groups: [u32; 3],
    pub workgroup_size: [u32; 3],
    /// The size of `gpu.dynamic_shared_memory`.
    pub dynamic_bytes: i64,
    pub arguments: Vec<Vec<i64>>,
    pub loc: Loc,
}

pub(crate) struct Frame<'a> {
    pub code: Rc<Code<'a>>,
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

    pub fn enter(&mut self, code: Rc<Code<'a>>, arguments: &[i64]) {
        let base = self.slots.len();
        self.slots.extend(arguments);
        self.slots.resize(base + code.slots, 0);
        self.frames.push(Frame { code, at: 0, base, stack_base: self.stack.len() });
    }

    /// The slots of the running function.
    pub fn slots(&mut self) -> &mut [i64] {
        &mut self.slots[self.frames.last().map_or(0, |frame| frame.base)..]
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
    pub fn new(module: OpRef<'a>, output: Box<dyn Write + 'a>) -> Self {
        let memory = Memory::default();
        let program = Program::new(module);
        Self { memory, output, checks: false, subgroup_size: 32, program }
    }

    /// Runs a host function. Each argument and result is the slots of a value, and `launch`
    /// decides where each kernel runs.
    pub fn call<E: From<Diagnostic>>(
        &mut self,
        function: OpRef<'a>,
        arguments: &[Vec<i64>],
        mut launch: impl FnMut(&mut Self, Launch<'a>) -> Result<(), E>,
    ) -> Result<Vec<Vec<i64>>, E> {
        let mut thread = Thread::default();
        thread.enter(self.code_of(function, Side::Host)?, &arguments.concat());
        loop {
            self.resume(&mut thread, &mut Workgroup::default())?;
            let Some(frame) = thread.frames.last() else { break };
            launch(self, pending_launch(frame, &thread.slots[frame.base..])?)?;
            thread.advance();
        }
        let mut slots = thread.slots.into_iter();
        let types = function.signature().map_or(&[][..], |signature| &signature.results);
        let sizes = types.iter().map(|&ty| crate::translate::slot_count(function, ty));
        sizes.map(|size| Ok(slots.by_ref().take(size?).collect())).collect()
    }

    pub(crate) fn code_of(&mut self, function: OpRef<'a>, side: Side) -> Result<Rc<Code<'a>>> {
        let number = self.program.number(function, side);
        self.program.code(number, &mut self.memory, function.loc())
    }

    /// Runs a thread until it ends, launches a kernel or has to meet other threads.
    pub(crate) fn resume(&mut self, thread: &mut Thread<'a>, workgroup: &mut Workgroup) -> Result {
        while let Some(frame) = thread.frames.last_mut() {
            let mut env = Env {
                slots: &mut thread.slots[frame.base..],
                memory: &mut self.memory,
                output: &mut *self.output,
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
fn run_steps<'c, 'a>(code: &'c Code<'a>, at: &mut usize, env: &mut Env) -> Result<&'c Step<'a>> {
    loop {
        let (step, loc) = &code.steps[*at];
        env.loc = *loc;
        *at = match step {
            Step::Do(action) => action(env).map(|()| *at + 1)?,
            Step::JumpUnless(condition, _) if env.slots[*condition] != 0 => *at + 1,
            Step::Jump(label) | Step::JumpUnless(_, label) => code.labels[label.0],
            _ => return Ok(step),
        };
    }
}

fn gather(slots: &[i64], which: &[Slot]) -> smallvec::SmallVec<[i64; 16]> {
    which.iter().map(|&slot| slots[slot]).collect()
}

fn pending_launch<'a>(frame: &Frame<'a>, slots: &[i64]) -> Result<Launch<'a>> {
    let (step, loc) = &frame.code.steps[frame.at];
    let Step::Launch { kernel, sizes, shared_bytes, arguments } = step else {
        return Err(loc.error("only the threads of a kernel can wait for each other"));
    };
    let size = |at: usize| {
        let size = slots[sizes[at]];
        u32::try_from(size).map_err(|_| loc.error(format!("a launch cannot have a size of {size}")))
    };
    Ok(Launch {
        kernel: *kernel,
        groups: [size(0)?, size(1)?, size(2)?],
        workgroup_size: [size(3)?, size(4)?, size(5)?],
        dynamic_bytes: shared_bytes.map_or(0, |slot| slots[slot]),
        arguments: arguments.iter().map(|argument| slots[argument.clone()].to_vec()).collect(),
        loc: *loc,
    })
}
