//! Comparing what a kernel leaves on the device with what it leaves in the interpreter.

use std::io;

use spirel_interp::{Element, Launch, Machine, Memory, Side, View};

use super::{Sample, index_of};
use crate::kernels::Kernels;
use crate::{Error, Result, input_types, name_of};

/// What the interpreter leaves in the memref arguments of a launch.
pub(crate) struct Expected(Vec<Snapshot>);

/// The numbers of one memref argument.
struct Snapshot {
    position: usize,
    element: Element,
    sample: Sample,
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
        all.push(Snapshot {
            position,
            element,
            sample: Sample { number: element.number, numbers },
        });
    }
    Ok(all)
}

impl Expected {
    /// Runs the kernel in the interpreter, in silence, and then undoes what it wrote.
    pub fn interpret<'a>(
        kernels: &Kernels<'a>,
        machine: &mut Machine<'a>,
        launch: &Launch<'a>,
    ) -> Result<Self> {
        let before = snapshots(&mut machine.memory, launch)?;
        kernels.interpret(launch, machine, &mut io::sink())?;
        let memory = &mut machine.memory;
        let after = snapshots(memory, launch)?;
        for (old, new) in before.into_iter().zip(&after) {
            // A buffer that is left alone keeps its mirrors, and a constant is not copied.
            if old.sample != new.sample {
                memory
                    .scatter(View(&launch.arguments[old.position]), old.element, old.sample.numbers)
                    .map_err(|message| Error::of_memory(memory, message).at(launch.loc))?;
            }
        }
        Ok(Self(after))
    }

    /// Fails if the memrefs now hold anything else, beyond rounding.
    pub fn compare(&self, memory: &mut Memory, launch: &Launch) -> Result<()> {
        for (found, expected) in snapshots(memory, launch)?.iter().zip(&self.0) {
            let mut differing = expected.sample.differences(&found.sample);
            let Some(first) = differing.next() else { continue };
            let message = format!(
                "results differ: argument {} of @{} holds {} at {:?} on the device, but {} in the interpreter ({} such in all)",
                found.position,
                name_of(launch.kernel),
                found.sample.show(first),
                found.index_of(first, launch),
                expected.sample.show(first),
                differing.count() + 1,
            );
            return Err(Error::execution(message).at(launch.loc));
        }
        Ok(())
    }
}

impl Snapshot {
    /// The indices of the number at `at`, and last its lane if the element has several.
    fn index_of(&self, at: usize, launch: &Launch) -> Vec<usize> {
        let sizes =
            View(&launch.arguments[self.position]).sizes().iter().map(|&size| size as usize);
        let lanes = Some(self.element.lanes).filter(|&lanes| lanes > 1);
        index_of(&sizes.chain(lanes).collect::<Vec<_>>(), at)
    }
}
