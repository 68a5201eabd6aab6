//! An open device, and its queue.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;

use crate::{Adapter, Error, Result, adapters};

/// A freed buffer lives until the commands that use it have run. So that a long loop needs bounded
/// memory, the host waits after so many new bytes, and a command counts for some of those.
const MOST_BYTES_AHEAD: usize = 256 << 20;
const BYTES_FOR_A_COMMAND: usize = MOST_BYTES_AHEAD / 1024;

/// Its commands run in the order in which they are given.
pub struct Device {
    adapter: Adapter,
    pub(crate) queue: CommandQueue,
    pub(crate) context: Context,
    bytes_ahead: AtomicUsize,
}

impl Device {
    /// Opens the device at position `number` of [`adapters`].
    pub fn open(number: usize) -> Result<Self> {
        let all = adapters()?;
        let last = all.len() - 1;
        let adapter = all.into_iter().nth(number).ok_or(Error::NoSuchDevice { number, last })?;
        let context = Context::from_device(&adapter.device)?;
        let queue =
            CommandQueue::create_default_with_properties(&context, CL_QUEUE_PROFILING_ENABLE, 0)?;
        Ok(Self { adapter, queue, context, bytes_ahead: AtomicUsize::new(0) })
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    /// Starts all work so far.
    pub fn submit(&self) -> Result<()> {
        Ok(self.queue.flush()?)
    }

    /// Waits for all work so far.
    pub fn wait(&self) -> Result<()> {
        self.bytes_ahead.store(0, Relaxed);
        Ok(self.queue.finish()?)
    }

    pub(crate) fn count_command(&self) -> Result<()> {
        self.count_bytes(BYTES_FOR_A_COMMAND)
    }

    pub(crate) fn count_bytes(&self, bytes: usize) -> Result<()> {
        if self.bytes_ahead.fetch_add(bytes, Relaxed) > MOST_BYTES_AHEAD {
            self.wait()
        } else {
            Ok(())
        }
    }
}

impl Drop for Device {
    /// A driver's threads must not be left running a kernel while the process ends.
    fn drop(&mut self) {
        _ = self.wait();
    }
}
