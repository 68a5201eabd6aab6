//! Describes a hand-written module by the variables that its entry points reach.

use rustc_hash::FxHashMap;
use spirel_codegen::interface::describe_element;
use spirel_ir::grammar::{Decoration, ExecutionMode, StorageClass};
use spirel_ir::{Attr, Context, MAX_NESTING, OpRef, Type, TypeData};
use spirel_spirv::{self as spirv, References};
use spirel_words::describe;
use spirel_words::reflect::{Argument, ArgumentKind, Extent, Kernel, Place};

use super::text;

/// An image type's `Sampled` operand, if it is used without a sampler.
const STORAGE_IMAGE: u32 = 2;

pub(super) fn describe_entry_points(module: spirv::Module) -> Vec<Kernel> {
    let cx = module.cx();
    let members = || module.contents().blocks().flat_map(|block| block.ops());
    let sizes: FxHashMap<Attr, _> = (members().filter_map(OpRef::cast::<spirv::ExecutionMode>))
        .filter(|mode| mode.execution_mode() == ExecutionMode::LocalSize)
        .map(|mode| (mode.function(), mode.values()))
        .collect();
    let module_name = module.symbol_name().and_then(|name| text(cx, name)).unwrap_or_default();
    let references = References::of(module.contents().body);

    let mut kernels = Vec::new();
    for entry in members().filter_map(OpRef::cast::<spirv::EntryPoint>) {
        let function = entry.function();
        let name = text(cx, function).expect("a symbol's name is a string");
        let mut size = [1; 3];
        for (slot, &stated) in size.iter_mut().zip(sizes.get(&function).into_iter().flatten()) {
            *slot = stated;
        }
        let mut kernel = describe::kernel(&module_name, &name, size);
        let mut variables = references.variables([function]);
        variables.sort_by_key(|variable| (variable.descriptor_set(), variable.binding()));
        let pushed = (variables.iter().filter_map(|variable| variable.ty().as_pointer(cx)))
            .filter(|&(_, class)| class == StorageClass::PushConstant)
            .map(|(block, _)| laid_out_bytes(cx, block, None, 0));
        kernel.push_constant_bytes =
            pushed.max().unwrap_or(0).checked_next_multiple_of(4).unwrap_or(u32::MAX);
        kernel.arguments = variables.into_iter().filter_map(describe_variable).collect();
        kernels.push(kernel);
    }
    kernels
}

/// The size of a type that has its offsets and strides. A member gives its matrices `rows`: their
/// stride, and whether that is between rows.
fn laid_out_bytes(cx: &Context, ty: Type, rows: Option<(u32, bool)>, depth: usize) -> u32 {
    let inner =
        |ty, rows| if depth < MAX_NESTING { laid_out_bytes(cx, ty, rows, depth + 1) } else { 0 };
    let lanes = |ty: Type| ty.element_count(cx).unwrap_or(1) as u32;
    if let Some(block) = ty.as_struct(cx) {
        let end = |(member, (&ty, &offset)): (u32, (&Type, &u32))| {
            let find = |wanted| {
                block
                    .decorations
                    .iter()
                    .find(|it| it.member == Some(member) && it.decoration == wanted)
            };
            let stride = find(Decoration::MatrixStride).and_then(|it| it.value?.as_int(cx));
            let rows = stride.map(|stride| (stride as u32, find(Decoration::RowMajor).is_some()));
            offset.saturating_add(inner(ty, rows))
        };
        return (0..).zip(block.members.iter().zip(&block.offsets)).map(end).max().unwrap_or(0);
    }
    match (ty.data(cx), rows) {
        (&TypeData::Array { length, stride, .. }, _) => stride.saturating_mul(length),
        (&TypeData::Matrix { column, .. }, Some((stride, true))) => {
            stride.saturating_mul(lanes(column))
        }
        (&TypeData::Matrix { columns, .. }, Some((stride, false))) => {
            stride.saturating_mul(columns)
        }
        // A pointer has 64 bits.
        _ => lanes(ty).saturating_mul(ty.scalar(cx).bit_width(cx).unwrap_or(64) / 8),
    }
}

/// None for a variable that no host binds.
fn describe_variable(variable: spirv::GlobalVariable) -> Option<Argument> {
    let cx = variable.cx();
    let (pointee, class) = variable.ty().as_pointer(cx)?;
    let place = Place::Binding {
        set: variable.descriptor_set().unwrap_or(0) as u32,
        binding: variable.binding()? as u32,
    };
    // Before SPIR-V 1.3, a storage buffer was a `BufferBlock` in the class `Uniform`.
    let is_buffer_block = pointee.as_struct(cx).is_some_and(|block| {
        block.decorations.iter().any(|one| one.decoration == Decoration::BufferBlock)
    });
    let contents = Contents::of(cx, pointee);
    let kind = match contents.image_kind {
        Some(kind) => kind,
        None if class == StorageClass::Uniform && !is_buffer_block => ArgumentKind::UniformBuffer,
        None => ArgumentKind::Buffer,
    };

    let mut argument;
    if let Some(element) = describe_element(cx, contents.element, kind, place) {
        argument = element;
        argument.shape = contents.shape;
    } else {
        // A buffer with several members is described as words, of which there may be any number.
        argument = describe_element(cx, Type::I32, kind, place)?;
        argument.shape = vec![Extent::Unbounded];
    }
    let is_read_only = matches!(kind, ArgumentKind::UniformBuffer | ArgumentKind::SampledImage)
        || variable.attr("non_writable").is_some();
    argument.written = !is_read_only;
    Some(argument)
}

/// What a variable holds, seen as an array.
struct Contents {
    shape: Vec<Extent>,
    element: Type,
    image_kind: Option<ArgumentKind>,
}

impl Contents {
    /// Looks through arrays, images and structs of one member.
    fn of(cx: &Context, ty: Type) -> Self {
        let mut contents = Self { shape: Vec::new(), element: ty, image_kind: None };
        // A struct can hold itself, so the depth needs a bound.
        while contents.shape.len() < MAX_NESTING {
            contents.element = match *contents.element.data(cx) {
                TypeData::Array { element, length, .. } => {
                    contents.shape.push(Extent::Static(length.into()));
                    element
                }
                TypeData::RuntimeArray { element, .. } => {
                    contents.shape.push(Extent::Unbounded);
                    element
                }
                TypeData::SampledImage(image) => image,
                TypeData::Image(image) => {
                    contents.image_kind = Some(if image.sampled == STORAGE_IMAGE {
                        ArgumentKind::StorageImage
                    } else {
                        ArgumentKind::SampledImage
                    });
                    // `Dim` counts 1D, 2D and 3D from 0.
                    contents.shape = vec![Extent::Unbounded; (image.dim.0 as usize + 1).min(3)];
                    image.element
                }
                _ => match contents.element.as_struct(cx).map(|block| &block.members[..]) {
                    Some(&[only]) if only.as_struct(cx).is_none() => only,
                    _ => break,
                },
            };
        }
        contents
    }
}
