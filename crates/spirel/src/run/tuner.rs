//! Finds the quickest schedules on the user's own device.
//!
//! The compiler lists the schedules of each kernel from the likeliest on. A round runs the whole program with
//! the next of each, and its profile times them all at once, on the program's own data and shapes.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use spirel_program::Catalog;

use super::{Argument, Device, Progress, Runner, Timing, compiler};
use crate::{Compiler, Error, ErrorKind, Module, Result, Tuning};

/// The runs of a round. The first is not timed, as a driver may compile during it.
const RUNS: NonZeroUsize = NonZeroUsize::new(6).unwrap();
const TIMED_RUNS: NonZeroUsize = NonZeroUsize::new(5).unwrap();
/// A kernel with less of the time than this keeps its schedule.
const LEAST_SHARE: f64 = 0.005;
/// A smaller gain may be noise.
const LEAST_GAIN: f64 = 0.03;

/// Tries the schedules of a program's kernels within a budget of time.
///
/// ```no_run
/// use spirel::run::{Argument, Tuner};
/// use spirel::{Compiler, Module};
///
/// let module = Module::open("model.mlir")?;
/// let tuned = Tuner::new().tune(&module, "main", &[Argument::Zeros])?;
/// let program = Compiler::new().tuning(tuned.tuning).program(module)?;
/// # Ok::<(), spirel::Error>(())
/// ```
#[derive(Clone)]
pub struct Tuner<'a> {
    compiler: Compiler,
    device: Device,
    budget: Duration,
    check: bool,
    on_progress: Option<&'a (dyn Fn(Progress) + Sync)>,
}

/// What a [`Tuner`] has found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// The winners, and what the compiler's own tuning had for other kernels.
    pub tuning: Tuning,
    /// How many schedules were timed.
    pub tried: usize,
    /// How many the budget left out.
    pub untried: usize,
    /// The time of all launches of one call, with the usual schedules.
    pub before: Duration,
    /// The same with the winners.
    pub after: Duration,
}

/// The kernels that have one key.
#[derive(Default)]
struct Group {
    kernels: Vec<String>,
    schedules: Vec<String>,
    /// Of one call, for each schedule that has been tried.
    times: Vec<Duration>,
}

type Groups = BTreeMap<String, Group>;

impl Default for Tuner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Tuner<'a> {
    /// A tuner for [`Device::Any`] with a budget of one minute.
    pub fn new() -> Self {
        Self {
            compiler: Compiler::new(),
            device: Device::Any,
            budget: Duration::from_secs(60),
            check: false,
            on_progress: None,
        }
    }

    /// How to compile the kernels.
    #[must_use]
    pub fn compiler(self, compiler: Compiler) -> Self {
        Self { compiler, ..self }
    }

    /// Where they are timed. The interpreter has no schedules.
    #[must_use]
    pub fn device(self, device: Device) -> Self {
        Self { device, ..self }
    }

    /// No round starts that is unlikely to end within this time, but the first always runs.
    #[must_use]
    pub fn budget(self, budget: Duration) -> Self {
        Self { budget, ..self }
    }

    /// Has each round [checked](Runner::check) against the interpreter.
    #[must_use]
    pub fn check(self, check: bool) -> Self {
        Self { check, ..self }
    }

    /// Is told of each round.
    #[must_use]
    pub fn on_progress(self, on_progress: &'a (dyn Fn(Progress) + Sync)) -> Self {
        Self { on_progress: Some(on_progress), ..self }
    }

    /// Tunes the kernels that the host function `name` launches for these arguments.
    pub fn tune(&self, module: &Module, name: &str, arguments: &[Argument]) -> Result<Tuned> {
        let start = Instant::now();
        let (device, mut groups) = self.list_schedules(module)?;
        let mut runner =
            Runner::new().device(self.device).check(self.check).repeat(RUNS).timed_runs(TIMED_RUNS);
        let mut time = |groups: &Groups, choose: &dyn Fn(&Group) -> usize| {
            let schedules = groups
                .iter()
                .map(|(key, group)| (key.clone(), group.schedules[choose(group)].clone()));
            let tuning = Tuning { schedules: schedules.collect(), ..Tuning::default() };
            runner = std::mem::take(&mut runner).compiler(self.compiler.clone().tuning(tuning));
            Ok::<_, Error>(runner.call(module.clone(), name, arguments)?.timings)
        };

        let usual = time(&groups, &|_| 0)?;
        let before: Duration = usual.iter().map(Timing::per_run).sum();
        for group in groups.values_mut() {
            group.times.push(group.time_in(&usual));
        }
        groups.retain(|_, group| group.times[0] > before.mul_f64(LEAST_SHARE));

        let total = groups.values().map(|group| group.schedules.len()).max().unwrap_or(0);
        for round in 1..total {
            self.on_progress.inspect(|report| report(Progress::Tuning { done: round, total }));
            // There must be time for this round, and for the two that confirm the winners.
            if start.elapsed().div_f64(round as f64).saturating_mul(round as u32 + 3) > self.budget
            {
                break;
            }
            let timings = time(&groups, &|group| {
                if round < group.schedules.len() { round } else { group.winner() }
            })?;
            for group in groups.values_mut().filter(|group| round < group.schedules.len()) {
                group.times.push(group.time_in(&timings));
            }
        }
        let tried = groups.values().map(|group| group.times.len()).sum::<usize>();
        let listed = groups.values().map(|group| group.schedules.len()).sum::<usize>();

        // The best of many times is partly luck, so a winner must beat the usual schedule once more.
        let mut tuned = Tuned {
            tuning: Tuning { device, ..self.compiler.tuning.clone().unwrap_or_default() },
            tried,
            untried: listed - tried,
            before,
            after: before,
        };
        let mut rematch = None;
        if groups.values().any(|group| group.winner() != 0) {
            let timings = [time(&groups, &|_| 0)?, time(&groups, &Group::winner)?];
            tuned.before = timings[0].iter().map(Timing::per_run).sum();
            tuned.after = tuned.before;
            rematch = Some(timings);
        }
        for (key, mut group) in groups {
            let times = rematch.as_ref().map(|both| both.each_ref().map(|it| group.time_in(it)));
            let mut winner = 0;
            if let Some([usual, best]) =
                times.filter(|&[usual, best]| group.winner() != 0 && is_gain(usual, best))
            {
                winner = group.winner();
                tuned.after = tuned.after.saturating_sub(usual - best);
            }
            tuned.tuning.schedules.insert(key, group.schedules.swap_remove(winner));
        }
        Ok(tuned)
    }

    /// The name of the device, and the kernels that the compiler makes for it.
    fn list_schedules(&self, module: &Module) -> Result<(String, Groups)> {
        let refuse = |reason| Error::new(reason).with_kind(ErrorKind::Argument);
        if module.is_program()? {
            return Err(refuse("a compiled program cannot be tuned; tune its source"));
        }
        let device = self.device.for_module(module, &self.compiler).open()?;
        let target =
            device.target().ok_or_else(|| refuse("tuning needs a device, not the interpreter"))?;
        let compiler = self.compiler.clone().tuning(Tuning::default());
        let prepared = compiler::make_kernels(module.clone(), &compiler, &device)?;

        let cx = prepared.ir.cx();
        let mut groups = Groups::new();
        for kernel in Catalog::of(prepared.ir.op()).kernels() {
            let listed =
                kernel.op().attr(spirel_compiler::SCHEDULES).and_then(|list| list.as_array(cx));
            let mut texts =
                listed.into_iter().flatten().filter_map(|text| text.as_str(cx)).map(str::to_owned);
            let Some(key) = texts.next() else { continue };
            let group = groups
                .entry(key)
                .or_insert_with(|| Group { schedules: texts.collect(), ..Group::default() });
            group.kernels.push(kernel.name.to_string());
        }
        groups.retain(|_, group| !group.schedules.is_empty());
        Ok((target.name().to_owned(), groups))
    }
}

impl Group {
    fn time_in(&self, timings: &[Timing]) -> Duration {
        timings
            .iter()
            .filter(|timing| self.kernels.contains(&timing.kernel))
            .map(Timing::per_run)
            .sum()
    }

    /// The number of the quickest schedule so far.
    fn winner(&self) -> usize {
        let best = (0..self.times.len()).min_by_key(|&number| self.times[number]);
        best.filter(|&best| is_gain(self.times[0], self.times[best])).unwrap_or(0)
    }
}

fn is_gain(usual: Duration, other: Duration) -> bool {
    other < usual.mul_f64(1.0 - LEAST_GAIN)
}

impl std::fmt::Debug for Tuner<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Tuner")
            .field("compiler", &self.compiler)
            .field("device", &self.device)
            .field("budget", &self.budget)
            .finish_non_exhaustive()
    }
}
