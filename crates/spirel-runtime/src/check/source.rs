//! Comparing a whole run on a device with a run of the source as it is written.
//!
//! Nothing tracks which numbers are undefined, or how much the order of a sum matters. If the two
//! runs differ, the source runs again with those things changed, and what changes is excused.

use std::io;

use rustc_hash::FxHashSet;
use spirel_dialects::gpu;
use spirel_interp::{Element, Number, Printed, Side, Variation};
use spirel_ir::{Loc, OpRef, Type};

use super::{Sample, Trial, depends_on_order, index_of};
use crate::{DeviceArray, Entry, Error, Monitor, Outputs, Program, Result, input_types, name_of};

/// Fills for undefined memory. As floats they are very large, NaN and very small; as integers
/// large, -1 and even.
const FILLS: [u8; 3] = [0x7F, 0xFF, 0xFE];

/// Runs a program from the same arguments each time.
pub type Run<'r> = &'r dyn Fn(&Program, &mut Monitor) -> Result<Outputs>;

/// Something that a run has left: a result, an argument, or what an op has printed.
struct Observation {
    name: String,
    loc: Loc,
    shape: Vec<usize>,
    sample: Sample,
}

/// A program that has not been through the compiler, on the interpreter.
struct Source<'s> {
    program: &'s Program,
    entry: Entry<'s>,
    run: Run<'s>,
    subgroup_size: Option<u32>,
}

impl Program {
    /// Does `run`, which starts at `entry`, and judges it by `source`: the module that this
    /// program was made from, on the interpreter.
    pub fn run_checked(
        &self,
        source: &Self,
        entry: Entry,
        run: Run,
        monitor: &mut Monitor,
    ) -> Result<Outputs> {
        let source = Source { program: source, entry, run, subgroup_size: self.subgroup_size() };
        // The source goes first, so that a program with a fault never reaches the device.
        let expected = source.observe(Variation::default(), true)?;

        monitor.trial.printed = Some(Vec::new());
        monitor.trial.written_kernels = Some(kernel_locs(source.program.module()));
        let outputs = run(self, monitor);
        let printed = std::mem::take(&mut monitor.trial).printed;
        let outputs = outputs?;

        if !depends_on_order(source.program.module()) {
            source.compare(&expected, &source.read(&outputs, printed)?)?;
        } else if let Entry::Function(name) = entry {
            monitor.note(format!(
                "@{name} may depend on the order of atomics, so it was not compared with its source"
            ));
        }
        Ok(outputs)
    }
}

fn kernel_locs(module: OpRef) -> FxHashSet<Loc> {
    let mut locs = FxHashSet::default();
    module.walk_deep(&mut |op| {
        if matches!(op.kind(), gpu::Func::KIND | gpu::Launch::KIND) {
            locs.insert(op.loc());
        }
    });
    locs
}

impl Source<'_> {
    /// Runs it in silence.
    fn observe(&self, variation: Variation, checks: bool) -> Result<Vec<Observation>> {
        let mut monitor = Monitor::new(io::sink());
        monitor.checks = checks;
        monitor.trial = Trial {
            variation,
            subgroup_size: self.subgroup_size,
            printed: Some(Vec::new()),
            written_kernels: None,
        };
        self.program.reset_globals();
        let outputs = (self.run)(self.program, &mut monitor)?;
        self.read(&outputs, monitor.trial.printed)
    }

    fn read(&self, outputs: &Outputs, printed: Option<Vec<Printed>>) -> Result<Vec<Observation>> {
        let mut all = Vec::new();
        for Printed { loc, number, numbers } in printed.into_iter().flatten() {
            let name = "what this prints".to_owned();
            let shape = vec![numbers.len()];
            all.push(Observation { name, loc, shape, sample: Sample { number, numbers } });
        }
        self.program.with_entry(self.entry, |function| {
            let name = name_of(function);
            let types = &function.signature().expect("a function has a signature").results;
            for (position, (array, &ty)) in outputs.results.iter().zip(types).enumerate() {
                all.push(Observation::of(
                    format!("result {position} of @{name}"),
                    function,
                    ty,
                    array,
                )?);
            }
            for (&position, array) in &outputs.arguments {
                let ty = input_types(function)[position];
                if !ty.is_tensor(function.cx()) {
                    all.push(Observation::of(
                        format!("argument {position} of @{name}"),
                        function,
                        ty,
                        array,
                    )?);
                }
            }
            Ok(all)
        })
    }

    fn compare(&self, expected: &[Observation], found: &[Observation]) -> Result<()> {
        if first_difference(expected, found, &[], None).is_none() {
            return Ok(());
        }
        // A run that trips over its undefined values says nothing about them.
        let refilled = FILLS.map(|fill| Variation { fill: Some(fill), inflates_sums: false });
        let refilled: Vec<_> = refilled
            .into_iter()
            .filter_map(|variation| self.observe(variation, false).ok())
            .collect();
        let inflated = self.observe(Variation { fill: None, inflates_sums: true }, false).ok();
        first_difference(expected, found, &refilled, inflated.as_deref()).map_or(Ok(()), Err)
    }
}

impl Observation {
    fn of(name: String, function: OpRef, ty: Type, array: &DeviceArray) -> Result<Self> {
        let cx = function.cx();
        // An array holds a float that NumPy lacks as an integer, so the type must tell.
        let element = Element::of(cx, ty.element(cx).unwrap_or(ty), Side::Host);
        let number: Number = element.expect("an array holds it").number;
        let numbers = array.read()?.numbers().map(|bits| number.wrap(bits)).collect();
        let sample = Sample { number, numbers };
        Ok(Self { name, loc: function.loc(), shape: array.shape.clone(), sample })
    }

    fn is_like(&self, other: &Self) -> bool {
        self.shape == other.shape && self.sample.number == other.sample.number
    }

    fn error(&self, difference: String) -> Error {
        Error::execution(format!("results differ: {} {difference}", self.name)).at(self.loc)
    }
}

/// `refilled` and `inflated` are other runs of the source, which may excuse a difference.
fn first_difference(
    expected: &[Observation],
    found: &[Observation],
    refilled: &[Vec<Observation>],
    inflated: Option<&[Observation]>,
) -> Option<Error> {
    for position in 0..expected.len().max(found.len()) {
        let Some(expected) = expected.get(position) else {
            return Some(
                found[position].error("is there on the device, but not in the source".into()),
            );
        };
        let alike =
            |run: &'_ [Observation]| run.get(position).is_some_and(|other| other.is_like(expected));
        // Where undefined values have changed the course of the run, nothing later can be judged.
        if !refilled.iter().all(|run| alike(run)) {
            return None;
        }
        let Some(found) = found.get(position) else {
            return Some(expected.error("is there in the source, but not on the device".into()));
        };
        if !found.is_like(expected) {
            return Some(expected.error(format!(
                "has the shape {:?} on the device, but {:?} in the source, or another type",
                found.shape, expected.shape
            )));
        }

        let wanted = &expected.sample;
        let is_undefined = |at: usize| {
            refilled.iter().any(|run| run[position].sample.numbers[at] != wanted.numbers[at])
        };
        let inflated = inflated.filter(|run| alike(run) && wanted.number.float.is_some());
        let is_rounding = |at: usize| {
            let distance = |other: &Sample| (other.value(at) - wanted.value(at)).abs();
            inflated
                .is_some_and(|run| distance(&found.sample) <= 2.0 * distance(&run[position].sample))
        };
        let mut differing =
            wanted.differences(&found.sample).filter(|&at| !is_undefined(at) && !is_rounding(at));
        if let Some(first) = differing.next() {
            return Some(expected.error(format!(
                "holds {} at {:?} on the device, but {} in the source as written ({} such in all)",
                found.sample.show(first),
                index_of(&expected.shape, first),
                wanted.show(first),
                differing.count() + 1,
            )));
        }
    }
    None
}
