//! What watches a call.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::check::Trial;
use crate::lock;

/// The times of one kernel. A device appends to them as launches finish.
pub(crate) type Times = Arc<Mutex<Vec<Duration>>>;

/// Takes what calls print, and the times and the notes that they leave.
pub struct Monitor<'o> {
    /// Whether each launch also runs in the interpreter, with its checks.
    pub checks: bool,
    /// Whether each launch is timed, which keeps it from overlapping others.
    pub times_launches: bool,
    pub(crate) trial: Trial,
    output: Box<dyn Write + 'o>,
    /// In the order of first launches.
    timings: Vec<(String, Times)>,
    positions: FxHashMap<String, usize>,
    notes: Vec<String>,
}

impl<'o> Monitor<'o> {
    /// One that neither checks nor times.
    pub fn new(output: impl Write + 'o) -> Self {
        Self {
            checks: false,
            times_launches: false,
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

    /// Takes each kernel's name and times. They are whole once the device has been waited for.
    pub fn take_timings(&mut self) -> impl Iterator<Item = (String, Vec<Duration>)> {
        self.positions.clear();
        let taken =
            self.timings.drain(..).map(|(name, times)| (name, std::mem::take(&mut *lock(&times))));
        // A device that keeps no time has left them empty.
        taken.filter(|(_, times)| !times.is_empty())
    }

    pub(crate) fn output(&mut self) -> &mut dyn Write {
        &mut *self.output
    }

    /// Where the time of a launch of `kernel` goes, if launches are timed.
    pub(crate) fn times_of(&mut self, kernel: &str) -> Option<&Times> {
        if !self.times_launches {
            return None;
        }
        let position = self.positions.get(kernel).copied().unwrap_or_else(|| {
            self.positions.insert(kernel.to_owned(), self.timings.len());
            self.timings.push((kernel.to_owned(), Times::default()));
            self.timings.len() - 1
        });
        Some(&self.timings[position].1)
    }
}
