//! Who last touched each number of a buffer, for finding races and reads of unwritten memory.

use std::ops::Range;

use spirel_ir::Loc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Touch {
    Read,
    /// `changes` is false if the value was there already.
    Write {
        changes: bool,
    },
    Atomic,
}

#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub touch: Touch,
    pub loc: Loc,
    pub by: Actor,
}

#[derive(Clone, Copy)]
pub(crate) enum Actor {
    Thread {
        workgroup: [u32; 3],
        id: [u16; 3],
        /// The number of barriers that the workgroup had passed.
        epoch: u32,
    },
    /// An iteration of a parallel loop on the host, by [`Iterations::now`].
    Iteration(u64),
}

/// The parallel loops that the host is in. A clock ticks as each iteration of any of them begins.
#[derive(Default)]
pub(crate) struct Iterations {
    pub now: u64,
    /// For each loop, outermost first, the times of the iterations that it has finished.
    finished: Vec<Range<u64>>,
}

impl Iterations {
    pub fn are_running(&self) -> bool {
        !self.finished.is_empty()
    }

    pub fn enter_loop(&mut self) {
        self.finished.push(self.now + 1..self.now + 1);
    }

    pub fn next(&mut self) {
        self.now += 1;
        self.finished.last_mut().expect("a loop was entered").end = self.now;
    }

    pub fn leave_loop(&mut self) {
        self.finished.pop();
    }

    /// Whether `time` was in another iteration of a loop that is still running.
    fn is_concurrent(&self, time: u64) -> bool {
        self.finished.iter().any(|times| times.contains(&time))
    }
}

pub(crate) enum Hazard {
    /// Nothing orders the access after this earlier one.
    Race(Access),
    Unwritten,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    write: Option<Access>,
    /// Two reads by different threads: a write races with one of them if it races with any read.
    reads: [Option<Access>; 2],
}

/// A cell for each number, as far as accesses have reached.
#[derive(Default)]
pub(crate) struct Shadow(Vec<Cell>);

impl Access {
    /// `later` is what happens now.
    fn precedes(&self, later: &Self, iterations: &Iterations) -> bool {
        match (self.by, later.by) {
            (
                Actor::Thread { workgroup, id, epoch },
                Actor::Thread { workgroup: later_workgroup, id: later_id, epoch: later_epoch },
            ) => workgroup == later_workgroup && (id == later_id || epoch < later_epoch),
            (Actor::Iteration(time), Actor::Iteration(_)) => !iterations.is_concurrent(time),
            // The host waits for each launch.
            _ => true,
        }
    }

    fn races_with(&self, later: &Self, iterations: &Iterations) -> bool {
        // Threads that all store the same value leave that value, in any order.
        let commutes = matches!(
            (self.touch, later.touch),
            (Touch::Read, Touch::Read)
                | (Touch::Atomic, Touch::Atomic)
                | (Touch::Write { .. }, Touch::Write { changes: false })
        );
        !commutes && !self.precedes(later, iterations)
    }
}

impl Touch {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Write { .. } => "write",
            Self::Atomic => "atomic update",
        }
    }
}

impl Shadow {
    /// `starts_unwritten` is whether the buffer has no contents until a thread writes them.
    pub fn record(
        &mut self,
        cells: Range<usize>,
        access: Access,
        starts_unwritten: bool,
        iterations: &Iterations,
    ) -> Result<(), Hazard> {
        if self.0.len() < cells.end {
            self.0.resize(cells.end, Cell::default());
        }
        for cell in &mut self.0[cells] {
            let mut earlier = cell.write.iter().chain(cell.reads.iter().flatten());
            if let Some(other) = earlier.find(|earlier| earlier.races_with(&access, iterations)) {
                return Err(Hazard::Race(*other));
            }
            if starts_unwritten
                && cell.write.is_none()
                && !matches!(access.touch, Touch::Write { .. })
            {
                return Err(Hazard::Unwritten);
            }
            if access.touch == Touch::Read {
                let keeps_first =
                    cell.reads[0].is_some_and(|first| !first.precedes(&access, iterations));
                cell.reads[usize::from(keeps_first)] = Some(access);
            } else if cell.write.is_none_or(|write| write.precedes(&access, iterations)) {
                // Of two writes that commute the earlier stays, as this thread may race with it yet.
                cell.write = Some(access);
            }
        }
        Ok(())
    }
}
