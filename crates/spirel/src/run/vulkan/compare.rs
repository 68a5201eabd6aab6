//! Comparing what a kernel leaves on the device with what it leaves in the interpreter.

use spirel_dialects::memref;
use spirel_interp::{Element, Launch, Machine, Number, Side, View};
use spirel_ir::{Diagnostic, FloatKind, Result};

use crate::run::marshal::name_of;

/// The numbers that the interpreter leaves in each memref argument.
pub(super) struct Expected(Vec<(usize, Element, Vec<i64>)>);

/// Whether the kernel looks at the old value of an atomic, which depends on the order of threads.
pub(super) fn depends_on_order(launch: &Launch) -> bool {
    let mut depends = false;
    launch.kernel.walk_deep(&mut |op| {
        let is_exchange =
            op.cast::<memref::AtomicRMW>().is_some_and(|atomic| atomic.kind().combiner().is_none());
        depends |= is_exchange
            || matches!(op.kind(), memref::AtomicRMW::KIND | memref::GenericAtomicRMW::KIND)
                && op.is_used();
    });
    depends
}

impl Expected {
    /// Runs the kernel in the interpreter, in silence, and then undoes what it wrote.
    pub fn interpret<'a>(machine: &mut Machine<'a>, launch: &Launch<'a>) -> Result<Self> {
        let cx = launch.kernel.cx();
        let fail = |message: String| launch.loc.error(message);
        let types = launch.kernel.signature().map_or(&[][..], |signature| &signature.inputs);
        let element = |(position, ty): (usize, &spirel_ir::Type)| {
            Some((position, Element::of(cx, ty.as_memref(cx)?.element, Side::Kernel)?))
        };
        let memrefs: Vec<_> = types.iter().enumerate().filter_map(element).collect();
        let snapshot = |machine: &mut Machine| {
            let read = |&(position, element): &(usize, Element)| {
                Ok((
                    position,
                    element,
                    machine.memory.gather(View(&launch.arguments[position]), element)?,
                ))
            };
            memrefs.iter().map(read).collect::<Result<Vec<_>, String>>().map_err(fail)
        };
        let before = snapshot(machine)?;
        let output = std::mem::replace(&mut machine.output, Box::new(std::io::sink()));
        machine.interpret(launch)?;
        machine.output = output;
        let after = snapshot(machine)?;
        for (position, element, numbers) in before {
            machine
                .memory
                .scatter(View(&launch.arguments[position]), element, numbers)
                .map_err(fail)?;
        }
        Ok(Self(after))
    }

    /// Fails if the memrefs now hold anything else, beyond rounding.
    pub fn compare(&self, machine: &mut Machine, launch: &Launch) -> Result {
        for (position, element, expected) in &self.0 {
            let view = View(&launch.arguments[*position]);
            let found = machine
                .memory
                .gather(view, *element)
                .map_err(|message| launch.loc.error(message))?;
            let agree = tolerance(element.number, expected);
            let mut differing = (0..found.len()).filter(|&at| !agree(found[at], expected[at]));
            if let Some(at) = differing.next() {
                return Err(difference(
                    launch,
                    *position,
                    *element,
                    at,
                    [found[at], expected[at]],
                    differing.count() + 1,
                ));
            }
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
    move |found, expected| {
        let a = number.decode(found);
        let b = number.decode(expected);
        let is_near = b.is_finite() && (a - b).abs() <= share * b.abs().max(mean);
        found == expected || number.float.is_some() && (is_near || a.is_nan() && b.is_nan())
    }
}

fn difference(
    launch: &Launch,
    position: usize,
    element: Element,
    at: usize,
    values: [i64; 2],
    count: usize,
) -> Diagnostic {
    let mut rest = (at / element.lanes) as i64;
    let mut index = View(&launch.arguments[position]).sizes().to_vec();
    for size in index.iter_mut().rev() {
        (*size, rest) = (rest % *size, rest / *size);
    }
    index.extend((element.lanes > 1).then_some((at % element.lanes) as i64));
    let show = |bits: i64| {
        element
            .number
            .float
            .map_or(bits.to_string(), |_| format!("{:?}", element.number.decode(bits)))
    };
    let [device, interpreter] = values.map(show);
    let name = name_of(launch.kernel);
    launch.loc.error(format!(
        "results differ: argument {position} of @{name} holds {device} at {index:?} on the device, but {interpreter} in the interpreter ({count} such in all)"
    ))
}
