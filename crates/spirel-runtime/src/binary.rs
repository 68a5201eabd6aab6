//! Binaries as the compiler hands them over. Their words are never decoded: what they ask of a
//! device is read from the reflection, and from the `spirv.module` that they were written from.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirel_dialects::gpu;
use spirel_ir::grammar::{Capability, StorageClass};
use spirel_ir::types::{ImageType, Signedness};
use spirel_ir::{Context, Module, OpRef, Type, TypeData};
use spirel_spirv::extended::InstructionId;
use spirel_spirv::{self as spirv, References, Vce};
use spirel_words::reflect;
use spirel_words::shader::{
    Binding, Block, DEBUG_PRINTF, Descriptor, EntryPoint, Image, Requirements, ScalarKind, Shader,
    Specializable,
};

pub type CompileError = Box<dyn std::error::Error + Send + Sync>;

/// Where the binaries of a program come from.
pub trait Compile: Send + Sync {
    /// Compiles kernels of `module` for the program's device.
    fn compile(&self, module: &Module, selection: Selection) -> Result<Binary, CompileError>;

    /// The workgroup size that `module` gives `kernel`, which is in `parent`.
    fn workgroup_size(
        &self,
        module: &Module,
        parent: gpu::Module,
        kernel: gpu::Func,
    ) -> spirel_ir::Result<[u32; 3]>;
}

/// What to compile. By default, all kernels at the sizes that the module states.
#[derive(Clone, Copy, Default)]
pub struct Selection<'a> {
    /// One kernel, as `module::name`.
    pub kernel: Option<&'a str>,
    pub workgroup_size: Option<[u32; 3]>,
}

/// A binary, and how to launch its kernels.
pub struct Binary {
    /// It has an entry point at the position of each kernel.
    pub(crate) shader: Shader,
    pub(crate) kernels: Vec<reflect::Kernel>,
    /// The positions of each source kernel, by `module::name`: one for each workgroup size.
    positions: FxHashMap<String, Vec<usize>>,
}

impl Binary {
    /// `words` are those of `lowered`, a `spirv.module` whose entry points are `kernels`.
    pub fn new(lowered: OpRef, words: Vec<u32>, kernels: Vec<reflect::Kernel>) -> Self {
        let references = References::of(lowered.nested().expect("a module is isolated"));
        let describe = |kernel| entry_point(lowered.cx(), &references, kernel);
        let entry_points = kernels.iter().map(describe).collect();
        let shader = Shader {
            words,
            requirements: requirements(lowered),
            // Kernels of the source dialects have none, and no arguments go by binding.
            spec_constants: BTreeMap::new(),
            binding_bound: 0,
            entry_points,
        };
        let mut positions = FxHashMap::<_, Vec<_>>::default();
        for (position, kernel) in kernels.iter().enumerate() {
            positions
                .entry(format!("{}::{}", kernel.module, kernel.name))
                .or_default()
                .push(position);
        }
        Self { shader, kernels, positions }
    }

    /// The most bytes of push constants that one of its kernels takes.
    pub fn push_constant_bytes(&self) -> u32 {
        self.kernels.iter().fold(0, |most, kernel| most.max(kernel.push_constant_bytes))
    }

    pub(crate) fn is_for_opencl(&self) -> bool {
        self.shader.requirements.capabilities.contains(&Capability::Kernel)
    }

    /// The position of the kernel `path` at `workgroup_size`.
    pub(crate) fn find(&self, path: &str, workgroup_size: [u32; 3]) -> Option<usize> {
        let mut positions = self.positions.get(path)?.iter().copied();
        positions.find(|&position| self.kernels[position].workgroup_size == workgroup_size)
    }
}

fn requirements(module: OpRef) -> Requirements {
    let cx = module.cx();
    let mut required = Requirements::default();
    if let Some(vce) = spirv::Module(module).vce_triple().and_then(|vce| Vce::get(cx, vce)) {
        required.version = vce.version();
        required.capabilities = vce.capabilities().collect();
        required.extensions = vce.extensions().map(str::to_owned).collect();
    }
    // No capability tells of these two.
    let printf = Some(cx.string(DEBUG_PRINTF));
    module.walk_deep(&mut |op| {
        required.float_atomics |=
            op.kind() == spirv::AtomicExchange::KIND && op.result_type().is_float(cx);
        required.prints |= InstructionId::of(op).is_some_and(|id| id.set == printf);
    });
    required
}

fn entry_point(cx: &Context, references: &References, kernel: &reflect::Kernel) -> EntryPoint {
    let mut bindings = Vec::new();
    let mut workgroup_bytes = 0u64;
    for variable in references.variables([cx.string(&kernel.entry_point)]) {
        let Some((pointee, class)) = variable.ty().as_pointer(cx) else { continue };
        if class == StorageClass::Workgroup {
            workgroup_bytes = workgroup_bytes.saturating_add(size_of(cx, pointee));
        } else if let (Some(set), Some(binding)) = (variable.descriptor_set(), variable.binding()) {
            let descriptor = descriptor(cx, pointee);
            bindings.push(Binding { set: set as u32, binding: binding as u32, descriptor });
        }
    }
    bindings.sort_by_key(|binding| (binding.set, binding.binding));
    // Variables that alias one buffer share its descriptor.
    bindings.dedup_by_key(|binding| (binding.set, binding.binding));

    let bytes = kernel.push_constant_bytes.into();
    EntryPoint {
        name: kernel.entry_point.clone(),
        bindings,
        push_constants: (bytes > 0).then(|| Block { bytes, ..Block::default() }),
        workgroup_size: kernel.workgroup_size.map(Specializable::fixed),
        workgroup_bytes,
    }
}

/// A kernel of the source dialects takes only storage buffers and images.
fn descriptor(cx: &Context, pointee: Type) -> Descriptor {
    /// The `Sampled` operand of an image that is used without a sampler.
    const STORAGE: u32 = 2;
    match pointee.data(cx) {
        TypeData::Image(image) if image.sampled == STORAGE => {
            Descriptor::StorageImage(describe_image(cx, image))
        }
        TypeData::Image(image) => Descriptor::SampledImage(describe_image(cx, image)),
        TypeData::SampledImage(image) => match descriptor(cx, *image) {
            Descriptor::SampledImage(image) => Descriptor::CombinedImageSampler(image),
            other => other,
        },
        _ => Descriptor::StorageBuffer(Block::default()),
    }
}

fn describe_image(cx: &Context, image: &ImageType) -> Image {
    let sampled = match image.element.data(cx) {
        TypeData::Int { sign: Signedness::Signed, .. } => ScalarKind::Signed,
        TypeData::Int { .. } => ScalarKind::Unsigned,
        _ => ScalarKind::Float,
    };
    // `Dim` counts 1D, 2D and 3D from 0.
    Image { rank: image.dim.0 as usize + 1, sampled, format: image.format }
}

/// The least bytes of workgroup memory that `ty` takes.
fn size_of(cx: &Context, ty: Type) -> u64 {
    match ty.data(cx) {
        TypeData::Array { element, length, stride } => {
            size_of(cx, *element).max((*stride).into()).saturating_mul((*length).into())
        }
        TypeData::Vector { shape, element, .. } => size_of(cx, *element) * shape[0] as u64,
        TypeData::Struct(fields) => {
            fields.members.iter().map(|&member| size_of(cx, member)).fold(0, u64::saturating_add)
        }
        // Vulkan counts a boolean as 32 bits.
        _ => ty.bit_width(cx).filter(|&bits| bits > 1).map_or(4, |bits| u64::from(bits / 8)),
    }
}
