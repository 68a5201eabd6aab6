//! What a step sees while it runs: its frame, and memory, with each access checked.

use std::fmt::Display;
use std::io::Write;

use spirel_ir::{Diagnostic, Loc, Result};

use crate::code::{Slot, Slots, Workgroup, describe};
use crate::memory::Reach;
use crate::shadow::{Access, Actor, Hazard, Touch};
use crate::translate::MAX_RANK;
use crate::view::{Numbers, Place};
use crate::{BufferId, Descriptor, Element, Memory, Number, Printed, View};

pub(crate) struct Env<'e> {
    pub slots: &'e mut [i64],
    pub memory: &'e mut Memory,
    pub output: &'e mut dyn Write,
    /// Where the numbers that the host prints are kept, if they are.
    pub printed: Option<&'e mut Vec<Printed>>,
    /// The buffers that the thread frees when it leaves their scope.
    pub stack: &'e mut Vec<BufferId>,
    pub workgroup: &'e mut Workgroup,
    /// The thread's number in its workgroup, or `None` on the host.
    pub thread: Option<u32>,
    pub loc: Loc,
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

    /// Keeps numbers that are being printed, for a comparison. Threads print in no fixed order.
    pub fn keep_printed(&mut self, number: Number, numbers: impl FnOnce(&[i64]) -> Vec<i64>) {
        if let Some(printed) = self.printed.as_mut().filter(|_| self.thread.is_none()) {
            printed.push(Printed { loc: self.loc, number, numbers: numbers(self.slots) });
        }
    }

    /// What these slots hold.
    pub fn values(&self, slots: &[Slot]) -> Numbers {
        slots.iter().map(|&slot| self.slots[slot]).collect()
    }

    /// A buffer of `count` elements, whose contents are undefined.
    pub fn allocate(&mut self, element: Element, count: i64, reach: Reach) -> Result<BufferId> {
        let id = self.memory.allocate(element, count).map_err(|message| self.fault(message))?;
        if let Some(fill) = self.memory.variation.fill {
            let filled = self.memory.write(id, |bytes| {
                bytes.fill(fill);
                Ok(())
            });
            filled.map_err(|message| self.fault(message))?;
        }
        self.set_reach(id, reach)?;
        Ok(id)
    }

    pub fn set_reach(&mut self, id: BufferId, reach: Reach) -> Result {
        let set = self.memory.get(id).map(|buffer| buffer.reach = reach);
        set.map_err(|message| self.fault(message))
    }

    /// Puts a memref or a tensor in `slots`.
    pub fn set_descriptor(&mut self, slots: Slots, descriptor: &Descriptor) -> Result {
        let numbers = descriptor.slots();
        if numbers.len() > slots.len() {
            return Err(self.fault(format!(
                "an unranked value has at most {MAX_RANK} dimensions in the interpreter"
            )));
        }
        self.slots[slots.start..][..numbers.len()].copy_from_slice(&numbers);
        Ok(())
    }

    /// Puts a tensor in `slots`, which take over the caller's reference to its buffer.
    pub fn set_tensor(&mut self, slots: Slots, tensor: &Descriptor) -> Result {
        self.release_tensor(slots.start);
        self.set_descriptor(slots, tensor)
    }

    /// Gives up the reference that the tensor at this slot holds, if it holds one.
    pub fn release_tensor(&mut self, tensor: Slot) {
        match std::mem::take(&mut self.slots[tensor]) {
            0 => {}
            id => self.memory.release(BufferId(id)),
        }
    }

    /// Whether accesses are checked for races.
    #[inline]
    pub fn is_watched(&self) -> bool {
        self.workgroup.checks && (self.thread.is_some() || self.memory.iterations.are_running())
    }

    /// Copies between two views of one shape.
    pub fn copy(&mut self, target: View, source: View, element: Element) -> Result {
        if !self.is_watched() {
            return self
                .memory
                .copy(target, source, element)
                .map_err(|message| self.fault(message));
        }
        target.places(element).zip(source.places(element)).try_for_each(|(to, from)| {
            let bits = self.read(from, element.number)?;
            self.write(to, element.number, bits)
        })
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
        if self.is_watched() { self.check_access(place, number, touch) } else { Ok(()) }
    }

    fn check_access(&mut self, place: Place, number: Number, touch: Touch) -> Result {
        let by = match self.thread {
            Some(thread) => Actor::Thread {
                workgroup: self.workgroup.id,
                id: self.workgroup.thread_id(thread).map(|id| id as u16),
                epoch: self.workgroup.epoch,
            },
            None => Actor::Iteration(self.memory.iterations.now),
        };
        let byte = place.byte as usize;
        let access = Access { touch, loc: self.loc, by };
        match self.memory.record(place.buffer, byte..byte + number.bytes(), access) {
            Ok(()) => Ok(()),
            Err(Hazard::Unwritten) => {
                Err(self.fault(format!("{} of uninitialized workgroup memory", touch.noun())))
            }
            Err(Hazard::Race(other)) => {
                let noun = other.touch.noun();
                let who = match other.by {
                    Actor::Thread { workgroup, id, .. } => describe(id.map(u32::from), workgroup),
                    Actor::Iteration(_) => "another iteration of a parallel loop".to_owned(),
                };
                let message = format!(
                    "data race: nothing orders the {noun} by {who} and this {}",
                    touch.noun()
                );
                Err(self.fault(message).with_note(other.loc, format!("the other {noun} is here")))
            }
        }
    }
}
