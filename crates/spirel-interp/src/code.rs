//! A translated function, and what its steps see while they run.

use std::fmt::Display;
use std::io::Write;
use std::ops::Range;

use rustc_hash::FxHashMap;
use spirel_ir::{Diagnostic, Loc, OpRef, Result};

use crate::memory::Reach;
use crate::shadow::{Access, Hazard, Touch};
use crate::view::Place;
use crate::{BufferId, Element, Memory, Number, View};

/// A position in a frame.
pub(crate) type Slot = usize;
pub(crate) type Slots = Range<Slot>;

/// A position in [`Code::labels`].
#[derive(Clone, Copy)]
pub(crate) struct Label(pub usize);

#[derive(Default)]
pub(crate) struct Code<'a> {
    pub steps: Vec<(Step<'a>, Loc)>,
    /// The step that each label stands before.
    pub labels: Vec<usize>,
    /// The size of a frame. The arguments come first in it.
    pub slots: usize,
}

pub(crate) type Action<'a> = Box<dyn Fn(&mut Env) -> Result + Send + Sync + 'a>;
pub(crate) type Exchange<'a> = Box<dyn Fn(&mut [Member]) + Send + Sync + 'a>;

pub(crate) enum Step<'a> {
    Do(Action<'a>),
    Jump(Label),
    JumpUnless(Slot, Label),
    /// `callee` holds the number of a function.
    Call {
        callee: Slot,
        arguments: Vec<Slot>,
        results: Vec<Slot>,
    },
    Return(Vec<Slot>),
    Launch {
        kernel: OpRef<'a>,
        groups: [Slot; 3],
        workgroup_size: [Slot; 3],
        shared_bytes: Option<Slot>,
        arguments: Vec<Slots>,
    },
    /// A copy between two memrefs on the host.
    Copy {
        target: Slots,
        source: Slots,
        element: Element,
    },
    /// Waits for the other threads of the scope, and exchanges values with them.
    Meet(Scope, Exchange<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scope {
    Subgroup,
    Workgroup,
}

/// One of the threads that meet.
pub(crate) struct Member<'t> {
    /// Its number in the scope.
    pub lane: usize,
    pub slots: &'t mut [i64],
}

/// What the threads of a workgroup share.
#[derive(Default)]
pub(crate) struct Workgroup {
    pub id: [u32; 3],
    pub grid: [u32; 3],
    pub size: [u32; 3],
    pub subgroup_size: u32,
    pub dynamic_bytes: i64,
    pub epoch: u32,
    pub checks: bool,
    /// Its memory, by the number of the declaration.
    pub buffers: FxHashMap<usize, BufferId>,
}

pub(crate) struct Env<'e> {
    pub slots: &'e mut [i64],
    pub memory: &'e mut Memory,
    pub output: &'e mut dyn Write,
    /// The buffers that the thread frees when it leaves their scope.
    pub stack: &'e mut Vec<BufferId>,
    pub workgroup: &'e mut Workgroup,
    /// The thread's number in its workgroup, or `None` on the host.
    pub thread: Option<u32>,
    pub loc: Loc,
}

impl Workgroup {
    pub fn thread_id(&self, thread: u32) -> [u32; 3] {
        let [x, y, _] = self.size;
        [thread % x, thread / x % y, thread / x / y]
    }

    pub fn describe(&self, thread: u32) -> String {
        describe(self.thread_id(thread), self.id)
    }
}

fn describe([x, y, z]: [u32; 3], [i, j, k]: [u32; 3]) -> String {
    format!("thread ({x}, {y}, {z}) of workgroup ({i}, {j}, {k})")
}

impl Env<'_> {
    /// An error at the op that is running, which names the thread.
    #[cold]
    pub fn fault(&self, message: impl Display) -> Diagnostic {
        self.loc.error(match self.thread {
            Some(thread) => format!("{message}, in {}", self.workgroup.describe(thread)),
            None => message.to_string(),
        })
    }

    pub fn view(&self, memref: Slot) -> View<'_> {
        View(&self.slots[memref..])
    }

    pub fn print(&mut self, text: impl AsRef<[u8]>) -> Result {
        self.output
            .write_all(text.as_ref())
            .map_err(|error| self.fault(format!("cannot print: {error}")))
    }

    /// Frees the thread's buffers but for the first `keep`.
    pub fn release(&mut self, keep: usize) {
        for id in self.stack.drain(keep..) {
            // The program may have freed it itself.
            _ = self.memory.free(id);
        }
    }

    #[inline]
    pub fn read(&mut self, place: Place, number: Number) -> Result<i64> {
        let bits = self.peek(place, number)?;
        self.record(place, number, Touch::Read)?;
        Ok(bits)
    }

    #[inline]
    pub fn write(&mut self, place: Place, number: Number, bits: i64) -> Result {
        let changes = self.poke(place, number, bits)? != bits;
        self.record(place, number, Touch::Write { changes })
    }

    /// Reads as a part of an atomic update.
    pub fn read_atomically(&mut self, place: Place, number: Number) -> Result<i64> {
        let bits = self.peek(place, number)?;
        self.record(place, number, Touch::Atomic)?;
        Ok(bits)
    }

    #[inline]
    fn peek(&mut self, place: Place, number: Number) -> Result<i64> {
        let bits = self
            .memory
            .read(place.buffer, |bytes| Ok(number.read(&bytes[place.span(number, bytes.len())?])));
        bits.map_err(|message| self.fault(message))
    }

    /// Writes unobserved, and returns what was there.
    #[inline]
    pub fn poke(&mut self, place: Place, number: Number, bits: i64) -> Result<i64> {
        let old = self.memory.write(place.buffer, |bytes| {
            let span = place.span(number, bytes.len())?;
            let old = number.read(&bytes[span.clone()]);
            number.write(bits, &mut bytes[span]);
            Ok(old)
        });
        old.map_err(|message| self.fault(message))
    }

    /// `place` must be inside its buffer.
    #[inline]
    fn record(&mut self, place: Place, number: Number, touch: Touch) -> Result {
        let Some(thread) = self.thread.filter(|_| self.workgroup.checks) else { return Ok(()) };
        let Some(buffer) = self.memory.get(place.buffer).ok().filter(|b| b.reach != Reach::Private)
        else {
            return Ok(());
        };
        let Workgroup { id: workgroup, epoch, .. } = *self.workgroup;
        let thread = self.workgroup.thread_id(thread).map(|id| id as u16);
        let access = Access { touch, loc: self.loc, workgroup, thread, epoch };
        let byte = place.byte as usize;
        let cell = buffer.element.number.bytes();
        let cells = byte / cell..(byte + number.bytes()).div_ceil(cell);
        match buffer.shadow.record(cells, access, buffer.reach == Reach::Workgroup) {
            Ok(()) => Ok(()),
            Err(Hazard::Unwritten) => {
                Err(self.fault(format!("{} of uninitialized workgroup memory", touch.noun())))
            }
            Err(Hazard::Race(other)) => {
                let noun = other.touch.noun();
                let who = describe(other.thread.map(u32::from), other.workgroup);
                let message = format!(
                    "data race: nothing orders the {noun} by {who} and this {}",
                    touch.noun()
                );
                Err(self.fault(message).with_note(other.loc, format!("the other {noun} is here")))
            }
        }
    }
}
