//! Running a kernel: workgroups in turn, and in each the threads in turn from one meeting to the next.

use std::io::Write;
use std::sync::Arc;

use spirel_ir::{Diagnostic, Loc, Result};

use crate::code::{Code, Member, Scope, Step, Workgroup};
use crate::machine::Thread;
use crate::view::points;
use crate::{Launch, Machine, Side};

/// The most threads in a workgroup, as on the largest devices.
pub(crate) const MAX_THREADS: u32 = 1024;

impl<'a> Machine<'a> {
    /// Runs a kernel in the interpreter.
    pub fn interpret(&mut self, launch: &Launch<'a>, output: &mut dyn Write) -> Result {
        let count = launch.workgroup_size.into_iter().fold(1, u32::saturating_mul);
        if count > MAX_THREADS {
            let message = format!(
                "the workgroup has {count} threads, but the interpreter allows at most {MAX_THREADS}"
            );
            return Err(launch.loc.error(message));
        }
        let code = self.code_of(launch.kernel, Side::Kernel)?;
        let arguments = launch.arguments.concat();
        let mut workgroup = Workgroup {
            grid: launch.groups,
            size: launch.workgroup_size,
            subgroup_size: self.subgroup_size,
            dynamic_bytes: launch.dynamic_bytes,
            checks: self.checks,
            ..Workgroup::default()
        };
        let [x, y, z] = launch.groups.map(i64::from);
        for point in points(&[z, y, x]) {
            workgroup.id = [2, 1, 0].map(|dim| point[dim] as u32);
            let start = |id| {
                let mut thread = Thread::default();
                thread.id = Some(id);
                thread.enter(Arc::clone(&code), &arguments);
                thread
            };
            let mut threads: Vec<_> = (0..count).map(start).collect();
            self.run_workgroup(&mut threads, &mut workgroup, output)?;
            workgroup.buffers.drain().for_each(|(_, id)| _ = self.memory.free(id));
        }
        if self.checks {
            self.memory.forget_accesses();
        }
        Ok(())
    }

    fn run_workgroup(
        &mut self,
        threads: &mut [Thread<'a>],
        workgroup: &mut Workgroup,
        output: &mut dyn Write,
    ) -> Result {
        loop {
            for subgroup in threads.chunks_mut(self.subgroup_size as usize) {
                loop {
                    subgroup
                        .iter_mut()
                        .try_for_each(|thread| self.resume(thread, workgroup, output))?;
                    let Some(meeting) = Meeting::earliest(subgroup, Scope::Subgroup) else { break };
                    meeting.hold(subgroup);
                }
            }
            let Some(meeting) = Meeting::earliest(threads, Scope::Workgroup) else {
                return match threads.iter().find_map(location) {
                    Some(loc) => Err(loc.error("a kernel cannot launch another")),
                    None => Ok(()),
                };
            };
            if let Some(absent) =
                threads.iter().find(|thread| self.checks && !meeting.includes(thread))
            {
                return Err(meeting.divergence(absent, workgroup));
            }
            meeting.hold(threads);
            workgroup.epoch = workgroup.epoch.wrapping_add(1);
        }
    }
}

/// A step at which threads wait for each other.
struct Meeting<'a> {
    code: Arc<Code<'a>>,
    /// The position in each function on the way to it.
    path: Vec<usize>,
    first: u32,
}

fn path<'t>(thread: &'t Thread) -> impl Iterator<Item = usize> + 't {
    thread.frames.iter().map(|frame| frame.at)
}

/// Where a thread waits, unless it has finished.
fn location(thread: &Thread) -> Option<Loc> {
    thread.frames.last().map(|frame| frame.code.steps[frame.at].1)
}

impl<'a> Meeting<'a> {
    /// Holding the earliest first lets threads that took a branch catch up with the others.
    fn earliest(threads: &[Thread<'a>], scope: Scope) -> Option<Self> {
        let waits = |thread: &&Thread| {
            let step = thread.frames.last().map(|frame| &frame.code.steps[frame.at].0);
            matches!(step, Some(Step::Meet(its, _)) if *its == scope)
        };
        let thread = threads.iter().filter(waits).min_by(|a, b| path(a).cmp(path(b)))?;
        let code = Arc::clone(&thread.frames.last()?.code);
        Some(Self { code, path: path(thread).collect(), first: thread.id? })
    }

    fn step(&self) -> &(Step<'a>, Loc) {
        &self.code.steps[self.path[self.path.len() - 1]]
    }

    fn includes(&self, thread: &Thread<'a>) -> bool {
        path(thread).eq(self.path.iter().copied())
            && thread.frames.last().is_some_and(|frame| Arc::ptr_eq(&frame.code, &self.code))
    }

    fn hold(&self, threads: &mut [Thread<'a>]) {
        let present = threads.iter_mut().enumerate().filter(|(_, thread)| self.includes(thread));
        let mut members: Vec<_> = present
            .map(|(lane, thread)| {
                thread.advance();
                Member { lane, slots: thread.slots() }
            })
            .collect();
        if let (Step::Meet(_, exchange), _) = self.step() {
            exchange(&mut members);
        }
    }

    fn divergence(&self, absent: &Thread, workgroup: &Workgroup) -> Diagnostic {
        let present = workgroup.describe(self.first);
        let other = workgroup.describe(absent.id.unwrap_or(0));
        let error = |fate| {
            self.step()
                .1
                .error(format!("divergent barrier: {present} waits here, but {other} {fate}"))
        };
        match location(absent) {
            Some(loc) => error("waits elsewhere").with_note(loc, "the other thread waits here"),
            None => error("has finished"),
        }
    }
}
