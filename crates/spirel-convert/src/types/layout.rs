//! How a memref's elements lie in a SPIR-V variable.

use smallvec::smallvec;
use spirel_ir::grammar::StorageClass;
use spirel_ir::types::{MemRefType, StructDecoration, StructType};
use spirel_ir::{Context, DYNAMIC, Type, TypeData};

use super::{array_type, total_bits};
use crate::refusal::{Lowered, refuse};

/// A memref as an array of cells. A cell holds one element, one lane of one, or several.
#[derive(Clone, Copy)]
pub struct MemoryLayout {
    /// The pointer type that the memref becomes.
    pub variable: Type,
    pub class: StorageClass,
    pub container: Container,
    pub cell: Type,
    pub cell_pointer: Type,
    /// The bits of each number, where several share a cell.
    pub packed_bits: Option<u32>,
    /// Whether each lane of a vector element is stored on its own.
    pub splits_lanes: bool,
    /// Whether the only index is the position of the element.
    pub is_identity: bool,
}

/// What the variable's pointer points to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Container {
    /// A struct around the array of cells.
    Struct,
    Array,
    /// The first cell.
    Cell,
    Image,
}

/// The cells of a memref, before it is known what holds them.
#[derive(Clone, Copy)]
pub struct Cells<'a> {
    pub memref: &'a MemRefType,
    pub class: StorageClass,
    pub ty: Type,
    /// The bits that one element takes.
    pub element_bits: i64,
    pub packed_bits: Option<u32>,
    pub splits_lanes: bool,
}

pub fn storage_class(cx: &Context, memref: &MemRefType) -> Lowered<StorageClass> {
    match memref.space.and_then(|space| space.as_enum(cx)) {
        Some(class) => Ok(class),
        None => refuse!("a memref needs a `#spirv.storage_class` as its memory space"),
    }
}

impl MemoryLayout {
    /// An image or a sampled image of the type `image`.
    pub fn of_image(cx: &Context, image: Type) -> Self {
        let variable = cx.pointer_type(image, StorageClass::UniformConstant);
        Self {
            variable,
            class: StorageClass::Image,
            container: Container::Image,
            cell: image,
            cell_pointer: variable,
            packed_bits: None,
            splits_lanes: false,
            is_identity: false,
        }
    }
}

impl<'a> Cells<'a> {
    /// A cell of the type `ty` for each element.
    pub fn whole(cx: &Context, memref: &'a MemRefType, class: StorageClass, ty: Type) -> Self {
        let element_bits = total_bits(cx, ty);
        Self { memref, class, ty, element_bits, packed_bits: None, splits_lanes: false }
    }

    /// Whether the host sees this memory, so that its type must state strides and offsets.
    pub fn has_explicit_layout(self) -> bool {
        use StorageClass as Class;
        [Class::StorageBuffer, Class::Uniform, Class::PushConstant, Class::PhysicalStorageBuffer]
            .contains(&self.class)
    }

    /// Reached through a pointer to the first.
    pub fn behind_pointer(self, cx: &Context) -> MemoryLayout {
        self.held_in(cx, Container::Cell, self.ty)
    }

    pub fn in_array(self, cx: &Context) -> Lowered<MemoryLayout> {
        Ok(self.held_in(cx, Container::Array, self.array(cx)?))
    }

    /// In an array that is the only member of a struct, as Vulkan wants a buffer.
    pub fn in_struct(
        self,
        cx: &Context,
        decorations: Vec<StructDecoration>,
    ) -> Lowered<MemoryLayout> {
        let members = smallvec![self.array(cx)?];
        let offsets = if self.has_explicit_layout() { smallvec![0] } else { smallvec![] };
        let block = cx.intern_type(TypeData::Struct(StructType { members, offsets, decorations }));
        Ok(self.held_in(cx, Container::Struct, block))
    }

    fn array(self, cx: &Context) -> Lowered<Type> {
        let cell_bits = total_bits(cx, self.ty).max(1);
        let stride = if self.has_explicit_layout() { cell_bits as u32 / 8 } else { 0 };
        if !self.memref.has_static_shape() {
            return Ok(cx.intern_type(TypeData::RuntimeArray { element: self.ty, stride }));
        }
        let elements = extent(cx, self.memref);
        let Some(bits) = elements.and_then(|count| count.checked_mul(self.element_bits)) else {
            refuse!("a memref of static shape needs static strides, and a size that fits");
        };
        let length = bits / cell_bits + i64::from(bits % cell_bits != 0);
        array_type(cx, self.ty, length, stride)
    }

    fn held_in(self, cx: &Context, container: Container, pointee: Type) -> MemoryLayout {
        MemoryLayout {
            variable: cx.pointer_type(pointee, self.class),
            class: self.class,
            container,
            cell: self.ty,
            cell_pointer: cx.pointer_type(self.ty, self.class),
            packed_bits: self.packed_bits,
            splits_lanes: self.splits_lanes,
            is_identity: self.memref.layout.is_none() && self.memref.rank() == 1,
        }
    }
}

/// The number of elements from the start of the memory to the end of the memref.
fn extent(cx: &Context, memref: &MemRefType) -> Option<i64> {
    let layout = memref.strides(cx)?;
    if layout.offset == DYNAMIC || layout.strides.contains(&DYNAMIC) {
        return None;
    }
    // MLIR takes the longest dimension with its padding. Overlapping rows can reach further.
    let mut span = i64::from(memref.rank() == 0);
    let mut last = 0_i64;
    for (&size, &stride) in memref.shape.iter().zip(&layout.strides) {
        span = span.max(size.checked_mul(stride)?);
        last = last.checked_add((size - 1).checked_mul(stride.max(0))?)?;
    }
    if !memref.shape.contains(&0) {
        span = span.max(last.checked_add(1)?);
    }
    span.checked_add(layout.offset)
}
