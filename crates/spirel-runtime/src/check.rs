//! Comparing what a kernel leaves on the device with what it leaves in the interpreter.

use std::io;

use spirel_dialects::memref;
use spirel_interp::{Element, Launch, Machine, Memory, Number, Side, View};
use spirel_ir::{FloatKind, OpRef};

use crate::{Error, Result, input_types, name_of};

/// What the interpreter leaves in the memref arguments of a launch.
pub(crate) struct Expected(Vec<Snapshot>);

/// The numbers of one memref argument.
struct Snapshot {
    position: usize,
    element: Element,
    numbers: Vec<i64>,
}

/// Whether the kernel looks at the old value of an atomic, which depends on the order of threads.
pub(crate) fn depends_on_order(kernel: OpRef) -> bool {
    let mut depends = false;
    kernel.walk_deep(&mut |op| {
        let is_atomic =
            matches!(op.kind(), memref::AtomicRMW::KIND | memref::GenericAtomicRMW::KIND);
        // An exchange leaves the value of whichever thread comes last.
        let is_exchange =
            op.cast::<memref::AtomicRMW>().is_some_and(|atomic| atomic.kind().combiner().is_none());
        depends |= is_exchange || is_atomic && op.is_used();
    });
    depends
}

fn snapshots(memory: &mut Memory, launch: &Launch) -> Result<Vec<Snapshot>> {
    let cx = launch.kernel.cx();
    let mut all = Vec::new();
    for (position, ty) in input_types(launch.kernel).iter().enumerate() {
        let element = ty.as_memref(cx).and_then(|ty| Element::of(cx, ty.element, Side::Kernel));
        let Some(element) = element else { continue };
        let numbers = memory
            .gather(View(&launch.arguments[position]), element)
            .map_err(|message| Error::of_memory(memory, message).at(launch.loc))?;
        all.push(Snapshot { position, element, numbers });
    }
    Ok(all)
}

impl Expected {
    /// Runs the kernel in the interpreter, in silence, and then undoes what it wrote.
    pub fn interpret<'a>(machine: &mut Machine<'a>, launch: &Launch<'a>) -> Result<Self> {
        let before = snapshots(&mut machine.memory, launch)?;
        let interpreted = machine.interpret(launch, &mut io::sink());
        let memory = &mut machine.memory;
        interpreted.map_err(|diagnostic| Error::of_machine(memory, diagnostic))?;
        let after = snapshots(memory, launch)?;
        for (old, new) in before.into_iter().zip(&after) {
            // A buffer that is left alone keeps its mirrors, and a constant is not copied.
            if old.numbers != new.numbers {
                memory
                    .scatter(View(&launch.arguments[old.position]), old.element, old.numbers)
                    .map_err(|message| Error::of_memory(memory, message).at(launch.loc))?;
            }
        }
        Ok(Self(after))
    }

    /// Fails if the memrefs now hold anything else, beyond rounding.
    pub fn compare(&self, memory: &mut Memory, launch: &Launch) -> Result<()> {
        for (found, expected) in snapshots(memory, launch)?.iter().zip(&self.0) {
            let agree = tolerance(expected.element.number, &expected.numbers);
            let mut differing = (0..found.numbers.len())
                .filter(|&at| !agree(found.numbers[at], expected.numbers[at]));
            let Some(first) = differing.next() else { continue };
            let message = format!(
                "results differ: argument {} of @{} holds {} at {:?} on the device, but {} in the interpreter ({} such in all)",
                found.position,
                name_of(launch.kernel),
                found.show(first),
                found.index_of(first, launch),
                expected.show(first),
                differing.count() + 1,
            );
            return Err(Error::execution(message).at(launch.loc));
        }
        Ok(())
    }
}

/// Floats agree in a little under half their digits, counted from the larger of the number and the
/// mean magnitude of `expected`, since a sum that cancels has lost its own digits.
fn tolerance(number: Number, expected: &[i64]) -> impl Fn(i64, i64) -> bool + use<> {
    let magnitudes =
        expected.iter().map(|&bits| number.decode(bits).abs()).filter(|x| x.is_finite());
    let mean = magnitudes.map(|x| x / expected.len() as f64).sum::<f64>();
    let share = 4.0 * 0.5_f64.powi(number.float.map_or(0, FloatKind::precision) as i32).sqrt();
    move |found_bits, expected_bits| {
        let found = number.decode(found_bits);
        let expected = number.decode(expected_bits);
        let is_near =
            expected.is_finite() && (found - expected).abs() <= share * expected.abs().max(mean);
        let are_nan = found.is_nan() && expected.is_nan();
        found_bits == expected_bits || number.float.is_some() && (is_near || are_nan)
    }
}

impl Snapshot {
    fn show(&self, at: usize) -> String {
        let number = self.element.number;
        match number.float {
            Some(_) => format!("{:?}", number.decode(self.numbers[at])),
            None => self.numbers[at].to_string(),
        }
    }

    /// The indices of the number at `at`, and last its lane if the element has several.
    fn index_of(&self, at: usize, launch: &Launch) -> Vec<i64> {
        let lanes = self.element.lanes;
        let sizes = View(&launch.arguments[self.position]).sizes();
        let mut index = vec![0; sizes.len()];
        let mut rest = (at / lanes) as i64;
        for (index, size) in index.iter_mut().zip(sizes).rev() {
            *index = rest % size;
            rest /= size;
        }
        if lanes > 1 {
            index.push((at % lanes) as i64);
        }
        index
    }
}
