//! The commands of one submission, with all that they use. Vulkan sees none of them until then.

use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use smallvec::SmallVec;

use crate::{Pipeline, Resource};

/// Enough to spread the cost of a submission thin, and few enough that the device starts on a long
/// loop while the host gives the rest.
pub(crate) const MAX_COMMANDS: usize = 1024;

/// Where the times of dispatches are appended once they have run.
pub type Times = Arc<Mutex<Vec<Duration>>>;

/// One launch.
pub struct Dispatch {
    pub pipeline: Arc<Pipeline>,
    pub groups: [u32; 3],
    pub resources: SmallVec<[Bound; 4]>,
    /// Padded with zeros, or cut, to the size that the entry point declares.
    pub push_constants: SmallVec<[u8; 32]>,
    /// A dispatch that is timed runs alone. A device that keeps no time appends nothing.
    pub times: Option<Times>,
}

/// A resource at one binding of a dispatch.
#[derive(Clone)]
pub struct Bound {
    pub set: u32,
    pub binding: u32,
    pub resource: Arc<Resource>,
    /// The part of a buffer that the shader sees; for an image, all of it.
    pub bytes: Range<usize>,
    /// Whether the shader may write to it.
    pub is_written: bool,
}

/// A buffer from one of its bytes on.
#[derive(Clone)]
pub struct Region {
    pub buffer: Arc<Resource>,
    pub offset: usize,
}

/// Each has been checked against the device's limits and the sizes of its resources.
#[allow(clippy::large_enum_variant, reason = "most commands are dispatches")]
pub(crate) enum Command {
    Dispatch(Dispatch),
    /// Between two buffers, or between all of an image and a buffer. `bytes` is not 0.
    Copy {
        to: Region,
        from: Region,
        bytes: usize,
    },
    /// Fills the start of a buffer. `bytes` is a multiple of 4, and not 0.
    Clear {
        buffer: Arc<Resource>,
        bytes: usize,
    },
}

#[derive(Default)]
pub(crate) struct Batch {
    pub commands: Vec<Command>,
    /// All that decides what the commands are to Vulkan. Equal batches can share a recording.
    pub key: Vec<u64>,
}

impl Region {
    pub(crate) fn whole(buffer: &Arc<Resource>) -> Self {
        Self { buffer: Arc::clone(buffer), offset: 0 }
    }
}

impl Dispatch {
    /// Appends all that decides its descriptor sets.
    pub(crate) fn add_bindings_to(&self, key: &mut Vec<u64>) {
        key.extend([self.pipeline.serial, self.resources.len() as u64]);
        for Bound { set, binding, resource, bytes, is_written } in &self.resources {
            let place = u64::from(*set) << 32 | u64::from(*binding);
            let (start, end) = (bytes.start as u64, bytes.end as u64);
            key.extend([place, resource.serial, start, end, u64::from(*is_written)]);
        }
    }
}

impl Command {
    /// Shows `visit` the bytes of each resource that it uses, and whether it may write to them.
    pub fn for_each_use(&self, mut visit: impl FnMut(&Resource, Range<usize>, bool)) {
        match self {
            Self::Dispatch(dispatch) => {
                for bound in &dispatch.resources {
                    visit(&bound.resource, bound.bytes.clone(), bound.is_written);
                }
            }
            Self::Copy { to, from, bytes } => {
                visit(&to.buffer, to.offset..to.offset + bytes, true);
                visit(&from.buffer, from.offset..from.offset + bytes, false);
            }
            Self::Clear { buffer, bytes } => visit(buffer, 0..*bytes, true),
        }
    }
}

impl Batch {
    pub fn push(&mut self, command: Command) {
        let key = &mut self.key;
        // Each command opens with a number of its own, so that no two batches spell one key.
        match &command {
            Command::Dispatch(dispatch) => {
                key.extend([0, dispatch.times.is_some().into()]);
                key.extend(dispatch.groups.map(u64::from));
                dispatch.add_bindings_to(key);
                let (words, _) = dispatch.push_constants.as_chunks();
                key.extend(words.iter().map(|&word| u64::from(u32::from_le_bytes(word))));
            }
            Command::Copy { to, from, bytes } => {
                key.extend([1, *bytes as u64]);
                key.extend([to.buffer.serial, to.offset as u64]);
                key.extend([from.buffer.serial, from.offset as u64]);
            }
            Command::Clear { buffer, bytes } => key.extend([2, buffer.serial, *bytes as u64]),
        }
        self.commands.push(command);
    }

    /// Where the time of each timed dispatch goes, in order.
    pub fn times(&self) -> impl Iterator<Item = &Times> {
        self.commands.iter().filter_map(|command| match command {
            Command::Dispatch(dispatch) => dispatch.times.as_ref(),
            _ => None,
        })
    }
}
