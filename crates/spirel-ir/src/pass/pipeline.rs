//! The pass manager: a tree of passes, and running it.

use std::slice;
use std::time::{Duration, Instant};

use super::{Action, Options, Pass, PassRun};
use crate::{Attr, Module, OpRef, Result, Trait, ensure};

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
    /// Comes in place of `after`. `op` is as the pass left it, and may not verify.
    fn failed(&self, pass: &Pass, op: OpRef) {
        _ = (pass, op);
    }
}

/// What a step needs to know of where it runs.
#[derive(Clone, Copy)]
struct Surroundings<'a> {
    /// The attribute dictionaries of the ops around, from the outside in.
    outer_attrs: &'a [Attr],
    observer: Option<&'a dyn Observer>,
}

impl Pipeline {
    /// Appends a pass that runs on the ops at `path`, such as `["gpu.module", "gpu.func"]`.
    ///
    /// Neighbours with one path form a group, which one thread runs on one op from the first pass
    /// to the last, while that op is in its cache.
    pub fn push(&mut self, path: &[&str], pass: &'static Pass, options: Options) {
        let Some((&outermost, inner_path)) = path.split_first() else {
            match pass.action {
                Action::Run(_) => self.steps.push(Step::Pass(pass, options)),
                Action::Expand(expand) => expand(&options, self),
            }
            return;
        };
        if let Some(Step::Nested(group)) = self.steps.last_mut()
            && group.anchor.as_deref() == Some(outermost)
        {
            return group.push(inner_path, pass, options);
        }
        let mut group = Self { anchor: Some(outermost.to_owned()), steps: Vec::new() };
        group.push(inner_path, pass, options);
        self.steps.push(Step::Nested(group));
    }

    /// Runs it on the top-level op. With `verify_each`, all is verified after each outermost step.
    pub fn run(
        &self,
        module: &mut Module,
        verify_each: bool,
        observer: Option<&dyn Observer>,
    ) -> Result {
        let top = module.op();
        ensure!(
            self.anchor.as_deref().is_none_or(|anchor| anchor == top.name()),
            top,
            "is not the `{}` that the pipeline is for",
            self.anchor.as_deref().unwrap_or("op")
        );
        for step in &self.steps {
            step.run(module, Surroundings { outer_attrs: &[], observer })?;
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

    /// Each of its passes, with a pipeline that runs only that one, on the same ops.
    pub fn one_at_a_time(&self) -> Vec<(&'static Pass, Self)> {
        let alone = |step| Self { anchor: self.anchor.clone(), steps: vec![step] };
        let mut all = Vec::new();
        for step in &self.steps {
            match step {
                Step::Pass(pass, _) => all.push((*pass, alone(step.clone()))),
                Step::Nested(group) => {
                    let inner = group.one_at_a_time().into_iter();
                    all.extend(inner.map(|(pass, inner)| (pass, alone(Step::Nested(inner)))));
                }
            }
        }
        all
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }
}

/// Runs `steps` on each isolated op directly in `module` that is an `anchor`, in parallel.
fn run_on_children(
    module: &mut Module,
    anchor: Option<&str>,
    steps: &[Step],
    surroundings: Surroundings,
) -> Result {
    let cx = module.cx().clone();
    let parent = module.op();
    let outer_attrs = [surroundings.outer_attrs, &[parent.attrs()]].concat();
    let surroundings = Surroundings { outer_attrs: &outer_attrs, ..surroundings };
    let blocks = parent.regions().flat_map(|region| region.blocks());
    let children: Vec<_> = blocks
        .flat_map(|block| block.ops())
        .filter(|op| op.nested().is_some() && anchor.is_none_or(|anchor| anchor == op.name()))
        .map(|op| op.id)
        .collect();

    let body = module.contents_mut();
    // An observer prints and times, which makes sense only in order.
    let weight = if surroundings.observer.is_some() { 0 } else { body.weight() };
    let lent = children.iter().map(|&op| body.lend(op)).collect();
    let outcomes = cx.map_parallel(lent, weight, |mut child: Module| {
        // A function grows as it goes through a group.
        let takes_room = steps.len() > 1 && child.op().has(Trait::FunctionLike);
        if takes_room {
            child.contents_mut().borrow_room();
        }
        let outcome = steps.iter().try_for_each(|step| step.run(&mut child, surroundings));
        if takes_room {
            child.contents_mut().settle();
        }
        (child, outcome)
    });
    let mut first_error = Ok(());
    for (op, (child, outcome)) in children.into_iter().zip(outcomes) {
        body.take_back(op, child);
        first_error = first_error.and(outcome);
    }
    first_error
}

impl Step {
    fn run(&self, module: &mut Module, surroundings: Surroundings) -> Result {
        let (pass, options) = match self {
            Step::Pass(pass, options) => (*pass, options),
            Step::Nested(group) => {
                let anchor = group.anchor.as_deref();
                return run_on_children(module, anchor, &group.steps, surroundings);
            }
        };
        if let Some(anchor) = pass.anchor.filter(|&anchor| anchor != module.op().name()) {
            let child = next_on_the_way(module.op(), anchor);
            return run_on_children(module, Some(child), slice::from_ref(self), surroundings);
        }
        let Action::Run(run) = pass.action else {
            unreachable!("a pass that stands for others is expanded when it is added")
        };
        let cx = module.cx().clone();
        let outer_attrs = surroundings.outer_attrs;
        let Some(observer) = surroundings.observer else {
            return run(&mut PassRun { cx: &cx, module, options, outer_attrs });
        };
        observer.before(pass, module.op());
        let start = Instant::now();
        run(&mut PassRun { cx: &cx, module, options, outer_attrs })
            .inspect_err(|_| observer.failed(pass, module.op()))?;
        observer.after(pass, module.op(), start.elapsed());
        Ok(())
    }
}

/// The kind of op in `parent` that leads to an `anchor`: that itself, or the one op that it must
/// be in, as a `gpu.func` is in a `gpu.module`.
fn next_on_the_way(parent: OpRef, anchor: &'static str) -> &'static str {
    match parent.cx().registry().op(anchor).map(|def| def.parents) {
        Some(&[holder]) if holder != parent.name() => holder,
        _ => anchor,
    }
}
