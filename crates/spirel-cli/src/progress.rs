//! A line on the terminal that says what a long command is doing.

use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use spirel::run::Progress;

/// A command that ends before this shows nothing.
const PATIENCE: Duration = Duration::from_millis(500);
const TICK: Duration = Duration::from_millis(100);

/// It does nothing unless standard error is a terminal, and leaves nothing behind.
pub struct StatusLine(Mutex<Option<Shown>>);

struct Shown {
    bar: ProgressBar,
    /// The ticker ends once this is dropped.
    is_wanted: Sender<()>,
    ticker: JoinHandle<()>,
}

impl StatusLine {
    pub fn new() -> Self {
        Self(Mutex::new(io::stderr().is_terminal().then(Shown::start).flatten()))
    }

    /// Names work whose end is not known.
    pub fn say(&self, doing: &'static str) {
        self.show(doing, "", 0, 0);
    }

    pub fn report(&self, progress: Progress) {
        match progress {
            Progress::Kernels { done, total } if done < total => {
                self.show("building kernels", "{bar:30} {pos}/{len}", done, total);
            }
            Progress::Weights { done, total } if done < total => {
                self.show("loading weights", "{bar:30} {bytes}/{total_bytes}", done, total);
            }
            Progress::Tuning { done, total } => {
                self.show("trying schedules", "{bar:30} round {pos}/{len}", done, total);
            }
            _ => self.say("running"),
        }
    }

    /// Removes it for good, before anything else goes to the terminal.
    pub fn clear(&self) {
        let shown = self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
        if let Some(Shown { bar, is_wanted, ticker }) = shown {
            drop(is_wanted);
            _ = ticker.join();
            bar.finish_and_clear();
        }
    }

    fn show(&self, doing: &'static str, measure: &str, done: usize, total: usize) {
        let shown = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(Shown { bar, .. }) = &*shown else { return };
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        if bar.message() != doing {
            let style = ProgressStyle::with_template(&format!("{{spinner}} {{msg}} {measure}"));
            bar.set_style(style.expect("the template is valid"));
            bar.set_message(doing);
        }
    }
}

impl Shown {
    fn start() -> Option<Self> {
        let bar = ProgressBar::hidden();
        let (is_wanted, wish) = mpsc::channel();
        let ticked = bar.clone();
        let tick = move || {
            let outlasts = |time| wish.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            if outlasts(PATIENCE) {
                ticked.set_draw_target(ProgressDrawTarget::stderr());
                while outlasts(TICK) {
                    ticked.tick();
                }
            }
        };
        Some(Self { bar, is_wanted, ticker: thread::Builder::new().spawn(tick).ok()? })
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.clear();
    }
}
