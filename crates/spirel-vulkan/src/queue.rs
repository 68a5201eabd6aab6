//! The batches of a device: the one that is being collected, and those that are running.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use ash::prelude::VkResult;
use ash::vk;

use crate::batch::{Batch, Command, MAX_COMMANDS};
use crate::context::Context;
use crate::recording::Recording;
use crate::{Error, Result};

/// One batch runs while the next waits, so the device never idles. More would only hold memory.
const MAX_RUNNING: usize = 2;

/// A batch keeps freed buffers alive, so it ends once this much has been allocated beside it.
const MAX_NEW_BYTES: usize = 32 << 20;

/// Repeated calls take turns with a few sets of arguments and results, and each has a recording.
const MAX_IDLE_RECORDINGS: usize = 8;
/// Each may have descriptor sets of its own, for which lavapipe maps a page.
const MAX_IDLE_COMMANDS: usize = 2 * MAX_COMMANDS;

pub(crate) struct Queue {
    context: Arc<Context>,
    raw: vk::Queue,
    is_interrupted: Option<fn() -> bool>,
    batch: Batch,
    /// That of `batch`. They count from 1.
    number: u64,
    /// The oldest first, as in `idle`.
    running: VecDeque<Running>,
    idle: VecDeque<Recording>,
    /// What has been allocated since the last submission.
    new_bytes: usize,
    /// Why work has been lost, if any has. Nothing can be done after that.
    failure: Option<vk::Result>,
}

struct Running {
    number: u64,
    recording: Recording,
    batch: Batch,
    fence: Arc<Fence>,
}

/// Says that one batch has run. Threads share it, to wait without the queue's lock.
pub(crate) struct Fence {
    context: Arc<Context>,
    raw: vk::Fence,
    is_interrupted: Option<fn() -> bool>,
}

impl Queue {
    pub fn new(context: &Arc<Context>, is_interrupted: Option<fn() -> bool>) -> Self {
        Self {
            is_interrupted,
            context: Arc::clone(context),
            // SAFETY: the device was opened with one queue of this family.
            raw: unsafe { context.raw.get_device_queue(context.adapter.queue_family, 0) },
            batch: Batch::default(),
            number: 1,
            running: VecDeque::new(),
            idle: VecDeque::new(),
            new_bytes: 0,
            failure: None,
        }
    }

    pub fn push(&mut self, command: Command) -> Result<()> {
        self.check()?;
        if self.batch.commands.len() >= MAX_COMMANDS {
            self.submit()?;
        }
        command.for_each_use(|resource, _, is_write| {
            assert!(resource.belongs_to(&self.context), "a resource is of another device");
            if is_write {
                resource.write_batch.store(self.number, Relaxed);
            }
        });
        self.batch.push(command);
        Ok(())
    }

    /// Frees what it can before `bytes` are allocated.
    pub fn make_room(&mut self, bytes: usize) -> Result<()> {
        if self.new_bytes > MAX_NEW_BYTES {
            self.submit()?;
        }
        self.new_bytes += bytes;
        self.retire_finished()
    }

    /// Starts all commands so far.
    pub fn submit(&mut self) -> Result<()> {
        self.check()?;
        self.new_bytes = 0;
        if self.batch.commands.is_empty() {
            return Ok(());
        }
        if self.running.len() >= MAX_RUNNING {
            self.after_wait(self.running[0].fence.wait())?;
        }
        self.retire_finished()?;
        // If either fails, the batch stays for the next try.
        let recording = self.recording()?;
        let fence = Arc::new(Fence::new(&self.context, self.is_interrupted)?);

        let commands = [recording.commands];
        let info = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the command buffer is complete and not running, the batch holds all that it
        // uses, and `&mut self` is the lock on the queue.
        let submitted = unsafe { self.context.raw.queue_submit(self.raw, &[info], fence.raw) };
        submitted.map_err(|code| self.fail(code))?;
        let batch = std::mem::take(&mut self.batch);
        self.running.push_back(Running { number: self.number, recording, batch, fence });
        self.number += 1;
        Ok(())
    }

    /// A recording of the batch: that of an equal one that has run, or else a new one.
    fn recording(&mut self) -> Result<Recording> {
        if let Some(position) = self.idle.iter().position(|idle| idle.key == self.batch.key) {
            return Ok(self.idle.remove(position).expect("it was just found"));
        }
        let idle_commands: usize = self.idle.iter().map(|idle| idle.command_count).sum();
        let has_enough =
            self.idle.len() >= MAX_IDLE_RECORDINGS || idle_commands >= MAX_IDLE_COMMANDS;
        let oldest = self.idle.pop_front_if(|_| has_enough);
        let mut recording = oldest.map_or_else(|| Recording::new(&self.context), Ok)?;
        recording.record(&self.batch)?;
        Ok(recording)
    }

    /// What to wait for, unless the batch `number` and all before it have run.
    pub fn fence_for(&mut self, number: u64) -> Result<Option<Arc<Fence>>> {
        self.check()?;
        if number >= self.number {
            self.submit()?;
        }
        let newest = self.running.iter().rfind(|running| running.number <= number);
        Ok(newest.map(|running| Arc::clone(&running.fence)))
    }

    /// Takes the result of [`Fence::wait`].
    pub fn after_wait(&mut self, waited: VkResult<()>) -> Result<()> {
        if waited == Err(vk::Result::TIMEOUT) {
            return Err(Error::Interrupted);
        }
        waited.map_err(|code| self.fail(code))?;
        self.retire_finished()
    }

    /// Lets go of all that finished batches have used.
    pub fn retire_finished(&mut self) -> Result<()> {
        self.check()?;
        while let Some(oldest) = self.running.front() {
            if !oldest.fence.is_signaled().map_err(|code| self.fail(code))? {
                break;
            }
            let finished = self.running.pop_front().expect("it was just looked at");
            finished.recording.report_times(&finished.batch)?;
            self.idle.push_back(finished.recording);
        }
        Ok(())
    }

    fn check(&self) -> Result<()> {
        self.failure.map_or(Ok(()), |code| Err(Error::Lost(code)))
    }

    fn fail(&mut self, code: vk::Result) -> Error {
        self.failure = Some(code);
        Error::Lost(code)
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        // If a wait fails the device is lost, and its objects may be destroyed all the same.
        for running in &self.running {
            _ = running.fence.wait_at_most(u64::MAX);
        }
    }
}

#[cfg(test)]
impl Queue {
    pub fn recording_count(&self) -> usize {
        self.running.len() + self.idle.len()
    }
}

impl Fence {
    fn new(context: &Arc<Context>, is_interrupted: Option<fn() -> bool>) -> Result<Self> {
        // SAFETY: the device is alive.
        let raw = unsafe { context.raw.create_fence(&Default::default(), None) }?;
        Ok(Self { context: Arc::clone(context), raw, is_interrupted })
    }

    /// It times out only if the thread is interrupted.
    pub fn wait(&self) -> VkResult<()> {
        const PATIENCE_NANOSECONDS: u64 = 20_000_000;
        let Some(is_interrupted) = self.is_interrupted else { return self.wait_at_most(u64::MAX) };
        loop {
            match self.wait_at_most(PATIENCE_NANOSECONDS) {
                Err(vk::Result::TIMEOUT) if !is_interrupted() => {}
                waited => return waited,
            }
        }
    }

    fn wait_at_most(&self, nanoseconds: u64) -> VkResult<()> {
        // SAFETY: the fence has been submitted, and is never reset.
        unsafe { self.context.raw.wait_for_fences(&[self.raw], true, nanoseconds) }
    }

    fn is_signaled(&self) -> VkResult<bool> {
        // SAFETY: the fence is alive.
        unsafe { self.context.raw.get_fence_status(self.raw) }
    }
}

impl Drop for Fence {
    fn drop(&mut self) {
        // SAFETY: the queue holds it for as long as its batch may be running.
        unsafe { self.context.raw.destroy_fence(self.raw, None) };
    }
}
