//! Types that lose no precision, and give each element the same bytes on every target.

use spirel_ir::grammar::{Decoration, ImageFormat, StorageClass};
use spirel_ir::types::{ImageType, MemRefType, StructDecoration};
use spirel_ir::{Context, Signedness, Type, TypeData};

use crate::conversion::{Conversion, TypeRules};
use crate::refusal::{Lowered, refuse};
use crate::types::{Cells, MemoryLayout, Usage, image_type, lanes, storage_class, width};

pub static KERNEL_TYPES: TypeRules = TypeRules { emulate, lay_out };

// The `Depth` and `Sampled` operands of `OpTypeImage`.
const NO_DEPTH: u32 = 0;
const STORAGE: u32 = 2;

/// An integer of any width is exact in a wider one. A float would round differently, but all
/// that earlier steps leave of an emulated `f16` is a texel on its way from or to an `f32`.
fn emulate(_: &Conversion, cx: &Context, ty: Type) -> Option<Type> {
    if ty == Type::F16 {
        return Some(Type::F32);
    }
    let TypeData::Int { width, sign } = *ty.data(cx) else { return None };
    let width = match width {
        2..=31 => 32,
        33..=63 => 64,
        _ => return None,
    };
    Some(cx.intern_type(TypeData::Int { width, sign }))
}

fn lay_out(
    conversion: &Conversion,
    cx: &Context,
    memref: &MemRefType,
    usage: Usage,
) -> Lowered<MemoryLayout> {
    let class = variable_class(cx, memref, usage)?;
    if class == StorageClass::Image {
        if conversion.is_opencl {
            refuse!("images are supported on Vulkan only");
        }
        let image = vulkan_image(cx, image_type(cx, memref)?, usage);
        return Ok(MemoryLayout::of_image(cx, cx.intern_type(TypeData::Image(image))));
    }
    let cells = cells(conversion, cx, memref, class, usage)?;
    let is_parameter = class == StorageClass::CrossWorkgroup || !memref.has_static_shape();
    if conversion.is_opencl && is_parameter {
        Ok(cells.behind_pointer(cx))
    } else if conversion.is_opencl || !cells.has_explicit_layout() {
        cells.in_array(cx)
    } else {
        cells.in_struct(cx, access_decorations(cells, usage))
    }
}

/// The class of a variable that Vulkan accepts for this memref.
fn variable_class(cx: &Context, memref: &MemRefType, usage: Usage) -> Lowered<StorageClass> {
    if usage.is_constant {
        return Ok(StorageClass::Function);
    }
    // A uniform buffer has a static size, and pads each element to 16 bytes.
    let is_padded = width(cx, memref.element) == 32 && lanes(cx, memref.element) == 4;
    let can_be_uniform = is_padded && memref.has_static_shape();
    Ok(match storage_class(cx, memref)? {
        // With calls inlined, nothing tells the two apart.
        StorageClass::Private => StorageClass::Function,
        StorageClass::Uniform if !can_be_uniform => StorageClass::StorageBuffer,
        class => class,
    })
}

fn cells<'a>(
    conversion: &Conversion,
    cx: &Context,
    memref: &'a MemRefType,
    class: StorageClass,
    usage: Usage,
) -> Lowered<Cells<'a>> {
    let value = conversion.convert_type(cx, memref.element)?;
    let whole = Cells::whole(cx, memref, class, value);
    let has_atomics = usage.has_other_atomic || usage.has_atomic_float_add;
    // Memory that the host never sees may hold values as they are computed.
    if class == StorageClass::Function || class == StorageClass::Workgroup && !has_atomics {
        return Ok(whole);
    }
    let number = match memref.element.scalar(cx) {
        Type::I1 => Type::I8,
        number if number == Type::INDEX || !number.is_scalar(cx) => value.scalar(cx),
        number => number,
    };
    let bits = width(cx, number);
    if !bits.is_power_of_two() {
        refuse!("{} does not divide a word of shared memory evenly", cx.show(number));
    }
    let is_native = conversion.check_native(cx, number, None).is_ok()
        && conversion.check_native(cx, number, Some(class)).is_ok();
    // No atomic instruction works on less than a word, and compare-and-swap takes integers only.
    let is_packed = bits < 32 && (has_atomics || !is_native);
    let needs_swaps = usage.has_other_atomic
        || usage.has_atomic_float_add && !conversion.adds_atomically(number, class);
    let ty = if is_packed {
        Type::I32
    } else if needs_swaps && number.is_float(cx) {
        cx.int_type(bits)
    } else {
        number
    };
    let count = lanes(cx, value);
    // Three lanes would be aligned like four, and booleans are not stored as what they are.
    let splits_lanes = count > 1 && (count == 3 || ty != value.scalar(cx) || is_packed);
    if count > 1 && !splits_lanes {
        return Ok(whole);
    }
    let element_bits = i64::from(bits) * count;
    Ok(Cells { ty, element_bits, packed_bits: is_packed.then_some(bits), splits_lanes, ..whole })
}

fn access_decorations(cells: Cells, usage: Usage) -> Vec<StructDecoration> {
    if cells.class != StorageClass::StorageBuffer {
        return Vec::new();
    }
    // A store into a shared word reads the rest of it.
    let is_read = usage.is_read || cells.packed_bits.is_some();
    let all = [
        (Decoration::Coherent, usage.is_exchanged),
        (Decoration::NonWritable, !usage.is_written),
        (Decoration::NonReadable, usage.is_written && !is_read),
    ];
    let decorate = |(decoration, _)| StructDecoration { member: Some(0), decoration, value: None };
    all.into_iter().filter(|&(_, holds)| holds).map(decorate).collect()
}

/// Vulkan reads every format as 32-bit numbers of the format's signedness.
fn vulkan_image(cx: &Context, sampled: ImageType, usage: Usage) -> ImageType {
    let element = match sampled.element.signedness(cx) {
        None => Type::F32,
        Some(Signedness::Unsigned) => Type::I32,
        Some(_) => cx.intern_type(TypeData::Int { width: 32, sign: Signedness::Signed }),
    };
    let image = ImageType { element, depth: NO_DEPTH, ..sampled };
    if usage.is_written {
        ImageType { sampled: STORAGE, ..image }
    } else {
        // Naming the format of a sampled image would only ask for more capabilities.
        ImageType { format: ImageFormat::Unknown, ..image }
    }
}
