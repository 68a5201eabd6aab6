//! What a [`Runner`](super::Runner) reports, during a run and after it.

use std::collections::BTreeMap;
use std::time::Duration;

use spirel_runtime as runtime;

use super::Array;
use super::errors::{Origin, unplaced};
use crate::{Location, Result};

/// What a run has left.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The contents of each memref argument afterwards, by its position.
    pub arguments: BTreeMap<usize, Array>,
    /// The results of a host function. A number is an array with no axes.
    pub results: Vec<Array>,
    /// One for each kernel that ran, in the order of their first launches.
    pub timings: Vec<Timing>,
    /// What the user should know about how it ran, a sentence each.
    pub notes: Vec<String>,
}

/// How long the launches of a kernel took: by the device's clock, or in the interpreter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The kernel's name.
    pub kernel: String,
    /// One for each launch, in order.
    pub launches: Vec<Duration>,
    /// The number of runs that those are of.
    pub runs: usize,
    /// The ops and the shape that it computes, if the compiler has made it.
    pub description: Option<String>,
    /// Where it is in the source. For a kernel that several ops share, that is the first.
    pub location: Option<Location>,
}

/// How far a program has been loaded or tuned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The compiler and the driver are building kernels.
    Kernels {
        /// How many are ready.
        done: usize,
        /// How many there are.
        total: usize,
    },
    /// Weights are going to the device, each before its first launch.
    Weights {
        /// The bytes that are there.
        done: usize,
        /// The bytes of all weights. Those that no kernel reads never go.
        total: usize,
    },
    /// A [`Tuner`](super::Tuner) is trying schedules, in each round one for every kernel.
    Tuning {
        /// The rounds that have ended.
        done: usize,
        /// How many there will be, if the budget lasts.
        total: usize,
    },
}

impl Outcome {
    pub(super) fn read(outputs: runtime::Outputs) -> Result<Self> {
        let read =
            |array: runtime::DeviceArray| array.read().map(Array::from_runtime).map_err(unplaced);
        let mut outcome = Self::default();
        for result in outputs.results {
            outcome.results.push(read(result)?);
        }
        for (position, argument) in outputs.arguments {
            outcome.arguments.insert(position, read(argument)?);
        }
        Ok(outcome)
    }

    /// The device must have finished the `runs` that were timed.
    pub(super) fn take_records(
        &mut self,
        monitor: &mut runtime::Monitor,
        runs: usize,
        origin: Option<&Origin>,
    ) {
        self.notes = monitor.notes().to_vec();
        let timing = |(label, launches): (runtime::Label, _)| Timing {
            kernel: label.name,
            launches,
            runs,
            description: label.description,
            location: origin.and_then(|origin| Location::of(label.loc, &origin.cx, &origin.source)),
        };
        self.timings = monitor.take_timings().map(timing).collect();
    }
}

impl Timing {
    /// The middle one of the times.
    pub fn median(&self) -> Duration {
        let mut times = self.launches.clone();
        times.sort_unstable();
        times.get(times.len() / 2).copied().unwrap_or_default()
    }

    /// The time that all its launches take in a typical run. A first run may be far from that,
    /// since some drivers compile a kernel only then.
    pub fn per_run(&self) -> Duration {
        let launches_per_run = self.launches.len().div_ceil(self.runs.max(1)).max(1);
        let mut runs: Vec<Duration> =
            self.launches.chunks(launches_per_run).map(|run| run.iter().sum()).collect();
        runs.sort_unstable();
        runs.get(runs.len().saturating_sub(1) / 2).copied().unwrap_or_default()
    }
}

impl Progress {
    pub(super) fn from_runtime(progress: runtime::Progress) -> Self {
        match progress {
            runtime::Progress::Kernels { done, total } => Self::Kernels { done, total },
            runtime::Progress::Weights { done, total } => Self::Weights { done, total },
        }
    }
}
