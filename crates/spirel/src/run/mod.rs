//! Running kernels and whole programs, on a Vulkan device or in the built-in interpreter.
//!
//! ```
//! use spirel::run::{Array, Runner};
//!
//! let module = spirel::Module::parse(
//!     "gpu.module @kernels {
//!        gpu.func @scale(%by: f32, %data: memref<4xf32>)
//!            kernel attributes {known_block_size = array<i32: 4, 1, 1>} {
//!          %i = gpu.global_id x
//!          %x = memref.load %data[%i] : memref<4xf32>
//!          %y = arith.mulf %x, %by : f32
//!          memref.store %y, %data[%i] : memref<4xf32>
//!          gpu.return
//!        }
//!      }",
//! )?;
//! let data = Array::from_slice(&[4], &[1.0f32, 2.0, 3.0, 4.0])?;
//! let outcome = Runner::new().launch(module, [1, 1, 1], &[2.0.into(), data.into()])?;
//! assert_eq!(outcome.arguments[&1].to_vec::<f32>()?, [2.0, 4.0, 6.0, 8.0]);
//! # Ok::<(), spirel::Error>(())
//! ```

mod array;
mod marshal;
mod picture;
mod session;
mod vulkan;

use std::collections::BTreeMap;
use std::io::Write;
use std::num::NonZeroUsize;
use std::time::Duration;

use spirel_ir::Diagnostic;

pub use self::array::{Argument, Array, Primitive, Scalar};
use crate::{Compiler, Error, Module, Result};

/// Runs kernels and host functions. It keeps its device open from one run to the next.
pub struct Runner<'a> {
    settings: Settings,
    output: Option<&'a mut dyn Write>,
}

#[derive(Debug, Default)]
struct Settings {
    compiler: Compiler,
    device: Device,
    open: vulkan::OpenDevices,
    check: bool,
    repeat: Option<NonZeroUsize>,
    specialization: BTreeMap<u32, String>,
}

/// Where kernels run. Host code always runs in the interpreter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Device {
    /// The first Vulkan device. Without one it is the interpreter, and [`Outcome::notes`] says so.
    #[default]
    Any,
    /// The Vulkan device at this position in [`devices`].
    Vulkan(usize),
    /// The built-in interpreter.
    Interpreter,
}

/// A Vulkan device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// The name that its driver gives it.
    pub name: String,
    /// Such as `discrete GPU` or `CPU`.
    pub kind: &'static str,
    /// The major and the minor number of its version of Vulkan.
    pub version: (u32, u32),
    /// The threads in a subgroup.
    pub subgroup_size: u32,
}

/// What a run has left.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The contents of each memref argument afterwards, by its position.
    pub arguments: BTreeMap<usize, Array>,
    /// The results of a host function. A number is an array with no axes.
    pub results: Vec<Array>,
    /// One for each kernel that ran, in the order of their first launches.
    pub timings: Vec<Timing>,
    /// What the user should know about how it ran, a sentence each.
    pub notes: Vec<String>,
}

/// How long the launches of a kernel took: by the device's clock, or in the interpreter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Timing {
    /// The kernel's name.
    pub kernel: String,
    /// One for each launch, in order.
    pub launches: Vec<Duration>,
}

/// An error that may still have to be placed in the module's source.
enum Failure {
    At(Diagnostic),
    Placed(Error),
}

/// The Vulkan devices of this machine, the most capable first. Without any, the error says why.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    vulkan::devices()
}

impl Default for Runner<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> Runner<'a> {
    /// A runner for [`Device::Any`] that drops what programs print.
    pub fn new() -> Self {
        Self { settings: Settings::default(), output: None }
    }

    /// How to compile the kernels. Its [`Compiler::kernel`] is the one that [`Self::launch`] runs.
    #[must_use]
    pub fn compiler(mut self, compiler: Compiler) -> Self {
        self.settings.compiler = compiler;
        self
    }

    /// Where kernels run.
    #[must_use]
    pub fn device(mut self, device: Device) -> Self {
        self.settings.device = device;
        self.settings.open.close();
        self
    }

    /// Runs each kernel in the interpreter first, and fails on a data race, a read of
    /// uninitialized workgroup memory, a divergent barrier, an out-of-bounds access, or results that
    /// differ from the device's by more than rounding.
    #[must_use]
    pub fn check(mut self, check: bool) -> Self {
        self.settings.check = check;
        self
    }

    /// Runs this many times from the same arguments, for [`Outcome::timings`]. Only the first
    /// run prints, is checked and gives results.
    #[must_use]
    pub fn repeat(mut self, times: NonZeroUsize) -> Self {
        self.settings.repeat = Some(times);
        self
    }

    /// Sets the specialization constant `id` to a number, `true` or `false`.
    #[must_use]
    pub fn specialize(mut self, id: u32, value: impl ToString) -> Self {
        self.settings.specialization.insert(id, value.to_string());
        self
    }

    /// Where the program's own printing goes.
    #[must_use]
    pub fn print_to(self, output: &'a mut dyn Write) -> Self {
        Self { output: Some(output), ..self }
    }

    /// Launches one kernel of `module` on a grid of workgroups. For a hand-written
    /// `spirv.module`, argument K is binding K.
    pub fn launch(
        &mut self,
        module: Module,
        groups: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Outcome> {
        self.run(|settings, output| session::launch(settings, module, groups, arguments, output))
    }

    /// Launches an entry point of a valid SPIR-V binary on Vulkan. Argument K is binding K, or the
    /// Kth binding if there are several sets, and scalar push constants take the last arguments.
    pub fn launch_binary(
        &mut self,
        words: &[u32],
        groups: [u32; 3],
        arguments: &[Argument],
    ) -> Result<Outcome> {
        self.run(|settings, output| {
            let entry = settings.compiler.kernel.as_deref();
            vulkan::launch_binary(settings, words, entry, groups, arguments, output)
        })
    }

    /// Runs the host function `name`. Its launches, parallel loops and linalg ops go to the device.
    pub fn call(&mut self, module: Module, name: &str, arguments: &[Argument]) -> Result<Outcome> {
        self.run(|settings, output| session::call(settings, module, name, arguments, output))
    }

    fn run(
        &mut self,
        work: impl FnOnce(&Settings, &mut dyn Write) -> Result<Outcome>,
    ) -> Result<Outcome> {
        let mut sink = std::io::sink();
        // A device that has failed may be lost for good.
        work(&self.settings, self.output.as_deref_mut().unwrap_or(&mut sink))
            .inspect_err(|_| self.settings.open.close())
    }
}

impl std::fmt::Debug for Runner<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_tuple("Runner").field(&self.settings).finish_non_exhaustive()
    }
}

impl Timing {
    /// The middle one of the times.
    pub fn median(&self) -> Duration {
        let mut times = self.launches.clone();
        times.sort_unstable();
        times.get(times.len() / 2).copied().unwrap_or_default()
    }
}

impl Settings {
    fn runs(&self) -> usize {
        self.repeat.map_or(1, NonZeroUsize::get)
    }
}

impl Outcome {
    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    fn record(&mut self, kernel: &str, time: Duration) {
        match self.timings.iter_mut().find(|timing| timing.kernel == kernel) {
            Some(timing) => timing.launches.push(time),
            None => self.timings.push(Timing { kernel: kernel.to_owned(), launches: vec![time] }),
        }
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::At(diagnostic)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Placed(error)
    }
}
