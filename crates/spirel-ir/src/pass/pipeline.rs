//! The pass manager: a tree of passes, and running it.

use std::time::{Duration, Instant};

use crate::pass::{Options, Pass, PassRun};
use crate::{Attr, Module, OpRef, Result, ensure};

/// The passes that can be asked for by name, as the lists of several crates.
#[derive(Clone, Copy)]
pub struct Catalog(pub &'static [&'static [&'static Pass]]);

impl Catalog {
    pub fn passes(self) -> impl Iterator<Item = &'static Pass> {
        self.0.iter().flat_map(|list| list.iter().copied())
    }

    pub fn find(self, name: &str) -> Option<&'static Pass> {
        self.passes().find(|pass| pass.name == name || pass.aliases.contains(&name))
    }
}

/// Passes to run in order on one kind of op.
#[derive(Clone, Default)]
pub struct Pipeline {
    /// The name of that op; any, if none.
    pub(super) anchor: Option<String>,
    pub(super) steps: Vec<Step>,
}

#[derive(Clone)]
pub(super) enum Step {
    Pass(&'static Pass, Options),
    /// Runs on each op of its kind that is directly in the current one.
    Nested(Pipeline),
}

/// Is told of each run of a pass. With one, ops are run on one after the other.
pub trait Observer: Sync {
    fn before(&self, pass: &Pass, op: OpRef);
    fn after(&self, pass: &Pass, op: OpRef, time: Duration);
}

impl Pipeline {
    /// Runs it on the top-level op. With `verify_each`, all is verified after each outermost step.
    pub fn run(
        &self,
        module: &mut Module,
        verify_each: bool,
        observer: Option<&dyn Observer>,
    ) -> Result {
        let top = module.op();
        ensure!(
            self.accepts(top),
            top,
            "is not the `{}` that the pipeline is for",
            self.anchor.as_deref().unwrap_or("op")
        );
        for step in &self.steps {
            step.run(module, &[], observer)?;
            if verify_each {
                crate::verify(module.op())?;
            }
        }
        Ok(())
    }

    /// This pipeline, nested in one for the op `name` unless it is for that op already.
    #[must_use]
    pub fn anchored_in(self, name: &str) -> Self {
        match &self.anchor {
            Some(anchor) if anchor != name => {
                Self { anchor: None, steps: vec![Step::Nested(self)] }
            }
            _ => self,
        }
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    fn accepts(&self, op: OpRef) -> bool {
        self.anchor.as_deref().is_none_or(|anchor| anchor == op.name())
    }

    fn run_inside(
        &self,
        module: &mut Module,
        outer_attrs: &[Attr],
        observer: Option<&dyn Observer>,
    ) -> Result {
        let cx = module.cx().clone();
        let op = module.op();
        let outer_attrs = [outer_attrs, &[op.attrs()]].concat();
        let children =
            op.regions().flat_map(|region| region.blocks()).flat_map(|block| block.ops());
        let chosen: Vec<_> = children
            .filter(|&op| op.nested().is_some() && self.accepts(op))
            .map(|op| op.id)
            .collect();

        let body = module.contents_mut();
        let weight = if observer.is_some() { 0 } else { body.weight() };
        let lent = chosen.iter().map(|&op| body.lend(op)).collect();
        let outcomes = cx.map_parallel(lent, weight, |mut child: Module| {
            let outcome =
                self.steps.iter().try_for_each(|step| step.run(&mut child, &outer_attrs, observer));
            (child, outcome)
        });
        let mut first_error = Ok(());
        for (op, (child, outcome)) in chosen.into_iter().zip(outcomes) {
            body.take_back(op, child);
            first_error = first_error.and(outcome);
        }
        first_error
    }
}

impl Step {
    fn run(
        &self,
        module: &mut Module,
        outer_attrs: &[Attr],
        observer: Option<&dyn Observer>,
    ) -> Result {
        match self {
            Step::Nested(pipeline) => pipeline.run_inside(module, outer_attrs, observer),
            Step::Pass(pass, _)
                if pass.anchor.is_some_and(|anchor| anchor != module.op().name()) =>
            {
                let implied =
                    Pipeline { anchor: pass.anchor.map(str::to_owned), steps: vec![self.clone()] };
                implied.run_inside(module, outer_attrs, observer)
            }
            Step::Pass(pass, options) => {
                observer.inspect(|observer| observer.before(pass, module.op()));
                let cx = module.cx().clone();
                let start = Instant::now();
                (pass.run)(&mut PassRun { cx: &cx, module, options, outer_attrs })?;
                observer.inspect(|observer| observer.after(pass, module.op(), start.elapsed()));
                Ok(())
            }
        }
    }
}
