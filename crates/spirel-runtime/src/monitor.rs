//! What watches a call.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;
use spirel_ir::Loc;

use crate::check::Trial;
use crate::lock;

/// The times of one kernel. A device appends to them as launches finish.
pub type Times = Arc<Mutex<Vec<Duration>>>;

/// Is told how far a program has been loaded, from any thread.
pub type Reporter<'r> = &'r (dyn Fn(Progress) + Sync);

#[derive(Clone, Copy)]
pub enum Progress {
    Kernels {
        done: usize,
        total: usize,
    },
    /// In bytes.
    Weights {
        done: usize,
        total: usize,
    },
}

/// What a profile calls a kernel.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Label {
    pub name: String,
    /// What it computes, if the compiler has made it.
    pub description: Option<String>,
    pub loc: Loc,
}

/// Takes what calls print, and the times and the notes that they leave.
pub struct Monitor<'o> {
    /// Whether each launch also runs in the interpreter, with its checks.
    pub checks: bool,
    /// Whether each launch is timed, which keeps it from overlapping others.
    pub times_launches: bool,
    pub reporter: Option<Reporter<'o>>,
    /// The bytes of weights that have gone to the device, and of all that the program has.
    uploaded_weights: usize,
    pub(crate) all_weights: usize,
    pub(crate) trial: Trial,
    output: Box<dyn Write + 'o>,
    /// In the order of first launches.
    timings: Vec<(Label, Times)>,
    positions: FxHashMap<Label, usize>,
    notes: Vec<String>,
}

impl<'o> Monitor<'o> {
    /// One that neither checks nor times.
    pub fn new(output: impl Write + 'o) -> Self {
        Self {
            checks: false,
            times_launches: false,
            reporter: None,
            uploaded_weights: 0,
            all_weights: 0,
            trial: Trial::default(),
            output: Box::new(output),
            timings: Vec::new(),
            positions: FxHashMap::default(),
            notes: Vec::new(),
        }
    }

    /// From here on it only times: for the second and later runs of the same work.
    pub fn stop_watching(&mut self) {
        self.checks = false;
        self.output = Box::new(io::sink());
    }

    /// Adds a sentence for the user, once.
    pub fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Takes each kernel's label and times. They are whole once the device has been waited for.
    pub fn take_timings(&mut self) -> impl Iterator<Item = (Label, Vec<Duration>)> {
        self.positions.clear();
        let taken = self
            .timings
            .drain(..)
            .map(|(label, times)| (label, std::mem::take(&mut *lock(&times))));
        // A device that keeps no time has left them empty.
        taken.filter(|(_, times)| !times.is_empty())
    }

    pub(crate) fn output(&mut self) -> &mut dyn Write {
        &mut *self.output
    }

    pub(crate) fn print(&mut self, text: &str) -> crate::Result<()> {
        let written = self.output.write_all(text.as_bytes());
        written.map_err(|error| {
            crate::Error::new(crate::ErrorKind::Io, format!("cannot print: {error}"))
        })
    }

    /// Where the time of a launch of `kernel` goes, if launches are timed.
    pub(crate) fn times_of(&mut self, kernel: &Label) -> Option<Times> {
        if !self.times_launches {
            return None;
        }
        let position = self.positions.get(kernel).copied().unwrap_or_else(|| {
            self.positions.insert(kernel.clone(), self.timings.len());
            self.timings.push((kernel.clone(), Times::default()));
            self.timings.len() - 1
        });
        Some(Arc::clone(&self.timings[position].1))
    }

    /// Reports that so many more bytes of weights are on the device.
    pub(crate) fn add_weights(&mut self, bytes: usize) {
        self.uploaded_weights += bytes;
        if let Some(report) = self.reporter.filter(|_| bytes > 0) {
            // One that kernels want in two forms goes there twice.
            let done = self.uploaded_weights.min(self.all_weights);
            report(Progress::Weights { done, total: self.all_weights });
        }
    }
}
