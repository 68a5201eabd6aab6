//! The IR between passes, and the time that each takes, on standard error.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use spirel_compiler::PASSES;
use spirel_ir::pass::{Observer, Pass, Pipeline};
use spirel_ir::text::{PrintOptions, print};
use spirel_ir::{Module, OpRef};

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
    /// Of the IR that is to be printed after a pass, print only what the pass has changed
    #[arg(long)]
    mlir_print_ir_after_change: bool,
    /// Print the time that each pass took
    #[arg(long)]
    mlir_timing: bool,
}

pub struct Trace<'a> {
    flags: TraceFlags,
    printing: PrintOptions<'a>,
    /// In the order in which each first ran.
    times: Mutex<Vec<(&'static str, Duration)>>,
    /// The IR before the pass that is running, if only a change is to be printed.
    text_before: Mutex<Option<String>>,
    prints_failures: bool,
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
        Ok(Self {
            flags,
            printing,
            times: Mutex::default(),
            text_before: Mutex::default(),
            prints_failures: false,
        })
    }

    /// Also prints the IR as a pass that fails has left it.
    pub fn print_failures(self, prints_failures: bool) -> Self {
        Self { prints_failures, ..self }
    }

    /// Runs `pipeline` one pass at a time, and shows all of `module` wherever that pass runs.
    pub fn run_at_module_scope(
        &self,
        pipeline: &Pipeline,
        module: &mut Module,
        verify_each: bool,
    ) -> spirel_ir::Result {
        for (pass, alone) in pipeline.one_at_a_time() {
            self.before(pass, module.op());
            let start = Instant::now();
            alone.run(module, verify_each, None).inspect_err(|_| self.failed(pass, module.op()))?;
            self.after(pass, module.op(), start.elapsed());
        }
        Ok(())
    }

    /// Whether any flag asks for anything. Watching passes keeps them on one thread.
    pub fn is_on(&self) -> bool {
        self.prints_failures || self.flags != TraceFlags::default()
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
        lock(&self.times)
    }

    fn prints_after(&self, pass: &str) -> bool {
        self.flags.mlir_print_ir_after_all
            || self.flags.mlir_print_ir_after.iter().any(|it| it == pass)
    }

    fn before_pass(&self, pass: &str, text: impl Fn() -> String) {
        let flags = &self.flags;
        if flags.mlir_print_ir_before_all || flags.mlir_print_ir_before.iter().any(|it| it == pass)
        {
            dump("Before", &title(pass), &text());
        }
        if flags.mlir_print_ir_after_change && self.prints_after(pass) {
            *lock(&self.text_before) = Some(text());
        }
    }

    fn after_pass(&self, pass: &'static str, time: Duration, text: impl FnOnce() -> String) {
        self.add_time(pass, time);
        if self.prints_after(pass) {
            let text = text();
            if lock(&self.text_before).take().is_none_or(|before| before != text) {
                dump("After", &title(pass), &text);
            }
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// One of MLIR's passes is called as there, as in `SymbolDCE (symbol-dce)`.
fn title(pass: &str) -> String {
    if pass.starts_with("spirel-") {
        return pass.to_owned();
    }
    let capitalized = |word: &str| match word {
        "cse" | "dce" | "sccp" | "sroa" | "scf" | "spirv" | "vce" | "abi" => word.to_uppercase(),
        "canonicalize" => "Canonicalizer".to_owned(),
        "inline" => "Inliner".to_owned(),
        "mem2reg" => "Mem2Reg".to_owned(),
        "memref" => "MemRef".to_owned(),
        _ => word[..1].to_uppercase() + &word[1..],
    };
    format!("{} ({pass})", pass.split('-').map(capitalized).collect::<String>())
}

fn dump(when: &str, title: &str, text: &str) {
    say(&format!("// -----// IR Dump {when} {title} //----- //\n{text}\n"));
}

/// For `spirel opt`.
impl Observer for Trace<'_> {
    fn before(&self, pass: &Pass, op: OpRef) {
        self.before_pass(pass.name, || print(op, &self.printing));
    }

    fn after(&self, pass: &Pass, op: OpRef, time: Duration) {
        self.after_pass(pass.name, time, || print(op, &self.printing));
    }

    fn failed(&self, pass: &Pass, op: OpRef) {
        if self.prints_failures {
            // Only the generic form is safe on IR that may not verify.
            let text = print(op, &PrintOptions { generic: true, ..self.printing });
            dump("After", &format!("{} Failed", title(pass.name)), &text);
        }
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
