//! What one call of a program does, for a host with a Vulkan layer of its own.
//!
//! The host creates the [buffers](LaunchPlan::buffers) and a pipeline for each
//! [kernel](LaunchPlan::kernels), runs the [setup](LaunchPlan::setup), and records
//! the [steps](LaunchPlan::steps) once. For each call it
//! fills the buffers that need it, runs the steps, and looks at the [checks](LaunchPlan::checks)
//! before it trusts the [results](LaunchPlan::results).
//!
//! ```
//! use spirel::run::Array;
//! use spirel::run::plan::{LaunchPlan, Step};
//! use spirel::{Compiler, Module};
//!
//! let module = Module::parse(
//!     "func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
//!        %y = math.exp %x : tensor<?xf32>
//!        return %y : tensor<?xf32>
//!      }",
//! )?;
//! let program = Compiler::new().program(module)?;
//! let example = Array::from_slice(&[1000], &[0.0_f32; 1000])?;
//! let plan = LaunchPlan::new(program, "main", &[example.into()])?;
//! assert!(matches!(plan.steps[..], [Step::Dispatch(_)]));
//! assert_eq!(plan.results[0].shape, [1000]);
//! # Ok::<(), spirel::Error>(())
//! ```

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use spirel_runtime as runtime;

use super::compiler::{self, Scalars};
use super::errors::placed;
use super::{Argument, OpenDevice, Scalar};
use crate::{Compiler, Error, ErrorKind, Module, Result};

/// The buffers and commands of one call, for arguments of certain shapes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LaunchPlan {
    /// Those that the steps dispatch.
    pub kernels: Vec<Kernel>,
    /// All that the steps use.
    pub buffers: Vec<Storage>,
    /// Steps that fold and pack constants. They run once, before the first call.
    pub setup: Vec<Step>,
    /// In order. One needs a barrier before it if it uses bytes that an earlier one writes, or
    /// writes bytes that an earlier one uses.
    pub steps: Vec<Step>,
    /// The assertions of the kernels, to be looked at once all steps have run.
    pub checks: Vec<Check>,
    /// The results of the function.
    pub results: Vec<Output>,
    /// The threads in a subgroup, if the kernels count on their number.
    pub subgroup_size: Option<u32>,
}

/// A SPIR-V binary, and its entry point.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Kernel {
    /// The binary, as Vulkan takes it.
    pub words: Vec<u32>,
    /// The entry point's name, workgroup size and arguments.
    pub reflection: crate::reflect::Kernel,
    /// The names of the SPIR-V capabilities that the device must have.
    pub capabilities: Vec<String>,
    /// The same for SPIR-V extensions.
    pub extensions: Vec<String>,
    /// The same, with the features and extensions of Vulkan to enable for them.
    pub requirements: crate::reflect::Requirements,
}

/// One storage buffer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Storage {
    /// Its size: a multiple of 4, and not 0.
    pub bytes: usize,
    /// What it must hold before the first step.
    pub contents: Contents,
    /// Whether one of [`LaunchPlan::steps`] may write to it. Then it needs its contents anew for each call.
    pub is_written: bool,
}

/// What a buffer starts with.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Contents {
    /// Anything.
    Undefined,
    /// Zeros.
    Zeros,
    /// The numbers of the argument at this position, in row-major order.
    Argument(usize),
    /// Weights, or other bytes that are the same for each call.
    Constant(Constant),
}

/// Bytes that may still be in the program's file.
#[derive(Clone, Debug)]
pub struct Constant {
    blob: spirel_ir::Blob,
    range: Range<usize>,
}

/// One command.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// `vkCmdDispatch`.
    Dispatch(Dispatch),
    /// `vkCmdCopyBuffer`, between two slices of one length.
    Copy {
        /// What is written.
        to: Slice,
        /// What is read.
        from: Slice,
    },
}

/// One launch of a kernel.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dispatch {
    /// A position in [`LaunchPlan::kernels`].
    pub kernel: usize,
    /// The workgroups along x, y and z.
    pub groups: [u32; 3],
    /// One for each descriptor that the kernel uses.
    pub bindings: Vec<Binding>,
    /// All their bytes; none if the kernel takes none.
    pub push_constants: Vec<u8>,
}

/// A descriptor of a storage buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Binding {
    /// The number of its set.
    pub set: u32,
    /// Its number in that set.
    pub binding: u32,
    /// It starts at a multiple of 256 bytes, and its length is a multiple of 4, and not 0.
    pub slice: Slice,
    /// Whether the kernel may write to it.
    pub is_written: bool,
}

/// Some bytes of a buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slice {
    /// A position in [`LaunchPlan::buffers`].
    pub buffer: usize,
    /// Where it lies in that.
    pub bytes: Range<usize>,
}

/// A buffer of one 32-bit number, which stays 0 unless an assertion fails.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Check {
    /// A position in [`LaunchPlan::buffers`].
    pub buffer: usize,
    /// The message of the assertion that each number stands for.
    pub failures: BTreeMap<u32, String>,
}

/// A result, which lies at the start of its buffer in row-major order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Output {
    /// A position in [`LaunchPlan::buffers`].
    pub buffer: usize,
    /// The type of its numbers.
    pub scalar: Scalar,
    /// Its sizes, outermost first.
    pub shape: Vec<usize>,
}

impl LaunchPlan {
    /// The plan of the function `name` in what [`Compiler::program`] has made. It needs no device.
    ///
    /// A memref or a tensor takes an [`Argument::Array`], of which only the type and the shape
    /// matter. A number becomes part of the plan. There is no plan if host code needs what a kernel
    /// computes or an argument holds, or if the program has images or a global that can change.
    pub fn new(program: Module, name: &str, arguments: &[Argument]) -> Result<Self> {
        let header = spirel_program::Header::of(program.ir.op())
            .map_err(|error| program.error(&error).with_kind(ErrorKind::Parse))?;
        let Some(header) = header else {
            let error =
                Error::new("only a compiled program has a plan; `Compiler::program` makes one");
            return Err(error.with_kind(ErrorKind::Argument));
        };
        let recorder = Arc::new(Mutex::new(Recorder(Self {
            kernels: Vec::new(),
            buffers: Vec::new(),
            setup: Vec::new(),
            steps: Vec::new(),
            checks: Vec::new(),
            results: Vec::new(),
            subgroup_size: header.subgroup_size,
        })));
        let (ir, kernels, origin) =
            compiler::split(program, &Compiler::new(), &OpenDevice::interpreter(), Scalars::Pushed);
        let arguments: Vec<_> = arguments.iter().map(Argument::to_runtime).collect();
        runtime::record_plan(ir, kernels, name, &arguments, &recorder)
            .map_err(|error| placed(error, &origin))?;
        let recorder = Arc::into_inner(recorder).expect("the program has been dropped");
        Ok(recorder.into_inner().expect("no thread has panicked").0)
    }
}

impl Constant {
    /// How many bytes it has. Its buffer may have up to 4 more, which can hold anything.
    pub fn size(&self) -> usize {
        self.range.len()
    }

    /// Copies it to the start of `buffer`, such as mapped memory. Panics if that is too short.
    pub fn copy_to(&self, buffer: &mut [u8]) {
        self.blob.read(self.range.start, &mut buffer[..self.size()]);
    }
}

struct Recorder(LaunchPlan);

/// A shader may reach the last bytes through a whole word, and nothing in Vulkan can be empty.
fn padded(bytes: usize) -> usize {
    bytes.max(1).next_multiple_of(4)
}

fn slice(part: runtime::PlannedPart) -> Slice {
    Slice { buffer: part.buffer, bytes: part.bytes }
}

impl runtime::Recorder for Recorder {
    fn add_kernel(&mut self, binary: runtime::Binary) -> usize {
        let required = binary.shader.requirements;
        self.0.kernels.push(Kernel {
            words: binary.shader.words,
            reflection: binary.reflection,
            requirements: spirel_words::describe::requirements(&required),
            capabilities: required.capabilities.iter().map(|one| format!("{one:?}")).collect(),
            extensions: required.extensions,
        });
        self.0.kernels.len() - 1
    }

    fn add_buffer(&mut self, size: usize, initial: runtime::Initial) -> usize {
        let contents = match initial {
            runtime::Initial::Undefined => Contents::Undefined,
            runtime::Initial::Zeros => Contents::Zeros,
            runtime::Initial::Argument(position) => Contents::Argument(position),
            runtime::Initial::Blob(blob, range) => Contents::Constant(Constant { blob, range }),
            runtime::Initial::Bytes(bytes) => Contents::Constant(Constant {
                blob: spirel_ir::Blob::new(bytes, 1),
                range: 0..size,
            }),
        };
        self.0.buffers.push(Storage { bytes: padded(size), contents, is_written: false });
        self.0.buffers.len() - 1
    }

    fn add_check(&mut self, buffer: usize, failures: BTreeMap<u32, String>) {
        self.0.checks.push(Check { buffer, failures });
    }

    fn end_setup(&mut self) {
        self.0.setup = std::mem::take(&mut self.0.steps);
        for buffer in &mut self.0.buffers {
            buffer.is_written = false;
        }
    }

    fn add_result(&mut self, buffer: usize, array: &runtime::DeviceArray) {
        let scalar = Scalar::from_runtime(array.scalar);
        self.0.results.push(Output { buffer, scalar, shape: array.shape.clone() });
    }

    fn dispatch(
        &mut self,
        kernel: usize,
        groups: [u32; 3],
        bound: &[runtime::PlannedBinding],
        pushed: &[u8],
    ) {
        let mut bindings = Vec::with_capacity(bound.len());
        for &runtime::PlannedBinding { set, binding, ref part, is_written } in bound {
            // An empty view may lie at the very end of its buffer.
            let start = if part.bytes.is_empty() { 0 } else { part.bytes.start };
            let slice =
                Slice { buffer: part.buffer, bytes: start..start + padded(part.bytes.len()) };
            self.0.buffers[part.buffer].is_written |= is_written;
            bindings.push(Binding { set, binding, slice, is_written });
        }
        let push_constants = pushed.to_vec();
        self.0.steps.push(Step::Dispatch(Dispatch { kernel, groups, bindings, push_constants }));
    }

    fn copy(&mut self, target: runtime::PlannedPart, source: runtime::PlannedPart) {
        self.0.buffers[target.buffer].is_written = true;
        self.0.steps.push(Step::Copy { to: slice(target), from: slice(source) });
    }
}
