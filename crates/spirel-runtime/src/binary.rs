//! Kernels in SPIR-V: fresh from the compiler, stored in a program, or written by MLIR.

use spirel_dialects::gpu;
use spirel_interp::{Element, Side};
use spirel_ir::{Context, Module, OpRef, Type};
use spirel_program::{Compiled, WorkgroupSize};
use spirel_target::Api;
use spirel_words::describe;
use spirel_words::reflect::{self, ArgumentKind, Place};
use spirel_words::shader::{self, Binding, Descriptor, EntryPoint, ScalarKind, Shader};

use crate::{Error, ErrorKind, Result};

pub type CompileError = Box<dyn std::error::Error + Send + Sync>;

/// Where the binaries of a program come from.
pub trait Compile: Send + Sync {
    /// Compiles the one kernel of `module` for the program's device.
    fn compile(&self, module: Module, size: WorkgroupSize) -> Result<Compiled, CompileError>;

    /// Whether several kernels may be compiled at once.
    fn is_parallel(&self) -> bool;

    /// The size of the subgroups that it gives `kernel`, whose workgroup has so many `threads`, on
    /// a device with the `usual` size.
    fn subgroup_size(&self, kernel: OpRef, threads: i64, usual: u32) -> u32;

    /// The workgroup size that `module` gives `kernel`, which is in `parent`.
    fn workgroup_size(
        &self,
        module: &Module,
        parent: gpu::Module,
        kernel: gpu::Func,
    ) -> spirel_ir::Result<WorkgroupSize>;
}

/// An entry point, and how to launch it.
pub struct Binary {
    pub shader: Shader,
    pub reflection: reflect::Kernel,
}

fn unsupported(message: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Unsupported, message)
}

fn decode(words: &[u32], entry_point: &str) -> Result<Shader> {
    let shader = Shader::decode(words).map_err(unsupported)?;
    match shader.entry_point(entry_point) {
        Some(_) => Ok(shader),
        None => Err(unsupported(format!("its binary has no entry point `{entry_point}`"))),
    }
}

/// Fails unless a device of this `api` takes `shader`.
pub(crate) fn check_api(shader: &Shader, api: Api) -> Result<()> {
    match (shader.requirements.is_for_opencl(), api == Api::OpenCl) {
        (true, false) => {
            Err(unsupported("its target is not Vulkan, but OpenCL; try `--device opencl`"))
        }
        (false, true) => Err(unsupported("its target is not OpenCL, but Vulkan")),
        _ => Ok(()),
    }
}

impl Binary {
    pub(crate) fn new(Compiled { words, reflection }: Compiled) -> Result<Self> {
        Ok(Self { shader: decode(&words, &reflection.entry_point)?, reflection })
    }

    /// A kernel that has no reflection, and is launched as MLIR's Vulkan runner does it: argument
    /// K is a buffer at binding K, and the binary has its own workgroup size. On OpenCL it is
    /// parameter K, and the launch gives the size.
    pub(crate) fn foreign(binary: gpu::Binary, kernel: &spirel_program::Kernel) -> Result<Self> {
        let object = binary.selected_object();
        let object = object.ok_or_else(|| unsupported("its handler selects no object"))?;
        let shader = decode(&shader::words_of(object.bytes()), &kernel.name)?;
        let entry = shader.entry_point(&kernel.name).expect("it has been found");
        if entry.push_constants.is_some() {
            return Err(unsupported("it takes push constants, but nothing says what they hold"));
        }

        let size = entry.default_size().unwrap_or([1; 3]);
        let mut reflection = describe::kernel(&kernel.module, &kernel.name, size);
        if shader.requirements.is_for_opencl() && entry.bindings.len() != kernel.inputs.len() {
            let count = entry.bindings.len();
            return Err(unsupported(format!("its binary takes {count} parameters")));
        }
        for (position, &ty) in kernel.inputs.iter().enumerate() {
            let argument = foreign_argument(binary.cx(), ty, position, entry);
            let subject = format_args!("argument {position} is {}", binary.cx().show(ty));
            reflection.arguments.push(argument.map_err(|error| error.context(subject))?);
        }
        Ok(Self { shader, reflection })
    }

    pub fn entry_point(&self) -> &EntryPoint {
        self.shader.entry_point(&self.reflection.entry_point).expect("it has been found")
    }
}

fn foreign_argument(
    cx: &Context,
    ty: Type,
    position: usize,
    entry: &EntryPoint,
) -> Result<reflect::Argument> {
    let memref = ty.as_memref(cx);
    let element_type = memref.map_or(ty, |memref| memref.element);
    let element = Element::of(cx, element_type, Side::Kernel)
        .filter(|_| ty.is_memref(cx) == memref.is_some());
    let element = element.ok_or_else(|| unsupported("the host cannot pass that"))?;

    // With several sets, the arguments are in order of set and binding.
    let has_one_set = entry.bindings.iter().all(|binding| binding.set == 0);
    let binding = if has_one_set {
        entry.bindings.iter().find(|binding| binding.binding as usize == position)
    } else {
        entry.bindings.get(position)
    };
    let place = |&Binding { set, binding, .. }: &Binding| Place::Binding { set, binding };
    let unused = Place::Binding { set: u32::MAX, binding: u32::MAX };
    let block = binding.and_then(|binding| binding.descriptor.block());
    let declared = block.and_then(|block| block.element);

    let number = element.number;
    let bits = match (element_type.scalar(cx), declared) {
        (Type::INDEX, Some(declared)) => declared.bits,
        // Integers of a few bits are packed, and an `i1` has a byte.
        _ if matches!(number.width, 2 | 4) => number.width,
        _ if element_type.scalar(cx) == Type::INDEX => 32,
        _ => 8 * number.bytes() as u32,
    };
    // MLIR gives a target that lacks a float the next that it has, and leaves the host to know.
    if declared.is_some_and(|declared| declared.kind == ScalarKind::Float && declared.bits != bits)
    {
        return Err(unsupported("the binary has floats of another width there"));
    }
    let reach = memref.filter(|memref| memref.layout.is_none()).and_then(|_| ty.element_count(cx));
    let bytes =
        |count: i64| (count as u64).saturating_mul(element.lanes as u64 * u64::from(bits)) / 8;
    let is_too_short = |(count, block): (i64, &shader::Block)| {
        bytes(count).saturating_add(size_of::<u32>() as u64) <= block.bytes
    };
    if reach.zip(block).is_some_and(is_too_short) {
        return Err(unsupported("the binary has a larger buffer there"));
    }

    let kind = match (memref, binding.map(|binding| &binding.descriptor)) {
        (None, _) => ArgumentKind::Scalar,
        (_, Some(Descriptor::UniformBuffer(_))) => ArgumentKind::UniformBuffer,
        _ => ArgumentKind::Buffer,
    };
    let scalar = cx.show(element_type.scalar(cx)).to_string();
    let mut argument = describe::argument(kind, binding.map_or(unused, place), scalar, bits);
    // Nothing says what the binary leaves alone.
    argument.written = kind == ArgumentKind::Buffer;
    Ok(argument)
}
