//! A user's own code among the steps of the compiler.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use spirel_compiler::Step;
use spirel_ir::pass::Pass;
use spirel_ir::{OpRef, Source, nearest_name};

use super::refusal;
use crate::ir::{Op, with_op};
use crate::{Error, ErrorKind, Module, Result};

/// Is told of each step that a [`Compiler`](crate::Compiler) runs, to print or to time it.
///
/// `op` is what the step runs on: the whole module, or one kernel. It displays as MLIR text.
pub trait Observer: Send + Sync {
    /// The step is about to run.
    fn before(&self, step: &'static str, op: Op<'_>) {
        _ = (step, op);
    }

    /// The step has run, and took `time`.
    fn after(&self, step: &'static str, op: Op<'_>, time: Duration) {
        _ = (step, op, time);
    }
}

pub(super) type PassFn = dyn Fn(&mut Module) -> Result<()> + Send + Sync;

#[derive(Clone)]
pub(super) struct UserPass {
    /// The name of a step.
    pub after: String,
    pub run: Arc<PassFn>,
}

#[derive(Clone, Default)]
pub(super) struct Hooks {
    pub passes: Vec<UserPass>,
    pub observer: Option<Arc<dyn Observer>>,
}

// Programs rely on a `Compiler` crossing `catch_unwind`. A hook is `Sync`, so what it changes is
// behind a lock or an atomic, and those are unwind safe.
impl UnwindSafe for Hooks {}
impl RefUnwindSafe for Hooks {}

impl Hooks {
    /// Runs `steps`, and the user's passes between them.
    pub fn run(&self, steps: Vec<Step>, module: &mut Module) -> Result<()> {
        self.check_names(&steps)?;
        self.run_known(steps, module)
    }

    /// The same for only some of the steps.
    pub fn run_known(&self, steps: Vec<Step>, module: &mut Module) -> Result<()> {
        let mut pending = Vec::with_capacity(steps.len());
        for step in steps {
            let name = step.name();
            pending.push(step);
            for pass in self.passes.iter().filter(|pass| pass.after == name) {
                self.run_steps(pending.drain(..), module)?;
                // The library relies on each `Module` that a user holds being valid.
                spirel_ir::verify(module.ir.op()).map_err(|error| refusal(module, &error))?;
                (pass.run)(module)?;
                keep_outer_module(module);
            }
        }
        self.run_steps(pending, module)
    }

    fn run_steps(&self, steps: impl IntoIterator<Item = Step>, module: &mut Module) -> Result<()> {
        let adapter =
            (self.observer.as_deref()).map(|observer| Adapter { observer, source: &module.source });
        let observer = adapter.as_ref().map(|it| it as &dyn spirel_ir::pass::Observer);
        let outcome = spirel_compiler::pipeline(steps).run(&mut module.ir, false, observer);
        outcome.map_err(|error| refusal(module, &error))
    }

    /// Fails if a pass is to follow a step that is none of `steps`.
    pub fn check_names(&self, steps: &[Step]) -> Result<()> {
        let names = || steps.iter().map(Step::name);
        let mut wanted = self.passes.iter().map(|pass| pass.after.as_str());
        let Some(unknown) = wanted.find(|&wanted| names().all(|name| name != wanted)) else {
            return Ok(());
        };
        let message = match nearest_name(unknown, names()) {
            Some(nearest) => format!("there is no step `{unknown}`; did you mean `{nearest}`?"),
            None => format!("there is no step `{unknown}`"),
        };
        Err(Error::new(message).with_kind(ErrorKind::Argument))
    }
}

/// A pass may have put another module in the place of the one that it got, such as an imported one.
fn keep_outer_module(module: &mut Module) {
    let placeholder = spirel_ir::Module::empty(module.ir.cx());
    let ir = std::mem::replace(&mut module.ir, placeholder);
    module.ir = spirel_compiler::in_builtin_module(ir);
}

impl fmt::Debug for Hooks {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let passes_after: Vec<_> = self.passes.iter().map(|pass| &pass.after).collect();
        f.debug_struct("Hooks")
            .field("passes_after", &passes_after)
            .field("is_observed", &self.observer.is_some())
            .finish()
    }
}

/// Shows the pass manager's ops to a user's observer.
struct Adapter<'a> {
    observer: &'a dyn Observer,
    source: &'a Source,
}

impl spirel_ir::pass::Observer for Adapter<'_> {
    fn before(&self, pass: &Pass, op: OpRef) {
        with_op(op, self.source, |op| self.observer.before(pass.name, op));
    }

    fn after(&self, pass: &Pass, op: OpRef, time: Duration) {
        with_op(op, self.source, |op| self.observer.after(pass.name, op, time));
    }
}
