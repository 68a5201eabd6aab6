//! The batches of a device: the one that is being recorded, and those that are running.

use std::collections::VecDeque;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;

use crate::batch::Batch;
use crate::context::Context;
use crate::hazards::Position;
use crate::{Error, Result};

/// One batch runs while the next waits, so the device never idles. More would only hold memory.
const MAX_RUNNING: usize = 2;

/// A batch keeps freed buffers alive, so it ends once this much has been allocated beside it.
const MAX_NEW_BYTES: usize = 32 << 20;

pub(crate) struct Queue {
    context: Arc<Context>,
    raw: vk::Queue,
    recording: Option<Batch>,
    /// The oldest first.
    running: VecDeque<(Batch, Arc<Fence>)>,
    idle: Vec<Batch>,
    /// Where the next batch starts.
    next: Position,
    /// What has been allocated since the last submission.
    new_bytes: usize,
    /// Why work has been lost, if any has. Nothing can be done after that.
    failure: Option<vk::Result>,
}

/// Says that one batch has run. Threads share it, to wait without the queue's lock.
pub(crate) struct Fence {
    context: Arc<Context>,
    raw: vk::Fence,
}

impl Queue {
    pub fn new(context: &Arc<Context>) -> Self {
        Self {
            context: Arc::clone(context),
            // SAFETY: the device was opened with one queue of this family.
            raw: unsafe { context.raw.get_device_queue(context.adapter.queue_family, 0) },
            recording: None,
            running: VecDeque::new(),
            idle: Vec::new(),
            next: Position { batch: 1, epoch: 1 },
            new_bytes: 0,
            failure: None,
        }
    }

    /// A batch that has room for one more command.
    pub fn batch(&mut self) -> Result<&mut Batch> {
        self.check()?;
        if self.recording.as_ref().is_some_and(Batch::is_full) {
            self.submit()?;
        }
        let batch = match self.recording.take() {
            Some(batch) => batch,
            None => self.begin()?,
        };
        Ok(self.recording.insert(batch))
    }

    fn begin(&mut self) -> Result<Batch> {
        self.retire_finished()?;
        let mut batch = self.idle.pop().map_or_else(|| Batch::new(&self.context), Ok)?;
        batch.begin(self.next)?;
        Ok(batch)
    }

    /// Frees what it can before `bytes` are allocated.
    pub fn make_room(&mut self, bytes: usize) -> Result<()> {
        if self.new_bytes > MAX_NEW_BYTES {
            self.submit()?;
        }
        self.new_bytes += bytes;
        self.retire_finished()
    }

    /// Starts all that has been recorded.
    pub fn submit(&mut self) -> Result<()> {
        self.check()?;
        self.new_bytes = 0;
        if self.recording.is_none() {
            return Ok(());
        }
        if self.running.len() >= MAX_RUNNING {
            let (_, oldest) = &self.running[0];
            self.after_wait(oldest.wait())?;
        }
        let fence = Fence::new(&self.context)?;
        let mut batch = self.recording.take().expect("a batch is recording");
        let submitted = batch.end().and_then(|()| {
            let commands = [batch.commands];
            let info = vk::SubmitInfo::default().command_buffers(&commands);
            // SAFETY: the command buffer is complete, and `&mut self` is the lock on the queue.
            unsafe { self.context.raw.queue_submit(self.raw, &[info], fence.raw) }
        });
        submitted.map_err(|code| self.fail(code))?;
        self.next = Position { batch: batch.position.batch + 1, epoch: batch.position.epoch };
        self.running.push_back((batch, Arc::new(fence)));
        Ok(())
    }

    /// What to wait for, unless the batch `number` and all before it have run.
    pub fn fence_for(&mut self, number: u64) -> Result<Option<Arc<Fence>>> {
        self.check()?;
        if number >= self.next.batch {
            self.submit()?;
        }
        let newest = self.running.iter().rfind(|(batch, _)| batch.position.batch <= number);
        Ok(newest.map(|(_, fence)| Arc::clone(fence)))
    }

    /// Takes the result of [`Fence::wait`].
    pub fn after_wait(&mut self, waited: VkResult<()>) -> Result<()> {
        waited.map_err(|code| self.fail(code))?;
        self.retire_finished()
    }

    fn retire_finished(&mut self) -> Result<()> {
        self.check()?;
        while let Some((_, fence)) = self.running.front() {
            if !fence.is_signaled().map_err(|code| self.fail(code))? {
                break;
            }
            let (mut batch, _) = self.running.pop_front().expect("it was just looked at");
            batch.retire()?;
            self.idle.push(batch);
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
        for (_, fence) in &self.running {
            _ = fence.wait();
        }
    }
}

impl Fence {
    fn new(context: &Arc<Context>) -> Result<Self> {
        // SAFETY: the device is alive.
        let raw = unsafe { context.raw.create_fence(&Default::default(), None) }?;
        Ok(Self { context: Arc::clone(context), raw })
    }

    pub fn wait(&self) -> VkResult<()> {
        // SAFETY: the fence has been submitted, and is never reset.
        unsafe { self.context.raw.wait_for_fences(&[self.raw], true, u64::MAX) }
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
