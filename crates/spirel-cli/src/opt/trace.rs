//! The IR between passes, and the time that each takes, on standard error.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use spirel_compiler::PASSES;
use spirel_ir::OpRef;
use spirel_ir::pass::Observer;
use spirel_ir::pass::Pass;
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
    flags: &'a TraceFlags,
    printing: PrintOptions<'a>,
    times: Mutex<Vec<(&'static str, Duration)>>,
}

impl<'a> Trace<'a> {
    pub fn new(flags: &'a TraceFlags, printing: PrintOptions<'a>) -> Result<Self, Failure> {
        let mut named = flags.mlir_print_ir_before.iter().chain(&flags.mlir_print_ir_after);
        match named.find(|name| PASSES.find(name).is_none()) {
            Some(name) => {
                Err(Failure::usage(format!("there is no pass `{name}` to print the IR at")))
            }
            None => Ok(Self { flags, printing, times: Mutex::default() }),
        }
    }

    pub fn observer(&self) -> Option<&dyn Observer> {
        (*self.flags != TraceFlags::default()).then_some(self)
    }

    pub fn add_time(&self, name: &'static str, time: Duration) {
        let mut times = self.times.lock().unwrap_or_else(PoisonError::into_inner);
        match times.iter_mut().find(|(other, _)| *other == name) {
            Some((_, total)) => *total += time,
            None => times.push((name, time)),
        }
    }

    pub fn finish(self) {
        if self.flags.mlir_timing {
            let times = self.times.into_inner().unwrap_or_else(PoisonError::into_inner);
            let total: Duration = times.iter().map(|(_, time)| time).sum();
            say("Execution time report, in seconds\n");
            for (name, time) in times.into_iter().chain([("Total", total)]) {
                say(&format!(
                    "{:10.4} ({:5.1}%)  {name}\n",
                    time.as_secs_f64(),
                    100.0 * time.div_duration_f64(total)
                ));
            }
        }
    }

    fn dump(&self, when: &str, pass: &Pass, op: OpRef, all: bool, chosen: &[String]) {
        if all
            || chosen
                .iter()
                .filter_map(|name| PASSES.find(name))
                .any(|other| other.name == pass.name)
        {
            let text = print(op, &self.printing);
            say(&format!("// -----// IR Dump {when} {} //----- //\n{text}\n", pass.name));
        }
    }
}

impl Observer for Trace<'_> {
    fn before(&self, pass: &Pass, op: OpRef) {
        self.dump(
            "Before",
            pass,
            op,
            self.flags.mlir_print_ir_before_all,
            &self.flags.mlir_print_ir_before,
        );
    }

    fn after(&self, pass: &Pass, op: OpRef, time: Duration) {
        self.add_time(pass.name, time);
        self.dump(
            "After",
            pass,
            op,
            self.flags.mlir_print_ir_after_all,
            &self.flags.mlir_print_ir_after,
        );
    }
}
