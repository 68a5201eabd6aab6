//! Programs and buffers that stay on a device.

use std::fmt;
use std::io::{self, Write};

use spirel_runtime as runtime;

use super::compiler::{self, Scalars};
use super::errors::{Origin, placed, unplaced};
use super::{Argument, Array, ArrayView, Function, OpenDevice, Primitive, Scalar};
use crate::{Compiler, Module, Result};

/// A module that is compiled for one device. Any number of threads may call it at once.
///
/// Its constants are uploaded once. Its other globals keep their values from call to call, and if
/// it has any, its calls take turns.
pub struct Program {
    inner: runtime::Program,
    origin: Origin,
}

/// An array that stays on the device until the host reads it. Clones share its numbers.
///
/// As a memref argument it is updated in place, and as a tensor it is left alone. If one call
/// writes to it while another uses it, what either sees is unspecified.
#[derive(Clone)]
pub struct Buffer(runtime::DeviceArray);

/// An argument of a [`Program`]: a [`Buffer`], a number or a `bool`, or an [`Array`], an
/// [`ArrayView`] or an [`Argument`], which is copied for the call.
pub trait Input: sealed::ToArgument {}

mod sealed {
    pub trait ToArgument {
        fn to_argument(&self) -> spirel_runtime::Argument<'_>;
    }
}

impl OpenDevice {
    /// Compiles `module` for this device, unless `compiler` or the module names a target.
    ///
    /// What [`Compiler::program`] has made is taken as it is, and is an error if the device lacks
    /// what it needs.
    ///
    /// The driver builds the kernels that host code launches now, on all cores, and any other at its
    /// first launch. A kernel whose workgroup size only a launch tells is compiled then too, once
    /// for each size.
    pub fn load(&self, module: Module, compiler: &Compiler) -> Result<Program> {
        let module = compiler::prepare(module, compiler, self)?;
        let (inner, origin) = compiler::program(module, compiler, self, Scalars::Pushed);
        inner
            .prepare_all(compiler::chosen_kernel(compiler))
            .map_err(|error| placed(error, &origin))?;
        Ok(Program { inner, origin })
    }

    /// Copies `array` to the device.
    pub fn upload(&self, array: &Array) -> Result<Buffer> {
        self.upload_view(ArrayView(array.to_runtime()))
    }

    /// The same for numbers that are borrowed.
    pub fn upload_view(&self, view: ArrayView) -> Result<Buffer> {
        runtime::DeviceArray::upload(&*self.inner, &view.0).map(Buffer).map_err(unplaced)
    }
}

impl Program {
    /// Its host functions, in the order of the source.
    pub fn functions(&self) -> Vec<Function> {
        let describe = |(name, memrefs): (&str, _)| Function { name: name.to_owned(), memrefs };
        self.inner.functions().into_iter().map(describe).collect()
    }

    /// Runs the host function `name`, and returns its results; a number is an array with no axes.
    ///
    /// It returns once the work is submitted, and [`Buffer::read`] waits for that. No result shares
    /// its numbers with an argument, a global or another result. What it prints is dropped.
    pub fn call(&self, name: &str, arguments: &[&dyn Input]) -> Result<Vec<Buffer>> {
        self.call_printing(name, arguments, &mut io::sink())
    }

    /// The same, and what the program prints goes to `output`.
    pub fn call_printing(
        &self,
        name: &str,
        arguments: &[&dyn Input],
        output: &mut dyn Write,
    ) -> Result<Vec<Buffer>> {
        let mut monitor = runtime::Monitor::new(output);
        let outputs = self
            .inner
            .call(name, &to_runtime(arguments), &mut monitor)
            .map_err(|error| placed(error, &self.origin))?;
        Ok(outputs.results.into_iter().map(Buffer).collect())
    }

    /// Launches the kernel `name` or `module::name` on a grid of workgroups, and does not wait.
    pub fn launch(&self, name: &str, groups: [u32; 3], arguments: &[&dyn Input]) -> Result<()> {
        let mut monitor = runtime::Monitor::new(io::sink());
        self.inner
            .launch(Some(name), groups, &to_runtime(arguments), &mut monitor)
            .map_err(|error| placed(error, &self.origin))?;
        Ok(())
    }
}

fn to_runtime<'a>(arguments: &[&'a dyn Input]) -> Vec<runtime::Argument<'a>> {
    arguments.iter().map(|&argument| argument.to_argument()).collect()
}

impl fmt::Debug for Program {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Program").field("name", &self.origin.source.name()).finish_non_exhaustive()
    }
}

impl Buffer {
    /// Waits for the calls that write to it, and copies it to the host.
    pub fn read(&self) -> Result<Array> {
        self.0.read().map(Array::from_runtime).map_err(unplaced)
    }

    /// The same into `bytes`, which must be as many as its numbers take.
    pub fn read_into(&self, bytes: &mut [u8]) -> Result<()> {
        self.0.read_into(bytes).map_err(unplaced)
    }

    /// Whether a call may have written to it since it was uploaded.
    pub fn has_changed(&self) -> bool {
        self.0.has_changed()
    }

    /// The type of its numbers.
    pub fn scalar(&self) -> Scalar {
        Scalar::from_runtime(self.0.scalar)
    }

    /// Its sizes, outermost first; empty for one number.
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Buffer")
            .field("scalar", &self.scalar())
            .field("shape", &self.shape())
            .finish()
    }
}

impl Input for Buffer {}

impl sealed::ToArgument for Buffer {
    fn to_argument(&self) -> runtime::Argument<'_> {
        runtime::Argument::Resident(&self.0)
    }
}

impl Input for Array {}

impl sealed::ToArgument for Array {
    fn to_argument(&self) -> runtime::Argument<'_> {
        runtime::Argument::Array(self.to_runtime())
    }
}

impl Input for ArrayView<'_> {}

impl sealed::ToArgument for ArrayView<'_> {
    fn to_argument(&self) -> runtime::Argument<'_> {
        runtime::Argument::Array(self.0.borrowed())
    }
}

impl Input for Argument {}

impl sealed::ToArgument for Argument {
    fn to_argument(&self) -> runtime::Argument<'_> {
        self.to_runtime()
    }
}

impl<T: Primitive> Input for T {}

impl<T: Primitive> sealed::ToArgument for T {
    fn to_argument(&self) -> runtime::Argument<'_> {
        runtime::Argument::Literal(self.to_string().into())
    }
}

impl Input for bool {}

impl sealed::ToArgument for bool {
    fn to_argument(&self) -> runtime::Argument<'_> {
        runtime::Argument::Literal(self.to_string().into())
    }
}
