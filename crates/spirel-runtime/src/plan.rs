//! A device that runs nothing, and writes down what one call asks of it.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use spirel_dialects::arith::{self, CmpIPredicate};
use spirel_dialects::{cf, gpu, memref};
use spirel_interp::{Launch, Machine};
use spirel_ir::{Blob, Body, Module, OpRef, Type, Value};
use spirel_target::{Description, Environment};

use crate::buffer::{DeviceMemory, Form, Upload};
use crate::heap::{self, Heap, HeapLimits, Part};
use crate::interface::Interface;
use crate::monitor::Times;
use crate::printer::HEADER_WORDS;
use crate::{
    Argument, Array, Binary, Compile, Device, DeviceArray, Entry, Error, ErrorKind, ForeignLaunch,
    Kernel, KernelSource, Monitor, Program, Result, SharedBuffer, Span, input_types, lock,
};

/// Loops are unrolled, and one that is longer than this is of no use as a list.
const MOST_STEPS: usize = 1 << 20;

/// What every Vulkan device can do.
const LIMITS: HeapLimits = HeapLimits { buffer: 1 << 30, binding: 128 << 20, alignment: 256 };
const MOST_WORKGROUPS: u32 = 65_535;

/// Takes down a plan. It numbers the kernels and the buffers that it is given.
pub trait Recorder: Send + 'static {
    fn add_kernel(&mut self, binary: Binary) -> usize;

    fn add_buffer(&mut self, size: usize, initial: Initial) -> usize;

    /// The 32 bits of `buffer` must not end up as the number of one of `failures`.
    fn add_check(&mut self, buffer: usize, failures: BTreeMap<u32, String>);

    /// The steps so far need to run only once.
    fn end_setup(&mut self);

    fn add_result(&mut self, buffer: usize, array: &DeviceArray);

    fn dispatch(
        &mut self,
        kernel: usize,
        groups: [u32; 3],
        bound: &[PlannedBinding],
        pushed: &[u8],
    );

    fn copy(&mut self, target: PlannedPart, source: PlannedPart);
}

/// What a buffer holds before the first step.
#[derive(Clone, Debug)]
pub enum Initial {
    Undefined,
    Zeros,
    Bytes(Vec<u8>),
    Blob(Blob, Range<usize>),
    /// The argument at this position.
    Argument(usize),
}

#[derive(Clone)]
pub struct PlannedPart {
    pub buffer: usize,
    pub bytes: Range<usize>,
}

pub struct PlannedBinding {
    pub set: u32,
    pub binding: u32,
    pub part: PlannedPart,
    pub is_written: bool,
}

struct Planner<R> {
    heap: Arc<PlanHeap<R>>,
    target: Description,
}

struct PlanHeap<R> {
    recorder: Arc<Mutex<R>>,
    steps: AtomicUsize,
}

struct PlannedMemory {
    buffer: usize,
    /// Whether the host reads it only to report failed assertions.
    is_status: AtomicBool,
}

struct PlannedKernel<R> {
    heap: Arc<PlanHeap<R>>,
    number: usize,
    interface: Interface,
}

fn unplannable(reason: &str) -> Error {
    Error::new(ErrorKind::Unsupported, format!("there is no fixed plan: {reason}"))
}

/// Has `recorder` take down a call of the function `name`. Of an array that is given for a memref,
/// only the type and the shape matter.
pub fn record_plan<R: Recorder>(
    module: Module,
    compiler: Box<dyn Compile>,
    name: &str,
    arguments: &[Argument],
    recorder: &Arc<Mutex<R>>,
) -> Result<()> {
    let heap = Arc::new(PlanHeap { recorder: Arc::clone(recorder), steps: AtomicUsize::new(0) });
    let planner = Planner { heap: Arc::clone(&heap), target: Environment::usual().description() };
    let program = Program::new(module, Arc::new(planner), compiler, None);
    if program.has_state() {
        return Err(unplannable("the program has a global that can change"));
    }

    program.initialize(&mut Monitor::new(io::sink()))?;
    lock(recorder).end_setup();

    let stand_ins = program.with_entry(Entry::Function(name), |function| {
        let typed = input_types(function).iter().zip(arguments).enumerate();
        let memrefs = typed.filter(|(_, (ty, _))| ty.is_memref(function.cx()));
        let stand_in = |(position, (_, given))| Ok((position, heap.stand_in(position, given)?));
        memrefs.map(stand_in).collect::<Result<BTreeMap<_, _>>>()
    })?;
    let passed = arguments.iter().enumerate().map(|(position, given)| {
        stand_ins.get(&position).map_or_else(|| given.borrowed(), Argument::Resident)
    });
    let outputs = program.call(name, &passed.collect::<Vec<_>>(), &mut Monitor::new(io::sink()))?;

    let plain = |array: &DeviceArray| Form::plain(heap.id(), array.buffer.size());
    if !stand_ins.values().all(|array| array.buffer.has_mirror(&plain(array))) {
        return Err(unplannable("host code writes to an argument"));
    }
    for result in &outputs.results {
        let form = plain(result);
        let memory = result.buffer.mirror(&form, |contents| heap.allocate(&form, contents))?;
        lock(recorder).add_result(memory.buffer, result);
    }
    Ok(())
}

impl<R: Recorder> PlanHeap<R> {
    /// An array whose numbers are on the device alone, so that host code cannot depend on them.
    fn stand_in(&self, position: usize, given: &Argument) -> Result<DeviceArray> {
        let Argument::Array(array) = given else {
            return Err(Error::argument(format!("a plan needs an array as argument {position}")));
        };
        let size = array.bytes.len();
        let memory = Arc::new(self.add_buffer(size, Initial::Argument(position)));
        let buffer = Arc::new(SharedBuffer::on_device(Form::plain(self.id(), size), memory));
        Ok(DeviceArray { scalar: array.scalar, shape: array.shape.to_vec(), buffer })
    }

    fn add_buffer(&self, size: usize, initial: Initial) -> PlannedMemory {
        let buffer = lock(&self.recorder).add_buffer(size, initial);
        PlannedMemory { buffer, is_status: AtomicBool::new(false) }
    }

    fn count_step(&self) -> Result<()> {
        if self.steps.fetch_add(1, Relaxed) < MOST_STEPS {
            return Ok(());
        }
        Err(unplannable(&format!("it would have more than {MOST_STEPS} steps")))
    }
}

impl<R: Recorder> Heap for PlanHeap<R> {
    type Memory = PlannedMemory;

    fn id(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    fn limits(&self) -> HeapLimits {
        LIMITS
    }

    fn allocate(&self, form: &Form, contents: Upload) -> Result<PlannedMemory> {
        if form.image.is_some() {
            return Err(unplannable("a plan has no images"));
        }
        let initial = match contents {
            Upload::Undefined => Initial::Undefined,
            Upload::Zeros => Initial::Zeros,
            Upload::Bytes(bytes) => Initial::Bytes(bytes.to_vec()),
            Upload::Blob(blob, range) => Initial::Blob(blob.clone(), range),
        };
        Ok(self.add_buffer(form.device_bytes(), initial))
    }

    fn allocate_scalar(&self, bytes: &[u8]) -> Result<PlannedMemory> {
        Ok(self.add_buffer(bytes.len(), Initial::Bytes(bytes.to_vec())))
    }

    fn copy(&self, target: Part<PlannedMemory>, source: Part<PlannedMemory>) -> Result<()> {
        self.count_step()?;
        lock(&self.recorder).copy(planned(&target), planned(&source));
        Ok(())
    }
}

fn planned(part: &Part<PlannedMemory>) -> PlannedPart {
    PlannedPart { buffer: part.memory.buffer, bytes: part.bytes.clone() }
}

impl DeviceMemory for PlannedMemory {
    fn read(&self, bytes: &mut [u8]) -> Result<()> {
        if !self.is_status.load(Relaxed) {
            return Err(unplannable("host code needs numbers that only the device will have"));
        }
        // No assertion has failed. The plan has a check for that.
        bytes.fill(0);
        Ok(())
    }
}

impl<R: Recorder> Device for Planner<R> {
    fn target(&self) -> Option<&Description> {
        Some(&self.target)
    }

    fn load(&self, source: KernelSource) -> Result<Box<dyn Kernel>> {
        if source.binary.shader.requirements.is_for_opencl() {
            return Err(unplannable("its kernels are for OpenCL, and a plan is for Vulkan"));
        }
        let interface = Interface::new(&source)?;
        let number = lock(&self.heap.recorder).add_kernel(source.binary);
        Ok(Box::new(PlannedKernel { heap: Arc::clone(&self.heap), number, interface }))
    }

    fn upload(&self, bytes: &[u8]) -> Result<SharedBuffer> {
        heap::upload(&*self.heap, bytes)
    }

    fn copy(&self, target: Span, source: Span) -> Result<()> {
        heap::copy(&*self.heap, target, source)
    }

    fn submit(&self) -> Result<()> {
        Ok(())
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }

    fn launch_foreign(
        &self,
        _: &ForeignLaunch,
        _: &mut Monitor,
    ) -> Result<BTreeMap<usize, Array<'static>>> {
        Err(unplannable("a binary has no host code"))
    }
}

impl<R: Recorder> Kernel for PlannedKernel<R> {
    fn launch<'a>(
        &self,
        launch: &Launch<'a>,
        machine: &mut Machine<'a>,
        _: Option<Times>,
        _: &mut Monitor,
    ) -> Result<()> {
        let mut passed = self.interface.pass(&*self.heap, launch, &mut machine.memory)?;
        let op = launch.kernel.cast::<gpu::LaunchFunc>();
        let mut recorder = lock(&self.heap.recorder);
        let mut bindings = Vec::with_capacity(passed.bindings.len());
        for bound in &passed.bindings {
            let part = planned(&bound.part);
            let failures =
                op.and_then(|op| failures_in(op.body, op.kernel_operands()[bound.position?]));
            if let Some(failures) = failures
                && !bound.part.memory.is_status.swap(true, Relaxed)
            {
                recorder.add_check(part.buffer, failures);
            }
            let is_written = bound.is_written;
            bindings.push(PlannedBinding {
                set: bound.set,
                binding: bound.binding,
                part,
                is_written,
            });
        }
        if let Some(printer) = &self.interface.printer {
            // It has no room, so the kernel prints nothing.
            let bytes = 4 * HEADER_WORDS;
            let part =
                PlannedPart { buffer: recorder.add_buffer(bytes, Initial::Zeros), bytes: 0..bytes };
            bindings.push(PlannedBinding {
                set: 0,
                binding: printer.binding,
                part,
                is_written: true,
            });
        }
        let limit = [MOST_WORKGROUPS; 3];
        self.interface.for_each_dispatch(&mut passed, launch.groups, limit, |passed, groups| {
            self.heap.count_step()?;
            recorder.dispatch(self.number, groups, &bindings, &passed.push_constants);
            Ok(())
        })?;
        drop(recorder);
        passed.mark_written()
    }
}

/// The message for each number, if all that the host does with the one number in `status` is to
/// assert that it is none of some others. That is how a kernel's `cf.assert` reaches the host.
fn failures_in(body: &Body, status: Value) -> Option<BTreeMap<u32, String>> {
    let cx = body.cx();
    body.defined_by::<memref::Alloc>(status)?;
    (body.ty(status) == cx.memref_type(&[], Type::I32, None, None)).then_some(())?;
    let mut failures = BTreeMap::new();
    for user in body.users(status) {
        match user.kind() {
            memref::Store::KIND | memref::Dealloc::KIND | gpu::LaunchFunc::KIND => continue,
            memref::Load::KIND => {}
            _ => return None,
        }
        for comparison in body.users(user.result(0)) {
            let comparison = comparison.cast::<arith::CmpI>()?;
            (comparison.predicate() == CmpIPredicate::Ne).then_some(())?;
            let number = body.constant_int(comparison.rhs()).filter(|&number| number != 0)?;
            for assert in body.users(comparison.result()).map(OpRef::cast::<cf::Assert>) {
                failures.insert(number as u32, assert?.msg().as_str(cx)?.to_owned());
            }
        }
    }
    Some(failures).filter(|failures| !failures.is_empty())
}
