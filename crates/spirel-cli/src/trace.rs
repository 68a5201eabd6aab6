//! The IR between passes, and the time that each takes, on standard error.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use spirel_compiler::PASSES;
use spirel_ir::OpRef;
use spirel_ir::pass::{Observer, Pass};
use spirel_ir::text::{PrintOptions, print};

use crate::failure::{Failure, say};

#[derive(clap::Args, Default, PartialEq)]
pub struct TraceFlags {
    /// Print the IR before these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_before: Vec<String>,
    /// Print the IR after these passes
    #[arg(long, value_name = "PASSES", value_delimiter = ',')]
    mlir_print_ir_after: Vec<String>,
    /// Print the IR before each pass
    #[arg(long)]
    mlir_print_ir_before_all: bool,
    /// Print the IR after each pass
    #[arg(long)]
    mlir_print_ir_after_all: bool,
    /// Print the time that each pass took
    #[arg(long)]
    mlir_timing: bool,
}

pub struct Trace<'a> {
    flags: TraceFlags,
    printing: PrintOptions<'a>,
    /// In the order in which each first ran.
    times: Mutex<Vec<(&'static str, Duration)>>,
}

impl<'a> Trace<'a> {
    pub fn new(mut flags: TraceFlags, printing: PrintOptions<'a>) -> Result<Self, Failure> {
        // A pass is reported by its own name, whichever alias asked for it.
        for name in flags.mlir_print_ir_before.iter_mut().chain(&mut flags.mlir_print_ir_after) {
            let Some(pass) = PASSES.find(name) else {
                return Err(Failure::usage(format!(
                    "there is no pass `{name}` to print the IR at"
                )));
            };
            pass.name.clone_into(name);
        }
        Ok(Self { flags, printing, times: Mutex::default() })
    }

    /// Whether any flag asks for anything. Watching passes keeps them on one thread.
    pub fn is_on(&self) -> bool {
        self.flags != TraceFlags::default()
    }

    pub fn observer(&self) -> Option<&dyn Observer> {
        self.is_on().then_some(self)
    }

    pub fn add_time(&self, name: &'static str, time: Duration) {
        let mut times = self.times();
        match times.iter_mut().find(|(other, _)| *other == name) {
            Some((_, total)) => *total += time,
            None => times.push((name, time)),
        }
    }

    /// The sum of all times so far.
    pub fn total(&self) -> Duration {
        self.times().iter().map(|(_, time)| time).sum()
    }

    pub fn finish(&self) {
        if !self.flags.mlir_timing {
            return;
        }
        let total = self.total();
        say("Execution time report, in seconds\n");
        for &(name, time) in self.times().iter().chain(&[("Total", total)]) {
            let percent = 100.0 * time.div_duration_f64(total);
            say(&format!("{:10.4} ({percent:5.1}%)  {name}\n", time.as_secs_f64()));
        }
    }

    fn times(&self) -> MutexGuard<'_, Vec<(&'static str, Duration)>> {
        self.times.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn before_pass(&self, pass: &str, text: impl FnOnce() -> String) {
        let flags = &self.flags;
        if flags.mlir_print_ir_before_all || flags.mlir_print_ir_before.iter().any(|it| it == pass)
        {
            dump("Before", pass, &text());
        }
    }

    fn after_pass(&self, pass: &'static str, time: Duration, text: impl FnOnce() -> String) {
        self.add_time(pass, time);
        let flags = &self.flags;
        if flags.mlir_print_ir_after_all || flags.mlir_print_ir_after.iter().any(|it| it == pass) {
            dump("After", pass, &text());
        }
    }
}

fn dump(when: &str, pass: &str, text: &str) {
    say(&format!("// -----// IR Dump {when} {pass} //----- //\n{text}\n"));
}

/// For `spirel opt`.
impl Observer for Trace<'_> {
    fn before(&self, pass: &Pass, op: OpRef) {
        self.before_pass(pass.name, || print(op, &self.printing));
    }

    fn after(&self, pass: &Pass, op: OpRef, time: Duration) {
        self.after_pass(pass.name, time, || print(op, &self.printing));
    }
}

/// For `spirel compile`.
impl spirel::Observer for Trace<'_> {
    fn before(&self, step: &'static str, op: spirel::ir::Op) {
        self.before_pass(step, || op.to_string());
    }

    fn after(&self, step: &'static str, op: spirel::ir::Op, time: Duration) {
        self.after_pass(step, time, || op.to_string());
    }
}
