//! The types that MLIR's passes give, on which other code that they convert depends.

use spirel_ir::grammar::StorageClass;
use spirel_ir::types::MemRefType;
use spirel_ir::{Context, Type, TypeData};

use super::{Cells, MemoryLayout, Usage, image_type, lanes, storage_class, width};
use crate::conversion::{Conversion, TypeRules};
use crate::refusal::{Lowered, refuse};

pub static MLIR_TYPES: TypeRules = TypeRules { emulate, lay_out };

fn emulate(conversion: &Conversion, cx: &Context, ty: Type) -> Option<Type> {
    let options = conversion.options;
    let word = |sign| cx.intern_type(TypeData::Int { width: 32, sign });
    match *ty.data(cx) {
        TypeData::Int { width: 2 | 4, sign } => Some(word(sign)),
        TypeData::Int { width: 8 | 16, sign } if options.emulates_narrow_types => Some(word(sign)),
        // It keeps its bits, and has no arithmetic.
        TypeData::Float(kind) if kind.width() == 8 && options.emulates_8_bit_floats => {
            Some(Type::I8)
        }
        TypeData::Float(kind) if kind.width() == 16 && options.emulates_narrow_types => {
            Some(Type::F32)
        }
        _ => None,
    }
}

fn lay_out(
    conversion: &Conversion,
    cx: &Context,
    memref: &MemRefType,
    _: Usage,
) -> Lowered<MemoryLayout> {
    let class = storage_class(cx, memref)?;
    if class == StorageClass::Image {
        let image = cx.intern_type(TypeData::Image(image_type(cx, memref)?));
        return Ok(MemoryLayout::of_image(cx, cx.intern_type(TypeData::SampledImage(image))));
    }
    let cells = cells(conversion, cx, memref, class)?;
    if !conversion.is_opencl {
        cells.in_struct(cx, Vec::new())
    } else if memref.has_static_shape() {
        cells.in_array(cx)
    } else {
        Ok(cells.behind_pointer(cx))
    }
}

/// The element as the storage class allows it. One that had to grow keeps its size, packed.
fn cells<'a>(
    conversion: &Conversion,
    cx: &Context,
    memref: &'a MemRefType,
    class: StorageClass,
) -> Lowered<Cells<'a>> {
    let element = match (memref.element, conversion.options.bool_bits) {
        (Type::I1, 8) => Type::I8,
        (Type::I1, bits) => refuse!("a boolean is stored in 8 bits, not {bits}"),
        (element, _) => element,
    };
    let ty = conversion.convert_element(cx, element, Some(class))?;
    let bits = match element.scalar(cx) {
        Type::I1 => refuse!("a vector of booleans has no size in bytes"),
        Type::INDEX => width(cx, ty),
        number => number.bit_width(cx).unwrap_or(width(cx, ty)),
    };
    Ok(Cells {
        element_bits: i64::from(bits) * lanes(cx, ty),
        packed_bits: (bits < width(cx, ty)).then_some(bits),
        ..Cells::whole(cx, memref, class, ty)
    })
}
